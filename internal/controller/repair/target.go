package repair

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
)

// A target is a workload with pods behind. A pod without a controller is its own workload.
type target struct {
	workload corev1.ObjectReference
	behind   map[types.UID]*laggard
	// pods has all its active pods.
	pods []*kubepod.Pod
}

// A laggard is a pod that is behind, as the caches see it.
type laggard struct {
	pod       *kubepod.Pod
	verdicts  []preset.Verdict
	ancestors owner.Ancestors
}

func (t *target) uid() types.UID { return t.workload.UID }

// group returns the targets. Those that have waited longest come first, so that none is starved by the cluster's limit.
func (s *sweep) group(ctx context.Context, behind []state.Entry) []*target {
	targets := map[types.UID]*target{}
	for _, entry := range behind {
		ancestors := s.ancestorsOf(ctx, entry.Pod)
		workload := ancestors.WorkloadOr(&entry.Pod.ObjectMeta)
		t := targets[workload.UID]
		if t == nil {
			t = &target{workload: workload, behind: map[types.UID]*laggard{}, pods: s.podsOf(ctx, workload)}
			targets[workload.UID] = t
		}
		// A census lags behind the pod cache, so take the pod from there.
		pod := s.Pods.Get(entry.Pod.Namespace, entry.Pod.Name)
		if pod == nil || pod.UID != entry.Pod.UID || !pod.Active() {
			continue
		}
		if t.behind[pod.UID] == nil {
			t.behind[pod.UID] = &laggard{pod: pod, ancestors: ancestors}
		}
		t.behind[pod.UID].verdicts = append(t.behind[pod.UID].verdicts, entry.Verdict)
	}
	return slices.SortedFunc(maps.Values(targets), func(a, b *target) int {
		return cmp.Or(s.ledger.Workloads[a.uid()].Acted.Compare(s.ledger.Workloads[b.uid()].Acted),
			cmp.Compare(a.workload.Namespace, b.workload.Namespace), cmp.Compare(a.workload.Name, b.workload.Name))
	})
}

// ancestorsOf looks up each controller's once in a sweep.
func (s *sweep) ancestorsOf(ctx context.Context, pod *kubepod.Pod) owner.Ancestors {
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return nil
	}
	key := pod.Namespace + "/" + string(controller.UID)
	if _, known := s.ancestors[key]; !known {
		s.ancestors[key] = s.Catalog.Owners.Of(ctx, &metav1.ObjectMeta{Namespace: pod.Namespace, OwnerReferences: []metav1.OwnerReference{*controller}})
	}
	return s.ancestors[key]
}

func (s *sweep) podsOf(ctx context.Context, workload corev1.ObjectReference) []*kubepod.Pod {
	byWorkload, known := s.workloads[workload.Namespace]
	if !known {
		byWorkload = map[types.UID][]*kubepod.Pod{}
		for _, pod := range s.Pods.In(workload.Namespace) {
			if pod.Active() {
				uid := s.ancestorsOf(ctx, pod).WorkloadOr(&pod.ObjectMeta).UID
				byWorkload[uid] = append(byWorkload[uid], pod)
			}
		}
		s.workloads[workload.Namespace] = byWorkload
	}
	return byWorkload[workload.UID]
}

// due returns the pods that are wanted replaced now: failing ones first, then unready ones, then by ordinal. A
// StatefulSet recreates a pod only when those before it are ready.
func (s *sweep) due(t *target) []candidate {
	var due []candidate
	for _, l := range t.behind {
		c, later := decide(l.pod, l.verdicts, s.Clock.Now(), s.FailingAfter)
		if s.RequeueAt(later); len(c.reasons) > 0 {
			due = append(due, c)
		}
	}
	rank := func(c candidate) int {
		switch {
		case c.trouble != "":
			return 0
		case !c.pod.Health.Ready:
			return 1
		default:
			return 2
		}
	}
	slices.SortFunc(due, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.pod.Name), len(b.pod.Name)), cmp.Compare(a.pod.Name, b.pod.Name))
	})
	return due
}

// replaceable leaves out the pods whose owners rule a replacement out, and gives the first such reason.
func (t *target) replaceable(due []candidate) (kept []candidate, reason error) {
	for _, c := range due {
		if c, err := checkLineage(c, t.behind[c.pod.UID].ancestors); err == nil {
			kept = append(kept, c)
		} else if reason == nil {
			reason = err
		}
	}
	return kept, reason
}
