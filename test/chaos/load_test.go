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

// startLoad does what users do. What fails while the API server is down is not tried again.
func startLoad(t *testing.T, o *observer.Observer, d *deployer, p *pipeline) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	actors := 0
	every := func(least, most float64, act func(r *rand.Rand, turn int)) {
		actors++
		r := random(actors)
		wg.Go(func() {
			for turn := 1; pause(ctx, r, least, most); turn++ {
				act(r, turn)
			}
		})
	}
	// A request is not cancelled with the load, or it might take effect after the load is thought to have ended.
	request := t.Context()
	for _, name := range hooked {
		every(5, 30, func(r *rand.Rand, turn int) {
			_ = deploy(request, name, []string{"", "", "", "", "fails-in-pre-", "fails-in-mid-"}[r.IntN(6)]+strconv.Itoa(turn))
		})
	}
	every(10, 40, func(_ *rand.Rand, turn int) {
		_ = cluster.Patch(request, &v1.ClusterPodPreset{ObjectMeta: metav1.ObjectMeta{Name: "config"}},
			client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"env": [{"name": "CONFIG", "value": "%d"}]}}`, turn)))
	})
	every(2, 6, func(r *rand.Rand, _ int) { churn(request, r.Float64()) })
	every(10, 20, func(*rand.Rand, int) { _ = cluster.Create(request, job()) })
	every(0.2, 0.6, func(r *rand.Rand, _ int) { knock(request, o, []string{"strict", "needy", "plain"}[r.IntN(3)]) })
	every(0.1, 1.5, func(r *rand.Rand, turn int) { d.turn(request, r, turn) })
	every(0.5, 1.5, func(r *rand.Rand, turn int) { p.turn(request, r, turn) })
	every(20, 60, func(_ *rand.Rand, turn int) { _ = breakFleet(request, o, turn) })
	every(30, 90, func(_ *rand.Rand, turn int) { _ = changeSetting(request, observer.ReloadKey, turn) })
	every(5, 20, func(_ *rand.Rand, turn int) { _ = changeSetting(request, "unused", turn) })
	stop = func() { cancel(); wg.Wait() }
	t.Cleanup(stop)
	return stop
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
