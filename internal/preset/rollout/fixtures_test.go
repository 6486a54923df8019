package rollout

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

const soak = 5 * time.Minute

// A world has a preset whose content has just changed, and healthy Deployments with the content from before.
type world struct {
	t      *testing.T
	now    time.Time
	preset *preset.Preset
	Facts
	Decision
}

func newWorld(t *testing.T, deployments int, spec string) *world {
	object := &v1.PodPreset{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`{metadata: {namespace: shop, name: p}, spec: {selector: {}, env: [{name: A}], rollout: {stages: [10, 50]}, `+spec+`},
		status: {rollout: {phase: Complete, revision: old, lastGoodRevision: old, lastGood: {env: [{name: OLD}]}}}}`), object))
	p, errs := preset.Compile(object)
	require.Empty(t, errs)
	w := &world{t: t, now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), preset: p.Staged(nil), Facts: Facts{Fleet: Fleet{}, Repairs: true}}
	w.State = *w.preset.Rollout(object)
	for i := range deployments {
		w.addPod(corev1.ObjectReference{Kind: "Deployment", Name: fmt.Sprint("app-", i)}, "p@old", "")
	}
	return w
}

// betweenCrashes is for a pod that is ready at the moment.
const betweenCrashes = "nothing"

// addPod takes the reason for which its container waits, or "" for a pod that is ready from the start.
func (w *world) addPod(of corev1.ObjectReference, stamp, waitsFor string) {
	ref := metav1.OwnerReference{APIVersion: map[bool]string{false: "apps/v1", true: "batch/v1"}[of.Kind == "Job"], Kind: of.Kind, Name: of.Name, Controller: new(true)}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", CreationTimestamp: metav1.NewTime(w.now), Annotations: map[string]string{v1.PresetsAnnotation: stamp}},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{{Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
		},
	}
	if waitsFor == betweenCrashes {
		status := &pod.Status.ContainerStatuses[0]
		status.RestartCount, status.LastTerminationState.Terminated = 2, &corev1.ContainerStateTerminated{ExitCode: 3, Reason: "Error"}
		status.State.Running.StartedAt, pod.Status.Conditions[0].LastTransitionTime = pod.CreationTimestamp, pod.CreationTimestamp
	} else if waitsFor != "" {
		pod.Status.Conditions[0].Status = corev1.ConditionFalse
		pod.Status.ContainerStatuses[0] = corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: waitsFor}}}
	}
	w.Fleet.Add(w.preset, kubepod.Slim(pod), preset.Surroundings{Ancestors: owner.Ancestors{{OwnerReference: ref, Controls: true}}})
}

func (w *world) stage() []*Workload { return w.Fleet.In(w.State.Share) }

// restart gives a workload a pod with the new content in place of its others.
func (w *world) restart(workload *Workload, waitsFor string) {
	workload.Old, workload.New = nil, nil
	w.addPod(workload.Ref, "p@"+w.preset.Hash, waitsFor)
}

// after lets time pass, and takes the next step.
func (w *world) after(d time.Duration) Outcome {
	w.now = w.now.Add(d)
	w.Decision = Next(w.preset, w.State, w.Facts, w.now)
	return w.Outcome
}

func (w *world) requireWaits(d time.Duration, reason, message string) {
	w.t.Helper()
	require.Empty(w.t, w.after(d))
	require.Equal(w.t, reason, w.Condition.Reason, w.Condition.Message)
	require.Contains(w.t, w.Condition.Message, message)
}

func (w *world) ask(verb Verb) (err error) {
	object, _ := w.preset.Object.DeepCopyObject().(v1.Preset)
	object.PresetStatus().Rollout = &w.State
	w.Request, err = Request(object, verb, w.now)
	return err
}
