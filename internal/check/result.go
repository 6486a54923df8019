package check

import (
	"encoding/json"
	"strings"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Result is what one run of a built-in probe found. It has passed if there are no errors.
type Result struct {
	Errors []string `json:"errors,omitempty"`
	// Unmeasured means that the probe lacked something of its own, such as a key of a Secret.
	Unmeasured bool `json:"unmeasured,omitempty"`
	// Inconclusive means that the operator did not answer the probe. A resident runner drops such a run, unless it was requested.
	Inconclusive bool `json:"-"`
	v1.ProbeDetails
}

// Failure is a result with the lines of an error.
func Failure(err error) Result { return Result{Errors: strings.Split(err.Error(), "\n")} }

// Fit makes a result fit to be stored.
func (r Result) Fit(uuid string) Result {
	r.Errors, r.PublicErrors = Fit(r.Errors, uuid), Fit(r.PublicErrors, uuid)
	targets := r.FailedTargets[:min(len(r.FailedTargets), maxErrors)]
	r.FailedTargets = nil
	for _, t := range targets {
		t.Host, t.Pod = text.Bound(text.Printable(t.Host), 254), text.Bound(text.Printable(t.Pod), 254)
		r.FailedTargets = append(r.FailedTargets, t)
	}
	return r
}

// Into makes it the verdict of a run.
func (r Result) Into(run *v1.CheckRun) {
	run.Result, run.Reason, run.Log = v1.RunPassed, "", nil
	if len(r.Errors) > 0 {
		run.Result, run.Reason = v1.RunFailed, v1.ReasonCheckFailed
	}
	run.Errors, run.Unmeasured, run.ProbeDetails = r.Errors, r.Unmeasured, r.ProbeDetails
}

// maxTerminationMessage is what the kubelet keeps of one.
const maxTerminationMessage = 4000

// TerminationMessage is how a probe with a pod of its own gives its result. It leaves out errors until that fits.
func (r Result) TerminationMessage() []byte {
	r = r.Fit("")
	cut := func(lines []string, keep, length int) (kept []string) {
		for _, line := range lines[:min(len(lines), keep)] {
			kept = append(kept, text.Abridge(line, length))
		}
		if len(lines) > keep {
			kept = append(kept, "and more")
		}
		return kept
	}
	for keep, length := maxErrors, maxErrorLength; ; {
		shorter := r
		shorter.Errors, shorter.PublicErrors = cut(r.Errors, keep, length), cut(r.PublicErrors, keep, length)
		shorter.FailedTargets = r.FailedTargets[:min(len(r.FailedTargets), keep)]
		// Texts, numbers and times always encode.
		if encoded, _ := json.Marshal(shorter); len(encoded) <= maxTerminationMessage || length < 32 {
			return encoded
		}
		if keep > 1 {
			keep--
		} else {
			length /= 2
		}
	}
}

// parseResult also takes the plain lines of a probe that release 0.1.0 started.
func parseResult(message string) (r Result) {
	if json.Unmarshal([]byte(message), &r) != nil {
		return Result{Errors: strings.Split(strings.TrimSpace(message), "\n")}
	}
	return r
}
