package v1

// Annotations on pods. In their values a PodPreset goes by its name, and a ClusterPodPreset by "cluster/NAME".
const (
	// ExcludeAnnotation opts a pod out of presets, except required ones, when it is "true".
	ExcludeAnnotation = "podsteward.io/exclude"

	// PodPresetExcludeAnnotation and PodDefaultExcludeAnnotation are the opt-outs of the tools before podsteward.
	PodPresetExcludeAnnotation  = "podpreset.admission.kubernetes.io/exclude"
	PodDefaultExcludeAnnotation = "poddefault.admission.kubeflow.org/exclude"

	// RequiresAnnotation has a pod refused until the listed presets exist and apply to it: "orders-db,cluster/proxy".
	RequiresAnnotation = "podsteward.io/requires"

	// RolloutAnnotation is written in a workload's pod template to roll it out. It has the form of PresetsAnnotation.
	RolloutAnnotation = "podsteward.io/rollout"

	// PresetsAnnotation is written at admission. It lists the presets that were applied, each with a hash of its
	// content: "cluster/proxy@5d41402abc,orders-db@7b52009b64".
	PresetsAnnotation = "podsteward.io/presets"

	// ConflictsAnnotation is written at admission. It holds the pod's conflicts as a JSON list.
	ConflictsAnnotation = "podsteward.io/conflicts"

	// NamespaceLabelsAnnotation is written at admission. It has the labels that presets copied from the namespace: "team=shop".
	NamespaceLabelsAnnotation = "podsteward.io/namespace-labels"

	// PresetLabelsAnnotation has labels that presets select the pod by, besides its own: "app=web,tier=front".
	PresetLabelsAnnotation = "podsteward.io/preset-labels"
)

// Annotations on other kinds.
const (
	// RunRequestAnnotation on a SyntheticCheck has it run now, once for each new value.
	RunRequestAnnotation = "podsteward.io/run-request"

	// HooksAnnotation on a Deployment or StatefulSet names its RolloutHook, and may add the version to wait for: "migrate@1.4.2".
	HooksAnnotation = "podsteward.io/hooks"

	// HooksRequestAnnotation on such a workload is written by podsteward hooks retry, skip and abort.
	HooksRequestAnnotation = "podsteward.io/hooks-request"

	// ApproverAnnotation comes with ApprovalLabel. The API server accepts only the name of the user who writes that.
	ApproverAnnotation = "podsteward.io/approver"

	// ServingAnnotation is written on a StatefulSet with hooks. It names the ControllerRevision that its pods may have.
	ServingAnnotation = "podsteward.io/serving"
	// NudgedAnnotation is written there too, with the time, to make its controller try a missing pod again during a hold.
	NudgedAnnotation = "podsteward.io/nudged"
)
