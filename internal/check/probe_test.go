package check

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/podrun"
)

func TestAURLIsShownWithoutItsCredentials(t *testing.T) {
	for raw, want := range map[string]string{
		"http://api/health":                      "http://api/health",
		"https://me:pw@api:8443/a%2Fb?t=1&u=2#f": "https://api:8443/a%2Fb?t=***&u=***",
		"http://api/?c2VjcmV0==&bare":            "http://api/?***&***",
	} {
		u, err := url.Parse(raw)
		require.NoError(t, err)
		require.Equal(t, want, Redact(u))
	}

	c := parse(t, `suspend: true, probe: {http: {url: "http://api/?token=s3cret"}}`, `observedGeneration: 2,
		conditions: [{type: Healthy, status: "False", message: "http://api/?token=s3cret answered 500"}], runs: [{errors: ["http://api/?token=s3cret answered 500"]}]`)
	Plan(c, false, noon)
	require.Equal(t, "http://api/?token=*** answered 500", c.Status.Runs[0].Errors[0], "what an earlier release stored")
	require.Equal(t, c.Status.Runs[0].Errors[0], Healthy(c).Message)
}

func TestAProbesResultComesThroughItsTerminationMessage(t *testing.T) {
	conclude := func(code int32, message string) *v1.CheckRun {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Message: message}}},
		}}}
		o := podrun.Outcome{State: podrun.Succeeded, Pod: pod}
		if code != 0 {
			o.State, o.Reason, o.Message = podrun.Failed, "ApplicationCrash", "it crashed"
		}
		return Conclude(parse(t, `probe: {dns: {}}`, `active: {}`), o)
	}
	timed := Result{ProbeDetails: v1.ProbeDetails{Timings: v1.Timings{DNS: metav1.Duration{Duration: 5}}}}
	require.Equal(t, timed.ProbeDetails, conclude(0, string(timed.TerminationMessage())).ProbeDetails)
	require.Equal(t, []string{"one", "two"}, conclude(1, "one\ntwo\n").Errors, "from release 0.1.0")
	require.True(t, conclude(2, "").Unmeasured)

	long := slices.Repeat([]string{strings.Repeat("<", 600)}, 30)
	message := Result{Errors: long, ProbeDetails: v1.ProbeDetails{PublicErrors: long}}.TerminationMessage()
	require.LessOrEqual(t, len(message), maxTerminationMessage)
	run := conclude(1, string(message))
	require.Equal(t, v1.ReasonCheckFailed, run.Reason)
	require.Contains(t, run.Errors[0], "<<<")
}

func TestACPULimitIsSetOnlyForAQuotaThatAsks(t *testing.T) {
	const refusal = `failed quota: all: must specify limits.cpu for: probe`
	c := parse(t, `probe: {deployment: {}}`, `active: {}`)
	require.Nil(t, WithCPULimit(c, "exceeded quota: all, requested: limits.cpu=1"))
	require.Nil(t, WithCPULimit(parse(t, `probe: {dns: {}, resources: {}}`, ``), refusal))
	pod, err := Pod(WithCPULimit(c, refusal), Site{}, "")
	require.NoError(t, err)
	require.Equal(t, "200m", pod.Spec.Containers[0].Resources.Limits.Cpu().String())
	require.Contains(t, pod.Spec.Containers[0].Env[len(pod.Spec.Containers[0].Env)-1].Value, "200m", "for the pods that it makes")
	require.Nil(t, c.Spec.Probe.Resources)
}

func TestWhatIsSaidAtApply(t *testing.T) {
	for spec, want := range map[string]string{
		`probe: {http: {expect: "status == 200", headers: [{name: Accept, value: text/html}]}}`: "",
		`probe: {http: {expect: "status =="}}`:                                                  "refused: spec.probe.http.expect",
		`probe: {services: {selector: {matchExpressions: [{key: a, operator: In}]}}}`:           "refused: spec.probe.services.selector",
		`probe: {http: {requestBody: "client_secret=abcdef123456"}}`:                            "spec.probe.http.requestBody",
		`probe: {tcp: {address: "web:99999"}}`:                                                  "spec.probe.tcp.address",
		`probe: {dns: {name: a, answers: [b]}}`:                                                 "spec.probe.dns.answers",
		`schedule: "0 0 30 2 *"`:                                                                "the check will never run by itself: spec.schedule",
		`probe: {http: {headers: [{name: authorization, value: abc}]}}`:                         "spec.probe.http.headers",
	} {
		c := parse(t, spec, ``)
		said := strings.Join(Advise(&c.Spec, noon), "")
		if invalid := Validate(&c.Spec); len(invalid) > 0 {
			said = "refused: " + invalid[0].Error()
		}
		require.True(t, strings.HasPrefix(said, want) && (said == "") == (want == ""), "%s: %s", spec, said)
	}
}

func TestTargets(t *testing.T) {
	var services []corev1.Service
	var endpoints []discoveryv1.EndpointSlice
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
- {metadata: {name: web}, spec: {clusterIP: 10.0.0.1, ports: [{name: http-main, port: 80}, {name: dns, port: 53, protocol: UDP}, {name: gone, port: 81}]}}
- {metadata: {name: db}, spec: {clusterIP: None, ports: [{port: 5432}]}}
- {metadata: {name: far}, spec: {type: ExternalName, externalName: example.com, ports: [{port: 443}]}}`), &services))
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
- metadata: {labels: {kubernetes.io/service-name: web}}
  ports: [{name: http-main, port: 8080}]
  endpoints:
  - {addresses: [10.1.0.1], nodeName: a, targetRef: {kind: Pod, name: web-1}}
  - {addresses: [10.1.0.2], conditions: {ready: false}}
  - {addresses: [10.1.0.3], conditions: {ready: true, terminating: true}}
- {metadata: {labels: {kubernetes.io/service-name: db}}, ports: [{port: 5432}], endpoints: [{addresses: ["fd00::1"]}]}
- {metadata: {labels: {kubernetes.io/service-name: db}}, ports: [{port: 5432}], endpoints: [{addresses: ["fd00::1"]}]}`), &endpoints))
	require.Equal(t, []Target{
		{Service: "web", Port: 80, Address: "10.1.0.1:8080", Endpoint: true, Pod: "web-1", Node: "a", HTTP: true},
		{Service: "web", Port: 80, Address: "10.0.0.1:80", HTTP: true},
		{Service: "web", Port: 81},
		{Service: "db", Port: 5432, Address: "[fd00::1]:5432", Endpoint: true},
		{Service: "far", Port: 443, Address: "example.com:443"},
	}, Targets(services, endpoints))
}
