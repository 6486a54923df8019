package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodPresetSpec says which pods get what.
//
// +kubebuilder:validation:XValidation:rule="has(self.selector) || has(self.owner)",message="give selector, owner or both; selector: {} selects every pod",fieldPath=".selector",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!has(self.required) || !self.required || has(self.selector)",message="a required preset needs a selector, by which the API server knows its pods while the operator is down",fieldPath=".selector",reason=FieldValueRequired
type PodPresetSpec struct {
	// Description is shown by kubectl get -o wide. It has no effect on pods.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Description string `json:"description,omitempty"`

	// Selector selects pods by their labels. An empty selector selects every pod.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Owner selects pods by any of their ancestors. With selector, a pod must match both.
	// +optional
	Owner *OwnerSelector `json:"owner,omitempty"`

	// Priority orders presets: cluster presets come first, then higher priority, then name. An earlier preset wins.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	// OnConflict says what happens when the pod, or an earlier preset, sets a field differently.
	// +optional
	// +kubebuilder:default=Skip
	OnConflict ConflictPolicy `json:"onConflict,omitempty"`

	// Required refuses a pod rather than admit it without the preset, even while the operator is down. It needs selector.
	// +optional
	Required bool `json:"required,omitempty"`

	// ExcludeAnnotations opt a pod out as podsteward.io/exclude does. The default is those of PodPreset and PodDefault.
	//
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	ExcludeAnnotations []string `json:"excludeAnnotations,omitzero"`

	// Repair says what happens to running pods that lack the preset or have an earlier version.
	// +optional
	// +kubebuilder:default={}
	Repair Repair `json:"repair,omitzero"`

	// Rollout has changed content reach the workloads in stages, and go back if it breaks their pods.
	// +optional
	Rollout *PresetRollout `json:"rollout,omitempty"`

	Injection `json:",inline"`
}

// ClusterPodPresetSpec is a PodPresetSpec for several namespaces.
type ClusterPodPresetSpec struct {
	// NamespaceSelector selects namespaces by their labels. An empty selector selects all but the exempt ones.
	// +required
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`

	PodPresetSpec `json:",inline"`
}

// OwnerSelector matches an ancestor of a pod. With neither name nor selector, it matches every object of the kind.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.name) && has(self.selector))",message="give name or selector, not both",fieldPath=".selector",reason=FieldValueForbidden
type OwnerSelector struct {
	// APIGroup is the group of a kind that is not built in, such as argoproj.io.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	APIGroup string `json:"apiGroup,omitempty"`

	// Kind is the ancestor's kind, such as Deployment or CronJob.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// Name is the ancestor's name.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// Selector matches the ancestor's own labels, not those of its pod template.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// ConflictPolicy says what happens when a field is already set differently.
//
// +kubebuilder:validation:Enum=Skip;Keep;Override;Reject
type ConflictPolicy string

// The conflict policies.
const (
	// ConflictSkip leaves the whole preset out.
	ConflictSkip ConflictPolicy = "Skip"
	// ConflictKeep keeps the existing entry and applies the rest.
	ConflictKeep ConflictPolicy = "Keep"
	// ConflictOverride replaces the pod's own entry, but never a label or what an earlier preset set.
	ConflictOverride ConflictPolicy = "Override"
	// ConflictReject refuses the pod.
	ConflictReject ConflictPolicy = "Reject"
)

// Injection is what a preset puts into pods. The hash in a pod's stamp covers these fields and no others.
type Injection struct {
	// Containers names the containers that are configured. The default is all containers and init containers.
	// +optional
	// +listType=set
	Containers []string `json:"containers,omitempty"`

	// Env is added to each container, ordered so that $(VAR) references expand.
	// +optional
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// EnvAppend adds to the end of each container's variables, once all presets have set theirs.
	// +optional
	// +listType=map
	// +listMapKey=name
	EnvAppend []EnvAppend `json:"envAppend,omitempty"`

	// FromNamespace copies labels of the pod's namespace to its labels and variables.
	// +optional
	// +listType=atomic
	FromNamespace []NamespaceLabel `json:"fromNamespace,omitempty"`

	// EnvFrom goes before each container's own sources, so that those win where keys overlap.
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// VolumeMounts are added to each container. They may name volumes of the pod as well as of the preset.
	// +optional
	// +listType=map
	// +listMapKey=mountPath
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// Resources are defaults: each request and limit is set on the containers that lack it.
	// +optional
	Resources *DefaultResources `json:"resources,omitempty"`

	// Command is a default for the pod's own regular containers.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`

	// Args is a default for the pod's own regular containers.
	// +optional
	// +listType=atomic
	Args []string `json:"args,omitempty"`

	// Volumes are added to the pod.
	// +optional
	// +listType=map
	// +listMapKey=name
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// InitContainers are added to the pod's own, where initContainerPosition says.
	// +optional
	// +listType=map
	// +listMapKey=name
	InitContainers []corev1.Container `json:"initContainers,omitempty"`

	// InitContainerPosition is Last (the default), after the pod's own, or First, also before the preset's sidecars.
	// +optional
	InitContainerPosition InitContainerPosition `json:"initContainerPosition,omitempty"`

	// Sidecars are containers that run beside the pod's own.
	// +optional
	// +listType=map
	// +listMapKey=name
	Sidecars []Sidecar `json:"sidecars,omitempty"`

	SidecarPlacement `json:",inline"`

	// CloudSQL adds the Cloud SQL Auth Proxy as a sidecar.
	// +optional
	CloudSQL *CloudSQL `json:"cloudSQL,omitempty"`

	// Bindings project Secrets into each container, as the Service Binding specification says.
	// +optional
	// +listType=map
	// +listMapKey=name
	Bindings []Binding `json:"bindings,omitempty"`

	// Labels are added to the pod. A label that the pod has is never changed.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are added to the pod.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// Tolerations are added to the pod.
	// +optional
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// NodeSelector is added to the pod's.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// ImagePullSecrets are added to the pod.
	// +optional
	// +listType=atomic
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// ServiceAccountName is set on pods that would run as the account named default. Any other account conflicts.
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// AutomountServiceAccountToken is set on the pod. False also takes out the token that the API server mounted.
	// +optional
	AutomountServiceAccountToken *bool `json:"automountServiceAccountToken,omitempty"`

	// SecurityContext is merged into the pod's, field by field.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// ContainerSecurityContext is merged into each container's, field by field.
	// +optional
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`

	// TopologySpreadConstraints are added to the pod. One without a labelSelector spreads the pod's own workload.
	// +optional
	// +listType=atomic
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// Affinity must hold as well as the pod's own. A pod term without a labelSelector is about the pod's own workload.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// PriorityClassName is set on pods that name no class. It replaces the cluster's default class.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// RuntimeClassName is set on pods that name no class. They get its overhead, node selector and tolerations too.
	// +optional
	RuntimeClassName string `json:"runtimeClassName,omitempty"`

	// DNSConfig adds name servers, search domains and options to the pod's.
	// +optional
	DNSConfig *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`

	// HostAliases are added to the pod's hosts file.
	// +optional
	// +listType=atomic
	HostAliases []corev1.HostAlias `json:"hostAliases,omitempty"`

	// TerminationGracePeriodSeconds replaces the default of 30. Any other value conflicts.
	// +optional
	// +kubebuilder:validation:Minimum=0
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`

	// ImageRewrites change where all the pod's images are pulled from. The longest match applies, and only once.
	// +optional
	// +listType=map
	// +listMapKey=from
	ImageRewrites []ImageRewrite `json:"imageRewrites,omitempty"`
}

// DefaultResources are the requests and limits of containers that have none.
type DefaultResources struct {
	// Requests are set where a container has neither a request nor a limit for the resource.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`

	// Limits are set where a container has no limit for the resource, unless it requests more.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// Sidecar is a container, which may have a placement other than its preset's.
type Sidecar struct {
	corev1.Container `json:",inline"`
	SidecarPlacement `json:",inline"`
}

// SidecarPlacement says where in the pod a sidecar goes.
type SidecarPlacement struct {
	// SidecarMode is Native (the default), an init container that keeps running and lets Jobs finish, or Regular.
	// +optional
	SidecarMode SidecarMode `json:"sidecarMode,omitempty"`

	// SidecarPosition is First or Last among the pod's own. The default is First for Native and Last for Regular.
	// +optional
	SidecarPosition SidecarPosition `json:"sidecarPosition,omitempty"`
}

// SidecarMode says which of the pod's lists a sidecar joins.
//
// +kubebuilder:validation:Enum=Native;Regular
type SidecarMode string

// The sidecar modes.
const (
	SidecarNative  SidecarMode = "Native"
	SidecarRegular SidecarMode = "Regular"
)

// SidecarPosition says at which end of its list a sidecar goes.
//
// +kubebuilder:validation:Enum=First;Last
type SidecarPosition string

// The sidecar positions.
const (
	SidecarFirst SidecarPosition = "First"
	SidecarLast  SidecarPosition = "Last"
)
