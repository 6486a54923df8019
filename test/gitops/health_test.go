package gitops

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"github.com/fluxcd/pkg/runtime/cel"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/podsteward/podsteward/api/v1"
)

const (
	current    = status.CurrentStatus
	inProgress = status.InProgressStatus
	failed     = status.FailedStatus
)

var inArgoCD = map[status.Status]string{current: "Healthy", inProgress: "Progressing", failed: "Degraded"}

// A state is an object at generation 2, and what the tools make of it.
type state struct {
	spec, status string
	// plain is by kstatus alone, and checked by the shipped checks of both tools.
	plain, checked status.Status
	// message is the one that Argo CD shows, where that matters.
	message string
}

// at returns the status of a generation. A condition is "TYPE STATUS REASON", and its message is its type.
func at(generation int, conditions ...string) string {
	var list []string
	for _, c := range conditions {
		words := strings.Fields(c)
		list = append(list, fmt.Sprintf(`{type: %s, status: "%s", reason: %s, message: %[1]s, observedGeneration: %[4]d}`, words[0], words[1], words[2], generation))
	}
	return fmt.Sprintf("conditions: [%s], observedGeneration: %d", strings.Join(list, ", "), generation)
}

var presetStates = map[string]state{
	"active":             {status: at(2, "Ready True Active", "Conflicting False NoConflicts", "BreaksPods False NoPodsBroken"), plain: current, checked: current},
	"conflicts":          {status: at(2, "Ready True Active", "Conflicting True PodsConflict", "RepairHalted True ReplacementMissed"), plain: current, checked: current},
	"not yet registered": {status: at(2, "Ready False NotRegistered"), plain: inProgress, checked: inProgress, message: "Ready"},
	"invalid":            {status: at(2, "Ready False Invalid"), plain: inProgress, checked: failed, message: "Ready"},
	"exempt":             {status: at(2, "Ready False NamespaceExempt"), plain: inProgress, checked: failed},
	"breaks pods":        {status: at(2, "Ready True Active", "BreaksPods True PodsBroken"), plain: current, checked: failed, message: "BreaksPods"},
	"in a stage":         {status: at(2, "Ready True Active", "RolledOut False Soaking"), plain: current, checked: current},
	"rollout halted":     {status: at(2, "Ready False RolloutHalted", "Stalled True RolloutHalted", "RolledOut False Halted"), plain: failed, checked: failed, message: "Ready"},
	"edited":             {status: at(1, "Ready True Active"), plain: inProgress, checked: inProgress},
	"not yet judged":     {status: "observedGeneration: 2", plain: current, checked: inProgress},
	"corrected, with the last generation's condition": {
		status: `observedGeneration: 2, conditions: [{type: Ready, status: "False", reason: Invalid, observedGeneration: 1}]`, plain: inProgress, checked: inProgress,
	},
}

var states = map[string]map[string]state{
	"PodPreset":        presetStates,
	"ClusterPodPreset": presetStates,
	"RolloutHook": {
		"new, or hooks are off": {status: "observedGeneration: -1", plain: inProgress, checked: inProgress},
		"idle":                  {status: at(2, "Ready True Idle"), plain: current, checked: current},
		"running":               {status: at(2, "Ready Unknown Running", "Reconciling True Running"), plain: inProgress, checked: inProgress, message: "Ready"},
		"failed":                {status: at(2, "Ready False Failed", "Stalled True Failed"), plain: failed, checked: failed, message: "Ready"},
		"aborted":               {status: at(2, "Ready False Aborted", "Stalled True Aborted"), plain: failed, checked: failed},
		"failed, then edited":   {status: at(1, "Ready False Failed", "Stalled True Failed"), plain: inProgress, checked: inProgress},
	},
	"HookRun": {
		"waiting":     {status: "phase: Waiting", plain: current, checked: inProgress},
		"at a step":   {status: "phase: Pre", plain: current, checked: inProgress},
		"rolling out": {status: "phase: RollingOut", plain: current, checked: inProgress},
		"succeeded":   {status: "phase: Succeeded, " + at(2, "Succeeded True Succeeded"), plain: current, checked: current},
		"superseded":  {status: "phase: Superseded, " + at(2, "Succeeded False Superseded"), plain: current, checked: current},
		"failed":      {status: "phase: Failed, " + at(2, "Succeeded False ApplicationCrash"), plain: current, checked: failed, message: "Succeeded"},
		"aborted":     {status: "phase: Aborted, " + at(2, "Succeeded False Aborted"), plain: current, checked: failed},
	},
	"SyntheticCheck": {
		"no verdict yet":          {status: at(2, "Healthy Unknown Pending", "Stale False OnTime"), plain: current, checked: inProgress},
		"passing":                 {status: at(2, "Healthy True Passed", "Stale False OnTime"), plain: current, checked: current},
		"failing":                 {status: at(2, "Healthy False CheckFailed", "Stale False OnTime"), plain: current, checked: failed, message: "Healthy"},
		"invalid":                 {status: at(2, "Healthy False Invalid"), plain: current, checked: failed},
		"passed, but stale":       {status: at(2, "Healthy True Passed", "Stale True Overdue"), plain: current, checked: inProgress, message: "Stale"},
		"failed, and stale":       {status: at(2, "Healthy False TimedOut", "Stale True Overdue"), plain: current, checked: failed},
		"edited":                  {status: at(1, "Healthy False CheckFailed"), plain: inProgress, checked: inProgress},
		"suspended":               {spec: "suspend: true", status: at(2, "Healthy False CheckFailed"), plain: current, checked: current},
		"silenced":                {status: at(2, "Healthy False CheckFailed", "Silenced True Silenced"), plain: current, checked: current},
		"no longer silenced":      {status: at(2, "Healthy False CheckFailed", "Silenced False SilenceEnded"), plain: current, checked: failed},
		"resumed":                 {spec: "suspend: false", status: at(2, "Healthy False CheckFailed"), plain: current, checked: failed},
		"before its first time":   {spec: "schedule: '@daily'", status: at(2, "Healthy Unknown Pending"), plain: current, checked: current},
		"missed its first time":   {spec: "schedule: '@daily'", status: at(2, "Healthy Unknown Pending", "Stale True Overdue"), plain: current, checked: inProgress},
		"failing on its schedule": {spec: "schedule: '@daily'", status: at(2, "Healthy False CheckFailed"), plain: current, checked: failed},
	},
	"PodWatch": {
		"as expected": {status: at(2, "Degraded False AsExpected", "PodPendingDegraded False AsExpected"), plain: current, checked: current},
		"degraded":    {status: at(2, "Degraded True ImageNotFound", "PodPendingDegraded False AsExpected"), plain: current, checked: failed, message: "Degraded"},
		"invalid":     {status: at(2, "Degraded Unknown Invalid"), plain: current, checked: failed, message: "Degraded"},
		"edited":      {status: at(1, "Degraded True ImageNotFound"), plain: inProgress, checked: inProgress},
	},
	"Reload": {
		"current":    {status: at(2, "Watching True Active", "UpToDate True PodsCurrent"), plain: current, checked: current},
		"delayed":    {status: at(2, "Watching True Active", "UpToDate False OutsideWindow"), plain: current, checked: current},
		"restarting": {status: at(2, "Watching True Active", "UpToDate False Restarting"), plain: current, checked: inProgress},
		"halted":     {status: at(2, "Watching True Active", "UpToDate False ReloadHalted"), plain: current, checked: failed, message: "UpToDate"},
		"unreadable": {status: at(2, "Watching False Unreadable", "UpToDate True PodsCurrent"), plain: current, checked: failed, message: "Watching"},
	},
	"PodRetention": {
		"active":  {status: at(2, "Ready True Active"), plain: current, checked: current},
		"invalid": {status: at(2, "Ready False Invalid"), plain: inProgress, checked: failed, message: "Ready"},
		"edited":  {status: at(1, "Ready True Active"), plain: inProgress, checked: inProgress},
	},
}

func TestEveryKindHasItsHealthChecks(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(repository, "charts/podsteward/files/crds/*.yaml"))
	require.NoError(t, err)
	var kinds, argoKeys, fluxKinds []string
	for _, file := range files {
		kind, _, err := unstructured.NestedString(parse(t, strings.TrimPrefix(string(read(t, strings.TrimPrefix(file, repository))), "---\n")).Object, "spec", "names", "kind")
		require.NoError(t, err)
		kinds, argoKeys = append(kinds, kind), append(argoKeys, argoKey(kind))
	}
	for _, check := range fluxChecks(t) {
		require.Equal(t, v1.GroupVersion.String(), check.APIVersion)
		fluxKinds = append(fluxKinds, check.Kind)
	}
	require.ElementsMatch(t, kinds, fluxKinds)
	require.ElementsMatch(t, argoKeys, slices.Collect(maps.Keys(argoScripts(t))))
	require.ElementsMatch(t, kinds, slices.Collect(maps.Keys(states)))
}

func TestTheToolsAgreeOnEachState(t *testing.T) {
	for _, check := range fluxChecks(t) {
		evaluator, err := cel.NewStatusEvaluator(&check.HealthCheckExpressions)
		require.NoError(t, err)
		head := "apiVersion: " + check.APIVersion + "\nkind: " + check.Kind + "\nmetadata: {name: a, generation: 2}\n"
		for name, s := range states[check.Kind] {
			t.Run(check.Kind+"/"+name, func(t *testing.T) {
				object := parse(t, head+"spec: {"+s.spec+"}\nstatus: {"+s.status+"}")
				plain, err := status.Compute(object)
				require.NoError(t, err)
				require.Equal(t, s.plain, plain.Status, "kstatus")
				checked, err := evaluator.Evaluate(t.Context(), object)
				require.NoError(t, err)
				require.Equal(t, s.checked, checked.Status, "Flux")
				argo := argoHealth(t, object)
				require.Equal(t, inArgoCD[s.checked], argo.status, "Argo CD")
				if s.message != "" {
					require.Equal(t, s.message, argo.message)
				}
			})
		}
		t.Run(check.Kind+"/no status", func(t *testing.T) {
			object := parse(t, head+"spec: {}")
			require.Equal(t, "Progressing", argoHealth(t, object).status)
			// CEL cannot ask whether a variable exists. Flux takes the error for the status Unknown, and goes on waiting.
			_, err := evaluator.Evaluate(t.Context(), object)
			require.ErrorContains(t, err, "no such attribute(s): status")
		})
	}
}
