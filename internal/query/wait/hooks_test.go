package wait

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
)

func at(phase, stage v1.HookPhase) func(*scene) { return func(s *scene) { s.run(phase, stage) } }

// then has the run at its post step for five seconds first.
func then(happens func(*scene)) func(*scene) {
	return func(s *scene) {
		if s.at < 5 {
			s.run(v1.HookPost, v1.HookPost)
		} else {
			happens(s)
		}
	}
}

func asked(verb hook.Verb, phase v1.HookPhase) func(*scene) {
	return func(s *scene) {
		request := hook.Request(verb, s.run(phase, v1.HookPre))
		s.deployment.Annotations[v1.HooksRequestAnnotation] = request
	}
}

func reverted(s *scene) {
	s.run(v1.HookFailed, v1.HookPost).Status.Reverted = true
	s.restored()
}

func kept(s *scene) {
	status := &s.run(v1.HookFailed, v1.HookPost).Status
	status.Reverted, status.Template = true, v1.TemplateKept
}

func TestHooksHaveTheLastWord(t *testing.T) {
	stepLacksImage := func(policy v1.FailurePolicy) func(*scene) {
		return func(s *scene) {
			step := &s.run(v1.HookPre, v1.HookPre).Status.Steps[0]
			step.OnFailure, step.Tries = policy, []v1.StepTry{{PodRun: v1.PodRun{Pod: "new"}}}
			s.pods[0].OwnerReferences = controlledBy(hook.RunKind, &s.runs[0])
			noImage(s)
		}
	}
	stories{
		"the operator has not begun": {(*scene).hooked, "Waiting", "has not begun"},
		"a post hook runs":           {at(v1.HookPost, v1.HookPost), "Waiting", "the run says Post"},
		"a post hook is due":         {at(v1.HookRollingOut, v1.HookPost), "Waiting", "hooks have not ended"},
		"a post hook passes":         {then(at(v1.HookSucceeded, v1.HookPost)), "Succeeded at 5", "its hooks have passed"},
		"a post hook fails":          {then(at(v1.HookFailed, v1.HookPost)), "HookFailed at 5", "the run says Failed"},
		"a pre hook has failed":      {at(v1.HookFailed, v1.HookPre), "HookFailed at 0", ""},
		"its pods fail meanwhile":    {func(s *scene) { s.run(v1.HookRollingOut, v1.HookPost); noSecret(s) }, "PodsFail at 30", ""},
		"a step cannot start":        {stepLacksImage(""), "PodsFail at 30", "ImageNotFound"},
		"nor need it":                {stepLacksImage(v1.FailureIgnore), "Waiting", ""},

		"the template is restored":     {then(reverted), "Reverted at 5", ""},
		"it was restored just before":  {reverted, "Reverted at 0", "the run says Failed"},
		"only the old pods are back":   {kept, "Reverted at 0", ""},
		"its tool has rolled it back":  {func(s *scene) { kept(s); s.restored() }, "Succeeded at 0", ""},
		"someone has undone a failure": {func(s *scene) { s.run(v1.HookFailed, v1.HookPre); s.restored() }, "Succeeded at 0", ""},
		"it is aborted":                {then(at(v1.HookAborted, v1.HookPost)), "Aborted at 5", ""},
		"an abort is on its way":       {func(s *scene) { asked(hook.Abort, v1.HookPre)(s); s.restored() }, "Aborted at 0", ""},
		"another template comes":       {then(func(s *scene) { s.run(v1.HookPost, v1.HookPost); s.deployment.Spec.Template = templateOf("web:3") }), "Overtaken at 5", ""},

		"a retry is asked for": {asked(hook.Retry, v1.HookFailed), "Waiting", "about to go on"},
		"a skip is asked for":  {asked(hook.Skip, v1.HookFailed), "Waiting", "about to go on"},
		"the step that failed has changed": {func(s *scene) {
			s.run(v1.HookFailed, v1.HookPre).Status.FailedStep = &v1.FailedStep{Hash: "as it was"}
			s.definition = &v1.RolloutHook{ObjectMeta: named("h")}
		}, "Waiting", "about to go on"},
	}.tell(t)
}

func TestARevertForBeingStuckKeepsItsRoot(t *testing.T) {
	s := newScene(0)
	reverted(s)
	s.runs[0].Status.Root = &v1.Root{Cause: "SecretMissing", Object: "Secret/db", Affects: []v1.AffectedWorkload{{Object: "Deployment/web", Pods: 2}}}
	s.hooks = hook.NewRollout(deployment.New(s.deployment, s.sets), s.runs)
	tracked := newTracker(web.Targets[0])
	require.NoError(t, tracked.observe(s.observation, began))
	answer := (&waiter{trackers: []*tracker{tracked}}).answer(t.Context(), Failed)
	require.Equal(t, []*root.Root{{Cause: root.SecretMissing, Object: "Secret/db", Affects: []root.Affected{{Object: "Deployment/web", Pods: 2}}}}, answer.Roots)
}

func TestApplyingTheGoodManifestAgainEndsARevertsFailure(t *testing.T) {
	for applied, want := range map[time.Duration]State{-time.Minute: Failed, time.Minute: Succeeded} {
		s := newScene(0)
		reverted(s)
		s.runs[0].Status.Conditions = []metav1.Condition{{Type: v1.ConditionSucceeded, Status: metav1.ConditionFalse, LastTransitionTime: metav1.NewTime(began)}}
		s.deployment.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl-client-side-apply", Time: new(metav1.NewTime(began.Add(applied)))}}
		s.hooks = hook.NewRollout(deployment.New(s.deployment, s.sets), s.runs)
		require.Equal(t, want, hooksOf(s.observation, nil).state)
	}
}
