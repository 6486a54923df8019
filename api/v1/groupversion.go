// Package v1 holds the kinds of the podsteward.io/v1 API, and the annotations that podsteward reads and writes.
//
// +kubebuilder:object:generate=true
// +groupName=podsteward.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "podsteward.io", Version: "v1"}

// The kinds.
const (
	PodPresetKind        = "PodPreset"
	ClusterPodPresetKind = "ClusterPodPreset"
)

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PodPreset{}, &PodPresetList{}, &ClusterPodPreset{}, &ClusterPodPresetList{})
	scheme.AddKnownTypes(GroupVersion, &PodWatch{}, &PodWatchList{}, &SyntheticCheck{}, &SyntheticCheckList{})
	scheme.AddKnownTypes(GroupVersion, &RolloutHook{}, &RolloutHookList{}, &HookRun{}, &HookRunList{}, &PodRetention{}, &PodRetentionList{})
	scheme.AddKnownTypes(GroupVersion, &Reload{}, &ReloadList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
