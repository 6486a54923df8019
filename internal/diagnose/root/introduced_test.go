package root_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/rollouts"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func TestOnlyARootThatTheNewTemplateBroughtIsItsOwn(t *testing.T) {
	t.Parallel()
	const (
		own, crash, image = "", "panic: runtime error: invalid memory address", `image: registry.example/web:2`
		shared, onACall   = "nothing shows", "a call that the old pods may make too"
	)
	next := func(a *app) *app { return a.rolling().container(image) }
	for name, s := range map[string]struct {
		given func(*cluster)
		doubt string
	}{
		"a crash":                {func(c *cluster) { next(c.web).crashes(crash) }, own},
		"a crash without a word": {func(c *cluster) { next(c.web).crashes() }, own},
		"too little memory":      {func(c *cluster) { next(c.web).oomKilled() }, own},
		"a probe that fails": {func(c *cluster) {
			next(c.web).container(`readinessProbe: {httpGet: {port: 8080}}`).unready("HTTP probe failed with statuscode: 500")
		}, own},
		"a tag that does not exist": {func(c *cluster) { next(c.web).cannotPull("registry.example/web:2: not found") }, own},
		"a new Secret that is missing": {func(c *cluster) {
			c.web.rolling().container(`envFrom: [{secretRef: {name: login}}]`).misconfigured(`secret "login" not found`)
		}, own},
		"a new address that is wrong": {func(c *cluster) {
			c.web.rolling().env("CART_ADDR", "kart:7070").crashes("dial tcp: lookup kart on 10.96.0.10:53: no such host")
		}, own},
		"a new address outside that does not answer": {func(c *cluster) {
			c.web.rolling().env("DB_HOST", "db2.corp.example").crashes("dial tcp db2.corp.example:5432: connect: connection refused")
		}, own},
		"a request that no node has": {func(c *cluster) {
			c.web.rolling().container(`resources: {requests: {cpu: "30"}}`).unschedulable(controlPlaneTaint + "2 Insufficient cpu")
		}, own},
		"a new nodeSelector that no node has": {func(c *cluster) { c.web.rolling().spec(`nodeSelector: {pool: spot}`).unschedulable(unselected) }, own},
		"a new privilege that is refused": {func(c *cluster) {
			c.web.rolling().container(`securityContext: {privileged: true}`).refused(`violates PodSecurity "baseline:latest": privileged (container "app" must not set securityContext.privileged=true)`)
		}, own},
		"a new registry that does not exist": {func(c *cluster) {
			c.web.rolling().container(`image: registy.example/web:1`).cannotPull("dial tcp: lookup registy.example: no such host")
		}, own},

		"a restart": {func(c *cluster) {
			c.web.rolling().crashes(crash)
			c.patch("shop/ReplicaSet/web-r1", `spec: {template: {metadata: {annotations: {checksum: old}}}}`)
		}, "has not changed"},
		"a registry that is down": {func(c *cluster) { next(c.web).cannotPull("dial tcp 10.0.0.9:443: i/o timeout") }, shared},
		"a Secret that both need": {func(c *cluster) {
			next(c.web.container(`envFrom: [{secretRef: {name: login}}]`)).misconfigured(`secret "login" not found`)
		}, shared},
		"a cluster that is full": {func(c *cluster) {
			next(c.web.container(`resources: {requests: {cpu: "30"}}`)).unschedulable(controlPlaneTaint + "2 Insufficient cpu")
		}, shared},
		"a dependency that is scaled to zero": {func(c *cluster) {
			c.cart.scaled(0)
			next(c.web).crashes("dial tcp cart:7070: connect: connection refused")
		}, onACall},
		"a dependency that crashes, with nothing in the caller's log": {func(c *cluster) {
			c.cart.crashes(crash)
			next(c.web).crashes()
		}, shared},
		"a dependency that has only just come back": {func(c *cluster) { next(c.web).crashes("dial tcp cart:7070: connect: connection refused") }, onACall},
		"a database outside that is down": {func(c *cluster) {
			next(c.web.env("DB_HOST", "db.corp.example")).crashes("dial tcp db.corp.example:5432: i/o timeout")
		}, onACall},
		"a password that was rotated": {func(c *cluster) { next(c.web).crashes(`FATAL: password authentication failed for user "shop"`) }, onACall},
		"a node that is dead": {func(c *cluster) {
			next(c.web).crashes(crash)
			c.workers(`status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown, lastTransitionTime: ago(20m)}]}`)
		}, shared},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := healthy(t)
			s.given(c)
			stuck := c.stuck()
			require.NotNil(t, stuck.Root)
			if s.doubt == own {
				require.Empty(t, stuck.Doubt, "%+v", stuck.Root)
			}
			require.Contains(t, stuck.Doubt, s.doubt, "%+v", stuck.Root)
		})
	}
}

func TestWhatMayNotBeReadLeavesADoubt(t *testing.T) {
	c := healthy(t)
	c.web.rolling().container(`image: registry.example/web:2`).crashes()
	c.unreadable = []string{"Service"}
	require.Contains(t, c.stuck().Doubt, "may not read every Service")
}

// stuck says how the new pods of the Deployment web fare, as the operator finds it out.
func (c *cluster) stuck() *hook.Stuck {
	reader := server{c.saved(c.build()), c.unreadable}
	rollout, err := rollouts.Read(c.t.Context(), reader, workload.Deployment, client.ObjectKey{Namespace: "shop", Name: "web"})
	require.NoError(c.t, err)
	run := &v1.HookRun{Spec: v1.HookRunSpec{Previous: "web-r1"}, Status: v1.HookRunStatus{RevertWhenStuckFor: &metav1.Duration{Duration: time.Minute}}}
	stuck, _, err := rollout.Diagnose(c.t.Context(), reader, c.lines, run, now)
	require.NoError(c.t, err)
	return stuck
}
