package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/query/restart"
	"github.com/podsteward/podsteward/test/kube"
)

// A restartCase is a Deployment of one pod, and the cause for which a new pod would not start, if there is one.
type restartCase struct {
	ns    *kube.Namespace
	app   string
	cause root.Cause
}

func askForRoots(t require.TestingT, ns *kube.Namespace, args ...string) (answer restart.Answer, failed bool) {
	stdout, err := cluster.Try(kube.Podsteward, append([]string{"why", "--namespace", ns.Name, "--output=json"}, args...)...)
	if err != nil {
		require.ErrorContains(t, err, "exit status 1")
	}
	require.NotContains(t, stdout, "hunter2")
	require.NoError(t, json.Unmarshal([]byte(stdout), &answer))
	return answer, err != nil
}

// causesFor returns those of the roots that affect a workload and are no guess.
func causesFor(answer restart.Answer, object string) (causes []root.Cause) {
	for _, r := range answer.Roots {
		if r.Certainty != root.Possible && slices.ContainsFunc(r.Affects, func(a root.Affected) bool { return a.Object == object }) {
			causes = append(causes, r.Cause)
		}
	}
	return causes
}

// requireCauses asks once in each namespace.
func requireCauses(t require.TestingT, cases []restartCase, args ...string) {
	answers := map[*kube.Namespace]restart.Answer{}
	for _, c := range cases {
		if _, asked := answers[c.ns]; !asked {
			answers[c.ns], _ = askForRoots(t, c.ns, args...)
		}
		causes := causesFor(answers[c.ns], "Deployment/"+c.app)
		if c.cause == "" {
			require.Empty(t, causes, "%s with %v", c.app, args)
		} else {
			require.Equal(t, []root.Cause{c.cause}, causes, "%s with %v", c.app, args)
		}
	}
}

func TestIfRestartedForetellsWhatDeletingThePodsDoes(t *testing.T) {
	t.Parallel()
	ns, full, lowered, hardened, guarded := cluster.NewNamespace(t), cluster.NewNamespace(t), cluster.NewNamespace(t), cluster.NewNamespace(t), cluster.NewNamespace(t)
	var nodes corev1.NodeList
	require.NoError(t, cluster.List(t.Context(), &nodes))
	node, label := nodes.Items[0], "example.com/"+ns.Name
	quota := func(in *kube.Namespace, pods string) {
		in.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: ` + pods + `}}}`)
	}
	fromSecret := func(name, key, optional string) string {
		return `env: [{name: B, valueFrom: {secretKeyRef: {name: ` + name + `, key: ` + key + `, optional: ` + optional + `}}}]`
	}

	cluster.Run(t, "kubectl", "label", "node", node.Name, label+"=a")
	t.Cleanup(func() { cluster.Run(t, "kubectl", "label", "node", node.Name, label+"-") })
	for _, name := range []string{"gone", "edited", "for-preset"} {
		ns.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `}, stringData: {token: hunter2, other: hunter2}}`)
	}
	ns.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	ns.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}`)
	ns.Apply(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: ` + ns.Name + `}, value: 0}`)
	ns.Apply(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: ` + ns.Name + `},
		spec: {capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}, claimRef: {namespace: ` + ns.Name + `, name: files}}}`)
	ns.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: files},
		spec: {storageClassName: "", volumeName: ` + ns.Name + `, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`)
	ns.Preset("injects", `selector: {matchLabels: {app: injected}}, `+fromSecret("for-preset", "token", "false"))
	ns.Preset("wanted", `selector: {matchLabels: {app: requiring}}, env: [{name: A, value: a}]`)
	quota(full, "1")
	quota(lowered, "1")

	var cases []restartCase
	add := func(in *kube.Namespace, app string, cause root.Cause, container, spec string) {
		in.Apply(strings.Replace(deployment(app, idles+", "+container, spec), "GracePeriodSeconds: 1", "GracePeriodSeconds: 0", 1))
		cases = append(cases, restartCase{in, app, cause})
	}
	add(ns, "secret", root.SecretMissing, fromSecret("gone", "token", "false"), "")
	add(ns, "optional", "", fromSecret("gone", "token", "true"), "volumes: [{name: unmounted, configMap: {name: settings}}]")
	add(ns, "key", root.KeyMissing, fromSecret("edited", "token", "false"), "")
	add(ns, "config", root.ConfigMapMissing, "envFrom: [{configMapRef: {name: settings}}]", "")
	add(ns, "account", root.ServiceAccountMissing, "", "serviceAccountName: robot")
	add(ns, "class", root.PolicyRefused, "", "priorityClassName: "+ns.Name)
	add(ns, "claim", root.ClaimMissing, "", "volumes: [{name: files, persistentVolumeClaim: {claimName: files}}]")
	add(ns, "label", root.NodeSelectorUnmatched, "", "nodeSelector: {"+label+": a}")
	add(ns, "large", "", fmt.Sprintf("resources: {requests: {memory: %d}}", node.Status.Allocatable.Memory().Value()/20*11), "imagePullSecrets: [{name: gone}]")
	add(full, "fills", "", "", "")
	add(lowered, "exceeds", root.QuotaExceeded, "", "")
	add(hardened, "insecure", root.PolicyRefused, "", "")
	add(guarded, "unanswered", root.WebhookDown, "", "")
	add(ns, "injected", root.SecretMissing, "", "")
	ns.Apply(kube.WorkloadManifest("Deployment", "requiring", "replicas: 1", "podsteward.io/requires: wanted", "sleep 3600"))
	cases = append(cases, restartCase{ns, "requiring", root.PolicyRefused})
	ns.Apply(kube.PodManifest("name: bare, labels: {app: bare}", "sleep 3600"))
	ns.Apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1, selector: {matchLabels: {app: optional}}}}`)
	ns.AwaitPods("bare", 1, kube.IsReady)
	for _, c := range cases {
		c.ns.AwaitPods(c.app, 1, kube.IsReady)
	}
	before, _ := askForRoots(t, ns, "--if-restarted")
	require.Equal(t, []root.Casualty{{Namespace: ns.Name, Pod: "bare", Node: node.Name, Result: root.WouldNotReturn, Causes: []root.Cause{root.NotReplaced}}}, before.Items)
	require.Empty(t, before.Warnings)

	ns.Kubectl("delete", "--wait=false", "secret/gone", "secret/for-preset", "configmap/settings", "serviceaccount/robot", "priorityclass/"+ns.Name, "pvc/files", "podpreset/wanted")
	ns.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: edited}, stringData: {other: hunter2}}`)
	cluster.Run(t, "kubectl", "label", "--overwrite", "node", node.Name, label+"=b")
	quota(lowered, "0")
	cluster.Run(t, "kubectl", "label", "namespace", hardened.Name, "pod-security.kubernetes.io/enforce=restricted")
	guarded.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + guarded.Name + `}, webhooks: [{
		name: ` + guarded.Name + `.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: ` + guarded.Name + `, name: gone}},
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + guarded.Name + `}},
		rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}`)

	// Admission learns of the changes a moment later.
	kube.Eventually(t, func(c *assert.CollectT) { requireCauses(c, cases, "--if-restarted") })
	_, failed := askForRoots(t, full, "--if-restarted", "--strict")
	require.False(t, failed)
	_, failed = askForRoots(t, lowered, "--if-restarted", "deploy/exceeds")
	require.True(t, failed)

	inNamespace := slices.DeleteFunc(slices.Clone(cases), func(c restartCase) bool { return c.ns != ns })
	file := filepath.Join(t.TempDir(), "dump.tar.gz")
	cluster.Run(t, kube.Podsteward, "dump", "--namespace", ns.Name, "--output", file)
	requireCauses(t, inNamespace, "--if-restarted", "--filename", file)

	ns.Kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=viewer")
	kube.Eventually(t, func(c *assert.CollectT) {
		viewed, _ := askForRoots(c, ns, "--if-restarted", "--as=viewer")
		require.Equal(c, []root.Cause{root.ServiceAccountMissing}, causesFor(viewed, "Deployment/account"))
		require.Empty(c, causesFor(viewed, "Deployment/secret"))
		require.Regexp(c, `(?s)right to create pods.*read them: Node, PersistentVolume, PriorityClass, Secret`, strings.Join(viewed.Warnings, "\n"))
	})

	drained, _ := askForRoots(t, ns, "--if-restarted", "--node", node.Name)
	require.ElementsMatch(t, []root.Cause{root.NoOtherNode, root.DrainBlocked}, causesFor(drained, "Deployment/optional"))
	require.Equal(t, []root.Cause{root.NoOtherNode}, causesFor(drained, "Deployment/large"))
	evict := func(app string) error {
		eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
		return cluster.SubResource("eviction").Create(t.Context(), &ns.Pods(t, app)[0], eviction)
	}
	require.NoError(t, evict("large"))
	require.True(t, apierrors.IsTooManyRequests(evict("optional")))

	for _, in := range []*kube.Namespace{ns, full, lowered, hardened, guarded} {
		require.NoError(t, cluster.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(in.Name)))
	}
	for _, c := range cases {
		if c.cause == "" {
			c.ns.AwaitPods(c.app, 1, kube.IsReady)
		}
	}
	// Once it has happened, the preset that injects the Secret gets the blame.
	cases[slices.IndexFunc(cases, func(c restartCase) bool { return c.app == "injected" })].cause = root.PresetBreaksPod
	kube.Eventually(t, func(c *assert.CollectT) { requireCauses(c, cases, "--stuck-for=0") })
	for _, c := range cases {
		require.Equal(t, c.cause == "", slices.ContainsFunc(c.ns.Pods(t, c.app), kube.IsReady), c.app)
	}
	require.Empty(t, ns.Pods(t, "bare"))
}
