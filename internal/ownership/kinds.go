package ownership

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is how a cluster serves one.
type Kind struct {
	// GroupVersionKind has the preferred version.
	schema.GroupVersionKind
	Versions   []string
	Namespaced bool
	// Collected means that the garbage collector follows the kind: it can be listed, watched and deleted.
	Collected bool
}

// Kinds is what a cluster serves, as far as that is known.
type Kinds struct {
	All []Kind
	// Known reports whether a kind that All lacks is sure not to be served.
	Known func(schema.GroupVersionKind) bool
}

var (
	errUnserved     = errors.New("the cluster does not serve it")
	errUndiscovered = errors.New("it is not known whether the cluster serves its kind")
)

// Resolve reads a reference's kind as the collector does, for which one in lower case is as good.
func (ks Kinds) Resolve(named schema.GroupVersionKind) (Kind, error) {
	for _, kind := range ks.All {
		if kind.Group == named.Group && (kind.Kind == named.Kind || strings.ToLower(kind.Kind) == named.Kind) && slices.Contains(kind.Versions, named.Version) {
			return kind, nil
		}
	}
	if !ks.Known(named) {
		return Kind{}, errUndiscovered
	}
	return Kind{}, errUnserved
}

// Like returns the kinds that a reference may have meant, those of its own group first.
func (ks Kinds) Like(named schema.GroupVersionKind) []Kind {
	var like []Kind
	for _, kind := range ks.All {
		if !strings.EqualFold(kind.Kind, named.Kind) {
			continue
		}
		like = append(like, kind)
		if kind.Group == named.Group {
			like[0], like[len(like)-1] = kind, like[0]
		}
	}
	return like
}

// Add notes that a version of a kind is served, and returns the kind.
func (ks *Kinds) Add(kind schema.GroupVersionKind, namespaced bool) *Kind {
	at := slices.IndexFunc(ks.All, func(k Kind) bool { return k.GroupKind() == kind.GroupKind() })
	if at < 0 {
		at, ks.All = len(ks.All), append(ks.All, Kind{GroupVersionKind: kind, Namespaced: namespaced})
	}
	k := &ks.All[at]
	if !slices.Contains(k.Versions, kind.Version) {
		k.Versions = append(k.Versions, kind.Version)
	}
	return k
}
