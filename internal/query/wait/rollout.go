package wait

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// An observation is one look at a workload.
type observation struct {
	// object is nil if there is none. A Job's events are read only then.
	object    scheme.Object
	events    []corev1.Event
	sets      []appsv1.ReplicaSet
	revisions []appsv1.ControllerRevision
	pods      []corev1.Pod
	// hooks is nil for a workload that has none, and definition is read only for a run that has failed.
	hooks      *hook.Rollout
	definition *v1.RolloutHook
}

// A rollout is an observation in terms that fit every kind.
type rollout struct {
	// template is a fingerprint that a restart leaves as it is. It is empty for a Job, whose queue may change its template.
	template string
	revision string
	// maker is the controller of the new pods, or nil if there is none yet.
	maker metav1.Object
	// fresh and old are the workload's pods, of its present template and of others.
	fresh, old     []*corev1.Pod
	desired, ready int32
	// unseen means that its controller has not reported on the present spec.
	unseen bool
	// complete is the word of the workload's status, which may lag behind its pods.
	complete bool
	// lacksPods means that the maker has fewer than it wants.
	lacksPods bool
	// inOrder means that an old pod which is not ready keeps the rollout from going on.
	inOrder bool
	// hold says why nothing is meant to happen now, and remark what is left when it is complete.
	hold, remark string
	// failure is why a Job has failed.
	failure string
}

func rolloutOf(o observation) rollout {
	var r rollout
	switch w := o.object.(type) {
	case *appsv1.Deployment:
		r = ofDeployment(w, o)
	case *appsv1.StatefulSet:
		r = ofStatefulSet(w, o)
	case *appsv1.DaemonSet:
		r = ofDaemonSet(w, o)
	case *batchv1.Job:
		r = ofJob(w, o)
	}
	return r
}

// unobserved is for a workload whose status still tells of its last spec, so no pod is known to be new. A StatefulSet's
// stays so for as long as its pods are refused.
func (r *rollout) unobserved(o observation) rollout {
	r.sort(o.pods, func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, o.object) }, func(*corev1.Pod) bool { return false })
	r.unseen, r.lacksPods = true, r.maker != nil
	return *r
}

func ofDeployment(d *appsv1.Deployment, o observation) rollout {
	r := rollout{template: hook.Base(&d.Spec.Template), desired: ptr.Deref(d.Spec.Replicas, 1)}
	w := deployment.New(d, o.sets)
	// The controller does not count a change as seen until it has made the ReplicaSet.
	if c := progressOf(d); c.Reason == "ReplicaSetCreateError" && w.Target == nil {
		r.hold = c.Message
		return r
	} else if d.Status.ObservedGeneration < d.Generation {
		return r.unobserved(o)
	}
	r.sort(o.pods, func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(w.Sets, func(set *appsv1.ReplicaSet) bool { return metav1.IsControlledBy(pod, set) })
	}, func(pod *corev1.Pod) bool { return w.Target != nil && metav1.IsControlledBy(pod, w.Target) })
	if w.Target != nil {
		r.maker, r.revision = w.Target, deployment.Revision(w.Target)
		r.lacksPods = count(r.fresh, isActive) < deployment.Replicas(w.Target)
	}
	r.complete = workload.RolledOut(d, r.desired)
	if d.Spec.Paused && (w.Target == nil || d.Status.UpdatedReplicas < d.Status.Replicas) {
		r.hold = "it is paused, until kubectl rollout resume"
	}
	return r
}

func ofStatefulSet(s *appsv1.StatefulSet, o observation) rollout {
	replicas, status := ptr.Deref(s.Spec.Replicas, 1), &s.Status
	r := rollout{template: hook.Base(&s.Spec.Template), maker: s, desired: replicas}
	if status.ObservedGeneration < s.Generation {
		return r.unobserved(o)
	}
	r.sortByHash(o, status.UpdateRevision)
	if at := slices.IndexFunc(o.revisions, func(stored appsv1.ControllerRevision) bool { return stored.Name == status.UpdateRevision }); at >= 0 {
		r.revision = strconv.FormatInt(o.revisions[at].Revision, 10)
	}
	var stay int32
	strategy, old := s.Spec.UpdateStrategy, count(r.old, isActive)
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		stay, r.remark = old, untilDeleted(old)
	} else {
		// Until hooks have released the template, old pods stay on purpose.
		released := o.hooks == nil || s.Annotations[v1.ServingAnnotation] == status.UpdateRevision
		r.inOrder = s.Spec.PodManagementPolicy != appsv1.ParallelPodManagement && released
		partition := ptr.Deref(ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
		first := ptr.Deref(s.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
		stay = count(r.old, func(pod *corev1.Pod) bool { return isActive(pod) && ordinalOf(pod) < int(first+partition) })
		if stay > 0 {
			r.remark = fmt.Sprintf("partition %d keeps %s", partition, text.Count(int(stay), "old pod"))
		}
	}
	r.desired, r.lacksPods = max(replicas-stay, 0), count(r.fresh, isActive)+old < replicas
	r.complete = old == stay && status.Replicas == replicas && status.AvailableReplicas >= r.desired+count(r.old, isReady)
	return r
}

func ordinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:]) // The controller has named it.
	return ordinal
}

func ofDaemonSet(d *appsv1.DaemonSet, o observation) rollout {
	status := &d.Status
	r := rollout{template: hook.Base(&d.Spec.Template), maker: d, desired: status.DesiredNumberScheduled}
	if status.ObservedGeneration < d.Generation {
		return r.unobserved(o)
	}
	// A rollback gives the revision that it returns to the highest number.
	var newest appsv1.ControllerRevision
	for _, stored := range o.revisions {
		if metav1.IsControlledBy(&stored, d) && stored.Revision > newest.Revision {
			newest, r.revision = stored, strconv.FormatInt(stored.Revision, 10)
		}
	}
	r.sortByHash(o, newest.Labels[appsv1.ControllerRevisionHashLabelKey])
	old := count(r.old, isActive)
	r.lacksPods = count(r.fresh, isActive) < r.desired
	r.complete = status.UpdatedNumberScheduled >= r.desired && status.NumberAvailable >= r.desired
	switch {
	case r.desired == 0:
		r.remark = "no node is meant to run it"
	case d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType:
		r.desired, r.remark = max(r.desired-old, 0), untilDeleted(old)
		r.complete = status.NumberAvailable >= r.desired+count(r.old, isReady)
	}
	return r
}

func untilDeleted(old int32) string {
	if old == 0 {
		return ""
	}
	return "the strategy OnDelete keeps " + text.Count(int(old), "old pod")
}

func ofJob(job *batchv1.Job, o observation) rollout {
	r := rollout{maker: job, desired: ptr.Deref(job.Spec.Completions, 1)}
	r.sort(o.pods, func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, job) }, func(*corev1.Pod) bool { return true })
	r.ready, r.lacksPods = job.Status.Succeeded, job.Status.Active == 0
	for _, c := range job.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == batchv1.JobComplete:
			r.complete = true
		case c.Type == batchv1.JobFailed, c.Type == batchv1.JobFailureTarget:
			r.failure = c.Reason + ": " + c.Message
		}
	}
	if ptr.Deref(job.Spec.Suspend, false) {
		r.hold = "it is suspended"
	}
	return r
}

// sort leaves out the pods that only happen to match the workload's selector.
func (r *rollout) sort(pods []corev1.Pod, isOwn, isFresh func(*corev1.Pod) bool) {
	for i := range pods {
		switch pod := &pods[i]; {
		case !isOwn(pod):
		case isFresh(pod):
			r.fresh = append(r.fresh, pod)
		default:
			r.old = append(r.old, pod)
		}
	}
	r.ready = count(r.fresh, isReady)
}

func (r *rollout) sortByHash(o observation, hash string) {
	r.sort(o.pods,
		func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, o.object) },
		func(pod *corev1.Pod) bool { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] == hash })
}

func count(pods []*corev1.Pod, fits func(*corev1.Pod) bool) (n int32) {
	for _, pod := range pods {
		if fits(pod) {
			n++
		}
	}
	return n
}

func isActive(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && !kubepod.Finished(pod) }

func isEnding(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func isReady(pod *corev1.Pod) bool {
	return isActive(pod) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func isStarting(pod *corev1.Pod) bool { return isActive(pod) && !isReady(pod) }
