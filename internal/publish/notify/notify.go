// Package notify sends notices to the receivers that an admin has named.
package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/clock"

	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// A Receiver is sent the first of the notices that it lacks, or all of them. It is also called when there are none, once
// a minute, and is given the incidents that are open.
type Receiver interface {
	Name() string
	Address() string
	Send(ctx context.Context, notices []incident.Notice, open []incident.Incident) incident.Attempt
}

// Site is what a notice says of the installation.
type Site struct {
	// Cluster may be empty.
	Cluster string
	// Page is where podsteward ui runs.
	Page  string
	Clock clock.PassiveClock
}

func (s Site) pageOf(i *incident.Incident) string { return strings.TrimSuffix(s.Page, "/") + i.Page() }

// Endpoint is where a receiver is.
type Endpoint struct {
	// URL has one, or several with commas between. A file of that name in the folder replaces it.
	URL string
	// Folder is empty, or has the files of a Secret. They are read for each request, since the kubelet replaces them.
	Folder string
}

// IsSet reports whether there is a receiver.
func (e Endpoint) IsSet() bool { return e != Endpoint{} }

// Address returns a short hash, which tells nothing of a URL that is a credential. It is "" while there is none.
func (e Endpoint) Address() string {
	t, err := e.read()
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(t.url)))
}

// A target is an endpoint as it is now.
type target struct {
	url                       string
	token, username, password string
	tls                       *tls.Config
}

// read takes off what editors and echo add to a file.
func (e Endpoint) read() (*target, error) {
	var errs error
	file := func(name string) string {
		if e.Folder == "" {
			return ""
		}
		content, err := os.ReadFile(filepath.Join(e.Folder, name)) //nolint:gosec // The admin names the folder.
		if !errors.Is(err, fs.ErrNotExist) {
			errs = errors.Join(errs, err)
		}
		return strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	}
	t := &target{url: cmp.Or(file("url"), e.URL), token: file("token"), username: file("username"), password: file("password"), tls: &tls.Config{}}
	if bundle := file("ca.crt"); bundle != "" {
		t.tls.RootCAs = x509.NewCertPool()
		if parsed := t.tls.RootCAs.AppendCertsFromPEM([]byte(bundle)); !parsed {
			return nil, errors.New("ca.crt in its Secret has no PEM certificate")
		}
	}
	if t.url == "" {
		return nil, errors.New("it has no address: its Secret does not exist, or lacks the key url")
	}
	return t, errs
}

// parse does not repeat the URL, which may be a credential.
func parse(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, errors.New("its address is not an http or https URL")
	}
	return parsed, nil
}

// An answerError is a receiver's own word.
type answerError struct {
	status     int
	retryAfter time.Duration
}

// Error leaves out the body, which may repeat the address.
func (a answerError) Error() string {
	return strings.TrimSpace("it answered " + strconv.Itoa(a.status) + " " + http.StatusText(a.status))
}

// failed returns the attempt that ended with an error.
func failed(err error) incident.Attempt {
	answer, _ := errors.AsType[answerError](err)
	return incident.Attempt{Err: err, RetryAfter: answer.retryAfter}
}

// A request is one POST of JSON.
type request struct {
	to      *url.URL
	body    []byte
	timeout time.Duration
	// key may be empty. So may via, which is the address to connect to instead of the URL's own.
	key, via string
}

// post follows no redirect, which would turn the POST into a GET that succeeds.
func (t *target) post(ctx context.Context, r request, clock clock.PassiveClock) error {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, r.to.String(), bytes.NewReader(r.body))
	if err != nil {
		return errors.New("its address cannot be asked")
	}
	post.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"podsteward"}}
	if r.key != "" {
		post.Header.Set("Idempotency-Key", strconv.Quote(r.key))
	}
	if t.token != "" {
		post.Header.Set("Authorization", "Bearer "+t.token)
	} else if t.username != "" {
		post.SetBasicAuth(t.username, t.password)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: t.tls, DisableKeepAlives: true}
	if r.via != "" {
		transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, r.via)
		}
	}
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(post)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it did not answer within %s", text.Duration(r.timeout))
	case err != nil:
		// The outer error has the URL.
		return errors.Unwrap(err)
	}
	defer response.Body.Close() //nolint:errcheck // Only the status matters.
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10)
	if response.StatusCode/100 == 2 {
		return nil
	}
	return answerError{response.StatusCode, retryAfter(response.Header.Get("Retry-After"), clock.Now())}
}

// retryAfter takes seconds or a date.
func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return max(at.Sub(now), 0)
	}
	seconds, _ := strconv.ParseUint(header, 10, 31)
	return time.Duration(seconds) * time.Second
}
