package hook

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Resumes reports whether a run that has ended is about to go on: it has been asked to, or its failed step is no longer
// as it was in a hook, which may be nil.
func Resumes(run *v1.HookRun, hook *v1.RolloutHook, workload metav1.Object) bool {
	return Ended(run) && (Requested(Retry, workload, run) || Requested(Skip, workload, run) || StepChanged(run, hook, workload))
}
