package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

const (
	crashLoop = "CrashLoopBackOff"
	oomKilled = "OOMKilled"

	// The kubelet's pause between restarts doubles from the first to the last, and starts anew after a stable run.
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute

	exitNotExecutable = 126
	exitNotFound      = 127
	exitKilled        = 128 + 9
	exitSegfault      = 128 + 11
	exitTerminated    = 128 + 15
)

// lastEnd returns how a container last ended, or nil.
func lastEnd(status *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

// neverRan reports whether the message is the runtime's, and not the container's own.
func neverRan(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == "StartError" || end.Reason == "ContainerCannotRun"
}

// crash explains how a container ended. The end is nil if the kubelet has forgotten it.
func (s *subject) crash(c container, end *corev1.ContainerStateTerminated, run Run) *Finding {
	f := s.whyEnded(c, end, run)
	if end == nil || !neverRan(end) {
		f.LogOf = run
	}
	// The reason stays the same through a loop, although the status does not.
	f.Looping = c.RestartCount > 0 && s.Pod.Status.Phase != corev1.PodFailed
	if f.Looping {
		f.Reason = crashLoop
		f.Since = metav1.NewTime(s.loopingSince(c, end))
	}
	return f
}

func (s *subject) whyEnded(c container, end *corev1.ContainerStateTerminated, run Run) *Finding {
	logs := logsCommand
	if run == PreviousRun {
		logs += " --previous"
	}
	if end == nil {
		return cmp.Or(s.killedByProbe(c, &corev1.ContainerStateTerminated{ExitCode: exitKilled}),
			s.state(ApplicationCrash, c.Name, crashLoop, "container "+c.Name+" keeps exiting", "read its log: "+cmp.Or(s.LogAt, logs)))
	}

	exited := fmt.Sprintf("container %s exited with code %d", c.Name, end.ExitCode)
	switch {
	case end.Reason == oomKilled:
		return s.state(OutOfMemory, c.Name, end.Reason, "container "+c.Name+" was killed for lack of memory (OOMKilled)", memoryAdvice)
	case neverRan(end):
		own := clue{startWordings.lookUp(end.Message), end.Reason, cmp.Or(end.Message, exited)}
		best := strongest(append([]clue{own}, s.startFailures(c, end.Reason)...))
		return s.conclude(cmp.Or(best, own), c.Name)
	case kubepod.Lost(end):
		return slow(s.state(Unknown, c.Name, end.Reason, cmp.Or(end.Message, "the runtime lost container "+c.Name),
			"check whether node ${node} or its container runtime has restarted"))
	}
	if hooks := s.history.about(c.Name).reason("FailedPostStartHook").since(end.StartedAt.Add(-eventLag)); len(hooks) > 0 {
		return s.conclude(clue{startWordings.lookUp(hooks[0].Reason), end.Reason, hooks[0].Message}, c.Name)
	}
	// The mark lets a phrase ask for the start of the line.
	last := lastLine(cmp.Or(strings.Join(s.Log, "\n"), end.Message))
	if w := lastWordWordings.lookUp("^" + last); w != nil && end.ExitCode != 0 {
		return s.conclude(clue{w, end.Reason, last}, c.Name)
	}
	if f := s.killedByProbe(c, end); f != nil {
		return f
	}

	cause, advice := ApplicationCrash, "read its log: "+cmp.Or(s.LogAt, logs)
	switch end.ExitCode {
	case 0:
		advice = "keep a process in the foreground of container ${container}, or run ${workload} as a Job; " + advice
	case exitNotFound, exitNotExecutable:
		// The loader uses a shell's code too.
		if !strings.Contains(last, "shared librar") {
			cause, advice = CommandNotFound, "a shell exits so for a command that it cannot find or run in ${image}; "+advice
		}
	case exitKilled:
		advice = "something sent SIGKILL, and no probe or memory limit is reported: check the kernel log of node ${node}, and " + advice
	case exitSegfault:
		advice = "it had a segmentation fault; " + advice
	}
	f := s.state(cause, c.Name, end.Reason, exited, advice)
	f.Evidence = []string{end.Message}
	return f
}

const logsCommand = "kubectl logs -n ${namespace} ${pod} -c ${container}"

func lastLine(log string) string {
	log = strings.TrimSpace(log)
	return log[strings.LastIndex(log, "\n")+1:]
}

var backOffNow = regexp.MustCompile(`(?i)back-off (\w+) restarting`)

// loopingSince estimates when a crash loop began. Kubernetes does not record that, and a container without a readiness
// probe makes its pod ready again with every restart.
func (s *subject) loopingSince(c container, end *corev1.ContainerStateTerminated) time.Time {
	since := s.waitingSince()
	if end == nil || end.FinishedAt.IsZero() || kubepod.RunTime(end) >= kubepod.StableRun {
		return since
	}
	consider := func(t time.Time) {
		if !t.IsZero() && t.Before(since) {
			since = latest(t, s.Pod.CreationTimestamp.Time)
		}
	}
	// The longest that this many restarts take, with runs like the last.
	var longest time.Duration
	for pause, left := firstBackOff, min(c.RestartCount+1, 100_000); left > 0; pause, left = min(2*pause, lastBackOff), left-1 {
		longest += pause + kubepod.RunTime(end) + firstBackOff
	}
	earliest := end.FinishedAt.Add(-longest)
	if start := s.Pod.Status.StartTime; start != nil && start.After(earliest) {
		consider(start.Time)
	}
	for _, e := range s.history.about(c.Name).reason("BackOff").saying("restarting") {
		if e.First.After(earliest) {
			consider(e.First)
		}
	}
	if waiting := c.State.Waiting; waiting != nil {
		// The pauses so far add up to the present one, less the first.
		if pause, err := time.ParseDuration(facts{message: waiting.Message}.find(backOffNow)); err == nil {
			consider(end.FinishedAt.Add(firstBackOff - pause))
		}
	}
	return since
}

// betweenCrashes keeps a loop's finding until the container has clearly outlasted its previous run.
func (s *subject) betweenCrashes(c container) *Finding {
	end := c.LastTerminationState.Terminated
	if !kubepod.CrashLooping(c.ContainerStatus) || (c.init && succeeded(end)) {
		return nil
	}
	until := c.State.Running.StartedAt.Add(min(2*kubepod.RunTime(end)+30*time.Second, kubepod.StableRun))
	quiet := c.Ready && len(s.history.about(c.Name).warnings().since(c.State.Running.StartedAt.Time)) == 0
	if !s.Now.Before(until) || (s.Saved && quiet) {
		return nil
	}
	f := s.crash(c, end, PreviousRun)
	f.Until = until
	return f
}
