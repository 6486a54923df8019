package bench

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	presets = 1000
	// served has all the presets, which is the worst case. One of them selects the pod.
	served = "served"
	// constant has the constant webhook instead, and uncovered has neither.
	constant, uncovered = "constant", "uncovered"
)

func admission(b *testing.B) {
	for _, namespace := range []string{served, constant, exempt, uncovered} {
		createNamespace(b, namespace, nil)
	}
	cluster.Run(b, "kubectl", "patch", "validatingadmissionpolicybinding/podsteward-operator", "--type=merge",
		`--patch={"spec": {"matchResources": {"namespaceSelector": {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["`+exempt+`"]}]}}}}`)
	compared := []string{served, constant, exempt}
	template := app(b, "").Spec.Template
	template.Labels["client"] = "c0"
	create := func(namespace string, options ...client.CreateOption) (*corev1.Pod, time.Duration) {
		pod := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
		pod.Namespace, pod.GenerateName = namespace, "app-"
		start := time.Now()
		assert.NoError(b, cluster.Create(b.Context(), pod, options...))
		return pod, time.Since(start)
	}
	plain, _ := create(exempt, client.DryRunAll)
	serveConstant(b, plain, createPresets(b))
	await(b, func(t *assert.CollectT) {
		for _, namespace := range compared {
			pod, _ := create(namespace, client.DryRunAll)
			require.Len(t, pod.Spec.InitContainers, 1)
		}
	})
	awaitQuiet(b)

	// They take turns, so that whatever else the machine does falls on all.
	compare := func(b *testing.B, clients, turns, podsPerTurn int) {
		var mu sync.Mutex
		times, calls := map[string][]time.Duration{}, cluster.WebhookCalls(b, `type="admit"`)
		for turn := range len(compared) * turns {
			namespace := compared[(turn+turn/len(compared))%len(compared)]
			var wg sync.WaitGroup
			for range clients {
				wg.Go(func() {
					for range podsPerTurn {
						pod, took := create(namespace)
						assert.Len(b, pod.Spec.InitContainers, 1)
						mu.Lock()
						times[namespace] = append(times[namespace], took)
						mu.Unlock()
					}
				})
			}
			wg.Wait()
		}
		for name, p := range map[string]int{"median": 50, "p99": 99} {
			report(b, percentile(times[served], p), name+"-ms")
			for _, other := range compared[1:] {
				report(b, percentile(times[other], p), name+"-"+other+"-ms")
				report(b, percentile(times[served], p)/percentile(times[other], p), name+"-of-"+other)
			}
		}
		report(b, (cluster.WebhookCalls(b, `type="admit"`)-calls)/float64(len(times[served])), "calls/pod")
		for namespace := range times {
			require.NoError(b, cluster.DeleteAllOf(b.Context(), &corev1.Pod{}, client.InNamespace(namespace)))
		}
		awaitQuiet(b)
	}
	b.Run("1-client", func(b *testing.B) { compare(b, 1, 450, 5) })
	b.Run("50-clients", func(b *testing.B) { compare(b, 50, 18, 2) })
	b.Run("profile", func(b *testing.B) {
		for done := profileCPU(b); !done(); {
			create(served, client.DryRunAll)
		}
	})
	b.Run("no-presets", func(b *testing.B) {
		calls := cluster.WebhookCalls(b, `type="admit"`)
		for range 100 {
			create(uncovered)
		}
		report(b, cluster.WebhookCalls(b, `type="admit"`)-calls, "calls")
		require.NoError(b, cluster.DeleteAllOf(b.Context(), &corev1.Pod{}, client.InNamespace(uncovered)))
	})
}

// createPresets returns the first.
func createPresets(b *testing.B) v1.Preset {
	ns := cluster.In(b, served)
	for i := range presets {
		ns.Apply(kube.PresetManifest("p"+strconv.Itoa(i), fmt.Sprintf(`selector: {matchLabels: {client: c%d}}, containers: [app],
			env: [{name: DB_HOST, value: 127.0.0.1}, {name: DB_PORT, value: "5432"}],
			sidecars: [{name: proxy, image: "registry.example.com/platform/proxy:2.1.0", args: [--port=5432, "project:region:db-%[1]d"],
			resources: {requests: {cpu: 100m, memory: 64Mi}}, startupProbe: {httpGet: {path: /startup, port: 9801}}}]`, i)))
	}
	ns.AwaitCondition("p"+strconv.Itoa(presets-1), v1.ConditionReady, v1.ReasonActive)
	return ns.GetPreset(b, "p0")
}

// serveConstant registers a webhook that gives every pod the patch that one pod gets from a preset.
func serveConstant(b *testing.B, pod *corev1.Pod, object v1.Preset) {
	p, errs := preset.Compile(object)
	require.Empty(b, errs)
	result := preset.Apply(pod, []*preset.Preset{p}, preset.Surroundings{Namespace: map[string]string{corev1.LabelMetadataName: served}})
	preset.MountToken(pod, result.Pod)
	patch, err := json.Marshal(preset.Patch(pod, result.Pod))
	require.NoError(b, err)
	require.Contains(b, string(patch), kubepod.TokenVolumePrefix)
	_, line := startBaseline(b, "webhook", string(patch))
	entry := registrationv1.MutatingWebhook{
		Name: "constant.example.com", SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: []string{constant, exempt}},
		}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create},
			Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
		}},
	}
	require.NoError(b, json.Unmarshal(line, &entry.ClientConfig))
	require.NoError(b, cluster.Create(b.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "constant"}, Webhooks: []registrationv1.MutatingWebhook{entry},
	}))
}
