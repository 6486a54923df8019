package incident

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Health is that of a workload.
type Health int

// Only a failing workload keeps an incident from being quiet. One in doubt keeps it from ending: its pods are starting,
// or have not yet outlasted their last run.
const (
	Well Health = iota
	InDoubt
	Failing
)

// Report is what the stuck pods of one namespace come to.
type Report struct {
	Sightings []Sighting
	// Unwell goes by Kind/name, and counts troubles of any age.
	Unwell map[string]Health
	// Stuck has the workloads that have passed their threshold. Spreading means that others have faults too, whose roots are not known yet.
	Stuck     map[string]bool
	Spreading bool
}

// OfNamespace takes the roots that are known, and whether some troubles have been searched for theirs. Those that have
// not are no sighting yet, since a hundred of them may prove to be one.
func OfNamespace(found *triage.Evidence, report triage.Report, roots tenant.Explanation, searched func(triage.Group) bool) Report {
	r := Report{Unwell: map[string]Health{}, Stuck: map[string]bool{}}
	due := slices.DeleteFunc(slices.Clone(report.Due), func(t *triage.Trouble) bool { return t.OfHook })
	r.Spreading = slices.ContainsFunc(report.Young, func(t *triage.Trouble) bool { return !t.Slow && !t.OfHook })
	r.note(due, true)
	r.note(report.Excess, true)
	if len(report.Excess) > 0 {
		r.Sightings = append(r.Sightings, tooManyStuck(found.Namespace, len(report.Excess)))
	}
	if r.note(report.Young, false); len(due) == 0 {
		return r
	}
	serving := servingIn(found, slices.Concat(due, report.Young, report.Excess))
	add := func(s Sighting, groups ...triage.Group) {
		var stuck []v1.AffectedWorkload
		for _, group := range groups {
			t := group[0]
			if stuck = append(stuck, v1.AffectedWorkload{Namespace: t.Namespace, Object: nameOf(t), Pods: podsOf(group)}); isService(t) && !serving[nameOf(t)] {
				s.Severity = Critical
			}
		}
		s.Affects, s.Command = joinAffects(s.Affects, stuck), "podsteward why "+argument(stuck[0].Object)+in(found.Namespace)
		r.Sightings = append(r.Sightings, s)
	}
	victims := map[*tenant.Root][]triage.Group{}
	for _, group := range triage.Groups(due) {
		t, known := group[0], roots.Of(group...)
		r.Stuck[nameOf(t)], r.Spreading = true, r.Spreading || !searched(group)
		for _, one := range known {
			victims[one] = append(victims[one], group)
		}
		if len(known) == 0 && searched(group) {
			// The search was cut short, or found that the trouble has passed.
			symptom := sighting(Root, string(t.Cause), t.Namespace, nameOf(t), Details{Message: t.Message, Fix: t.Advice, Evidence: t.Evidence})
			symptom.Wait = backOff
			add(symptom, group)
		}
	}
	for _, one := range roots.Of(due...) {
		add(ofRoot(one), victims[one]...)
	}
	return r
}

func (r Report) note(troubles []*triage.Trouble, due bool) {
	for _, t := range troubles {
		health := Failing
		if (t.Slow && !due) || (t.Subject != nil && t.Subject.Health.Ready && !t.Until.IsZero()) {
			health = InDoubt
		}
		if !t.OfHook {
			r.Unwell[nameOf(t)] = max(r.Unwell[nameOf(t)], health)
		}
	}
}

func nameOf(t *triage.Trouble) string {
	w := t.Workload()
	return text.Printable(w.Kind + "/" + w.Name)
}

func podsOf(group triage.Group) int32 {
	if group[0].Subject == nil {
		return 0
	}
	return int32(len(group)) //nolint:gosec // No workload has that many.
}

// isService reports whether the trouble is that of a workload which is meant to have pods at all times.
func isService(t *triage.Trouble) bool {
	kind := t.Workload().Kind
	return kind != "Pod" && kind != workload.Job.Kind && kind != workload.CronJob.Kind && (t.Subject == nil || t.Subject.Active())
}

// servingIn returns the workloads that have a ready pod with no trouble.
func servingIn(found *triage.Evidence, troubles []*triage.Trouble) map[string]bool {
	troubled, serving, asked := map[*kubepod.Pod]bool{}, map[string]bool{}, map[types.UID]bool{}
	for _, t := range troubles {
		troubled[t.Subject] = true
	}
	for _, pod := range found.Pods {
		if ref := metav1.GetControllerOfNoCopy(pod); ref != nil && !asked[ref.UID] && pod.Active() && pod.Health.Ready && !troubled[pod] {
			asked[ref.UID], serving[found.AncestorsOf(&pod.ObjectMeta).WorkloadName(&pod.ObjectMeta)] = true, true
		}
	}
	return serving
}

// backOff outlasts the kubelet's longest pause between two restarts.
const backOff = 6 * time.Minute

func ofRoot(told *tenant.Root) Sighting {
	r := told.Undisclosed()
	s := sighting(Root, string(r.Cause), r.Namespace, r.Object, Details{
		Message: r.Message, Fix: r.Fix, Certainty: string(r.Certainty), Changed: r.Change.Dated(), Evidence: r.Evidence,
	})
	for _, a := range r.Affects {
		s.Affects = append(s.Affects, v1.AffectedWorkload{Namespace: a.Namespace, Object: text.Printable(a.Object), Pods: int32(a.Pods)}) //nolint:gosec // No workload has that many.
	}
	if s.Aftermath = r.Certainty == root.Possible || (told.HasRun() && r.Certainty != root.Certain); r.Passes {
		s.Wait = backOff
	}
	return s
}
