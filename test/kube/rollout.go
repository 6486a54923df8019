package kube

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// A Rollout is the Deployment or StatefulSet web, and every pod that its namespace has had.
type Rollout struct {
	*Namespace
	Kind, spec string

	mu    sync.Mutex
	seen  map[types.UID]*corev1.Pod
	order map[string]int
}

// Strategies for NewRollout.
const (
	Rolling  = "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}"
	NoSurge  = "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"
	Recreate = "strategy: {type: Recreate}"
)

// Step passes, unless the version asks otherwise: with fail-NAME it fails, and with wait-NAME it waits to be let go.
// Told to stop, it takes two seconds.
func Step(name, more string) string {
	script := `echo step ` + name + ` of $VERSION; trap "sleep 2; exit 0" TERM; case $VERSION in *fail-` + name + `*) exit 3;; ` +
		`*wait-` + name + `*) ` + WaitScript + `;; esac`
	return `{name: ` + name + `, command: [sh, -c, '` + script + `'], ` + more + `}`
}

// AllStages has one Step in each stage, named after it.
var AllStages = `pre: [` + Step("pre", "") + `], mid: [` + Step("mid", "") + `], post: [` + Step("post", "") + `]`

// NewRollout takes more of the Deployment's spec and, unless it is empty, the spec of the RolloutHook h.
func (c *Cluster) NewRollout(t *testing.T, spec, hooks string) *Rollout {
	t.Helper()
	r := &Rollout{Namespace: c.NewNamespace(t), Kind: "Deployment", spec: spec, seen: map[types.UID]*corev1.Pod{}, order: map[string]int{}}
	r.FollowPods(r.note)
	if hooks != "" {
		r.Apply(Manifest("RolloutHook", "h", hooks))
	}
	return r
}

// NewStatefulRollout is NewRollout for a StatefulSet.
func (c *Cluster) NewStatefulRollout(t *testing.T, spec, hooks string) *Rollout {
	t.Helper()
	r := c.NewRollout(t, strings.TrimSuffix("serviceName: web, "+spec, ", "), hooks)
	r.Kind = "StatefulSet"
	return r
}

// Web names the workload, as Kind/name.
func (r *Rollout) Web() string { return r.Kind + "/web" }

// note keeps each pod's last state, and the order in which pods were created, got ready, were told to stop, and ended.
func (r *Rollout) note(change watch.Event) {
	pod, ok := change.Object.(*corev1.Pod)
	if !ok {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[pod.UID] = pod
	for what, has := range map[string]bool{
		"created": true, "ready": IsReady(*pod), "stopping": pod.DeletionTimestamp != nil,
		"ended": change.Type == watch.Deleted || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || termination(pod) != nil,
	} {
		if _, known := r.order[what+" "+string(pod.UID)]; has && !known {
			r.order[what+" "+string(pod.UID)] = len(r.order)
		}
	}
}

// termination is nil until the pod's only container has ended.
func termination(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	if len(pod.Status.ContainerStatuses) == 0 {
		return nil
	}
	return pod.Status.ContainerStatuses[0].State.Terminated
}

// CatchUp waits until the watch has brought every pod as far as it is now. What PodsSeen returns may lag until then.
func (r *Rollout) CatchUp() {
	r.t.Helper()
	var now corev1.PodList
	require.NoError(r.t, r.List(r.t.Context(), &now, client.InNamespace(r.Name)))
	Eventually(r.t, func(c *assert.CollectT) {
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, pod := range now.Items {
			seen := r.seen[pod.UID]
			require.NotNil(c, seen, "the watch lacks pod %s", pod.Name)
			order, err := resourceversion.CompareResourceVersion(seen.ResourceVersion, pod.ResourceVersion)
			require.NoError(c, err)
			require.GreaterOrEqual(c, order, 0, "the watch is behind on pod %s", pod.Name)
		}
	})
}

// PodsSeen returns those of a version that were ever seen: the app's for the role "app", or else those of that step.
func (r *Rollout) PodsSeen(version, role string) (pods []*corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pod := range r.seen {
		isHook := pod.Labels[v1.RunLabel] != ""
		if Env(pod)["VERSION"] == version && ((role == "app" && !isHook) || (isHook && strings.Contains(pod.Name, "-"+role+"-"))) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// RequireOrder takes "VERSION ROLE WHAT" twice. All of the first came before any of the second, in the watch and by the
// pods' own times.
func (r *Rollout) RequireOrder(earlier, later string) {
	r.t.Helper()
	r.CatchUp()
	moments := func(of string) (order []int, times []time.Time) {
		words := strings.Fields(of)
		pods := r.PodsSeen(words[0], words[1])
		require.NotEmpty(r.t, pods, of)
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, pod := range pods {
			require.Contains(r.t, r.order, words[2]+" "+string(pod.UID))
			order = append(order, r.order[words[2]+" "+string(pod.UID)])
			switch end := termination(pod); {
			case words[2] == "ended" && end != nil:
				times = append(times, end.FinishedAt.Time)
			case words[2] == "stopping":
				times = append(times, pod.DeletionTimestamp.Add(-time.Duration(*pod.DeletionGracePeriodSeconds)*time.Second))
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

// Deployment returns the manifest of a version.
func (r *Rollout) Deployment(version, annotations string) string {
	return `{apiVersion: apps/v1, kind: ` + r.Kind + `, metadata: {name: web, annotations: {` + annotations + `}}, spec: {replicas: 2, ` + r.spec + `,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {terminationGracePeriodSeconds: 5, containers: [{name: app,
		image: "busybox:1", env: [{name: VERSION, value: "` + version + `"}], command: [sh, -c, 'trap "sleep 1; exit" TERM; sleep 3600 & wait']}]}}}}`
}

// Deploy applies a version with the hook h.
func (r *Rollout) Deploy(version string) { r.Apply(r.Deployment(version, v1.HooksAnnotation+": h")) }

// DeployPlain rolls a version out without hooks.
func (r *Rollout) DeployPlain(version string) {
	r.Apply(r.Deployment(version, ""))
	r.AwaitServing(version, 2)
}

// Hooks runs a verb of podsteward hooks.
func (r *Rollout) Hooks(verb string, flags ...string) (string, error) {
	return r.Try(Podsteward, append([]string{"hooks", verb, r.Web(), "--namespace", r.Name}, flags...)...)
}

// Steer is Hooks for a verb that must succeed.
func (r *Rollout) Steer(verb string) {
	r.t.Helper()
	_, err := r.Hooks(verb)
	require.NoError(r.t, err)
}

// AwaitServing waits until the app's only pods are so many ready ones of a version.
func (r *Rollout) AwaitServing(version string, replicas int) {
	r.t.Helper()
	Eventually(r.t, func(c *assert.CollectT) {
		var states []string
		for _, pod := range r.Pods(c, "web") {
			states = append(states, Env(&pod)["VERSION"]+" "+strconv.FormatBool(IsReady(pod)))
		}
		require.Equal(c, slices.Repeat([]string{version + " true"}, replicas), append([]string{}, states...))
	})
	r.CatchUp()
}

// AwaitHookRun waits until the run with a sequence number is in a phase.
func (r *Rollout) AwaitHookRun(sequence int64, phase v1.HookPhase) (run *v1.HookRun) {
	r.t.Helper()
	Eventually(r.t, func(c *assert.CollectT) {
		var runs v1.HookRunList
		require.NoError(c, r.List(r.t.Context(), &runs, client.InNamespace(r.Name)))
		at := slices.IndexFunc(runs.Items, func(run v1.HookRun) bool { return run.Spec.Sequence == sequence })
		require.GreaterOrEqual(c, at, 0)
		run = &runs.Items[at]
		require.Equal(c, phase, run.Status.Phase, run.Status.Conditions)
	})
	r.CatchUp()
	return run
}

// AwaitStep waits until a step's pod is at work.
func (r *Rollout) AwaitStep(version, name string) (pod string) {
	r.t.Helper()
	Eventually(r.t, func(c *assert.CollectT) {
		pods := r.PodsSeen(version, name)
		require.True(c, len(pods) == 1 && IsReady(*pods[0]))
		pod = pods[0].Name
	})
	return pod
}

// LetGo ends a step that waits.
func (r *Rollout) LetGo(version, name string) {
	r.EndWait(r.AwaitStep(version, name))
}
