package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/kube"
)

const (
	// Kubernetes' default deadline of ten minutes would make this take as long.
	benchDeadline = 90
	benchTimeout  = "--timeout=2m"
	promised      = 45 * time.Second
)

// TestWaitBesideKubectlAndHelm has the three follow the same rollouts, and prints the table of docs/wait.md.
func TestWaitBesideKubectlAndHelm(t *testing.T) {
	if os.Getenv("PODSTEWARD_BENCH") == "" {
		t.Skip("run make bench-wait")
	}
	registry := newRegistry(t, slowness)
	// A kubelet pulls one image at a time, so the slow pull must not meet the image that does not exist.
	slow := append(slowTrials(), trial{name: "a slow pull", image: registry + "/slow:1", container: serves})
	for _, group := range []struct {
		trials []trial
		good   bool
	}{{badTrials(registry), false}, {slow, true}} {
		var rows sync.Map
		together(t, group.trials, func(t *testing.T, tr trial) {
			began, endings := race(t, tr)
			cells := []string{tr.name}
			for _, v := range endings {
				cells = append(cells, fmt.Sprintf("%.0f s%s", v.at.Sub(began).Seconds(), map[bool]string{true: ", **wrong**"}[group.good != (v.status == 0)]))
			}
			rows.Store(tr.name, "| "+strings.Join(cells, " | ")+" |")
			t.Logf("kubectl: %s\nhelm: %s", endings[1].output, endings[2].output)
			endings[0].require(t, map[bool]int{false: 1}[group.good], tr.says...)
			if !group.good && !tr.deadline {
				require.Less(t, endings[0].at.Sub(began), promised)
			}
		})
		fmt.Println("| Rollout | `podsteward wait` | `kubectl rollout status` | `helm --wait` |\n|---|---|---|---|")
		for _, tr := range group.trials {
			row, _ := rows.Load(tr.name)
			fmt.Println(row)
		}
	}
}

// race counts from when Helm has applied the Deployment, which is when a pipeline would start the other two.
func race(t *testing.T, tr trial) (began time.Time, endings [3]ending) {
	ns := cluster.NewNamespace(t)
	ns.Run(t, "helm", "install", "shop", chartOf(t, firstRevision), "--wait", "--namespace", ns.Name)
	helm := start(ns, "helm", "upgrade", "shop", chartOf(t, tr.release(benchDeadline)...), "--wait", benchTimeout)
	kube.Eventually(t, func(c *assert.CollectT) {
		var web appsv1.Deployment
		require.NoError(c, ns.Get(t.Context(), client.ObjectKey{Namespace: ns.Name, Name: "web"}, &web))
		require.EqualValues(c, benchDeadline, *web.Spec.ProgressDeadlineSeconds)
	})
	began = time.Now()
	ours, kubectl := start(ns, kube.Podsteward, "wait", "--release=shop", benchTimeout), start(ns, "kubectl", "rollout", "status", "deploy/web", benchTimeout)
	tr.meanwhile(t, ns)
	return began, [3]ending{ours(), kubectl(), helm()}
}
