package reload

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

const (
	optedIn  = `podsteward.io/reload: "true"`
	usesAll  = `envFrom: [{configMapRef: {name: a}}]`
	usesKeyK = `env: [{valueFrom: {configMapKeyRef: {name: a, key: k}}}]`
)

// A world is a namespace on a Monday at noon. The status is all that it carries from one pass to the next.
type world struct {
	t       *testing.T
	now     time.Time
	hasher  Hasher
	sources map[kubepod.Source]Content
	// secretsHidden means that those may not be read.
	secretsHidden bool
	apps          []*app
	next          time.Time
}

type app struct {
	*Workload
	world       *world
	annotations map[string]string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), hasher: Hasher("one"), sources: map[kubepod.Source]Content{}}
	w.write("ConfigMap a", "k=1 other=1")
	return w
}

func parse[T any](t *testing.T, text string) (value T) {
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+text+"}"), &value))
	return value
}

func sourceOf(name string) kubepod.Source {
	kind, name, _ := strings.Cut(name, " ")
	return kubepod.Source{Kind: kind, Name: name}
}

// write takes entries such as k=1, of which those with a slash are annotations. The operator sees it at once.
func (w *world) write(name, entries string) {
	c := Content{Version: w.now.String() + entries, Data: map[string][]byte{}, Annotations: map[string]string{}}
	for entry := range strings.FieldsSeq(entries) {
		if key, value, _ := strings.Cut(entry, "="); strings.Contains(key, "/") {
			c.Annotations[key] = value
		} else {
			c.Data[key] = []byte(value)
		}
	}
	w.sources[sourceOf(name)] = c
	w.after(0)
}

// add starts a workload whose one pod has then run for an hour.
func (w *world) add(annotations, container string) *app {
	spec := parse[corev1.PodSpec](w.t, "containers: [{"+container+"}]")
	a := &app{world: w, annotations: parse[map[string]string](w.t, annotations), Workload: &Workload{
		Reload: &v1.Reload{Spec: v1.ReloadSpec{Kind: "Deployment", Name: fmt.Sprint("app-", len(w.apps))}}, Uses: kubepod.Uses(&spec),
	}}
	w.apps = append(w.apps, a)
	a.addPod(-time.Hour, "")
	w.after(0)
	return a
}

// addPod takes when it was created from now, and the reason for which its container waits, or "" if it is ready.
func (a *app) addPod(created time.Duration, waitsFor string) *kubepod.Pod {
	pod := kubepod.Slim(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod", CreationTimestamp: metav1.NewTime(a.world.now.Add(created))}})
	pod.Phase, pod.Health = corev1.PodRunning, kubepod.Health{Ready: waitsFor == "", Error: waitsFor}
	if a.Restart != nil {
		pod.Annotations = map[string]string{v1.RolloutAnnotation: ":reload@" + a.Restart.Revision}
	}
	a.Pods = append(a.Pods, pod)
	return pod
}

func (w *world) after(d time.Duration) {
	w.now = w.now.Add(d)
	needs, contents := Needs{}, Summaries{}
	var all []*Workload
	for _, a := range w.apps {
		a.Workload = &Workload{Reload: a.DeepCopy(), Pods: a.Pods, Uses: a.Uses, Obstacle: a.Obstacle, Request: Parse(a.annotations, nil, true)}
		a.Plan(needs, func(kind string) (names []string) {
			for _, source := range slices.Collect(maps.Keys(w.sources)) {
				if source.Kind == kind {
					names = append(names, source.Name)
				}
			}
			return names
		})
		all = append(all, a.Workload)
	}
	for source, keys := range needs {
		if !w.secretsHidden || source.Kind != kubepod.Secret {
			contents[source] = w.hasher.Summarize("shop", source, w.sources[source], keys)
		}
	}
	w.next = Next(all, contents, w.hasher.ID(), w.now)
}

func (a *app) is(reason, message string) {
	a.world.t.Helper()
	c := meta.FindStatusCondition(a.Status.Conditions, v1.ConditionUpToDate)
	require.Equal(a.world.t, reason, c.Reason, c.Message)
	require.Contains(a.world.t, c.Message, message)
	require.Equal(a.world.t, reason == v1.ReasonRestarting, a.Restart != nil)
}

func (a *app) watching() *metav1.Condition {
	return meta.FindStatusCondition(a.Status.Conditions, v1.ConditionWatching)
}
