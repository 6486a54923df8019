package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/kube"
)

// A process runs until stop is called or its benchmark ends.
type process struct {
	*exec.Cmd
	stop func()
}

func command(b *testing.B, kubeconfig, program string, args ...string) process {
	ctx, cancel := context.WithCancel(b.Context())
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // The benchmarks name the programs.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
	// An operator that is told to stop gives up its lease.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	p := process{cmd, func() { cancel(); _ = cmd.Wait() }}
	b.Cleanup(p.stop)
	return p
}

// highWater returns the most that has been resident, in MiB, the program's own pages included. It is 0 once the
// process has ended.
func highWater(p *os.Process) float64 { return memoryOf(p, "VmHWM") }

func (p process) memory(field string) float64 { return memoryOf(p.Process, field) }

// cpu returns what a process has used so far.
func (p process) cpu(b *testing.B) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Process.Pid))
	require.NoError(b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	// These are in hundredths of a second.
	var user, system int64
	_, err = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:13], " "), &user, &system)
	require.NoError(b, err)
	return time.Duration(user+system) * 10 * time.Millisecond
}

func memoryOf(p *os.Process, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes / 1024
}

func (p process) peak(b *testing.B) float64 {
	peak := highWater(p.Process)
	require.NotZero(b, peak, "%s has ended", p.Path)
	return peak
}

// startBaseline returns the line that it prints when it is ready.
func startBaseline(b *testing.B, args ...string) (process, []byte) {
	p := command(b, cluster.Kubeconfig, baseline, args...)
	stdout, err := p.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, p.Start())
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	require.NoError(b, err)
	return p, line
}

// startOperator runs the leader, and returns once it has judged every pod of the fleet.
func startOperator(b *testing.B, flags ...string) process {
	p := startReplica(b, addresses, "log", flags...)
	await(b, func(t *assert.CollectT) {
		require.GreaterOrEqual(t, metric(t, "podsteward_preset_pods", `preset="fleet"`, `state="current"`), float64(fleet.size))
	})
	return p
}

// startReplica runs one as the chart's Deployment says, and returns once it is ready.
func startReplica(b *testing.B, addresses kube.Addresses, logName string, flags ...string) process {
	var deployment appsv1.Deployment
	require.NoError(b, cluster.Get(b.Context(), client.ObjectKey{Namespace: "podsteward", Name: "podsteward"}, &deployment))
	container := deployment.Spec.Template.Spec.Containers[0]
	p := command(b, operatorKubeconfig, binary, slices.Concat(container.Args, addresses.Flags(), flags)...)
	for _, v := range container.Env {
		if v.ValueFrom != nil && v.ValueFrom.ResourceFieldRef != nil {
			v.Value = fmt.Sprint(container.Resources.Limits.Memory().Value())
		}
		p.Env = append(p.Env, v.Name+"="+v.Value)
	}
	log, err := os.Create(resultFile(b, logName))
	require.NoError(b, err)
	p.Stderr = log
	require.NoError(b, p.Start())
	require.NoError(b, log.Close())
	await(b, func(t *assert.CollectT) {
		status, _ := kube.HTTPGet(b.Context(), t, "http://"+addresses.Health+"/readyz")
		require.Equal(t, http.StatusOK, status)
	})
	return p
}

// await is slower than kube.Eventually, so as not to be a load itself, and more patient.
func await(b *testing.B, assertions func(*assert.CollectT)) {
	b.Helper()
	require.EventuallyWithT(b, assertions, 5*time.Minute, 250*time.Millisecond)
}

func metric(t require.TestingT, name string, labels ...string) float64 {
	_, page := kube.HTTPGet(context.Background(), t, "http://"+addresses.Metrics+"/metrics")
	return kube.SumOf(t, page, name, labels...)
}

// awaitQuiet returns once the operator has caught up: it has used less than a twentieth of a core for two seconds.
func awaitQuiet(b *testing.B) {
	await(b, func(t *assert.CollectT) {
		before := metric(t, "process_cpu_seconds_total")
		time.Sleep(2 * time.Second)
		require.Less(t, metric(t, "process_cpu_seconds_total")-before, 0.1)
	})
}

func resultFile(b *testing.B, extension string) string {
	return filepath.Join(results, strings.ReplaceAll(strings.TrimPrefix(b.Name(), "Benchmark"), "/", "-")+"."+extension)
}

// profile saves one of the operator's, for go tool pprof.
func profile(b *testing.B, kind, query string) {
	_, content := kube.HTTPGet(context.WithoutCancel(b.Context()), b, "http://"+addresses.Profiles+"/debug/pprof/"+kind+"?"+query)
	require.NoError(b, os.WriteFile(resultFile(b, kind), []byte(content), 0o600))
}

// profileCPU saves the next ten seconds of the operator and of the API server. done says whether they are over.
func profileCPU(b *testing.B) (done func() bool) {
	const query = "seconds=10"
	end := time.Now().Add(10 * time.Second)
	var wg sync.WaitGroup
	wg.Go(func() { profile(b, "profile", query) })
	wg.Go(func() {
		content, err := cluster.Try("kubectl", "get", "--raw", "/debug/pprof/profile?"+query)
		assert.NoError(b, errors.Join(err, os.WriteFile(resultFile(b, "apiserver.profile"), []byte(content), 0o600)))
	})
	b.Cleanup(wg.Wait)
	b.ReportMetric(0, "ns/op")
	return func() bool { return time.Now().After(end) }
}
