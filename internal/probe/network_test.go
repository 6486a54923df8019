package probe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
)

func newProber(files map[string]string) *Prober {
	sources := fstest.MapFS{}
	for name, content := range files {
		sources[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return &Prober{Clock: clock.RealClock{}, Sources: sources}
}

// try expects a probe, given in YAML, to pass, or to fail with a text.
func try(t *testing.T, p *Prober, spec, fault string) check.Result {
	t.Helper()
	var probe v1.Probe
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &probe))
	result := p.Run(t.Context(), "c", &probe, time.Minute)
	assert.Equal(t, fault == "", len(result.Errors) == 0, "%s: %v", spec, result.Errors)
	assert.Contains(t, strings.Join(result.Errors, "\n"), fault, spec)
	return result
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// closed is an address on which nothing listens: ports below 1024 are not given out.
const closed = "127.0.0.1:1"

const trusting = `caBundleFrom: {configMapKeyRef: {name: ca, key: ca.crt}}`

func TestTLS(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	p, expires := newProber(map[string]string{"configmaps/ca/ca.crt": authorityOf(server)}), server.Certificate().NotAfter
	spec := `tls: {address: "` + server.Listener.Addr().String() + `", minDaysLeft: 14, ` + trusting
	require.Positive(t, try(t, p, spec+`}`, "").Timings.TLS.Duration)
	try(t, p, spec+`, serverName: other.test}`, "not other.test")
	p.Clock = clocktesting.NewFakePassiveClock(expires.Add(-14 * day))
	require.Equal(t, expires, try(t, p, spec+`}`, "").CertificateExpiry.Time)
	p.Clock = clocktesting.NewFakePassiveClock(expires.Add(-14*day + time.Second))
	try(t, p, spec+`}`, "it has 13 days left, and minDaysLeft is 14")
}

func TestTLSWithACertificateThatIsRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.StartTLS()
	defer server.Close()
	try(t, proberFor(t, server), `tls: {address: "`+server.Listener.Addr().String()+`", `+trusting+`, `+identity+`}`, "does not accept the client certificate")
}

func TestGRPC(t *testing.T) {
	secure := httptest.NewTLSServer(nil)
	secure.Close()
	serve := func(offered bool, options ...grpc.ServerOption) string {
		listener, server, states := listen(t), grpc.NewServer(options...), health.NewServer()
		states.SetServingStatus("cart", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
		if offered {
			grpc_health_v1.RegisterHealthServer(server, states)
		}
		go server.Serve(listener) //nolint:errcheck // It ends with the test.
		t.Cleanup(server.Stop)
		return `grpc: {address: "` + listener.Addr().String() + `"`
	}
	p := newProber(map[string]string{"configmaps/ca/ca.crt": authorityOf(secure)})
	denies := grpc.UnaryInterceptor(func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
		return nil, status.Error(codes.PermissionDenied, "not for you, 100%")
	})
	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	web.EnableHTTP2 = true
	web.StartTLS()
	defer web.Close()
	plain, secured := serve(true), serve(true, grpc.Creds(credentials.NewServerTLSFromCert(&secure.TLS.Certificates[0])))
	for spec, fault := range map[string]string{
		plain:                                 "",
		secured + ", tls: {" + trusting + "}": "",
		plain + ", service: cart":             "is NOT_SERVING",
		plain + ", service: absent":           `knows no service "absent"`,
		serve(true, denies):                   "PermissionDenied: not for you, 100%",
		secured:                               "failed",
		plain + ", tls: {}":                   "failed",
		`grpc: {address: "` + web.Listener.Addr().String() + `", tls: {` + trusting + `}`: "not gRPC's, and has the HTTP status 404",
		serve(false):                       "does not offer grpc.health.v1.Health",
		secured + ", tls: {}":              "unknown authority",
		`grpc: {address: "` + closed + `"`: "connection refused",
	} {
		try(t, p, spec+"}", fault)
	}
}

func TestDNS(t *testing.T) {
	zone := []string{"web.test. A 192.0.2.1", "web.test. A 192.0.2.2", "six.test. AAAA 2001:db8::1", "web.test. MX 10 Mail.test.", `web.test. TXT "v=spf1 " "-all"`, "1.2.0.192.in-addr.arpa. PTR web.test."}
	handler := dns.HandlerFunc(func(w dns.ResponseWriter, question *dns.Msg) {
		reply, asked := new(dns.Msg).SetRcode(question, dns.RcodeNameError), question.Question[0]
		for _, line := range zone {
			if record, _ := dns.NewRR(line); record.Header().Name == asked.Name {
				if reply.Rcode = dns.RcodeSuccess; record.Header().Rrtype == asked.Qtype {
					reply.Answer = append(reply.Answer, record)
				}
			}
		}
		_ = w.WriteMsg(reply)
	})
	datagrams, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer datagrams.Close()                          //nolint:errcheck // The test is over.
	go dns.ActivateAndServe(nil, datagrams, handler) //nolint:errcheck // It ends with the test.
	for spec, fault := range map[string]string{
		`name: web.test, answers: [192.0.2.2]`:              "",
		`name: six.test, answers: ["2001:DB8:0::1"]`:        "",
		`name: web.test, type: MX, answers: [10 mail.test]`: "",
		`name: web.test, type: TXT, answers: [v=spf1 -all]`: "",
		`name: 192.0.2.1, type: PTR, answers: [web.test.]`:  "",
		`name: web.test, type: A, answers: [192.0.2.3]`:     `expected the answer "192.0.2.3", but it has 192.0.2.1`,
		`name: web.test, type: SRV`:                         "web.test has no SRV record",
		`name: absent.test`:                                 "answered NXDOMAIN for absent.test",
	} {
		try(t, newProber(nil), `dns: {server: "`+datagrams.LocalAddr().String()+`", `+spec+`}`, fault)
	}
}

func TestServicesNamesTheEndpointThatFails(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	good := check.Target{Service: "web", Port: 80, Address: web.Listener.Addr().String(), Endpoint: true, HTTP: true}
	bad, front := check.Target{Service: "web", Port: 80, Address: closed, Endpoint: true, Pod: "web-2", Node: "b"}, check.Target{Service: "web", Port: 80, Address: closed}
	// The operator gives these in turn.
	probing := func(answers ...[]check.Target) *Prober {
		var asked atomic.Int32
		operator := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			assert.NoError(t, json.NewEncoder(w).Encode(answers[min(int(asked.Add(1)), len(answers))-1]))
		}))
		t.Cleanup(operator.Close)
		return &Prober{Clock: clock.RealClock{}, Operator: NewOperator(operator.URL, "uuid")}
	}
	const all = `services: {selector: {}}`
	try(t, probing([]check.Target{good}), all, "")
	try(t, probing([]check.Target{good, bad}, []check.Target{good}), all, "")
	try(t, probing([]check.Target{good}), `services: {selector: {}, path: /healthz}`, "/healthz answered 404")
	try(t, probing([]check.Target{{Service: "db", Port: 5432}}), all, "Service db port 5432: it has no ready endpoint")
	try(t, probing([]check.Target{bad}), `services: {selector: {}, path: /healthz}`, "path applies to no port")
	alone := &Prober{Clock: clock.RealClock{}, Operator: NewOperator("http://"+closed, "uuid")}
	require.True(t, alone.Run(t.Context(), "c", &v1.Probe{Services: &v1.ServicesProbe{}}, 10*time.Millisecond).Inconclusive)
	try(t, probing(nil), `services: {selector: {matchLabels: {a: b}}}`, "matches the selector a=b")
	result := try(t, probing([]check.Target{good, bad, front}), all, "Service web port 80, endpoint 127.0.0.1:1 (pod web-2 on node b): dial tcp")
	require.Equal(t, []v1.FailedTarget{{Host: "web", Port: 80, Pod: "web-2"}}, result.FailedTargets)
}
