package cloudsql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// DefaultImage is no part of a preset's hash, so changing it outdates no pod.
const DefaultImage = "gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.24.1"

const (
	envPrefix         = "CSQL_PROXY_"
	httpPortVariable  = "HTTP_PORT"
	adminPortVariable = "ADMIN_PORT"
)

// container has no preStop hook. The kubelet would send an HTTP one to the pod's address, where the admin server does
// not listen, and the proxy shuts down just as well on SIGTERM.
func container(name string, settings v1.AuthProxyContainer, ports Ports) corev1.Container {
	probe := func(path string, period, failures int32) *corev1.Probe {
		return &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(ports.HTTP)}},
			PeriodSeconds: period, FailureThreshold: failures, TimeoutSeconds: 10,
		}
	}
	return corev1.Container{
		Name:            name,
		Image:           cmp.Or(settings.Image, DefaultImage),
		ImagePullPolicy: corev1.PullIfNotPresent,
		Env:             environment(settings, ports),
		Ports:           []corev1.ContainerPort{{ContainerPort: ports.HTTP, Protocol: corev1.ProtocolTCP}},
		StartupProbe:    probe("/startup", 1, 60),
		LivenessProbe:   probe("/liveness", 10, 3),
		Resources: ptr.Deref(settings.Resources, corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("2Gi")},
		}),
		SecurityContext: cmp.Or(settings.SecurityContext, &corev1.SecurityContext{
			RunAsNonRoot:             new(true),
			ReadOnlyRootFilesystem:   new(true),
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}),
	}
}

// environment sets the proxy's flags, each of which has a variable of its name.
func environment(settings v1.AuthProxyContainer, ports Ports) []corev1.EnvVar {
	telemetry := ptr.Deref(settings.Telemetry, v1.ProxyTelemetry{})
	admin := ptr.Deref(settings.AdminServer, v1.ProxyAdminServer{})
	authentication := ptr.Deref(settings.Authentication, v1.ProxyAuthentication{})
	when := func(condition bool, value string) string {
		if condition {
			return value
		}
		return ""
	}

	var env []corev1.EnvVar
	for _, v := range [][2]string{
		{httpPortVariable, fmt.Sprint(ports.HTTP)},
		{"HTTP_ADDRESS", "0.0.0.0"},
		{"HEALTH_CHECK", "true"},
		{"EXIT_ZERO_ON_SIGTERM", "true"},
		{"QUITQUITQUIT", "true"},
		{adminPortVariable, fmt.Sprint(ports.Admin)},
		{"TELEMETRY_SAMPLE_RATE", when(telemetry.TelemetrySampleRate != nil, fmt.Sprint(ptr.Deref(telemetry.TelemetrySampleRate, 0)))},
		{"DISABLE_TRACES", when(telemetry.DisableTraces, "true")},
		{"DISABLE_METRICS", when(telemetry.DisableMetrics, "true")},
		{"PROMETHEUS", when(telemetry.Prometheus || telemetry.PrometheusNamespace != "", "true")},
		{"PROMETHEUS_NAMESPACE", telemetry.PrometheusNamespace},
		{"TELEMETRY_PROJECT", telemetry.TelemetryProject},
		{"TELEMETRY_PREFIX", telemetry.TelemetryPrefix},
		{"QUOTA_PROJECT", telemetry.QuotaProject},
		{"DEBUG", when(slices.Contains(admin.EnableAPIs, "Debug"), "true")},
		{"IMPERSONATE_SERVICE_ACCOUNT", strings.Join(authentication.ImpersonationChain, ",")},
		{"USER_AGENT", "podsteward"},
		{"STRUCTURED_LOGS", "true"},
		{"QUIET", when(settings.Quiet, "true")},
		{"LAZY_REFRESH", when(settings.RefreshStrategy == "lazy", "true")},
		{"SQLADMIN_API_ENDPOINT", settings.SQLAdminAPIEndpoint},
		{"MAX_CONNECTIONS", when(settings.MaxConnections > 0, fmt.Sprint(settings.MaxConnections))},
		{"MAX_SIGTERM_DELAY", when(settings.MaxSigtermDelay > 0, fmt.Sprintf("%ds", settings.MaxSigtermDelay))},
		{"MIN_SIGTERM_DELAY", when(settings.MinSigtermDelay > 0, fmt.Sprintf("%ds", settings.MinSigtermDelay))},
	} {
		if v[1] != "" {
			env = append(env, corev1.EnvVar{Name: envPrefix + v[0], Value: literal(v[1])})
		}
	}
	return env
}
