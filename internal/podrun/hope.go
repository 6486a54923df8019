package podrun

import (
	"slices"
	"strings"
	"time"

	"github.com/podsteward/podsteward/internal/diagnose"
)

// passing are the causes that an autoscaler, a provisioner, a retry or the end of another pod can cure.
var passing = []diagnose.Cause{
	diagnose.SchedulingGated, diagnose.InsufficientResources, diagnose.UntoleratedTaint, diagnose.NodeAffinityMismatch,
	diagnose.PodAffinityConflict, diagnose.HostPortConflict, diagnose.VolumeUnbound, diagnose.VolumeZoneConflict, diagnose.ResourceClaimNotReady,
	diagnose.VolumeAttachFailed, diagnose.NetworkSetupFailed, diagnose.IPAddressesExhausted, diagnose.SandboxFailed,
	diagnose.RegistryUnreachable, diagnose.RegistryRateLimited, diagnose.NodeNotReady,
}

// passingRefusals are the API server's words for a quota that is full or not yet counted, and for a webhook that is down.
var passingRefusals = []string{"exceeded quota", "status unknown for quota", "failed calling webhook"}

// GivesUp reports whether a fault that has kept the pod from starting for so long ends the run before its deadline.
func (r Run) GivesUp(f *diagnose.Finding, lasted time.Duration) bool {
	mayPass := slices.Contains(passing, f.Cause) || (f.Cause == diagnose.PodCreationRefused &&
		slices.ContainsFunc(passingRefusals, func(words string) bool { return strings.Contains(f.Message, words) }))
	return lasted >= r.StartWithin && (!r.Hopeful || !mayPass)
}
