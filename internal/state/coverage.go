package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	// maxFetches keeps one census short when a new preset finds thousands of workloads behind.
	maxFetches = 100
	// Debounce gathers the pod changes of a rollout into few censuses.
	Debounce = time.Second
)

// Coverage takes censuses.
type Coverage struct {
	catalog *Presets
	pods    *Pods
	live    client.Reader

	mu sync.Mutex
	// last holds each preset's last round, which is not changed any more.
	last        map[types.NamespacedName]*round
	subscribers []func(before, after *round)
}

// NewCoverage returns a Coverage.
func NewCoverage(presets *Presets, pods *Pods, live client.Reader) *Coverage {
	return &Coverage{catalog: presets, pods: pods, live: live, last: map[types.NamespacedName]*round{}}
}

// Entry is a pod and how it stands.
type Entry struct {
	Pod *kubepod.Pod
	preset.Verdict
}

// Census is how the active pods that a preset selects stand with it.
type Census struct {
	Counts v1.PodCounts
	// Notable has the pods that are not current or have conflicts, by namespace and name.
	Notable []Entry
	// Doubt tells of an owner that could not be read, whose pods are left out and might not be otherwise.
	Doubt string
	// Partial means that some were placed by their stamp for now. The next census goes on from there.
	Partial bool
}

func (c *Census) add(entry Entry) {
	entry.State.Count(&c.Counts)
	if entry.State != preset.Current || len(entry.Conflicts) > 0 {
		c.Notable = append(c.Notable, entry)
	}
}

// Take takes the census of one preset.
func (t *Coverage) Take(ctx context.Context, p *preset.Preset) (Census, error) {
	key := p.Key()
	r := &round{Coverage: t, preset: p, verdicts: map[likeness]preset.Verdict{}}
	t.mu.Lock()
	if last := t.last[key]; last != nil && last.preset == p {
		r.earlier = last.verdicts
	}
	t.mu.Unlock()

	namespaces := []string{key.Namespace}
	if p.ID.IsCluster() {
		namespaces = t.pods.Namespaces()
	}
	for _, namespace := range namespaces {
		if err := r.count(ctx, namespace); err != nil {
			return Census{}, err
		}
	}
	slices.SortFunc(r.census.Notable, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Pod.Namespace, b.Pod.Namespace), cmp.Compare(a.Pod.Name, b.Pod.Name))
	})

	r.earlier = nil
	t.remember(key, r)
	return r.census, nil
}

// Source wakes a controller for each preset whose census a change of pods may have altered.
func (t *Coverage) Source() source.Source {
	return t.pods.Source(func(pod *kubepod.Pod, queue Queue) {
		matches := preset.Matcher(pod.Labels)
		for _, p := range t.catalog.Near(pod.Namespace) {
			if matches(p) {
				queue.AddAfter(reconcile.Request{NamespacedName: p.Key()}, Debounce)
			}
		}
	})
}

// round is a census in progress.
type round struct {
	*Coverage
	preset            *preset.Preset
	earlier, verdicts map[likeness]preset.Verdict
	fetches           int
	census            Census
}

func (r *round) count(ctx context.Context, namespace string) error {
	presets, labels, err := r.catalog.Covering(ctx, namespace)
	if err != nil || r.catalog.IsExempt(namespace) || !r.preset.Covers(labels) {
		return client.IgnoreNotFound(err)
	}
	for _, pod := range r.pods.In(namespace) {
		if !pod.Active() || !r.preset.MatchesLabels(pod.Labels) {
			continue
		}
		around := preset.Surroundings{Namespace: labels}
		if r.preset.Spec.Owner != nil {
			around.Ancestors = r.catalog.Owners.Of(ctx, &pod.ObjectMeta)
		}
		if !r.preset.Selects(&pod.ObjectMeta, around) {
			// The greatest one, so that the status does not change with the order of the cache.
			if doubt := r.preset.UnknownOwner(&pod.ObjectMeta, around); doubt != nil && !errors.Is(doubt, owner.ErrGone) {
				r.census.Doubt = max(r.census.Doubt, fmt.Sprintf("in %s, %v", namespace, doubt))
			}
			continue
		}
		verdict, err := r.judge(ctx, pod, presets)
		if err != nil {
			return err
		}
		if verdict.Preset != nil {
			r.census.add(Entry{Pod: pod, Verdict: verdict})
		}
	}
	return nil
}

// judge returns an empty verdict for a pod that has gone.
func (r *round) judge(ctx context.Context, pod *kubepod.Pod, presets []*preset.Preset) (preset.Verdict, error) {
	hint := r.preset.Hint(&pod.ObjectMeta)
	if hint.State == preset.Current && len(hint.Conflicts) == 0 {
		return hint, nil
	}
	like := likenessOf(pod, presets)
	for _, known := range []map[likeness]preset.Verdict{r.verdicts, r.earlier} {
		if verdict, ok := known[like]; ok {
			r.verdicts[like] = verdict
			return verdict, nil
		}
	}
	if r.fetches++; r.fetches > maxFetches {
		r.census.Partial = true
		return hint, nil
	}

	var whole corev1.Pod
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: pod.Name}, &whole); err != nil || whole.UID != pod.UID {
		return preset.Verdict{}, client.IgnoreNotFound(err)
	}
	presets, around, err := r.catalog.For(ctx, &whole.ObjectMeta)
	if err != nil {
		return preset.Verdict{}, err
	}
	for _, verdict := range preset.Judge(&whole, presets, around) {
		if verdict.Preset == r.preset {
			r.verdicts[like] = verdict
			return verdict, nil
		}
	}
	return preset.Verdict{}, nil
}

// likeness is the same for pods that came from one template, met the same presets, and face the same presets now.
type likeness struct {
	owner                               types.UID
	revision, stamp, conflicts, presets string
}

func likenessOf(pod *kubepod.Pod, presets []*preset.Preset) likeness {
	like := likeness{
		owner:     pod.UID,
		revision:  pod.Labels[appsv1.ControllerRevisionHashLabelKey],
		stamp:     pod.Annotations[v1.PresetsAnnotation],
		conflicts: pod.Annotations[v1.ConflictsAnnotation],
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && (owner.APIVersion == "apps/v1" || owner.APIVersion == "batch/v1") {
		like.owner = owner.UID
	}
	var versions strings.Builder
	matches := preset.Matcher(pod.Labels)
	for _, p := range presets {
		if matches(p) {
			fmt.Fprint(&versions, p.Object.GetUID(), p.Object.GetGeneration(), ",")
		}
	}
	like.presets = versions.String()
	return like
}
