package e2e

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/podrun"
	"github.com/podsteward/podsteward/test/kube"
)

// A rollout is the Deployment web, and every pod that its namespace has had.
type rollout struct {
	*kube.Namespace
	t    *testing.T
	spec string

	mu    sync.Mutex
	seen  map[string]*corev1.Pod
	order map[string]int
}

const (
	rolling  = "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}"
	noSurge  = "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"
	recreate = "strategy: {type: Recreate}"
)

// step passes, unless the version asks otherwise: with fail-NAME it fails, and with wait-NAME it waits to be let go.
// Told to stop, it takes two seconds.
func step(name, more string) string {
	script := `echo step ` + name + ` of $VERSION; trap "sleep 2; exit 0" TERM; case $VERSION in *fail-` + name + `*) exit 3;; ` +
		`*wait-` + name + `*) until [ -e /dev/shm/go ]; do sleep 0.1; done;; esac`
	return `{name: ` + name + `, command: [sh, -c, '` + script + `'], ` + more + `}`
}

var allStages = `pre: [` + step("pre", "") + `], mid: [` + step("mid", "") + `], post: [` + step("post", "") + `]`

func newRollout(t *testing.T, spec, hooks string) *rollout {
	t.Helper()
	r := &rollout{Namespace: cluster.NewNamespace(t), t: t, spec: spec, seen: map[string]*corev1.Pod{}, order: map[string]int{}}
	watcher, err := client.NewWithWatch(cluster.Config, client.Options{Scheme: cluster.Scheme()})
	require.NoError(t, err)
	pods, err := watcher.Watch(t.Context(), &corev1.PodList{}, client.InNamespace(r.Name), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	require.NoError(t, err)
	go func() {
		for change := range pods.ResultChan() {
			r.note(change)
		}
	}()
	if hooks != "" {
		r.Apply(kube.Manifest("RolloutHook", "h", hooks))
	}
	return r
}

// note keeps each pod's last state, and the order in which pods were created, got ready, were told to stop, and ended.
func (r *rollout) note(change watch.Event) {
	pod, ok := change.Object.(*corev1.Pod)
	if !ok {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[pod.Name] = pod
	for what, has := range map[string]bool{
		"created": true, "ready": isReady(*pod), "stopping": pod.DeletionTimestamp != nil,
		"ended": change.Type == watch.Deleted || kubepod.Finished(pod) || podrun.MainState(pod).Terminated != nil,
	} {
		if _, known := r.order[what+" "+pod.Name]; has && !known {
			r.order[what+" "+pod.Name] = len(r.order)
		}
	}
}

// pods returns those of a version that were ever seen: the app's for the role "app", or else those of that step.
func (r *rollout) pods(version, role string) (pods []*corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pod := range r.seen {
		isHook := pod.Labels[v1.RunLabel] != ""
		if kube.Env(pod)["VERSION"] == version && ((role == "app" && !isHook) || (isHook && strings.Contains(pod.Name, "-"+role+"-"))) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// requireOrder takes "VERSION ROLE WHAT" twice. All of the first came before any of the second, in the watch and by the
// pods' own times.
func (r *rollout) requireOrder(earlier, later string) {
	r.t.Helper()
	moments := func(of string) (order []int, times []time.Time) {
		words := strings.Fields(of)
		pods := r.pods(words[0], words[1])
		require.NotEmpty(r.t, pods, of)
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, pod := range pods {
			require.Contains(r.t, r.order, words[2]+" "+pod.Name)
			order = append(order, r.order[words[2]+" "+pod.Name])
			switch end := podrun.MainState(pod).Terminated; {
			case words[2] == "ended" && end != nil:
				times = append(times, end.FinishedAt.Time)
			case words[2] == "stopping":
				times = append(times, kubepod.DeletionRequested(pod))
			default:
				times = append(times, pod.CreationTimestamp.Time)
			}
		}
		return order, times
	}
	first, firstTimes := moments(earlier)
	second, secondTimes := moments(later)
	require.Less(r.t, slices.Max(first), slices.Min(second), "%s, then %s", earlier, later)
	require.False(r.t, slices.MaxFunc(firstTimes, time.Time.Compare).After(slices.MinFunc(secondTimes, time.Time.Compare)), "%s, then %s", earlier, later)
}

func (r *rollout) manifest(version, annotations string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {` + annotations + `}}, spec: {replicas: 2, ` + r.spec + `,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 5, containers: [{name: app,
		image: "busybox:1", env: [{name: VERSION, value: "` + version + `"}], command: [sh, -c, 'trap "sleep 1; exit" TERM; sleep 3600 & wait']}]}}}}`
}

func (r *rollout) deploy(version string) { r.Apply(r.manifest(version, v1.HooksAnnotation+": h")) }

// deployPlain rolls a version out without hooks.
func (r *rollout) deployPlain(version string) {
	r.Apply(r.manifest(version, ""))
	r.awaitServing(version, 2)
}

func (r *rollout) kubectl(args ...string) string {
	return r.Run(r.t, "kubectl", append([]string{"--namespace", r.Name}, args...)...)
}

func (r *rollout) hooks(verb string) (string, error) {
	return r.Try(podsteward, "hooks", verb, "deploy/web", "--namespace", r.Name)
}

func (r *rollout) steer(verb string) {
	r.t.Helper()
	_, err := r.hooks(verb)
	require.NoError(r.t, err)
}

// awaitServing waits until the app's only pods are so many ready ones of a version.
func (r *rollout) awaitServing(version string, replicas int) {
	r.t.Helper()
	kube.Eventually(r.t, func(c *assert.CollectT) {
		var states []string
		for _, pod := range r.Pods(c, "web") {
			states = append(states, kube.Env(&pod)["VERSION"]+" "+strconv.FormatBool(isReady(pod)))
		}
		require.Equal(c, slices.Repeat([]string{version + " true"}, replicas), append([]string{}, states...))
	})
}

// awaitRun waits until the run with a sequence number is in a phase.
func (r *rollout) awaitRun(sequence int64, phase v1.HookPhase) (run *v1.HookRun) {
	r.t.Helper()
	kube.Eventually(r.t, func(c *assert.CollectT) {
		read, err := rollouts.Read(context.Background(), cluster, client.ObjectKey{Namespace: r.Name, Name: "web"})
		require.NoError(c, err)
		at := slices.IndexFunc(read.Runs, func(run *v1.HookRun) bool { return run.Spec.Sequence == sequence })
		require.GreaterOrEqual(c, at, 0)
		run = read.Runs[at]
		require.Equal(c, phase, run.Status.Phase, hook.Condition(run).Message)
	})
	return run
}

// awaitStep waits until a step's pod is at work.
func (r *rollout) awaitStep(version, name string) (pod string) {
	r.t.Helper()
	kube.Eventually(r.t, func(c *assert.CollectT) {
		pods := r.pods(version, name)
		require.True(c, len(pods) == 1 && isReady(*pods[0]))
		pod = pods[0].Name
	})
	return pod
}

func (r *rollout) letGo(version, name string) {
	r.kubectl("exec", r.awaitStep(version, name), "--", "touch", "/dev/shm/go")
}
