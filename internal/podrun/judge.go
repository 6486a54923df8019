package podrun

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// State is that of a run.
type State int

// The states. An interrupted run lost its pod to something outside, such as a drain.
const (
	Running State = iota
	Succeeded
	Failed
	Interrupted
)

// Outcome is a state and its evidence.
type Outcome struct {
	State State
	// Pod is nil if there is none.
	Pod *corev1.Pod
	// Reason, Message and Advice say why it failed or, while it runs, what keeps it from starting.
	Reason, Message, Advice string
	Log                     []string
	// Ended is when it stopped running. Until then, Next is when to look again even if the pod has not changed.
	Ended, Next time.Time
}

// Poll is for a pod that has not started, whose troubles show only in Events.
const Poll = 2 * time.Second

// Judge gives the outcome of a run that has a pod.
func Judge(run Run, c diagnose.Case) Outcome {
	pod := c.Pod
	o, main := Outcome{Pod: pod, Ended: c.Now}, MainState(pod)
	if end := main.Terminated; end != nil && !end.FinishedAt.IsZero() {
		o.Ended = end.FinishedAt.Time
	}
	// A process that is told to stop may well exit with 0, without having done its work.
	if why, at := Disruption(pod); why != "" && (main.Terminated == nil || !o.Ended.Before(at)) {
		o.State, o.Reason, o.Message = Interrupted, v1.ReasonInterrupted, why
		return o
	}
	late := o.Ended.After(run.Deadline.Time) || (main.Terminated == nil && (!c.Now.Before(run.Deadline.Time) || pod.Status.Reason == string(diagnose.DeadlineExceeded)))
	if end := main.Terminated; !late && end != nil && end.ExitCode == 0 && end.Reason != "OOMKilled" && pod.Status.Reason == "" {
		o.State = Succeeded
		return o
	}

	c.Pod, c.Owner, c.LogAt = mainOnly(pod), run.Workload, run.LogAt
	f := diagnose.Diagnose(c)
	if f != nil && (main.Terminated != nil || kubepod.Finished(pod) || (main.Running == nil && (!f.Slow || late))) {
		o.Reason, o.Message, o.Advice = string(f.Cause), f.Message, f.Advice
	}
	switch {
	case late || (o.Reason == string(diagnose.DeadlineExceeded) && !o.Ended.Before(run.Deadline.Time)):
		if main.Terminated != nil || o.Reason == string(diagnose.DeadlineExceeded) {
			o.Reason, o.Message, o.Advice = "", "", ""
		}
		if o.Reason == string(diagnose.Unknown) {
			o.Reason = ""
		}
		o.State, o.Ended, o.Reason = Failed, run.Deadline.Time, cmp.Or(o.Reason, v1.ReasonTimedOut)
		o.Message = fmt.Sprintf("timed out: %s", cmp.Or(o.Message, "container "+pod.Annotations[MainAnnotation]+" had not finished"))
		o.Advice = cmp.Or(o.Advice, "find out from its log what took so long, or raise the timeout of "+run.Workload)
	case main.Terminated != nil, kubepod.Finished(pod), o.Reason != "" && run.GivesUp(f, c.Now.Sub(f.Since.Time)):
		o.State, o.Reason, o.Message = Failed, cmp.Or(o.Reason, string(diagnose.Unknown)), cmp.Or(o.Message, "the pod has failed")
	case main.Running != nil:
		o.Next = run.Deadline.Time
	default:
		o.Next = slices.MinFunc([]time.Time{c.Now.Add(Poll), run.Deadline.Time}, time.Time.Compare)
	}
	return o
}

// mainOnly keeps a sidecar's troubles from being blamed once the main container has run.
func mainOnly(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.DeletionTimestamp = nil
	if state := MainState(pod); state.Running != nil || state.Terminated != nil {
		pod.Status.InitContainerStatuses = nil
		pod.Status.ContainerStatuses = slices.DeleteFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
			return s.Name != pod.Annotations[MainAnnotation]
		})
	}
	return pod
}

// Disruption says why and since when something outside has been stopping a pod, or "" if nothing has.
func Disruption(pod *corev1.Pod) (why string, since time.Time) {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return "the pod was evicted: " + cmp.Or(c.Message, c.Reason), c.LastTransitionTime.Time
		}
	}
	switch {
	case slices.Contains([]string{"Terminated", "Shutdown", "NodeShutdown", "Preempting"}, pod.Status.Reason):
		return "the pod was evicted: " + cmp.Or(pod.Status.Message, pod.Status.Reason), time.Time{}
	case pod.DeletionTimestamp != nil:
		return "the pod was deleted", kubepod.DeletionRequested(pod)
	case kubepod.Stranded(pod) != "" && MainState(pod).Terminated == nil:
		return "node " + pod.Spec.NodeName + " or its container runtime went down while the pod was starting", time.Time{}
	}
	return "", time.Time{}
}
