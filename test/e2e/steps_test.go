package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/test/kube"
)

func awaitApproval(t *testing.T, r *kube.Rollout, sequence int64, name string) (id string) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		var runs v1.HookRunList
		require.NoError(c, r.List(t.Context(), &runs, client.InNamespace(r.Name)))
		require.Len(c, runs.Items, int(sequence))
		step, err := hook.Approvable(&runs.Items[sequence-1], name, "")
		require.NoError(c, err)
		id = hook.LastTry(step).ApprovalID
	})
	return id
}

func TestAnApprovalIsForOneStepOfOneRevisionAndNamesWhoGaveIt(t *testing.T) {
	t.Parallel()
	for kind, start := range kindsOfRollout {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := start(t, `version: "1", pre: [`+kube.Step("pre", "")+`, {name: sign-off, approval: {}}], post: [{name: keep, approval: {}}]`)
			r.Kubectl("create", "rolebinding", "releaser", "--clusterrole=edit", "--user=releaser")
			r.Kubectl("create", "rolebinding", "reader", "--clusterrole=view", "--user=reader")
			r.DeployPlain("1")
			r.Apply(r.Deployment("wait-pre", v1.HooksAnnotation+": h@1"))
			r.AwaitStep("wait-pre", "pre")
			_, err := r.Hooks("approve")
			require.ErrorContains(t, err, "none can be given in advance")
			r.LetGo("wait-pre", "pre")

			first := awaitApproval(t, r, 1, "sign-off")
			_, err = r.Hooks("skip")
			require.ErrorContains(t, err, "cannot be skipped")
			_, err = r.Hooks("approve", "--as=reader")
			require.ErrorContains(t, err, "cannot patch")
			write := func(id, name string, flags ...string) error {
				patch := fmt.Sprintf(`{"metadata": {"labels": {%q: %q}, "annotations": {%q: %q}}}`, v1.ApprovalLabel, id, v1.ApproverAnnotation, name)
				_, err := r.Try("kubectl", append([]string{"patch", r.Web(), "--namespace", r.Name, "--type=merge", "--patch", patch}, flags...)...)
				return err
			}
			require.ErrorContains(t, write(first, "another", "--as=releaser"), "in one's own name")
			// A Deployment's status takes no labels.
			if kind == "StatefulSet" {
				require.ErrorContains(t, write(first, "another", "--subresource=status"), "in one's own name")
			}

			r.Apply(r.Deployment("2", v1.HooksAnnotation+": h@1"))
			awaitApproval(t, r, 2, "sign-off")
			require.NoError(t, write(first, "releaser", "--as=releaser"))
			r.AwaitNone("deployments,statefulsets", "--selector="+v1.ApprovalLabel)
			_, err = r.Hooks("approve", "--revision=2")
			require.ErrorContains(t, err, "of revision 3, not of 2")
			require.Empty(t, r.PodsSeen("2", "app"))

			_, err = r.Hooks("approve", "--as=releaser", "--revision=3")
			require.NoError(t, err)
			r.AwaitEvent(r.Web(), "HookSucceeded", "sign-off was approved by releaser")
			awaitApproval(t, r, 2, "keep")
			r.Steer("approve")
			require.Equal(t, "releaser", r.AwaitHookRun(2, v1.HookSucceeded).Status.Steps[1].Tries[0].ApprovedBy)

			// An undo brings old annotations back, under another's name.
			for _, version := range []string{"--to-revision=1", "--to-revision=3"} {
				r.Kubectl("rollout", "undo", r.Web(), version)
				r.Kubectl("rollout", "status", r.Web(), "--timeout=2m")
			}
		})
	}
}

func TestAPauseAndACheckGateTheRollout(t *testing.T) {
	t.Parallel()
	r := cluster.NewRollout(t, kube.Rolling, `version: "1", revertOnPostFailure: true, post: [{name: settle, pause: 2s}, {name: smoke, check: smoke}]`)
	check := func(host string) {
		r.Apply(kube.Manifest("SyntheticCheck", "smoke", `interval: 1h, timeout: 20s, probe: {tcp: {address: "`+host+`"}}`))
	}
	check("kubernetes.default.svc:443")
	r.DeployPlain("1")
	r.Run(t, kube.Podsteward, "checks", "run", "smoke", "--namespace", r.Name)
	before := r.Check(t, "smoke").Status.RunCount
	r.Apply(r.Deployment("2", v1.HooksAnnotation+": h@1"))
	steps := r.AwaitHookRun(1, v1.HookSucceeded).Status.Steps
	require.GreaterOrEqual(t, hook.Took(&steps[0].Tries[0], metav1.Now()), 2*time.Second)
	require.Equal(t, before+1, r.Check(t, "smoke").Status.RunCount)

	check("127.0.0.1:1")
	r.Apply(r.Deployment("3", v1.HooksAnnotation+": h@1"))
	r.AwaitEvent(r.Web(), "HookFailed", "of SyntheticCheck smoke failed")
	r.AwaitServing("2", 2)
}

func TestHooksInTheWrongPlaceGetAWarning(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	annotated := func(kind string) []string {
		manifest := strings.Replace(kube.WorkloadManifest(kind, "web", "minReadySeconds: 1", "", "true"), "name: web", "name: web, annotations: {"+v1.HooksAnnotation+": h}", 1)
		return ns.Apply(manifest, client.DryRunAll).Warnings
	}
	require.Contains(t, strings.Join(annotated("DaemonSet"), "\n"), "does nothing on a DaemonSet")
	require.Empty(t, append(annotated("Deployment"), annotated("StatefulSet")...))
	inTemplate := ns.Apply(kube.WorkloadManifest("Deployment", "web", "replicas: 1", v1.HooksAnnotation+": h", "true"), client.DryRunAll)
	require.Contains(t, strings.Join(inTemplate.Warnings, "\n"), "does nothing in a pod template")
}
