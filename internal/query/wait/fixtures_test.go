package wait

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/scheme"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

var began = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func second(n int) metav1.Time { return metav1.NewTime(began.Add(time.Duration(n) * time.Second)) }

// A scene is a workload at one second of a wait. It starts as a Deployment with one pod that is ready, rolled out.
type scene struct {
	observation
	at         int
	deployment *appsv1.Deployment
	podEvents  []*event.Event
	// refusal is why the API server refuses the new pods.
	refusal string
	runs    []v1.HookRun
	// amend changes the root that each trouble has.
	amend func(*root.Root)
}

var app = map[string]string{"app": "web"}

var known = scheme.New()

func templateOf(image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: app},
		Spec:       corev1.PodSpec{NodeName: "node-1", Containers: []corev1.Container{{Name: "app", Image: image, ReadinessProbe: &corev1.Probe{}}}},
	}
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), Generation: 1, Labels: app, CreationTimestamp: second(0)}
}

func newScene(at int) *scene {
	d := &appsv1.Deployment{
		ObjectMeta: named("web"),
		Spec:       appsv1.DeploymentSpec{Template: templateOf("web:2"), Selector: &metav1.LabelSelector{MatchLabels: app}, ProgressDeadlineSeconds: new(int32(60))},
		Status:     appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1},
	}
	s := &scene{at: at, deployment: d, observation: observation{object: d}, amend: func(*root.Root) {}}
	for revision := range int32(2) {
		number := fmt.Sprint(revision + 1)
		set := appsv1.ReplicaSet{ObjectMeta: named("web-" + number), Spec: appsv1.ReplicaSetSpec{Replicas: &revision, Template: templateOf("web:" + number)}}
		set.Annotations, set.OwnerReferences = map[string]string{"deployment.kubernetes.io/revision": number}, controlledBy(workload.Deployment, d)
		s.sets = append(s.sets, set)
	}
	s.addPod("new", controlledBy(workload.ReplicaSet, &s.sets[1]))
	return s
}

func controlledBy(kind schema.GroupVersionKind, object metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(object, kind)}
}

func (s *scene) addPod(name string, owners []metav1.OwnerReference) *corev1.Pod {
	pod := corev1.Pod{ObjectMeta: named(name), Spec: templateOf("web:2").Spec, Status: corev1.PodStatus{
		Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{{Name: "app", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: second(0)}}}},
	}}
	pod.OwnerReferences = owners
	s.pods = append(s.pods, pod)
	return &s.pods[len(s.pods)-1]
}

func (s *scene) addOldPod() *corev1.Pod {
	return s.addPod("old", controlledBy(workload.ReplicaSet, &s.sets[0]))
}

// down makes a pod unready, and returns its container's status.
func down(pod *corev1.Pod) *corev1.ContainerStatus {
	pod.Status.Conditions[0].Status, pod.Status.ContainerStatuses[0].Ready = corev1.ConditionFalse, false
	return &pod.Status.ContainerStatuses[0]
}

func (s *scene) unready() *corev1.ContainerStatus {
	s.deployment.Status.AvailableReplicas = 0
	return down(&s.pods[0])
}

func (s *scene) waits(reason, message string) {
	s.pods[0].Status.Phase, s.unready().State = corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func crashLoop(status *corev1.ContainerStatus, restarts int32) {
	status.RestartCount, status.State = restarts, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: second(0), FinishedAt: second(2)}
}

// crashes has the new pod run for two seconds so many times, with the kubelet's pauses, and then stay up.
func (s *scene) crashes(times int32) {
	status, start := &s.pods[0].Status.ContainerStatuses[0], 0
	for restarts, pause := int32(0), 1; ; restarts, pause = restarts+1, max(10, 2*pause) {
		if restarts == times || s.at < start+2 {
			status.RestartCount, status.State.Running.StartedAt = restarts, second(start)
			return
		}
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, StartedAt: second(start), FinishedAt: second(start + 2)}
		if start += 2 + pause; s.at < start {
			crashLoop(s.unready(), restarts)
			return
		}
	}
}

func (s *scene) withoutProbe() { s.pods[0].Spec.Containers[0].ReadinessProbe = nil }

func (s *scene) unschedulable(reason string) {
	s.unready()
	s.pods[0].Spec.NodeName, s.pods[0].Status = "", corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "0/1 nodes are available: 1 " + reason + "."},
	}}
}

func (s *scene) event(at int, reason, message string) {
	s.podEvents = append(s.podEvents, &event.Event{Reason: reason, Message: message, Warning: reason == "Failed", First: second(at).Time, Last: second(at).Time})
}

func (s *scene) refused() {
	s.unready()
	s.pods, s.refusal = nil, "exceeded quota: team"
}

func (s *scene) pastDeadline(set string) {
	s.deployment.Status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentProgressing, Reason: "ProgressDeadlineExceeded", Message: `ReplicaSet "` + set + `" has timed out progressing.`},
	}
}

// ofKind replaces the Deployment with a workload whose pods are at these revisions. The newest is 2.
func (s *scene) ofKind(kind schema.GroupVersionKind, object scheme.Object, revisions ...string) {
	s.object, s.pods, s.sets = object, nil, nil
	for number := range int64(2) {
		stored := appsv1.ControllerRevision{ObjectMeta: named(fmt.Sprint(number + 1)), Revision: number + 1}
		stored.Labels, stored.OwnerReferences = map[string]string{appsv1.ControllerRevisionHashLabelKey: stored.Name}, controlledBy(kind, object)
		s.revisions = append(s.revisions, stored)
	}
	for i, revision := range revisions {
		s.addPod(fmt.Sprint("web-", i), controlledBy(kind, object)).Labels = map[string]string{appsv1.ControllerRevisionHashLabelKey: revision}
	}
}

func (s *scene) statefulSet(first, second string) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: named("web"), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(2))},
		Status: appsv1.StatefulSetStatus{ObservedGeneration: 1, UpdateRevision: "2", Replicas: 2, AvailableReplicas: 2},
	}
	s.ofKind(workload.StatefulSet, set, first, second)
	return set
}

func (s *scene) daemonSet(first string) *appsv1.DaemonSet {
	set := &appsv1.DaemonSet{ObjectMeta: named("web"), Status: appsv1.DaemonSetStatus{
		ObservedGeneration: 1, DesiredNumberScheduled: 2, NumberAvailable: 2, UpdatedNumberScheduled: map[bool]int32{true: 2, false: 1}[first == "2"],
	}}
	s.ofKind(workload.DaemonSet, set, first, "2")
	return set
}

func (s *scene) job(conditions ...batchv1.JobConditionType) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: named("web"), Status: batchv1.JobStatus{Active: 1}}
	for _, kind := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: "BackoffLimitExceeded"})
	}
	s.ofKind(workload.Job, job, "")
	return job
}

// hooked gives the Deployment hooks, and its new revision has no run yet.
func (s *scene) hooked() {
	s.deployment.Annotations = map[string]string{v1.HooksAnnotation: "h"}
	s.sets[1].Labels = map[string]string{v1.ReleasedLabel: deployment.NeverReleased}
	s.sets[1].Spec.Replicas = new(int32(0))
}

// run gives the new revision a run that is at its only step, or has passed that.
func (s *scene) run(phase, stage v1.HookPhase) *v1.HookRun {
	s.hooked()
	run := hook.NewRollout(deployment.New(s.deployment, s.sets), nil).NewRun(nil)
	run.UID, run.Spec.Previous, run.CreationTimestamp = "run", "web-1", second(0)
	run.Status = v1.HookRunStatus{
		Phase: phase, Revision: "2", Released: stage == v1.HookPost, Steps: []v1.StepRun{{Stage: stage, HookStep: v1.HookStep{Name: "step"}}},
		Conditions: []metav1.Condition{{Type: v1.ConditionSucceeded, Message: "the run says " + string(phase)}},
	}
	s.runs = []v1.HookRun{*run}
	return &s.runs[0]
}

// restored has the Deployment serve its old template again.
func (s *scene) restored() {
	s.deployment.Spec.Template, s.sets[0].Annotations["deployment.kubernetes.io/revision"] = templateOf("web:1"), "3"
	s.pods[0].OwnerReferences = controlledBy(workload.ReplicaSet, &s.sets[0])
}

// diagnose is real but for the roots, of which each trouble has its own.
func (s *scene) diagnose() (d Diagnosis) {
	e := triage.Evidence{
		Namespace: "shop", Now: second(s.at).Time,
		Events:  func(string, string) []*event.Event { return s.podEvents },
		Node:    func(string) *diagnose.Node { return nil },
		Presets: func(*kubepod.Pod) []preset.Verdict { return nil },
		Ancestors: func(pod *metav1.ObjectMeta) owner.Ancestors {
			return owner.Ancestors{{OwnerReference: pod.OwnerReferences[0], Controls: true}}
		},
	}
	for i := range s.pods {
		e.Pods = append(e.Pods, kubepod.Slim(&s.pods[i]))
	}
	if s.refusal != "" {
		s.sets[1].Status.Conditions = []appsv1.ReplicaSetCondition{{Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Reason: event.FailedCreate, Message: s.refusal}}
		e.Workloads = []triage.Workload{triage.WorkloadOf(workload.ReplicaSet, &s.sets[1])}
	}
	if set, is := s.object.(*appsv1.StatefulSet); is {
		e.Workloads = []triage.Workload{triage.WorkloadOf(workload.StatefulSet, set)}
	}
	d.Troubles = e.Troubles()
	for _, trouble := range d.Troubles {
		r := &root.Root{Cause: root.Cause(trouble.Cause), Explains: []*triage.Trouble{trouble}}
		s.amend(r)
		d.Roots = append(d.Roots, r)
	}
	return d
}

// A story says how a workload fares at each second, and how a wait of five minutes for it must end.
type story struct {
	given func(*scene)
	// want is "Succeeded at 8", "PodsFail at 30", "an error at 3" or "Waiting".
	want string
	says string
}

type stories map[string]story

func (all stories) tell(t *testing.T) {
	t.Helper()
	for name, st := range all {
		t.Run(name, func(t *testing.T) {
			outcome, message := st.follow()
			require.Equal(t, st.want, outcome, message)
			require.Contains(t, message, st.says)
		})
	}
}

func (st story) follow() (outcome, message string) {
	var t *tracker
	for at := range 300 {
		s, now := newScene(at), second(at).Time
		st.given(s)
		if t == nil {
			kind, _ := apiutil.GVKForObject(cmp.Or(s.object, scheme.Object(s.deployment)), known)
			t = newTracker(Target{kind, "shop", "web"})
		}
		if hook.NameOf(s.deployment) != "" {
			s.hooks = hook.NewRollout(deployment.New(s.deployment, s.sets), s.runs)
		}
		if err := t.observe(s.observation, now); err != nil {
			return fmt.Sprint("an error at ", at), err.Error()
		}
		if t.needsDiagnosis() {
			t.note(s.diagnose().Troubles, now)
			if t.needsRoots(now) {
				t.judge(s.diagnose(), now)
			}
		}
		if t.State != Waiting {
			return fmt.Sprint(cmp.Or(string(t.Reason), string(t.State)), " at ", at), t.Message
		}
	}
	return string(Waiting), t.Message
}

// until has one thing happen before a second, and leaves the scene as it is from then on.
func until(end int, happens func(*scene)) func(*scene) {
	return func(s *scene) {
		if s.at < end {
			happens(s)
		}
	}
}

// from has the new pod unready before a second, and then something happen.
func from(start int, happens func(*scene)) func(*scene) {
	return func(s *scene) {
		if s.at < start {
			s.unready()
		} else {
			happens(s)
		}
	}
}
