package wait

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// A tracker follows one workload to its verdict. It is pure: all that it knows comes with each look, and so does the time.
type tracker struct {
	Item
	// The first look settles which rollout is meant.
	began    time.Time
	uid      types.UID
	template string

	rollout rollout
	// progress is the first part of the message, and told is the trouble in the second.
	progress string
	told     *triage.Trouble
	// atStep is when the hooks were last seen at a step.
	atStep    time.Time
	goneSince time.Time
	// expires marks a Job that Kubernetes removes when it has ended.
	expires bool
	running map[containerRun]time.Time
	faults  map[fault]time.Time
	// roots are those of its troubles, when they were last asked for.
	roots []*root.Root
	// recorded means that they are the HookRun's.
	recorded bool
	// explained counts a Job's restarts at that time.
	explained int32
}

func newTracker(target Target) *tracker {
	return &tracker{Item: Item{Target: target, Namespace: target.Namespace, Object: target.String(), State: Waiting}}
}

// observe returns an error if there is nothing to follow, or its outcome cannot be known.
func (t *tracker) observe(o observation, now time.Time) error {
	if o.object == nil {
		return t.miss(o.events, now)
	}
	r := rolloutOf(o)
	if t.uid == "" {
		t.began, t.uid, t.template = now, o.object.GetUID(), r.template
	}
	if job, isJob := o.object.(*batchv1.Job); isJob {
		t.expires = job.Spec.TTLSecondsAfterFinished != nil
	}
	if o.object.GetUID() != t.uid {
		t.fail(Deleted, "it was deleted, and another has taken its name")
		return nil
	}
	hooks := hooksOf(o, t.Run)
	if t.Run, t.HookRun = hooks.run, ""; t.Run != nil {
		t.HookRun = t.Run.Name
	}
	if hooks.atStep {
		t.atStep = now
	}
	overtaken := r.template != t.template
	if !overtaken {
		t.Revision, t.Desired, t.Ready = r.revision, r.desired, r.ready
	}
	t.rollout, t.goneSince = r, time.Time{}
	steady := t.steady(now)

	switch isJob := t.Target.Kind == workload.Job; {
	case hooks.state == Failed:
		t.Revision = t.Run.Status.Revision
		t.fail(hooks.reason, hooks.message)
		if recorded := recordedRoot(t.Run); recorded != nil {
			t.Troubles, t.roots, t.recorded = nil, []*root.Root{recorded}, true
		}
	case overtaken:
		t.fail(Overtaken, "its pod template was changed before the rollout had ended")
	case r.failure != "":
		t.fail(JobFailed, r.failure)
	case isJob && r.complete:
		t.succeed("complete")
	case o.object.GetDeletionTimestamp() != nil:
		t.fail(Deleted, "it is being deleted")
	case r.hold != "":
		t.wait(r.hold)
	case hooks.state == Waiting && hooks.message != "":
		t.wait(hooks.message)
	case r.unseen:
		t.wait("its controller has not reported on the change yet")
	case isJob:
		t.wait(jobProgress(r))
	case t.pastDeadline(o.object, now):
		t.fail(ProgressDeadlineExceeded, "it has made no progress within its progressDeadlineSeconds: "+podProgress(r))
	case !r.complete || r.ready < r.desired:
		t.wait(podProgress(r))
	case !steady:
		t.wait(podProgress(r) + "; making sure that they stay up")
	// Where the strategy keeps old pods, a run does not end even if it has no step left.
	case hooks.state == Waiting && (r.remark == "" || hook.Step(t.Run) != nil):
		t.wait(podProgress(r) + "; its hooks have not ended")
	default:
		t.succeed(rolledOut(r, t.Run))
	}
	return nil
}

func (t *tracker) fail(reason Reason, message string) {
	t.State, t.Reason, t.Message = Failed, reason, text.Message(message)
}

func (t *tracker) succeed(message string) {
	t.State, t.Message, t.Troubles, t.roots = Succeeded, message, nil, nil
}

func (t *tracker) wait(progress string) {
	t.progress = progress
	if !t.needsDiagnosis() {
		t.Troubles, t.faults = nil, nil
	}
	t.describe()
}

// describe adds the trouble that tells most to the progress.
func (t *tracker) describe() {
	message := t.progress
	// The kubelet has several wordings for one cause, and each would be a change to report.
	if trouble := telling(t.Troubles); trouble == nil || t.told == nil || trouble.Cause != t.told.Cause {
		t.told = trouble
	}
	if t.told != nil {
		message += "; " + summary(t.told)
	}
	t.Message = text.Message(message)
}

// telling prefers a fault to slowness, and leaves out a start of which nothing is known yet.
func telling(troubles []*triage.Trouble) *triage.Trouble {
	var slow *triage.Trouble
	for _, trouble := range troubles {
		if !trouble.Slow {
			return trouble
		} else if trouble.Cause != diagnose.Unknown && trouble.Cause != diagnose.ReadinessProbeFailed && trouble.Cause != diagnose.LivenessProbeFailed {
			slow = cmp.Or(slow, trouble)
		}
	}
	return slow
}

func summary(trouble *triage.Trouble) string {
	return string(trouble.Cause) + ": " + text.Abridge(trouble.Message, 300)
}

func podProgress(r rollout) string {
	progress := fmt.Sprintf("%d of %s ready", r.ready, text.Count(int(r.desired), "new pod"))
	if old := count(r.old, isActive); old > 0 {
		progress += fmt.Sprintf(", %d old", old)
	}
	return progress
}

func jobProgress(r rollout) string {
	progress := fmt.Sprintf("%d of %s, %d active", r.ready, text.Count(int(r.desired), "completion"), count(r.fresh, isActive))
	if failed := count(r.fresh, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodFailed }); failed > 0 {
		progress += fmt.Sprintf(", %d failed", failed)
	}
	return progress
}

func rolledOut(r rollout, run *v1.HookRun) string {
	message := "rolled out to " + text.Count(int(r.desired), "pod")
	if run != nil && len(run.Status.Steps) > 0 {
		var others []string
		for _, step := range run.Status.Steps {
			if step.State != v1.StepSucceeded {
				others = append(others, fmt.Sprintf("%s (%s)", step.Name, step.State))
			}
		}
		if message += ", and its hooks have passed"; len(others) > 0 {
			message += ", except " + text.Some(others, 3)
		}
	}
	if r.remark != "" {
		message += "; " + r.remark
	}
	return message
}

// goneFor outlasts an API server that denies an object while it starts, and the delay of a Job's last Event.
const goneFor = 3 * time.Second

// jobFailures are the reasons of the Event with which a Job fails.
var jobFailures = []string{
	batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonPodFailurePolicy,
	batchv1.JobReasonMaxFailedIndexesExceeded, batchv1.JobReasonFailedIndexes,
}

// miss is for a workload that is not there. A Job may have been removed on ending, and then only its Events tell how.
func (t *tracker) miss(events []corev1.Event, now time.Time) error {
	if t.uid == "" {
		return fmt.Errorf("%s was not found in namespace %s; apply it first, or name its namespace with -n", t.Target, t.Namespace)
	}
	for _, e := range events {
		switch {
		case e.InvolvedObject.UID != t.uid:
		case e.Reason == "Completed":
			t.Ready = t.Desired
			t.succeed("complete, and removed since")
			return nil
		case slices.Contains(jobFailures, e.Reason):
			t.fail(JobFailed, e.Reason+": "+e.Message)
			return nil
		}
	}
	if t.goneSince.IsZero() {
		t.goneSince = now
	}
	switch {
	case now.Sub(t.goneSince) < goneFor:
	case t.expires:
		return fmt.Errorf("%s in namespace %s has gone, and no Event says how it ended; raise its ttlSecondsAfterFinished", t.Target, t.Namespace)
	default:
		t.fail(Deleted, "it was deleted")
	}
	return nil
}
