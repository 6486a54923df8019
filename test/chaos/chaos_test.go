// Package chaos runs all jobs on the local cluster while it breaks things, and has an observer judge what happens.
// docs/reliability.md has the method and the counts. Run it with make chaos.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

var (
	seed        = flag.Uint64("seed", 1, "the seed of the faults and the load")
	duration    = flag.Duration("duration", 0, "how long to go on with faults; each happens at least once")
	overlapping = flag.Int("faults", 0, "how many faults to cause, several at a time, in place of -duration")
	broken      = flag.String("broken", "", "the invariants whose safeguards were taken out of the image, with commas")
)

// patience is only there to end a run that has failed, as one without its safeguards is meant to.
func patience() time.Duration {
	if *broken != "" {
		return 40 * time.Second
	}
	return 5 * time.Minute
}

const (
	namespace, exempt = "chaos", "chaos-exempt"
	controlPlane      = "10.88.0.1"
	// etcd is on the loopback of the cluster's own network.
	etcd backstage.Store = "http://127.0.0.1:2379"
)

var (
	cluster *kube.Cluster
	// released is the source of the last release, if the run is to start with that and upgrade it under load.
	released = os.Getenv("PODSTEWARD_RELEASED")
)

func TestMain(m *testing.M) {
	if os.Getenv("PODSTEWARD_E2E") == "" {
		os.Exit(kube.Skip("the chaos test", "it needs the local cluster; run make chaos"))
	}
	log.SetLogger(logr.Discard())
	var err error
	if cluster, err = kube.Connect(os.Getenv("KUBECONFIG")); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// random gives each actor a sequence of its own, which the timing of the others does not disturb.
func random(actor int) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, uint64(actor))) //nolint:gosec // It is meant to repeat.
}

// pause sleeps for between so many seconds, and reports whether to go on.
func pause(ctx context.Context, r *rand.Rand, least, most float64) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Duration((least + r.Float64()*(most-least)) * float64(time.Second))):
		return true
	}
}

func TestChaos(t *testing.T) {
	t.Logf("seed %d", *seed)
	inbox, err := kube.NewInbox(t.Context(), controlPlane)
	require.NoError(t, err)
	workingTree := []string{kube.Chart, "--set=notify.resolveAfter=5s,notify.webhook.url=" + inbox.URL + "/notices", "--set=leaseDuration=" + lease().String()}
	if released == "" {
		install(t, workingTree...)
	} else {
		install(t, filepath.Join(released, "charts", "podsteward"), "--set=image.tag=released")
	}
	o := observe(t)
	cluster.Run(t, "kubectl", "apply", "--filename=testdata/presets.yaml")
	cluster.Run(t, "kubectl", "wait", "podpresets,clusterpodpresets", "--all", "--namespace", namespace, "--for=condition=Ready", "--timeout=2m")
	cluster.Run(t, "helm", "install", "stage", "testdata/stage", "--namespace", namespace)
	var l *load
	if released != "" {
		l = startLoad(t, o)
		pause(t.Context(), random(-1), 30, 60)
		install(t, workingTree...)
		// Helm is done while the last release still leads, and that holds no StatefulSet.
		cluster.AwaitDoctor(t)
		t.Logf("%s upgraded", time.Now().Format(time.TimeOnly))
	}
	d := &deployer{observer: o, manifest: releaseManifest}
	d.deploy(t, "0")
	p := newPipeline(t, o)
	startReloads(t, o)
	startFleet(t, o)
	if l == nil {
		settle(t, o)
		failOnce(t)
	}
	before := measure(t)
	d.deploy(t, "fails-in-post-0")
	p.begin(t.Context(), "crashes-0")
	require.NoError(t, breakFleet(t.Context(), o, 0))
	require.NoError(t, changeSetting(t.Context(), observer.ReloadKey, 0))
	awaitLastingIncident(t, inbox)

	if l == nil {
		l = startLoad(t, o)
	}
	l.addTheRest(o, d, p)
	counts := injectFaults(t)
	l.stop()

	ended := time.Now()
	d.finish(t)
	d.deploy(t, "last")
	endWell(t)
	p.finish(t)
	// A release that was reverted would go on counting as stuck.
	p.begin(t.Context(), "last")
	p.finish(t)
	counts["halts lifted"] = settle(t, o)
	t.Logf("converged in %s", time.Since(ended).Round(time.Second))
	awaitFootprint(t, before)
	cluster.Run(t, "kubectl", "delete", "checks,deployments,statefulsets,replicasets,jobs", "--all", "--namespace", namespace, "--wait=false")
	cluster.Run(t, "kubectl", "delete", "replicasets", "--all", "--namespace", exempt, "--wait=false")
	assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.Empty(c, o.Remains()) }, patience(), time.Second, "not all went with its owner")

	requests, err := backstage.Requests(filepath.Join(filepath.Dir(cluster.Kubeconfig), "audit.log"))
	require.NoError(t, err)
	var notices []observer.Notice
	for _, n := range inbox.Notices(namespace, observer.FleetNamespace, observer.ReloadNamespace, "") {
		notices = append(notices, observer.Notice{ID: n.ID, Status: string(n.Status), Incident: n.Incident.ID, Object: n.Incident.Object})
	}
	violations, judged := o.Verdict(requests, notices...)
	maps.Copy(counts, judged)
	counts["violations"] = len(violations)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d %s", counts[name], name)
	}
	for _, v := range violations {
		t.Errorf("violation of %s: %s", v.Invariant, v.Detail)
	}
	for name := range strings.FieldsFuncSeq(*broken, func(r rune) bool { return r == ',' }) {
		if slices.ContainsFunc(violations, func(v observer.Violation) bool { return v.Invariant == name }) {
			t.Logf("the observer caught the missing safeguard for %s", name)
		} else {
			t.Errorf("the observer MISSED the missing safeguard for %s", name)
		}
	}
	for _, name := range []string{
		"ready pods repaired", "required pods refused", "hook steps failed", "pods that waited for a pre hook", "reports acknowledged", "finished pods removed",
		"manifests applied", "reverts that ended on the good revision", "approvals recorded", "stuck rollouts reverted", "verdicts of wait",
		"staged rollouts halted", "pods with content that crashes", "reloads", "faulty references refused", "sound references admitted", "notices of the lasting incident",
	} {
		assert.NotZero(t, counts[name], "the run shows nothing of: %s", name)
	}
}

// install loosens the limits, so that more happens in the time.
func install(t *testing.T, chartAndFlags ...string) {
	cluster.Run(t, "helm", append([]string{
		"upgrade", "--install", "--namespace=podsteward", "--create-namespace", "--reset-values", "--wait",
		"--set=exemptNamespaces={" + exempt + "},certificateLifetime=2m,diagnosis.stuckFor=5s,repair.settleFor=1s,repair.ownerInterval=2s,repair.podsPerMinute=60",
		"--set=repair.concurrentRollouts=8,ownerGuard.refuse=true", "podsteward",
	}, chartAndFlags...)...)
}

// awaitLastingIncident waits until that has been told. It is stored before that, so no leader has an excuse to open it again.
func awaitLastingIncident(t *testing.T, inbox *kube.Inbox) {
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Contains(c, strings.Join(inbox.Told(namespace), "\n"), observer.StuckForGood)
	})
}

func observe(t *testing.T) *observer.Observer {
	o, ready, done := observer.New(namespace, exempt), make(chan struct{}), make(chan struct{})
	o.OnViolation = func(v observer.Violation) {
		t.Logf("%s broken: %s: %s", time.Now().Format("15:04:05.000"), v.Invariant, v.Detail)
	}
	go func() {
		defer close(done)
		if err := etcd.Follow(t.Context(), "/registry/", func() { close(ready) }, o.See); t.Context().Err() == nil {
			t.Error("the observer has gone blind: ", err)
		}
	}()
	t.Cleanup(func() { <-done })
	select {
	case <-ready:
	case <-done:
		t.FailNow()
	}
	return o
}
