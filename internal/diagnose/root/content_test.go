package root_test

import (
	"testing"

	"github.com/podsteward/podsteward/internal/diagnose/root"
)

func TestContentThatHasChanged(t *testing.T) {
	const (
		rejected = `pq: password authentication failed for user "cart"`
		password = `env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]`
		halted   = `root: {cause: ContentBreaksPods, object: Secret/login, field: data.password, certainty: Likely, message: it was well until then, fix: put it back}`
	)
	// The pods are 40 minutes old.
	changed := func(c *cluster, age, more string) *app {
		c.add("shop/Reload/deployment-cart", `{spec: {kind: Deployment, name: cart}, status: {conditions: [{type: UpToDate, reason: OutsideWindow, message: it opens tonight}],
			sources: [{kind: Secret, name: login, digest: b, changeTime: ago(`+age+`), earlier: [{digest: a, through: ago(`+age+`)}]}], `+more+`}}`)
		return c.cart.container(password)
	}
	scenarios{
		"a password was rotated, and the pod has the old one": {
			given: func(c *cluster) {
				changed(c, "39m", "").keepsLogging(rejected).unready("HTTP probe failed with statuscode: 503")
			},
			want: "StaleContent on shop/Deployment/cart", fix: "kubectl rollout restart", evidence: "it opens tonight",
		},
		"a pod that has restarted has the new one": {
			given: func(c *cluster) { changed(c, "39m", "").crashes(rejected) },
			want:  "CredentialsRejected on shop/Secret/login",
		},
		"as has one that came later": {
			given: func(c *cluster) {
				changed(c, "50m", "").keepsLogging(rejected).unready("HTTP probe failed with statuscode: 503")
			},
			want: "CredentialsRejected on shop/Secret/login",
		},
		"unready since the change, without a word": {
			given: func(c *cluster) { changed(c, "40m", "").unready("HTTP probe failed with statuscode: 503") },
			want:  "StaleContent on shop/Deployment/cart", certainty: root.Possible,
		},
		"the change has halted a reload": {
			given: func(c *cluster) { changed(c, "50m", halted).crashes("panic: no") },
			want:  "ContentBreaksPods on shop/Secret/login", field: "data.password", fix: "put it back", evidence: "panic: no",
		},
		"a better reason stays": {
			given: func(c *cluster) { changed(c, "50m", halted).oomKilled() },
			want:  "MemoryLimitTooLow on shop/Deployment/cart",
		},
	}.run(t)
}
