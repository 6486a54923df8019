package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/expect"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

type httpModule struct {
	ipSettings        `json:",inline"`
	Method            string            `json:"method"`
	Headers           map[string]string `json:"headers"`
	Compression       string            `json:"compression"`
	Body              string            `json:"body"`
	FollowRedirects   *bool             `json:"follow_redirects"`
	NoFollowRedirects bool              `json:"no_follow_redirects"`
	TLSConfig         tlsSettings       `json:"tls_config"`

	BasicAuth *struct {
		Username     string `json:"username"`
		Password     string `json:"password"`
		PasswordFile string `json:"password_file"`
	} `json:"basic_auth"`
	Authorization *struct {
		Type            string `json:"type"`
		Credentials     string `json:"credentials"`
		CredentialsFile string `json:"credentials_file"`
	} `json:"authorization"`
	BearerToken     string `json:"bearer_token"`
	BearerTokenFile string `json:"bearer_token_file"`

	ValidStatusCodes  []int32       `json:"valid_status_codes"`
	ValidHTTPVersions []string      `json:"valid_http_versions"`
	FailIfSSL         bool          `json:"fail_if_ssl"`
	FailIfNotSSL      bool          `json:"fail_if_not_ssl"`
	BodyMatches       []string      `json:"fail_if_body_matches_regexp"`
	BodyNotMatches    []string      `json:"fail_if_body_not_matches_regexp"`
	HeaderMatches     []headerMatch `json:"fail_if_header_matches"`
	HeaderNotMatches  []headerMatch `json:"fail_if_header_not_matches"`
	JSONMatches       string        `json:"fail_if_body_json_matches_cel"`
	JSONNotMatches    string        `json:"fail_if_body_json_not_matches_cel"`
}

type headerMatch struct {
	Header       string `json:"header"`
	Regexp       string `json:"regexp"`
	AllowMissing bool   `json:"allow_missing"`
}

func (m *module) http(c *conversion) func(string) (*v1.Probe, error) {
	from := &m.HTTP
	m.families(c, from.ipSettings)
	probe := v1.HTTPProbe{Method: strings.ToUpper(from.Method), RequestBody: from.Body, ServerName: from.TLSConfig.ServerName, Trust: m.trust(c, from.TLSConfig)}
	if !slices.Contains([]string{"", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, probe.Method) {
		c.lose(m.field("http.method"), probe.Method+" is not offered, so GET is used")
		probe.Method = ""
	}
	if from.NoFollowRedirects || !ptr.Deref(from.FollowRedirects, true) {
		probe.FollowRedirects = new(false)
	}
	if versions := from.ValidHTTPVersions; len(versions) > 0 && !slices.Contains(versions, "HTTP/1.1") {
		c.lose(m.field("http.valid_http_versions"), "a probe speaks HTTP/1.1")
	} else if len(versions) > 0 {
		c.note("%s: a probe speaks HTTP/1.1, which it allows", m.field("http.valid_http_versions"))
	}
	if from.Compression != "" && from.Compression != "gzip" && from.Compression != "identity" {
		c.lose(m.field("http.compression"), "only gzip is unpacked, so leave out the header Accept-Encoding")
	}
	m.request(c, &probe)
	m.expectations(c, &probe)

	return func(target string) (*v1.Probe, error) {
		own := probe.DeepCopy()
		if own.URL = target; !strings.Contains(target, "://") {
			own.URL = "http://" + target
		}
		u, err := url.Parse(own.URL)
		if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return nil, errors.New("it is no http or https URL")
		}
		// The exporter verifies the name in the Host header.
		for _, header := range ptr.Deref(own.Headers, nil) {
			if strings.EqualFold(header.Name, "Host") && u.Scheme == "https" {
				own.ServerName = cmp.Or(own.ServerName, (&url.URL{Host: header.Value}).Hostname())
			}
		}
		return &v1.Probe{HTTP: own}, nil
	}
}

// request prints no credential. It refers to a Secret instead, and says how to make that.
func (m *module) request(c *conversion, probe *v1.HTTPProbe) {
	from, secret := &m.HTTP, m.secretName("")
	move := func(field, key string) *v1.ValueSource {
		c.lose(m.field("http."+field), fmt.Sprintf("create the Secret %s, with that credential as its key %s", secret, key))
		return &v1.ValueSource{SecretKeyRef: &v1.KeyRef{Name: secret, Key: key}}
	}
	var headers []v1.HTTPHeader
	for _, name := range slices.Sorted(maps.Keys(from.Headers)) {
		header := v1.HTTPHeader{Name: name, Value: from.Headers[name]}
		if header.Value == "" {
			c.lose(m.field("http.headers."+name), "it is empty, so it is left out")
			continue
		}
		if check.IsCredential(header) {
			header.Value, header.ValueFrom = "", move("headers."+name, strings.ToLower(name))
		}
		headers = append(headers, header)
	}
	if from.Authorization != nil {
		headers = append(headers, v1.HTTPHeader{Name: "Authorization", Prefix: cmp.Or(from.Authorization.Type, "Bearer") + " ", ValueFrom: move("authorization", "token")})
	} else if from.BearerToken+from.BearerTokenFile != "" {
		headers = append(headers, v1.HTTPHeader{Name: "Authorization", Prefix: "Bearer ", ValueFrom: move("bearer_token", "token")})
	}
	if mask.Text(from.Body) != from.Body {
		probe.RequestBody, probe.RequestBodyFrom = "", move("body", "body")
	}
	if from.BasicAuth != nil {
		move("basic_auth", "password")
		probe.BasicAuth = &v1.BasicAuth{SecretRef: v1.SecretRef{SecretName: secret}, Username: from.BasicAuth.Username}
	}
	if len(headers) > 0 {
		probe.Headers = &headers
	}
}

func (m *module) expectations(c *conversion, probe *v1.HTTPProbe) {
	from := &m.HTTP
	var parts []string
	add := func(field, part string) {
		if _, err := expect.Compile(strings.Join(append(slices.Clip(parts), part), " && ")); err != nil {
			c.lose(m.field("http."+field), "it is left out, since expect would be refused with it: "+err.Error())
		} else {
			parts = append(parts, part)
		}
	}
	// As a status, that of a redirect would stop it from being followed.
	if codes := from.ValidStatusCodes; len(codes) == 1 && codes[0] >= 100 && codes[0] < 600 && codes[0]/100 != 3 {
		probe.Status = codes[0]
	} else if len(codes) > 0 {
		add("valid_status_codes", "status in "+strings.ReplaceAll(fmt.Sprint(codes), " ", ", "))
	}
	if from.FailIfSSL {
		add("fail_if_ssl", "!tls")
	}
	if from.FailIfNotSSL {
		add("fail_if_not_ssl", "tls")
	}
	for _, pattern := range from.BodyMatches {
		add("fail_if_body_matches_regexp", "!body.matches("+strconv.Quote(pattern)+")")
	}
	for _, pattern := range from.BodyNotMatches {
		add("fail_if_body_not_matches_regexp", "body.matches("+strconv.Quote(pattern)+")")
	}
	for _, match := range from.HeaderMatches {
		add("fail_if_header_matches", match.expression("!"))
	}
	for _, match := range from.HeaderNotMatches {
		add("fail_if_header_not_matches", match.expression(""))
	}
	// The exporter's expressions call the JSON body.
	if from.JSONMatches != "" {
		add("fail_if_body_json_matches_cel", "![json].all(body, "+strings.TrimSpace(from.JSONMatches)+")")
	}
	if from.JSONNotMatches != "" {
		add("fail_if_body_json_not_matches_cel", "[json].all(body, "+strings.TrimSpace(from.JSONNotMatches)+")")
	}
	probe.Expect = strings.Join(parts, " && ")
}

func (h headerMatch) expression(not string) string {
	name := strconv.Quote(strings.ToLower(h.Header))
	matches := not + "headers[" + name + "].matches(" + strconv.Quote(h.Regexp) + ")"
	if h.AllowMissing {
		return "(!(" + name + " in headers) || " + matches + ")"
	}
	return matches
}
