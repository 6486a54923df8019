package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Severity says how bad a problem is. The names happen to sort from worst to least.
type Severity string

// The severities. Something is broken, something needs a look, or something may yet pass by itself.
const (
	Critical Severity = "Critical"
	Degraded Severity = "Degraded"
	Notice   Severity = "Notice"
)

// Problem is one item of podsteward status. Its JSON is a public format.
type Problem struct {
	Severity Severity `json:"severity"`
	// Type is Stuck, Check, Rollout, Preset, Reload or Operator; or Root, for one that leaves no pod stuck.
	Type      string `json:"type"`
	Namespace string `json:"namespace,omitempty"`
	// Subject is Kind/name.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Pods    int    `json:"pods,omitempty"`
	// Next is a command.
	Next string `json:"next"`
}

// Problems returns all that is wrong, the worst first.
func (o *Overview) Problems() []Problem {
	// What is wrong with the operator bears on all the rest, so it stays at the head of its severity.
	own := o.Operator.problems(o.Now, len(o.Presets)+len(o.Checks)+len(o.Rollouts)+len(o.Reloads) > 0)
	problems := []Problem{}
	add := func(p Problem, command string) {
		p.Next = "podsteward " + command + " -n " + cmp.Or(p.Namespace, o.Namespace)
		if p.Namespace+o.Namespace == "" {
			p.Next = "podsteward " + command + " -A"
		}
		problems = append(problems, p)
	}
	for _, group := range o.Stuck {
		t, workload := group[0], group[0].Workload()
		p := Problem{Severity: Critical, Type: "Stuck", Namespace: t.Namespace, Subject: workload.Kind + "/" + workload.Name, Reason: string(t.Cause), Message: t.Message}
		if t.Subject != nil {
			p.Pods = len(group)
		}
		command := "why " + strings.ToLower(workload.Kind) + "/" + text.Word(workload.Name)
		// With a name, why shows a fault at once, but gives a pod that is only slow the default time.
		if stuckFor, own := o.stuckFor[t]; own && t.Slow {
			command += " --stuck-for " + stuckFor.String()
		}
		add(p, command)
	}
	for _, r := range o.Roots {
		if len(r.Explains) == 0 && r.Certainty != root.Possible {
			// The command must look where it hurts, which need not be where the root is.
			p := Problem{Severity: Degraded, Type: "Root", Namespace: r.Namespace, Subject: r.Object, Reason: string(r.Cause), Message: r.Message, Pods: r.Pods()}
			add(p, "why")
			if len(r.Affects) > 0 && r.Affects[0].Namespace != "" {
				problems[len(problems)-1].Next = "podsteward why -n " + r.Affects[0].Namespace
			}
		}
	}
	if o.Young > 0 {
		add(Problem{Severity: Notice, Type: "Stuck", Subject: "Pods", Reason: "NewFaults", Message: "too new to count as stuck", Pods: o.Young}, "why --stuck-for 0")
	}
	for _, c := range o.Checks {
		p := Problem{Severity: Critical, Type: "Check", Namespace: c.Namespace, Subject: "SyntheticCheck/" + c.Name, Reason: c.Reason, Message: c.Message}
		if c.Healthy != metav1.ConditionFalse {
			p.Severity, p.Reason, p.Message = Degraded, v1.ConditionStale, "its next result is overdue; is the operator running?"
		}
		if c.Healthy != metav1.ConditionFalse && c.RunnerFault != nil {
			p.Message = "its runner has " + c.RunnerFault.Reason + ": " + c.RunnerFault.Message
		}
		switch {
		case c.Silence != nil && (c.Healthy == metav1.ConditionFalse || c.Stale):
			p.Severity, p.Message = Notice, "silenced until "+c.Silence.Until.UTC().Format(time.RFC3339)+": "+p.Message
			add(p, "checks "+c.Name)
		case c.Troubled() && (len(c.Roots) > 0 || c.RunnerFault != nil):
			add(p, "checks "+c.Name)
		case c.Troubled():
			add(p, "checks run "+c.Name)
		}
	}
	for _, run := range o.Rollouts {
		condition := hook.Condition(run)
		p := Problem{Severity: Notice, Type: "Rollout", Namespace: run.Namespace, Subject: hook.SubjectOf(run).String(), Reason: condition.Reason, Message: condition.Message}
		switch {
		case hook.Troubled(run) && run.Status.Phase == v1.HookFailed:
			p.Severity = Critical
		case hook.Troubled(run):
			p.Severity = Degraded
		}
		if hook.Unsettled(run) {
			add(p, "hooks status "+hook.SubjectOf(run).Argument())
		}
	}
	for _, preset := range o.Presets {
		n := preset.Pods
		p := Problem{Severity: Degraded, Type: "Preset", Namespace: preset.Namespace, Subject: preset.Kind + "/" + preset.Name, Pods: int(n.Missed + n.Outdated + n.Conflicting)}
		switch {
		case preset.RepairHalted != "":
			p.Severity, p.Reason, p.Message = Critical, v1.ConditionRepairHalted, preset.RepairHalted
		case preset.BreaksPods != "":
			p.Severity, p.Reason, p.Message = Critical, v1.ConditionBreaksPods, preset.BreaksPods
		case preset.HasHalted():
			p.Severity, p.Reason, p.Message = Critical, v1.ReasonRolloutHalted, preset.Rollout.Message
		case preset.State == v1.ReasonRolloutAborted && preset.Rollout != nil:
			p.Reason, p.Message = preset.State, preset.Rollout.Message
		case preset.State == v1.ReasonUnreachable:
			p.Severity, p.Reason, p.Message, p.Next = Critical, preset.State, "the API server cannot reach the webhook, so new pods miss it", "podsteward doctor"
			problems = append(problems, p)
			continue
		case preset.State != v1.ReasonActive:
			p.Reason, p.Message = preset.State, "it is not known to be in force; see its Ready condition"
		case p.Pods > 0:
			p.Reason, p.Message = "PodsBehind", fmt.Sprintf("%d missed, %d outdated, %d conflicting", n.Missed, n.Outdated, n.Conflicting)
		default:
			continue
		}
		add(p, "presets")
	}
	for _, r := range o.Reloads {
		problems = append(problems, problemsOf(r)...)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.Pods-a.Pods) })
	problems = slices.Insert(problems, 0, own...)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Severity, b.Severity) })
	return problems
}

// reloadSeverities lacks the reasons that may pass by themselves.
var reloadSeverities = map[string]Severity{
	v1.ReasonContentBreaksPods: Critical, v1.ReasonReloadHalted: Degraded, v1.ReasonRestartRefused: Degraded,
	v1.ReasonInvalid: Degraded, v1.ReasonUnreadable: Degraded, v1.ReasonSourceMissing: Degraded,
}

func problemsOf(r *v1.Reload) (problems []Problem) {
	for _, c := range r.Status.Conditions {
		if c.Status == metav1.ConditionFalse {
			p := Problem{
				Severity: cmp.Or(reloadSeverities[c.Reason], Notice), Type: "Reload", Namespace: r.Namespace, Subject: r.Spec.Kind + "/" + r.Spec.Name,
				Reason: c.Reason, Message: c.Message, Next: "kubectl describe reload/" + text.Word(r.Name) + " -n " + r.Namespace,
			}
			if c.Type == v1.ConditionUpToDate {
				p.Pods = int(r.Status.StalePods)
			}
			if c.Reason == v1.ReasonContentBreaksPods {
				p.Next = "podsteward why " + strings.ToLower(r.Spec.Kind) + "/" + text.Word(r.Spec.Name) + " -n " + r.Namespace
			}
			problems = append(problems, p)
		}
	}
	return problems
}

// Wrong counts the problems that need somebody.
func Wrong(problems []Problem) (n int) {
	for _, p := range problems {
		if p.Severity != Notice {
			n++
		}
	}
	return n
}

// Troubled counts the objects that have such a problem of a type. One may have several.
func Troubled(problems []Problem, ofType string) int {
	subjects := sets.New[[2]string]()
	for _, p := range problems {
		if p.Type == ofType && p.Severity != Notice {
			subjects.Insert([2]string{p.Namespace, p.Subject})
		}
	}
	return subjects.Len()
}

// Scope says what was looked at.
func (o *Overview) Scope() string {
	return strings.Join([]string{
		text.Count(o.Pods, "pod"), text.Count(len(o.Presets), "preset"), text.Count(len(o.Checks), "check"), text.Count(len(o.Rollouts), "rollout") + " with hooks",
	}, ", ")
}
