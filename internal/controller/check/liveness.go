package check

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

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
