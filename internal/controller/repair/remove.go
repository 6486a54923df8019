package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// removeOne removes the first pod that may go. Pods of one controller share a fate, so it tries one of each.
func (s *sweep) removeOne(ctx context.Context, t *target, due []candidate) error {
	if len(due) == 0 {
		return nil
	}
	if allowed, err := s.mayRemove(t); !allowed {
		return err
	}
	var first error
	tried := sets.New[types.UID]()
	for _, c := range due {
		controller := metav1.GetControllerOfNoCopy(c.pod).UID
		if tried.Has(controller) {
			continue
		}
		tried.Insert(controller)
		err := s.remove(ctx, t, c)
		if !errors.As(err, new(*refusal)) {
			return err
		}
		if first == nil {
			first = err
		}
	}
	return first
}

var errOthersUnready = &delay{"Ready pods that are behind are evicted one at a time, and only while all the workload's pods are ready"}

func (s *sweep) remove(ctx context.Context, t *target, cached candidate) error {
	// Even without a disruption budget, a preset that breaks pods must not take down one after another.
	othersUnready := slices.ContainsFunc(t.pods, func(pod *kubepod.Pod) bool { return !pod.Health.Ready })
	if cached.pod.Health.Ready && othersUnready {
		return errOthersUnready
	}
	p, err := s.prove(ctx, cached)
	if err != nil {
		return err
	}
	// What was allowed for a failing or an unready pod may not be for this one.
	if (p.trouble == "") != (cached.trouble == "") || p.pod.Health.Ready != cached.pod.Health.Ready {
		return errStale
	}
	if p.pod.Health.Ready && p.owner.available < p.owner.wants {
		return refuse(p.candidate, fmt.Errorf("%s/%s is short of available pods", p.owner.Kind, p.owner.Name))
	}

	// A disruption budget refuses every eviction once all replicas are down, so failing pods are deleted.
	act, done := s.evict, evicted
	if p.trouble != "" {
		act, done = s.delete, deleted
	}
	if s.DryRun {
		return &rehearsal{fmt.Sprintf("Would %s pod %s, which %s", done.verb, p.pod.Name, p.lack())}
	}
	// A dry run first keeps a refusal from using up the budget.
	if err := act(ctx, p.pod, []string{metav1.DryRunAll}); err != nil {
		return explainRemoval(p, err)
	}
	if err := s.recordRemoval(ctx, t, p); err != nil {
		return err
	}
	if err := act(ctx, p.pod, nil); err != nil {
		return explainRemoval(p, err)
	}
	s.announce(ctx, t, done, p.String())
	return nil
}

func explainRemoval(p proof, err error) error {
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return errStale
	case apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause):
		return refuse(p.candidate, errors.New("a PodDisruptionBudget does not allow its eviction now"))
	default:
		return refuse(p.candidate, err)
	}
}

// deleteOptions makes sure that what goes is the very pod that was judged, in the state that it was judged in.
func deleteOptions(pod *kubepod.Pod, dryRun []string) *metav1.DeleteOptions {
	return &metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
		DryRun:            dryRun,
	}
}

func named(pod *kubepod.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
}

func (s *sweep) delete(ctx context.Context, pod *kubepod.Pod, dryRun []string) error {
	options := deleteOptions(pod, dryRun)
	return s.Client.Delete(ctx, named(pod), &client.DeleteOptions{
		Preconditions: options.Preconditions, PropagationPolicy: options.PropagationPolicy, DryRun: dryRun,
	})
}

func (s *sweep) evict(ctx context.Context, pod *kubepod.Pod, dryRun []string) error {
	options := deleteOptions(pod, dryRun)
	// An eviction writes a condition to the pod before it deletes it, so the version would never match.
	options.Preconditions.ResourceVersion = nil
	return s.Client.SubResource("eviction").Create(ctx, named(pod), &policyv1.Eviction{DeleteOptions: options})
}
