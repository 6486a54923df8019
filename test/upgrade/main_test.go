// Package upgrade installs the last release on the local cluster, puts each job in mid-flight, and upgrades it to the
// working tree. It knows podsteward only as a user does, so it imports nothing from internal.
package upgrade

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/test/kube"
)

var cluster *kube.Cluster

func TestMain(m *testing.M) {
	os.Exit(kube.RunOnLocalCluster(m, "upgrade", func(local *kube.Cluster) error { cluster = local; return nil }))
}

// A scenario puts a job in mid-flight under the release, calls upgrade, and shows that the job goes on.
//
// upgrade returns when the new leader has reconciled everything. It fails the scenario if anything in the given
// namespaces has changed by then, so they must be at rest.
type scenario func(t *testing.T, upgrade func(unchanged ...*kube.Namespace))

// TestUpgrade runs all scenarios at once, around one helm upgrade.
func TestUpgrade(t *testing.T) {
	installRelease(t)

	var before, after *snapshot
	var settingUp, running sync.WaitGroup
	upgraded := make(chan struct{})
	defer running.Wait()
	defer close(upgraded)

	// With t.Parallel, the flag -test.parallel would keep some from starting while the others wait for them.
	start := func(name string, run scenario) {
		settingUp.Add(1)
		ready := sync.OnceFunc(settingUp.Done)
		running.Go(func() {
			defer ready()
			t.Run(name, func(t *testing.T) {
				run(t, func(unchanged ...*kube.Namespace) {
					t.Helper()
					ready()
					<-upgraded
					if after == nil {
						t.Skip("the upgrade failed")
					}
					for _, ns := range unchanged {
						requireUnchanged(t, ns.Name, before, after)
					}
				})
			})
		})
	}

	// This one stops the operator for a while, so it is set up alone.
	start("a halted repair stays halted, and resumes", haltedRepair)
	settingUp.Wait()
	for name, run := range map[string]scenario{
		"injected pods stay, and a changed preset is rolled out":  injectedPods,
		"a new pod gets what it got before":                       sameInjection,
		"a repair's rollout is not started again, and completes":  repairRollout,
		"a running pre step finishes":                             runningStep("pre", kube.NoSurge),
		"a running mid step finishes":                             runningStep("mid", kube.Recreate),
		"a running post step finishes":                            runningStep("post", kube.Rolling),
		"a failed rollout stays held, and can be retried":         failedRollout,
		"a reverted template stays held if it is applied again":   revertedRollout,
		"a finished rollout is left alone, and the next one runs": finishedRollout,
		"a check keeps its history, and its run reports":          checkWithHistory,
		"a scheduled probe goes on from the new image":            scheduledProbe,
		"a stuck pod stays reported, and clears":                  stuckPod,
		"a retention keeps its count, and goes on removing":       retention,
		"the owner guard goes on warning":                         ownerGuard,
	} {
		start(name, run)
	}
	t.Run("reusing the release's values loses no new default", testReusedValues)
	settingUp.Wait()

	awaitReconciled(t)
	before = takeSnapshot(t)
	upgradeToWorkingTree(t)
	awaitReconciled(t)
	after = takeSnapshot(t)
	assertKept(t, metav1.NamespaceNone, before, after)
}

// With --reuse-values, Helm takes the old chart's defaults instead of the new one's. A template that reads a new value
// gets nothing, unless it has a default of its own.
func testReusedValues(t *testing.T) {
	render := func(args ...string) string {
		return decode[struct{ Manifest string }](t, helmUpgrade(t, kube.Chart, append(args, "--dry-run=server", "--output=json")...)).Manifest
	}
	withNewDefaults := render("--reset-values", "--values", filepath.Join(releasedChart(), "values.yaml"))
	require.Contains(t, withNewDefaults, "kind: Deployment")
	require.Equal(t, withNewDefaults, render("--reuse-values", "--set=image.tag="))
}
