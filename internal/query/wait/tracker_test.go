package wait

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/event"
)

func TestADeploymentIsFollowedToItsEnd(t *testing.T) {
	stories{
		"it is rolled out already": {func(*scene) {}, "Succeeded at 0", "rolled out to 1 pod"},
		"it has no replicas": {func(s *scene) {
			s.deployment.Spec.Replicas, s.deployment.Status, s.pods = new(int32(0)), appsv1.DeploymentStatus{ObservedGeneration: 1}, nil
		}, "Succeeded at 0", "0 pods"},
		"its status is of the last generation": {until(5, func(s *scene) { s.deployment.Generation++; s.pastDeadline("web-2") }), "Succeeded at 5", ""},
		"its status lags behind a pod":         {until(5, func(s *scene) { down(&s.pods[0]) }), "Succeeded at 5", ""},
		"an old pod is left":                   {func(s *scene) { s.addOldPod(); s.deployment.Status.Replicas++ }, "Waiting", "1 of 1 new pod ready, 1 old"},
		"it is paused when complete":           {func(s *scene) { s.deployment.Spec.Paused = true }, "Succeeded at 0", ""},
		"it is paused before it has begun": {func(s *scene) {
			s.deployment.Spec.Paused, s.deployment.Spec.Template = true, templateOf("web:3")
		}, "Waiting", "paused"},
		"its ReplicaSet is refused": {func(s *scene) {
			s.deployment.Generation, s.sets = 2, s.sets[:1]
			s.deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, Reason: "ReplicaSetCreateError", Message: "exceeded quota"}}
		}, "Waiting", "exceeded quota"},
		"it is scaled":          {from(5, func(s *scene) { s.deployment.Generation, s.deployment.Status.ObservedGeneration = 2, 2 }), "Succeeded at 5", ""},
		"it gets a newer image": {from(5, func(s *scene) { s.deployment.Spec.Template = templateOf("web:3") }), "Overtaken at 5", ""},
		"it is undone":          {from(5, (*scene).restored), "Overtaken at 5", ""},
		"it is restarted": {from(5, func(s *scene) {
			s.deployment.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/restartedAt": "now"}
			s.sets[1].Spec.Template = s.deployment.Spec.Template
		}), "Succeeded at 5", ""},
		"it never was":              {func(s *scene) { s.object = nil }, "an error at 0", "Deployment/web was not found in namespace shop"},
		"it is deleted":             {from(5, func(s *scene) { s.object = nil }), "Deleted at 8", ""},
		"it is being deleted":       {from(5, func(s *scene) { s.deployment.DeletionTimestamp = new(second(5)) }), "Deleted at 5", ""},
		"it is replaced":            {from(5, func(s *scene) { s.deployment.UID = "another" }), "Deleted at 5", "another has taken its name"},
		"it is denied for a moment": {from(5, until(7, func(s *scene) { s.object = nil })), "Succeeded at 7", ""},
	}.tell(t)
}

func TestAProgressDeadlineCountsOnlyForThisRollout(t *testing.T) {
	longAgo := func(set string) func(*scene) {
		return func(s *scene) { s.unready(); s.pastDeadline(set); s.pods[0].CreationTimestamp = second(-900) }
	}
	stories{
		"it fires":                       {from(61, func(s *scene) { s.unready(); s.pastDeadline("web-2") }), "ProgressDeadlineExceeded at 61", "0 of 1 new pod ready"},
		"it fired long ago":              {longAgo("web-2"), "ProgressDeadlineExceeded at 0", ""},
		"it fired for the last revision": {until(50, longAgo("web-1")), "Succeeded at 50", ""},
		"and this one is no better":      {longAgo("web-1"), "ProgressDeadlineExceeded at 60", ""},
		"the pod has been replaced":      {until(50, func(s *scene) { s.unready(); s.pastDeadline("web-2") }), "Succeeded at 50", ""},
		"it fired during a step": {func(s *scene) {
			if longAgo("web-2")(s); s.at < 200 {
				s.run(v1.HookPre, v1.HookPre)
			} else {
				s.run(v1.HookRollingOut, v1.HookPost)
			}
		}, "ProgressDeadlineExceeded at 259", ""},
	}.tell(t)
}

func TestAPodIsBelievedOnceItHasStayedUp(t *testing.T) {
	stories{
		"no probe": {(*scene).withoutProbe, "Succeeded at 8", ""},
		"no probe, and it is not new": {func(s *scene) {
			s.withoutProbe()
			s.pods[0].Status.ContainerStatuses[0].State.Running.StartedAt = second(-60)
		}, "Succeeded at 0", ""},
		"no probe, and it keeps dying": {func(s *scene) { s.withoutProbe(); s.crashes(100) }, "PodsFail at 21", "ApplicationCrash"},
		"one crash":                    {func(s *scene) { s.withoutProbe(); s.crashes(1) }, "Succeeded at 13", ""},
		"two crashes":                  {func(s *scene) { s.withoutProbe(); s.crashes(2) }, "Succeeded at 25", ""},
	}.tell(t)
}

func TestAStatefulSetOrDaemonSetIsFollowedAsFarAsItsStrategyGoes(t *testing.T) {
	partition := func(set *appsv1.StatefulSet, at int32) {
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &at}
	}
	stuckOnOld := func(s *scene) {
		s.statefulSet("1", "1").Status.AvailableReplicas = 1
		crashLoop(down(&s.pods[1]), 5)
	}
	stories{
		"all members are new":    {func(s *scene) { s.statefulSet("2", "2") }, "Succeeded at 0", "2 pods"},
		"one is old":             {func(s *scene) { s.statefulSet("1", "2") }, "Waiting", "1 of 2 new pods ready, 1 old"},
		"one is not available":   {func(s *scene) { s.statefulSet("2", "2").Status.AvailableReplicas = 1 }, "Waiting", ""},
		"the change is not seen": {func(s *scene) { s.statefulSet("2", "2").Generation++ }, "Waiting", "has not reported on the change"},
		"its pods are refused": {func(s *scene) {
			set := s.statefulSet("1", "1")
			set.Generation, set.Status.ReadyReplicas, s.pods = 2, 1, s.pods[:1]
			s.event(s.at+1, event.FailedCreate, "exceeded quota: team")
		}, "PodsFail at 30", "exceeded quota"},
		"a partition is reached": {func(s *scene) { partition(s.statefulSet("1", "2"), 1) }, "Succeeded at 0", "partition 1 keeps 1 old pod"},
		"a partition is ahead":   {func(s *scene) { partition(s.statefulSet("1", "1"), 1) }, "Waiting", "0 of 1 new pod"},
		"a partition keeps all":  {func(s *scene) { partition(s.statefulSet("1", "1"), 5) }, "Succeeded at 0", "keeps 2 old pods"},
		"members go on delete":   {func(s *scene) { s.statefulSet("1", "2").Spec.UpdateStrategy.Type = "OnDelete" }, "Succeeded at 0", "OnDelete keeps 1 old pod"},
		"a new member crashes":   {func(s *scene) { s.statefulSet("1", "2"); crashLoop(down(&s.pods[1]), 2) }, "PodsFail at 4", ""},
		"an old member crashes":  {stuckOnOld, "Waiting", "ApplicationCrash"},
		"and is never replaced":  {func(s *scene) { stuckOnOld(s); s.amend = func(r *root.Root) { r.Cause = root.StaleRevision } }, "PodsFail at 4", ""},
		"all daemons are new":    {func(s *scene) { s.daemonSet("2") }, "Succeeded at 0", "2 pods"},
		"an old daemon crashes":  {func(s *scene) { s.daemonSet("1"); crashLoop(down(&s.pods[0]), 5) }, "Waiting", "1 of 2 new pods ready, 1 old"},
		"a new daemon crashes":   {func(s *scene) { s.daemonSet("1"); crashLoop(down(&s.pods[1]), 5) }, "PodsFail at 4", ""},
		"daemons go on delete":   {func(s *scene) { s.daemonSet("1").Spec.UpdateStrategy.Type = "OnDelete" }, "Succeeded at 0", "OnDelete keeps 1 old pod"},
		"no node wants a daemon": {func(s *scene) { s.daemonSet("2").Status.DesiredNumberScheduled, s.pods = 0, nil }, "Succeeded at 0", "no node"},
	}.tell(t)
}

func TestAJobHasItsOwnVerdict(t *testing.T) {
	removed := func(ttl *int32, reason string) func(*scene) {
		return func(s *scene) {
			if s.job().Spec.TTLSecondsAfterFinished = ttl; s.at >= 5 {
				s.object, s.events = nil, []corev1.Event{
					{InvolvedObject: corev1.ObjectReference{UID: "earlier"}, Reason: "Completed"}, {InvolvedObject: corev1.ObjectReference{UID: "web"}, Reason: reason},
				}
			}
		}
	}
	stories{
		"it runs":              {func(s *scene) { s.job() }, "Waiting", "0 of 1 completion, 1 active"},
		"it is complete":       {func(s *scene) { s.job(batchv1.JobComplete) }, "Succeeded at 0", ""},
		"it has failed":        {func(s *scene) { s.job(batchv1.JobFailed) }, "JobFailed at 0", "BackoffLimitExceeded"},
		"it is about to fail":  {func(s *scene) { s.job(batchv1.JobFailureTarget) }, "JobFailed at 0", ""},
		"it is suspended":      {func(s *scene) { s.job().Spec.Suspend = new(true) }, "Waiting", "suspended"},
		"it has restarts left": {func(s *scene) { s.job(); crashLoop(down(&s.pods[0]), 4) }, "Waiting", "ApplicationCrash"},
		"it has pods left":     {func(s *scene) { s.job(); s.pods[0].Status.Phase = corev1.PodFailed }, "Waiting", "1 failed"},
		"it lacks its image":   {func(s *scene) { s.job(); s.waits("ErrImagePull", "manifest unknown") }, "PodsFail at 30", "ImageNotFound"},

		"it is removed when complete": {removed(new(int32(0)), "Completed"), "Succeeded at 5", ""},
		"it is removed when failed":   {removed(new(int32(0)), "DeadlineExceeded"), "JobFailed at 5", "DeadlineExceeded"},
		"it expires without a word":   {removed(new(int32(0)), "SuccessfulCreate"), "an error at 8", "ttlSecondsAfterFinished"},
		"someone deletes it":          {removed(nil, "SuccessfulCreate"), "Deleted at 8", ""},
	}.tell(t)
}
