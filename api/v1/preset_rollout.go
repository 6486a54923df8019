package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PresetRollout has changed content reach the workloads stage by stage.
type PresetRollout struct {
	// Stages are rising shares of the workloads, in percent. Once the last has passed, all get the content.
	//
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=10
	// +kubebuilder:validation:items:Minimum=1
	// +kubebuilder:validation:items:Maximum=100
	Stages []int32 `json:"stages"`

	// Soak is how long pods with the new content must stay healthy for a stage to pass. The default is 5m.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}([.][0-9]+)?(h|m|s))+$')",message="must be a duration such as 90s, 5m or 1h"
	Soak *metav1.Duration `json:"soak,omitempty"`
}

// PresetRolloutPhase says which pods get a preset's content.
type PresetRolloutPhase string

// The phases. The last three are also reasons of the condition RolledOut.
const (
	// PresetProgressing gives it to the workloads of the stage.
	PresetProgressing PresetRolloutPhase = "Progressing"
	// PresetComplete gives it to all.
	PresetComplete PresetRolloutPhase = "Complete"
	// PresetHalted gives it to none, because it broke pods.
	PresetHalted PresetRolloutPhase = "Halted"
	// PresetAborted gives it to none, on request.
	PresetAborted PresetRolloutPhase = "Aborted"
)

// ConditionRolledOut is true once the content of a preset with spec.rollout has passed its last stage.
const ConditionRolledOut = "RolledOut"

// The reasons of RolledOut while a rollout is in progress, and of Ready and Stalled once it has stopped.
const (
	ReasonWaitingForPods = "WaitingForPods"
	ReasonSoaking        = "Soaking"
	ReasonRolloutHalted  = "RolloutHalted"
	ReasonRolloutAborted = "RolloutAborted"
)

// The names that staged rollouts use on presets and pods.
const (
	// RolloutRequestAnnotation on a preset is written by podsteward presets promote and abort.
	RolloutRequestAnnotation = "podsteward.io/rollout-request"

	// LastGoodAnnotation names a preset whose last good content a pod is to get. It counts only in a dry run.
	LastGoodAnnotation = "podsteward.io/last-good"

	// ProbationGate is a readiness gate of the pods that repair starts with content that is still being rolled out.
	ProbationGate = "podsteward.io/probation"
)

// The most entries in the lists of a PresetRolloutStatus.
const (
	MaxWithdrawnRevisions = 10
	MaxFailingBefore      = 200
)

// PresetRolloutStatus is how far a preset's content has come. Admission goes by it.
type PresetRolloutStatus struct {
	// Phase is Progressing, Complete, Halted or Aborted.
	Phase PresetRolloutPhase `json:"phase"`

	// Revision is the hash of the content in the spec, as pods have it in podsteward.io/presets.
	Revision string `json:"revision"`

	// Stage counts from 1.
	// +optional
	Stage int32 `json:"stage,omitempty"`

	// StartTime is when the first stage began.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`

	// StageStartTime is when this stage began.
	// +optional
	StageStartTime *metav1.Time `json:"stageStartTime,omitempty"`

	// Share has the workloads of this stage and the earlier ones.
	// +optional
	Share WorkloadShare `json:"share,omitzero"`

	// FailingBefore has the ranks of those among them that were failing before they got the content.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	FailingBefore []int64 `json:"failingBefore,omitempty"`

	// Root is what the rollout was halted for.
	// +optional
	Root *Root `json:"root,omitempty"`

	// LastGoodRevision is the hash of lastGood.
	// +optional
	LastGoodRevision string `json:"lastGoodRevision,omitempty"`

	// LastGood is the content that the other workloads get. A new preset has none.
	//
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	LastGood *Injection `json:"lastGood,omitempty"`

	// Withdrawn has the latest revisions that were halted, aborted or overtaken. Pods that fail with one are replaced.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Withdrawn []string `json:"withdrawn,omitempty"`

	// Request is the last value of podsteward.io/rollout-request that was dealt with.
	// +optional
	Request string `json:"request,omitempty"`
}

// WorkloadShare is a range of ranks. A workload's rank is a 32-bit hash of its namespace, kind and name.
type WorkloadShare struct {
	// First is the first rank in the range, which wraps around.
	First int64 `json:"first"`
	// Size is the number of ranks in it.
	Size int64 `json:"size"`
	// Earlier is how many of those were in it a stage ago.
	// +optional
	Earlier int64 `json:"earlier,omitempty"`
}
