package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// kindsOfRollout take the spec of the RolloutHook.
var kindsOfRollout = map[string]func(*testing.T, string) *kube.Rollout{
	"Deployment":  func(t *testing.T, hooks string) *kube.Rollout { return cluster.NewRollout(t, kube.Rolling, hooks) },
	"StatefulSet": func(t *testing.T, hooks string) *kube.Rollout { return cluster.NewStatefulRollout(t, "", hooks) },
}

const guard = `version: "1", revertWhenStuckFor: 8s`

// doing returns a version with hooks that runs a script first.
func doing(r *kube.Rollout, version, script string) string {
	return strings.Replace(r.Deployment(version, v1.HooksAnnotation+": h@1"), "-c, '", "-c, '"+script+"; ", 1)
}

func TestAStuckRolloutIsRevertedWithItsRoot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ kind, old, with, cause string }{
		"a crash after it was ready":     {"Deployment", "-c, '", "-c, 'sleep 2; echo panic: nil map; exit 2; ", "BadRevision|ApplicationCrash"},
		"a Secret that is missing":       {"Deployment", "env: [", "envFrom: [{secretRef: {name: absent}}], env: [", "SecretMissing"},
		"a member that fits on no node":  {"StatefulSet", "env: [", `resources: {requests: {cpu: "900"}}, env: [`, "NoRoom"},
		"a member that never gets ready": {"StatefulSet", "env: [", `readinessProbe: {exec: {command: ["false"]}, periodSeconds: 1}, env: [`, "BadRevision"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := kindsOfRollout[c.kind](t, guard)
			r.DeployPlain("1")
			r.Apply(strings.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1"), c.old, c.with, 1))
			run := r.AwaitHookRun(1, v1.HookFailed)
			require.Regexp(t, c.cause, run.Status.Root.Cause)
			r.AwaitEvent(r.Web(), "RolloutReverted", run.Status.Root.Cause)
			r.AwaitServing("1", 2)
			shown, err := r.Hooks("status")
			require.ErrorContains(t, err, "exit status 1")
			require.Contains(t, shown, run.Status.Root.Fix)
			t.Log(shown)

			r.Apply(r.Deployment("3", v1.HooksAnnotation+": h@1"))
			r.AwaitHookRun(2, v1.HookSucceeded)
		})
	}
}

func TestARolloutIsNotRevertedForWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	t.Run("a database that is down", func(t *testing.T) {
		t.Parallel()
		r := cluster.NewRollout(t, kube.Rolling, guard)
		r.Apply(kube.WorkloadManifest("Deployment", "db", "replicas: 1", "", "httpd -f -p 5432 -h /etc"))
		r.Apply(`{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}, ports: [{port: 5432}]}}`)
		r.AwaitPods("db", 1, kube.IsReady)
		const connect = `timeout 5 wget -q -O- http://db:5432/hostname`
		r.Apply(doing(r, "1", "until "+connect+"; do sleep 1; done"))
		r.AwaitHookRun(1, v1.HookSucceeded)
		r.Kubectl("scale", "deploy/db", "--replicas=0")
		r.AwaitNone("pods", "--selector=app=db")
		r.Apply(doing(r, "2", connect+" || exit 1"))
		r.AwaitEvent(r.Web(), "RolloutNotReverted", "ScaledToZero on Deployment/db")
		require.False(t, r.AwaitHookRun(2, v1.HookRollingOut).Status.Reverted)
	})
	t.Run("nothing good to go back to", func(t *testing.T) {
		t.Parallel()
		r := cluster.NewRollout(t, kube.Rolling, guard)
		broken := strings.NewReplacer("command: [sh,", "command: [absent,")
		r.Apply(broken.Replace(r.Deployment("1", "")))
		r.AwaitPods("web", 2, func(corev1.Pod) bool { return true })
		r.Apply(broken.Replace(r.Deployment("2", v1.HooksAnnotation+": h@1")))
		r.AwaitEvent(r.Web(), "RolloutNotReverted", "no earlier revision that worked")
	})
}
