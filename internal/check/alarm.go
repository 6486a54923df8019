package check

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/condition"
)

// Silenced reports whether a check is to raise no alarm.
func Silenced(c *v1.SyntheticCheck, now time.Time) bool {
	return c.Spec.Silence != nil && now.Before(c.Spec.Silence.Until.Time)
}

// setSilenced returns when the silence ends, or zero. The spec keeps it even then, since that may belong to a GitOps tool.
func setSilenced(c *v1.SyntheticCheck, now time.Time) time.Time {
	silence := c.Spec.Silence
	if silence == nil {
		meta.RemoveStatusCondition(&c.Status.Conditions, v1.ConditionSilenced)
		return time.Time{}
	}
	until := silence.Until.UTC().Format(time.RFC3339)
	silenced := metav1.Condition{Type: v1.ConditionSilenced, Status: metav1.ConditionFalse, Reason: v1.ReasonSilenceEnded, Message: "The silence ended at " + until}
	if Silenced(c, now) {
		silenced.Status, silenced.Reason, silenced.Message = metav1.ConditionTrue, v1.ReasonSilenced, "No alarm is raised until "+until
	}
	if silence.Reason != "" {
		silenced.Message += ": " + silence.Reason
	}
	condition.Set(&c.Status.Conditions, c.Generation, now, silenced)
	return silence.Until.Time
}

// News is an Event about a check.
type News struct{ Type, Reason, Note string }

// NewsOf returns what a change of status has to tell. A failure that outlasts a silence is told when that ends.
func NewsOf(before, after *v1.SyntheticCheck) []News {
	silenced := func(c *v1.SyntheticCheck) bool {
		return meta.IsStatusConditionTrue(c.Status.Conditions, v1.ConditionSilenced)
	}
	alarmed := func(c *v1.SyntheticCheck) bool { return Healthy(c).Status == metav1.ConditionFalse && !silenced(c) }
	rooted := func(c *v1.SyntheticCheck) (root [3]string) {
		if roots := c.Status.Roots; len(roots) > 0 && alarmed(c) {
			return [3]string{roots[0].Cause, roots[0].Namespace, roots[0].Object}
		}
		return root
	}

	var news []News
	if silenced(after) && !silenced(before) {
		news = append(news, News{corev1.EventTypeNormal, "CheckSilenced", meta.FindStatusCondition(after.Status.Conditions, v1.ConditionSilenced).Message})
	} else if silenced(before) && !silenced(after) {
		news = append(news, News{corev1.EventTypeNormal, "CheckSilenceEnded", "The check raises alarms again"})
	}
	if healthy := Healthy(after); alarmed(after) && !alarmed(before) {
		news = append(news, News{corev1.EventTypeWarning, "CheckFailing", healthy.Reason + ": " + healthy.Message})
	} else if healthy.Status == metav1.ConditionTrue && Healthy(before).Status == metav1.ConditionFalse {
		news = append(news, News{corev1.EventTypeNormal, "CheckRecovered", "The check passes again"})
	}
	if root := rooted(after); root != rooted(before) && root != [3]string{} {
		news = append(news, News{corev1.EventTypeWarning, "CheckRootFound", DescribeRoot(after.Status.Roots[0]) + ". Fix: " + after.Status.Roots[0].Fix})
	}
	if fault := after.Status.Runner.Fault; fault != nil && before.Status.Runner.Fault == nil && !silenced(after) && !after.Spec.Suspend {
		news = append(news, News{corev1.EventTypeWarning, "CheckRunnerDown", fault.Reason + ": " + fault.Message})
	}
	return news
}

// DescribeRoot gives a root in one line, without its fix.
func DescribeRoot(r v1.Root) string {
	line := r.Cause + " on " + r.Object
	if r.Namespace != "" {
		line += " in namespace " + r.Namespace
	}
	if r.Certainty == "Possible" {
		line = "possibly " + line
	}
	if r.Message != "" {
		line += ": " + r.Message
	}
	return line
}
