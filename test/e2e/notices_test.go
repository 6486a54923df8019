package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

func TestAppsThatCrashForOneDatabaseAreOneNoticeForItsTeam(t *testing.T) {
	kube.NeedAlertmanager(t)
	t.Parallel()
	forbidNothing(t)
	shop, data := cluster.NewNamespace(t), cluster.NewNamespace(t)
	data.Apply(workload("StatefulSet", "db", serves, "nodeSelector: {"+data.Name+": here}"))
	data.Apply(service("db", "db", toServer))
	data.Kubectl("label", "sts/db", "team=storage")
	for _, name := range []string{"orders", "billing"} {
		shop.Apply(deployment(name, `env: [{name: DB_URL, value: "http://db.`+data.Name+`.svc.cluster.local/hostname"}], `+
			shell("timeout 5 wget -q -O- $DB_URL && httpd -f -p 8080")+", "+readyWhenServing, ""))
	}
	shop.AwaitPods("orders", 1, hasRestarted)
	shop.AwaitPods("billing", 1, hasRestarted)

	// With these, the threshold has passed.
	due := time.Now()
	shop.Apply(watchAll)
	data.Apply(watchAll)
	const fired, resolved = "firing NodeSelectorUnmatched StatefulSet/db", "resolved NodeSelectorUnmatched StatefulSet/db"
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{fired}, inbox.Told(shop.Name, data.Name))
		require.Equal(c, []string{"a/storage firing NodeSelectorUnmatched"}, inbox.Routed(shop.Name, data.Name))
	})
	t.Logf("From the threshold to both receivers: %s\n%s", time.Since(due), inbox.Notices(data.Name)[0].Text)

	cluster.Run(t, "kubectl", "label", "nodes", "--all", data.Name+"=here")
	shop.Kubectl("wait", "deployments", "--all", "--for=condition=Available", "--timeout=4m")
	ready := time.Now()
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{fired, resolved}, inbox.Told(shop.Name, data.Name))
		require.Len(c, inbox.Routed(shop.Name, data.Name), 2)
	})
	t.Logf("From the last pod's readiness to the end: %s\n%s", time.Since(ready), inbox.Notices(data.Name)[1].Text)
	require.Contains(t, inbox.Notices(data.Name)[1].Text, "3 pods of 3 workloads")
}

func TestAFailedHookIsToldWithoutItsLog(t *testing.T) {
	t.Parallel()
	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("RolloutHook", "h", `pre: [{name: schema, attempts: 1, `+shell(`echo "row $((4000 + 111)) is bad"; exit 1`)+`}]`))
	ns.Apply(strings.Replace(deployment("web", idles, ""), "name: web}", "name: web, annotations: {"+v1.HooksAnnotation+": h}}", 1))
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{"firing RolloutFailed Deployment/web"}, inbox.Told(ns.Name))
	})
	require.Contains(t, ns.Kubectl("get", "hookruns"), "row 4111")
	require.Contains(t, inbox.Notices(ns.Name)[0].Text, "podsteward hooks retry deploy/web")
	require.NotContains(t, fmt.Sprint(inbox.Notices(ns.Name), inbox.Alerts(ns.Name)), "row 4111")
}
