package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubeworkload "github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/podrun"
)

var now = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

// fakeWorkload has the template "new". Its revisions are named "web-" and their template.
type fakeWorkload struct {
	metav1.ObjectMeta
	facts     Facts
	revisions []string
}

func (w *fakeWorkload) Facts() Facts                      { return w.facts }
func (w *fakeWorkload) HasRevision(name string) bool      { return slices.Contains(w.revisions, name) }
func (w *fakeWorkload) Available(name string) bool        { return name == "web-old" }
func (w *fakeWorkload) Copy(string) *runtime.RawExtension { return nil }
func (w *fakeWorkload) IsOld(pod *corev1.Pod) bool        { return pod.Name == "old" }

func (w *fakeWorkload) OwnerFor(template string) (schema.GroupVersionKind, metav1.Object) {
	if name := "web-" + template; w.HasRevision(name) {
		return schema.GroupVersionKind{Kind: "Revision"}, &metav1.ObjectMeta{Name: name, UID: types.UID(name), Annotations: map[string]string{v1.HooksAnnotation: "h-" + template}}
	}
	return schema.GroupVersionKind{Kind: "Workload"}, w
}

func (w *fakeWorkload) Previous(unfinished *v1.HookRun) (string, bool) {
	if unfinished != nil {
		return "before " + unfinished.Spec.Template, true
	}
	return "web-old", true
}

// A world is a rollout with one run, which is the chosen one.
type world struct {
	*Rollout
	*fakeWorkload
	run *v1.HookRun
}

// A change is what a test case has that differs from the plain world.
type change func(*world)

// newWorld takes steps such as "Pre/a:Running". Each has two attempts, and as many used as its state suggests.
func newWorld(phase v1.HookPhase, steps string, changes ...change) *world {
	workload := &fakeWorkload{
		ObjectMeta: metav1.ObjectMeta{Name: "web", UID: "web", Annotations: map[string]string{v1.HooksAnnotation: "h"}},
		facts:      Facts{Kind: kubeworkload.Deployment, Template: "new", Base: "new", Name: "web-new", Recreates: true, HistoryLimit: 2}, revisions: []string{"web-old", "web-new"},
	}
	w := &world{Rollout: NewRollout(workload, nil), fakeWorkload: workload}
	w.run = w.addRun("new", phase)
	w.Choice.Run = w.run
	for text := range strings.FieldsSeq(steps) {
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == ':' })
		step := v1.StepRun{Stage: v1.HookPhase(parts[0]), HookStep: hookStep(parts[1]), State: v1.StepState(parts[2])}
		if step.State != v1.StepPending {
			step.Tries = []v1.StepTry{{PodRun: podrun.Begin("pod-"+step.Name, now.Add(-time.Minute), time.Hour)}}
			if step.State != v1.StepRunning {
				step.Tries[0].EndTime = new(metav1.NewTime(now))
			}
		}
		w.run.Status.Steps = append(w.run.Status.Steps, step)
	}
	for _, change := range changes {
		change(w)
	}
	return w
}

func (w *world) addRun(template string, phase v1.HookPhase) *v1.HookRun {
	run := w.NewRun(nil)
	run.UID, run.Spec.Template, run.Spec.Previous, run.Status.Phase = types.UID(run.Name), template, "web-old", phase
	run.Spec.Base, run.Spec.Settles = template, false
	w.Runs = slices.Insert(w.Runs, 0, run)
	return run
}

func hookStep(name string) v1.HookStep {
	return v1.HookStep{Name: name, Attempts: 2, Timeout: &metav1.Duration{Duration: time.Minute}}
}

func stepsOf(status v1.HookRunStatus) string {
	var steps []string
	for _, step := range status.Steps {
		steps = append(steps, fmt.Sprintf("%s/%s:%s", step.Stage, step.Name, step.State))
	}
	return strings.Join(steps, " ")
}

func all(changes ...change) change {
	return func(w *world) {
		for _, change := range changes {
			change(w)
		}
	}
}

func asked(verb Verb) change {
	return func(w *world) { w.Annotations[v1.HooksRequestAnnotation] = Request(verb, w.run) }
}

func answer(a Answer) change { return func(w *world) { w.Answer = a } }

func nothing(*world)         {}
func complete(w *world)      { w.facts.Complete = true }
func oldScaledDown(w *world) { w.facts.OldScaledDown = true }
func scaledUp(w *world) {
	w.facts.ScaledUp, w.facts.Served, w.facts.InService, w.facts.Revision = true, true, true, "2"
}
func earlierPod(w *world) { w.EarlierPod = "earlier" }
func notChosen(w *world)  { w.Choice = Choice{} }
func anotherTemplate(w *world) {
	w.facts.Template, w.facts.Base, w.facts.Name, w.Choice = "newer", "newer", "web-newer", Choice{}
}
func noRevisions(w *world)   { w.revisions = nil }
func rollback(w *world)      { w.run.Spec.Rollback = true }
func released(w *world)      { w.run.Status.Released = true }
func reverted(w *world)      { w.run.Status.Reverted = true }
func overtaken(w *world)     { w.run.Status.Overtaken = true }
func revertsOnPost(w *world) { w.run.Status.RevertOnPostFailure = true }
func declared(w *world)      { w.facts.Declared = true }
func restoring(w *world)     { w.run.Status.Reverted, w.run.Status.Template = true, v1.TemplateRestoring }
func serial(w *world)        { w.run.Status.Serial = true }

func pinned(version string) change {
	return func(w *world) { w.Annotations[v1.HooksAnnotation] = "h@" + version }
}
