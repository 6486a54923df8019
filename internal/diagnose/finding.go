package diagnose

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/share"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// DefaultStuckFor is how long a trouble must last for its pod to be stuck, unless the user says otherwise.
const DefaultStuckFor = 5 * time.Minute

// Finding is one pod's most likely cause. Its JSON is a public format. Its texts are printable and bounded.
type Finding struct {
	Namespace string `json:"namespace"`
	// Pod is empty for a workload whose pods are refused.
	Pod       string `json:"pod"`
	Container string `json:"container"`
	// Owner is the topmost controller as Kind/name, or empty.
	Owner string `json:"owner"`
	Node  string `json:"node,omitempty"`
	Cause Cause  `json:"cause"`
	// Reason is Kubernetes' own, such as CrashLoopBackOff.
	Reason string `json:"reason,omitempty"`
	// Message is the evidence that decided, in Kubernetes' own words where it has some.
	Message string      `json:"message"`
	Advice  string      `json:"advice"`
	Since   metav1.Time `json:"since"`
	// Evidence has what else bears on the cause.
	Evidence []string `json:"evidence,omitempty"`
	// Log has the container's last lines.
	Log []string `json:"log,omitempty"`

	// Slow means that nothing has failed: the pod is only taking its time.
	Slow bool `json:"-"`
	// NotBefore is the end of the time that the pod's own probes allow it.
	NotBefore time.Time `json:"-"`
	// Looping means that the container is being restarted over and over.
	Looping bool `json:"-"`
	// Retrying means that a pull which failed is being tried again. The status shows the failure until that has ended.
	Retrying bool `json:"-"`
	// Until is when the trouble has passed if nothing more happens, as for such a container while it runs.
	Until time.Time `json:"-"`
	// LogOf is the run whose log would tell more.
	LogOf Run `json:"-"`

	// networking outlasts a user's rule that renames the cause.
	networking Sign
}

// Run names one run of a container.
type Run int

// The runs that have logs.
const (
	NoRun Run = iota
	CurrentRun
	PreviousRun
)

// Due returns when the pod counts as stuck. Zero asks for faults at once; a pod that is only slow still gets the default.
func (f *Finding) Due(stuckFor time.Duration) time.Time {
	if stuckFor == 0 && f.Slow {
		stuckFor = DefaultStuckFor
	}
	return latest(f.Since.Add(stuckFor), f.NotBefore)
}

const maxEvidence = 5

// clean makes the texts fit to be shown and stored.
func (f *Finding) clean() *Finding {
	f.Message, f.Advice, f.Reason = display(f.Message), display(f.Advice), text.Bound(text.Printable(f.Reason), 128)
	var evidence []string
	for _, line := range f.Evidence {
		line = display(line)
		if line != "" && line != f.Message && !slices.Contains(evidence, line) && len(evidence) < maxEvidence {
			evidence = append(evidence, line)
		}
	}
	f.Evidence = evidence
	return f
}

func display(message string) string {
	return share.String(text.Abridge(text.Printable(strings.Join(strings.Fields(message), " ")), text.MaxMessage))
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
