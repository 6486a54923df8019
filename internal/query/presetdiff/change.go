package presetdiff

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/impact"
)

// A change is the presets of the files, and those of the cluster that they would join.
type change struct {
	edits  []*edit
	stored map[types.NamespacedName]v1.Preset
	// live has the presets in force by namespace and name, and the cluster's under "".
	live   map[string]map[string]*preset.Preset
	exempt sets.Set[string]
	// within has the namespaces whose presets were read. It is nil if all were.
	within        []string
	clusterHidden bool
}

// loadChange reads all namespaces' presets for a cluster preset, if the user may, and otherwise those of the files.
func (r *run) loadChange(ctx context.Context) (*change, error) {
	c := &change{stored: map[types.NamespacedName]v1.Preset{}, live: map[string]map[string]*preset.Preset{}, exempt: r.exemptNamespaces(ctx)}
	named := sets.New[string]()
	for _, e := range r.presets {
		named.Insert(e.Preset.Key().Namespace)
	}
	clusterWide := named.Has("")
	if clusterWide {
		named.Delete("").Insert(r.defaultNamespace)
	}
	if clusterWide || len(named) > fewNamespaces {
		if err := c.load(ctx, r.Client, ""); apierrors.IsForbidden(err) {
			c.within = sets.List(named)
		} else if err != nil {
			return nil, err
		}
	} else {
		c.within = sets.List(named)
	}
	for _, namespace := range c.within {
		if err := c.load(ctx, r.Client, namespace); err != nil {
			return nil, err
		}
		if c.clusterHidden {
			r.leaveOut("you may not list ClusterPodPresets, so what they add in %s and conflicts with them are left out", namespace)
		}
	}
	if clusterWide && c.clusterHidden {
		return nil, errors.New("you may not list ClusterPodPresets, so there is nothing to compare those of the files with")
	}
	for _, e := range r.presets {
		key := e.Preset.Key()
		e.stored = c.stored[key]
		e.Edit = impact.EditOf(e.Preset, e.stored, c.live[key.Namespace][key.Name], r.Now)
		c.edits = append(c.edits, &e)
		if c.exempt.Has(key.Namespace) {
			r.warn(e.source.Errorf("namespace %s is exempt from podsteward, so the preset has no effect", key.Namespace).Error())
		}
	}
	return c, nil
}

func (c *change) load(ctx context.Context, reader client.Reader, namespace string) error {
	loaded, err := catalog.Load(ctx, reader, namespace)
	if err != nil {
		return err
	}
	c.clusterHidden = loaded.ClusterHidden
	c.exempt.Insert(loaded.Catalog.Exempt()...)
	for _, object := range loaded.Objects {
		c.stored[client.ObjectKeyFromObject(object)] = object
	}
	for _, p := range loaded.Catalog.All() {
		key := p.Key()
		if c.live[key.Namespace] == nil {
			c.live[key.Namespace] = map[string]*preset.Preset{}
		}
		c.live[key.Namespace][key.Name] = p
	}
	return nil
}

// exemptNamespaces asks the webhook configuration, because no status says which they are before the first cluster preset.
func (r *run) exemptNamespaces(ctx context.Context) sets.Set[string] {
	const usualName = "podsteward"
	var config admissionv1.MutatingWebhookConfiguration
	if err := r.Client.Get(ctx, client.ObjectKey{Name: usualName}, &config); err != nil {
		return sets.New(usualName)
	}
	exempt := sets.New[string]()
	for _, entry := range config.Webhooks {
		// This entry is for all other namespaces.
		if strings.HasPrefix(entry.Name, "requires."+v1.GroupVersion.Group) && entry.NamespaceSelector != nil {
			for _, rule := range entry.NamespaceSelector.MatchExpressions {
				if rule.Key == corev1.LabelMetadataName && rule.Operator == metav1.LabelSelectorOpNotIn {
					exempt.Insert(rule.Values...)
				}
			}
		}
	}
	return exempt
}

func (c *change) changed() []*edit {
	return slices.DeleteFunc(slices.Clone(c.edits), func(e *edit) bool { return e.Action == impact.Unchanged })
}

// repairIsOff goes by the condition that every active preset has while repair is on. Without one, it is taken to be on.
func (c *change) repairIsOff() bool {
	active := slices.DeleteFunc(slices.Collect(maps.Values(c.stored)), func(object v1.Preset) bool {
		return catalog.StateOf(object) != v1.ReasonActive && catalog.StateOf(object) != v1.ReasonUnreachable
	})
	return len(active) > 0 && !slices.ContainsFunc(active, func(object v1.Preset) bool {
		return meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionRepairHalted) != nil
	})
}

// A namespace is one that a changed preset covers, before or after.
type namespace struct {
	name   string
	labels labels.Set
	impact.Proposal
}

// in returns nil for a namespace that the change does not reach.
func (c *change) in(name string, set labels.Set) *namespace {
	n := &namespace{name: name, labels: labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})}
	n.Changed = sets.New[preset.ID]()
	for _, scope := range []string{"", name} {
		for _, p := range c.live[scope] {
			if p.Covers(n.labels) {
				n.Live = append(n.Live, p)
			}
		}
	}
	n.Proposed = slices.Clone(n.Live)
	for _, e := range c.edits {
		at := slices.IndexFunc(n.Proposed, func(p *preset.Preset) bool { return p.Key() == e.Preset.Key() })
		covers := e.Preset.Covers(n.labels)
		if e.Action == impact.Unchanged || (at < 0 && !covers) {
			continue
		}
		n.Changed.Insert(e.Preset.ID)
		if at >= 0 {
			n.Proposed = slices.Delete(n.Proposed, at, at+1)
		}
		if covers {
			n.Proposed = append(n.Proposed, e.Preset)
		}
	}
	if len(n.Changed) == 0 || c.exempt.Has(name) {
		return nil
	}
	return n
}

// namespacesOf returns those that the change reaches, by name.
func (r *run) namespacesOf(ctx context.Context, c *change) (reached []*namespace, err error) {
	all, err := r.namespaceLabels(ctx, c)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if n := c.in(name, all[name]); n != nil {
			reached = append(reached, n)
		}
	}
	return reached, err
}

func (r *run) namespaceLabels(ctx context.Context, c *change) (map[string]labels.Set, error) {
	all, named, clusterWide := map[string]labels.Set{}, sets.New[string](), false
	for _, e := range c.changed() {
		named.Insert(e.Preset.Key().Namespace)
		clusterWide = clusterWide || e.Preset.ID.IsCluster()
	}
	if clusterWide && c.within == nil {
		blank := &metav1.PartialObjectMetadataList{}
		blank.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
		err := list.Each(ctx, r.Client, blank, func(n *metav1.PartialObjectMetadata) error { all[n.Name] = n.Labels; return nil })
		if !apierrors.IsForbidden(err) {
			return all, err
		}
	}
	if clusterWide {
		named.Delete("").Insert(r.defaultNamespace)
	}
	for name := range named {
		if clusterWide {
			r.leaveOut("you may not list all namespaces and their presets, so all but %s are left out", name)
		}
		switch set, err := (namespaces.Reader{Live: r.Client}).Labels(ctx, name); {
		case apierrors.IsNotFound(err):
			r.warn(fmt.Sprintf("namespace %s does not exist", name))
		case apierrors.IsForbidden(err):
			all[name] = nil
			r.leaveOut("you may not read the labels of %s, so presets that go by them are left out", name)
		case err != nil:
			return nil, err
		default:
			all[name] = set
		}
	}
	return all, nil
}
