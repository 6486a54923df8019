package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PodPreset injects configuration and sidecars into the new pods of its namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Current,type=integer,JSONPath=`.status.pods.current`
// +kubebuilder:printcolumn:name=Missed,type=integer,JSONPath=`.status.pods.missed`
// +kubebuilder:printcolumn:name=Outdated,type=integer,JSONPath=`.status.pods.outdated`
// +kubebuilder:printcolumn:name=Conflicting,type=integer,JSONPath=`.status.pods.conflicting`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Description,type=string,priority=1,JSONPath=`.spec.description`
// +kubebuilder:printcolumn:name=Rollout,type=string,priority=1,JSONPath=`.status.rollout.phase`
// +kubebuilder:printcolumn:name=Stage,type=integer,priority=1,JSONPath=`.status.rollout.stage`
// +kubebuilder:printcolumn:name=Waiting,type=integer,priority=1,JSONPath=`.status.pods.waiting`
type PodPreset struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which pods get what.
	Spec PodPresetSpec `json:"spec"`
	// Status says whether the preset is in force, and how many of its pods have it.
	// +optional
	Status PresetStatus `json:"status,omitzero"`
}

// ClusterPodPreset injects configuration and sidecars into the new pods of the namespaces that it selects.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Current,type=integer,JSONPath=`.status.pods.current`
// +kubebuilder:printcolumn:name=Missed,type=integer,JSONPath=`.status.pods.missed`
// +kubebuilder:printcolumn:name=Outdated,type=integer,JSONPath=`.status.pods.outdated`
// +kubebuilder:printcolumn:name=Conflicting,type=integer,JSONPath=`.status.pods.conflicting`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Description,type=string,priority=1,JSONPath=`.spec.description`
// +kubebuilder:printcolumn:name=Rollout,type=string,priority=1,JSONPath=`.status.rollout.phase`
// +kubebuilder:printcolumn:name=Stage,type=integer,priority=1,JSONPath=`.status.rollout.stage`
// +kubebuilder:printcolumn:name=Waiting,type=integer,priority=1,JSONPath=`.status.pods.waiting`
type ClusterPodPreset struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which pods get what.
	Spec ClusterPodPresetSpec `json:"spec"`
	// Status says whether the preset is in force, and how many of its pods have it.
	// +optional
	Status PresetStatus `json:"status,omitzero"`
}

// PodPresetList is a list of PodPresets.
//
// +kubebuilder:object:root=true
type PodPresetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PodPreset `json:"items"`
}

// ClusterPodPresetList is a list of ClusterPodPresets.
//
// +kubebuilder:object:root=true
type ClusterPodPresetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterPodPreset `json:"items"`
}

// Preset is a PodPreset or a ClusterPodPreset.
//
// +kubebuilder:object:generate=false
type Preset interface {
	metav1.Object
	runtime.Object
	PresetSpec() *PodPresetSpec
	PresetStatus() *PresetStatus
}

// PresetSpec returns the spec.
func (p *PodPreset) PresetSpec() *PodPresetSpec { return &p.Spec }

// PresetStatus returns the status.
func (p *PodPreset) PresetStatus() *PresetStatus { return &p.Status }

// PresetSpec returns the part of the spec that both kinds share.
func (p *ClusterPodPreset) PresetSpec() *PodPresetSpec { return &p.Spec.PodPresetSpec }

// PresetStatus returns the status.
func (p *ClusterPodPreset) PresetStatus() *PresetStatus { return &p.Status }
