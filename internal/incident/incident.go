// Package incident decides what people are told, and when. It is pure.
//
// Each job's troubles are sightings (roots.go, jobs.go). The ledger turns those into incidents, which open once and end
// once (next.go), and keeps a notice of each step until every receiver has it (queue.go).
package incident

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Type is the job that an incident comes from.
type Type string

// The types.
const (
	Root    Type = "Root"
	Check   Type = "Check"
	Rollout Type = "Rollout"
	Preset  Type = "Preset"
	Repair  Type = "Repair"
	Reload  Type = "Reload"
	// Overflow stands for all that there was no room for.
	Overflow Type = "Overflow"
)

// Severity is in Prometheus' words.
type Severity string

// The severities. Critical means that something is down: a workload has no pod that is well, or a check fails.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
)

// Incident is one thing to fix. Its JSON is stored, and is a public format.
type Incident struct {
	// ID is the same whenever this object has this cause.
	ID string `json:"id"`
	// These are for routing. None changes while the incident is open, except that a warning may become critical.
	Type      Type              `json:"type"`
	Cause     string            `json:"cause"`
	Severity  Severity          `json:"severity"`
	Namespace string            `json:"namespace,omitempty"`
	Object    string            `json:"object"`
	Workload  string            `json:"workload,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`

	Details
	Affects []v1.AffectedWorkload `json:"affects,omitempty"`
	// Since is when it was opened.
	Since time.Time `json:"since"`
}

// Details are an incident's words, which follow what is known.
type Details struct {
	Message   string `json:"message"`
	Fix       string `json:"fix"`
	Certainty string `json:"certainty,omitempty"`
	Changed   string `json:"changed,omitempty"`
	Command   string `json:"command"`
	// Evidence is left out unless lines of logs are asked for.
	Evidence []string `json:"evidence,omitempty"`
}

func (d Details) withoutLogs() Details {
	d.Message, d.Evidence = text.WithoutLog(d.Message), nil
	return d
}

// A Sighting is an incident as a job sees it now.
type Sighting struct {
	Incident
	// Wait is how long it must last to be opened, if that is longer than usual.
	Wait time.Duration
	// Aftermath marks a root that may only be left over from another, since its pods are starting or have yet to be restarted.
	Aftermath bool
	// Silenced ends the incident at once, and opens none.
	Silenced bool
	// Own has the labels of the object, where those are known without asking.
	Own map[string]string
}

func sighting(kind Type, cause, namespace, object string, details Details) Sighting {
	return Sighting{Incident: Incident{
		ID: idOf(cause, namespace, object), Type: kind, Cause: cause, Severity: Warning, Namespace: namespace, Object: object, Details: details,
	}}
}

func idOf(cause, namespace, object string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{cause, namespace, object})))
}

// Summary is one line.
func (i *Incident) Summary() string {
	if i.Namespace == "" {
		return i.Cause + " on " + i.Object
	}
	return i.Cause + " on " + i.Object + " in " + i.Namespace
}

// BearsOn reports whether it is in a namespace or affects that. Any does for "".
func (i *Incident) BearsOn(namespace string) bool {
	return namespace == "" || i.Namespace == namespace || slices.ContainsFunc(i.Affects, func(a v1.AffectedWorkload) bool { return a.Namespace == namespace })
}

// Pods counts those that suffer.
func (i *Incident) Pods() (pods int) {
	for _, a := range i.Affects {
		pods += int(a.Pods)
	}
	return pods
}

// Whom counts the workloads that suffer, and names the first few. It is empty if there are none.
func (i *Incident) Whom() string {
	names := make([]string, len(i.Affects))
	for n, a := range i.Affects {
		if names[n] = a.Object; a.Namespace != i.Namespace {
			names[n] += " in " + a.Namespace
		}
	}
	switch {
	case i.Pods() == 0, len(names) == 1 && strings.HasPrefix(names[0], "Pod/"):
		return text.Some(names, 5)
	case len(names) == 1:
		return text.Count(i.Pods(), "pod") + " of " + names[0]
	}
	return fmt.Sprintf("%s of %s: %s", text.Count(i.Pods(), "pod"), text.Count(len(names), "workload"), text.Some(names, 5))
}

// Page returns the path at which podsteward ui shows it.
func (i *Incident) Page() string {
	if i.Type != Root {
		return "/?namespace=" + i.Namespace + "#" + Anchor(i.Namespace, cmp.Or(i.Workload, i.Object), i.Type)
	}
	// A root is found from where it hurts.
	scope := i.Namespace
	if len(i.Affects) > 0 {
		scope = i.Affects[0].Namespace
	}
	if slices.ContainsFunc(i.Affects, func(a v1.AffectedWorkload) bool { return a.Namespace != scope }) {
		scope = ""
	}
	return RootPath(i.Cause, i.Namespace, i.Object) + "?namespace=" + scope
}

// NoNamespace stands in a path for that of an object which has none.
const NoNamespace = "-"

// RootPath returns the address of a root on the page.
func RootPath(cause, namespace, object string) string {
	kind, name, _ := strings.Cut(object, "/")
	return "/roots/" + url.PathEscape(cause) + "/" + cmp.Or(namespace, NoNamespace) + "/" + url.PathEscape(kind) + "/" + url.PathEscape(name)
}

// Anchor returns the ID that a check, rollout, preset or reload has on the page.
func Anchor(namespace, object string, kind Type) string {
	if kind == Repair {
		kind = Preset
	}
	return strings.ToLower(string(kind)) + "/" + cmp.Or(namespace, NoNamespace) + "/" + object
}

// in returns the flag of a command.
func in(namespace string) string {
	if namespace == "" {
		return " -A"
	}
	return " -n " + namespace
}

// argument names Kind/name in a command.
func argument(object string) string {
	kind, name, _ := strings.Cut(object, "/")
	return text.Word(strings.ToLower(kind) + "/" + name)
}
