package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Annotations on a Deployment, StatefulSet or DaemonSet.
const (
	// ReloadAnnotation has it restarted when content that its pods use changes: "true", or a list such as "configmap/a,secret/b".
	ReloadAnnotation = "podsteward.io/reload"

	// ReloadWindowAnnotation limits when such a restart starts: "Mon-Fri 22:00-06:00 Europe/Berlin".
	ReloadWindowAnnotation = "podsteward.io/reload-window"
)

// The conditions of a Reload, and their reasons.
const (
	// ConditionWatching is true if no change that the workload asks to be restarted for would go unseen.
	ConditionWatching   = "Watching"
	ReasonUnreadable    = "Unreadable"
	ReasonSourceMissing = "SourceMissing"

	// ConditionUpToDate is true if all pods have started with the content as it is now, and it has not broken them.
	ConditionUpToDate       = "UpToDate"
	ReasonPodsCurrent       = "PodsCurrent"
	ReasonContentChanging   = "ContentChanging"
	ReasonOutsideWindow     = "OutsideWindow"
	ReasonRestarting        = "Restarting"
	ReasonRestartRefused    = "RestartRefused"
	ReasonReloadHalted      = "ReloadHalted"
	ReasonContentBreaksPods = "ContentBreaksPods"
)

// Reload records what content the pods of a workload with podsteward.io/reload have. Only the operator writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Watching,type=string,JSONPath=`.status.conditions[?(@.type=="Watching")].status`
// +kubebuilder:printcolumn:name=Stale,type=integer,JSONPath=`.status.stalePods`
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[?(@.type=="UpToDate")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="UpToDate")].message`
type Reload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the workload.
	Spec ReloadSpec `json:"spec"`
	// Status is the state that podsteward last observed.
	//
	// +optional
	Status ReloadStatus `json:"status,omitzero"`
}

// ReloadSpec names a workload in the same namespace.
type ReloadSpec struct {
	// Kind is Deployment, StatefulSet or DaemonSet.
	Kind string `json:"kind"`
	// Name is the workload's.
	Name string `json:"name"`
}

// The most entries in the lists of a ReloadStatus.
const (
	MaxReloadSources   = 500
	MaxEarlierContents = 5
)

// ReloadStatus has keyed hashes of content, and never the content.
type ReloadStatus struct {
	// ObservedGeneration is the one that this status is about.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Watching and UpToDate.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// StalePods counts those that started with other content than there is now.
	// +optional
	StalePods int32 `json:"stalePods"`

	// StaleSince is when the first of them became so.
	// +optional
	StaleSince *metav1.Time `json:"staleSince,omitempty"`

	// Hasher tells apart the keys that digests were made with.
	// +optional
	Hasher string `json:"hasher,omitempty"`

	// Sources are what the workload is restarted for.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	Sources []ReloadSource `json:"sources,omitempty"`

	// StartupSeconds is how long its pods took to get ready before a change that has yet to prove good. It is absent if
	// they were failing anyway.
	// +optional
	StartupSeconds int64 `json:"startupSeconds,omitempty"`

	// Root is set while pods fail with the changed content.
	// +optional
	Root *Root `json:"root,omitempty"`
}

// ReloadSource is a ConfigMap or Secret, or one key of it.
type ReloadSource struct {
	// Kind is ConfigMap or Secret.
	Kind string `json:"kind"`
	// Name is the object's.
	Name string `json:"name"`
	// Entry is the key. It is absent if all are used.
	// +optional
	Entry string `json:"entry,omitempty"`

	// Digest stands for the content as it is now.
	Digest string `json:"digest"`

	// ChangeTime is when a change was seen. It is cleared once all pods have run well with it for a minute.
	// +optional
	ChangeTime *metav1.Time `json:"changeTime,omitempty"`

	// Earlier has what older pods started with, the oldest first.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	Earlier []EarlierContent `json:"earlier,omitempty"`
}

// EarlierContent is that of the pods that were created up to a time, and after the one before it in the list.
type EarlierContent struct {
	// Digest is absent if the pods have a mixture.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Through is that time.
	Through metav1.Time `json:"through"`
}

// ReloadList is a list of Reloads.
//
// +kubebuilder:object:root=true
type ReloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Reload `json:"items"`
}
