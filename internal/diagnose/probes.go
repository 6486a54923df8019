package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// running looks at a container whose process is there.
func (s *subject) running(c container) *Finding {
	if f := s.betweenCrashes(c); f != nil || (c.Ready && !c.init) {
		return f
	}
	// A generous probe makes runs too long for a crash loop, and yet the pod may never get ready in any of them.
	if end := c.LastTerminationState.Terminated; end != nil && kubepod.RunTime(end) >= kubepod.StableRun && !s.waitingSince().After(end.StartedAt.Time) {
		if f := s.killedByProbe(c, end); f != nil {
			f.LogOf = PreviousRun
			return f
		}
	}
	started := c.State.Running.StartedAt.Time
	f := s.probing(c, started)
	if f != nil {
		f.Since = metav1.NewTime(latest(s.waitingSince(), started))
	}
	return f
}

func (s *subject) probing(c container, started time.Time) *Finding {
	if c.init {
		f := slow(s.state(InitContainerRunning, c.Name, "PodInitializing", "init container "+c.Name+" has not finished",
			"see what it is waiting for: "+cmp.Or(s.LogAt, logsCommand)))
		f.LogOf = CurrentRun
		return f
	}

	failures := s.history.about(c.Name).reason("Unhealthy").since(started)
	starting := c.Started != nil && !*c.Started && (c.spec.StartupProbe != nil || len(failures.saying("startup probe")) > 0)
	kind, probe := "readiness", c.spec.ReadinessProbe
	switch kills := s.probeKills(c).since(started); {
	case starting:
		kind, probe = "startup", c.spec.StartupProbe
	case len(kills) > 0, len(failures.saying("readiness probe")) == 0 && len(failures.saying("liveness probe")) > 0:
		kind, probe = "liveness", c.spec.LivenessProbe
	}
	failures = failures.saying(kind + " probe")
	if probe == nil && len(failures) == 0 && kind == "readiness" {
		return slow(s.state(Unknown, c.Name, "ContainersNotReady", "container "+c.Name+" runs and has no readiness probe, but is not ready", unknown.advice))
	}
	f := s.probeFinding(c, kind, probe, failures)
	// Failing for as long as the probe itself allows is part of a normal start.
	f.Slow, f.NotBefore = len(failures) == 0 && kind != "liveness", started.Add(allowance(probe))
	f.LogOf = CurrentRun
	return f
}

func allowance(probe *corev1.Probe) time.Duration {
	probe = cmp.Or(probe, &corev1.Probe{})
	seconds := int64(probe.InitialDelaySeconds) + int64(cmp.Or(probe.FailureThreshold, 3))*int64(cmp.Or(probe.PeriodSeconds, 10))
	const year = 365 * 24 * 60 * 60
	return time.Duration(min(seconds, year)) * time.Second
}

var killedContainer = regexp.MustCompile(`^Container (\S+) failed \w+ probe`)

// probeKills returns the Events in which the kubelet says that it killed the container over a probe.
func (s *subject) probeKills(c container) history {
	kills := s.history.about(c.Name).reason("Killing").saying("failed liveness probe", "failed startup probe", "is unhealthy")
	return kills.where(func(e *event.Event) bool {
		return cmp.Or(facts{message: e.Message}.find(killedContainer), c.Name) == c.Name
	})
}

// killedByProbe tells a probe's kill from a crash. A probe also fails while its container is crashing, so its failure
// counts only with the kubelet's word or with the exit code of a process that was told to stop.
func (s *subject) killedByProbe(c container, end *corev1.ContainerStateTerminated) *Finding {
	signalled := slices.Contains([]int32{0, exitKilled, exitTerminated}, end.ExitCode)
	from := end.StartedAt.Time
	if signalled {
		// The Events of a loop take turns in what the kubelet may write, so each can be several lags late.
		from = from.Add(-4 * eventLag)
	} else if kubepod.RunTime(end) >= firstBackOff {
		from = from.Add(-eventLag)
	}
	kills := s.probeKills(c).since(from)
	failures := s.history.about(c.Name).reason("Unhealthy").saying("liveness probe", "startup probe").since(from)
	if len(kills) == 0 && (!signalled || len(failures) == 0) {
		return nil
	}
	kind, probe := "liveness", c.spec.LivenessProbe
	if strings.Contains(strings.ToLower(slices.Concat(kills, failures)[0].Message), "startup probe") {
		kind, probe = "startup", c.spec.StartupProbe
	}
	f := s.probeFinding(c, kind, probe, append(failures.saying(kind+" probe"), kills...))
	f.Evidence = append(kills[:min(1, len(kills))].messages(), fmt.Sprintf("container %s exited with code %d", c.Name, end.ExitCode))
	return f
}

func (s *subject) probeFinding(c container, kind string, probe *corev1.Probe, failures history) *Finding {
	message := "container " + c.Name + " has not passed its " + kind + " probe"
	if len(failures) > 0 {
		message = failures[0].Message
	}
	cause, remedy := LivenessProbeFailed, ", or allow it more time"
	if kind == "readiness" {
		cause, remedy = ReadinessProbeFailed, ""
	}
	f := s.state(cause, c.Name, "Unhealthy", message, "find out why container ${container} of ${workload} fails its "+kind+" probe")
	f.Advice += describe(probe) + "; correct the probe if it is wrong" + remedy
	return f
}

func describe(probe *corev1.Probe) string {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return fmt.Sprintf(" (GET %s on port %s)", cmp.Or(probe.HTTPGet.Path, "/"), &probe.HTTPGet.Port)
	case probe.TCPSocket != nil:
		return fmt.Sprintf(" (TCP port %s)", &probe.TCPSocket.Port)
	case probe.GRPC != nil:
		return fmt.Sprintf(" (gRPC port %d)", probe.GRPC.Port)
	case probe.Exec != nil && len(probe.Exec.Command) > 0:
		// Its arguments may hold a password.
		return " (it runs " + probe.Exec.Command[0] + ")"
	}
	return ""
}
