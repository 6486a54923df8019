package reload

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	// provenAfter is how long the pods with changed content must run well. A crash loop has spells of being ready.
	provenAfter = time.Minute
	// A pod may be unready for twice as long as its predecessors were and for startupSlack more, up to maxStartup.
	startupSlack = 15 * time.Second
	maxStartup   = 5 * time.Minute

	possible = "Possible"
)

// beginTrial notes how the workload fares before a change. The casualties of the change before do not count against it.
func (w *Workload) beginTrial() {
	w.Status.Root = nil
	if w.Status.StartupSeconds > 0 || slices.ContainsFunc(w.Pods, func(pod *kubepod.Pod) bool { return pod.Health.Error != "" }) {
		return
	}
	for _, pod := range w.Pods {
		if pod.Health.Ready {
			took := min(max(pod.UpSince().Sub(pod.CreationTimestamp.Time), time.Second), maxStartup)
			w.Status.StartupSeconds = max(w.Status.StartupSeconds, int64(took/time.Second))
		}
	}
}

// judgeTrial sets the root while the pods with changed content fail, and ends the trial once they have run well. A
// stale pod that fails does not count: it may do so for want of the change.
func (w *Workload) judgeTrial(timer *requeue.Timer) {
	changed := w.changed()
	since := lastChange(changed)
	tried := slices.DeleteFunc(slices.Clone(w.Pods), func(pod *kubepod.Pod) bool {
		return pod.CreationTimestamp.Time.Before(since.Add(-justCreated)) || slices.Contains(w.stale, pod)
	})
	proven := true
	for _, pod := range tried {
		if fault := w.faultOf(pod, timer); fault != "" && w.Status.Root == nil && len(changed) > 0 {
			w.Status.Root = w.rootOf(changed, pod, fault)
		}
		at := pod.UpSince().Add(provenAfter)
		if proven = proven && pod.Health.Ready && !at.After(timer.Now); len(changed) > 0 {
			timer.RequeueAt(at)
		}
	}
	// Somebody's rollout that brought the failing pods has been taken back, so the content has yet to be tried by itself.
	undone := w.Status.Root != nil && w.Status.Root.Certainty == possible && len(tried) == 0 && len(w.stale) > 0
	if len(changed) == 0 || undone || (proven && len(tried) > 0) {
		w.Status.Root = nil
	}
	// Repair starts the first pod a little later, and before that there is none to judge.
	timer.RequeueAt(since.Add(provenAfter))
	if over := proven || w.Status.StartupSeconds == 0; over && len(w.stale) == 0 && w.Status.Root == nil && !since.Add(provenAfter).After(timer.Now) {
		w.Status.StartupSeconds = 0
		for i := range w.Status.Sources {
			w.Status.Sources[i].ChangeTime = nil
		}
	}
}

// faultOf leaves out what no content can cause, such as a lack of room or an image that cannot be pulled.
func (w *Workload) faultOf(pod *kubepod.Pod, timer *requeue.Timer) string {
	switch health := pod.Health; {
	case w.Status.StartupSeconds == 0, health.Ready, health.Error == "ErrImagePull", health.Error == "ImagePullBackOff":
	case health.Error == "Error", health.Error == "CrashLoopBackOff":
		return "crashed"
	case health.Error != "":
		return "could not start (" + health.Error + ")"
	case pod.Phase == corev1.PodRunning && !health.UnreadySince.IsZero():
		patience := min(2*time.Duration(w.Status.StartupSeconds)*time.Second+startupSlack, maxStartup)
		if timer.RequeueAt(health.UnreadySince.Add(patience)); timer.Now.Sub(health.UnreadySince) >= patience {
			return "was not ready after " + text.Duration(patience)
		}
	}
	return ""
}

func (w *Workload) rootOf(changed []v1.ReloadSource, pod *kubepod.Pod, fault string) *v1.Root {
	last := slices.MaxFunc(changed, func(a, b v1.ReloadSource) int { return a.ChangeTime.Compare(b.ChangeTime.Time) })
	r := &v1.Root{
		Cause: v1.ReasonContentBreaksPods, Namespace: w.Namespace, Object: last.Kind + "/" + last.Name, Certainty: "Likely",
		Message: text.Message(fmt.Sprintf("%s was well until %s changed, and its new pod %s %s", w, text.Some(describe(changed), 3), pod.Name, fault)),
		Fix:     "correct the content, or put the earlier one back; that restarts the pods that have this one. A rollback of the workload does not undo it",
		Affects: []v1.AffectedWorkload{{Namespace: w.Namespace, Object: w.String(), Pods: 1}},
	}
	if last.Entry != "" {
		r.Field = "data." + last.Entry
	}
	// Anybody else's rollout may have brought a new image too.
	if !strings.Contains(pod.Annotations[v1.RolloutAnnotation], w.revision()) {
		r.Certainty = possible
		r.Message = text.Message(r.Message + ". That pod is not of a reload, so a new template may be at fault instead")
		r.Fix = "if the template has changed too, roll it back, and the content is then tried by itself; otherwise correct the content, or put the earlier one back"
	}
	return r
}
