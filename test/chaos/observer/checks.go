package observer

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A check has an interval. Its checker reports a text that no other does and, once that is acknowledged, leaves the
// same as its termination message.
type check struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct{ Interval metav1.Duration }
	Status            struct {
		Runs []run
	}
}

type run struct {
	Number    int
	StartTime metav1.Time
	Reason    string
	Errors    []string
}

// abandonAfter is how long the manual says that a checker which does not end holds up the next.
const abandonAfter = time.Minute

func (o *Observer) judgeChecker(pod *corev1.Pod) {
	if controller(pod).Kind != "SyntheticCheck" {
		return
	}
	if o.counts["check runs"]++; o.checkers[pod.Name] {
		o.violate("run", "the checker "+pod.Name+" was created a second time")
	}
	for _, other := range o.atWork(pod, "podsteward.io/check") {
		if other.DeletionTimestamp != nil && pod.CreationTimestamp.Sub(other.DeletionTimestamp.Time) >= abandonAfter {
			o.counts["checkers given up on a lost node"]++
		} else {
			o.violate("run", "the checker "+pod.Name+" was created before "+other.Name+" had ended")
		}
	}
	o.checkers[pod.Name] = true
}

func (o *Observer) judgeRuns(c *check) {
	for i, r := range c.Status.Runs {
		for _, text := range r.Errors {
			o.recorded[text] = true
		}
		// The newest comes first. One that was interrupted is repeated at once, and a hook's step asks for one at any time.
		if i > 0 && r.Reason != "Interrupted" && c.Annotations["podsteward.io/run-request"] == "" && c.Status.Runs[i-1].StartTime.Sub(r.StartTime.Time) < c.Spec.Interval.Duration {
			o.violate("run", "the check "+c.Name+" ran again within the interval of run "+strconv.Itoa(r.Number))
		}
	}
}

func (o *Observer) noteAcknowledgement(pod *corev1.Pod) {
	if end := exit(pod); end != nil && end.ExitCode == 0 && end.Message != "" && controller(pod).Kind == "SyntheticCheck" {
		o.acknowledged[end.Message] = true
	}
}

func (o *Observer) judgeReports() {
	for text := range o.acknowledged {
		if o.counts["reports acknowledged"]++; !o.recorded[text] {
			o.violate("report", "the report "+text+" was acknowledged, and is in no run")
		}
	}
}
