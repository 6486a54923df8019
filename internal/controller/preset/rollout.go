package preset

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/cluster/stages"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/rollout"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/state"
)

// Rollouts watches over the presets that have spec.rollout.
type Rollouts struct {
	Live client.Reader
	// DryRuns is only used for those.
	DryRuns client.Writer
	Presets *state.Presets
	Pods    *state.Pods
	Events  *state.Events
	// Logs is nil unless an admin has allowed them.
	Logs    evidence.Lines
	Repairs bool

	// memories has one for each preset whose rollout is in progress.
	memories sync.Map
}

// lookEvery is for what no change to a pod tells of, such as a refusal.
const lookEvery = 5 * time.Second

// next returns nil for a preset that is not staged.
func (r *Rollouts) next(ctx context.Context, p *preset.Preset, object v1.Preset, now time.Time) (*rollout.Decision, error) {
	stored := p.Rollout(object)
	if stored == nil {
		r.forget(p.Key())
		return nil, nil
	}
	facts := rollout.Facts{Request: object.GetAnnotations()[v1.RolloutRequestAnnotation], Repairs: r.Repairs}
	progressing := stored.Phase == v1.PresetProgressing
	if progressing || facts.Request != stored.Request {
		var err error
		if facts.Fleet, err = r.fleetOf(ctx, p); err != nil {
			return nil, err
		}
	}
	if progressing && stored.StartTime != nil {
		examiner := &stages.Examiner{Live: r.Live, Catalog: r.Presets.Catalog, Lines: r.Logs, Preset: p, State: stored}
		(&search{Rollouts: r, Examiner: examiner, memory: r.memoryOf(p, stored), now: now}).run(ctx, &facts)
	} else {
		r.forget(p.Key())
	}
	d := rollout.Next(p, *stored, facts, now)
	if d.State.Phase == v1.PresetProgressing {
		timer := requeue.Timer{Now: now}
		timer.RequeueAt(d.Next)
		timer.RequeueAfter(lookEvery)
		d.Next = timer.Next
	}
	return &d, nil
}

func (r *Rollouts) forget(key types.NamespacedName) { r.memories.Delete(key) }

func (r *Rollouts) fleetOf(ctx context.Context, p *preset.Preset) (rollout.Fleet, error) {
	fleet, namespaces := rollout.Fleet{}, []string{p.Key().Namespace}
	if p.ID.IsCluster() {
		namespaces = slices.DeleteFunc(r.Pods.Namespaces(), r.Presets.IsExempt)
	}
	for _, namespace := range namespaces {
		_, labels, err := r.Presets.Covering(ctx, namespace)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if !p.Covers(labels) {
			continue
		}
		byController := map[types.UID]owner.Ancestors{}
		for _, pod := range r.Pods.In(namespace) {
			if !p.MatchesLabels(preset.SelectedBy(&pod.ObjectMeta)) {
				continue
			}
			controller := cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{UID: pod.UID}).UID
			if byController[controller] == nil {
				byController[controller] = r.Presets.Owners.Of(ctx, &pod.ObjectMeta)
			}
			if around := (preset.Surroundings{Namespace: labels, Ancestors: byController[controller]}); p.Selects(&pod.ObjectMeta, around) {
				fleet.Add(p, pod, around)
			}
		}
	}
	return fleet, nil
}

var rolloutReasons = map[rollout.Outcome]string{
	rollout.StageStarted: "StageStarted", rollout.Completed: "RolloutCompleted", rollout.Halted: v1.ReasonRolloutHalted, rollout.Aborted: v1.ReasonRolloutAborted,
}

func rolloutEvents(object v1.Preset, d *rollout.Decision) []publish.Event {
	if d == nil || d.Outcome == "" {
		return nil
	}
	id := preset.IDOf(object)
	e := publish.Event{
		About: publish.About(v1.GroupVersion.WithKind(id.Kind()), object), Type: corev1.EventTypeNormal, Reason: rolloutReasons[d.Outcome],
		Action: "RollOut", Note: d.Note, Counter: publish.PresetRollouts.WithLabelValues(string(d.Outcome)),
	}
	if d.Outcome == rollout.Halted {
		e.Type = corev1.EventTypeWarning
		// A cluster preset's Event is kept in the default namespace, whose readers are not to learn of the others' workloads.
		if !id.IsCluster() {
			e.Note = d.Condition.Message
		}
	}
	return []publish.Event{e}
}
