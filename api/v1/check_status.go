package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The conditions of a SyntheticCheck, and their reasons. A run that fails may also have a diagnosis's cause as its reason.
const (
	ConditionHealthy = "Healthy"
	ConditionStale   = "Stale"

	ReasonPassed      = "Passed"
	ReasonPending     = "Pending"
	ReasonCheckFailed = "CheckFailed"
	ReasonNoReport    = "NoReport"
	ReasonTimedOut    = "TimedOut"
	ReasonInterrupted = "Interrupted"
	ReasonOnTime      = "OnTime"
	ReasonOverdue     = "Overdue"
)

// MaxCheckRuns is how many runs the status keeps.
const MaxCheckRuns = 10

// SyntheticCheckStatus holds all that is known of a check. The operator remembers nothing else.
type SyntheticCheckStatus struct {
	// ObservedGeneration is the generation that this status describes.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Healthy and Stale.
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
}
