package diagnose

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Workload is what diagnosis needs of a controller of pods.
type Workload struct {
	// Satisfied means that it lacks no pod.
	Satisfied bool
	// PodLabels are those of its template.
	PodLabels map[string]string
	// ReplicaFailure is that condition, while its pods are refused. Failed is that of a Job. Both are zero otherwise.
	ReplicaFailure, Failed metav1.Condition
}

// Refused reports whether its own status says that its pods are refused.
func (m Workload) Refused() bool { return m.ReplicaFailure.Message != "" && !m.Satisfied }

// Failure explains a Job that has failed, or returns nil. It is for one whose pods have been deleted.
func (m Workload) Failure(namespace, job string) *Finding {
	if m.Failed.Type == "" {
		return nil
	}
	f := &Finding{
		Namespace: namespace, Owner: job, Cause: Unknown, Reason: m.Failed.Reason, Message: m.Failed.Message, Since: m.Failed.LastTransitionTime,
		Advice: "its pods are gone; if it is safe to repeat, run it again with restartPolicy Never, which keeps those that fail",
	}
	if m.Failed.Reason == string(DeadlineExceeded) {
		f.Cause, f.Advice = DeadlineExceeded, "raise activeDeadlineSeconds of "+job+", or find out what took it so long"
	}
	return f.clean()
}
