package incident

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func object[T any](t *testing.T, fields string) *T {
	t.Helper()
	into := new(T)
	require.NoError(t, yaml.UnmarshalStrict([]byte(`{metadata: {namespace: shop, name: x}, `+fields+`}`), into))
	return into
}

func TestWhatEachJobTells(t *testing.T) {
	check := func(fields string) []Sighting { return OfCheck(object[v1.SyntheticCheck](t, fields), start) }
	run := func(status string) []Sighting {
		return OfRollout(object[v1.HookRun](t, `spec: {deployment: web}, status: {`+status+`}`))
	}
	preset := func(status string) []Sighting { return OfPreset(object[v1.PodPreset](t, `status: {`+status+`}`)) }
	reload := func(status string) []Sighting {
		return OfReload(object[v1.Reload](t, `spec: {kind: Deployment, name: web}, status: {`+status+`}`))
	}
	const (
		failing = `conditions: [{type: Healthy, status: "False", message: "sh: card 4111: not found; its log ends: sh: card 4111: not found"}], ` +
			`runs: [{result: Failed, startTime: "2030-01-01T11:00:00Z", log: ["sh:  card 4111: not found"]}]`
		failed = `phase: Failed, conditions: [{type: Succeeded, status: "False", message: "The pre hook failed; its log ends: card 4111"}]`
	)
	for name, test := range map[string]struct {
		seen []Sighting
		want string
	}{
		"a check passes":        {check(`status: {conditions: [{type: Healthy, status: "True"}]}`), ""},
		"a check fails":         {check(`status: {` + failing + `}`), "critical CheckFailing on SyntheticCheck/x in shop: (the last line of its log) | podsteward checks x -n shop"},
		"a check failed once":   {check(`spec: {once: true}, status: {` + failing + `}`), ""},
		"a rollout fails":       {run(failed), "warning RolloutFailed on Deployment/web in shop: The pre hook failed | podsteward hooks status deploy/web -n shop"},
		"a rollout is reverted": {run(failed + `, reverted: true`), "warning RolloutReverted on Deployment/web in shop: The pre hook failed | podsteward hooks status deploy/web -n shop"},
		"a rollout is aborted":  {run(`phase: Aborted`), ""},
		"a failure is history":  {run(failed + `, overtaken: true`), ""},
		"a preset halts": {
			preset(`rollout: {phase: Halted}, conditions: [{type: RolledOut, message: It halted}]`), "warning PresetBreaksPod on PodPreset/x in shop: It halted | podsteward presets -n shop",
		},
		"a preset is aborted": {preset(`rollout: {phase: Aborted}`), ""},
		"a repair halts": {
			preset(`conditions: [{type: RepairHalted, status: "True", message: It missed}]`), "warning RepairHalted on PodPreset/x in shop: It missed | podsteward presets -n shop",
		},
		"all repair halts": {
			preset(`conditions: [{type: RepairHalted, status: "True", reason: LedgerUnreadable, message: Gone}]`), "warning RepairHalted on ConfigMap/podsteward-repair: Gone | podsteward presets -A",
		},
		"content breaks pods": {
			reload(`root: {cause: ContentBreaksPods, object: ConfigMap/c, message: It crashed}`), "warning ContentBreaksPods on ConfigMap/c in shop: It crashed | podsteward why deployment/web -n shop",
		},
		"a restart is refused": {
			reload(`conditions: [{type: UpToDate, reason: RestartRefused, message: No key}]`),
			"warning RestartRefused on Deployment/web in shop: No key | podsteward why --if-restarted deployment/web -n shop",
		},
		"a restart waits for another's halt": {reload(`conditions: [{type: UpToDate, reason: ReloadHalted}]`), ""},
	} {
		var got []string
		for _, s := range test.seen {
			got = append(got, fmt.Sprint(s.Severity, " ", s.Summary(), ": ", s.Message, " | ", s.Command))
		}
		require.Equal(t, test.want, strings.Join(got, "\n"), name)
	}
	require.True(t, check(`spec: {silence: {until: "2030-01-01T13:00:00Z"}}, status: {` + failing + `}`)[0].Silenced)
	require.Equal(t, run(failed)[0].ID, run(failed + `, reverted: true`)[0].ID)
}
