package root_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/cluster/logs"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/test/corpus"
)

// Each app gets the message in another way, since one search costs much more than a parser does.
func FuzzRootsOfAnyMessage(f *testing.F) {
	corpus.Add(f, 40, " ",
		"exceeded quota: team, requested: requests.cpu=1, used: requests.cpu=4, limited: requests.cpu=4",
		`violates PodSecurity "baseline:latest": hostPath volumes (volume "varlog")`, "maximum memory usage per Container is 1Gi, but limit is 2Gi",
		`failed calling webhook "a.example": Post "https://db.shop.svc:443/validate": no endpoints available for service "db"`,
		"The node was low on resource: ephemeral-storage. Container app was using 6Gi, request is 0, has larger consumption of ephemeral-storage.",
		"0/3 nodes are available: 1 node(s) had untolerated taint {a: b}, 2 Insufficient cpu.",
		`MountVolume.SetUp failed for volume "data" : configmap references non-existent config key: web.toml`,
		"dial tcp: lookup dbb on 10.96.0.10:53: no such host\nKeyError: 'SESSION_STORE'",
		`pods is forbidden: User "system:serviceaccount:shop:default" cannot list resource "pods" in API group "" in the namespace "shop"`)
	f.Fuzz(func(t *testing.T, message string) {
		c := healthy(t)
		c.add("shop/ResourceQuota/team")
		c.web.crashes(logs.Printable([]byte(message), 20)...)
		c.cart.evicted(message)
		c.deployment("shop/refused", 0).refused(message)
		c.deployment("shop/pending", 0).notScheduled("Unschedulable", message)
		c.deployment("shop/mounting", 0).notSetUp("FailedMount", message)
		c.deployment("shop/unready", 80).unready(message)
		roots := c.ask(c.build(), false).Roots
		require.NotEmpty(t, roots)
		for _, r := range roots {
			require.NotEmpty(t, r.Message)
			require.NotEmpty(t, r.Fix)
			corpus.RequirePrintable(t, text.MaxMessage, append([]string{r.Namespace, r.Object, r.Detail, r.Field, r.Message, r.Fix}, r.Evidence...)...)
		}
	})
}
