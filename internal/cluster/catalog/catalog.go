// Package catalog keeps the cluster's presets in memory, compiled, and finds those that bear on a pod.
package catalog

import (
	"context"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/preset"
)

// Catalog holds the presets that are in force: not the invalid ones, nor those in exempt namespaces.
type Catalog struct {
	// Owners reads the ancestors of pods.
	Owners     *owners.Reader
	Namespaces namespaces.Reader

	exempt []string

	mu sync.RWMutex
	// byNamespace has the cluster presets under "". Its slices are replaced, never changed, so readers may keep them.
	byNamespace map[string][]*preset.Preset
}

// New returns an empty catalog, to be filled by Put. The cache may be nil.
func New(cached, live client.Reader, exempt []string) *Catalog {
	return &Catalog{
		Owners:      owners.NewReader(cached, live),
		Namespaces:  namespaces.Reader{Cached: cached, Live: live},
		exempt:      exempt,
		byNamespace: map[string][]*preset.Preset{},
	}
}

// IsExempt reports whether podsteward stays out of a namespace.
func (c *Catalog) IsExempt(namespace string) bool { return slices.Contains(c.exempt, namespace) }

// Exempt returns those namespaces.
func (c *Catalog) Exempt() []string { return slices.Clone(c.exempt) }

// Put adds a preset, replaces it, or takes it out if it is no longer in force.
func (c *Catalog) Put(object v1.Preset) {
	key := client.ObjectKeyFromObject(object)
	if c.IsExempt(key.Namespace) || object.GetDeletionTimestamp() != nil {
		c.Remove(key)
		return
	}
	// One that was stored while the operator was down may have failed its trial since.
	known, invalid := c.Get(key), StateOf(object) == v1.ReasonInvalid
	if known != nil && known.Is(object) && !invalid {
		return
	}
	// The status controller reports what is wrong with a preset that does not compile.
	if compiled, _ := preset.Compile(object); compiled != nil && !invalid {
		c.replace(key, compiled.Staged(known))
	} else {
		c.replace(key, preset.InPlaceOf(object))
	}
}

// Remove takes a preset out.
func (c *Catalog) Remove(key types.NamespacedName) { c.replace(key, nil) }

func (c *Catalog) replace(key types.NamespacedName, p *preset.Preset) {
	c.mu.Lock()
	defer c.mu.Unlock()
	presets := slices.DeleteFunc(slices.Clone(c.byNamespace[key.Namespace]), func(p *preset.Preset) bool {
		return p.Object.GetName() == key.Name
	})
	if p != nil {
		presets = append(presets, p)
	}
	c.byNamespace[key.Namespace] = presets
	if len(presets) == 0 {
		delete(c.byNamespace, key.Namespace)
	}
}

// in returns the presets of one namespace, or the cluster presets for "". The caller must not change the slice.
func (c *Catalog) in(namespace string) []*preset.Preset {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byNamespace[namespace]
}

// Near returns the presets of a namespace and all cluster presets, without a lookup to see which of those cover it.
func (c *Catalog) Near(namespace string) []*preset.Preset {
	if c.IsExempt(namespace) {
		return nil
	}
	return slices.Concat(c.in(""), c.in(namespace))
}

// Get returns a preset, or nil if it is not in force.
func (c *Catalog) Get(key types.NamespacedName) *preset.Preset {
	for _, p := range c.in(key.Namespace) {
		if p.Object.GetName() == key.Name {
			return p
		}
	}
	return nil
}

// All returns every preset.
func (c *Catalog) All() []*preset.Preset {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Concat(slices.Collect(maps.Values(c.byNamespace))...)
}

// Covering returns the presets that cover a namespace, and as many of its labels as they need.
func (c *Catalog) Covering(ctx context.Context, namespace string) ([]*preset.Preset, labels.Set, error) {
	set := labels.Set{corev1.LabelMetadataName: namespace}
	if c.IsExempt(namespace) {
		return nil, set, nil
	}
	cluster, own := c.in(""), c.in(namespace)
	if len(cluster) == 0 && !slices.ContainsFunc(own, (*preset.Preset).CopiesNamespaceLabels) {
		return own, set, nil
	}
	set, err := c.Namespaces.Labels(ctx, namespace)
	if err != nil {
		return nil, nil, err
	}
	covering := slices.DeleteFunc(slices.Clone(cluster), func(p *preset.Preset) bool { return !p.Covers(set) })
	return append(covering, own...), set, nil
}

// CoveredBy returns the labels of the namespaces that a preset covers. It needs the cache.
func (c *Catalog) CoveredBy(ctx context.Context, p *preset.Preset) ([]labels.Set, error) {
	if !p.ID.IsCluster() {
		namespace, err := c.Namespaces.Labels(ctx, p.Key().Namespace)
		return []labels.Set{namespace}, err
	}
	namespaces := &metav1.PartialObjectMetadataList{}
	namespaces.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	err := c.Namespaces.Cached.List(ctx, namespaces)
	var covered []labels.Set
	for _, namespace := range namespaces.Items {
		if p.Covers(namespace.Labels) && !c.IsExempt(namespace.Name) {
			covered = append(covered, namespace.Labels)
		}
	}
	return covered, err
}

// For returns the inputs of preset.Apply and preset.Judge for a pod.
func (c *Catalog) For(ctx context.Context, pod *metav1.ObjectMeta) ([]*preset.Preset, preset.Surroundings, error) {
	presets, namespace, err := c.Covering(ctx, pod.Namespace)
	around := preset.Surroundings{Namespace: namespace}
	if preset.NeedAncestors(presets) {
		around.Ancestors = c.Owners.Of(ctx, pod)
	}
	return presets, around, err
}
