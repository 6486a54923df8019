package kuberhealthy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

func view(format Format) View {
	now := time.Unix(1_900_000_000, 0).UTC()
	v := View{Format: format, Now: now, Leader: "podsteward-0", Checks: make([]v1.SyntheticCheck, 3)}
	for i, errs := range [][]string{nil, {`said "no" \ twice`, "and again"}, nil} {
		c := &v.Checks[i]
		c.Namespace, c.Name, c.Spec.Once, c.Status.ObservedGeneration = []string{"a", "b", "c"}[i], []string{"dns", "dns", "job"}[i], i == 2, 1
		run := &v1.CheckRun{Result: v1.RunPassed, Node: "node", StartTime: metav1.NewTime(now.Add(-time.Minute)), Duration: metav1.Duration{Duration: 3 * time.Second}}
		if errs != nil {
			run.Result, run.Reason, run.Errors = v1.RunFailed, v1.ReasonCheckFailed, errs
		}
		check.Record(c, run, now)
	}
	v.Checks[1].Labels = map[string]string{"kuberhealthy.io/severity": "high"}
	return v
}

func get(t *testing.T, v View, namespaces string) string {
	t.Helper()
	page, err := v.Page(namespaces)
	require.NoError(t, err)
	return string(page)
}

func TestStatusPage(t *testing.T) {
	const passed = `"OK": true, "Errors": [], "RunDuration": "3s", "Node": "node", "LastRun": "2030-03-17T17:45:43Z", "AuthoritativePod": "podsteward-0", "uuid": ""`
	require.JSONEq(t, `{"OK": true, "Errors": [], "CurrentMaster": "podsteward-0", "Metadata": {},
		"CheckDetails": {"a/dns": {"Namespace": "a", `+passed+`}}, "JobDetails": {"c/job": {"Namespace": "c", `+passed+`}}}`, get(t, view(V2), "a,c"))
	require.JSONEq(t, `{"OK": false, "Errors": ["said \"no\" \\ twice", "and again"], "CurrentMaster": "podsteward-0", "Metadata": {}, "CheckDetails": {"dns": {
		"ok": false, "errors": ["said \"no\" \\ twice", "and again"], "namespace": "b", "currentUUID": "", "runDuration": 3000000000, "lastRunUnix": 1899999940,
		"lastFailureUnix": 1899999943, "failureCount": 1, "consecutiveFailures": 1, "timeoutSeconds": 120, "runIntervalSeconds": 300}}}`, get(t, view(V3), "b"))
	require.Contains(t, get(t, view(V3), ""), `"b/dns": {`, "a check with the same name is hidden")

	stopped := view(V2)
	stopped.Checks[0].Status.NextRunTime = new(metav1.NewTime(stopped.Now.Add(-time.Hour)))
	require.Contains(t, get(t, stopped, "a"), "a/dns is stale")
}
