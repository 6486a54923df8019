package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// A fleet is Deployments of one replica without probes, which is the least protection that an app can have.
type fleet struct {
	*kube.Namespace
	t    *testing.T
	apps []string

	mu      sync.Mutex
	serving map[string]sets.Set[types.UID]
	// wentDown has the apps that lost their last ready pod, and touched those that had a pod with each value of A.
	wentDown sets.Set[string]
	touched  map[string]sets.Set[string]
}

// newFleet starts the apps with the preset p, whose content is A=good.
func newFleet(t *testing.T, size int, labels ...string) *fleet {
	f := &fleet{Namespace: cluster.NewNamespace(t, labels...), t: t, serving: map[string]sets.Set[types.UID]{}, wentDown: sets.New[string](), touched: map[string]sets.Set[string]{}}
	f.FollowPods(f.note)
	f.Preset("p", "selector: {}, env: [{name: A, value: good}]")
	for i := range size {
		f.apps = append(f.apps, fmt.Sprint("app-", i))
		f.Apply(kube.WorkloadManifest("Deployment", f.apps[i], "", "", "sleep 6000"))
	}
	f.awaitAll("good")
	return f
}

func (f *fleet) note(change watch.Event) {
	pod, isPod := change.Object.(*corev1.Pod)
	if !isPod {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	app, value := pod.Labels["app"], kube.Env(pod)["A"]
	f.touched[value] = f.touched[value].Union(sets.New(app))
	switch {
	case change.Type != watch.Deleted && pod.DeletionTimestamp == nil && isServing(*pod):
		f.serving[app] = f.serving[app].Union(sets.New(pod.UID))
	case f.serving[app].Has(pod.UID):
		if f.serving[app].Delete(pod.UID); f.serving[app].Len() == 0 {
			f.wentDown.Insert(app)
		}
	}
}

func isServing(pod corev1.Pod) bool {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			return c.Status == corev1.ConditionTrue
		}
	}
	return false
}

func (f *fleet) awaitAll(value string) {
	f.t.Helper()
	for _, app := range f.apps {
		f.AwaitPods(app, 1, func(pod corev1.Pod) bool { return isServing(pod) && kube.Env(&pod)["A"] == value })
	}
}

// requireSpared takes the most apps that may have had a value of A.
func (f *fleet) requireSpared(value string, most int) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	require.Empty(f.t, f.wentDown.Intersection(sets.New(f.apps...)), "these lost their last ready pod")
	require.LessOrEqual(f.t, f.touched[value].Len(), most)
}

func (f *fleet) steer(args ...string) string {
	return cluster.Run(f.t, kube.Podsteward, append([]string{"presets", "--namespace", f.Name}, args...)...)
}

func (f *fleet) awaitHalt() string {
	f.t.Helper()
	changed := time.Now()
	message := f.AwaitCondition("p", v1.ConditionReady, v1.ReasonRolloutHalted).Message
	f.t.Logf("after %s: %s", time.Since(changed).Round(time.Second), message)
	return message
}

func TestABadSidecarStopsAtTheFirstStage(t *testing.T) {
	t.Parallel()
	const staged = "repair: {outdated: Always}, rollout: {stages: [25, 100], soak: 5m}, "
	// make chaos does the same to twenty.
	f := newFleet(t, 4)
	before := f.Kubectl("get", "pods", "--output=name")
	// A sidecar without a probe is ready for as long as it runs.
	f.Apply(kube.PresetManifest("p", `selector: {}, env: [{name: A, value: bad}], `+staged+
		`sidecars: [{name: agent, image: "busybox:1", `+shell("sleep 3; echo panic: no such flag; exit 2")+`}]`))
	require.Regexp(t, `halted in stage 1.*PresetBreaksPod: pods of Deployment/app-\d in \S+ fail with ApplicationCrash .*agent`, f.awaitHalt())
	f.awaitAll("good")
	f.requireSpared("bad", 1)
	require.Contains(t, f.steer(), "PresetBreaksPod")

	require.Contains(t, f.steer("promote", "p"), "Stage 1 of 2")
	f.awaitHalt()
	f.awaitAll("good")
	f.requireSpared("bad", 1)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, before, f.Run(c, "kubectl", "get", "pods", "--namespace", f.Name, "--output=name"), "no good pod was replaced")
	})
	require.EqualValues(t, 2, f.GetPreset(t, "p").GetGeneration(), "only its author writes the spec")
}

func TestGoodContentPassesItsStagesBesideAnAppThatFailsAnyway(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.Apply(kube.WorkloadManifest("Deployment", "sick", "", "", "exit 3"))
	f.AwaitPods("sick", 1, hasCrashed)
	// Its rollout never completes, and for a while keeps a place that other tests wait for.
	defer f.Kubectl("delete", "deployment/sick")
	f.Apply(kube.PresetManifest("p", "selector: {}, env: [{name: A, value: better}], repair: {outdated: Always}, rollout: {stages: [34, 100], soak: 2s}"))
	f.AwaitCondition("p", v1.ConditionRolledOut, string(v1.PresetComplete))
	f.awaitAll("better")
	f.requireSpared("better", 3)
	require.Len(t, f.Events(t, "PodPreset/p", "StageStarted"), 2)
}

func TestContentThatIsRefusedHaltsBeforeAnyPodHasIt(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1, "pod-security.kubernetes.io/enforce=baseline")
	f.Apply(kube.PresetManifest("p", "selector: {}, env: [{name: A, value: bad}], volumes: [{name: host, hostPath: {path: /tmp}}], rollout: {stages: [100]}"))
	require.Regexp(t, "refused with the new content, and admitted without it.*hostPath", f.awaitHalt())
	f.Kubectl("scale", "deployment/app-0", "--replicas=2")
	f.AwaitPods("app-0", 2, kube.RunsWith("good"))
	f.requireSpared("bad", 0)
}

func TestAStageOutlastsTheOperatorAndCanBeSteered(t *testing.T) {
	f := newFleet(t, 2)
	f.Apply(kube.PresetManifest("p", "selector: {}, env: [{name: A, value: new}], rollout: {stages: [50, 100]}"))
	waits := f.AwaitCondition("p", v1.ConditionRolledOut, v1.ReasonWaitingForPods).Message
	first, second := f.apps[0], f.apps[1]
	if strings.Contains(waits, second) {
		first, second = second, first
	}
	require.Contains(t, waits, "or restart one of these: Deployment/"+first)
	replace := func(app, want string) {
		f.Kubectl("delete", "pods", "--selector=app="+app)
		f.AwaitPods(app, 1, kube.RunsWith(want))
	}

	upgrade(t, "replicas=0")
	upgrade(t)
	replace(second, "good")
	replace(first, "new")
	f.AwaitCondition("p", v1.ConditionRolledOut, v1.ReasonSoaking)
	f.AwaitCounts("p", v1.PodCounts{Current: 1, Waiting: 1})

	require.Contains(t, f.steer("abort", "p"), "was aborted in stage 1")
	f.AwaitCounts("p", v1.PodCounts{Outdated: 1, Waiting: 1})
	require.Contains(t, f.steer("promote", "p", "--full"), "All new pods get revision")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "new", kube.Env(f.Apply(kube.PodManifest("name: probe", "true"), client.DryRunAll).Pod(c))["A"])
	})
}
