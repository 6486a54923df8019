package resident

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

const (
	// Path is below the URL for reports. It takes a Message and answers with Orders.
	Path = "/resident"
	// MaxReports is the most in one message.
	MaxReports = 25
	// MaxMessage is in bytes, and has room for those.
	MaxMessage = 8 << 20
	// maxAhead is how far a node's clock may be. A result from further in the future would never get stale.
	maxAhead = time.Minute
)

// Message is a runner's. It sends one every few seconds, most of them with no reports.
type Message struct {
	// Revision is that of the orders which it has.
	Revision string   `json:"revision"`
	Reports  []Report `json:"reports,omitempty"`
}

// Report has the runs of one check, the oldest first.
type Report struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
	Runs []Run     `json:"runs"`
}

// Run is one that has ended.
type Run struct {
	Start    metav1.MicroTime `json:"start"`
	Duration time.Duration    `json:"duration"`
	// Request is the one that it answers, if any.
	Request string `json:"request,omitempty"`
	check.Result
}

// Orders are the operator's answer. They have no assignments if the runner has that revision already.
type Orders struct {
	Revision    string       `json:"revision"`
	Assignments []Assignment `json:"assignments,omitempty"`
}

// Assignment is a check as its runner needs it.
type Assignment struct {
	Name       string                `json:"name"`
	UID        types.UID             `json:"uid"`
	Generation int64                 `json:"generation"`
	Spec       v1.SyntheticCheckSpec `json:"spec"`
	// Due is when a runner that has not run the check yet should, or zero for never.
	Due     time.Time `json:"due,omitzero"`
	Request string    `json:"request,omitempty"`
}

// OrdersFor takes the checks with a runner's key, and the revision that it has.
func OrdersFor(checks []v1.SyntheticCheck, revision string, now time.Time) Orders {
	type version struct {
		UID        types.UID
		Generation int64
		Request    string
		check      *v1.SyntheticCheck
	}
	var versions []version
	for i := range checks {
		// One that has just changed its runner ends the run in its own pod first.
		if c := &checks[i]; c.Status.Active == nil {
			versions = append(versions, version{c.UID, c.Generation, check.OpenRequest(c), c})
		}
	}
	slices.SortFunc(versions, func(a, b version) int { return cmp.Compare(a.UID, b.UID) })
	orders := Orders{Revision: hash(versions)}
	if orders.Revision == revision {
		return orders
	}
	for _, v := range versions {
		a := Assignment{Name: v.check.Name, UID: v.UID, Generation: v.Generation, Spec: v.check.Spec, Request: v.Request}
		due := v.check.Status.NextRunTime
		if v.check.Status.ObservedGeneration != v.Generation {
			// An invalid one has no time.
			due, _ = check.NextRun(v.check, now)
		}
		if a.Spec.Suspend = due == nil; due != nil {
			a.Due = due.Time
		}
		orders.Assignments = append(orders.Assignments, a)
	}
	return orders
}

// Sender is the pod that a report is from.
type Sender struct{ Key, Pod, Node, UUID string }

// Record adds the runs that are new to a check, if the sender is still its runner.
func Record(c *v1.SyntheticCheck, from Sender, report Report, now time.Time) {
	status, recorded := &c.Status, false
	if c.UID != report.UID || Key(c) != from.Key || status.Active != nil {
		return
	}
	for _, r := range report.Runs {
		answers := r.Request != "" && r.Request != status.LastRequest && r.Request == c.Annotations[v1.RunRequestAnnotation]
		isNew := status.Runner.LastStart == nil || r.Start.After(status.Runner.LastStart.Time)
		if r.Start.Unix() <= 0 || r.Start.After(now.Add(maxAhead)) || (!isNew && !answers) {
			continue
		}
		if isNew {
			status.Runner.LastStart = &r.Start
		}
		status.RunCount, recorded = status.RunCount+1, true
		// Uptime is counted up to a run's end, and would stand still until then.
		r.Duration = min(max(r.Duration, 0), now.Add(maxAhead).Sub(r.Start.Time))
		run := &v1.CheckRun{
			Number: status.RunCount, StartTime: metav1.NewTime(r.Start.Truncate(time.Second)), Duration: metav1.Duration{Duration: r.Duration},
			Pod: from.Pod, Node: from.Node, Requested: answers,
		}
		if answers {
			status.LastRequest = r.Request
		}
		r.Fit(from.UUID).Into(run)
		check.Record(c, run, now)
	}
	if recorded {
		status.Runner.Fault = nil
		check.Plan(c, true, now)
	}
}
