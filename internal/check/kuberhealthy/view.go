// Package kuberhealthy shows checks in Kuberhealthy's formats, for the dashboards and scripts that read those.
package kuberhealthy

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

// Format is the release of Kuberhealthy whose page and metrics are given. It is a flag's value.
type Format string

// The formats.
const (
	V2 Format = "v2"
	V3 Format = "v3"
)

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	*f = Format(value)
	if *f != V2 && *f != V3 {
		return errors.New("it must be v2 or v3")
	}
	return nil
}

// View is all checks at one time.
type View struct {
	Format Format
	// Checks are in order of namespace and name.
	Checks []v1.SyntheticCheck
	Now    time.Time
	// Leader is the name of the leader's pod, and Leading whether that is this one.
	Leader  string
	Leading bool
}

// Verdict follows the thresholds. A result that is overdue fails, so that a check which has stopped does not pass for ever.
// These formats feed alerts and know no silence, so a silenced check passes. They have no password, so they get no part of
// a response, and of a root only its cause.
func (v View) Verdict(c *v1.SyntheticCheck) (ok bool, errs []string) {
	errs = []string{}
	if check.Silenced(c, v.Now) {
		return true, errs
	}
	healthy := check.Healthy(c)
	if failed := check.LastFailure(c); healthy.Status == metav1.ConditionFalse && healthy.Reason == v1.ReasonCheckFailed && failed != nil {
		errs = slices.Clone(failed.Errors)
		if len(failed.PublicErrors) > 0 {
			errs = slices.Clone(failed.PublicErrors)
		}
		if roots := c.Status.Roots; len(roots) > 0 {
			errs = append(errs, "root cause: "+roots[0].Cause)
		}
	} else if healthy.Status == metav1.ConditionFalse && healthy.Reason == v1.ReasonCheckFailed && c.Spec.Probe != nil {
		// The failure has left the history, and the condition's message may quote a response.
		errs = append(errs, healthy.Reason+": it has not passed often enough since")
	} else if healthy.Status == metav1.ConditionFalse {
		errs = append(errs, healthy.Reason+": "+healthy.Message)
	}
	if check.Stale(c, v.Now) {
		errs = append(errs, "the result of "+c.Namespace+"/"+c.Name+" is stale: the next one is overdue")
	}
	// Before its first run has ended a check is OK in v2, and not in v3. But v3 has no check that waits for its time.
	return len(errs) == 0 && (v.Format == V2 || check.LastVerdict(c) != nil || c.Spec.Schedule != "" || c.Spec.Suspend), errs
}

// Key is what a check goes by.
func (v View) Key(c *v1.SyntheticCheck) string {
	if v.Format == V2 {
		return c.Namespace + "/" + c.Name
	}
	return c.Name
}

// IsJob reports whether Kuberhealthy would call the check a job.
func (v View) IsJob(c *v1.SyntheticCheck) bool { return v.Format == V2 && c.Spec.Once }
