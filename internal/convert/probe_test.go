package convert

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const modules = `
modules:
  http_2xx: {prober: http, timeout: 5s}
  api:
    prober: http
    http:
      method: post
      body: "{}"
      headers: {Host: "api.example.com:8443", X-Api-Key: abcdef123456}
      bearer_token: abcdef123456
      valid_status_codes: [200, 204]
      no_follow_redirects: true
      fail_if_body_not_matches_regexp: ['"ok"\s']
      fail_if_header_matches: [{header: Server, regexp: old, allow_missing: true}]
      fail_if_body_json_not_matches_cel: body.up
      tls_config: {ca_file: /etc/ca.crt}
      proxy_url: http://proxy
  tls: {prober: tcp, tcp: {tls: true, query_response: [{expect: "^220"}]}}
  mx: {prober: dns, dns: {query_name: example.com, query_type: MX}}
  health: {prober: grpc, grpc: {service: cart}}
  ping: {prober: icmp}
  login: {prober: http, http: {fail_if_not_ssl: true, compression: gzip, body: "client_secret=abcdef123456"}}
`

func TestProbe(t *testing.T) {
	config, err := ParseBlackboxConfig("blackbox.yml", []byte(modules))
	require.NoError(t, err)
	of := func(module, targets string) string {
		return `prober: {url: blackbox}, module: ` + module + `, targets: {staticConfig: {static: [` + targets + `]}}`
	}
	checkExamples(t, "monitoring.coreos.com/v1", "Probe", Options{Blackbox: []BlackboxConfig{config}}, map[string]example{
		"one target": {
			spec: of("http_2xx", "example.com") + ", interval: 1d, jobName: web, basicAuth: {}",
			want: map[string]string{
				"[0].metadata.name": "a", "[0].spec.runner": "Resident", "[0].spec.interval": "24h0m0s", "[0].spec.timeout": "5s", "[0].spec.probe.http": `{"url":"http://example.com"}`,
			},
			notes: []string{"spec.basicAuth, spec.jobName: left out, since that is for scraping"},
		},
		"several, named without their credentials": {
			spec:   of("http_2xx", `"https://me:pw@a.test/x?t=1", b.test, b.test, "ftp://c"`),
			want:   map[string]string{"[*].metadata.name": nameFor("a", "https://me:pw@a.test/x?t=1") + " " + nameFor("a", "b.test")},
			losses: []string{"static[3]: it is no http or https URL"},
		},
		"all of an HTTP module": {
			spec: of("api", "https://10.0.0.1/"),
			want: map[string]string{
				"[0].spec.probe.http.expect": `status in [200, 204] && body.matches("\"ok\"\\s") && (!("server" in headers) || !headers["server"].matches("old")) && [json].all(body, body.up)`,

				"[0].spec.probe.http['method', 'requestBody', 'followRedirects', 'serverName']": "POST {} false api.example.com",
				"[0].spec.probe.http.headers[*].value":                                          "api.example.com:8443",
				"[0].spec.probe.http.headers[*].valueFrom.secretKeyRef.key":                     "x-api-key token",
			},
			losses: []string{"module api: http.proxy_url: it has no equivalent", "create the ConfigMap blackbox-api-ca", "create the Secret blackbox-api", "as its key token"},
		},
		"a body with a credential": {
			spec: of("login", "a"), losses: []string{"as its key body"},
			want: map[string]string{"[0].spec.probe.http": `{"expect":"tls","requestBodyFrom":{"secretKeyRef":{"key":"body","name":"blackbox-login"}},"url":"http://a"}`},
		},
		"TLS":  {spec: of("tls", `"mail:465"`), want: map[string]string{"[0].spec.probe.tls": `{"address":"mail:465","minDaysLeft":0}`}, losses: []string{"tcp.query_response"}},
		"gRPC": {spec: of("health", "cart"), want: map[string]string{"[0].spec.probe.grpc": `{"address":"cart:80","service":"cart"}`}},
		"DNS": {
			spec: of("mx", "192.0.2.1"), want: map[string]string{"[0].spec.probe.dns": `{"name":"example.com","server":"192.0.2.1","type":"MX"}`}, notes: []string{"no record"},
		},
		"ICMP stays":              {spec: of("ping", "a"), want: map[string]string{"[0].kind": "Probe"}, losses: []string{`no "icmp" probe`}},
		"an unknown module stays": {spec: of("typo", "a"), want: map[string]string{"[0].kind": "Probe"}, losses: []string{`"typo" is unknown`}},
		"Ingresses stay":          {spec: "targets: {ingress: {}}", want: map[string]string{"[0].kind": "Probe"}, losses: []string{"only staticConfig"}},
	})
	require.Regexp(t, `^a-a-test-x-[0-9a-f]{5}$`, nameFor("a", "https://me:pw@a.test/x?t=1"))
}

func TestModulesAreFoundAmongTheObjects(t *testing.T) {
	const probe = "{apiVersion: monitoring.coreos.com/v1, kind: Probe, metadata: {name: a}, spec: {targets: {staticConfig: {static: [a]}}}}"
	holder := func(name, method string) string {
		return "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {a: 'modules: {http_2xx: {prober: http, http: {method: " + method + "}}}'}}"
	}
	example{want: map[string]string{"[0].kind": "SyntheticCheck"}, losses: []string{"stock module http_2xx"}}.check(t, probe, Options{})
	example{want: map[string]string{"[0].spec.probe.http.method": "HEAD"}}.check(t, probe+holder("a", "HEAD"), Options{})
	example{want: map[string]string{"[0].kind": "Probe"}, losses: []string{"different meanings"}}.check(t, probe+holder("a", "HEAD")+holder("b", "GET"), Options{})
	withToken := holder("a", "GET, bearer_token: abcdef123456")
	example{losses: []string{"create the Secret", "it passes through with the credentials"}}.check(t, probe+withToken, Options{})

	for _, file := range []string{withToken, "config: {modules: {http_2xx: {}}}"} {
		config, err := ParseBlackboxConfig("f", []byte(file))
		require.NoError(t, err)
		require.Contains(t, config.Modules, "http_2xx")
	}
}
