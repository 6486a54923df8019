package root

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// searched returns the apps of a namespace that are not stuck and that the question is about.
func (w *world) searched(namespace string) []*app {
	return filter(w.in(namespace).running, func(a *app) bool { return w.Selects == nil || slices.ContainsFunc(a.pods, w.Selects) })
}

// failingWhileReady finds the apps that no probe has caught: they restart, or log failures that the objects bear out.
func failingWhileReady(w *world, namespace string) []*Root {
	apps := w.searched(namespace)
	w.prefetch(apps)
	var found []*Root
	for _, a := range apps {
		r := first(a, nodeFault, jobSidecar, restarting, portInUse, logged, newAddress, refusedService)
		if r == nil {
			continue
		}
		if len(r.Affects) == 0 {
			r = withRevision(a, r)
		}
		found = append(found, a.hurt(r))
	}
	return found
}

// logged is for what a ready app's log tells of.
func logged(a *app) *Root {
	r := first(a, staleCredentials, rbac, credentials, database, certificate, unwritableVolume, dns, failedCall, unaddressedCall, hiddenAddress)
	if !a.failsNow() {
		return r.atMost(Possible)
	}
	return r
}

// restarting is for a container that is ready between one kill and the next.
func restarting(a *app) *Root {
	return firstRoot(a.pod().Status.ContainerStatuses, func(status corev1.ContainerStatus) *Root {
		end := status.LastTerminationState.Terminated
		// One restart is no pattern, unless the question asks for every new fault.
		if end == nil || a.w.Now.Sub(end.FinishedAt.Time) > lately || kubepod.RunTime(end) > time.Hour || (status.RestartCount < 3 && !a.w.Eager) {
			return nil
		}
		if end.Reason == "OOMKilled" {
			return outOfMemory(a, a.containerNamed(status.Name), fmt.Sprintf("%s: container %s was OOMKilled, and has restarted %s", a.object(), status.Name, text.Count(int(status.RestartCount), "time")))
		}
		return probes(a)
	})
}

// unwritableVolume is the part of files that a program can live with, and that is still no passing error.
func unwritableVolume(a *app) *Root {
	if r := files(a); r != nil && (r.Cause == VolumeFull || r.Cause == VolumePermissionDenied) {
		return r
	}
	return nil
}

// unaddressedCall is for a failure that names no address, as a mesh's "no healthy upstream" does.
func unaddressedCall(a *app) *Root {
	if !slices.ContainsFunc(a.failedCalls(), func(f failure) bool { return len(f.Addresses) == 0 }) {
		return nil
	}
	if r := brokenDependency(a); r != nil {
		return r
	}
	// It may only be passing on what went wrong one call further.
	return firstRoot(a.dependencies(), func(d dependency) *Root {
		service := a.resolve(d.Address).service
		if service == nil {
			return nil
		}
		return firstRoot(filter(a.w.backends(service), (*app).ready), func(next *app) *Root {
			return next.hurt(firstRoot(next.dependencies(), func(d dependency) *Root { return next.dependencyFault(d, true) }))
		}).atMost(Likely).with(a.quote(a.failedCalls()[0].Line))
	})
}
