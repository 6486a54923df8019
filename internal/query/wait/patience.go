package wait

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

const (
	// outright is for what only another template cures. It lets the diagnosis be made twice.
	outright = 4 * time.Second
	// late is for what may still arrive: the kubelet tries at least twice more in that time.
	late = 30 * time.Second
	// unclaimed gives an autoscaler time to say that it is adding a node.
	unclaimed = 2 * time.Minute
	// never leaves it to the progress deadline or the timeout.
	never = time.Duration(math.MaxInt64)

	// fatalRestarts makes the third crash the one that counts.
	fatalRestarts = 2
)

// patienceByCause says how long a fault may last. Any other may pass at any time: a probe, a lack of room, a volume.
var patienceByCause = map[diagnose.Cause]time.Duration{
	diagnose.InvalidImageName:        outright,
	diagnose.SecurityContextRejected: outright,
	diagnose.WrongArchitecture:       outright,
	diagnose.ImageNotFound:           late,
	diagnose.ImagePullDenied:         late,
	diagnose.RegistryUnreachable:     late,
	diagnose.MissingSecret:           late,
	diagnose.MissingConfigMap:        late,
	diagnose.MissingKey:              late,
	diagnose.PodCreationRefused:      late,
	diagnose.NodeAffinityMismatch:    unclaimed,
	diagnose.VolumeZoneConflict:      unclaimed,
	diagnose.RegistryRateLimited:     never,
	diagnose.NodeDiskFull:            never,
	diagnose.NodeNotReady:            never,
}

// cannotStart has Kubernetes' own reasons, for a message that diagnosis does not know or a PodWatch has renamed.
var cannotStart = []string{"ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError", event.FailedCreate}

// patienceFor returns how long a trouble must last for its pod to be given up.
func patienceFor(trouble *triage.Trouble) time.Duration {
	patience, listed := patienceByCause[trouble.Cause]
	switch {
	case trouble.Slow, trouble.Subject != nil && !trouble.Subject.Active():
		return never
	case listed:
		return patience
	case trouble.Looping:
		return loopPatience(trouble)
	case slices.Contains(cannotStart, trouble.Reason), trouble.Cause == diagnose.CommandNotFound && trouble.Reason == "CreateContainerError":
		return late
	}
	return never
}

// loopPatience counts only the time for which the container is down, since any run may be the one that stays.
func loopPatience(trouble *triage.Trouble) time.Duration {
	// A Job has its own limit for that.
	if ref := metav1.GetControllerOfNoCopy(trouble.Subject); ref != nil && ref.Kind == workload.Job.Kind {
		return never
	}
	if slices.ContainsFunc(statusesOf(trouble.Subject.Trimmed()), func(c corev1.ContainerStatus) bool {
		return c.Name == trouble.Container && c.RestartCount >= fatalRestarts && c.State.Running == nil
	}) {
		return outright
	}
	return never
}

// passes reports whether a root may go away by itself. One that lies in another workload gets the patience of that.
func passes(r *root.Root, of *triage.Trouble, now time.Time) bool {
	source := r.Explains[0]
	return r.Passes || (source.Workload() != of.Workload() && now.Sub(source.Since.Time) < patienceFor(source))
}
