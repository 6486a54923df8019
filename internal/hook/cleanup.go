package hook

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/podrun"
)

const (
	// sidecarGrace lets the kubelet stop a finished step's sidecars, so that the pod and its log can stay.
	sidecarGrace = 15 * time.Second
	// maxRunsPerRevision bounds what retries and rollbacks leave on one revision.
	maxRunsPerRevision = 5
)

// Leftover is the pod of an attempt that has ended. Try points into Run.
type Leftover struct {
	Pod *corev1.Pod
	Run *v1.HookRun
	Try *v1.StepTry
}

// PodsToStop returns the hook pods that no running step has, the name of one that is still at work, and when to look again.
func (r *Rollout) PodsToStop(pods []corev1.Pod, now time.Time) (stop []Leftover, earlier string, next time.Time) {
	timer := requeue.Timer{Now: now}
	for i := range pods {
		pod, left := &pods[i], r.attemptOf(&pods[i])
		if kubepod.Finished(pod) || pod.Labels[v1.RunLabel] != v1.RunHook || (left.Try != nil && left.Try.EndTime == nil) {
			continue
		}
		if end := podrun.MainState(pod).Terminated; end == nil {
			earlier = pod.Name
		} else if due := end.FinishedAt.Add(sidecarGrace + time.Duration(ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))*time.Second); now.Before(due) {
			timer.RequeueAt(due)
			continue
		}
		// One that none of our runs knows is the garbage collector's.
		if left.Try != nil && pod.DeletionTimestamp == nil {
			stop = append(stop, left)
		}
	}
	return stop, earlier, timer.Next
}

func (r *Rollout) attemptOf(pod *corev1.Pod) Leftover {
	for _, run := range r.Runs {
		for _, step := range run.Status.Steps {
			if at := slices.IndexFunc(step.Tries, func(try v1.StepTry) bool { return try.Pod == pod.Name }); at >= 0 && metav1.IsControlledBy(pod, run) {
				return Leftover{pod, run, &step.Tries[at]}
			}
		}
	}
	return Leftover{}
}

// History returns copies of the runs that are to be handed to their revisions, so that revisionHistoryLimit cleans up,
// and the runs to delete because it would not.
func (r *Rollout) History() (handOver, prune []*v1.HookRun) {
	kept, workload := map[types.UID]int32{}, r.Workload.GetUID()
	for _, run := range r.Runs {
		parent, limit := metav1.GetControllerOfNoCopy(run), int32(maxRunsPerRevision)
		if parent == nil {
			continue
		}
		if parent.UID == workload {
			limit = max(r.Workload.Facts().HistoryLimit, 1)
		}
		kept[parent.UID]++
		if kept[parent.UID] > limit && run != r.Choice.Run && Ended(run) {
			prune = append(prune, run)
		} else if wanted := owner.ControllerRef(r.Workload.OwnerFor(run.Spec.Template)); parent.UID == workload && wanted.UID != workload {
			moved := run.DeepCopy()
			moved.OwnerReferences = []metav1.OwnerReference{wanted}
			handOver = append(handOver, moved)
		}
	}
	return handOver, prune
}
