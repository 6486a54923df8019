package preset

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/stages"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/preset/rollout"
)

// These bound what one reconcile asks of the API server.
const (
	maxBlames     = 3
	maxDryRuns    = 20
	searchTimeout = 15 * time.Second
	// askAgain is for a question that was answered with a doubt, or not at all.
	askAgain = 30 * time.Second
)

// memory is what this leader knows of one rollout. To lose it costs some requests.
type memory struct {
	revision      string
	started       time.Time
	desertedSince time.Time
	blames        map[preset.Rank]blamed
	// dryRuns has, by controller, when its next pod was last tried.
	dryRuns map[types.UID]tried
	fault   *v1.Root
}

type blamed struct {
	rollout.Doubt
	again time.Time
}

type tried struct {
	at      time.Time
	settled bool
}

func (r *Rollouts) memoryOf(p *preset.Preset, state *v1.PresetRolloutStatus) *memory {
	stored, _ := r.memories.Load(p.Key())
	m, _ := stored.(*memory)
	if m == nil || m.revision != state.Revision || !m.started.Equal(state.StartTime.Time) {
		m = &memory{revision: state.Revision, started: state.StartTime.Time, blames: map[preset.Rank]blamed{}, dryRuns: map[types.UID]tried{}}
		r.memories.Store(p.Key(), m)
	}
	return m
}

// A search looks for a fault that the new content has brought. What cannot be read is tried again, and meanwhile a
// stage with failing pods does not pass.
type search struct {
	*Rollouts
	*stages.Examiner
	*memory
	now time.Time
}

func (s *search) run(ctx context.Context, facts *rollout.Facts) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	s.blame(ctx, facts.Fleet)
	s.tryNextPods(ctx, facts.Fleet)
	s.desertedSince = cmp.Or(s.desertedSince, s.now)
	if !facts.Fleet.Deserted(s.State.Share) {
		s.desertedSince = time.Time{}
	}
	facts.Fault, facts.DesertedSince, facts.Doubts = s.fault, s.desertedSince, map[preset.Rank]rollout.Doubt{}
	for rank, known := range s.blames {
		facts.Doubts[rank] = known.Doubt
	}
}

// blame takes the workloads that have waited longest first, so that a few hopeless ones do not hide a casualty.
func (s *search) blame(ctx context.Context, fleet rollout.Fleet) {
	troubled, last := []*rollout.Workload{}, s.blames
	s.blames = map[preset.Rank]blamed{}
	for _, w := range fleet.From(s.State.Share.First) {
		if slices.ContainsFunc(w.Troubled(), func(pod *kubepod.Pod) bool { return s.now.Sub(pod.CreationTimestamp.Time) >= root.FaultLasts }) {
			troubled, s.blames[w.Rank] = append(troubled, w), last[w.Rank]
		}
	}
	slices.SortStableFunc(troubled, func(a, b *rollout.Workload) int { return s.blames[a.Rank].again.Compare(s.blames[b.Rank].again) })
	for _, w := range troubled[:min(len(troubled), maxBlames)] {
		if s.fault != nil || s.blames[w.Rank].again.After(s.now) {
			return
		}
		fault, doubt, err := s.Blame(ctx, w, s.now)
		logUnlessGone(ctx, err, "Could not find out why pods with new content fail", w.Ref)
		pause := lookEvery
		if doubt.Why != "" {
			pause = askAgain
		}
		s.fault, s.blames[w.Rank] = fault, blamed{doubt, s.now.Add(pause)}
	}
}

// tryNextPods is for the workloads of the stage that have no pod with the new content, and for those whose pods have
// lately been refused, which may have none at all.
func (s *search) tryNextPods(ctx context.Context, fleet rollout.Fleet) {
	left := maxDryRuns
	try := func(controller corev1.ObjectReference, refusedAt time.Time) {
		last := s.dryRuns[controller.UID]
		due := (!last.settled || refusedAt.After(last.at)) && s.now.Sub(last.at) >= askAgain
		if !due || left == 0 || s.fault != nil || !workload.IsBuiltIn(controller.GroupVersionKind().GroupKind()) {
			return
		}
		left--
		fault, settled, err := s.Refusal(ctx, s.DryRuns, controller)
		logUnlessGone(ctx, err, "Could not try a pod with new content", controller)
		s.fault, s.dryRuns[controller.UID] = fault, tried{s.now, settled || errors.Is(err, owner.ErrGone)}
	}
	for _, namespace := range s.Events.RefusedIn() {
		if !slices.Contains(s.Presets.Near(namespace), s.Preset) {
			continue
		}
		for _, e := range s.Events.Refusals(namespace) {
			at := slices.IndexFunc(workload.BuiltIn, func(kind schema.GroupVersionKind) bool { return kind.Kind == e.Kind })
			if at >= 0 && !e.Last.Before(s.started) {
				try(corev1.ObjectReference{APIVersion: workload.BuiltIn[at].GroupVersion().String(), Kind: e.Kind, Namespace: namespace, Name: e.Name, UID: e.UID}, e.Last)
			}
		}
	}
	for _, w := range fleet.In(s.State.Share) {
		if len(w.New) == 0 && len(w.Old) > 0 {
			if ref := metav1.GetControllerOfNoCopy(w.Old[0]); ref != nil {
				try(owner.In(*ref, w.Ref.Namespace), time.Time{})
			}
		}
	}
}

func logUnlessGone(ctx context.Context, err error, message string, about corev1.ObjectReference) {
	if err != nil && !errors.Is(err, owner.ErrGone) {
		ctrl.LoggerFrom(ctx).Error(err, message, "workload", about)
	}
}
