package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	maxRedirects = 10
	maxHeaders   = 64 << 10
	userAgent    = "podsteward-probe"
)

// A courier adds a probe's headers and its certificate to each request for the probe's own origin. They are in no
// request that the client sees, so no redirect can take them along.
type courier struct {
	origin         *url.URL
	headers        http.Header
	own, elsewhere *tls.Config
	proxy          func(*http.Request) (*url.URL, error)
}

func addressOf(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// isOwn also takes the step from http to https on the standard ports.
func (c *courier) isOwn(u *url.URL) bool {
	if u.Scheme == "https" && c.origin.Scheme == "http" && strings.HasSuffix(addressOf(c.origin), ":80") {
		return addressOf(u) == strings.TrimSuffix(addressOf(c.origin), "80")+"443"
	}
	return u.Scheme == c.origin.Scheme && addressOf(u) == addressOf(c.origin)
}

func (c *courier) RoundTrip(request *http.Request) (*http.Response, error) {
	// Each run makes a new connection, as a new client would.
	transport := &http.Transport{Proxy: c.proxy, TLSClientConfig: c.elsewhere, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaders}
	sent := *request
	// This leaves out the Referer, which would have the last URL's query.
	sent.Header = http.Header{"User-Agent": {userAgent}}
	if c.isOwn(request.URL) {
		transport.TLSClientConfig = c.own
		maps.Copy(sent.Header, c.headers)
		sent.Host = cmp.Or(c.headers.Get("Host"), sent.Host)
	}
	return transport.RoundTrip(&sent)
}

func (a *attempt) courier(p *v1.HTTPProbe, origin *url.URL) (*courier, error) {
	headers, err := a.headers(p, origin)
	if err != nil {
		return nil, err
	}
	own, err := a.tlsConfig(p.Trust, p.ServerName)
	if err != nil {
		return nil, err
	}
	elsewhere := &tls.Config{RootCAs: own.RootCAs, InsecureSkipVerify: own.InsecureSkipVerify} //nolint:gosec // The check's author asks for it.
	return &courier{origin: origin, headers: headers, own: own, elsewhere: elsewhere, proxy: http.ProxyFromEnvironment}, nil
}

func (a *attempt) headers(p *v1.HTTPProbe, origin *url.URL) (http.Header, error) {
	headers := http.Header{}
	for _, header := range ptr.Deref(p.Headers, nil) {
		value, err := a.valueOf(header)
		if err != nil {
			return nil, err
		}
		headers.Add(header.Name, value)
	}
	if headers.Get("Content-Type") == "" && json.Valid([]byte(p.RequestBody)) {
		headers.Set("Content-Type", "application/json")
	}
	for name, values := range origin.Query() {
		// Other values are hidden in URLs, and may be ordinary words elsewhere.
		if mask.Variable(name, values[0]) != values[0] || len(values[0]) >= 16 {
			a.conceal(values[0])
		}
	}
	user, err := a.user(p.BasicAuth)
	if user = cmp.Or(user, origin.User); user != nil {
		password, _ := user.Password()
		encoded := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		a.conceal(password)
		a.conceal(encoded)
		headers.Set("Authorization", "Basic "+encoded)
	}
	return headers, err
}

func (a *attempt) valueOf(header v1.HTTPHeader) (string, error) {
	if header.ValueFrom == nil {
		if check.IsCredential(header) {
			a.conceal(header.Value)
		}
		return header.Value, nil
	}
	source, key := check.SourceOf(header.ValueFrom)
	value, err := a.read(source, key)
	if value = strings.TrimSpace(value); source == check.Secret(source.Name) {
		a.conceal(value)
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", unmeasured{fmt.Errorf("the key %s of %s %s has a line break or control character, which the header %s cannot hold", key, source.Kind, source.Name, header.Name)}
	}
	return header.Prefix + value, err
}

// fieldValue matches that of a field in JSON or a form. Nothing says which is the credential.
var fieldValue = regexp.MustCompile(`:\s*"((?:[^"\\]|\\.)+)"|=([^&]+)`)

func (a *attempt) requestBody(from *v1.ValueSource) (string, error) {
	source, key := check.SourceOf(from)
	body, err := a.read(source, key)
	if source == check.Secret(source.Name) {
		a.conceal(body)
		for _, field := range fieldValue.FindAllStringSubmatch(body, -1) {
			a.conceal(field[1] + field[2])
		}
	}
	return body, err
}

func (a *attempt) user(auth *v1.BasicAuth) (*url.Userinfo, error) {
	if auth == nil {
		return nil, nil
	}
	secret, name := check.Secret(auth.SecretName), auth.Username
	password, err := a.read(secret, cmp.Or(auth.PasswordKey, corev1.BasicAuthPasswordKey))
	if err == nil && name == "" {
		name, err = a.read(secret, corev1.BasicAuthUsernameKey)
	}
	return url.UserPassword(name, password), err
}

// send returns the last response. With an error too, the attempt's target is the last that was called.
func (a *attempt) send(ctx context.Context, p *v1.HTTPProbe, c *courier) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(p.Method, http.MethodGet), p.URL, strings.NewReader(p.RequestBody))
	if err != nil {
		return nil, err
	}
	last := request.URL
	client := &http.Client{Transport: c, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case !ptr.Deref(p.FollowRedirects, p.Status/100 != 3):
			return http.ErrUseLastResponse
		case len(via) > maxRedirects:
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		case next.ContentLength > 0 && !c.isOwn(next.URL):
			return errors.New("it redirects to another host, to which the request's body is not sent")
		}
		last = next.URL
		return nil
	}}
	response, err := client.Do(request)
	a.aimAt(addressOf(last))
	failed, isRequest := errors.AsType[*url.Error](err)
	switch {
	case !isRequest:
		return response, err
	case strings.Contains(failed.Err.Error(), "Location header"):
		// Go's own words have all of it.
		err = errors.New("it redirects to something that is no URL")
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer within %s", text.Duration(a.timeout.Round(100*time.Millisecond)))
	case strings.Contains(failed.Err.Error(), "malformed"):
		return nil, quoting{fmt.Sprintf("%s %q: the answer is not HTTP", failed.Op, nameOf(request.URL, last)), ": " + failed.Err.Error()}
	default:
		err = failed.Err
	}
	return nil, fmt.Errorf("%s %q: %w", failed.Op, nameOf(request.URL, last), err)
}

// nameOf leaves out the path of a redirect, which is the server's own and may be a credential.
func nameOf(first, last *url.URL) string {
	if addressOf(first) == addressOf(last) {
		return check.Redact(first)
	}
	return check.Redact(first) + ", redirected to " + last.Scheme + "://" + last.Host
}
