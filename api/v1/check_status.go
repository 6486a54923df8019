package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The conditions of a SyntheticCheck, and their reasons. A run that fails may also have a diagnosis's cause as its reason.
const (
	ConditionHealthy = "Healthy"
	ConditionStale   = "Stale"
	// ConditionSilenced is there only while the spec has a silence.
	ConditionSilenced = "Silenced"

	ReasonPassed       = "Passed"
	ReasonPending      = "Pending"
	ReasonCheckFailed  = "CheckFailed"
	ReasonNoReport     = "NoReport"
	ReasonTimedOut     = "TimedOut"
	ReasonInterrupted  = "Interrupted"
	ReasonOnTime       = "OnTime"
	ReasonOverdue      = "Overdue"
	ReasonStale        = "Stale"
	ReasonSilenced     = "Silenced"
	ReasonSilenceEnded = "SilenceEnded"
)

// MaxCheckRuns is how many runs the status keeps.
const MaxCheckRuns = 10

// SyntheticCheckStatus holds all that is known of a check. The operator remembers nothing else.
type SyntheticCheckStatus struct {
	// ObservedGeneration is the generation that this status describes.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Healthy, Stale and Silenced.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// NextRunTime is when the next run is due or, while one is active, when that was.
	//
	// +optional
	NextRunTime *metav1.Time `json:"nextRunTime,omitempty"`

	// Active is the run under way.
	//
	// +optional
	Active *ActiveRun `json:"active,omitempty"`

	// Runs has the last ten, the newest first.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Runs []CheckRun `json:"runs,omitempty"`

	// RunCount is the number of the latest run to have started.
	//
	// +optional
	RunCount int64 `json:"runCount,omitempty"`

	// Successes counts the runs that passed.
	//
	// +optional
	Successes Tally `json:"successes,omitzero"`
	// Failures counts the runs that failed.
	//
	// +optional
	Failures Tally `json:"failures,omitzero"`

	// LastRequest is the value of the annotation podsteward.io/run-request that was last acted on.
	//
	// +optional
	LastRequest string `json:"lastRequest,omitempty"`

	// Roots say what to fix, while the check fails and its target is in the cluster.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=3
	Roots []Root `json:"roots,omitempty"`

	// Uptime is the share of the measured time in which the check passed.
	//
	// +optional
	Uptime *Uptime `json:"uptime,omitempty"`

	// Runner is the state of a resident runner.
	//
	// +optional
	Runner RunnerStatus `json:"runner,omitzero"`
}

// MaxCheckRoots is how many roots the status keeps.
const MaxCheckRoots = 3

// Uptime is in percent, rounded down to two decimals. A period in which nothing was measured has none.
type Uptime struct {
	// Day is for the last 24 hours.
	//
	// +optional
	Day string `json:"day,omitempty"`
	// Week is for the last 7 days.
	//
	// +optional
	Week string `json:"week,omitempty"`
	// Month is for the last 30 days.
	//
	// +optional
	Month string `json:"month,omitempty"`
	// Counts are what those are worked out from.
	Counts UptimeCounts `json:"counts"`
}

// UptimeCounts has the seconds up and down of each span, the newest span first: "1200/0 3590/10".
type UptimeCounts struct {
	// To is the time up to which they are counted.
	To metav1.Time `json:"to"`
	// Up is the last verdict.
	Up bool `json:"up"`
	// HoldsUntil is when that verdict stops counting, since another run is due.
	HoldsUntil metav1.Time `json:"holdsUntil"`
	// Day has spans of an hour.
	Day string `json:"day"`
	// Week has spans of six hours.
	Week string `json:"week"`
	// Month has spans of a day.
	Month string `json:"month"`
}

// RunnerStatus is what a check knows of its resident runner.
type RunnerStatus struct {
	// LastStart is when the last run that is recorded began, so that none is recorded twice.
	//
	// +optional
	LastStart *metav1.MicroTime `json:"lastStart,omitempty"`
	// Fault is what keeps the runner from working.
	//
	// +optional
	Fault *RunnerFault `json:"fault,omitempty"`
}

// RunnerFault is the diagnosis of a runner's pod.
type RunnerFault struct {
	// Reason is the cause.
	Reason string `json:"reason"`
	// Message says what is wrong.
	Message string `json:"message"`
	// Advice says what to do.
	//
	// +optional
	Advice string `json:"advice,omitempty"`
}

// Tally counts the runs with one result.
type Tally struct {
	// Total counts all such runs.
	Total int64 `json:"total"`
	// Consecutive counts those since the last run with the other result.
	Consecutive int64 `json:"consecutive"`
	// LastTime is when the last such run ended.
	LastTime metav1.Time `json:"lastTime"`
}

// PodRun is a pod that is run to a verdict.
type PodRun struct {
	// Pod is the name of the run's pod.
	Pod string `json:"pod"`
	// PodUID is set once the pod is known to have been created.
	//
	// +optional
	PodUID types.UID `json:"podUID,omitempty"`
	// StartTime is when the run began.
	StartTime metav1.Time `json:"startTime"`
	// Deadline is when the run times out. A hook's approval or pause may have none.
	//
	// +optional
	Deadline metav1.Time `json:"deadline,omitzero"`
}

// ActiveRun is a run that has no verdict yet.
type ActiveRun struct {
	// Number counts the check's runs from 1.
	Number int64 `json:"number"`
	PodRun `json:",inline"`
	// Report is what the checker has said, until the run is recorded.
	//
	// +optional
	Report *CheckReport `json:"report,omitempty"`
	// RefusedReport says what was wrong with the last report that was refused.
	//
	// +optional
	RefusedReport string `json:"refusedReport,omitempty"`
}

// CheckReport is a checker's verdict. It has passed if there are no errors.
type CheckReport struct {
	// Time is when the report arrived.
	Time metav1.Time `json:"time"`
	// Errors is empty if the check passed.
	//
	// +optional
	// +listType=atomic
	Errors []string `json:"errors,omitempty"`
}

// RunResult is how a run ended.
//
// +kubebuilder:validation:Enum=Passed;Failed;Interrupted
type RunResult string

// The results. An interrupted run lost its pod, counts for nothing, and is repeated.
const (
	RunPassed      RunResult = "Passed"
	RunFailed      RunResult = "Failed"
	RunInterrupted RunResult = "Interrupted"
)

// CheckRun is a run that has ended.
type CheckRun struct {
	// Number counts the check's runs from 1.
	Number int64 `json:"number"`
	// Result is the verdict, or Interrupted if the run had none.
	Result RunResult `json:"result"`
	// StartTime is when the run began.
	StartTime metav1.Time `json:"startTime"`
	// Duration is how long the run took.
	Duration metav1.Duration `json:"duration"`
	// Pod is the name of the run's pod.
	Pod string `json:"pod"`
	// Node is the name of the pod's node.
	//
	// +optional
	Node string `json:"node,omitempty"`
	// Reason is why it did not pass.
	//
	// +optional
	Reason string `json:"reason,omitempty"`
	// Errors say what was wrong.
	//
	// +optional
	// +listType=atomic
	Errors []string `json:"errors,omitempty"`
	// Advice says what to do about a failure.
	//
	// +optional
	Advice string `json:"advice,omitempty"`
	// Log has the last lines of a checker that failed.
	//
	// +optional
	// +listType=atomic
	Log []string `json:"log,omitempty"`
	// Lingered means that the pod went on running after the verdict, and had to be stopped.
	//
	// +optional
	Lingered bool `json:"lingered,omitempty"`
	// Unmeasured means that the run failed before it got to its target, and so counts as neither up nor down.
	//
	// +optional
	Unmeasured bool `json:"unmeasured,omitempty"`
	// Requested marks a resident runner's answer to the annotation podsteward.io/run-request.
	//
	// +optional
	Requested    bool `json:"requested,omitempty"`
	ProbeDetails `json:",inline"`
}

// ProbeDetails are what a built-in probe saw.
type ProbeDetails struct {
	// PublicErrors stand in for errors that quote a response, on the status page and in metrics.
	//
	// +optional
	// +listType=atomic
	PublicErrors []string `json:"publicErrors,omitempty"`
	// FailedTargets are where the search for a root starts.
	//
	// +optional
	// +listType=atomic
	FailedTargets []FailedTarget `json:"failedTargets,omitempty"`
	// Timings are the phases of a request, added up over its redirects.
	//
	// +optional
	Timings Timings `json:"timings,omitzero"`
	// CertificateExpiry is when the first certificate of the server's chain expires.
	//
	// +optional
	CertificateExpiry *metav1.Time `json:"certificateExpiry,omitempty"`
}

// FailedTarget is an address at which a probe failed.
type FailedTarget struct {
	// Host is a name or an IP address. For an endpoint, it is the name of its Service.
	Host string `json:"host"`
	// Port is the host's.
	//
	// +optional
	Port int32 `json:"port,omitempty"`
	// Pod is that of an endpoint.
	//
	// +optional
	Pod string `json:"pod,omitempty"`
	// Answered means that it was reached, and gave a wrong answer or none.
	//
	// +optional
	Answered bool `json:"answered,omitempty"`
}

// Timings has the phases that a request went through.
type Timings struct {
	// DNS is the time to resolve the host.
	//
	// +optional
	DNS metav1.Duration `json:"dns,omitzero"`
	// Connect is the time to open the connection.
	//
	// +optional
	Connect metav1.Duration `json:"connect,omitzero"`
	// TLS is the time of the handshake.
	//
	// +optional
	TLS metav1.Duration `json:"tls,omitzero"`
	// FirstByte is the time from then until the response began.
	//
	// +optional
	FirstByte metav1.Duration `json:"firstByte,omitzero"`
}
