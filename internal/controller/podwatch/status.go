package podwatch

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
)

func (p *pass) writeStatus(ctx context.Context, watch *triage.Watch, stuck []*triage.Trouble) error {
	object := watch.Object
	status, stored := &object.Status, object.Status.DeepCopy()
	status.ObservedGeneration, status.StuckPods, status.Pods = object.Generation, int32(len(stuck)), nil //nolint:gosec // No namespace has that many.
	for _, t := range stuck[:min(len(stuck), v1.MaxStuckPods)] {
		status.Pods = append(status.Pods, v1.StuckPod{
			Name: t.Pod, Container: t.Container, Owner: t.Owner, Node: t.Node,
			Cause: string(t.Cause), Reason: t.Reason, Message: t.Message, Advice: t.Advice, Since: t.Since.Rfc3339Copy(),
		})
	}
	for _, condition := range conditions(stuck) {
		if watch.Err != nil {
			condition.Status, condition.Reason, condition.Message = metav1.ConditionUnknown, v1.ReasonInvalid, text.Message(watch.Err.Error())
		}
		condition.ObservedGeneration, condition.LastTransitionTime = object.Generation, metav1.NewTime(p.Now)
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(stored, status) {
		return nil
	}
	err := p.Client.Status().Update(ctx, object)
	if apierrors.IsConflict(err) {
		p.RequeueAfter(debounce)
		return nil
	}
	return client.IgnoreNotFound(err)
}

// conditions fills each from the pod that has been stuck longest, of those that it applies to.
func conditions(stuck []*triage.Trouble) []metav1.Condition {
	healthy := func(kind string) metav1.Condition {
		return metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: v1.ReasonAsExpected}
	}
	degraded, pending := healthy(v1.ConditionDegraded), healthy(v1.ConditionPodPendingDegraded)
	waiting, networking := healthy(v1.ConditionPodContainerWaitingDegraded), healthy(v1.ConditionPodNetworkingDegraded)
	if len(stuck) > 0 {
		degraded.Status, degraded.Reason, degraded.Message = metav1.ConditionTrue, string(stuck[0].Cause), summary(stuck)
	}
	for _, t := range stuck {
		if t.Subject != nil {
			signs := diagnose.SignsOf(t.Subject.Symptoms, t.Finding)
			raise(&pending, t, signs.Pending, "has been pending")
			raise(&waiting, t, signs.Waiting, "has had container "+signs.Waiting.Container+" waiting")
			raise(&networking, t, signs.Networking, "has had no network")
		}
	}
	return []metav1.Condition{degraded, pending, waiting, networking}
}

// validReason is the API's own pattern. A runtime may give any text as a reason.
var validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]{0,126}[A-Za-z0-9_])?$`)

func raise(condition *metav1.Condition, t *triage.Trouble, sign diagnose.Sign, state string) {
	if condition.Status == metav1.ConditionTrue || sign == (diagnose.Sign{}) {
		return
	}
	where := ""
	if t.Node != "" {
		where = " on node " + t.Node
	}
	condition.Status, condition.Reason = metav1.ConditionTrue, cmp.Or(validReason.FindString(sign.Reason), string(diagnose.Unknown))
	condition.Message = fmt.Sprintf("Pod %s%s %s since %s: %s", t.Pod, where, state, t.Since.UTC().Format(time.RFC3339), sign.Message)
}

// summary tells of the first trouble, and counts the rest. It has no age, which would change with every pass.
func summary(troubles []*triage.Trouble) string {
	t := troubles[0]
	subject := "Pod " + t.Pod
	if t.Subject == nil {
		subject = t.Owner
	}
	if len(troubles) > 1 {
		subject += fmt.Sprintf(" (and %d more)", len(troubles)-1)
	}
	// The advice must fit too.
	const room = text.MaxMessage / 2
	return text.Message(fmt.Sprintf("%s: %s. Next: %s", subject, text.Abridge(strings.TrimSuffix(t.Message, "."), room), t.Advice))
}
