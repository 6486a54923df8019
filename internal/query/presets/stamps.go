package presets

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/preset"
)

// Leftover is a pod that still has what a preset injected, and whose replacement would not get it.
type Leftover struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Workload  string         `json:"workload"`
	Preset    preset.ID      `json:"preset"`
	Reason    LeftoverReason `json:"reason"`
}

// LeftoverReason says what became of the preset.
type LeftoverReason string

// The reasons.
const (
	Deleted     LeftoverReason = "Deleted"
	NotSelected LeftoverReason = "NotSelected"
)

// Hidden is a ClusterPodPreset that the user may not read.
type Hidden struct {
	Name string `json:"name"`
	// Covers says whether it covers the namespace. It is nil if the operator did not say.
	Covers *bool `json:"covers,omitempty"`
	// Pods counts those that have some version of it.
	Pods int `json:"pods"`
}

// AskCovering has the operator name the ClusterPodPresets that cover a namespace.
type AskCovering func(ctx context.Context, namespace string) admission.Covering

// Survey is List with what only the pods' stamps and the operator can tell: the leftovers, and the hidden presets.
// It reads the pods even if there is no preset.
func Survey(ctx context.Context, reader client.Reader, namespace string, ask AskCovering) (Report, error) {
	s := newLister(reader)
	s.stamped = map[string]int{}
	if err := s.loadPresets(ctx, namespace); err != nil {
		return s.Report, err
	}
	if err := s.countPods(ctx, namespace); apierrors.IsForbidden(err) && len(s.Items) == 0 {
		s.warn("you may not list pods, so those that have a deleted preset are left out")
	} else if err != nil {
		return s.Report, err
	}
	if s.clusterHidden {
		var covering admission.Covering
		if namespace != "" {
			covering = ask(ctx, namespace)
		}
		if !covering.Complete {
			s.warn("the operator did not name the ClusterPodPresets that cover the namespace, so only those that pods have are shown. " +
				"It names them to those who may create PodPresets there")
		}
		s.Hidden = hiddenOf(covering, s.stamped)
	}
	err := s.confirmDeletions(ctx, namespace)
	return s.Report, err
}

func keyOf(id preset.ID, namespace string) types.NamespacedName {
	if name, isCluster := strings.CutPrefix(string(id), "cluster/"); isCluster {
		return types.NamespacedName{Name: name}
	}
	return types.NamespacedName{Namespace: namespace, Name: string(id)}
}

// readStamp takes the presets that cover the pod's namespace, and the verdicts of those that select it.
func (s *lister) readStamp(ctx context.Context, pod *corev1.Pod, presets []*preset.Preset, verdicts []preset.Verdict, around preset.Surroundings) {
	for _, id := range slices.Sorted(maps.Keys(preset.ReadStamp(pod.Annotations))) {
		key, reason := keyOf(id, pod.Namespace), NotSelected
		switch p := s.catalog.Get(key); {
		case id.IsCluster() && s.clusterHidden:
			s.stamped[key.Name]++
			continue
		case !s.stored.Has(key):
			reason = Deleted
		// One that is not in force says so in its state.
		case p == nil, slices.ContainsFunc(verdicts, func(v preset.Verdict) bool { return v.Preset.ID == id }), p.UnknownOwner(&pod.ObjectMeta, around) != nil:
			continue
		// A label that a preset added may be all that puts the pod outside the selector.
		case slices.ContainsFunc(preset.Apply(pod, presets, around).Selected, func(p *preset.Preset) bool { return p.ID == id }):
			continue
		}
		s.Leftovers = append(s.Leftovers, Leftover{
			Namespace: pod.Namespace, Name: pod.Name, Preset: id, Reason: reason,
			Workload: s.catalog.Owners.Of(ctx, &pod.ObjectMeta).WorkloadName(&pod.ObjectMeta),
		})
	}
}

// confirmDeletions drops the pods of a preset that was created after the presets were listed.
func (s *lister) confirmDeletions(ctx context.Context, namespace string) error {
	if !slices.ContainsFunc(s.Leftovers, func(l Leftover) bool { return l.Reason == Deleted }) {
		return nil
	}
	again, err := catalog.Load(ctx, s.reader, namespace)
	s.noteStored(again.Objects)
	s.Leftovers = slices.DeleteFunc(s.Leftovers, func(l Leftover) bool { return l.Reason == Deleted && s.stored.Has(keyOf(l.Preset, l.Namespace)) })
	return err
}

func (s *lister) noteStored(objects []v1.Preset) {
	for _, object := range objects {
		s.stored.Insert(client.ObjectKeyFromObject(object))
	}
}

// hiddenOf joins the operator's answer with the number of pods that have each preset.
func hiddenOf(covering admission.Covering, stamped map[string]int) (hidden []Hidden) {
	for _, name := range sets.List(sets.KeySet(stamped).Insert(covering.Names...)) {
		one := Hidden{Name: name, Pods: stamped[name]}
		if named := slices.Contains(covering.Names, name); named || covering.Complete {
			one.Covers = &named
		}
		hidden = append(hidden, one)
	}
	return hidden
}
