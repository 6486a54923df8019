package presetdiff

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/impact"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// Report is the output of podsteward presets diff. Its JSON is a public format.
type Report struct {
	Presets []Preset `json:"presets"`
	// Groups has the largest first.
	Groups   []Group  `json:"groups"`
	Summary  Summary  `json:"summary"`
	Warnings []string `json:"warnings,omitempty"`
}

// Preset is one of the files.
type Preset struct {
	Kind      string        `json:"kind"`
	Namespace string        `json:"namespace,omitempty"`
	Name      string        `json:"name"`
	Action    impact.Action `json:"action"`
	// Stages is set if a rollout would begin.
	Stages []int32 `json:"stages,omitempty"`
}

// Group is the workloads whose new pods would change alike.
type Group struct {
	impact.Effect
	Workloads []Workload `json:"workloads"`
}

// Workload is a built-in workload, or else the controller of some pods, or a pod without one.
type Workload struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	// Owner is its topmost controller, if it has one.
	Owner string `json:"owner,omitempty"`
	// Estimated means that it has no template, so its newest pod stands in.
	Estimated bool           `json:"estimated,omitempty"`
	Pods      int            `json:"pods"`
	Admission Admission      `json:"admission"`
	Restart   impact.Restart `json:"restart"`
	// FirstStageOf has the presets whose rollouts would begin with it.
	FirstStageOf []preset.ID `json:"firstStageOf,omitempty"`
}

// Admission says whether a workload's new pod would be admitted.
type Admission struct {
	Result Result  `json:"result"`
	By     Refuser `json:"by,omitempty"`
	Reason string  `json:"reason,omitempty"`
}

// Result is Refused only if today's pod is accepted.
type Result string

// The results.
const (
	Accepted  Result = "Accepted"
	Refused   Result = "Refused"
	Unchecked Result = "Unchecked"
)

// Refuser is who would refuse a pod.
type Refuser string

// The refusers.
const (
	ByPresets Refuser = "Presets"
	ByCluster Refuser = "Cluster"
)

// Summary counts workloads.
type Summary struct {
	// Examined has all in the namespaces that the change reaches, and Affected those in the groups.
	Examined    int `json:"examined"`
	Affected    int `json:"affected"`
	Conflicting int `json:"conflicting"`
	Refused     int `json:"refused"`
	Unchecked   int `json:"unchecked"`
	Restarted   int `json:"restarted"`
	// Incomplete means that something could not be read. The warnings say what.
	Incomplete bool `json:"incomplete"`
}

// Differs reports whether applying the files would change any preset.
func (r *Report) Differs() bool {
	return slices.ContainsFunc(r.Presets, func(p Preset) bool { return p.Action != impact.Unchanged })
}

// A subject is a workload under examination.
type subject struct {
	Workload
	outcome impact.Outcome

	// These are dropped once it has been assessed.
	pod     *corev1.Pod
	around  preset.Surroundings
	running repair.Workload
}

// isAffected holds also where only the repair policy changes, and pods that are out of date would now be replaced.
func (s *subject) isAffected() bool {
	return !s.outcome.IsZero() || s.outcome.Refusal != "" || s.Restart.Happens() || s.Restart.Unknown != ""
}

// groupAlike leaves out the workloads that are not affected, and keeps the order of the others.
func groupAlike(subjects []*subject) (groups [][]*subject) {
	index := map[string]int{}
	for _, one := range subjects {
		if !one.isAffected() {
			continue
		}
		key, _ := json.Marshal(one.outcome.Effect) // It holds only texts and flags.
		at, known := index[string(key)]
		if !known {
			at, index[string(key)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], one)
	}
	slices.SortStableFunc(groups, func(a, b []*subject) int { return len(b) - len(a) })
	return groups
}

func (r *run) report(edits []*edit, groups [][]*subject, examined int) *Report {
	report := &Report{Groups: []Group{}, Warnings: r.allWarnings(), Summary: Summary{Examined: examined, Incomplete: len(r.unread) > 0}}
	for _, e := range edits {
		key := e.Preset.Key()
		p := Preset{Kind: e.Preset.ID.Kind(), Namespace: key.Namespace, Name: key.Name, Action: e.Action}
		if e.Staged {
			p.Stages = e.Preset.Spec.Rollout.Stages
		}
		report.Presets = append(report.Presets, p)
	}
	for _, subjects := range groups {
		group := Group{Effect: subjects[0].outcome.Effect}
		for _, one := range subjects {
			group.Workloads = append(group.Workloads, one.Workload)
			report.Summary.add(group.Effect, one.Workload)
		}
		report.Groups = append(report.Groups, group)
	}
	return report
}

func (s *Summary) add(effect impact.Effect, w Workload) {
	s.Affected++
	if len(effect.Conflicts) > 0 {
		s.Conflicting++
	}
	if w.Restart.Happens() {
		s.Restarted++
	}
	switch w.Admission.Result {
	case Refused:
		s.Refused++
	case Unchecked:
		s.Unchecked++
	case Accepted:
	}
}
