package wait

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/internal/diagnose/root"
)

func noSecret(s *scene) { s.waits("CreateContainerConfigError", `secret "db" not found`) }

func noImage(s *scene) { s.waits("ErrImagePull", "manifest unknown") }

const unmatched = "node(s) didn't match Pod's node affinity/selector"

// victimOf has the new pod crash for a trouble of another workload.
func victimOf(fate func(*scene)) func(*scene) {
	return func(s *scene) {
		other := newScene(s.at)
		fate(other)
		other.pods[0].OwnerReferences[0].Name = "db"
		crashLoop(s.unready(), 2)
		s.amend = func(r *root.Root) { r.Explains = append(other.diagnose().Troubles, r.Explains...) }
	}
}

func TestAHopelessFaultEndsTheWait(t *testing.T) {
	stories{
		"a missing Secret":               {noSecret, "PodsFail at 30", `MissingSecret: secret "db" not found`},
		"a missing image":                {noImage, "PodsFail at 30", "ImageNotFound"},
		"an image with no valid name":    {func(s *scene) { s.waits("InvalidImageName", "") }, "PodsFail at 4", ""},
		"a pull that fails in new words": {func(s *scene) { s.waits("ErrImagePull", "gremlins") }, "PodsFail at 30", "gremlins"},
		"an image without a command":     {func(s *scene) { s.waits("CreateContainerError", "no command specified") }, "PodsFail at 30", "CommandNotFound"},
		"a refused pod":                  {(*scene).refused, "PodsFail at 30", "exceeded quota"},
		"a node that nobody adds":        {func(s *scene) { s.unschedulable(unmatched) }, "PodsFail at 120", "NodeAffinityMismatch"},
		"a fault that begins later":      {from(100, noSecret), "PodsFail at 130", ""},
		"a database that cannot start":   {victimOf(noImage), "PodsFail at 30", "ApplicationCrash"},
		"a second pull that fails too": {func(s *scene) {
			noImage(s)
			if s.event(10, "Pulling", ""); s.at >= 70 {
				s.event(70, "Failed", "")
			}
		}, "PodsFail at 70", ""},
	}.tell(t)
}

func TestWhatWillPassIsSatOut(t *testing.T) {
	for name, slow := range map[string]func(*scene){
		"a slow start":            func(s *scene) { s.unready(); s.event(s.at, "Unhealthy", "Readiness probe failed: connection refused") },
		"a slow pull":             func(s *scene) { s.waits("ContainerCreating", ""); s.event(0, "Pulling", "Pulling image") },
		"a slow second try":       func(s *scene) { noImage(s); s.event(0, "Failed", ""); s.event(10, "Pulling", "") },
		"a rate limit":            func(s *scene) { s.waits("ErrImagePull", "toomanyrequests") },
		"a lack of room":          func(s *scene) { s.unschedulable("Insufficient cpu") },
		"a scale-up":              func(s *scene) { s.unschedulable(unmatched); s.event(0, "TriggeredScaleUp", "") },
		"an old pod's crash loop": func(s *scene) { s.unready(); crashLoop(down(s.addOldPod()), 9) },
		"a new pod that was evicted": func(s *scene) {
			s.unready()
			s.pods[0].Status.Phase, s.pods[0].Status.Reason = corev1.PodFailed, "Evicted"
		},
		"a quota that an old pod is leaving": func(s *scene) { s.refused(); s.addOldPod().DeletionTimestamp = new(second(0)) },
		"a Secret that has come since":       func(s *scene) { noSecret(s); s.amend = func(r *root.Root) { r.Passes = true } },
		"a refusal whose root has gone":      func(s *scene) { s.refused(); s.amend = func(r *root.Root) { r.Explains = nil } },
		"a database that is slow":            victimOf(func(s *scene) { s.unready() }),
	} {
		stories{name: {until(200, slow), "Succeeded at 200", ""}}.tell(t)
	}
	stories{"a late Secret": {until(25, noSecret), "Succeeded at 25", ""}}.tell(t)
}
