package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NoOwner stands for pods without one among the owner kinds of a PodRetention.
const NoOwner = "None"

// PodRetention removes finished pods, by count and by age.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name="Dry Run",type=boolean,JSONPath=`.spec.dryRun`
// +kubebuilder:printcolumn:name=Kept,type=integer,JSONPath=`.status.kept`
// +kubebuilder:printcolumn:name=Protected,type=integer,JSONPath=`.status.protected`
// +kubebuilder:printcolumn:name=Due,type=integer,JSONPath=`.status.due`
// +kubebuilder:printcolumn:name=Removed,type=integer,JSONPath=`.status.removed`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type PodRetention struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec PodRetentionSpec `json:"spec"`
	// Status is the state that podsteward last observed.
	//
	// +optional
	Status PodRetentionStatus `json:"status,omitzero"`
}

// PodRetentionSpec says which finished pods it may touch, and which of those stay. A pod goes if any limit says so.
//
// +kubebuilder:validation:XValidation:rule=`has(self.keepSucceeded) || has(self.keepFailed) || has(self.maxAge)`,message="set keepSucceeded, keepFailed or maxAge"
type PodRetentionSpec struct {
	// NamespaceSelector chooses the namespaces. Write {} for all.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`

	// Selector chooses pods by their labels. Without one, all are chosen.
	//
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// OwnerKinds are those whose pods it may remove: a built-in kind such as Job, Kind.group for any other, or None.
	//
	// +optional
	// +listType=set
	// +kubebuilder:default={None}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=320
	// +kubebuilder:validation:items:XValidation:rule=`self in ['None', 'Job', 'CronJob', 'Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet', 'DaemonSet'] || self.matches('^[A-Z][A-Za-z0-9]*[.][a-z0-9.-]+$')`,message="must be None, a built-in workload such as Job, or Kind.group such as Build.build.openshift.io"
	OwnerKinds []string `json:"ownerKinds,omitempty"`

	// KeepSucceeded is how many of the newest succeeded pods stay, for each workload.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	KeepSucceeded *int32 `json:"keepSucceeded,omitempty"`

	// KeepFailed is how many of the newest failed pods stay, for each workload.
	//
	// +optional
	// +kubebuilder:validation:Minimum=0
	KeepFailed *int32 `json:"keepFailed,omitempty"`

	// MaxAge is how long a pod stays after it has finished.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('0s')`,message="must be a duration such as 30m or 72h"
	MaxAge *metav1.Duration `json:"maxAge,omitempty"`

	// DryRun only counts the pods that are due.
	//
	// +optional
	DryRun bool `json:"dryRun,omitempty"`
}

// PodRetentionStatus counts the finished pods that it covers.
type PodRetentionStatus struct {
	// ObservedGeneration is the generation that this status describes.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions has Ready.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Kept are within the limits.
	//
	// +optional
	Kept int32 `json:"kept"`
	// Protected have an owner that is still at work, or that cannot be read, or they own a pod that is running.
	//
	// +optional
	Protected int32 `json:"protected"`
	// Due are past the limits, and wait for the rate limit or for the end of the dry run.
	//
	// +optional
	Due int32 `json:"due"`
	// DuePods names the first ten of those, as namespace/name.
	//
	// +optional
	// +listType=atomic
	DuePods []string `json:"duePods,omitempty"`
	// Removed counts all that it has removed.
	//
	// +optional
	Removed int64 `json:"removed"`
}

// PodRetentionList is a list of PodRetentions.
//
// +kubebuilder:object:root=true
type PodRetentionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PodRetention `json:"items"`
}
