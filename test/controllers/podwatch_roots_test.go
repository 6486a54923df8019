package controllers

import (
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/clock"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/query/presets"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/test/kube"
)

func awaitFirstRoot(t *testing.T, ns *kube.Namespace, cause string) (watch *v1.PodWatch) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		watch = ns.PodWatch(c, "w")
		require.NotEmpty(c, watch.Status.Roots)
		require.Equal(c, cause, watch.Status.Roots[0].Cause, watch.Status.Roots)
	})
	return watch
}

// askWhy has all rights.
func askWhy(t *testing.T, ns *kube.Namespace) why.Answer {
	t.Helper()
	answer, err := why.Ask(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster, Namespace: ns.Name}, Clock: clock.RealClock{}, StuckFor: new(time.Duration(0))})
	require.NoError(t, err)
	return answer
}

func jsonText[T any](t *testing.T, value T) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// callerOf makes a pod that crashes, and whose settings name a Service.
func callerOf(t *testing.T, ns *kube.Namespace, name, host string) *kube.Reply {
	t.Helper()
	pod := ns.Apply(podManifest("name: "+name, `env: [{name: DATABASE_URL, value: "postgres://`+host+`:5432/app"}]`))
	setStatus(t, pod, crashing)
	return pod
}

func serviceFor(ns *kube.Namespace, app string) {
	ns.Apply(`{apiVersion: v1, kind: Service, metadata: {name: ` + app + `}, spec: {selector: {app: ` + app + `}, ports: [{port: 5432}]}}`)
}

func TestAPodWatchHasTheRootsThatWhyFinds(t *testing.T) {
	stop := startOperator(t, "--stuck-for=0s")
	ns := cluster.NewNamespace(t)
	var gets, forbidden atomic.Int32
	observe(t, func(request *http.Request) error {
		if own, found := strings.CutPrefix(request.URL.Path, "/api/v1/namespaces/"+ns.Name+"/"); found && own == "pods/web" {
			gets.Add(1)
		} else if found && (strings.HasPrefix(own, "secrets") || path.Base(own) == "log") {
			forbidden.Add(1)
		}
		return nil
	})
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	ns.Apply(kube.Manifest("PodWatch", "none", "stuckFor: 0s, selector: {matchLabels: {app: other}}"))
	serviceFor(ns, "db")
	db := newApp(t, ns, "StatefulSet", "db", noImage)
	web := callerOf(t, ns, "web", "db")
	keyless := ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: keyless}, spec: {nodeName: a, containers: [{name: app, image: app, envFrom: [{secretRef: {name: key}}]}]}}`)
	setStatus(t, keyless, `containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerConfigError, message: 'secret "key" not found'}}}]`)

	answer := askWhy(t, ns)
	require.Len(t, answer.Roots, 2)
	require.Equal(t, []string{"StatefulSet/db", "Secret/key"}, []string{answer.Roots[0].Object, answer.Roots[1].Object})
	require.Len(t, answer.Roots[0].Affects, 2)
	for _, r := range answer.Roots {
		r.Changed = r.Change.Dated()
	}
	want := jsonText(t, answer.Roots)
	kube.Eventually(t, func(c *assert.CollectT) { require.JSONEq(c, want, jsonText(t, ns.PodWatch(c, "w").Status.Roots)) })
	require.Empty(t, ns.PodWatch(t, "none").Status.Roots)
	require.Regexp(t, `ImageMissing +StatefulSet/db`, cluster.Run(t, "kubectl", "get", "podwatch/w", "--namespace", ns.Name))
	ns.AwaitEvent("Pod/web", "PodStuck", "Root: ImageMissing on StatefulSet/db")
	db.awaitEvent("PodStuck", "Fix: push app")

	// A crash loop changes its pod all the time, and no root with it.
	searched := gets.Load()
	for _, pause := range []string{"10s", "20s", "40s"} {
		setStatus(t, web, `containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff, message: back-off `+pause+`}}}]`)
		ns.Apply(kube.Manifest("PodWatch", "after-"+pause, "stuckFor: 0s"))
		kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, ns.PodWatch(c, "after-"+pause).Status.Roots, 2) })
	}
	require.Equal(t, searched, gets.Load())

	// A new leader finds the same, and writes nothing.
	stop()
	version := ns.PodWatch(t, "w").ResourceVersion
	ns.Apply(kube.Manifest("PodWatch", "x", "stuckFor: 0s"))
	startOperator(t, "--stuck-for=0s")
	kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, ns.PodWatch(c, "x").Status.Roots, 2) })
	require.Equal(t, version, ns.PodWatch(t, "w").ResourceVersion)
	require.Zero(t, forbidden.Load(), "a Secret or a log was asked for")

	cluster.Run(t, "kubectl", "delete", "pods", "--all", "--force", "--namespace", ns.Name)
	require.Empty(t, ns.AwaitWatch("w", v1.ConditionDegraded, v1.ReasonAsExpected).Status.Roots)
}

func TestATenantLearnsOnlyTheCauseAndObjectOfAnothersRoot(t *testing.T) {
	startOperator(t, "--stuck-for=0s")
	theirs := cluster.NewNamespace(t)
	serviceFor(theirs, "db")
	newApp(t, theirs, "StatefulSet", "db", `phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: "private/db: manifest unknown"}}}]`)
	callerOf(t, theirs, "private-caller", "db")

	direct := cluster.NewNamespace(t)
	callerOf(t, direct, "web", "db."+theirs.Name+".svc")

	// This one's root is its own, but the way there leads through a workload of the other.
	around := cluster.NewNamespace(t)
	serviceFor(around, "store")
	newApp(t, around, "StatefulSet", "store", noImage)
	serviceFor(theirs, "relay")
	patch(t, callerOf(t, theirs, "private-relay", "store."+around.Name+".svc"), "metadata: {labels: {app: relay}}")
	callerOf(t, around, "web", "relay."+theirs.Name+".svc")

	told := map[*kube.Namespace]v1.Root{}
	for _, ns := range []*kube.Namespace{direct, around} {
		require.Contains(t, jsonText(t, askWhy(t, ns).Roots), "private", "there is nothing to keep back")
		ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
		ns.AwaitEvent("Pod/web", "PodStuck", "ImageMissing on StatefulSet/")
		told[ns] = awaitFirstRoot(t, ns, "ImageMissing").Status.Roots[0]
		require.NotContains(t, cluster.Run(t, "kubectl", "get", "podwatches,events", "--namespace", ns.Name, "--output=json"), "private")
	}
	require.Contains(t, told[direct].Fix, "podsteward why -n "+direct.Name)
	// With no log read, nothing confirms that the caller crashes for want of the database.
	require.Equal(t, v1.Root{
		Cause: "ImageMissing", Namespace: theirs.Name, Object: "StatefulSet/db", Certainty: "Possible", Fix: told[direct].Fix,
		Affects: []v1.AffectedWorkload{{Namespace: direct.Name, Object: "Pod/web", Pods: 1}},
	}, told[direct])
	require.Equal(t, "the image app of container app does not exist", told[around].Message)
	require.Equal(t, []v1.AffectedWorkload{{Namespace: around.Name, Object: "StatefulSet/store", Pods: 1}, {Namespace: around.Name, Object: "Pod/web", Pods: 1}}, told[around].Affects)
}

func TestASlowSearchForRootsHoldsUpNoOtherNamespace(t *testing.T) {
	startOperator(t)
	slow, quick := cluster.NewNamespace(t), cluster.NewNamespace(t)
	var held, gaveUp atomic.Bool
	observe(t, func(request *http.Request) error {
		if request.URL.Path == "/api/v1/namespaces/"+slow.Name+"/pods/web" {
			held.Store(true)
			<-request.Context().Done()
			gaveUp.Store(true)
		}
		return nil
	})
	slow.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	callerOf(t, slow, "web", "db")
	kube.Eventually(t, func(c *assert.CollectT) { require.True(c, held.Load()) })

	quick.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))
	newApp(t, quick, "Deployment", "web", noImage)
	awaitFirstRoot(t, quick, "ImageMissing")
	require.False(t, gaveUp.Load())
	require.Empty(t, slow.AwaitWatch("w", v1.ConditionDegraded, "ApplicationCrash").Status.Roots)
}

func TestLogsAndCustomResourcesAreReadOnlyUnderTheirValues(t *testing.T) {
	may := func(verb, resource string) bool {
		_, err := cluster.Try("kubectl", "auth", "can-i", verb, "--all-namespaces", resource, "--as", kube.Operator)
		return err == nil
	}
	diagnosisRole := func() string {
		return cluster.Run(t, "kubectl", "get", "clusterrole/podsteward-diagnosis", "--output=jsonpath={.rules}")
	}
	require.NotRegexp(t, `pods/log|secrets|\*`, diagnosisRole())

	cluster.In(t, "default").Apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: vaultsecrets.roots.example.com},
		spec: {group: roots.example.com, scope: Namespaced, names: {kind: VaultSecret, plural: vaultsecrets},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	cluster.In(t, "default").AwaitServed("vaultsecrets.roots.example.com")
	require.False(t, may("list", "vaultsecrets.roots.example.com"))
	t.Cleanup(func() { upgradeChart(t, "replicas=2") })
	upgradeChart(t, "diagnosis.logs=true", "diagnosis.customResources={vaultsecrets.roots.example.com,absents.none.example.com}")
	require.Contains(t, diagnosisRole(), "pods/log")
	var flags []string
	for arg := range strings.FieldsSeq(cluster.Run(t, "kubectl", "get", "deploy/podsteward", "--namespace=podsteward", "--output=jsonpath={.spec.template.spec.containers[0].args[*]}")) {
		if strings.HasPrefix(arg, "--diagnosis") {
			flags = append(flags, arg)
		}
	}
	startOperator(t, flags...)

	ns := cluster.NewNamespace(t)
	var askedForLog atomic.Bool
	observe(t, func(request *http.Request) error {
		if request.URL.Path == "/api/v1/namespaces/"+ns.Name+"/pods/noisy/log" {
			askedForLog.Store(true)
			return errors.New("there is no kubelet")
		}
		return nil
	})
	ns.Apply(`{apiVersion: roots.example.com/v1, kind: VaultSecret, metadata: {name: key}, status: {conditions: [{type: Ready, status: "False", message: the vault is sealed}]}}`)
	keyless := ns.Apply(podManifest("name: keyless", "envFrom: [{secretRef: {name: key}}]"))
	setStatus(t, keyless, `containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerConfigError, message: 'secret "key" not found'}}}]`)
	noisy := ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: noisy}, spec: {nodeName: a, containers: [{name: app, image: app}]}}`)
	setStatus(t, noisy, `phase: Running, containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]`)
	ns.Apply(kube.Manifest("PodWatch", "w", "stuckFor: 0s"))

	status := awaitFirstRoot(t, ns, "ResourceNotReady").Status
	require.Equal(t, "VaultSecret/key", status.Roots[0].Object)
	require.Contains(t, status.Pods[0].Advice, "the vault is sealed")
	kube.Eventually(t, func(c *assert.CollectT) { require.True(c, askedForLog.Load()) })

	for _, value := range []string{"secrets", "*.example.com", "deployments.apps"} {
		_, err := cluster.Try("helm", "template", kube.Chart, "--set", "diagnosis.customResources={"+value+"}")
		require.ErrorContains(t, err, "schema", value)
	}
}

func TestAPresetThatBreaksPodsSaysSo(t *testing.T) {
	const (
		sidecar   = "sidecars: [{name: agent, image: agent}]"
		noSidecar = `phase: Pending, initContainerStatuses: [{name: agent, state: {waiting: {reason: ErrImagePull, message: manifest unknown}}}]`
	)
	stop := startOperator(t, "--stuck-for=0s", "--repair=false")
	one, two := cluster.NewNamespace(t), cluster.NewNamespace(t)
	shared := "cluster/" + one.Name
	one.Preset("own", "selector: {matchLabels: {app: own}}, "+sidecar)
	one.Preset("harmless", "selector: {}, "+envA)
	one.Preset(shared, "selector: {matchLabels: {app: shared}}, namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: ["+one.Name+", "+two.Name+"]}]}, "+sidecar)
	breakPod := func(ns *kube.Namespace, app string) *kube.Reply {
		kube.Eventually(t, func(c *assert.CollectT) {
			require.NotEmpty(c, ns.Apply(podManifest("labels: {app: "+app+"}", ""), dryRun).Pod(c).Spec.InitContainers)
		})
		return newApp(t, ns, "Deployment", app).addPod(noSidecar)
	}
	own := breakPod(one, "own")
	pods := []*kube.Reply{breakPod(one, "shared"), breakPod(two, "shared")}

	require.Contains(t, one.AwaitCondition("own", v1.ConditionBreaksPods, v1.ReasonPodsBroken).Message, "Deployment/own in "+one.Name+" (ImageNotFound)")
	one.AwaitEvent("PodPreset/own", "BreaksPods", "Deployment/own")
	one.AwaitCondition("own", v1.ConditionReady, v1.ReasonActive)
	require.Nil(t, meta.FindStatusCondition(one.GetPreset(t, "harmless").PresetStatus().Conditions, v1.ConditionBreaksPods))
	kube.Eventually(t, func(c *assert.CollectT) {
		message := one.AwaitCondition(shared, v1.ConditionBreaksPods, v1.ReasonPodsBroken).Message
		require.Contains(c, message, "Deployment/shared in "+one.Name)
		require.Contains(c, message, "Deployment/shared in "+two.Name)
	})
	listed, err := presets.List(t.Context(), cluster, one.Name)
	require.NoError(t, err)
	require.Contains(t, strings.Join(listed.Warnings, "\n"), "PodPreset own breaks pods")

	// A new leader clears what ended meanwhile, and does not report the rest again.
	stop()
	require.NoError(t, cluster.Delete(t.Context(), own.Object))
	startOperator(t, "--stuck-for=0s", "--repair=false")
	one.AwaitCondition("own", v1.ConditionBreaksPods, v1.ReasonNoPodsBroken)
	for _, pod := range pods {
		one.AwaitCondition(shared, v1.ConditionBreaksPods, v1.ReasonPodsBroken)
		require.NoError(t, cluster.Delete(t.Context(), pod.Object))
	}
	one.AwaitCondition(shared, v1.ConditionBreaksPods, v1.ReasonNoPodsBroken)
	events := cluster.In(t, "default").Events(t, "ClusterPodPreset/"+one.Name, "BreaksPods")
	require.Len(t, events, 1)
	require.NotContains(t, events[0], "Deployment/")
}
