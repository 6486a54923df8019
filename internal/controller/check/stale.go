package check

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

func (p *pass) setStale() {
	stale := metav1.Condition{
		Type: v1.ConditionStale, Status: metav1.ConditionFalse, Reason: v1.ReasonOnTime,
		ObservedGeneration: p.object.Generation, LastTransitionTime: metav1.NewTime(p.Now),
	}
	if at := check.StaleTime(p.object); !at.IsZero() && p.Reached(at) {
		stale.Status, stale.Reason, stale.Message = metav1.ConditionTrue, v1.ReasonOverdue, "The next result is overdue, so the last one may no longer hold"
		p.RequeueAfter(time.Minute)
	}
	meta.SetStatusCondition(&p.object.Status.Conditions, stale)
}

const stalledAfter = 5 * time.Minute

// Alive is a liveness check. A leader looks at a stale check every minute, so one that has not done so has stalled.
func (c *Controller) Alive(request *http.Request) error {
	last := c.lastPass.Load()
	if last == nil || c.Clock.Since(*last) < stalledAfter {
		return nil
	}
	var checks v1.SyntheticCheckList
	err := c.Client.List(request.Context(), &checks, client.UnsafeDisableDeepCopy)
	if slices.ContainsFunc(checks.Items, func(object v1.SyntheticCheck) bool {
		return object.DeletionTimestamp == nil && check.Stale(&object, c.Clock.Now().Add(-stalledAfter))
	}) {
		return errors.New("checks are overdue, and their controller has stalled")
	}
	return err
}
