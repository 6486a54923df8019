package incident

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/diagnose/tenant"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

const (
	ready    = `{phase: Running, conditions: [{type: Ready, status: "True"}]}`
	noImage  = `{phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: manifest unknown}}}]}`
	starting = `{phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}`
	// It crashed after a second, and has been running for five.
	restarted = `{phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, restartCount: 9,
      state: {running: {startedAt: "2030-01-01T11:59:55Z"}}, lastState: {terminated: {exitCode: 1, startedAt: "2030-01-01T11:55:00Z", finishedAt: "2030-01-01T11:55:01Z"}}}]}`
)

func podOf(t *testing.T, kind, name string, age time.Duration, status string) *kubepod.Pod {
	t.Helper()
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "node", Containers: []corev1.Container{{Name: "app"}}}, ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(start.Add(-age)),
		OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(workload.StatefulSet.GroupVersion().WithKind(kind), &metav1.ObjectMeta{Name: "web", UID: "web"})},
	}}
	require.NoError(t, yaml.Unmarshal([]byte(status), &pod.Status))
	return kubepod.Slim(pod)
}

func evidenceOf(pods ...*kubepod.Pod) *triage.Evidence {
	return &triage.Evidence{
		Namespace: "shop", Now: start, Pods: pods,
		Events: func(string, string) []*event.Event { return nil }, Node: func(string) *diagnose.Node { return nil }, Presets: func(*kubepod.Pod) []preset.Verdict { return nil },
		Ancestors: func(object *metav1.ObjectMeta) owner.Ancestors {
			return owner.Trace(object.OwnerReferences, func(metav1.OwnerReference) (*metav1.ObjectMeta, error) { return nil, errors.New("forbidden") })
		},
	}
}

func TestSeverityAndHealth(t *testing.T) {
	set := func(name string, age time.Duration, status string) *kubepod.Pod {
		return podOf(t, "StatefulSet", name, age, status)
	}
	for name, test := range map[string]struct {
		pods     []*kubepod.Pod
		severity Severity
		health   Health
	}{
		"no pod is left":        {[]*kubepod.Pod{set("a", time.Hour, noImage)}, Critical, Failing},
		"one still serves":      {[]*kubepod.Pod{set("a", time.Hour, noImage), set("b", time.Hour, ready)}, Warning, Failing},
		"ready between crashes": {[]*kubepod.Pod{set("a", time.Hour, restarted)}, Critical, InDoubt},
		"too new":               {[]*kubepod.Pod{set("a", time.Minute, noImage)}, "", Failing},
		"only starting":         {[]*kubepod.Pod{set("a", time.Minute, starting)}, "", InDoubt},
		"well":                  {[]*kubepod.Pod{set("a", time.Hour, ready)}, "", Well},
	} {
		t.Run(name, func(t *testing.T) {
			found := evidenceOf(test.pods...)
			report := found.Report(5*time.Minute, nil)
			r := OfNamespace(found, report, tenant.Roots(nil).Explain(report.Due), func(triage.Group) bool { return true })
			require.Equal(t, test.health, r.Unwell["StatefulSet/web"])
			require.Equal(t, test.severity, append(r.Sightings, Sighting{})[0].Severity)
			require.Empty(t, OfNamespace(found, report, tenant.Roots(nil).Explain(report.Due), func(triage.Group) bool { return false }).Sightings, "it has had no search")
		})
	}
}

func TestANoticeHasAllOfARootInAnotherNamespace(t *testing.T) {
	found := evidenceOf(podOf(t, "StatefulSet", "a", time.Hour, restarted), podOf(t, "StatefulSet", "b", time.Hour, restarted))
	report := found.Report(5*time.Minute, nil)
	theirs := &root.Root{
		Cause: root.ScaledToZero, Namespace: "data", Object: "StatefulSet/db", Message: "it has no replicas", Fix: "scale it up", Certainty: root.Likely,
		Explains: report.Due, Affects: []root.Affected{{Namespace: "shop", Object: "StatefulSet/web", Pods: 1}},
	}
	told := tenant.Disclose("shop", []*root.Root{theirs}, nil)
	require.True(t, told[0].Withheld)
	seen := OfNamespace(found, report, told.Explain(report.Due), func(triage.Group) bool { return true }).Sightings
	require.Len(t, seen, 1)
	require.Equal(t, Details{Message: "it has no replicas", Fix: "scale it up", Certainty: "Likely", Command: "podsteward why statefulset/web -n shop"}, seen[0].Details)
	require.Equal(t, "2 pods of StatefulSet/web in shop", seen[0].Whom())
	require.True(t, seen[0].Aftermath)
}
