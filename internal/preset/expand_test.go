package preset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"

	"github.com/podsteward/podsteward/internal/kube/podsecurity"
)

func variables(c corev1.Container) string {
	var pairs []string
	for _, v := range c.Env {
		pairs = append(pairs, strings.TrimPrefix(v.Name, "CSQL_PROXY_")+"="+v.Value)
	}
	return strings.Join(pairs, " ")
}

func tcp(name, more string) string {
	return fmt.Sprintf(`cloudSQL: {instances: [{connectionString: "p:r:%s", portEnvName: %s_PORT, %s}]}`, name, strings.ToUpper(name), more)
}

func TestProxyWithEverySetting(t *testing.T) {
	pod := admit(t, podOf(t, ""), presetsOf(t, "db", `containers: [app], cloudSQL: {
		instances: [
			{connectionString: "p:r:a", port: 5432, hostEnvName: HOST, portEnvName: PORT, autoIAMAuthN: true, privateIP: false},
			{connectionString: "example.com:p:r:b", unixSocketPath: "/sql/b&c", unixSocketPathEnvName: SOCKET, psc: true, privateIP: false},
			{connectionString: c.example.com, unixSocketPath: /sql/c, privateIP: true, psc: false}],
		authProxyContainer: {image: proxy, quiet: true, refreshStrategy: lazy, sqlAdminAPIEndpoint: "https://sql.test", maxConnections: 9,
			minSigtermDelay: 1, maxSigtermDelay: 2, adminServer: {port: 7001, enableAPIs: [Debug]}, authentication: {impersonationChain: [t@x, d@x]},
			telemetry: {httpPort: 7000, prometheusNamespace: ns, telemetryProject: tp, telemetryPrefix: pre, telemetrySampleRate: 5,
				disableTraces: true, disableMetrics: true, quotaProject: qp}}}`)).Pod
	proxy, app := pod.Spec.InitContainers[0], pod.Spec.Containers[0]

	require.Equal(t, "csql-shop-db proxy", proxy.Name+" "+proxy.Image)
	require.Equal(t, []string{
		"p:r:a?auto-iam-authn=true&port=5432&private-ip=false",
		"example.com:p:r:b?psc=true&unix-socket-path=/sql/b%26c",
		"c.example.com?private-ip=true&unix-socket-path=/sql/c",
	}, proxy.Args)
	require.Equal(t, "HTTP_PORT=7000 HTTP_ADDRESS=0.0.0.0 HEALTH_CHECK=true EXIT_ZERO_ON_SIGTERM=true QUITQUITQUIT=true ADMIN_PORT=7001 "+
		"TELEMETRY_SAMPLE_RATE=5 DISABLE_TRACES=true DISABLE_METRICS=true PROMETHEUS=true PROMETHEUS_NAMESPACE=ns TELEMETRY_PROJECT=tp "+
		"TELEMETRY_PREFIX=pre QUOTA_PROJECT=qp DEBUG=true IMPERSONATE_SERVICE_ACCOUNT=t@x,d@x USER_AGENT=podsteward STRUCTURED_LOGS=true "+
		"QUIET=true LAZY_REFRESH=true SQLADMIN_API_ENDPOINT=https://sql.test MAX_CONNECTIONS=9 MAX_SIGTERM_DELAY=2s MIN_SIGTERM_DELAY=1s", variables(proxy))
	require.Equal(t, "HOST=127.0.0.1 PORT=5432 SOCKET=/sql/b&c QUIT_URLS=http://localhost:7001/quitquitquit", variables(app))
	require.Equal(t, "/startup 7000", proxy.StartupProbe.HTTPGet.Path+" "+proxy.StartupProbe.HTTPGet.Port.String())
	require.Len(t, pod.Spec.Volumes, 1)
	require.Equal(t, []corev1.VolumeMount{{Name: pod.Spec.Volumes[0].Name, MountPath: "/sql"}}, app.VolumeMounts)
	require.Equal(t, app.VolumeMounts, proxy.VolumeMounts)
}

func TestProxyPassesRestrictedAndHasNoHook(t *testing.T) {
	pod := admit(t, podOf(t, ""), presetsOf(t, "db", `cloudSQL: {instances: [{connectionString: "p:r:a", unixSocketPath: /sql/a}]}`)).Pod
	require.Nil(t, pod.Spec.InitContainers[0].Lifecycle)

	// It must pass by itself, in a pod whose own containers each carry their security context.
	pod.Spec.Containers = nil
	require.Empty(t, podsecurity.Enforced(map[string]string{api.EnforceLevelLabel: string(api.LevelRestricted)}).Violations(pod))
}

func TestProxyCanBeAdjusted(t *testing.T) {
	pod := admit(t, podOf(t, ""), presetsOf(t, "db", `sidecarMode: Regular, cloudSQL: {instances: [{connectionString: "p:r:a", port: 1}],
		authProxyContainer: {securityContext: {runAsUser: 7}, resources: {}}}`)).Pod
	require.Equal(t, &corev1.SecurityContext{RunAsUser: new(int64(7))}, pod.Spec.Containers[1].SecurityContext)
	require.Zero(t, pod.Spec.Containers[1].Resources)

	runMergeCases(t, []mergeCase{{
		name:    "a container of the user's own is still a sidecar",
		presets: []string{"db", `cloudSQL: {authProxyContainer: {container: {name: mine, image: proxy, args: [a]}}}`},
		want:    `spec: {initContainers: [{name: csql-shop-db, image: proxy, args: [a], restartPolicy: Always}]}`,
	}})
}

func TestPortsAvoidThoseInUse(t *testing.T) {
	pod := podOf(t, `spec: {containers: [{name: app, ports: [{containerPort: 5000}, {containerPort: 9801}], readinessProbe: {tcpSocket: {port: 9091}}}]}`)
	presets := presetsOf(t, "a", tcp("a", ""), "b", tcp("b", ""), "c", tcp("c", "port: 5001"), "d", `sidecars: [{name: s, image: s, ports: [{containerPort: 5002}]}]`)
	injected := admit(t, pod, presets).Pod
	require.Equal(t, "A_PORT=5003 QUIT_URLS=http://localhost:9092/quitquitquit http://localhost:9093/quitquitquit http://localhost:9094/quitquitquit "+
		"B_PORT=5004 C_PORT=5001", variables(injected.Spec.Containers[0]))

	// A container that comes later does not move what the application has been given.
	injected.Spec.Containers = append(injected.Spec.Containers, corev1.Container{Name: "late", Ports: []corev1.ContainerPort{{ContainerPort: 5003}}})
	result := admit(t, injected, presets)
	require.Empty(t, result.Conflicts)
	require.Equal(t, variables(injected.Spec.Containers[0]), variables(result.Pod.Spec.Containers[1]))
}

func TestChosenPortThatIsTakenConflicts(t *testing.T) {
	result := admit(t, podOf(t, `spec: {containers: [{name: app, ports: [{containerPort: 5432}]}]}`),
		presetsOf(t, "a", "onConflict: Override, "+tcp("a", "port: 5432"), "b", tcp("b", "port: 6000"), "c", tcp("c", "port: 6000")))
	require.Equal(t, []string{
		"PodPreset a conflicts with the pod on spec.containers[app].ports[5432]: the whole preset was skipped",
		"PodPreset c conflicts with PodPreset b on spec.initContainers[csql-shop-b].ports[6000]: the whole preset was skipped",
	}, result.Conflicts.Messages())
}

func TestProxyOfAnotherOperatorVersionIsCurrent(t *testing.T) {
	presets := presetsOf(t, "db", tcp("a", ""))
	pod := admit(t, podOf(t, ""), presets).Pod
	pod.Spec.InitContainers[0].Image, pod.Spec.InitContainers[0].LivenessProbe = "an-earlier-default", nil
	require.Equal(t, Current, Judge(pod, presets, inShop)[0].State)
}

func TestBindings(t *testing.T) {
	const volume = `{name: binding-db, projected: {sources: [{secret: {name: s}}]}}`
	runMergeCases(t, []mergeCase{
		{
			name:    "each container has its own root",
			pod:     `spec: {containers: [{name: a}, {name: b, env: [{name: SERVICE_BINDING_ROOT, value: /own/}]}]}`,
			presets: []string{"p", `bindings: [{name: db, secretName: s}]`},
			want: `spec: {volumes: [` + volume + `], containers: [
				{name: a, env: [{name: SERVICE_BINDING_ROOT, value: /bindings}], volumeMounts: [{name: binding-db, mountPath: /bindings/db, readOnly: true}]},
				{name: b, env: [{name: SERVICE_BINDING_ROOT, value: /own/}], volumeMounts: [{name: binding-db, mountPath: /own/db, readOnly: true}]}]}`,
		},
		{
			name:    "overrides and variables",
			presets: []string{"p", `bindings: [{name: db, secretName: s, type: sql, env: [{name: T, key: type}, {name: P, key: provider}]}]`},
			want: `metadata: {annotations: {bindings.podsteward.io/binding-db.type: sql}}, spec: {
				volumes: [{name: binding-db, projected: {sources: [{secret: {name: s}},
					{downwardAPI: {items: [{path: type, fieldRef: {fieldPath: "metadata.annotations['bindings.podsteward.io/binding-db.type']"}}]}}]}}],
				containers: [{name: app, volumeMounts: [{name: binding-db, mountPath: /bindings/db, readOnly: true}], env: [
					{name: T, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['bindings.podsteward.io/binding-db.type']"}}},
					{name: P, valueFrom: {secretKeyRef: {name: s, key: provider}}}, {name: SERVICE_BINDING_ROOT, value: /bindings}]}]}`,
		},
		{
			name:      "a root that is not known yet is not taken for empty",
			pod:       `spec: {containers: [{name: app, env: [{name: SERVICE_BINDING_ROOT, valueFrom: {configMapKeyRef: {name: c, key: k}}}]}]}`,
			presets:   []string{"p", `onConflict: Keep, bindings: [{name: db, secretName: s}]`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.containers[app].env[SERVICE_BINDING_ROOT]: the whole preset was skipped"},
		},
		{
			name:    "two Secrets for one folder conflict",
			presets: []string{"a", `bindings: [{name: db, secretName: s}]`, "b", `bindings: [{name: db, secretName: other}]`},
			want: `spec: {volumes: [` + volume + `], containers: [
				{name: app, env: [{name: SERVICE_BINDING_ROOT, value: /bindings}], volumeMounts: [{name: binding-db, mountPath: /bindings/db, readOnly: true}]}]}`,
			conflicts: []string{"PodPreset b conflicts with PodPreset a on spec.volumes[binding-db]: the whole preset was skipped"},
		},
	})
}
