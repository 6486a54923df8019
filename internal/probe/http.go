package probe

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check/expect"
)

func (a *attempt) http(ctx context.Context, p *v1.HTTPProbe) error {
	origin, err := url.Parse(p.URL)
	if err != nil {
		return unmeasured{fmt.Errorf("the URL cannot be read: %w", errors.Unwrap(err))}
	}
	if p.RequestBodyFrom != nil {
		p = p.DeepCopy()
		if p.RequestBody, err = a.requestBody(p.RequestBodyFrom); err != nil {
			return err
		}
	}
	c, err := a.courier(p, origin)
	if err != nil {
		return err
	}
	return a.call(ctx, p, c)
}

// Get is for an address in the cluster, to which no proxy leads.
func (p *Prober) Get(ctx context.Context, probe *v1.HTTPProbe, timeout time.Duration) (answered bool, err error) {
	origin, err := url.Parse(probe.URL)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	a := &attempt{Prober: p, timeout: timeout}
	err = a.call(ctx, probe, &courier{origin: origin})
	return a.target.Answered, err
}

func (a *attempt) call(ctx context.Context, p *v1.HTTPProbe, c *courier) (err error) {
	var expectation *expect.Expectation
	if p.Expect != "" {
		if expectation, err = expect.Compile(p.Expect); err != nil {
			return unmeasured{fmt.Errorf("expect: %w", err)}
		}
	}
	watch, start := &stopwatch{clock: a.Clock}, a.Clock.Now()
	response, err := a.send(watch.trace(ctx), p, c)
	if a.details.Timings, a.target.Answered = watch.read(); err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if response.TLS != nil {
		a.noteExpiry(response.TLS)
	}

	// The server's own words for the status could be anything.
	target, status := nameOf(c.origin, response.Request.URL), strings.TrimSpace(strconv.Itoa(response.StatusCode)+" "+http.StatusText(response.StatusCode))
	switch {
	case p.Status != 0 && response.StatusCode != int(p.Status):
		return fmt.Errorf("%s answered %s, not %d", target, status, p.Status)
	case p.Status == 0 && response.StatusCode/100 != 2 && (expectation == nil || !expectation.ReadsStatus()):
		return fmt.Errorf("%s answered %s", target, status)
	}

	seen := expect.Response{Status: response.StatusCode, Headers: response.Header, TLS: response.TLS != nil}
	var readErr error
	if p.Body != "" || (expectation != nil && expectation.ReadsBody()) {
		seen.Body, readErr = readBody(response)
		seen.Cut, seen.Body = len(seen.Body) > expect.MaxBody, seen.Body[:min(len(seen.Body), expect.MaxBody)]
	}
	seen.Duration = a.Clock.Since(start)
	switch {
	case !bytes.Contains(seen.Body, []byte(p.Body)):
		return errors.Join(fmt.Errorf("the body of %s (%d bytes read) does not contain %q", target, len(seen.Body), p.Body), readErr)
	case expectation == nil:
		return nil
	case readErr != nil:
		return fmt.Errorf("the body of %s cannot be read past %d bytes: %w", target, len(seen.Body), readErr)
	}
	var misses []error
	for _, miss := range expectation.Judge(seen, a.hide) {
		misses = append(misses, quoting{target + ": expected " + miss.Expected, ", but " + miss.Instead})
	}
	return errors.Join(misses...)
}

// readBody reads one byte more than is looked at. Go unpacks a body only if it has asked for the encoding itself.
func readBody(response *http.Response) (body []byte, err error) {
	var content io.Reader = response.Body
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		if content, err = gzip.NewReader(content); err != nil {
			return nil, err
		}
	default:
		return nil, errors.New("its Content-Encoding is not gzip; leave out the header Accept-Encoding")
	}
	return io.ReadAll(io.LimitReader(content, expect.MaxBody+1))
}
