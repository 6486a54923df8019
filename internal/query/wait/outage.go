package wait

import (
	"cmp"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

const (
	// restartTime is how long an API server may be away before it was ever reached, or refuse requests while it starts.
	restartTime = 30 * time.Second
	// firstRefusal is short, since a refusal with no sign of a restart is most likely meant.
	firstRefusal = 3 * time.Second
)

// An outage is the series of looks that have failed since the last that did not.
type outage struct {
	// reached means that some look has succeeded, and down that one of this series got no proper answer.
	reached, down       bool
	since, refusedSince time.Time
	// hopeless means that no further look is worth taking.
	hopeless bool
}

// note takes the outcome of a look.
func (o *outage) note(err error, now time.Time) {
	o.since, o.refusedSince = cmp.Or(o.since, now), cmp.Or(o.refusedSince, now)
	switch {
	case err == nil:
		*o = outage{reached: true}
	case !isRefusal(err):
		o.down, o.refusedSince, o.hopeless = true, time.Time{}, !o.reached && now.Sub(o.since) >= restartTime
	case o.reached, o.down:
		o.hopeless = now.Sub(o.refusedSince) >= restartTime
	default:
		o.hopeless = now.Sub(o.refusedSince) >= firstRefusal
	}
}

// isRefusal is for what a healthy API server would answer every time.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) || meta.IsNoMatchError(err)
}
