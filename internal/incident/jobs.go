package incident

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

// The causes that are not those of roots or of conditions.
const (
	CheckFailing     = "CheckFailing"
	RolloutFailed    = "RolloutFailed"
	TooManyIncidents = "TooManyIncidents"
	TooManyStuck     = "TooManyStuck"
)

// OfCheck returns a sighting while a check fails.
func OfCheck(c *v1.SyntheticCheck, now time.Time) []Sighting {
	healthy, failed := check.Healthy(c), cmp.Or(check.LastFailure(c), &v1.CheckRun{})
	if healthy.Status != metav1.ConditionFalse || check.IsOver(c, failed, now) {
		return nil
	}
	s := sighting(Check, CheckFailing, c.Namespace, check.Kind.Kind+"/"+c.Name, Details{
		Message: withoutLines(healthy.Message, failed.Log), Evidence: lastOf(failed.Log),
		Fix:     cmp.Or(failed.Advice, "look at what it checks; podsteward checks run "+c.Name+in(c.Namespace)+" tries it again"),
		Command: "podsteward checks " + c.Name + in(c.Namespace),
	})
	if healthy.Reason == v1.ReasonInvalid {
		s.Fix = "correct the check's spec"
	} else if roots := c.Status.Roots; len(roots) > 0 {
		s.Message = text.Bound(s.Message, text.MaxMessage/3) + ". Its root is " + check.DescribeRoot(roots[0])
		s.Fix, s.Changed, s.Affects = roots[0].Fix, roots[0].Changed, roots[0].Affects
	}
	s.Severity, s.Silenced, s.Own = Critical, check.Silenced(c, now), c.Labels
	return []Sighting{s}
}

// withoutLines returns a message that has no line of a log, which a diagnosis may have taken for its own words.
func withoutLines(message string, log []string) string {
	message = text.WithoutLog(message)
	if last := lastOf(log); len(last) > 0 && len(strings.Fields(last[len(last)-1])) > 1 {
		return strings.ReplaceAll(message, strings.Join(strings.Fields(last[len(last)-1]), " "), "(the last line of its log)")
	}
	return message
}

func lastOf(log []string) []string {
	const most = 3
	return log[max(len(log)-most, 0):]
}

// OfRollout takes the newest run of a workload. One that somebody has aborted is no news to them.
func OfRollout(run *v1.HookRun) []Sighting {
	if !hook.Troubled(run) || run.Status.Phase == v1.HookAborted {
		return nil
	}
	subject, try := hook.SubjectOf(run), cmp.Or(hook.LastTry(hook.Step(run)), &v1.StepTry{})
	s := sighting(Rollout, RolloutFailed, run.Namespace, subject.String(), Details{
		Message: withoutLines(hook.Condition(run).Message, try.Log), Fix: text.Message(hook.Remedy(run)), Evidence: lastOf(try.Log),
		Changed: "its rollout began at " + run.CreationTimestamp.UTC().Format(time.RFC3339),
		Command: "podsteward hooks status " + subject.Argument() + in(run.Namespace),
	})
	s.Workload, s.Affects = s.Object, []v1.AffectedWorkload{{Namespace: s.Namespace, Object: s.Object}}
	// All of these keep the ID, so a rollout that is held, fails and is reverted is told once.
	switch {
	case run.Status.Reverted:
		s.Cause = v1.ReasonRolloutReverted
	case run.Status.Phase != v1.HookFailed:
		s.Cause, s.Wait = string(diagnose.RolloutHeld), diagnose.DefaultStuckFor
	}
	if r := run.Status.Root; r != nil {
		s.Changed, s.Evidence = cmp.Or(r.Changed, s.Changed), r.Evidence
	}
	return []Sighting{s}
}

// OfPreset returns one for a rollout that has halted, and one for a repair that has.
func OfPreset(p v1.Preset) (seen []Sighting) {
	status, namespace := p.PresetStatus(), p.GetNamespace()
	add := func(kind Type, cause string, details Details, affects []v1.AffectedWorkload) {
		details.Command = "podsteward presets" + in(namespace)
		s := sighting(kind, cause, namespace, preset.IDOf(p).Kind()+"/"+p.GetName(), details)
		s.Affects, s.Own = affects, p.GetLabels()
		seen = append(seen, s)
	}
	if rollout := status.Rollout; rollout != nil && rollout.Phase == v1.PresetHalted {
		r := cmp.Or(rollout.Root, &v1.Root{})
		message := cmp.Or(meta.FindStatusCondition(status.Conditions, v1.ConditionRolledOut), &metav1.Condition{}).Message
		// It has the ID of the root that the casualties lead to.
		add(Preset, string(root.PresetBreaksPod), Details{
			Message: message, Fix: cmp.Or(r.Fix, "correct the preset"), Certainty: r.Certainty, Changed: r.Changed, Evidence: r.Evidence,
		}, r.Affects)
	}
	if halted := meta.FindStatusCondition(status.Conditions, v1.ConditionRepairHalted); halted != nil && halted.Status == metav1.ConditionTrue {
		details := Details{Message: halted.Message, Fix: "see that the API server reaches podsteward's webhook; repair goes on once a dry run gets the preset"}
		if halted.Reason == v1.ReasonLedgerUnreadable {
			// Every preset has this condition then.
			details.Fix, details.Command = "restore the ConfigMap, as the message says", "podsteward presets -A"
			return append(seen, sighting(Repair, v1.ConditionRepairHalted, "", "ConfigMap/podsteward-repair", details))
		}
		add(Repair, v1.ConditionRepairHalted, details, nil)
	}
	return seen
}

// OfReload returns one while changed content breaks a workload's pods, or would.
func OfReload(r *v1.Reload) []Sighting {
	name := r.Spec.Kind + "/" + r.Spec.Name
	var s Sighting
	switch upToDate, halt := meta.FindStatusCondition(r.Status.Conditions, v1.ConditionUpToDate), r.Status.Root; {
	case halt != nil:
		s = sighting(Reload, halt.Cause, r.Namespace, halt.Object, Details{
			Message: halt.Message, Fix: halt.Fix, Certainty: halt.Certainty, Command: "podsteward why " + argument(name) + in(r.Namespace),
		})
		s.Affects = halt.Affects
	case upToDate != nil && upToDate.Reason == v1.ReasonRestartRefused:
		s = sighting(Reload, v1.ReasonRestartRefused, r.Namespace, name, Details{
			Message: upToDate.Message, Fix: "correct what the message names; the restart then goes on by itself",
			Command: "podsteward why --if-restarted " + argument(name) + in(r.Namespace),
		})
		s.Affects = []v1.AffectedWorkload{{Namespace: r.Namespace, Object: name, Pods: r.Status.StalePods}}
	default:
		return nil
	}
	var changed time.Time
	for _, source := range r.Status.Sources {
		if source.ChangeTime != nil && source.ChangeTime.After(changed) {
			changed = source.ChangeTime.Time
			s.Changed = source.Kind + " " + source.Name + ", at " + changed.UTC().Format(time.RFC3339)
		}
	}
	s.Workload = name
	return []Sighting{s}
}
