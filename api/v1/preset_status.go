package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A preset's condition types.
const (
	// ConditionReady is true once new pods get the preset.
	ConditionReady = "Ready"
	// ConditionConflicting is true while a pod has a conflict with the preset, or one was lately refused.
	ConditionConflicting = "Conflicting"
	// ConditionRepairHalted is true while repair has stopped for a workload, because a replacement missed the preset too.
	ConditionRepairHalted = "RepairHalted"
	// ConditionBreaksPods is true while pods are stuck because of what the preset adds. It is absent until some
	// are, and if diagnosis is off.
	ConditionBreaksPods = "BreaksPods"
	// ConditionValidated is unknown while the API server cannot be asked to check the content, and otherwise absent.
	ConditionValidated = "Validated"
)

// The reasons of a preset's conditions.
const (
	ReasonActive            = "Active"
	ReasonInvalid           = "Invalid"
	ReasonNamespaceExempt   = "NamespaceExempt"
	ReasonNotRegistered     = "NotRegistered"
	ReasonUnreachable       = "WebhookUnreachable"
	ReasonOverLimit         = "OverLimit"
	ReasonOwnerUnreadable   = "OwnerUnreadable"
	ReasonNoConflicts       = "NoConflicts"
	ReasonPodsConflict      = "PodsConflict"
	ReasonPodRefused        = "PodRefused"
	ReasonNotHalted         = "NotHalted"
	ReasonReplacementMissed = "ReplacementMissed"
	ReasonLedgerUnreadable  = "LedgerUnreadable"
	ReasonNotChecked        = "NotChecked"
	ReasonPodsBroken        = "PodsBroken"
	ReasonNoPodsBroken      = "NoPodsBroken"
)

// PresetStatus says whether a preset is in force, and how many of its pods have it.
type PresetStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are the preset's standard conditions.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Pods counts the selected pods that have not finished.
	// +optional
	Pods *PodCounts `json:"pods,omitempty"`

	// Conflicts lists the first conflicts of those pods, by workload.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Conflicts []WorkloadConflict `json:"conflicts,omitempty"`

	// ExemptNamespaces are those that a ClusterPodPreset stays out of, whatever its namespaceSelector says.
	// +optional
	// +listType=atomic
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`

	// LastRefusal is the latest pod that was refused for this preset. It goes after an hour, or when the spec changes.
	// +optional
	LastRefusal *Refusal `json:"lastRefusal,omitempty"`

	// Rollout is how far the content has come, if the spec has a rollout.
	// +optional
	Rollout *PresetRolloutStatus `json:"rollout,omitempty"`
}

// PodCounts counts each pod once.
type PodCounts struct {
	// Current pods have the preset as it is now.
	Current int32 `json:"current"`
	// Missed pods lack it: they are older than the preset, or the webhook was down.
	Missed int32 `json:"missed"`
	// Outdated pods have an earlier version of it.
	Outdated int32 `json:"outdated"`
	// Conflicting pods lack it because of a conflict, and so would their replacements.
	Conflicting int32 `json:"conflicting"`
	// Waiting pods have the last good content, because a rollout has not reached their workload or has stopped.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`
}

// WorkloadConflict is one field on which a preset and the pods of one workload disagree.
type WorkloadConflict struct {
	// Namespace is the workload's namespace.
	Namespace string `json:"namespace"`
	// Workload is the pods' topmost owner, or the pod itself, as Kind/name.
	Workload string `json:"workload"`
	// Field is the path in the pod, such as spec.containers[app].env[DB_NAME].
	Field string `json:"field"`
	// With is the other side: the pod, or an earlier preset.
	With string `json:"with"`
	// Resolution is Skipped, Kept, Overridden or Rejected.
	Resolution string `json:"resolution"`
	// Pods is the number of pods that have this conflict.
	Pods int32 `json:"pods"`
}

// Refusal records a pod that was not admitted, and so cannot be counted.
type Refusal struct {
	// Message names the workload, both sides and the field.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
	// Time is when the pod was refused.
	Time metav1.Time `json:"time"`
	// Generation is the generation of the preset at that time.
	Generation int64 `json:"generation"`
}
