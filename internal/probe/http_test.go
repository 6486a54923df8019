package probe

import (
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	v1 "github.com/podsteward/podsteward/api/v1"
)

func authorityOf(server *httptest.Server) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// startEcho serves what a request had at /echo, and asks for a certificate.
func startEcho(t *testing.T) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/ok", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "all is well") })
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = io.WriteString(packer, "ERROR")
		_ = packer.Close()
	})
	mux.Handle("/moved", http.RedirectHandler("/ok", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/to", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.URL.Query().Get("url"))
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		_ = json.NewEncoder(w).Encode(map[string]string{
			"method": r.Method, "sent": string(body), "type": r.Header.Get("Content-Type"), "host": r.Host, "certificates": strconv.Itoa(len(r.TLS.PeerCertificates)),
			"seen": r.Header.Get("Authorization") + r.Header.Get("X-Own") + r.Referer() + r.URL.RawQuery, "login": user + " " + password,
		})
	})
	server := httptest.NewUnstartedServer(mux)
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func proberFor(t *testing.T, server *httptest.Server) *Prober {
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	return newProber(map[string]string{
		"configmaps/ca/ca.crt": "\ufeff" + authorityOf(server), "secrets/api/token": "hunter&two\r\n", "secrets/api/form": "a=wombat", "secrets/api/lines": "a\nb",
		"secrets/api/username": "me\n", "secrets/api/password": "open sesame\n",
		"secrets/id/tls.crt": authorityOf(server), "secrets/id/tls.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
}

const (
	token    = `headers: [{name: X-Own, prefix: "Key ", valueFrom: {secretKeyRef: {name: api, key: token}}}]`
	login    = `basicAuth: {secretName: api}`
	identity = `clientCertificate: {secretName: id}`
)

func TestHTTP(t *testing.T) {
	server := startEcho(t)
	p := proberFor(t, server)
	for spec, fault := range map[string]string{
		`/moved", body: well`:                    "",
		`/moved", status: 302`:                   "",
		`/absent", status: 404`:                  "",
		`/absent", expect: "status in [404]"`:    "",
		`/moved", followRedirects: false`:        "answered 302 Found",
		`/loop"`:                                 "stopped after 10 redirects",
		`/absent", expect: "size(body) > 0"`:     "answered 404 Not Found",
		`/ok", status: 204`:                      "answered 200 OK, not 204",
		`/ok", body: ill`:                        `does not contain "ill"`,
		`/ok", serverName: other.test`:           "not other.test",
		`/ok", caBundle: LS0t`:                   "must be PEM",
		`/echo", expect: 'json.method == "PUT"'`: `/echo: expected json.method == "PUT", but json.method is "GET"`,

		`/echo", method: POST, requestBody: "{}", expect: 'json.method + json.sent + json.type == "POST{}application/json"'`:     "",
		`/packed", headers: [{name: Accept-Encoding, value: gzip}], expect: 'tls && body == "ERROR"'`:                            "",
		`/echo", method: POST, requestBodyFrom: {secretKeyRef: {name: api, key: form}}, expect: 'json.sent.split("=")[1] == ""'`: `json.sent is "***"`,
		`/echo", headers: [{name: host, value: example.com}], expect: 'json.host == "example.com"'`:                              "",
		`/echo", ` + token + `, expect: 'json.seen == "Key hunter&two"'`:                                                         "",
		`/echo", ` + login + `, ` + identity + `, expect: 'json.login == "me open sesame" && json.certificates == "1"'`:          "",
		`/ok", headers: [{name: A, valueFrom: {secretKeyRef: {name: api, key: typo}}}]`:                                          "Secret api has no key typo",
		`/ok", headers: [{name: A, valueFrom: {secretKeyRef: {name: api, key: lines}}}]`:                                         "has a line break",
	} {
		try(t, p, `http: {`+trusting+`, url: "`+server.URL+spec+`}`, fault)
	}
	try(t, p, `http: {url: "`+server.URL+`/ok"}`, "unknown authority")
	timings := try(t, p, `http: {url: "`+server.URL+`/ok", insecureSkipVerify: true}`, "").Timings
	require.True(t, timings.Connect.Duration > 0 && timings.TLS.Duration > 0 && timings.FirstByte.Duration > 0, timings)

	require.True(t, try(t, p, `http: {url: "http://`+closed+`", basicAuth: {secretName: id}}`, "no key password").Unmeasured)
	require.Equal(t, []v1.FailedTarget{{Host: "127.0.0.1", Port: 1}}, try(t, p, `http: {url: "http://`+closed+`"}`, "refused").FailedTargets)
	hangs := &v1.Probe{HTTP: &v1.HTTPProbe{URL: server.URL + "/hang", Trust: v1.Trust{InsecureSkipVerify: true}}}
	require.Contains(t, p.Run(t.Context(), "c", hangs, 100*time.Millisecond).Errors[0], "no answer within 100ms")
}

func TestNoCredentialFollowsARedirectToAnotherHost(t *testing.T) {
	server, other := startEcho(t), startEcho(t)
	via := func(to string) string {
		return fmt.Sprintf(`http: {url: "%s/to?token=abcdef&url=%s", %s, %s, %s, %s, `, server.URL, url.QueryEscape(to+"/echo"), trusting, token, login, identity)
	}
	p := proberFor(t, server)
	try(t, p, via(server.URL)+`expect: 'json.seen.contains("hunter") && json.login == "me open sesame" && json.certificates == "1"'}`, "")
	try(t, p, via(other.URL)+`expect: 'json.seen == "" && json.login == " " && json.certificates == "0"'}`, "")
	try(t, p, via(other.URL)+`method: POST, requestBody: private}`, "to which the request's body is not sent")

	for pair, own := range map[[2]string]bool{
		{"http://a/", "https://A/"}: true, {"http://a/", "http://a:80/x"}: true, {"https://a/", "http://a/"}: false,
		{"https://a/", "http://a:443/"}: false, {"http://a:8080/", "https://a/"}: false, {"https://a/", "https://b.a/"}: false,
	} {
		origin, _ := url.Parse(pair[0])
		next, _ := url.Parse(pair[1])
		require.Equal(t, own, (&courier{origin: origin}).isOwn(next), pair)
	}
}

func TestNoCredentialIsInAResult(t *testing.T) {
	server := startEcho(t)
	p := proberFor(t, server)
	for _, spec := range []string{
		server.URL + `/echo?token=querysecret", expect: 'body == "" && json == {} && json.seen == "" && json.login == "" && json[json.seen] == 1'`,
		server.URL + `/absent?t=querysecret"`,
		server.URL + `/to?url=` + url.QueryEscape("http://"+closed+"/pathsecret?t=querysecret") + `"`,
		server.URL + `/to?url=` + url.QueryEscape("http://[querysecret") + `"`,
		`http://me:usersecret@` + closed + `/?t=querysecret"`,
	} {
		var probe v1.Probe
		require.NoError(t, yaml.UnmarshalStrict([]byte(`http: {url: "`+spec+`, `+trusting+`, `+token+`, `+login+`}`), &probe))
		result := p.Run(t.Context(), "c", &probe, time.Minute)
		require.NotEmpty(t, result.Errors)
		require.NotRegexp(t, `secret|hunter|sesame|bWU6b3Blbi`, string(result.TerminationMessage()))
		require.NotContains(t, fmt.Sprint(result.PublicErrors), ", but ", "the page quotes no response")
	}
}

func TestACredentialIsHiddenHoweverItIsEscaped(t *testing.T) {
	a := &attempt{}
	a.conceal("kq3Zr8/vNw1xT+e9Lm")
	a.conceal(`wom"bät`)
	a.conceal("0123456789abcdef.rest")
	for _, echo := range []string{`kq3Zr8\/vNw1xT\u002Be9Lm`, `kq3Zr8&#x2F;vNw1xT&plus;e9Lm`, `kq3Zr8%2FvNw1xT%2Be9Lm`, `wom\"b\u00c3\u00a4t`, `0123456789abcdef`} {
		require.Equal(t, "not for *** here", a.hide("not for "+echo+" here"))
	}
}
