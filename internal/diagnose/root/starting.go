package root

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
)

// startingDependency is for an app that crashed on a call to one that was not up yet, as when both come in one release.
// Once that is up, the app may still be backing off from a crash that will not repeat.
func startingDependency(a *app) *Root {
	if !a.has(diagnose.ApplicationCrash) || len(a.failedCalls()) == 0 {
		return nil
	}
	status, calls := a.status(a.container().Name), a.failedCalls()
	end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	addresses := slices.Clone(calls[0].Addresses)
	if len(addresses) == 0 {
		for _, d := range a.dependencies() {
			addresses = append(addresses, d.Address)
		}
	}
	return firstRoot(addresses, func(address logline.Address) *Root {
		service := a.resolve(address).service
		if end == nil || service == nil || slices.Contains(a.services(), service) {
			return nil
		}
		backends := a.w.backends(service)
		if len(backends) == 0 || slices.ContainsFunc(backends, func(b *app) bool { return b.failing() || b.wasReady(end.StartedAt.Time) }) {
			return nil
		}
		return &Root{
			Cause: DependencyStarting, On: a.object(), Certainty: Possible, Passes: true, Evidence: []string{a.quote(calls[0].Line)},
			Message: fmt.Sprintf("%s crashed on a call to Service %s while %s was still starting", a.object().phrase(), service.Name, backends[0].object().phrase()),
			Fix:     "wait for its next restart; to be spared that, have it retry the call",
		}
	})
}

// wasReady goes by the app's example.
func (a *app) wasReady(at time.Time) bool {
	return a.ready() && !slices.ContainsFunc(a.pod().Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue && !c.LastTransitionTime.Time.Before(at)
	})
}
