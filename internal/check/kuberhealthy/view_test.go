package kuberhealthy_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/kuberhealthy"
	"github.com/podsteward/podsteward/internal/publish"
)

func view(format kuberhealthy.Format) kuberhealthy.View {
	now := time.Unix(1_900_000_000, 0).UTC()
	v := kuberhealthy.View{Format: format, Now: now, Leader: "podsteward-0", Checks: make([]v1.SyntheticCheck, 3)}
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

func get(t *testing.T, handler http.Handler, target string) string {
	t.Helper()
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
	require.Equal(t, http.StatusOK, recorder.Code, recorder.Body)
	return recorder.Body.String()
}

func TestMetrics(t *testing.T) {
	for format, lines := range map[kuberhealthy.Format][]string{
		kuberhealthy.V2: {
			`kuberhealthy_running{current_master="podsteward-0"} 1`, `kuberhealthy_cluster_state 0`,
			`kuberhealthy_check{check="a/dns",error="",namespace="a",status="1"} 1`,
			`kuberhealthy_check{check="b/dns",error="said 'no' \\ twice|an...",namespace="b",status="0"} 0`,
			`kuberhealthy_job_duration_seconds{check="c/job",namespace="c"} 3`,
		},
		kuberhealthy.V3: {
			`kuberhealthy_check{check="job",error="",namespace="c",status="1"} 1`,
			`kuberhealthy_check_seconds_since_success{check="dns",namespace="a"} 57`,
			`kuberhealthy_check_seconds_since_success{check="dns",namespace="b",severity="high"} -1`,
			`kuberhealthy_check_run_duration_seconds_bucket{le="5"} 3`, `kuberhealthy_controller_leader 0`,
		},
	} {
		registry := prometheus.NewRegistry()
		registry.MustRegister(&publish.Collector{Name: "test", Series: func(out publish.Scrape) { out.Kuberhealthy(view(format), 23) }})
		require.Subset(t, strings.Split(get(t, promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), "/"), "\n"), lines)
	}
}

func page(t *testing.T, v kuberhealthy.View, namespaces string) string {
	t.Helper()
	encoded, err := v.Page(namespaces)
	require.NoError(t, err)
	return string(encoded)
}

func TestStatusPage(t *testing.T) {
	const passed = `"OK": true, "Errors": [], "RunDuration": "3s", "Node": "node", "LastRun": "2030-03-17T17:45:43Z", "AuthoritativePod": "podsteward-0", "uuid": ""`
	require.JSONEq(t, `{"OK": true, "Errors": [], "CurrentMaster": "podsteward-0", "Metadata": {},
		"CheckDetails": {"a/dns": {"Namespace": "a", `+passed+`}}, "JobDetails": {"c/job": {"Namespace": "c", `+passed+`}}}`, page(t, view(kuberhealthy.V2), "a,c"))
	require.JSONEq(t, `{"OK": false, "Errors": ["said \"no\" \\ twice", "and again"], "CurrentMaster": "podsteward-0", "Metadata": {}, "CheckDetails": {"dns": {
		"ok": false, "errors": ["said \"no\" \\ twice", "and again"], "namespace": "b", "currentUUID": "", "runDuration": 3000000000, "lastRunUnix": 1899999940,
		"lastFailureUnix": 1899999943, "failureCount": 1, "consecutiveFailures": 1, "timeoutSeconds": 120, "runIntervalSeconds": 300}}}`, page(t, view(kuberhealthy.V3), "b"))
	require.Contains(t, page(t, view(kuberhealthy.V3), ""), `"b/dns": {`, "a check with the same name is hidden")

	stopped := view(kuberhealthy.V2)
	stopped.Checks[0].Status.NextRunTime = new(metav1.NewTime(stopped.Now.Add(-time.Hour)))
	require.Contains(t, page(t, stopped, "a"), "a/dns is stale")
}

func TestThePageHasOnlyWhatIsForEverybody(t *testing.T) {
	v := view(kuberhealthy.V2)
	c := &v.Checks[1]
	c.Status.Runs[0].PublicErrors, c.Status.Roots = []string{"expected json.ok"}, []v1.Root{{Cause: "ScaledToZero", Object: "Deployment/db", Message: "private"}}
	ok, errs := v.Verdict(c)
	require.False(t, ok)
	require.Equal(t, []string{"expected json.ok", "root cause: ScaledToZero"}, errs)

	c.Spec.Silence = &v1.Silence{Until: metav1.NewTime(v.Now.Add(time.Second))}
	ok, errs = v.Verdict(c)
	require.True(t, ok)
	require.Empty(t, errs)
}
