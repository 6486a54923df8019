package controllers

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/webhook/checkreport"
	"github.com/podsteward/podsteward/test/kube"
)

const checker = `template: {spec: {containers: [{name: app, image: app}]}}`

func postReport(t *testing.T, uuid, body string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+addresses.Checks+"/check", strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("kh-run-uuid", uuid)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	content, err := io.ReadAll(response.Body)
	require.NoError(t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(content)
}

// exit plays the kubelet of a pod that is run to a verdict.
func exit(t *testing.T, pod *corev1.Pod, code int) {
	t.Helper()
	phase := map[bool]string{true: "Succeeded", false: "Failed"}[code == 0]
	require.NoError(t, cluster.Status().Patch(t.Context(), pod, mergePatch(t, `status: {phase: `+phase+`, containerStatuses: [{name: `+pod.Spec.Containers[0].Name+
		`, state: {terminated: {exitCode: `+strconv.Itoa(code)+`, finishedAt: `+stamp(0)+`}}}]}`)))
}

func TestReportsAreStoredOrClearlyRefused(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("SyntheticCheck", "c", "once: true, "+checker))
	pod := ns.AwaitChecker("c", 1)
	uuid := kube.Env(pod)["KH_RUN_UUID"]
	for _, refused := range []struct {
		uuid, body, answer string
		status             int
	}{
		{"guess", `{"OK": true}`, "no run under way", http.StatusForbidden},
		{uuid, `OK`, "must be JSON", http.StatusBadRequest},
		{uuid, `{"OK": false, "Errors": [""]}`, "at least one text", http.StatusBadRequest},
		{uuid, `{"OK": true}` + strings.Repeat(" ", checkreport.MaxReport), "larger than 64 KiB", http.StatusRequestEntityTooLarge},
	} {
		status, answer := postReport(t, refused.uuid, refused.body)
		require.Equal(t, refused.status, status, answer)
		require.Contains(t, answer, refused.answer)
	}
	status, _ := kube.HTTPGet(t.Context(), t, "http://"+addresses.Checks+"/check")
	require.Equal(t, http.StatusOK, status)

	status, _ = postReport(t, uuid, `{"OK": true, "Errors": ["run `+uuid+` \u001b[2J"]}`)
	require.Equal(t, http.StatusOK, status)
	stored := ns.Check(t, "c").Status
	require.True(t, len(stored.Runs) > 0 || stored.Active.Report != nil, "it was answered before it was stored")
	require.Equal(t, []string{`run [run UUID] \x1b[2J`}, ns.AwaitRun("c", 1).Errors)
	ns.AwaitEvent("SyntheticCheck/c", "CheckFailing", "CheckFailed")

	kube.Eventually(t, func(c *assert.CollectT) {
		_, page := kube.HTTPGet(t.Context(), c, "http://"+addresses.Checks+"/?namespace="+ns.Name)
		_, metrics := kube.HTTPGet(t.Context(), c, "http://"+addresses.Checks+"/metrics")
		require.Contains(c, page, "[run UUID]")
		require.EqualValues(c, 1, kube.SumOf(c, metrics, "podsteward_check_runs_total", ns.Name, `result="failed"`))
		require.NotContains(c, page+metrics+cluster.Run(c, "kubectl", "get", "checks,events", "-o=yaml", "-n", ns.Name)+pod.ObjectMeta.String(), uuid)
	})
}

func TestALateReportChangesNothing(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("SyntheticCheck", "c", "once: true, keepPods: 1, "+checker))
	pod := ns.AwaitChecker("c", 1)
	exit(t, pod, 3)
	require.Equal(t, "ApplicationCrash", ns.AwaitRun("c", 1).Reason)
	status, _ := postReport(t, kube.Env(pod)["KH_RUN_UUID"], `{"OK": true}`)
	require.Equal(t, http.StatusGone, status)
}

func TestRunsSurviveARestartAndDoNotOverlap(t *testing.T) {
	stop := startOperator(t)
	ns := cluster.NewNamespace(t)
	c := ns.Apply(kube.Manifest("SyntheticCheck", "c", "interval: 1s, keepPods: 2, "+checker))
	first := ns.AwaitChecker("c", 1)
	require.InDelta(t, 120, *first.Spec.ActiveDeadlineSeconds, 1)
	stop()
	exit(t, first, 1)
	startOperator(t)
	require.Equal(t, v1.RunFailed, ns.AwaitRun("c", 1).Result)

	require.NoError(t, cluster.Delete(t.Context(), ns.AwaitChecker("c", 2)))
	require.Equal(t, v1.RunInterrupted, ns.AwaitRun("c", 2).Result)
	exit(t, ns.AwaitChecker("c", 3), 0)
	last := ns.AwaitChecker("c", 4)
	patch(t, c, "spec: {suspend: true}")
	exit(t, last, 0)
	ns.AwaitRun("c", 4)
	ns.AwaitEvent("SyntheticCheck/c", "CheckRecovered", "")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "pod/"+first.Name+"\npod/"+last.Name+"\n", cluster.Run(c, "kubectl", "get", "pods", "-o=name", "-n", ns.Name))
	})
	status := ns.Check(t, "c").Status
	require.Nil(t, status.NextRunTime)
	require.Equal(t, []int64{4, 2, 1}, []int64{status.RunCount, status.Successes.Total, status.Failures.Total})
}

func TestChecksThatCannotRunSayWhy(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	for spec, complaint := range map[string]string{
		``:                             "either template or probe",
		`template: {}`:                 "needs a container",
		`runner: Resident, ` + checker: "runner Resident is for",
		`runner: Resident, once: true, probe: {dns: {}}`:         "for runner Pod",
		`silence: {until: tomorrow}, ` + checker:                 "spec.silence.until",
		`probe: {http: {url: "http://a", headers: [{name: A}]}}`: "either value or valueFrom",
		`probe: {}`:                            "set one of http",
		`probe: {http: {url: example.com}}`:    "http or https URL",
		`probe: {tcp: {address: db}}`:          "HOST:PORT",
		`interval: 1m, once: true, ` + checker: "at most one of",
		`interval: 0s, ` + checker:             "1s or more",
		`schedule: "* * * *", ` + checker:      "five fields",
		`timeZone: Europe/Oslo, ` + checker:    "needs a schedule",
	} {
		require.ErrorContains(t, ns.TryApply(kube.Manifest("SyntheticCheck", "c", spec)).Err, complaint, spec)
	}

	kube.Eventually(t, func(c *assert.CollectT) {
		reply := ns.TryApply(kube.Manifest("SyntheticCheck", "never", `schedule: "0 0 30 2 *", `+checker), client.DryRunAll)
		require.Contains(c, strings.Join(reply.Warnings, "\n"), "a day that never comes")
	})

	ns.Apply(kube.Manifest("SyntheticCheck", "zone", `schedule: "@daily", timeZone: Mars/Base, `+checker))
	ns.Apply(kube.Manifest("SyntheticCheck", "invalid", `once: true, template: {spec: {containers: [{name: "No!", image: a}]}}`))
	ns.Apply(kube.Manifest("SyntheticCheck", "slow", `once: true, timeout: 1s, `+checker))
	ns.Apply(kube.Manifest("SyntheticCheck", "account", `once: true, timeout: 3s, probe: {dns: {}, serviceAccountName: absent}`))
	require.Contains(t, ns.AwaitRun("invalid", 1).Errors[0], "spec.containers[0].name")
	require.Equal(t, v1.ReasonTimedOut, ns.AwaitRun("slow", 1).Reason)
	require.Contains(t, ns.AwaitRun("account", 1).Advice, "create ServiceAccount "+ns.Name+"/absent")
	kube.Eventually(t, func(c *assert.CollectT) {
		healthy := meta.FindStatusCondition(ns.Check(c, "zone").Status.Conditions, v1.ConditionHealthy)
		require.NotNil(c, healthy)
		require.Equal(c, v1.ReasonInvalid, healthy.Reason)
	})
	ns.AwaitNone("pods")
}

func TestTheOperatorChangesOnlyTheOwnersOfARunner(t *testing.T) {
	startOperator(t)
	ns := cluster.NewNamespace(t)
	for _, name := range []string{"a", "b"} {
		ns.Apply(kube.Manifest("SyntheticCheck", name, `runner: Resident, probe: {dns: {}}`))
	}
	var pods corev1.PodList
	kube.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, cluster.List(t.Context(), &pods, client.InNamespace(ns.Name)))
		require.Len(c, pods.Items, 1)
		require.Len(c, pods.Items[0].OwnerReferences, 2)
	})
	operator, other := cluster.As(t, kube.Operator), ns.Apply(kube.PodManifest("name: other", "true")).Pod(t)
	require.ErrorContains(t, operator.Patch(t.Context(), other, mergePatch(t, `metadata: {labels: {podsteward.io/runner: a}}`)), "only of a resident runner")
	require.ErrorContains(t, operator.Patch(t.Context(), &pods.Items[0], mergePatch(t, `spec: {activeDeadlineSeconds: 5}`)), "only the owners")

	status, _ := postReport(t, kube.Env(&pods.Items[0])["KH_RUN_UUID"], `{"OK": true}`)
	require.Equal(t, http.StatusForbidden, status, "a runner's credential is none for a report")
}
