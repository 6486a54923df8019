// Package diagnose names the cause of a stuck pod from its status, its spec and its Events. It is pure.
//
// The status says at which step of its life the pod has stopped, and each step has a file here. The messages that
// belong to that step are then looked up in its table of wordings, in the *_wordings.go files. To teach it a new
// message, add a phrase or a row there, and a case to wordings_test.go.
package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Case is what is known of one pod. Only Pod and Now are needed.
type Case struct {
	Pod *corev1.Pod
	Now time.Time
	// Saved means that Now is only the newest time in a dump: the pod may have run for much longer since.
	Saved bool
	// Owner is the topmost controller, as Kind/name.
	Owner  string
	Events event.Lookup
	Node   *Node
	// Missed has the presets that select the pod and that it lacks.
	Missed []Preset
	// LogAt says where the log can be read, if kubectl logs will not do.
	LogAt string
	// Rules are the user's own.
	Rules []Rule
	// Log has the last lines of the run that an earlier finding's LogOf named.
	Log []string
}

// Diagnose returns nil for a pod that is healthy or has completed. For one that is starting or ending as it should, it
// returns a finding that is not due yet.
func Diagnose(c Case) *Finding {
	if c.Events == nil {
		c.Events = func(string, string) []*event.Event { return nil }
	}
	pod := c.Pod
	// The kubelet knows a static pod by another UID than its mirror has.
	static := types.UID(pod.Annotations[corev1.MirrorPodAnnotationKey])
	s := &subject{Case: c, history: historyOf(c.Events("Pod", pod.Name), pod.CreationTimestamp.Time, pod.UID, static)}
	f := s.diagnose()
	if f == nil {
		return nil
	}
	f.Namespace, f.Pod, f.Owner, f.Node, f.Log = pod.Namespace, pod.Name, c.Owner, pod.Spec.NodeName, c.Log
	if f.Since.IsZero() {
		f.Since = metav1.NewTime(s.waitingSince())
	}
	if f.Cause == Unknown {
		f.Evidence = append(f.Evidence, s.history.warnings().since(f.Since.Time).messages()...)
	}
	if f.Cause == Unknown && f.Slow && pod.Status.Phase == corev1.PodPending && len(s.history) == 0 {
		s.withoutEvents(f)
	}
	matched := applyRules(f, c.Rules, func() []string { return s.messages(f) })
	if !matched {
		s.blamePreset(f)
	}
	return f.clean()
}

// withoutEvents is for a pod that has not started, of which only Events could say more.
func (s *subject) withoutEvents(f *Finding) {
	f.Message += "; it has not started, and has no Events"
	advice := "look for its Events, which expire after an hour: kubectl events -n ${namespace} --for pod/${pod}; or "
	if s.Saved {
		// The newest time in such a dump is often the pod's own, so it would never be old enough.
		f.Slow = false
		advice = "save its Events too, which expire after an hour: kubectl get pods,events -n ${namespace} -o yaml; or "
	}
	f.Advice = s.facts("", "").fill(advice) + f.Advice
}

// A subject is a case under way.
type subject struct {
	Case
	history history
}

func (s *subject) diagnose() *Finding {
	pod := s.Pod
	switch {
	case pod.DeletionTimestamp != nil:
		return s.terminating()
	case pod.Status.Phase == corev1.PodSucceeded:
		return nil
	case pod.Status.Phase == corev1.PodFailed:
		return s.failed()
	case pod.Spec.NodeName == "" && len(s.statuses()) == 0 && !s.holds(corev1.PodScheduled) && pod.Status.Phase != corev1.PodRunning:
		return s.unscheduled()
	}
	if f := s.nodeSilent(); f != nil {
		return f
	}
	f := s.started()
	if f != nil && (f.Slow || f.Cause == Unknown) && s.Node.down() {
		return s.nodeDown()
	}
	return f
}

// started looks at a pod that a kubelet is responsible for.
func (s *subject) started() *Finding {
	if f := s.rejected(); f != nil {
		return f
	}
	if container := kubepod.Stranded(s.Pod); container != "" {
		return s.state(SandboxFailed, container, "", "container "+container+" was created, and the pod lost its sandbox before it had started, as when a node restarts",
			"delete the pod, since the kubelet makes no new sandbox under restartPolicy Never: kubectl delete pod ${pod} -n ${namespace}")
	}
	f := s.containers()
	if f == nil || f.Slow || s.sandboxLost() {
		if setup := s.setup(); setup != nil {
			return setup
		}
	}
	if f != nil || s.holds(corev1.PodReady) {
		return f
	}
	return s.unready()
}

// messages returns all that Kubernetes says of the present trouble.
func (s *subject) messages(f *Finding) []string {
	messages := append([]string{f.Message, s.Pod.Status.Message}, f.Evidence...)
	for _, status := range s.statuses() {
		if waiting := status.State.Waiting; waiting != nil {
			messages = append(messages, waiting.Message)
		}
	}
	return append(append(messages, s.Log...), s.history.warnings().since(f.Since.Time).messages()...)
}

func (s *subject) statuses() []corev1.ContainerStatus {
	return slices.Concat(s.Pod.Status.InitContainerStatuses, s.Pod.Status.ContainerStatuses)
}

// condition returns an empty one if the pod has none of that type.
func (s *subject) condition(kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range s.Pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func (s *subject) holds(kind corev1.PodConditionType) bool {
	return s.condition(kind).Status == corev1.ConditionTrue
}

// waitingSince is when the pod last moved on to another step, or stopped being ready.
func (s *subject) waitingSince() time.Time {
	since := s.Pod.CreationTimestamp.Time
	for _, kind := range []corev1.PodConditionType{corev1.PodScheduled, corev1.PodInitialized, corev1.PodReady} {
		since = latest(since, s.condition(kind).LastTransitionTime.Time)
	}
	return since
}
