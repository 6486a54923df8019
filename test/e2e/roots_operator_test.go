package e2e

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/kube"
)

var watchAll = kube.Manifest("PodWatch", "all", "stuckFor: 1s")

// The operator finds the roots here under the chart's own roles.
func TestEventsAndLogsOfRoots(t *testing.T) {
	restoreAfter(t)
	upgrade(t, "diagnosis.logs=true", "diagnosis.stuckFor=1s")
	forbidNothing(t)
	login := cluster.NewNamespace(t)
	login.Apply(watchAll)
	for _, manifest := range rejectedPassword() {
		login.Apply(manifest)
	}
	shop, data, claim := stageChain(t)

	told := awaitWatchedRoot(t, login, verdict{root.CredentialsRejected, "", login.Name, "Secret/login"})
	require.Contains(t, strings.Join(told.Evidence, "\n"), "password authentication failed")

	requireWithheld(t, shop, data, claim)
	data.AwaitEvent("StatefulSet/db", "PodStuck", "Root: ClaimUnmatched")
	shop.AwaitEvent("Deployment/orders", "PodStuck", "Root: ClaimUnmatched on PersistentVolumeClaim/tables")
	require.NotContains(t, shop.Kubectl("get", "events", "--output=json"), "platinum")
}

func TestAPresetSaysWhileItBreaksPods(t *testing.T) {
	t.Parallel()
	forbidNothing(t)
	ns := cluster.NewNamespace(t)
	ns.Apply(watchAll)
	ns.Preset("logging", badSidecar)
	ns.Apply(deployment("web", idles, ""))
	require.Contains(t, ns.AwaitCondition("logging", v1.ConditionBreaksPods, v1.ReasonPodsBroken).Message, "Deployment/web")
	ns.AwaitEvent("PodPreset/logging", v1.ConditionBreaksPods, "Deployment/web")

	ns.Preset("logging", `selector: {}, sidecars: [{name: shipper, image: "busybox:1", `+idles+`}]`)
	ns.Kubectl("rollout", "restart", "deploy/web")
	ns.AwaitCondition("logging", v1.ConditionBreaksPods, v1.ReasonNoPodsBroken)
	require.Empty(t, ns.AwaitWatch("all", v1.ConditionDegraded, v1.ReasonAsExpected).Status.Roots)
}

func awaitWatchedRoot(t *testing.T, ns *kube.Namespace, want verdict) (told v1.Root) {
	t.Helper()
	eventuallyAsk(t, func(c *assert.CollectT) {
		roots := ns.PodWatch(c, "all").Status.Roots
		require.Len(c, roots, 1)
		told = roots[0]
		require.Equal(c, want, verdict{root.Cause(told.Cause), told.Detail, told.Namespace, told.Object}, told.Message)
	})
	return told
}

// requireWithheld takes what stageChain made. Only the claim's own namespace learns more than its cause and name.
func requireWithheld(t *testing.T, shop, data *kube.Namespace, claim verdict) {
	t.Helper()
	own := awaitWatchedRoot(t, data, claim)
	require.Contains(t, own.Message, "platinum")
	require.Equal(t, []v1.AffectedWorkload{{Namespace: data.Name, Object: "StatefulSet/db", Pods: 1}}, own.Affects)

	claim.detail = ""
	told := awaitWatchedRoot(t, shop, claim)
	require.Equal(t, v1.Root{Cause: told.Cause, Namespace: told.Namespace, Object: told.Object, Certainty: told.Certainty, Fix: told.Fix, Affects: told.Affects}, told)
	require.Contains(t, told.Fix, "podsteward why -n "+shop.Name)
	status, err := json.Marshal(shop.PodWatch(t, "all").Status)
	require.NoError(t, err)
	require.NotRegexp(t, "platinum|StatefulSet/db", string(status))
}

// forbidNothing fails the test if the operator is refused a read, or asks for Secrets that no admin has listed, before it
// ends. The operator does not log such a refusal by default, so this goes by the audit log.
func forbidNothing(t *testing.T) {
	t.Helper()
	start := time.Now()
	t.Cleanup(func() {
		requests, err := backstage.Requests(filepath.Join(filepath.Dir(cluster.Kubeconfig), "audit.log"))
		require.NoError(t, err)
		require.NotEmpty(t, requests)
		for _, r := range requests {
			if r.Received.After(start) && (r.Verb == "get" || r.Verb == "list" || r.Verb == "watch") {
				assert.NotEqual(t, http.StatusForbidden, r.ResponseStatus.Code, r.RequestURI)
				assert.False(t, r.ObjectRef.Resource == "secrets" && r.ObjectRef.Namespace != "podsteward" && r.ObjectRef.Namespace != "reload", r.RequestURI)
			}
		}
	})
}
