// Package stages finds out whether a preset's new content is why the pods of a workload fail, or are refused.
package stages

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/repair"
	"github.com/podsteward/podsteward/internal/preset/rollout"
)

const maxLogs = 10

// Examiner looks into the workloads of one rollout that is in progress.
type Examiner struct {
	Live    client.Reader
	Catalog *catalog.Catalog
	// Lines is nil unless an admin has allowed logs.
	Lines  evidence.Lines
	Preset *preset.Preset
	State  *v1.PresetRolloutStatus
}

// Blame returns the root that the new content has brought to a workload's troubled pods, or else why that is in doubt.
// It has neither while it is too early to tell. What may not be read is gone without: to halt is the safe way to err.
func (e *Examiner) Blame(ctx context.Context, w *rollout.Workload, now time.Time) (*v1.Root, rollout.Doubt, error) {
	snapshot, err := evidence.Read(ctx, evidence.Scope{Reader: e.Live, Namespace: w.Ref.Namespace})
	if err != nil {
		return nil, rollout.Doubt{}, err
	}
	gathered, err := snapshot.Gather(ctx, now)
	if err != nil {
		return nil, rollout.Doubt{}, err
	}
	troubles := gathered[0].Troubles()
	q := root.Question{Now: now, StuckFor: root.FaultLasts, Stuck: troublesOf(troubles, w.New)}
	if len(q.Stuck) == 0 {
		return nil, rollout.Doubt{}, nil
	}
	change, err := e.change(ctx, w, q.Stuck[0].Subject)
	if err != nil {
		return nil, rollout.Doubt{}, err
	}
	change.Old = troublesOf(troubles, w.Old)
	cluster := snapshot.Cluster(ctx, gathered, evidence.Options{NoSecrets: true, MaxLogs: maxLogs, Lines: e.Lines})
	blame := root.Brought(cluster, q, change)
	if blame.Own == nil {
		return nil, rollout.Doubt{Why: blame.Doubt, Unrelated: blame.Unrelated}, ctx.Err()
	}
	q.Stuck = blame.Own
	return e.rootOf(w, blame, tenant.Find(cluster, q, w.Ref.Namespace).Stored()), rollout.Doubt{}, nil
}

func troublesOf(all []*triage.Trouble, pods []*kubepod.Pod) []*triage.Trouble {
	return slices.DeleteFunc(slices.Clone(all), func(t *triage.Trouble) bool {
		return t.Subject == nil || t.Replaced || t.Subject.DeletionTimestamp != nil ||
			!slices.ContainsFunc(pods, func(pod *kubepod.Pod) bool { return pod.UID == t.Subject.UID })
	})
}

// change works out what a pod would be with either content.
func (e *Examiner) change(ctx context.Context, w *rollout.Workload, failing *kubepod.Pod) (root.PresetChange, error) {
	change := root.PresetChange{
		Since: e.State.StartTime.Time, FailedBefore: rollout.FailedBefore(e.State, w), Established: w.Serves(), StartsIn: w.StartsIn(),
	}
	presets, around, err := e.Catalog.For(ctx, &failing.ObjectMeta)
	if err != nil {
		return change, err
	}
	declared := outline(failing, presets, around)
	if ref := metav1.GetControllerOfNoCopy(failing); ref != nil && workload.IsBuiltIn(owner.KindOf(*ref)) {
		controller, err := workloads.GetTemplate(ctx, e.Live, owner.In(*ref, failing.Namespace))
		if err != nil {
			return change, err
		}
		declared = replacement(controller, failing)
		change.Established = change.Established || controller.CreationTimestamp.Before(e.State.StartTime)
	}
	with := func(version *preset.Preset) *corev1.PodSpec {
		chosen := append(slices.DeleteFunc(slices.Clone(presets), func(p *preset.Preset) bool { return p.ID == version.ID }), version)
		spec := preset.Apply(declared, chosen, around).Pod.Spec
		spec.ReadinessGates = declared.Spec.ReadinessGates
		return &spec
	}
	change.Declared, change.Before, change.After = &declared.Spec, with(e.Preset.LastGood()), with(e.Preset)
	return change, nil
}

// outline stands in for the template of a pod that has none to read: it has the names of the pod's own containers.
func outline(pod *kubepod.Pod, presets []*preset.Preset, around preset.Surroundings) *corev1.Pod {
	bare := &corev1.Pod{ObjectMeta: *pod.DeepCopy()}
	delete(bare.Annotations, v1.PresetsAnnotation)
	delete(bare.Annotations, v1.ConflictsAnnotation)
	added := preset.Apply(bare, presets, around).Pod.Spec
	own := func(all, added []corev1.Container) (kept []corev1.Container) {
		for _, c := range all {
			if !slices.ContainsFunc(added, func(other corev1.Container) bool { return other.Name == c.Name }) {
				kept = append(kept, corev1.Container{Name: c.Name})
			}
		}
		return kept
	}
	bare.Spec.Containers = own(pod.Symptoms.Spec.Containers, added.Containers)
	bare.Spec.InitContainers = own(pod.Symptoms.Spec.InitContainers, added.InitContainers)
	return bare
}

func replacement(controller *workload.Workload, of *kubepod.Pod) *corev1.Pod {
	return (&repair.Owner{Workload: *controller}).Replacement(repair.Candidate{Pod: of})
}

// rootOf puts the root that the pods' trouble has by itself down to the preset.
func (e *Examiner) rootOf(w *rollout.Workload, blame root.Blame, found []v1.Root) *v1.Root {
	t := blame.Own[0]
	fault, r := fmt.Sprintf("%s: %s", t.Cause, t.Message), e.newRoot(w.Ref, len(blame.Own))
	if len(found) > 0 && found[0].Message != "" {
		fault, r.Evidence = found[0].Message, found[0].Evidence
		if found[0].Object == r.Object {
			r.Field = found[0].Field
		}
	}
	r.Message = text.Message(fmt.Sprintf("pods of %s fail with %s since the change to %s. %s", w, t.Cause, text.Some(blame.Fields, 3), fault))
	return r
}

func (e *Examiner) newRoot(victim corev1.ObjectReference, pods int) *v1.Root {
	key := e.Preset.Key()
	return &v1.Root{
		Cause: string(root.PresetBreaksPod), Namespace: key.Namespace, Object: e.Preset.ID.Kind() + "/" + key.Name, Certainty: string(root.Likely),
		Fix:     "correct the preset, which starts a new rollout. If the fault lay elsewhere and is gone, podsteward presets promote tries again",
		Affects: []v1.AffectedWorkload{{Namespace: victim.Namespace, Object: text.Message(victim.Kind + "/" + victim.Name), Pods: int32(pods)}}, //nolint:gosec // No workload has that many.
	}
}
