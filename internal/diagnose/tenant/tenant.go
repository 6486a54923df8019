// Package tenant decides what the operator may tell a namespace of its roots, since it can read more than those who
// live there. It is pure.
//
// No text is checked for what it quotes. Each comes from a search that could see only the namespace and what has none
// (fence.go). If that search wanted more, a second one that sees everything says which the roots are.
package tenant

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Root is as much of one as a namespace may know. It has no Explains, so that it can outlast the troubles.
type Root struct {
	root.Root
	// Withheld means that it takes another namespace to explain. Its fix then only says how to learn more.
	Withheld bool

	// groups are the troubles that go back to it, and ran says that a container of theirs has run.
	groups []triage.GroupKey
	ran    bool
	// whole is as it was found with all rights.
	whole *root.Root
}

// Undisclosed returns all that is known of the root. It is only for those whom an admin has named, and never for a status or an Event.
func (r *Root) Undisclosed() *root.Root { return r.whole }

// HasRun reports whether a container that suffers from it has run, and so may be waiting for its next restart.
func (r *Root) HasRun() bool { return r.ran }

// Roots are those of one namespace, the most important first.
type Roots []*Root

// Find returns the roots of the troubles of a namespace.
func Find(source root.Source, q root.Question, namespace string) Roots {
	fence := &fence{source: source, namespace: namespace}
	within := root.Find(fence, q)
	if !fence.reached {
		return Disclose(namespace, within, within)
	}
	return Disclose(namespace, root.Find(source, q), within)
}

// Disclose takes the roots that were found with all rights, and those that were found within the namespace. It tells
// the whole of one only if both searches came to the same fix, and then in the words of the second.
func Disclose(namespace string, found, within []*root.Root) Roots {
	type fix struct {
		cause       root.Cause
		detail, fix string
		on          root.Object
	}
	fixOf := func(r *root.Root) fix { return fix{r.Cause, r.Detail, r.Fix, r.On} }
	own := map[fix]*root.Root{}
	for _, r := range slices.Backward(within) {
		own[fixOf(r)] = r
	}
	var roots Roots
	for _, r := range found {
		told, groups := &Root{whole: new(*r)}, sets.New[triage.GroupKey]()
		told.whole.Explains = nil
		for _, t := range r.Explains {
			if t.Namespace == namespace {
				groups.Insert(triage.Group{t}.Key())
				told.ran = told.ran || hasRun(t)
			}
		}
		// Most roots have one, and a set has room for eight.
		told.groups = groups.UnsortedList()
		failsCheck := slices.ContainsFunc(r.Affects, func(a root.Affected) bool {
			return a.Namespace == namespace && strings.HasPrefix(a.Object, checkPrefix)
		})
		if len(told.groups) == 0 && !failsCheck {
			continue
		}
		told.ran = told.ran || failsCheck
		same := own[fixOf(r)]
		if told.Withheld = same == nil || isForeign(r.Namespace, namespace); told.Withheld {
			told.Root = bare(*r, namespace)
		} else {
			told.Root = *same
		}
		told.Certainty, told.Explains = r.Certainty, nil
		told.Affects = slices.DeleteFunc(slices.Clone(r.Affects), func(a root.Affected) bool { return a.Namespace != namespace })
		roots = append(roots, told)
	}
	return roots
}

// bare keeps what root.Correct decides by, some of which only package root can see.
func bare(r root.Root, namespace string) root.Root {
	r.Detail, r.Field, r.Message, r.Evidence, r.Changed, r.Change = "", "", "", nil, "", root.Change{}
	r.Fix = "the details involve another namespace; run podsteward why -n " + text.Word(namespace) + ", or ask someone who may read more to run it"
	return r
}

// isForeign is false for what has no namespace.
func isForeign(namespace, own string) bool { return namespace != "" && namespace != own }
