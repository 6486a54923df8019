package reload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/publish"
)

const (
	action           = "Reload"
	reasonIncomplete = "ReloadIncomplete"
)

// outcomes has an Event for some reasons of a Reload's conditions. The restart itself has repair's.
var outcomes = map[string]struct{ eventType, reason, metric string }{
	v1.ReasonInvalid:           {corev1.EventTypeWarning, reasonIncomplete, "incomplete"},
	v1.ReasonUnreadable:        {corev1.EventTypeWarning, reasonIncomplete, "incomplete"},
	v1.ReasonSourceMissing:     {corev1.EventTypeWarning, reasonIncomplete, "incomplete"},
	v1.ReasonContentChanging:   {corev1.EventTypeNormal, "ContentChanged", "changed"},
	v1.ReasonOutsideWindow:     {corev1.EventTypeNormal, "ReloadDelayed", "delayed"},
	v1.ReasonRestartRefused:    {corev1.EventTypeWarning, "ReloadRefused", "refused"},
	v1.ReasonReloadHalted:      {corev1.EventTypeWarning, v1.ReasonReloadHalted, "halted"},
	v1.ReasonContentBreaksPods: {corev1.EventTypeWarning, v1.ReasonContentBreaksPods, "broke_pods"},
}

// events returns those about the workload, for the conditions that have a new reason.
func events(before, after *v1.Reload) (all []publish.Event) {
	for _, c := range after.Status.Conditions {
		was := cmp.Or(meta.FindStatusCondition(before.Status.Conditions, c.Type), &metav1.Condition{})
		if o, told := outcomes[c.Reason]; told && was.Reason != c.Reason {
			all = append(all, publish.Event{
				About: owner.In(*metav1.GetControllerOfNoCopy(after), after.Namespace), Type: o.eventType, Reason: o.reason, Action: action, Note: c.Message,
				Counter: publish.Reloads.WithLabelValues(o.metric),
			})
		}
	}
	return all
}
