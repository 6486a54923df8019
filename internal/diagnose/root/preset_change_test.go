package root_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
)

func TestOnlyARootThatAPresetsChangeBroughtCountsAgainstIt(t *testing.T) {
	t.Parallel()
	const (
		crash    = "panic: runtime error: invalid memory address"
		sidecar  = `containers: [{name: app}, {name: shipper, image: "registry.example/shipper:typo"}]`
		variable = `containers: [{name: app, env: [{name: OPTS, value: -javaagent}]}]`
	)
	badSidecar := func(c *cluster) { c.web.waits("shipper", "ErrImagePull", "registry.example/shipper:typo: not found") }
	crashes := func(c *cluster) { c.web.crashes(crash) }
	for name, s := range map[string]struct {
		injected string
		given    func(*cluster)
		// failedBefore and isNew are about the workload.
		failedBefore, isNew bool
		field, doubt        string
		unrelated           bool
	}{
		"its sidecar cannot start":           {injected: sidecar, given: badSidecar, field: "containers[shipper]"},
		"even in an app that failed before":  {injected: sidecar, given: badSidecar, failedBefore: true, field: "containers[shipper]"},
		"even in an app that is new":         {injected: sidecar, given: badSidecar, isNew: true, field: "containers[shipper]"},
		"an app that worked crashes with it": {injected: variable, given: crashes, field: "env[opts]"},
		"its Secret is missing": {
			injected: `containers: [{name: app, envFrom: [{secretRef: {name: login}}]}]`, isNew: true, field: "envfrom",
			given: func(c *cluster) { c.web.misconfigured(`secret "login" not found`) },
		},
		"no node has its label": {injected: `nodeSelector: {pool: spot}`, given: func(c *cluster) { c.web.unschedulable(unselected) }, field: "nodeselector"},

		"the app failed before":     {injected: variable, given: crashes, failedBefore: true, doubt: "failing before", unrelated: true},
		"the change is for others":  {given: crashes, doubt: "does not reach", unrelated: true},
		"the app has never worked":  {injected: variable, given: crashes, isNew: true, doubt: "own template"},
		"the app was just deployed": {injected: variable, given: func(c *cluster) { c.web.revised().container(`image: registry.example/web:2`).crashes(crash) }, doubt: "own template"},
		"a database is down": {
			injected: variable, doubt: "a call that the old pods may make too",
			given: func(c *cluster) {
				c.web.env("DB_HOST", "db.corp.example").crashes("dial tcp db.corp.example:5432: i/o timeout")
			},
		},
		"the app's own Secret has gone": {
			injected: variable, doubt: "nothing shows",
			given: func(c *cluster) {
				c.web.container(`envFrom: [{secretRef: {name: login}}]`).misconfigured(`secret "login" not found`)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := healthy(t)
			s.given(c)
			c.web.injected = s.injected
			snapshot, err := evidence.Read(t.Context(), evidence.Scope{Reader: server{c.saved(c.build()), nil}, Namespace: "shop"})
			require.NoError(t, err)
			gathered, err := snapshot.Gather(t.Context(), now)
			require.NoError(t, err)
			stuck := slices.DeleteFunc(gathered[0].Troubles(), func(t *triage.Trouble) bool { return t.Subject == nil })

			change := root.PresetChange{Declared: &c.web.template, Since: now.Add(-time.Hour), FailedBefore: s.failedBefore, Established: !s.isNew}
			change.Before, change.After = &c.web.template, &c.web.pod("web-0", 1, &c.web.template, 0).Spec
			change.After.NodeName = ""
			blame := root.Brought(snapshot.Cluster(t.Context(), gathered, evidence.Options{MaxLogs: 10, Lines: c.lines}), root.Question{Now: now, Stuck: stuck}, change)
			require.Equal(t, s.field != "", blame.Own != nil, "%+v", blame)
			require.Contains(t, strings.ToLower(strings.Join(blame.Fields, " ")), s.field)
			require.Contains(t, blame.Doubt, s.doubt)
			require.Equal(t, s.unrelated, blame.Unrelated)
		})
	}
}
