package diagnose

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/test/corpus"
)

func requireFit(t *testing.T, f *Finding) {
	t.Helper()
	require.NotNil(t, f)
	require.NotEmpty(t, f.Cause)
	require.NotEmpty(t, f.Advice)
	require.LessOrEqual(t, len(f.Evidence), maxEvidence)
	corpus.RequirePrintable(t, text.MaxMessage, append([]string{f.Message, f.Advice, f.Reason}, f.Evidence...)...)
}

func FuzzSchedulerMessage(f *testing.F) {
	corpus.Add(f, 300, "MatchNodeSelector (99999999999999999999), {{}, .",
		"0/4 nodes are available: 3 node(s) had untolerated taint {a: b}, 1 Insufficient cpu. preemption: 0/4 nodes are available",
		`0/9 nodes are available: 7 node(s) didn't match Pod's node affinity/selector, 2 node(s) were unschedulable, persistentvolumeclaim "a" not found.`)
	p := pod(unschedulable("x"), `spec: {nodeSelector: {pool: b}}`)
	f.Fuzz(func(t *testing.T, message string) {
		p.Status.Conditions[0].Message = message
		finding := Diagnose(caseOf(p))
		requireFit(t, finding)
		for _, o := range parseRefusal(message).obstacles {
			require.Contains(t, message, o.text)
			require.GreaterOrEqual(t, o.nodes, 0)
		}
		require.Equal(t, parseRefusal(message+" "), parseRefusal(message+" preemption: 0/1 nodes are available: 1 Insufficient memory."))
	})
}

func FuzzKubeletMessage(f *testing.F) {
	corpus.Add(f, 150, `Failed to pull image "images.example/shop/web:2": rpc error: code = NotFound desc = not found`,
		`MountVolume.SetUp failed for volume "certs" : secret "db" not found`, `Multi-Attach error for volume "a" Volume is already used by pod(s) web-0, web-2`,
		`failed to setup network for sandbox "1f": range is full`, `exec: "serve": executable file not found in $PATH`,
		"Liveness probe failed: HTTP probe failed with statuscode: 500", "The node was low on resource: memory.", `pods "a" is forbidden: exceeded quota: team`)
	pulling, starting, settingUp := pod(waiting("ErrImagePull", "")), pod(waiting("CreateContainerError", "")), pod(creating)
	crashing, evicted := pod(looping("exitCode: 137")), pod(`status: {phase: Failed, reason: Evicted}`)
	f.Fuzz(func(t *testing.T, message string) {
		pulling.Status.ContainerStatuses[0].State.Waiting.Message, starting.Status.ContainerStatuses[0].State.Waiting.Message = message, message
		crashing.Status.ContainerStatuses[0].LastTerminationState.Terminated.Message, evicted.Status.Message = message, message
		for _, c := range []Case{
			caseOf(pulling, warning("1m", "Failed", message)), caseOf(starting), caseOf(evicted), caseOf(crashing, warning("70s", "Unhealthy", message)),
			caseOf(settingUp, warning("1m", "FailedMount", message)), caseOf(settingUp, warning("1m", "FailedAttachVolume", message)),
			caseOf(settingUp, warning("1m", "FailedCreatePodSandBox", message)),
		} {
			requireFit(t, Diagnose(c))
		}
		requireFit(t, Refusal("shop", "Deployment/web", message))
	})
}
