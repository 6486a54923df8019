package check

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/podrun"
)

const (
	// maxInterruptions in a row make a failure.
	maxInterruptions = 3
	maxErrors        = 10
	maxErrorLength   = 512
)

// Conclude returns the record of the active run, or nil while it has no verdict. A stored report is final.
func Conclude(c *v1.SyntheticCheck, o podrun.Outcome) *v1.CheckRun {
	active := c.Status.Active
	run := &v1.CheckRun{Number: active.Number, StartTime: active.StartTime, Pod: active.Pod, Result: v1.RunFailed, Log: o.Log}
	result, probed := probeResult(c, o)
	switch report := active.Report; {
	case report != nil && len(report.Errors) == 0:
		run.Result, run.Log, o.Ended = v1.RunPassed, nil, report.Time.Time
	case report != nil && !wasBeingStopped(o.Pod, report):
		run.Reason, run.Errors, o.Ended = v1.ReasonCheckFailed, report.Errors, report.Time.Time
	case o.State == podrun.Running:
		return nil
	case o.State == podrun.Interrupted:
		run.Result, run.Reason, run.Errors = v1.RunInterrupted, o.Reason, []string{o.Message}
		if interruptions(c.Status.Runs)+1 >= maxInterruptions {
			run.Result, run.Errors[0] = v1.RunFailed, fmt.Sprintf("%d runs in a row were interrupted; last, %s", maxInterruptions, o.Message)
			run.Unmeasured = true
		}
	case probed:
		result.Fit(UUID(o.Pod)).Into(run)
	case o.State == podrun.Failed:
		run.Reason, run.Errors, run.Advice = o.Reason, []string{o.Message}, o.Advice
		// A built-in probe that gets to its target always has a result.
		run.Unmeasured = c.Spec.Probe != nil || !podrun.Started(o.Pod)
	case c.Spec.RequireReport || active.RefusedReport != "":
		run.Reason, run.Errors = v1.ReasonNoReport, []string{"the checker exited with code 0, and no valid report had come from it"}
		run.Advice = "check that it posts its result to $KH_REPORTING_URL, and that it can reach that"
	default:
		run.Result = v1.RunPassed
	}
	if active.RefusedReport != "" && active.Report == nil {
		run.Errors = append(run.Errors, "its report was refused: "+active.RefusedReport)
	}
	run.Duration.Duration = max(o.Ended.Sub(active.StartTime.Time), 0).Round(time.Second)
	if o.Pod != nil {
		run.Node = o.Pod.Spec.NodeName
		run.Log = Fit(run.Log, UUID(o.Pod))
		run.Errors = Fit(run.Errors, UUID(o.Pod))
	}
	return run
}

// interruptions counts the newest runs that were interrupted in a row.
func interruptions(runs []v1.CheckRun) (n int) {
	for n < len(runs) && runs[n].Result == v1.RunInterrupted {
		n++
	}
	return n
}

// wasBeingStopped tells the complaint of a checker that is being evicted from a verdict.
func wasBeingStopped(pod *corev1.Pod, report *v1.CheckReport) bool {
	if pod == nil {
		return false
	}
	why, since := podrun.Disruption(pod)
	return why != "" && !report.Time.Time.Before(since)
}

// probeResult returns what a built-in probe has said on its way out, if its exit code bears that out.
func probeResult(c *v1.SyntheticCheck, o podrun.Outcome) (result Result, found bool) {
	if c.Spec.Probe == nil || o.Pod == nil {
		return result, false
	}
	end := podrun.MainState(o.Pod).Terminated
	if end == nil || strings.TrimSpace(end.Message) == "" {
		return result, false
	}
	result = parseResult(end.Message)
	if len(result.Errors) == 0 {
		return result, o.State == podrun.Succeeded
	}
	return result, o.State == podrun.Failed && end.ExitCode == ExitFailed
}

// Fit makes a checker's own words fit to be stored and shown. Clients like to log the run's UUID, so it is taken out.
func Fit(lines []string, uuid string) []string {
	var fit []string
	for i, line := range lines {
		if i == maxErrors-1 && len(lines) > maxErrors {
			return append(fit, fmt.Sprintf("and %d more", len(lines)-i))
		}
		if uuid != "" {
			line = strings.ReplaceAll(line, uuid, "[run UUID]")
		}
		fit = append(fit, text.Abridge(text.Printable(line), maxErrorLength))
	}
	return fit
}
