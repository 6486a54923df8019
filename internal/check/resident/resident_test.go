package resident

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

var (
	noon = time.Date(2030, 7, 1, 12, 0, 0, 0, time.UTC)
	site = check.Site{ProbeImage: "podsteward:2"}
)

func resident(t *testing.T, name, probe string) *v1.SyntheticCheck {
	t.Helper()
	c := &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1, CreationTimestamp: metav1.NewTime(noon)}}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`{runner: Resident, interval: 5s, probe: {`+probe+`}}`), &c.Spec))
	return c
}

func TestChecksShareARunnerOnlyWithTheSameRights(t *testing.T) {
	key := func(probe string) string { return Key(resident(t, "c", probe)) }
	header := func(secret, key string) string {
		return `http: {headers: [{name: A, valueFrom: {secretKeyRef: {name: ` + secret + `, key: ` + key + `}}}]}`
	}
	require.Equal(t, key(`dns: {}`), key(`tcp: {address: "a:1"}, serviceAccountName: default, labels: {}`))
	require.Equal(t, key(header("a", "one")), key(`http: {basicAuth: {secretName: a}}`))
	seen := map[string]bool{}
	for _, probe := range []string{`dns: {}`, header("a", "k"), header("b", "k"), `serviceAccountName: a`, `labels: {a: b}`, `nodeSelector: {a: b}`, `tolerations: [{key: a}]`} {
		require.False(t, seen[key(probe)], probe)
		seen[key(probe)] = true
	}
}

func TestDecide(t *testing.T) {
	a, b := resident(t, "a", `dns: {}`), resident(t, "b", `dns: {}`)
	pod := func(number int, status string, changes ...func(*corev1.Pod)) corev1.Pod {
		p := Pod(a, "k", Plan{Create: "r-" + strconv.Itoa(number), Owners: owners([]v1.SyntheticCheck{*a})}, site, "uuid")
		p.CreationTimestamp, p.Spec.NodeName, p.Spec.RestartPolicy = metav1.NewTime(noon), "node", corev1.RestartPolicyAlways
		require.NoError(t, yaml.UnmarshalStrict([]byte(status), &p.Status))
		for _, change := range changes {
			change(p)
		}
		return *p
	}
	const (
		running = `{phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: probe, ready: true, state: {running: {}}}]}`
		noImage = `{phase: Pending, containerStatuses: [{name: probe, state: {waiting: {reason: ErrImagePull, message: not found}}}]}`
		evicted = `{phase: Failed, reason: Evicted}`
	)
	leaving := func(p *corev1.Pod) { p.DeletionTimestamp = &p.CreationTimestamp }
	both := []v1.SyntheticCheck{*b, *a}
	for name, test := range map[string]struct {
		checks []v1.SyntheticCheck
		pods   []corev1.Pod
		age    time.Duration
		want   string
	}{
		"the first check":          {both, nil, 0, "create 1"},
		"it works":                 {both, []corev1.Pod{pod(1, running)}, time.Hour, "keep 1 working"},
		"the last check has gone":  {nil, []corev1.Pod{pod(1, running)}, 0, "remove 1"},
		"a drain":                  {both, []corev1.Pod{pod(1, running, leaving)}, 0, "create 2"},
		"two at once":              {both, []corev1.Pod{pod(9, running), pod(10, running)}, 0, "remove 9 keep 10 working"},
		"an upgrade":               {both, []corev1.Pod{pod(1, running, func(p *corev1.Pod) { p.Annotations[siteAnnotation] = "old" })}, 0, "remove 1 create 2"},
		"somebody's copy":          {nil, []corev1.Pod{pod(1, running, func(p *corev1.Pod) { p.OwnerReferences = nil })}, 0, ""},
		"a fault that is new":      {both, []corev1.Pod{pod(1, noImage)}, 5 * time.Second, "keep 1"},
		"a fault that lasts":       {both, []corev1.Pod{pod(1, noImage)}, time.Minute, "keep 1 ImageNotFound"},
		"it is made anew at times": {both, []corev1.Pod{pod(1, noImage)}, retryAfter, "remove 1 create 2 ImageNotFound"},
		"turned down at once":      {both, []corev1.Pod{pod(1, evicted)}, time.Second, "keep 1 Evicted"},
		"evicted":                  {both, []corev1.Pod{pod(1, evicted)}, time.Minute, "remove 1 create 2 Evicted"},
	} {
		plan := Decide(Group{Key: "k", Checks: test.checks, Pods: test.pods}, site, noon.Add(test.age))
		var words []string
		for _, p := range plan.Remove {
			words = append(words, "remove", p.Name[2:])
		}
		if plan.Keep != nil {
			words = append(words, "keep", plan.Keep.Name[2:])
		}
		if plan.Create != "" {
			words = append(words, "create", strings.TrimPrefix(plan.Create, "podsteward-runner-k-"))
		}
		if plan.Fault != nil {
			words = append(words, string(plan.Fault.Cause))
		}
		if plan.Working {
			words = append(words, "working")
		}
		require.Equal(t, test.want, strings.Join(words, " "), name)
	}
	refs := Decide(Group{Checks: both}, site, noon).Owners
	require.Equal(t, []any{"a", new(true), "b", (*bool)(nil)}, []any{refs[0].Name, refs[0].Controller, refs[1].Name, refs[1].Controller})
}

func report(c *v1.SyntheticCheck, seconds ...int) Report {
	r := Report{Name: c.Name, UID: c.UID}
	for _, s := range seconds {
		r.Runs = append(r.Runs, Run{Start: metav1.NewMicroTime(noon.Add(time.Duration(s) * time.Second))})
	}
	return r
}

func TestARunIsRecordedOnceAndOnlyFromItsRunner(t *testing.T) {
	c, now := resident(t, "c", `dns: {}`), noon.Add(time.Minute)
	from := Sender{Key: Key(c)}
	Record(c, from, report(c, 0, 5), now)
	Record(c, from, report(c, 0, 5, 10), now)
	Record(c, from, report(c, 3600), now)
	Record(c, Sender{Key: "other"}, report(c, 15), now)
	Record(c, from, report(resident(t, "earlier", ``), 15), now)
	require.EqualValues(t, 3, c.Status.Successes.Total)
	require.Equal(t, noon.Add(10*time.Second), c.Status.Runs[0].StartTime.Time)
}

func TestOnlyARequestedRunAnswersARequest(t *testing.T) {
	c := resident(t, "c", `dns: {}`)
	from, revision := Sender{Key: Key(c)}, OrdersFor([]v1.SyntheticCheck{*c}, "", noon).Revision
	Record(c, from, report(c, 0), noon)
	require.Empty(t, OrdersFor([]v1.SyntheticCheck{*c}, revision, noon).Assignments, "a result changes no orders")

	c.Annotations = map[string]string{v1.RunRequestAnnotation: "now"}
	require.Equal(t, "now", OrdersFor([]v1.SyntheticCheck{*c}, revision, noon).Assignments[0].Request)
	late := report(c, 5, 10, 11, 16)
	late.Runs[0].Request, late.Runs[2].Request = "earlier", "now"
	Record(c, from, Report{UID: c.UID, Runs: late.Runs[:2]}, noon)
	require.Nil(t, check.Answer(c, 1))
	Record(c, from, late, noon)
	require.EqualValues(t, 4, check.Answer(c, 1).Number)
	require.Nil(t, check.Answer(c, 4))
}

func TestAStaleCheckNeverPasses(t *testing.T) {
	c := resident(t, "c", `dns: {}`)
	state := func(now time.Time) string {
		s := check.Summarize(c, now)
		return string(s.Healthy) + " " + strconv.FormatBool(s.Stale)
	}
	Record(c, Sender{Key: Key(c)}, report(c, 0), noon)
	require.Equal(t, "True false", state(noon.Add(Heartbeat+check.NetworkTimeout)))
	later := noon.Add(3 * time.Minute)
	require.Equal(t, "Unknown true", state(later), "with the operator down")
	check.Plan(c, false, later)
	require.Equal(t, metav1.ConditionUnknown, check.Healthy(c).Status)
	c.Generation++
	check.Plan(c, false, later)
	require.Equal(t, "Unknown true", state(later), "an edit is no result")

	Record(c, Sender{Key: Key(c)}, report(c, 180), later)
	require.Equal(t, "True false", state(later))
	SetFault(c, &v1.RunnerFault{Reason: "OutOfMemory"}, later)
	require.Equal(t, "Unknown true", state(later))
	require.Equal(t, metav1.ConditionUnknown, check.Healthy(c).Status)

	c.Generation, c.Spec.Suspend = c.Generation+1, true
	check.Plan(c, false, later)
	require.Equal(t, "True false", state(later), "nothing is due, so the last verdict stands")
}
