package hook

import (
	"fmt"
	"slices"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
)

// maxTries bounds the pods of a step whose disruptions do not count.
const maxTries = 40

// AttemptsUsed counts the tries of a step that count against its attempts.
func AttemptsUsed(step *v1.StepRun) (used int) {
	for _, try := range step.Tries {
		if step.OnDisruption != v1.DisruptionRetry || try.Reason != v1.ReasonInterrupted {
			used++
		}
	}
	return used
}

// adviceOnStep is for a fault in what the step itself sets, which no change to the workload would mend. For any other
// it returns "".
func adviceOnStep(run *v1.HookRun, step *v1.StepRun, reason string) string {
	where := fmt.Sprintf("step %s of RolloutHook %s", step.Name, run.Status.Hook)
	images := []diagnose.Cause{diagnose.ImageNotFound, diagnose.InvalidImageName, diagnose.WrongArchitecture}
	switch cause := diagnose.Cause(reason); {
	case !runsPod(step):
	case cause == diagnose.CommandNotFound && (step.Command != nil || step.Image != ""):
		return "correct the command of " + where + ", or give it an image that has that command"
	case slices.Contains(images, cause) && step.Image != "":
		return "correct the image of " + where
	case cause == diagnose.OutOfMemory:
		return "give " + where + " a higher memory limit, in its resources"
	case cause == diagnose.InsufficientResources:
		return "free some capacity, or give " + where + " lower requests, in its resources"
	}
	return ""
}
