// Package podrun judges a pod that runs once, for checks and hooks alike. Package runner makes the requests.
//
// The caller first stores a v1.PodRun, whose pod name is derived from the run. From then on any leader can take the run
// further, and creating its pod twice does no harm.
package podrun

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Run is a stored run, and how to treat it.
type Run struct {
	*v1.PodRun
	// Owner is the object whose status holds the run, and which controls the pod.
	Owner metav1.Object
	// Workload is what advice tells the user to change, as Kind/name.
	Workload string
	// LogAt says where the log can be read, if the pod is not going to be kept.
	LogAt string
	// StartWithin is how long a fault may keep the pod from starting.
	StartWithin time.Duration
	// Hopeful gives a fault that may pass by itself all the time until the deadline.
	Hopeful bool
}

// Begin returns a run that starts now.
func Begin(pod string, now time.Time, timeout time.Duration) v1.PodRun {
	// Stored times have whole seconds. The deadline is rounded up, so that the run has all its time.
	return v1.PodRun{Pod: pod, StartTime: metav1.NewTime(now.Truncate(time.Second)), Deadline: metav1.NewTime(now.Add(timeout + time.Second - 1).Truncate(time.Second))}
}
