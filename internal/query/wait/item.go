package wait

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Kinds are those that can be waited for.
var Kinds = []schema.GroupVersionKind{workload.Deployment, workload.StatefulSet, workload.DaemonSet, workload.Job}

// Target names a workload of one of the Kinds.
type Target struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

func (t Target) String() string { return t.Kind.Kind + "/" + t.Name }

// State is how far a rollout has come.
type State string

// The states. Only the whole wait can have TimedOut: its items are still Waiting then.
const (
	Waiting   State = "Waiting"
	Succeeded State = "Succeeded"
	Failed    State = "Failed"
	TimedOut  State = "TimedOut"
)

// Reason says why a rollout has failed.
type Reason string

// The reasons. They are public, and docs/wait.md describes each.
const (
	PodsFail                 Reason = "PodsFail"
	ProgressDeadlineExceeded Reason = "ProgressDeadlineExceeded"
	JobFailed                Reason = "JobFailed"
	HookFailed               Reason = "HookFailed"
	Aborted                  Reason = "Aborted"
	Reverted                 Reason = "Reverted"
	Overtaken                Reason = "Overtaken"
	Deleted                  Reason = "Deleted"
)

// Item is one workload's rollout. Its JSON is a public format.
type Item struct {
	Namespace string `json:"namespace"`
	// Object is Kind/name.
	Object   string `json:"object"`
	Revision string `json:"revision,omitempty"`
	State    State  `json:"state"`
	Reason   Reason `json:"reason,omitempty"`
	Message  string `json:"message"`
	// Desired counts the pods that the revision is to have, and Ready those that are. A Job's are its completions.
	Desired int32  `json:"desired"`
	Ready   int32  `json:"ready"`
	HookRun string `json:"hookRun,omitempty"`
	// Troubles are those of the pods that it waits for.
	Troubles []*triage.Trouble `json:"troubles,omitempty"`

	Target Target      `json:"-"`
	Run    *v1.HookRun `json:"-"`
}

// Answer is the output of podsteward wait. Its JSON is a public format.
type Answer struct {
	Result State  `json:"result"`
	Items  []Item `json:"items"`
	// Roots are what to fix for the items that failed or, after a timeout, for those that still wait.
	Roots    []*root.Root `json:"roots"`
	Warnings []string     `json:"warnings,omitempty"`
}

// In returns the items that are in a state.
func In(state State, items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.State != state })
}

// resultOf fails with the first item, since the whole cannot succeed then.
func resultOf(items []Item) State {
	switch {
	case len(In(Failed, items)) > 0:
		return Failed
	case len(In(Waiting, items)) > 0:
		return Waiting
	}
	return Succeeded
}
