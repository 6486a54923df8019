package wait

import (
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// pastDeadline reports whether a Deployment's progress deadline has fired for this rollout. Its condition stays until
// a pod becomes ready, so it may be about an earlier revision, pods that have been replaced, or a wait for the hooks.
// The deadline then counts from the last of those.
func (t *tracker) pastDeadline(object scheme.Object, now time.Time) bool {
	d, isDeployment := object.(*appsv1.Deployment)
	if !isDeployment || d.Spec.ProgressDeadlineSeconds == nil || t.rollout.complete || progressOf(d).Reason != string(ProgressDeadlineExceeded) {
		return false
	}
	starts := []time.Time{t.atStep}
	if set := t.rollout.maker; set == nil || !strings.Contains(progressOf(d).Message, strconv.Quote(set.GetName())) {
		starts = append(starts, t.began)
	}
	for _, pod := range t.rollout.fresh {
		starts = append(starts, pod.CreationTimestamp.Time)
	}
	if t.Run != nil {
		starts = append(starts, t.Run.CreationTimestamp.Time)
		for i := range t.Run.Status.Steps {
			if try := hook.LastTry(&t.Run.Status.Steps[i]); try != nil && try.EndTime != nil {
				starts = append(starts, try.EndTime.Time)
			}
		}
	}
	return now.Sub(slices.MaxFunc(starts, time.Time.Compare)) >= time.Duration(*d.Spec.ProgressDeadlineSeconds)*time.Second
}

func progressOf(d *appsv1.Deployment) appsv1.DeploymentCondition {
	at := slices.IndexFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == appsv1.DeploymentProgressing })
	if at < 0 {
		return appsv1.DeploymentCondition{}
	}
	return d.Status.Conditions[at]
}
