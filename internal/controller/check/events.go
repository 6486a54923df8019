package check

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/publish"
)

// announce tells of a change of health that has just been stored.
func (p *pass) announce(ctx context.Context) {
	healthy := check.Healthy(p.object)
	entry := publish.Event{About: publish.About(check.Kind, p.object), Action: "Check"}
	switch wasFailing := meta.IsStatusConditionFalse(p.stored.Conditions, v1.ConditionHealthy); {
	case healthy.Status == metav1.ConditionFalse && !wasFailing:
		entry.Type, entry.Reason, entry.Note = corev1.EventTypeWarning, "CheckFailing", healthy.Reason+": "+healthy.Message
	case healthy.Status == metav1.ConditionTrue && wasFailing:
		entry.Type, entry.Reason, entry.Note = corev1.EventTypeNormal, "CheckRecovered", "The check passes again"
	default:
		return
	}
	p.Publisher.Event(ctx, entry)
}
