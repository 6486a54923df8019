package root

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// Presence says whether an object exists.
type Presence int

// An object is Unknown if it may not be read, or a dump did not save its kind.
const (
	Unknown Presence = iota
	Present
	Absent
)

// Log names the log of one run of a container.
type Log struct {
	Namespace, Pod, Container string
	Previous                  bool
}

// Source is a cluster or a dump. It warns by itself of what it cannot read. A namespace of "" is all of them, or none
// for a kind that has none.
type Source interface {
	// Namespace returns all pods of one, or nil if they cannot be read.
	Namespace(name string) *triage.Evidence
	Namespaces() []string
	// Get fills a typed object, or an unstructured one that has its kind set. A Secret has its keys, but no values.
	Get(namespace, name string, into scheme.Object) Presence
	// List visits the objects that are like the given one, and Listed says whether that was all of them.
	List(namespace string, like scheme.Object, visit func(scheme.Object))
	Listed(namespace string, like scheme.Object) bool
	// Custom returns the custom resources of one namespace, or those that have none.
	Custom(namespace string) []*unstructured.Unstructured
	Events(namespace, kind, name string) []*event.Event
	// Logs returns the last lines of each, or none for one that cannot be read.
	Logs(logs ...Log) [][]string
}

// Question says where to start.
type Question struct {
	Now time.Time
	// Saved means that Now is only the newest time in a dump.
	Saved    bool
	StuckFor time.Duration
	// Eager asks for what has only just happened, too, even if no harm shows yet.
	Eager bool
	// Stuck are the troubles that are due. Young ones have roots only where something else proves a fault.
	Stuck, Young []*triage.Trouble
	// Checks are failing ones to explain, besides those that a search finds.
	Checks []*v1.SyntheticCheck
	// Search has the namespaces in which to look for what fails though no pod is stuck, and Everywhere says that they are all.
	Search     []string
	Everywhere bool
	// Selects narrows that search to some pods. It may be nil.
	Selects func(*kubepod.Pod) bool
}
