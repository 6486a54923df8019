package repair

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset/coverage"
	"github.com/podsteward/podsteward/internal/preset/repair"
)

// group sorts the out-of-date pods by workload.
func (p *pass) group(ctx context.Context, outOfDate []coverage.Pod) map[types.UID]*repair.Workload {
	pods := map[types.UID]repair.Candidate{}
	for _, counted := range outOfDate {
		// A count lags the pod cache, so take the pod from there.
		if pod := p.Pods.Get(counted.Namespace, counted.Name); pod != nil && pod.UID == counted.UID && pod.Active() {
			pods[pod.UID] = repair.Candidate{Pod: pod, Ancestors: p.ancestorsOf(ctx, pod), Verdicts: append(pods[pod.UID].Verdicts, counted.Verdict)}
		}
	}
	for _, restart := range p.Restarts.All() {
		for _, stale := range restart.Pods {
			if pod := p.Pods.Get(stale.Namespace, stale.Name); pod != nil && pod.UID == stale.UID && pod.Active() {
				pods[pod.UID] = repair.Candidate{Pod: pod, Ancestors: p.ancestorsOf(ctx, pod), Verdicts: pods[pod.UID].Verdicts, Reload: restart}
			}
		}
	}
	byUID := map[types.UID]*repair.Workload{}
	for _, pod := range pods {
		ref := pod.Ancestors.WorkloadOr(&pod.ObjectMeta)
		if byUID[ref.UID] == nil {
			byUID[ref.UID] = &repair.Workload{Ref: ref, Pods: p.podsOf(ctx, ref)}
		}
		byUID[ref.UID].OutOfDate = append(byUID[ref.UID].OutOfDate, pod)
	}
	return byUID
}

// ancestorsOf looks up each controller's once in a pass.
func (p *pass) ancestorsOf(ctx context.Context, pod *kubepod.Pod) owner.Ancestors {
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return nil
	}
	key := [2]string{pod.Namespace, string(controller.UID)}
	if _, known := p.ancestors[key]; !known {
		p.ancestors[key] = p.Presets.Owners.Of(ctx, &metav1.ObjectMeta{Namespace: pod.Namespace, OwnerReferences: []metav1.OwnerReference{*controller}})
	}
	return p.ancestors[key]
}

func (p *pass) podsOf(ctx context.Context, workload corev1.ObjectReference) []*kubepod.Pod {
	if p.pods[workload.Namespace] == nil {
		byWorkload := map[types.UID][]*kubepod.Pod{}
		for _, pod := range p.Pods.In(workload.Namespace) {
			if pod.Active() {
				uid := p.ancestorsOf(ctx, pod).WorkloadOr(&pod.ObjectMeta).UID
				byWorkload[uid] = append(byWorkload[uid], pod)
			}
		}
		p.pods[workload.Namespace] = byWorkload
	}
	return p.pods[workload.Namespace][workload.UID]
}
