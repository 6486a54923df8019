package repair

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/preset"
)

// Ledger is all that repair must remember. Later releases must go on reading its JSON.
type Ledger struct {
	// Removals has the times of those in the last minute.
	Removals  []time.Time          `json:"removals,omitempty"`
	Workloads map[types.UID]Record `json:"workloads,omitempty"`
	// Casualties are the workloads at which a reload has halted. Their Reloads store that.
	Casualties []types.UID `json:"-"`
}

// Record is the last action on a workload.
type Record struct {
	Workload corev1.ObjectReference `json:"workload"`
	Acted    time.Time              `json:"acted"`
	// Promised is the stamp that the replacement got in the dry run.
	Promised string `json:"promised"`
	// Newest is when the workload's newest pod had been created. Any later one is a replacement. It is the API server's
	// time, so our own clock does not matter.
	Newest time.Time `json:"newest"`
	// Removed is the pod that was removed, until its replacement has been seen to be injected.
	Removed types.UID `json:"removed,omitempty"`
	// Halts has a message for each preset that a replacement missed too.
	Halts   map[preset.ID]string `json:"halts,omitempty"`
	Rollout Rollout              `json:"rollout,omitzero"`
	// Retries is how often a halt may yet be resumed. The records of release 0.1.0 have none, so an upgrade resumes nothing.
	Retries int `json:"retries,omitempty"`
}

// Rollout is the record of one, which outlasts it for as long as pods are out of date. Something may take our
// annotation out of the template again, and that must not start a tug of war.
type Rollout struct {
	Stamp   string    `json:"stamp"`
	Started time.Time `json:"started"`
	// Generation is the workload's from before the change.
	Generation int64 `json:"generation"`
	// WasAvailable means that a failure to complete is the rollout's own fault.
	WasAvailable bool `json:"wasAvailable,omitempty"`
	// Settling is since when it has looked complete.
	Settling time.Time `json:"settling,omitzero"`
	Done     bool      `json:"done,omitempty"`
}

// DecodeLedger is the reverse of Encode. No text is an empty ledger.
func DecodeLedger(text string) (*Ledger, error) {
	l := &Ledger{}
	err := json.Unmarshal([]byte(cmp.Or(text, "{}")), l)
	if l.Workloads == nil {
		l.Workloads = map[types.UID]Record{}
	}
	return l, err
}

// Encode gives equal ledgers the same text.
func (l *Ledger) Encode() (string, error) {
	encoded, err := json.Marshal(l)
	return string(encoded), err
}

// Add records a confirmed action, which is to be taken only once the ledger has been stored.
func (l *Ledger) Add(w *Workload, d Decision, now time.Time) {
	last := l.Workloads[w.Ref.UID]
	r := Record{Workload: w.Ref, Acted: now.UTC(), Promised: d.Promised.String(), Newest: w.newest().UTC(), Rollout: last.Rollout}
	r.Retries = len(haltPauses)
	if len(last.Halts) > 0 {
		r.Retries = max(0, last.Retries-1)
	}
	if d.Kind == RollOut {
		r.Rollout = Rollout{
			Stamp: r.Promised, Started: r.Acted, Generation: w.Progress.generation,
			WasAvailable: (w.Progress.available && !d.Candidate.failing) || (last.RollingOut() && last.Rollout.WasAvailable),
		}
	} else {
		r.Removed = d.Candidate.UID
		l.Removals = append(slices.DeleteFunc(l.Removals, func(at time.Time) bool { return now.Sub(at) >= time.Minute }), r.Acted)
	}
	l.Workloads[w.Ref.UID] = r
}

// Halts returns, in order, a message for each workload in which repair has stopped for a preset.
func (l *Ledger) Halts(p *preset.Preset) (messages []string) {
	for _, r := range l.Workloads {
		if halt, promised := r.Halts[p.ID], preset.ParseStamp(r.Promised); halt != "" && (promised.Has(p) || promised.Has(p.LastGood())) && r.isNear(p) {
			messages = append(messages, r.describe()+": "+halt)
		}
	}
	slices.Sort(messages)
	return messages
}

func (l *Ledger) isFullFor(workload types.UID) bool {
	_, known := l.Workloads[workload]
	return !known && len(l.Workloads) >= maxRecords
}

// RollingOut reports whether a rollout of ours is under way.
func (r Record) RollingOut() bool { return r.Rollout.Stamp != "" && !r.Rollout.Done }

func (r Record) rolledOutFor(p *preset.Preset) bool {
	return preset.ParseStamp(r.Rollout.Stamp).RolledOut(p)
}

// isNear is needed because PodPresets of two namespaces can have one ID and one hash.
func (r Record) isNear(p *preset.Preset) bool {
	return p.ID.IsCluster() || r.Workload.Namespace == p.Key().Namespace
}

func (r Record) haltedFor(due []Candidate) bool {
	return slices.ContainsFunc(due, func(c Candidate) bool {
		return slices.ContainsFunc(c.Verdicts, func(v preset.Verdict) bool { return r.Halts[v.Preset.ID] != "" })
	})
}

// haltPauses are the waits before repair tries again. A dry run had passed before each miss, so it proves less each time.
var haltPauses = []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute}

// resumesAt is zero if a halt is for good.
func (r Record) resumesAt() time.Time {
	if r.Retries < 1 || r.Retries > len(haltPauses) {
		return time.Time{}
	}
	return r.Acted.Add(haltPauses[len(haltPauses)-r.Retries])
}

func (r Record) describe() string {
	return fmt.Sprintf("%s/%s in %s", r.Workload.Kind, r.Workload.Name, r.Workload.Namespace)
}
