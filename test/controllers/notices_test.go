package controllers

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/query"
	"github.com/podsteward/podsteward/internal/query/why"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	isReady = `phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: null`
	// Without the condition, the scheduler would soon be the root.
	scheduledWithNoImage = noImage + `, conditions: [{type: PodScheduled, status: "True"}]`
)

func newInbox(t *testing.T) *kube.Inbox {
	inbox, err := kube.NewInbox(t.Context(), "127.0.0.1")
	require.NoError(t, err)
	return inbox
}

func startAlertmanager(t *testing.T, inbox *kube.Inbox, replica string) (url string) {
	kube.NeedAlertmanager(t)
	free, err := kube.FreeAddresses()
	require.NoError(t, err)
	stop, err := inbox.StartAlertmanager(free.Metrics, replica)
	require.NoError(t, err)
	t.Cleanup(stop)
	return "http://" + free.Metrics
}

func operatorMetric(t *testing.T, c require.TestingT, name string, labels ...string) float64 {
	_, page := kube.HTTPGet(t.Context(), c, "http://"+addresses.Metrics+"/metrics")
	return kube.SumOf(c, page, name, labels...)
}

func TestThreeHundredPodsThatFailForOneDatabaseAreOneNoticeForItsTeam(t *testing.T) {
	inbox, data := newInbox(t), cluster.NewNamespace(t)
	flags := []string{
		"--stuck-for=0s", "--notify-resolve-after=2s", "--notify-webhook-url=" + inbox.URL + "/notices",
		"--notify-alertmanager-url=" + startAlertmanager(t, inbox, "a") + "," + startAlertmanager(t, inbox, "b"),
	}
	cluster.Run(t, "kubectl", "label", "namespace", data.Name, "team=storage")
	serviceFor(data, "db")
	db := newApp(t, data, "StatefulSet", "db").addPod(scheduledWithNoImage)
	all, callers := []string{data.Name}, []*kube.Reply{}
	for range 3 {
		ns := cluster.NewNamespace(t)
		all = append(all, ns.Name)
		for i := range 5 {
			a := newApp(t, ns, "Deployment", fmt.Sprint("app-", i))
			for range 20 {
				pod := ns.Apply(podManifest(ownedBy(a.owner), `env: [{name: DATABASE_URL, value: "postgres://db.`+data.Name+`.svc:5432/app"}]`))
				setStatus(t, pod, strings.Replace(crashing, "name: app", "name: app, restartCount: 3", 1))
				callers = append(callers, pod)
			}
		}
	}
	const fired, resolved = "firing ImageMissing StatefulSet/db", "resolved ImageMissing StatefulSet/db"
	stop := startOperator(t, flags...)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{fired}, inbox.Told(all...))
		require.Equal(c, []string{"a/storage firing ImageMissing", "b/storage firing ImageMissing"}, inbox.Routed(all...))
		require.EqualValues(c, 1, operatorMetric(t, c, "podsteward_incident", `incident_namespace="`+data.Name+`"`, `team="storage"`, `workload="StatefulSet/db"`, `severity="critical"`))
	})
	require.Contains(t, inbox.Alerts(all...)[0].Annotations["fix"], "push app")

	// The next leader finds the database back, and its callers waiting for their restart.
	kube.Eventually(t, func(c *assert.CollectT) {
		o, err := query.Glance(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster, Namespace: data.Name}, Clock: clock.RealClock{}})
		require.NoError(c, err)
		require.Len(c, o.Operator.Incidents, 1)
		require.Len(c, o.Operator.Incidents[0].Affects, 16)
	})
	stop()
	setStatus(t, db, isReady)
	startOperator(t, flags...)
	for _, namespace := range all[1:] {
		cluster.In(t, namespace).AwaitEvent("Deployment/app-0", "PodStuck", "Root: ApplicationCrash")
	}
	for _, pod := range callers {
		require.Equal(t, []string{fired}, inbox.Told(all...))
		setStatus(t, pod, isReady)
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{fired, resolved}, inbox.Told(all...))
		require.Equal(c, []string{"a/storage firing ImageMissing", "a/storage resolved ImageMissing", "b/storage firing ImageMissing", "b/storage resolved ImageMissing"}, inbox.Routed(all...))
	})
	require.Contains(t, inbox.Notices(all...)[1].Text, "301 pods of 16 workloads")
}

func TestAReceiverThatFailsLosesNothingAndHoldsUpNoOther(t *testing.T) {
	inbox, ns, secret := newInbox(t), cluster.NewNamespace(t), t.TempDir()
	flags := []string{"--stuck-for=0s", "--notify-resolve-after=1s", "--notify-webhook-dir=" + secret, "--notify-alertmanager-url=" + startAlertmanager(t, inbox, "a")}
	failure := func(c require.TestingT) (message string) {
		o, err := query.Glance(t.Context(), why.Question{Scope: evidence.Scope{Reader: cluster, Namespace: ns.Name}, Clock: clock.RealClock{}})
		require.NoError(c, err)
		for _, p := range o.Problems() {
			if p.Subject == "Receiver/webhook" {
				return p.Message
			}
		}
		return ""
	}
	stop := startOperator(t, flags...)
	pod := newApp(t, ns, "Deployment", "web").addPod(scheduledWithNoImage)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{"a/platform firing ImageMissing"}, inbox.Routed(ns.Name))
		require.Contains(c, failure(c), "lacks the key url")
		require.Zero(c, operatorMetric(t, c, "podsteward_notice_receiver_up", `receiver="webhook"`))
		require.NotZero(c, operatorMetric(t, c, "podsteward_notices_waiting", `receiver="webhook"`))
	})
	setStatus(t, pod, isReady)
	kube.Eventually(t, func(c *assert.CollectT) { require.Len(c, inbox.Routed(ns.Name), 2) })
	stop()

	// The next leader has both notices, and the one after it keeps to the pause that the receiver has asked for.
	const pause = 5 * time.Second
	var refusedAt atomic.Pointer[time.Time]
	inbox.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if first := refusedAt.CompareAndSwap(nil, new(time.Now())); !first {
			assert.GreaterOrEqual(t, time.Since(*refusedAt.Load()), pause)
			return false
		}
		w.Header().Set("Retry-After", fmt.Sprint(pause.Seconds()))
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	require.NoError(t, os.WriteFile(filepath.Join(secret, "url"), []byte(inbox.URL+"/notices\n"), 0o600))
	stop = startOperator(t, flags...)
	kube.Eventually(t, func(c *assert.CollectT) { require.NotNil(c, refusedAt.Load()) })
	stop()
	startOperator(t, flags...)
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{"firing ImageMissing Deployment/web", "resolved ImageMissing Deployment/web"}, inbox.Told(ns.Name))
		require.Empty(c, failure(c))
	})
}

func TestAFailingCheckIsToldUnlessItIsSilenced(t *testing.T) {
	inbox, ns := newInbox(t), cluster.NewNamespace(t)
	startOperator(t, "--notify-webhook-url="+inbox.URL+"/notices")
	const silence = `silence: {until: "2099-01-01T00:00:00Z"}, `
	ns.Apply(kube.Manifest("SyntheticCheck", "quiet", "interval: 1h, "+silence+checker))
	exit(t, ns.AwaitChecker("quiet", 1), 1)
	ns.AwaitRun("quiet", 1)
	loud := ns.Apply(kube.Manifest("SyntheticCheck", "loud, labels: {team: cart}", "interval: 1h, "+checker))
	exit(t, ns.AwaitChecker("loud", 1), 1)
	kube.Eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, inbox.Told(ns.Name)) })
	require.Equal(t, map[string]string{"team": "cart"}, inbox.Notices(ns.Name)[0].Incident.Labels)
	patch(t, loud, "spec: {"+silence+"}")
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, []string{"firing CheckFailing SyntheticCheck/loud", "silenced CheckFailing SyntheticCheck/loud"}, inbox.Told(ns.Name))
	})
}
