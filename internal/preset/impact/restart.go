package impact

import (
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// limits has the chart's default for the one value that bears on what is replaced, rather than on when.
var limits = repair.Limits{FailingAfter: 5 * time.Minute}

// Restart is what repair would do to a workload's running pods because of the change.
type Restart struct {
	RollOut bool `json:"rollOut,omitempty"`
	Evicted int  `json:"evicted,omitempty"`
	Deleted int  `json:"deleted,omitempty"`
	// Held says why pods would stay although a policy wants them replaced.
	Held string `json:"held,omitempty"`
	// Unknown says what could not be read, if the answer depends on it.
	Unknown string `json:"unknown,omitempty"`
}

// Happens reports whether any pod would be replaced.
func (r Restart) Happens() bool { return r.RollOut || r.Evicted+r.Deleted > 0 }

// Refused is the Restart of a workload whose replacements would be refused, which repair finds out before it acts.
func (r Restart) Refused() Restart {
	if r.Happens() {
		return Restart{Held: "its replacement would be refused"}
	}
	return r
}

// AddRunning counts an active pod to its workload, with the verdicts that the change brings. A pod that is out of date
// today under the same policy is not the change's doing.
func (p Proposal) AddRunning(w *repair.Workload, pod *corev1.Pod, around preset.Surroundings) {
	slim := kubepod.Slim(pod)
	w.Pods = append(w.Pods, slim)
	verdicts := slices.DeleteFunc(preset.Judge(pod, p.Proposed, around), func(v preset.Verdict) bool {
		return v.State != preset.Missed && v.State != preset.Outdated
	})
	if len(verdicts) == 0 {
		return
	}
	today := preset.Judge(pod, p.Live, around)
	verdicts = slices.DeleteFunc(verdicts, func(v preset.Verdict) bool {
		return slices.ContainsFunc(today, func(was preset.Verdict) bool {
			return was.Preset.ID == v.Preset.ID && was.Preset.Hash == v.Preset.Hash && was.State == v.State &&
				was.Preset.RepairPolicy(v.State) == v.Preset.RepairPolicy(v.State) && was.Preset.Spec.Repair.Jobs == v.Preset.Spec.Repair.Jobs
		})
	})
	if len(verdicts) > 0 {
		w.OutOfDate = append(w.OutOfDate, repair.Candidate{Pod: slim, Verdicts: verdicts, Ancestors: around.Ancestors})
	}
}

var errNotListed = errors.New("it could not be read")

// OnRunning takes a workload that AddRunning has filled, and the outcome for its new pod. controllerOf returns a pod's
// controller, or nil.
func (p Proposal) OnRunning(w *repair.Workload, o Outcome, around preset.Surroundings, controllerOf func(*kubepod.Pod) metav1.Object, now time.Time) Restart {
	if len(w.OutOfDate) == 0 {
		return Restart{}
	}
	replacement := preset.Judge(o.After.Pod, p.Proposed, around)
	forecast := limits.Forecast(w, now, func(c repair.Candidate) repair.Why {
		controller, err := controllerOf(c.Pod), error(nil)
		if controller == nil {
			err = errNotListed
		}
		_, why := repair.CheckOwner(c, controller, err)
		for _, wanted := range c.Verdicts {
			if why.Cause == repair.None && o.After.Refusal() == "" {
				why = repair.CheckInjected(wanted.Preset, replacement)
			}
		}
		return why
	})
	r := Restart{RollOut: forecast.RollOut, Evicted: forecast.Evicted, Deleted: forecast.Deleted}
	switch why := forecast.Why; why.Cause {
	case repair.None:
	case repair.OwnerUnknown, repair.OwnerUnreadable:
		// The operator may be allowed what the user is not.
		r.Unknown = "its owner " + why.Objects[0] + " could not be read"
	default:
		r.Held = why.String()
	}
	if o.After.Refusal() != "" {
		return r.Refused()
	}
	return r
}
