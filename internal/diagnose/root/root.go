// Package root follows what suffers to the thing that is broken by itself, and says how to fix that. It is pure: all
// that it knows comes through a Source.
//
// The graph has a few kinds of node. An app (app.go) is a workload with one of its pods, its settings and its logs. It
// depends on a node, claims, ConfigMaps, Secrets, admission, and the Services that its settings or logs name. A Service
// depends on the apps behind it, a part of the platform on the app that provides it (provider.go), and a custom resource
// on those that it names (resource.go).
//
// Each detector has a file, and a row in detectors.go. It returns a root, follows a dependency with blame, or returns
// nil. rank.go merges and orders what they find.
//
// restart*.go ask the same of pods that do not exist yet: those that would replace the running ones.
package root

import (
	"slices"
	"strings"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Cause names what is broken. Causes are public: they stand in JSON, statuses and Events.
type Cause string

// The causes. docs/root-causes.md describes each. A trouble that no detector explains has the cause of its pod.
const (
	QuotaExceeded         Cause = "QuotaExceeded"
	ServiceAccountMissing Cause = "ServiceAccountMissing"
	WebhookDown           Cause = "WebhookDown"
	PolicyRefused         Cause = "PolicyRefused"

	NodesCordoned             Cause = "NodesCordoned"
	TaintNotTolerated         Cause = "TaintNotTolerated"
	NodeSelectorUnmatched     Cause = "NodeSelectorUnmatched"
	NodeAffinityUnmatched     Cause = "NodeAffinityUnmatched"
	AntiAffinityUnsatisfiable Cause = "AntiAffinityUnsatisfiable"
	AffinityUnsatisfiable     Cause = "AffinityUnsatisfiable"
	SpreadUnsatisfiable       Cause = "SpreadUnsatisfiable"
	NoOtherNode               Cause = "NoOtherNode"
	NoRoom                    Cause = "NoRoom"
	ResourceNotOffered        Cause = "ResourceNotOffered"
	HeldByQueue               Cause = "HeldByQueue"

	ClaimMissing           Cause = "ClaimMissing"
	ClaimUnmatched         Cause = "ClaimUnmatched"
	ProvisioningFailed     Cause = "ProvisioningFailed"
	VolumeUnreachable      Cause = "VolumeUnreachable"
	VolumeInUse            Cause = "VolumeInUse"
	VolumePermissionDenied Cause = "VolumePermissionDenied"
	VolumeFull             Cause = "VolumeFull"

	SchedulerDown Cause = "SchedulerDown"
	KubeletDown   Cause = "KubeletDown"
	RuntimeDown   Cause = "RuntimeDown"
	ProxyDown     Cause = "ProxyDown"
	ComponentDown Cause = "ComponentDown"
	NodePressure  Cause = "NodePressure"

	ImageMissing        Cause = "ImageMissing"
	PullSecretMissing   Cause = "PullSecretMissing"
	RegistryUnreachable Cause = "RegistryUnreachable"

	SecretMissing       Cause = "SecretMissing"
	ConfigMapMissing    Cause = "ConfigMapMissing"
	KeyMissing          Cause = "KeyMissing"
	SettingRejected     Cause = "SettingRejected"
	AddressWrong        Cause = "AddressWrong"
	DNSConfigWrong      Cause = "DNSConfigWrong"
	CredentialsRejected Cause = "CredentialsRejected"
	CertificateRejected Cause = "CertificateRejected"
	AccessDenied        Cause = "AccessDenied"
	StaleContent        Cause = "StaleContent"
	ContentBreaksPods   Cause = "ContentBreaksPods"

	MemoryLimitTooLow  Cause = "MemoryLimitTooLow"
	PortInUse          Cause = "PortInUse"
	ListensOnLoopback  Cause = "ListensOnLoopback"
	ReadOnlyFilesystem Cause = "ReadOnlyFilesystem"
	PermissionDenied   Cause = "PermissionDenied"
	MountHidesFiles    Cause = "MountHidesFiles"
	ProbePortWrong     Cause = "ProbePortWrong"
	ProbeProtocolWrong Cause = "ProbeProtocolWrong"
	ProbePathWrong     Cause = "ProbePathWrong"
	ProbeTooEarly      Cause = "ProbeTooEarly"
	ProbeTimesOut      Cause = "ProbeTimesOut"

	ServiceMissing           Cause = "ServiceMissing"
	ServiceSelectorUnmatched Cause = "ServiceSelectorUnmatched"
	ServicePortWrong         Cause = "ServicePortWrong"
	ServiceProtocolWrong     Cause = "ServiceProtocolWrong"
	PeersUnpublished         Cause = "PeersUnpublished"
	ScaledToZero             Cause = "ScaledToZero"
	BlockedByNetworkPolicy   Cause = "BlockedByNetworkPolicy"
	ConnectionsExhausted     Cause = "ConnectionsExhausted"
	DependencyReadOnly       Cause = "DependencyReadOnly"
	DependencyStarting       Cause = "DependencyStarting"
	IngressWrong             Cause = "IngressWrong"
	LoadBalancerPending      Cause = "LoadBalancerPending"

	BadRevision      Cause = "BadRevision"
	StaleRevision    Cause = "StaleRevision"
	SidecarBlocksJob Cause = "SidecarBlocksJob"
	JobFailed        Cause = "JobFailed"
	PresetBreaksPod  Cause = "PresetBreaksPod"
	NotReplaced      Cause = "NotReplaced"
	DrainBlocked     Cause = "DrainBlocked"
	FinalizerStuck   Cause = "FinalizerStuck"
	AutoscalerBlind  Cause = "AutoscalerBlind"
	ResourceNotReady Cause = "ResourceNotReady"
)

// Certainty says how far a root can be trusted.
type Certainty string

// The certainties.
const (
	// Certain means that the objects prove it.
	Certain  Certainty = "Certain"
	Likely   Certainty = "Likely"
	Possible Certainty = "Possible"
)

// Root is a thing to fix. Its JSON is a public format. Its texts are printable, bounded and free of credentials.
type Root struct {
	Cause Cause `json:"cause"`
	// Detail narrows some causes.
	Detail string `json:"detail,omitempty"`
	// Namespace and Object, as Kind/name, are those of On.
	Namespace string    `json:"namespace"`
	Object    string    `json:"object"`
	Field     string    `json:"field,omitempty"`
	Message   string    `json:"message"`
	Fix       string    `json:"fix"`
	Certainty Certainty `json:"certainty"`
	Evidence  []string  `json:"evidence,omitempty"`
	// Changed is Change in words.
	Changed string `json:"changed,omitempty"`
	// Affects starts with the workload nearest to the object.
	Affects []Affected `json:"affects"`

	// On is what the fix is made on.
	On     Object `json:"-"`
	Change Change `json:"-"`
	// Explains has the troubles that go back to it.
	Explains []*triage.Trouble `json:"-"`
	// Passes means that nothing needs fixing: what was lacking has come, or is on its way.
	Passes bool `json:"-"`

	// vague marks a root that only repeats a symptom.
	vague bool
	// symptom is the cause of a vague root that has been named for the part it plays.
	symptom Cause
	// part names the variable or the object of the pod's spec that is at fault, if one is.
	part string
}

// Affected is a workload that suffers from a root.
type Affected struct {
	Namespace string `json:"namespace"`
	Object    string `json:"object"`
	Pods      int    `json:"pods"`

	// Through is the workload before it in the chain, as namespace/Kind/name. It is empty for one next to the root.
	Through string `json:"-"`
	// distance counts the workloads between it and the root.
	distance int
}

// Path is how Through names it.
func (a Affected) Path() string { return a.Namespace + "/" + a.Object }

// Object names an object of any kind.
type Object struct{ APIVersion, Kind, Namespace, Name string }

func (o Object) String() string { return o.Kind + "/" + o.Name }

// phrase names the object in a sentence.
func (o Object) phrase() string { return o.Kind + " " + o.Name }

// arguments name the object in a kubectl command.
func (o Object) arguments() string {
	arguments := strings.ToLower(o.Kind) + "/" + text.Word(o.Name)
	if o.Namespace != "" {
		arguments += " -n " + text.Word(o.Namespace)
	}
	return arguments
}

func core(kind, namespace, name string) Object { return Object{"v1", kind, namespace, name} }

// dismissed is a detector's word that a trouble has passed, so that no other need look.
var dismissed = &Root{}

// with returns a copy with more evidence. Nil stays nil.
func (r *Root) with(evidence ...string) *Root {
	if r == nil || r == dismissed {
		return nil
	}
	more := *r
	more.Evidence = slices.Concat(r.Evidence, evidence)
	return &more
}

// hurting returns a copy that also affects an object, which is further from the root than those so far.
func (r *Root) hurting(o Object, pods int) *Root {
	more := r.with()
	if more != nil {
		next := Affected{Namespace: o.Namespace, Object: o.String(), Pods: pods, distance: len(r.Affects)}
		if next.distance > 0 {
			next.Through = r.Affects[next.distance-1].Path()
		}
		more.Affects = append(slices.Clip(r.Affects), next)
	}
	return more
}

// atMost returns a copy that is no more certain than the step that led to it.
func (r *Root) atMost(limit Certainty) *Root {
	less := r.with()
	if less != nil {
		less.Certainty = max(r.Certainty, limit) // The names happen to sort from most to least.
	}
	return less
}

// playing returns a copy of a vague root that is named for what the failing workload is to others. Any other root has a better name.
func (r *Root) playing(part Cause) *Root {
	named := r.with()
	if named != nil && named.vague {
		named.Cause, named.symptom, named.vague = part, r.Cause, false
	}
	return named
}
