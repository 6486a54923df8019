package observer

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/test/backstage"
)

// A history is written to an observer as etcd and the audit log would give it. An object's UID is its name.
type history struct {
	*Observer
	t         *testing.T
	namespace string
	stored    map[string][]byte
	requests  []backstage.Request
}

var typeOf = map[string]string{
	"pods": "apiVersion: v1, kind: Pod", "replicasets": "apiVersion: apps/v1, kind: ReplicaSet", "poddisruptionbudgets": "apiVersion: policy/v1, kind: PodDisruptionBudget",
	"podpresets": "kind: PodPreset", "syntheticchecks": "kind: SyntheticCheck", "hookruns": "kind: HookRun", "deployments": "apiVersion: apps/v1, kind: Deployment",
	"statefulsets": "apiVersion: apps/v1, kind: StatefulSet", "jobs": "apiVersion: batch/v1, kind: Job",
}

func (h *history) write(resource, name string, value []byte) {
	key := "/registry/" + resource + "/" + h.namespace + "/" + name
	require.NoError(h.t, h.See(backstage.Change{Key: key, Before: h.stored[key], After: value}))
	h.stored[key] = value
}

func (h *history) put(resource, name, metadata, rest string) {
	value, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{%s, metadata: {namespace: %s, name: %s, uid: %[3]s, %s}, %s}", typeOf[resource], h.namespace, name, metadata, rest))
	require.NoError(h.t, err)
	h.write(resource, name, value)
}

// pod takes its controller as Kind/name.
func (h *history) pod(name, owner, labels, env, status string) {
	metadata := "labels: {" + labels + "}"
	if kind, ownerName, owned := strings.Cut(owner, "/"); owned {
		metadata += ", ownerReferences: [{controller: true, kind: " + kind + ", name: " + ownerName + ", uid: " + ownerName + "}]"
	}
	h.put("pods", name, metadata, "spec: {containers: [{env: ["+env+"]}]}, status: {"+status+"}")
}

func (h *history) evict(name string) {
	var r backstage.Request
	require.NoError(h.t, json.Unmarshal(fmt.Appendf(nil, `{"verb": "create", "objectRef": {"resource": "pods", "subresource": "eviction"},
		"responseStatus": {"code": 201}, "requestObject": {"deleteOptions": {"preconditions": {"uid": %q}}}}`, name), &r))
	h.requests = append(h.requests, r)
	h.write("pods", name, nil)
}

const (
	isReady = `conditions: [{type: Ready, status: "True"}]`
	passed  = `containerStatuses: [{state: {terminated: {exitCode: 0, message: text}}}]`
	failed  = `containerStatuses: [{state: {terminated: {exitCode: 1}}}]`
	hasA    = "{name: A, value: a}"
)

func (h *history) hook(name, status string) {
	h.pod(name, "HookRun/run", "podsteward.io/deployment: shop", "{name: VERSION, value: v2}, {name: STEP, value: pre}", status)
}

func (h *history) checker(name, status string) {
	h.pod(name, "SyntheticCheck/c", "podsteward.io/check: c", "", status)
}

func (h *history) runs(runs string) {
	h.put("syntheticchecks", "c", "", "spec: {interval: 1m}, status: {runs: ["+runs+"]}")
}

func templateOf(version string) string {
	return "template: {spec: {containers: [{env: [{name: VERSION, value: " + version + "}]}]}}"
}

func (h *history) deploy(version string) {
	h.put("deployments", "app", "", "spec: {replicas: 2, "+templateOf(version)+"}")
}

// scale names a ReplicaSet of that Deployment after its version.
func (h *history) scale(version string, replicas, ready int) {
	h.put("replicasets", version, "ownerReferences: [{controller: true, name: app, uid: app}]",
		fmt.Sprintf("spec: {replicas: %d, %s}, status: {replicas: %d, readyReplicas: %[3]d}", replicas, templateOf(version), ready))
}

// failPost rolls a version out in place of another, and has its post step fail.
func (h *history) failPost(version, previous string) {
	h.deploy(version)
	h.scale(version, 2, 2)
	h.scale(previous, 0, 0)
	h.put("hookruns", version+"-run", "", "spec: {deployment: app, previous: "+previous+"}, status: {phase: Failed, released: true, revertOnPostFailure: true, replicaSet: "+version+"}")
}

func (h *history) revert() {
	h.failPost("bad", "good")
	h.scale("good", 2, 2)
	h.scale("bad", 0, 0)
}

// restart has the pre step pass, and then a pod start whose template has a repair's annotation.
func (h *history) restart(runRollsOut string) {
	h.hook("pre", passed)
	h.put("hookruns", "run", "", "status: {replicaSet: "+runRollsOut+"}")
	h.put("pods", "shop", "annotations: {podsteward.io/rollout: a}, ownerReferences: [{controller: true, name: shop-2, uid: shop-2}]",
		"spec: {containers: [{env: [{name: VERSION, value: v2}]}]}")
}

// release has the pre step of a version of the members pass, and the user a approve it, whatever its run records.
func (h *history) release(version, recorded, status string) {
	h.pod("pre", "HookRun/run", "podsteward.io/statefulset: members", "{name: VERSION, value: "+version+"}, {name: STEP, value: pre}", passed)
	h.put("statefulsets", "members", "labels: {podsteward.io/approval: id}, annotations: {podsteward.io/approver: a}", "spec: {replicas: 0}")
	h.put("hookruns", "run", "", "spec: {statefulSet: members}, status: {steps: [{tries: [{approvalID: id, approvedBy: '"+recorded+"'}]}], "+status+"}")
}

// succeed creates a checker so many minutes and seconds after the last should have ended.
func (h *history) succeed(after string) {
	const ofCheck = "labels: {podsteward.io/check: c}, ownerReferences: [{controller: true, kind: SyntheticCheck}], "
	h.put("pods", "c-1", ofCheck+`deletionTimestamp: "2030-01-01T00:00:00Z"`, "spec: {}")
	h.put("pods", "c-2", ofCheck+`creationTimestamp: "2030-01-01T00:`+after+`Z"`, "spec: {}")
}

func (h *history) member(version string) {
	h.pod("members-0", "StatefulSet/members", "", "{name: VERSION, value: "+version+"}", "")
}

func newHistory(t *testing.T) *history {
	h := &history{Observer: New("covered", "exempt"), t: t, namespace: "covered", stored: map[string][]byte{}}
	h.put("podpresets", "web", "", "spec: {selector: {matchLabels: {app: web}}, env: ["+hasA+"]}")
	h.put("podpresets", "strict", "", "spec: {required: true, selector: {matchLabels: {app: strict}}, env: ["+hasA+"]}")
	h.put("poddisruptionbudgets", "budget", "", "spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}")
	h.put("replicasets", "shop-2", "annotations: {podsteward.io/hooks: h}, ownerReferences: [{controller: true, name: shop}]", "spec: {replicas: 0}")
	return h
}

func TestEachInvariantCanBeViolated(t *testing.T) {
	web := func(h *history, name, env string) { h.pod(name, "ReplicaSet/web", "app: web", env, isReady) }
	shop := func(h *history) { h.pod("shop", "ReplicaSet/shop-2", "", "{name: VERSION, value: v2}", "") }
	refuse := func(h *history, app, message string) {
		h.Refused(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "covered", Labels: map[string]string{"app": app}}}, errors.New(message))
	}
	retain := func(h *history, conditions string) {
		h.put("jobs", "job", "", "status: {conditions: ["+conditions+"]}")
		h.pod("a", "Job/job", "", "", "phase: Succeeded")
		h.evict("a")
	}
	tell := func(h *history, idsAndStatuses ...string) {
		var notices []Notice
		for pair := range slices.Chunk(idsAndStatuses, 2) {
			notices = append(notices, Notice{ID: pair[0], Status: pair[1], Object: StuckForGood})
		}
		h.judgeNotices(notices)
	}
	guarded := errors.New(`admission webhook "owner-guard.podsteward.io" denied the request`)
	conflict := apierrors.NewApplyConflict([]metav1.StatusCause{{Type: metav1.CauseTypeFieldManagerConflict}}, `conflict with "podsteward"`)
	for name, c := range map[string]struct {
		violates string
		happen   func(*history)
	}{
		"a pod that is out of date is evicted": {"", func(h *history) { web(h, "a", ""); web(h, "b", ""); h.evict("a") }},
		"somebody else deletes a pod":          {"", func(h *history) { web(h, "a", hasA); h.write("pods", "a", nil) }},
		"a current pod is evicted":             {"removal", func(h *history) { web(h, "a", hasA); web(h, "b", ""); h.evict("a") }},
		"a bare pod is evicted":                {"removal", func(h *history) { h.pod("a", "", "app: web", "", ""); h.evict("a") }},
		"an exempt pod is evicted":             {"removal", func(h *history) { h.namespace = "exempt"; web(h, "a", ""); h.evict("a") }},
		"the last ready pod is evicted":        {"budget", func(h *history) { web(h, "a", ""); web(h, "b", ""); h.evict("a"); h.evict("b") }},
		"a Job has ended and loses its pod":    {"", func(h *history) { retain(h, `{type: Complete, status: "True"}`) }},
		"a Job goes on and loses its pod":      {"retention", func(h *history) { retain(h, "") }},
		"a faulty reference is refused":        {"", func(h *history) { h.Referred("a", false, guarded); h.Referred("a", true, errors.New("no API server")) }},
		"a sound reference is refused":         {"owner", func(h *history) { h.Referred("a", true, guarded) }},
		"a notice is sent again":               {"", func(h *history) { tell(h, "1", "firing", "1", "firing") }},
		"an incident is told twice":            {"notice", func(h *history) { tell(h, "1", "firing", "2", "firing") }},
		"a lasting incident is resolved":       {"notice", func(h *history) { tell(h, "1", "firing", "2", "resolved") }},
		"a required preset is there":           {"", func(h *history) { h.pod("a", "", "app: strict", hasA, "") }},
		"a required preset is missed":          {"required", func(h *history) { h.pod("a", "", "app: strict", "", "") }},
		"a pod that requires one waits":        {"", func(h *history) { refuse(h, "strict", "calling podsteward"); refuse(h, "web", "no API server") }},
		"another pod is refused":               {"refusal", func(h *history) { refuse(h, "web", "calling podsteward") }},
		"a member follows its approval":        {"", func(h *history) { h.release("v2", "a", ""); h.member("v2"); h.Waited("v2", 0, "") }},
		"a member overtakes its hook":          {"hold", func(h *history) { h.member("v2") }},
		"a member overtakes its approval":      {"approval", func(h *history) { h.release("v2", "", ""); h.member("v2") }},
		"another approver is recorded":         {"approval", func(h *history) { h.release("v2", "b", "") }},
		"good members are reverted":            {"revert", func(h *history) { h.release("v2", "a", "reverted: true") }},
		"a member comes back reverted": {"revert", func(h *history) {
			h.release("crashes", "a", "phase: Failed, reverted: true")
			h.MembersSettled("crashes")
			h.member("crashes")
		}},
		"wait passes a crash":               {"verdict", func(h *history) { h.Waited("crashes", 0, "") }},
		"a revision follows its hook":       {"", func(h *history) { h.hook("pre", ""); h.hook("pre", passed); shop(h) }},
		"a revision overtakes its hook":     {"hold", func(h *history) { h.hook("pre", ""); shop(h); h.hook("pre", passed) }},
		"a revision follows a failure":      {"hold", func(h *history) { h.hook("pre", failed); shop(h) }},
		"a restart carries a run on":        {"", func(h *history) { h.restart("shop-2") }},
		"a restart after a run has no hook": {"hold", func(h *history) { h.restart("shop-1") }},
		"a revert lasts":                    {"", func(h *history) { h.revert(); h.deploy("bad"); h.scale("bad", 0, 0); h.Overdue("app") }},
		"a release follows a revert": {"", func(h *history) {
			h.revert()
			h.deploy("next")
			h.scale("next", 0, 0)
			h.scale("next", 2, 2)
			h.scale("good", 0, 0)
		}},
		"a revert is not made": {"revert", func(h *history) { h.failPost("bad", "good"); h.Overdue("app") }},
		"a revert leaves a failed pod": {"revert", func(h *history) {
			h.failPost("bad", "good")
			h.scale("good", 2, 2)
			h.scale("bad", 1, 1)
			h.Overdue("app")
		}},
		"a revert lacks a good pod": {"revert", func(h *history) {
			h.failPost("bad", "good")
			h.scale("good", 2, 1)
			h.scale("bad", 0, 0)
			h.Overdue("app")
		}},
		"the failed revision grows again":  {"revert", func(h *history) { h.revert(); h.scale("bad", 1, 0) }},
		"the good revision shrinks again":  {"revert", func(h *history) { h.revert(); h.scale("good", 1, 2) }},
		"a revert goes to a failed one":    {"revert", func(h *history) { h.revert(); h.failPost("worse", "bad") }},
		"an apply passes, or is not heard": {"", func(h *history) { h.Applied(nil); h.Applied(errors.New("no API server")) }},
		"an apply meets a conflict":        {"conflict", func(h *history) { h.Applied(conflict) }},
		"a step runs again":                {"step", func(h *history) { h.hook("pre-1", passed); h.hook("pre-2", "") }},
		"a report is stored":               {"", func(h *history) { h.checker("c-1", passed); h.runs("{errors: [text]}"); h.checker("c-2", "") }},
		"a report is lost":                 {"report", func(h *history) { h.checker("c-1", passed); h.runs("{errors: [other]}") }},
		"two checkers run at once":         {"run", func(h *history) { h.checker("c-1", ""); h.checker("c-2", "") }},
		"a checker is given up too soon":   {"run", func(h *history) { h.succeed("00:59") }},
		"a checker is given up":            {"", func(h *history) { h.succeed("01:00") }},
		"a checker is created again":       {"run", func(h *history) { h.checker("c-1", failed); h.evict("c-1"); h.checker("c-1", "") }},
		"a check runs within its interval": {"run", func(h *history) { h.runs(`{startTime: "2030-01-01T00:00:59Z"}, {startTime: "2030-01-01T00:00:00Z"}`) }},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			c.happen(h)
			violations, _ := h.Verdict(h.requests)
			var violated []string
			for _, v := range violations {
				violated = append(violated, v.Invariant)
			}
			require.Equal(t, c.violates, strings.Join(violated, " "), violations)
		})
	}
}

func TestAReleaseEndsWhenItsRevertIsCarriedOut(t *testing.T) {
	h := newHistory(t)
	h.failPost("bad", "good")
	h.scale("good", 2, 2)
	require.False(t, h.Ended("app", "bad"))
	h.scale("bad", 0, 0)
	require.True(t, h.Ended("app", "bad"))
	require.False(t, h.Ended("app", "next"))
	_, counts := h.Verdict(nil)
	require.Equal(t, 1, counts["reverts that ended on the good revision"])
}

func TestWhatHasNotConvergedIsNamed(t *testing.T) {
	h := newHistory(t)
	require.Empty(t, h.Unsettled(time.Time{}))
	h.pod("old", "ReplicaSet/shop-2", "app: web", "", isReady)
	h.pod("orphan", "ReplicaSet/gone", "", "", isReady)
	require.Equal(t, []string{
		"*observer.preset web: it counts {Current:0 Missed:0 Outdated:0}, where 0 are current and 1 out of date",
		"*v1.Pod old: it is out of date", "*v1.Pod orphan: its owner has gone",
	}, h.Unsettled(time.Time{}))
	require.ElementsMatch(t, []string{"old", "orphan"}, h.Remains())
}

func TestNoCodeIsSharedWithTheOperator(t *testing.T) {
	for _, folder := range []string{".", "../../backstage"} {
		p, err := build.ImportDir(folder, 0)
		require.NoError(t, err)
		for _, path := range p.Imports {
			require.NotContains(t, strings.TrimSuffix(path, "podsteward/podsteward/test/backstage"), "podsteward/podsteward")
		}
	}
}
