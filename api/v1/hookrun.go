package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// HookRun records the hooks of one rollout, and owns their pods. Only the operator writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=podsteward
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=Deployment,type=string,JSONPath=`.spec.deployment`
// +kubebuilder:printcolumn:name=StatefulSet,type=string,JSONPath=`.spec.statefulSet`
// +kubebuilder:printcolumn:name=Newest,type=string,JSONPath=`.metadata.labels.podsteward\.io/newest`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Succeeded")].message`
type HookRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the desired state.
	Spec HookRunSpec `json:"spec"`
	// Status is the state that podsteward last observed.
	//
	// +optional
	Status HookRunStatus `json:"status,omitzero"`
}

// HookRunSpec says which rollout a run is for.
type HookRunSpec struct {
	// Deployment is the name of the one that is rolled out. It is empty in the run of a StatefulSet.
	Deployment string `json:"deployment"`
	// StatefulSet is the name of the one that is rolled out.
	//
	// +optional
	StatefulSet string `json:"statefulSet,omitempty"`
	// Sequence counts the workload's runs.
	Sequence int64 `json:"sequence"`
	// Template is a hash of the pod template that is being rolled out.
	Template string `json:"template"`
	// Base is that hash without the annotations that only restart the pods.
	//
	// +optional
	Base string `json:"base,omitempty"`

	// Settles means that the RolloutHook may be about to change too, so the run waits a few seconds for that.
	//
	// +optional
	Settles bool `json:"settles,omitempty"`

	// Previous is the ReplicaSet or ControllerRevision that was serving, or that last had.
	//
	// +optional
	Previous string `json:"previous,omitempty"`
	// PreviousSet is a copy of it, if revisionHistoryLimit could remove it before the run has ended.
	//
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PreviousSet *runtime.RawExtension `json:"previousSet,omitempty"`

	// PreviousAvailable means that it had available pods. Only such a revision is brought back when the new pods are stuck.
	//
	// +optional
	PreviousAvailable bool `json:"previousAvailable,omitempty"`

	// KeepPrevious means that it is to serve during a hold. It is not if the rollout came with a scale-up from zero.
	//
	// +optional
	KeepPrevious bool `json:"keepPrevious,omitempty"`
	// Rollback means that the template has served before.
	//
	// +optional
	Rollback bool `json:"rollback,omitempty"`
	// RetryOf is a run that failed. The steps that it got through are not repeated.
	//
	// +optional
	RetryOf string `json:"retryOf,omitempty"`

	// StepChanged means that nobody asked for that retry: the step that had failed was changed.
	//
	// +optional
	StepChanged bool `json:"stepChanged,omitempty"`
}

// HookPhase is how far a run has come.
type HookPhase string

// The phases. Pre, Mid and Post are also the stages of steps.
const (
	// HookWaiting is for the RolloutHook, which does not exist yet or may be about to change.
	HookWaiting    HookPhase = "Waiting"
	HookPre        HookPhase = "Pre"
	HookMid        HookPhase = "Mid"
	HookRollingOut HookPhase = "RollingOut"
	HookPost       HookPhase = "Post"
	HookSucceeded  HookPhase = "Succeeded"
	HookFailed     HookPhase = "Failed"
	HookAborted    HookPhase = "Aborted"
	HookSuperseded HookPhase = "Superseded"
)

// ConditionSucceeded is a HookRun's. It is Unknown while the run goes on. After a failure its reason is the diagnosis.
const ConditionSucceeded = "Succeeded"

// HookRunStatus holds the steps, as they were when the run began, and what has become of them.
type HookRunStatus struct {
	// Phase is how far the run has come.
	//
	// +optional
	Phase HookPhase `json:"phase,omitempty"`
	// Conditions has Succeeded, which is Unknown while the run goes on.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Hook is the RolloutHook that the steps were copied from.
	//
	// +optional
	Hook string `json:"hook,omitempty"`
	// Serial is set if that had the concurrency Serial.
	//
	// +optional
	Serial bool `json:"serial,omitempty"`

	// ReplicaSet is the one that is rolled out.
	//
	// +optional
	ReplicaSet string `json:"replicaSet,omitempty"`

	// ControllerRevision is the one of a StatefulSet that is rolled out.
	//
	// +optional
	ControllerRevision string `json:"controllerRevision,omitempty"`

	// Revision is the number that kubectl rollout history shows for this rollout.
	//
	// +optional
	Revision string `json:"revision,omitempty"`
	// Steps has each step with its state and attempts, in the order that they run in.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=30
	Steps []StepRun `json:"steps,omitempty"`
	// RevertOnPostFailure is copied from the RolloutHook.
	//
	// +optional
	RevertOnPostFailure bool `json:"revertOnPostFailure,omitempty"`
	// RevertWhenStuckFor is copied from the RolloutHook.
	//
	// +optional
	RevertWhenStuckFor *metav1.Duration `json:"revertWhenStuckFor,omitempty"`
	// Root is what the new pods were stuck on, if the rollout was reverted for that.
	//
	// +optional
	Root *Root `json:"root,omitempty"`
	// Released means that the new pods were allowed to start.
	//
	// +optional
	Released bool `json:"released,omitempty"`
	// Reverted means that the old revision was brought back.
	//
	// +optional
	Reverted bool `json:"reverted,omitempty"`
	// Template says what a revert does with the workload's template. It is not set once that has been restored.
	//
	// +optional
	Template TemplateFate `json:"template,omitempty"`

	// FailedStep follows the step that failed in its RolloutHook, so that a change to it runs it again.
	//
	// +optional
	FailedStep *FailedStep `json:"failedStep,omitempty"`

	// Overtaken means that the workload has gone on to another template or run.
	//
	// +optional
	Overtaken bool `json:"overtaken,omitempty"`
	// Requests counts the times that podsteward hooks skip or abort has been carried out for this run.
	//
	// +optional
	Requests int32 `json:"requests,omitempty"`
}

// TemplateFate is Kept or Restoring.
type TemplateFate string

// A template is kept where a deploying tool declares it. The old revision's pods are brought back either way.
const (
	TemplateKept      TemplateFate = "Kept"
	TemplateRestoring TemplateFate = "Restoring"
)

// FailedStep is what is known of a change to the step that failed.
type FailedStep struct {
	// Hash is of the step as it was when it failed.
	Hash string `json:"hash"`

	// ChangeTime is since when it has been another.
	//
	// +optional
	ChangeTime *metav1.Time `json:"changeTime,omitempty"`

	// RunAgain means that the change has lasted, and a new run is due.
	//
	// +optional
	RunAgain bool `json:"runAgain,omitempty"`
}

// StepState is the state of a step.
type StepState string

// The states. An ignored step has failed, under onFailure: Ignore. A stopped one was under way when its run ended.
const (
	StepPending   StepState = "Pending"
	StepRunning   StepState = "Running"
	StepSucceeded StepState = "Succeeded"
	StepFailed    StepState = "Failed"
	StepIgnored   StepState = "Ignored"
	StepSkipped   StepState = "Skipped"
	StepStopped   StepState = "Stopped"
)

// StepRun is a step and its attempts.
type StepRun struct {
	// Stage is Pre, Mid or Post.
	Stage    HookPhase `json:"stage"`
	HookStep `json:",inline"`
	// State is Pending, Running, Succeeded, Failed, Ignored, Skipped or Stopped.
	State StepState `json:"state"`
	// Tries has the attempts so far, the newest last.
	//
	// +optional
	// +listType=atomic
	Tries []StepTry `json:"tries,omitempty"`
}

// StepTry is one attempt. That of a check, a pause or an approval has no pod.
type StepTry struct {
	PodRun `json:",inline"`
	// EndTime is not set while the attempt is under way.
	//
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`
	// AfterCheckRun is the number of the last run of the step's SyntheticCheck that had started before the attempt.
	//
	// +optional
	AfterCheckRun *int64 `json:"afterCheckRun,omitempty"`
	// ApprovalID is what an approval must name. It is drawn when the attempt starts, so none can be given in advance.
	//
	// +optional
	ApprovalID string `json:"approvalID,omitempty"`
	// ApprovedBy is the name of the user who approved, as the API server authenticated them.
	//
	// +optional
	ApprovedBy string `json:"approvedBy,omitempty"`
	// Reason, Message and Advice say why it failed or, until it has ended, what keeps it from starting.
	//
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message is the evidence for the reason.
	//
	// +optional
	Message string `json:"message,omitempty"`
	// Advice says what to do about a failure.
	//
	// +optional
	Advice string `json:"advice,omitempty"`
	// Log has the last lines of a step's newest attempt, if it failed or its pod had to be removed.
	//
	// +optional
	// +listType=atomic
	Log []string `json:"log,omitempty"`
}

// HookRunList is a list of HookRuns.
//
// +kubebuilder:object:root=true
type HookRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HookRun `json:"items"`
}
