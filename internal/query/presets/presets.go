// Package presets finds out which pods have their presets, with a user's own credentials.
package presets

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/list"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/coverage"
)

// Report is the output of podsteward presets. Its JSON is a public format.
type Report struct {
	Items []*Preset `json:"items"`
	// Leftovers and Hidden are filled in by Survey alone.
	Leftovers []Leftover `json:"leftovers,omitempty"`
	Hidden    []Hidden   `json:"hidden,omitempty"`
	// Warnings say what could not be read, and so what is missing; and which presets break pods or have halted.
	Warnings []string `json:"warnings,omitempty"`
}

// Preset is one preset and its pods in the namespaces that were asked for.
type Preset struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// State is the reason of the Ready condition, or Pending if the operator has not seen the preset as it is now.
	State        string    `json:"state"`
	Required     bool      `json:"required"`
	Repair       v1.Repair `json:"repair"`
	RepairHalted string    `json:"repairHalted,omitempty"`
	// BreaksPods has the message of that condition, while it is true.
	BreaksPods string `json:"breaksPods,omitempty"`
	// Rollout is set until a staged rollout is complete.
	Rollout    *Rollout     `json:"rollout,omitempty"`
	Pods       v1.PodCounts `json:"pods"`
	NotCurrent []Pod        `json:"behind"`

	coverage coverage.Result
}

// Rollout is one that is under way or has stopped.
type Rollout struct {
	Phase v1.PresetRolloutPhase `json:"phase"`
	Stage int32                 `json:"stage,omitempty"`
	// Stages are the shares of the workloads, in percent.
	Stages []int32 `json:"stages,omitempty"`
	// Message is that of the condition RolledOut.
	Message string `json:"message"`
	// Root is what it was halted for.
	Root *v1.Root `json:"root,omitempty"`
}

// HasHalted reports whether the preset's rollout stopped because it broke pods.
func (p *Preset) HasHalted() bool { return p.Rollout != nil && p.Rollout.Phase == v1.PresetHalted }

// Pod is a pod that is out of date or has a conflict.
type Pod struct {
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Workload  string          `json:"workload"`
	State     preset.PodState `json:"state"`
	Ready     bool            `json:"ready"`
	Conflicts []string        `json:"conflicts,omitempty"`
}

type lister struct {
	Report
	reader  client.Reader
	catalog *catalog.Catalog
	byKey   map[types.NamespacedName]*Preset
	// stored has all presets, in force or not.
	stored        sets.Set[types.NamespacedName]
	clusterHidden bool
	// stamped counts the pods of each hidden preset. It is nil unless stamps are to be read.
	stamped map[string]int
}

func newLister(reader client.Reader) *lister {
	return &lister{reader: reader, byKey: map[types.NamespacedName]*Preset{}, stored: sets.New[types.NamespacedName](), Report: Report{Items: []*Preset{}}}
}

// List looks at one namespace, or all for "".
func List(ctx context.Context, reader client.Reader, namespace string) (Report, error) {
	s := newLister(reader)
	if err := s.loadPresets(ctx, namespace); err != nil || len(s.Items) == 0 {
		return s.Report, err
	}
	err := s.countPods(ctx, namespace)
	return s.Report, err
}

func (s *lister) countPods(ctx context.Context, namespace string) error {
	err := list.Each(ctx, s.reader, &corev1.PodList{}, func(pod *corev1.Pod) error { return s.count(ctx, pod) }, client.InNamespace(namespace))
	for _, item := range s.Items {
		s.summarize(ctx, item)
	}
	return err
}

func (s *lister) loadPresets(ctx context.Context, namespace string) error {
	loaded, err := catalog.Load(ctx, s.reader, namespace)
	if err != nil {
		return err
	}
	s.catalog, s.Warnings, s.clusterHidden = loaded.Catalog, loaded.Warnings, loaded.ClusterHidden
	s.noteStored(loaded.Objects)
	var covering []*preset.Preset
	if namespace != "" {
		if covering, _, err = s.catalog.Covering(ctx, namespace); err != nil {
			return err
		}
	}
	for _, object := range loaded.Objects {
		id := preset.IDOf(object)
		if namespace == "" || !id.IsCluster() || slices.ContainsFunc(covering, func(p *preset.Preset) bool { return p.ID == id }) {
			s.add(object)
		}
	}
	return nil
}

func (s *lister) add(object v1.Preset) {
	spec := object.PresetSpec()
	item := &Preset{
		Kind: preset.IDOf(object).Kind(), Namespace: object.GetNamespace(), Name: object.GetName(),
		State: catalog.StateOf(object), Required: spec.Required, Repair: spec.Repair, NotCurrent: []Pod{},
	}
	if halted := meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionRepairHalted); halted != nil && halted.Status == metav1.ConditionTrue {
		item.RepairHalted = halted.Message
	}
	if breaks := meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionBreaksPods); breaks != nil && breaks.Status == metav1.ConditionTrue {
		item.BreaksPods = text.Message(breaks.Message)
		s.warn(preset.IDOf(object).Describe() + " breaks pods. " + item.BreaksPods)
	}
	item.Rollout = rolloutOf(spec, object.PresetStatus())
	if item.HasHalted() {
		s.warn("the rollout of " + preset.IDOf(object).Describe() + " has halted")
	}
	s.Items, s.byKey[client.ObjectKeyFromObject(object)] = append(s.Items, item), item
}

func rolloutOf(spec *v1.PodPresetSpec, status *v1.PresetStatus) *Rollout {
	if status.Rollout == nil || status.Rollout.Phase == v1.PresetComplete {
		return nil
	}
	rollout := &Rollout{Phase: status.Rollout.Phase, Stage: status.Rollout.Stage, Root: status.Rollout.Root}
	if spec.Rollout != nil {
		rollout.Stages = spec.Rollout.Stages
	}
	if rolledOut := meta.FindStatusCondition(status.Conditions, v1.ConditionRolledOut); rolledOut != nil {
		rollout.Message = text.Message(rolledOut.Message)
	}
	return rollout
}

func (s *lister) count(ctx context.Context, pod *corev1.Pod) error {
	slim := kubepod.Slim(pod)
	if !slim.Active() {
		return nil
	}
	presets, around, err := s.catalog.For(ctx, &pod.ObjectMeta)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	for _, p := range presets {
		if unknown := p.UnknownOwner(&pod.ObjectMeta, around); unknown != nil {
			s.warn(fmt.Sprintf("pods that %s may select in %s are left out, because %v", p.ID.Describe(), pod.Namespace, unknown))
		}
	}
	verdicts := preset.Judge(pod, presets, around)
	if s.stamped != nil {
		s.readStamp(ctx, pod, presets, verdicts, around)
	}
	for _, verdict := range verdicts {
		if item := s.byKey[verdict.Preset.Key()]; item != nil {
			item.coverage.Add(slim, verdict)
		}
	}
	return nil
}

func (s *lister) summarize(ctx context.Context, item *Preset) {
	for _, pod := range item.coverage.Pods {
		if !pod.Settled() {
			item.NotCurrent = append(item.NotCurrent, Pod{
				Namespace: pod.Namespace, Name: pod.Name, Workload: s.catalog.Owners.Of(ctx, &pod.ObjectMeta).WorkloadName(&pod.ObjectMeta),
				State: pod.State, Ready: pod.Health.Ready, Conflicts: pod.Conflicts.Messages(),
			})
		}
	}
	item.Pods, item.coverage = item.coverage.Counts, coverage.Result{}
}

func (s *lister) warn(warning string) {
	if !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}
