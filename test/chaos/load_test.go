package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

var hooked = []string{"rolling", "recreate"}

// failOnce has the faults begin with a rollout whose hook has failed. Those of the load may be replaced before they get so far.
// It waits for the step, since the run does not stay failed where the hold has been taken out.
func failOnce(t *testing.T) {
	require.NoError(t, deploy(t.Context(), hooked[0], "fails-in-pre-0"))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, cluster.Run(c, "kubectl", "get", "hookruns", "--namespace", namespace, "--output=jsonpath={.items[*].status.steps[*].state}"), string(v1.StepFailed))
	})
}

// A load does what users do. What fails while the API server is down is not tried again.
type load struct {
	// request is not cancelled with the load, or one might take effect after the load is thought to have ended.
	request, running context.Context
	stop             func()
	actors           sync.WaitGroup
	count            int
}

// every adds an actor, who pauses for between so many seconds.
func (l *load) every(least, most float64, act func(r *rand.Rand, turn int)) {
	l.count++
	r := random(l.count)
	l.actors.Go(func() {
		for turn := 1; pause(l.running, r, least, most); turn++ {
			act(r, turn)
		}
	})
}

// startLoad uses only what the last release has.
func startLoad(t *testing.T, o *observer.Observer) *load {
	running, cancel := context.WithCancel(t.Context())
	l := &load{request: t.Context(), running: running}
	l.stop = func() { cancel(); l.actors.Wait() }
	t.Cleanup(l.stop)
	for _, name := range hooked {
		l.every(5, 30, func(r *rand.Rand, turn int) {
			_ = deploy(l.request, name, []string{"", "", "", "", "fails-in-pre-", "fails-in-mid-"}[r.IntN(6)]+strconv.Itoa(turn))
		})
	}
	l.every(10, 40, func(_ *rand.Rand, turn int) {
		_ = cluster.Patch(l.request, &v1.ClusterPodPreset{ObjectMeta: metav1.ObjectMeta{Name: "config"}},
			client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"env": [{"name": "CONFIG", "value": "%d"}]}}`, turn)))
	})
	l.every(2, 6, func(r *rand.Rand, _ int) { churn(l.request, r.Float64()) })
	l.every(10, 20, func(*rand.Rand, int) { _ = cluster.Create(l.request, job()) })
	l.every(0.2, 0.6, func(r *rand.Rand, _ int) { knock(l.request, o, []string{"strict", "needy", "plain"}[r.IntN(3)]) })
	return l
}

// addTheRest adds the actors that need the working tree.
func (l *load) addTheRest(o *observer.Observer, d *deployer, p *pipeline) {
	l.every(0.1, 1.5, func(r *rand.Rand, turn int) { d.turn(l.request, r, turn) })
	l.every(0.5, 1.5, func(r *rand.Rand, turn int) { p.turn(l.request, r, turn) })
	l.every(20, 60, func(_ *rand.Rand, turn int) { _ = breakFleet(l.request, o, turn) })
	l.every(30, 90, func(_ *rand.Rand, turn int) { _ = changeSetting(l.request, observer.ReloadKey, turn) })
	l.every(5, 20, func(_ *rand.Rand, turn int) { _ = changeSetting(l.request, "unused", turn) })
	l.every(1, 3, func(*rand.Rand, int) { revive(l.request) })
	l.every(0.3, 0.9, func(r *rand.Rand, _ int) { refer(l.request, o, r) })
}

func deploy(ctx context.Context, name, version string) error {
	patch := fmt.Appendf(nil, `{"spec": {"template": {"spec": {"containers": [{"name": "app", "env": [{"name": "VERSION", "value": %q}]}]}}}}`, version)
	return cluster.Patch(ctx, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, client.RawPatch(types.StrategicMergePatchType, patch))
}

// churn deletes a pod, whose replacement misses its presets if the webhook is out of reach.
func churn(ctx context.Context, share float64) {
	var pods corev1.PodList
	if cluster.List(ctx, &pods, client.InNamespace(namespace), client.HasLabels{"churn"}) == nil && len(pods.Items) > 0 {
		_ = cluster.Delete(ctx, &pods.Items[int(share*float64(len(pods.Items)))])
	}
}

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: "busybox:1", Command: []string{"true"}}}}
}

func job() *batchv1.Job {
	return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "job-"}, Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: podSpec()}}}
}

// knock creates a pod and deletes it again. A gate spares the kubelet.
func knock(ctx context.Context, o *observer.Observer, app string) {
	pod := &corev1.Pod{Spec: podSpec(), ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "knock-", Labels: map[string]string{"app": app, "knock": "true"}}}
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/never"}}
	if err := cluster.Create(ctx, pod); err != nil {
		o.Refused(pod, err)
	} else {
		_ = cluster.Delete(ctx, pod)
	}
}

// endWell takes away what rightly keeps the cluster from converging: a failed revision, and a budget with none to spare.
func endWell(t *testing.T) {
	kube.Eventually(t, func(c *assert.CollectT) {
		for _, name := range hooked {
			require.NoError(c, deploy(t.Context(), name, "last"))
		}
		require.NoError(c, cluster.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(namespace), client.HasLabels{"knock"}))
		require.NoError(c, client.IgnoreNotFound(cluster.Delete(t.Context(), &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "pinned"}})))
	})
}
