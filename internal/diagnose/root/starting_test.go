package root_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose/root"
)

func TestACrashOnACallToWhatIsOnlyStarting(t *testing.T) {
	const refused = "dial tcp cart:7070: connect: connection refused"
	readyFor := func(age time.Duration) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			for i := range pod.Status.Conditions {
				pod.Status.Conditions[i].LastTransitionTime = ago(age)
			}
		}
	}
	scenarios{
		"it is still starting": {
			given: func(c *cluster) {
				c.web.crashes(refused)
				c.cart.container(httpProbe("readiness", 7070)).fate = func(pod *corev1.Pod) { readyFor(time.Minute)(pod); down(pod, "app") }
			},
			want: "DependencyStarting on shop/Deployment/web", certainty: root.Possible, message: "while Deployment cart was still starting", fix: "wait",
		},
		"it has come up since the crash": {
			given: func(c *cluster) { c.web.crashes(refused); c.cart.fate = readyFor(30 * time.Second) },
			want:  "DependencyStarting on shop/Deployment/web", certainty: root.Possible,
		},
		"it was up before": {
			given: func(c *cluster) { c.web.crashes(refused); c.cart.fate = readyFor(2 * time.Minute) },
			want:  "ApplicationCrash on shop/Deployment/web",
		},
		"the crash is on no call": {
			given: func(c *cluster) { c.web.crashes("panic: nil map"); c.cart.fate = readyFor(30 * time.Second) },
			want:  "ApplicationCrash on shop/Deployment/web",
		},
	}.run(t)
}
