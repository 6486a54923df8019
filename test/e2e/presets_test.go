package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestExamples(t *testing.T) {
	cluster.Run(t, "kubectl", "apply", "--filename=../../examples")
	t.Cleanup(func() { cluster.Run(t, "kubectl", "delete", "--filename=../../examples", "--wait=false") })
	ns := cluster.In(t, "podsteward-demo")
	kubectl := func(t require.TestingT, args ...string) string {
		return cluster.Run(t, "kubectl", append(args, "--namespace="+ns.Name)...)
	}

	t.Run("a running container reads an injected variable and file", func(t *testing.T) {
		kube.Eventually(t, func(t *assert.CollectT) {
			require.Equal(t, "DB_URL=postgres://db.eu-west.example.com/orders\nmax_connections=20\n", kubectl(t, "logs", "deployment/orders"))
		})
	})
	t.Run("a Job uses its injected sidecar and completes", func(t *testing.T) {
		kubectl(t, "wait", "--for=condition=Complete", "job/report", "--timeout=2m")
		require.Equal(t, "EUR/USD=1.08\n", kubectl(t, "logs", "job/report", "--container=report"))
	})
	t.Run("a conflict shows in the status", func(t *testing.T) {
		condition := cluster.In(t, ns.Name).AwaitCondition("cluster/demo-region", v1.ConditionConflicting, v1.ReasonPodsConflict)
		require.Contains(t, condition.Message, "Pod/legacy in podsteward-demo")
	})
}

func TestCopyMadeByKubectlDebugKeepsOneSidecar(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, onConflict: Reject,
		sidecars: [{name: side, image: "busybox:1", command: [sleep, "600"], startupProbe: {exec: {command: ["true"]}}}]`)
	ns.Apply(kube.PodManifest("name: original", "sleep 600"))

	cluster.Run(t, "kubectl", "debug", "original", "--namespace="+ns.Name, "--copy-to=copy", "--container=app", "--profile=legacy", "--", "true")
	require.Equal(t, "side", cluster.Run(t, "kubectl", "get", "pod/copy", "--namespace="+ns.Name, "--output=jsonpath={.spec.initContainers[*].name}"))
}

func TestBuiltInRolesCoverPresets(t *testing.T) {
	ns := cluster.NewNamespace(t)
	for _, role := range []string{"edit", "view"} {
		ns.Bind(role, role)
	}
	manifest := kube.PresetManifest("p", "selector: {}, env: [{name: A}]")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, cluster.As(t, "edit").In(t, ns.Name).TryApply(manifest).Err)
	})

	viewer := cluster.As(t, "view").In(t, ns.Name)
	viewer.GetPreset(t, "p")
	require.ErrorContains(t, viewer.TryApply(manifest).Err, "forbidden")
}

func TestContainerReadsItsBinding(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {type: mysql, provider: own, host: db.test}}`)
	ns.Preset("p", `selector: {}, bindings: [{name: orders.db, secretName: db, type: "mariadb $(x)", env: [{name: HOST, key: host}, {name: TYPE, key: type}]}]`)
	ns.Apply(kube.PodManifest("name: app", `cd $SERVICE_BINDING_ROOT/orders.db; grep . *; echo "$HOST $TYPE"; sleep 600`))

	kube.Eventually(t, func(t *assert.CollectT) {
		require.Equal(t, "host:db.test\nprovider:own\ntype:mariadb $(x)\ndb.test mariadb $(x)\n", cluster.Run(t, "kubectl", "logs", "app", "--namespace="+ns.Name))
	})
}

// The proxy's image is out of reach here. Its own parser is tested in test/cloudsqlproxy.
func TestPodWithTheProxyIsAdmittedUnderRestricted(t *testing.T) {
	ns := cluster.NewNamespace(t, "pod-security.kubernetes.io/enforce=restricted")
	require.Empty(t, ns.Preset("db", `selector: {}, cloudSQL: {instances: [
		{connectionString: "p:r:a", portEnvName: PORT}, {connectionString: db.example.com, unixSocketPath: /cloudsql/b}]}`).Warnings)

	reply := ns.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, ports: [{containerPort: 5000}],
		securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}}`)
	require.Empty(t, reply.Warnings)
	require.Equal(t, "5001", kube.Env(reply.Pod(t))["PORT"])
	ns.AwaitCounts("db", v1.PodCounts{Current: 1})
}
