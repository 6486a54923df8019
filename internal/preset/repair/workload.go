package repair

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/reload"
)

// Workload is what is known of a pod's topmost controller. A pod without a controller is its own workload.
type Workload struct {
	Ref corev1.ObjectReference
	// Pods has all its active pods, and OutOfDate those that missed a preset, have an earlier version, or are to be reloaded.
	Pods      []*kubepod.Pod
	OutOfDate []Candidate
	// Progress is nil until it has been read from the API server.
	Progress *Progress

	// These are what came of the actions that were tried and not taken. Pods of one controller share a fate, so the
	// removals are by controller.
	rollout  *Decision
	removals map[types.UID]Decision
}

// Candidate is a pod with what speaks for replacing it.
type Candidate struct {
	*kubepod.Pod
	Verdicts []preset.Verdict
	// Reload is nil unless it has stale content of a ConfigMap or Secret, and is to be restarted for that.
	Reload    *reload.Restart
	Ancestors owner.Ancestors
	// These are set when the policies are applied.
	failing      bool
	failingAfter time.Duration
}

func (c Candidate) isWanted() bool { return len(c.Verdicts) > 0 || c.Reload != nil }

func (c Candidate) controller() *metav1.OwnerReference { return metav1.GetControllerOfNoCopy(c.Pod) }

// RuleOut notes that a planned action came to another result, so that the next Plan goes on from there.
func (w *Workload) RuleOut(planned, result Decision) {
	if planned.Kind == RollOut {
		w.rollout = &result
		return
	}
	if w.removals == nil {
		w.removals = map[types.UID]Decision{}
	}
	w.removals[planned.Candidate.controller().UID] = result
}

// newest returns when the last of its pods was created.
func (w *Workload) newest() (created time.Time) {
	for _, pod := range w.Pods {
		if pod.CreationTimestamp.After(created) {
			created = pod.CreationTimestamp.Time
		}
	}
	return created
}

func (w *Workload) allLack(p *preset.Preset) bool {
	return len(w.OutOfDate) >= len(w.Pods) && !slices.ContainsFunc(w.OutOfDate, func(pod Candidate) bool {
		return !slices.ContainsFunc(pod.Verdicts, func(v preset.Verdict) bool { return v.Preset == p })
	})
}

func (w *Workload) hasRollouts() bool {
	kind := w.Ref.GroupVersionKind()
	return kind == workload.Deployment || kind == workload.StatefulSet || kind == workload.DaemonSet
}

// Progress is how far the rollout of a Deployment, StatefulSet or DaemonSet has come.
type Progress struct {
	// Err says why the workload could not be read. The rest is then unknown.
	Err error
	// InHooks means that steps of its hooks are under way.
	InHooks    bool
	generation int64
	// stamp is the value of our annotation in its template.
	stamp string
	// manual means that a change to the template would not replace all its pods.
	manual                      bool
	paused, updating, available bool
}

// ProgressOf takes the result of reading a workload.
func ProgressOf(object metav1.Object, err error) *Progress {
	if err != nil {
		return &Progress{Err: err}
	}
	p := &Progress{generation: object.GetGeneration()}
	switch o := object.(type) {
	case *appsv1.Deployment:
		p.stamp, p.paused = o.Spec.Template.Annotations[v1.RolloutAnnotation], o.Spec.Paused
		p.updating = o.Status.ObservedGeneration < o.Generation || o.Status.UpdatedReplicas < o.Status.Replicas
		p.available = o.Status.AvailableReplicas >= ptr.Deref(o.Spec.Replicas, 1)
	case *appsv1.StatefulSet:
		rolling := ptr.Deref(o.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
		p.stamp = o.Spec.Template.Annotations[v1.RolloutAnnotation]
		p.manual = o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType || ptr.Deref(rolling.Partition, 0) > 0
		p.updating = o.Status.ObservedGeneration < o.Generation || o.Status.UpdatedReplicas < o.Status.Replicas
		p.available = o.Status.AvailableReplicas >= ptr.Deref(o.Spec.Replicas, 1)
	case *appsv1.DaemonSet:
		p.stamp, p.manual = o.Spec.Template.Annotations[v1.RolloutAnnotation], o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
		p.updating = o.Status.ObservedGeneration < o.Generation || o.Status.UpdatedNumberScheduled < o.Status.CurrentNumberScheduled
		p.available = o.Status.NumberAvailable >= o.Status.DesiredNumberScheduled
	}
	return p
}
