package compat

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An installation is the operator and the ui, running on an apiServer that has testdata/cluster.yaml.
type installation struct {
	*apiServer
	home string
	// addresses are by the server's name: webhook, health-probe, metrics, checks, pprof and ui.
	addresses map[string]string
}

func TestBinary(t *testing.T) {
	custom := ofKind[crd](t, render(t, chartOf(tested(t))), "CustomResourceDefinition")
	for _, format := range []string{"v2", "v3"} {
		t.Run(format, func(t *testing.T) {
			in := install(t, custom, format)
			// The first runs wait for the operator's work, which all that follows shows.
			t.Run("keeps its exit statuses and output", in.testRuns)
			t.Run("keeps its routes", func(t *testing.T) { in.testRoutes(t, format) })
			t.Run("keeps its metrics", func(t *testing.T) { in.testMetrics(t, format) })
			t.Run("keeps its Events and conditions", in.testWrites)
		})
	}
}

func install(t *testing.T, custom []crd, format string) installation {
	in := installation{newAPIServer(custom), t.TempDir(), map[string]string{}}
	for _, item := range parse[struct{ Items []object }](t, read(t, "testdata/cluster.yaml")).Items {
		in.create(&unstructured.Unstructured{Object: item})
	}
	server := httptest.NewServer(in.apiServer)
	t.Cleanup(server.Close)
	kubeconfig := `{current-context: c, contexts: [{name: c, context: {cluster: c, namespace: shop}}], clusters: [{name: c, cluster: {server: "` + server.URL + `"}}]}`
	require.NoError(t, os.WriteFile(filepath.Join(in.home, "kubeconfig"), []byte("# For the tests.\n"+kubeconfig), 0o600))

	in.chooseAddresses(t)
	args := []string{"operator", "--namespace=podsteward", "--webhook-url=https://" + in.addresses["webhook"], "--kuberhealthy-format=" + format}
	for name, address := range in.addresses {
		if name != "ui" {
			args = append(args, "--"+name+"-bind-address="+address)
		}
	}
	start(t, podsteward(t, in.home, args...))
	start(t, podsteward(t, in.home, "ui", "--port", strings.TrimPrefix(in.addresses["ui"], "127.0.0.1:")))
	eventually(t, func(c *assert.CollectT) {
		a := in.ask(c, "health-probe GET /readyz", "")
		require.Equal(c, http.StatusOK, a.status, a.body)
	})
	return in
}

func (in installation) chooseAddresses(t *testing.T) {
	for _, name := range []string{"webhook", "health-probe", "metrics", "checks", "pprof", "ui"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close() //nolint:errcheck // Nothing was written.
		in.addresses[name] = listener.Addr().String()
	}
}

// start runs a server until the test ends, and shows its errors if that fails.
func start(t *testing.T, cmd *exec.Cmd) {
	var log strings.Builder
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		for line := range strings.Lines(log.String()) {
			if t.Failed() && !strings.Contains(line, `"level":"INFO"`) {
				t.Log(line)
			}
		}
	})
}

func eventually(t *testing.T, condition func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, condition, time.Minute, 200*time.Millisecond)
}

type answer struct {
	status            int
	contentType, body string
}

// ask takes a route as "SERVER METHOD PATH".
func (in installation) ask(t require.TestingT, route, body string) answer {
	parts, scheme := strings.Fields(route), "http://"
	if parts[0] == "webhook" {
		scheme = "https://"
	}
	request, err := http.NewRequest(parts[1], scheme+in.addresses[parts[0]]+parts[2], strings.NewReader(body)) //nolint:noctx // The client has a timeout.
	require.NoError(t, err)
	// Without a UUID, a report waits longer for its sender to be known.
	request.Header = http.Header{"Content-Type": {"application/json"}, "Kh-Run-Uuid": {"unknown"}}
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}} //nolint:gosec // It is the test's own operator, on loopback.
	response, err := (&http.Client{Transport: transport, Timeout: time.Minute}).Do(request)
	require.NoError(t, err)
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return answer{response.StatusCode, response.Header.Get("Content-Type"), string(content)}
}
