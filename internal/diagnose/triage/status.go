package triage

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/condition"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Status returns that of the PodWatch, given the troubles that it selects and that are due.
func (w *Watch) Status(stuck []*Trouble, now time.Time) v1.PodWatchStatus {
	status := v1.PodWatchStatus{
		ObservedGeneration: w.Object.Generation, Conditions: slices.Clone(w.Object.Status.Conditions),
		StuckPods: int32(len(stuck)), //nolint:gosec // No namespace has that many.
	}
	for _, t := range stuck[:min(len(stuck), v1.MaxStuckPods)] {
		status.Pods = append(status.Pods, v1.StuckPod{
			Name: t.Pod, Container: t.Container, Owner: t.Owner, Node: t.Node,
			Cause: string(t.Cause), Reason: t.Reason, Message: t.Message, Advice: t.Advice, Since: t.Since.Rfc3339Copy(),
		})
	}
	for _, c := range conditions(stuck) {
		if w.Err != nil {
			c.Status, c.Reason, c.Message = metav1.ConditionUnknown, v1.ReasonInvalid, w.Err.Error()
		}
		condition.Set(&status.Conditions, w.Object.Generation, now, c)
	}
	return status
}

// conditions fills each from the pod that has been stuck longest, of those that it applies to.
func conditions(stuck []*Trouble) []metav1.Condition {
	healthy := func(kind string) metav1.Condition {
		return metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: v1.ReasonAsExpected}
	}
	degraded, pending := healthy(v1.ConditionDegraded), healthy(v1.ConditionPodPendingDegraded)
	waiting, networking := healthy(v1.ConditionPodContainerWaitingDegraded), healthy(v1.ConditionPodNetworkingDegraded)
	if len(stuck) > 0 {
		degraded.Status, degraded.Reason, degraded.Message = metav1.ConditionTrue, string(stuck[0].Cause), Group(stuck).Summary()
	}
	for _, t := range stuck {
		if t.Subject != nil {
			signs := diagnose.SignsOf(t.Subject.Trimmed(), t.Finding)
			raise(&pending, t, signs.Pending, "has been pending")
			raise(&waiting, t, signs.Waiting, "has had container "+signs.Waiting.Container+" waiting")
			raise(&networking, t, signs.Networking, "has had no network")
		}
	}
	return []metav1.Condition{degraded, pending, waiting, networking}
}

// validReason is the API's own pattern. A runtime may give any text as a reason.
var validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]{0,126}[A-Za-z0-9_])?$`)

func raise(c *metav1.Condition, t *Trouble, sign diagnose.Sign, state string) {
	if c.Status == metav1.ConditionTrue || sign == (diagnose.Sign{}) {
		return
	}
	where := ""
	if t.Node != "" {
		where = " on node " + t.Node
	}
	c.Status, c.Reason = metav1.ConditionTrue, cmp.Or(validReason.FindString(sign.Reason), string(diagnose.Unknown))
	c.Message = fmt.Sprintf("Pod %s%s %s since %s: %s", t.Pod, where, state, t.Since.UTC().Format(time.RFC3339), sign.Message)
}

// Summary describes the first trouble, and counts the rest. It has no age, which would change with every pass.
func (g Group) Summary() string {
	t := g[0]
	subject := "Pod " + t.Pod
	if t.Subject == nil {
		subject = t.Owner
	}
	if len(g) > 1 {
		subject += fmt.Sprintf(" (and %d more)", len(g)-1)
	}
	// The advice must fit too.
	const room = text.MaxMessage / 2
	return text.Message(fmt.Sprintf("%s: %s. Next: %s", subject, text.Abridge(strings.TrimSuffix(t.Message, "."), room), t.Advice))
}
