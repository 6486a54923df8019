package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const residentChecks = 500

// targets notes when each prober's requests arrive. The first part of the path names the prober.
type targets struct {
	*httptest.Server
	mu      sync.Mutex
	arrived map[string][]time.Time
}

func (t *targets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now, prober := time.Now(), strings.Split(r.URL.Path, "/")[1]
	t.mu.Lock()
	t.arrived[prober] = append(t.arrived[prober], now)
	t.mu.Unlock()
	_, _ = io.WriteString(w, `{"status": "ok"}`)
}

func (t *targets) url(prober string, i int) string { return fmt.Sprintf("%s/%s/%d", t.URL, prober, i) }

func (t *targets) since(prober string, start time.Time) []time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.arrived[prober]), start.After)
}

func residents(b *testing.B) {
	t := &targets{arrived: map[string][]time.Time{}}
	t.Server = httptest.NewServer(t)
	defer t.Close()
	b.Run("steady", func(b *testing.B) { steady(b, t) })
	b.Run("same-second", func(b *testing.B) { sameSecond(b, t) })
}

// steady has both probe the same targets every ten seconds, at the same time. Their times are spread evenly, as
// Prometheus does it.
func steady(b *testing.B, t *targets) {
	const interval, length = 10 * time.Second, 3 * time.Minute
	exporter, scrape := startBlackbox(b)
	runner := startRunner(b, "steady", t, v1.SyntheticCheckSpec{Interval: &metav1.Duration{Duration: interval}}, interval)
	var scrapes sync.WaitGroup
	defer scrapes.Wait()
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	scrapes.Go(func() {
		for i, tick := 0, time.Tick(interval/residentChecks); ctx.Err() == nil; i++ {
			<-tick
			scrapes.Go(func() { scrape(t.url("blackbox-steady", i%residentChecks)) })
		}
	})
	time.Sleep(2 * interval)

	start, probers := time.Now(), map[string]process{"steady": runner, "blackbox-steady": exporter}
	before := map[string]time.Duration{"steady": runner.cpu(b), "blackbox-steady": exporter.cpu(b)}
	time.Sleep(length)
	for prober, p := range probers {
		probes, prefix := len(t.since(prober, start)), strings.TrimSuffix(prober, "steady")
		require.InEpsilon(b, residentChecks*int(length/interval), probes, 0.01)
		report(b, float64((p.cpu(b)-before[prober]).Microseconds())/float64(probes), prefix+"CPU-µs/probe")
		report(b, p.peak(b), prefix+"peak-MiB")
		report(b, p.memory("RssAnon"), prefix+"own-MiB")
	}
	report(b, float64(runner.cpu(b)-before["steady"])/float64(exporter.cpu(b)-before["blackbox-steady"]), "CPU-of-exporter")
	report(b, runner.peak(b)/exporter.peak(b), "peak-of-exporter")
	writes := 0
	for _, r := range requestsSince(b, start) {
		if r.Writes() && r.Received.Before(start.Add(length)) {
			writes++
		}
	}
	report(b, float64(writes)/residentChecks/length.Minutes(), "writes/check/minute")
}

// sameSecond has all checks due at the full minute, and asks the exporter for the same targets half a minute later.
func sameSecond(b *testing.B, t *targets) {
	const rounds = 3
	exporter, scrape := startBlackbox(b)
	runner := startRunner(b, "cron", t, v1.SyntheticCheckSpec{Schedule: "* * * * *"}, 0)
	start := time.Now().Add(10 * time.Second).Truncate(time.Minute).Add(time.Minute)
	for round := range rounds {
		time.Sleep(time.Until(start.Add(time.Duration(round)*time.Minute + 30*time.Second)))
		var scrapes sync.WaitGroup
		for i := range residentChecks {
			scrapes.Go(func() { scrape(t.url("blackbox-cron", i)) })
		}
		scrapes.Wait()
	}
	for prober, p := range map[string]process{"cron": runner, "blackbox-cron": exporter} {
		var late []time.Duration
		for _, at := range t.since(prober, start) {
			late = append(late, at.Sub(at.Truncate(30*time.Second)))
		}
		require.Len(b, late, rounds*residentChecks)
		prefix := strings.TrimSuffix(prober, "cron")
		report(b, percentile(late, 99), prefix+"p99-ms")
		report(b, p.peak(b), prefix+"peak-MiB")
	}
	report(b, runner.peak(b)/exporter.peak(b), "peak-of-exporter")
}

// startRunner creates the checks over some time, and plays their runner's kubelet.
func startRunner(b *testing.B, namespace string, t *targets, spec v1.SyntheticCheckSpec, over time.Duration) (runner process) {
	createNamespace(b, namespace, nil)
	b.Cleanup(func() {
		require.NoError(b, cluster.DeleteAllOf(context.Background(), &v1.SyntheticCheck{}, client.InNamespace(namespace)))
	})
	start := time.Now()
	for i := range residentChecks {
		time.Sleep(time.Until(start.Add(over * time.Duration(i) / residentChecks)))
		spec.Runner, spec.Probe = v1.RunnerResident, &v1.Probe{HTTP: &v1.HTTPProbe{URL: t.url(namespace, i)}}
		require.NoError(b, cluster.Create(b.Context(), &v1.SyntheticCheck{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "check-" + strconv.Itoa(i)}, Spec: spec}))
		if i > 0 {
			continue
		}
		var pods corev1.PodList
		await(b, func(t *assert.CollectT) {
			require.NoError(t, cluster.List(b.Context(), &pods, client.InNamespace(namespace)))
			require.Len(t, pods.Items, 1)
		})
		pod := &pods.Items[0]
		runner = command(b, "", filepath.Join(filepath.Dir(binary), pod.Spec.Containers[0].Command[0]), "--health-bind-address=127.0.0.1:0")
		for name, value := range kube.Env(pod) {
			runner.Env = append(runner.Env, name+"="+value)
		}
		runner.Env = append(runner.Env, "KH_REPORTING_URL=http://"+addresses.Checks+"/check")
		require.NoError(b, runner.Start())
		setStatus(b, pod, running())
	}
	return runner
}

// startBlackbox returns the exporter, and what asks it for one probe.
func startBlackbox(b *testing.B) (process, func(target string)) {
	free, err := kube.FreeAddresses()
	require.NoError(b, err)
	config := filepath.Join(b.TempDir(), "blackbox.yml")
	require.NoError(b, os.WriteFile(config, []byte("modules: {http_2xx: {prober: http, http: {preferred_ip_protocol: ip4}}}"), 0o600))
	exporter := command(b, "", "prometheus-blackbox-exporter", "--config.file="+config, "--web.listen-address="+free.Metrics)
	require.NoError(b, exporter.Start())
	await(b, func(t *assert.CollectT) { kube.HTTPGet(b.Context(), t, "http://"+free.Metrics+"/-/healthy") })
	// Prometheus keeps its connections, and by default asks for gzip, which would cost the exporter more.
	scraper := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: residentChecks, DisableCompression: true}}
	return exporter, func(target string) {
		response, err := scraper.Get("http://" + free.Metrics + "/probe?target=" + url.QueryEscape(target)) //nolint:noctx // The exporter has a timeout.
		if assert.NoError(b, err) {
			page, err := io.ReadAll(response.Body)
			assert.NoError(b, errors.Join(err, response.Body.Close()))
			assert.Contains(b, string(page), "probe_success 1")
		}
	}
}
