package v1

// Labels on the pods that podsteward runs.
const (
	// RunLabel says what the pod is run for: RunCheck or RunHook.
	RunLabel = "podsteward.io/run"
	RunCheck = "check"
	RunHook  = "hook"

	// CheckLabel has the name of the SyntheticCheck, cut to 63 characters.
	CheckLabel = "podsteward.io/check"
	// RunnerLabel is on a resident runner instead. Its value is a hash of what its checks have in common.
	RunnerLabel = "podsteward.io/runner"
	// DeploymentLabel has the name of a hook's Deployment, cut likewise. HookRuns have it too.
	DeploymentLabel = "podsteward.io/deployment"
	// StatefulSetLabel is the same for a StatefulSet.
	StatefulSetLabel = "podsteward.io/statefulset"
)

// Labels on the ReplicaSets of a Deployment with hooks. A StatefulSet's ControllerRevisions have the first.
const (
	// ReleasedLabel lets a ReplicaSet start, if it has its revision. With "withdrawn", it may not even grow.
	ReleasedLabel = "podsteward.io/released"
	// YieldsLabel lets a ReplicaSet shrink, if it has its revision and the hash of the Deployment's template: "3-9f86d081884c7d65".
	YieldsLabel = "podsteward.io/yields"
)

// NewestLabel is "true" on the newest HookRun of each workload.
const NewestLabel = "podsteward.io/newest"

// ApprovalLabel on a workload approves the attempt with that approvalID, and is removed once that is recorded. It is no
// annotation, because kubectl rollout undo would bring it back.
const ApprovalLabel = "podsteward.io/approval"
