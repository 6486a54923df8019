package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RolloutHook has steps that run once for each rollout of the Deployments and StatefulSets that name it in podsteward.io/hooks.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Pre,type=string,JSONPath=`.spec.pre[*].name`
// +kubebuilder:printcolumn:name=Mid,type=string,JSONPath=`.spec.mid[*].name`
// +kubebuilder:printcolumn:name=Post,type=string,JSONPath=`.spec.post[*].name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type RolloutHook struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec RolloutHookSpec `json:"spec"`
	// Status is the state that podsteward last observed. Its default keeps a deploying tool waiting until there is one.
	//
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RolloutHookStatus `json:"status,omitzero"`
}

// RolloutHookSpec lists the steps of each stage, in order.
type RolloutHookSpec struct {
	// Version says which release the steps are for. A workload with podsteward.io/hooks: NAME@VERSION waits for exactly it.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^\S*$`
	Version string `json:"version,omitempty"`

	// Concurrency is Parallel (the default), or Serial to run the steps of one workload at a time.
	//
	// +optional
	Concurrency HookConcurrency `json:"concurrency,omitempty"`

	// Pre ends before any new pod starts, and before any old pod stops.
	//
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=10
	Pre []HookStep `json:"pre,omitempty"`

	// Mid runs under the Recreate strategy, after the last old pod has ended and before the first new one starts.
	//
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=10
	Mid []HookStep `json:"mid,omitempty"`

	// Post runs once the rollout is complete.
	//
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=10
	Post []HookStep `json:"post,omitempty"`

	// OnRollback says whether the steps run again for a revision that has served before.
	//
	// +optional
	// +kubebuilder:default=Skip
	OnRollback RollbackPolicy `json:"onRollback,omitempty"`

	// RevertOnPostFailure brings the old revision back when a post step aborts.
	//
	// +optional
	RevertOnPostFailure bool `json:"revertOnPostFailure,omitempty"`

	// RevertWhenStuckFor brings the old revision back when the new pods have had a cause of their own for so long.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('720h')`,message="must be a duration from 1s to 720h, such as 90s or 5m"
	RevertWhenStuckFor *metav1.Duration `json:"revertWhenStuckFor,omitempty"`
}

// HookConcurrency is Parallel or Serial.
//
// +kubebuilder:validation:Enum=Parallel;Serial
type HookConcurrency string

// The kinds of concurrency.
const (
	HooksParallel HookConcurrency = "Parallel"
	HooksSerial   HookConcurrency = "Serial"
)

// DisruptionPolicy is Count or Retry.
//
// +kubebuilder:validation:Enum=Count;Retry
type DisruptionPolicy string

// The disruption policies.
const (
	DisruptionCount DisruptionPolicy = "Count"
	DisruptionRetry DisruptionPolicy = "Retry"
)

// RollbackPolicy is Skip or Run.
//
// +kubebuilder:validation:Enum=Skip;Run
type RollbackPolicy string

// The rollback policies.
const (
	RollbackSkip RollbackPolicy = "Skip"
	RollbackRun  RollbackPolicy = "Run"
)

// FailurePolicy is Abort or Ignore.
//
// +kubebuilder:validation:Enum=Abort;Ignore
type FailurePolicy string

// The failure policies.
const (
	FailureAbort  FailurePolicy = "Abort"
	FailureIgnore FailurePolicy = "Ignore"
)

// HookStep is one pod, built from a container of the new revision; or a check, a pause or an approval.
//
// +kubebuilder:validation:XValidation:rule=`has(self.command) || has(self.args) || has(self.image) || has(self.check) || has(self.pause) || has(self.approval)`,message="set command, args or image, or the step would run the app itself; or set check, pause or approval"
// +kubebuilder:validation:XValidation:rule=`[has(self.check), has(self.pause), has(self.approval), has(self.command) || has(self.args) || has(self.image) || has(self.container) || has(self.env) || has(self.envFrom) || has(self.volumes) || has(self.resources) || has(self.labels) || has(self.annotations) || has(self.keepContainers) || has(self.onDisruption)].filter(set, set).size() <= 1`,message="check, pause and approval each take a step of their own, without the fields for a pod"
// +kubebuilder:validation:XValidation:rule=`!has(self.pause) || !has(self.timeout) || duration(self.timeout) == duration('10m') || duration(self.timeout) >= duration(self.pause)`,message="the timeout is shorter than the pause, so the step could never pass"
type HookStep struct {
	// Name is unique among the steps of its stage.
	//
	// +kubebuilder:validation:MaxLength=30
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// Check names a SyntheticCheck of the namespace. The step is a new run of it.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Check string `json:"check,omitempty"`

	// Pause makes the step wait for so long.
	//
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('720h')`,message="must be a duration from 1s to 720h, such as 90s or 5m"
	Pause *metav1.Duration `json:"pause,omitempty"`

	// Approval makes the step wait for podsteward hooks approve.
	//
	// +optional
	Approval *HookApproval `json:"approval,omitempty"`

	// Container is the one to build on. The default is the first.
	//
	// +optional
	Container string `json:"container,omitempty"`

	// Command replaces the container's command and args.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	Command []string `json:"command,omitempty"`

	// Args replace the container's.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	Args []string `json:"args,omitempty"`

	// Image replaces the container's image, and with it its command and args.
	//
	// +optional
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image,omitempty"`

	// Env adds to the container's variables, and replaces those with the same name.
	//
	// +optional
	// +listType=atomic
	Env []corev1.EnvVar `json:"env,omitempty"`

	// EnvFrom adds to the container's.
	//
	// +optional
	// +listType=atomic
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`

	// Volumes names those of the pod's volumes that the step mounts. Without the field, it has all the container's mounts,
	// but for a StatefulSet's volumeClaimTemplates. To name one of those mounts the first member's claim.
	//
	// +optional
	// +listType=atomic
	Volumes []string `json:"volumes,omitzero"`

	// Resources replace the container's.
	//
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// Labels are put on the pod, which has none of the app's.
	//
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are put on the pod, over those of the app's template.
	//
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// KeepContainers names init containers and other containers of the app that the pod has too. The latter become
	// native sidecars.
	//
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	KeepContainers []string `json:"keepContainers,omitempty"`

	// OnDisruption is Count (the default), or Retry for a pod that is evicted or deleted to use up no attempt.
	//
	// +optional
	OnDisruption DisruptionPolicy `json:"onDisruption,omitempty"`

	// Attempts is how many pods the step may use.
	//
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20
	Attempts int32 `json:"attempts,omitempty"`

	// OnFailure says what happens when the last attempt has failed.
	//
	// +optional
	// +kubebuilder:default=Abort
	OnFailure FailurePolicy `json:"onFailure,omitempty"`

	// Timeout limits each attempt, from the creation of its pod. For an approval or a pause, the default of 10m means none.
	//
	// +optional
	// +kubebuilder:default="10m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self) >= duration('1s') && duration(self) <= duration('720h')`,message="must be a duration from 1s to 720h, such as 90s or 5m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// HookApproval has no settings.
type HookApproval struct{}

// RolloutHookList is a list of RolloutHooks.
//
// +kubebuilder:object:root=true
type RolloutHookList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RolloutHook `json:"items"`
}
