package probe

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	_ "golang.org/x/crypto/x509roots/fallback" // The image has no certificate files.
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	networkTimeout = 30 * time.Second
	maxBody        = 1 << 20
	day            = 24 * time.Hour
)

func tlsConfig(trust v1.Trust) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: trust.InsecureSkipVerify} //nolint:gosec // The check's author asks for it.
	if trust.CABundle != "" {
		config.RootCAs = x509.NewCertPool()
		parsed := config.RootCAs.AppendCertsFromPEM([]byte(trust.CABundle))
		if !parsed {
			return nil, errors.New("caBundle holds no certificate; it must be PEM, and not in base64")
		}
	}
	return config, nil
}

func probeHTTP(ctx context.Context, p *v1.HTTPProbe) error {
	return get(ctx, p, http.ProxyFromEnvironment)
}

func get(ctx context.Context, p *v1.HTTPProbe, proxy func(*http.Request) (*url.URL, error)) error {
	config, err := tlsConfig(p.Trust)
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{Proxy: proxy, TLSClientConfig: config, DisableKeepAlives: true}}
	if p.Status/100 == 3 {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "podsteward-probe")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	target := request.URL.Redacted()
	switch {
	case p.Status != 0 && response.StatusCode != int(p.Status):
		return fmt.Errorf("%s answered %s, not %d", target, text.Bound(response.Status, 100), p.Status)
	case p.Status == 0 && response.StatusCode/100 != 2:
		return fmt.Errorf("%s answered %s", target, text.Bound(response.Status, 100))
	case p.Body == "":
		return nil
	}
	// The body is not quoted: anyone who can reach the status page would see it.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if bytes.Contains(body, []byte(p.Body)) {
		return nil
	}
	return errors.Join(fmt.Errorf("the body of %s (%d bytes read) does not contain %q", target, len(body), p.Body), err)
}

func probeTCP(ctx context.Context, p *v1.TCPProbe) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", p.Address)
	if err != nil {
		return err
	}
	return connection.Close()
}

func probeDNS(ctx context.Context, p *v1.DNSProbe) error {
	_, err := net.DefaultResolver.LookupHost(ctx, p.Name)
	return err
}

func probeTLS(ctx context.Context, p *v1.TLSProbe, now time.Time) error {
	config, err := tlsConfig(p.Trust)
	if err != nil {
		return err
	}
	config.ServerName = p.ServerName
	connection, err := (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", p.Address)
	if err != nil {
		return fmt.Errorf("no TLS handshake with %s: %w", p.Address, err)
	}
	defer connection.Close() //nolint:errcheck // Nothing was written.
	secured, _ := connection.(*tls.Conn)
	chains := secured.ConnectionState().VerifiedChains
	if p.InsecureSkipVerify {
		chains = [][]*x509.Certificate{secured.ConnectionState().PeerCertificates[:1]}
	}
	// One chain that lasts is enough.
	for _, chain := range chains {
		if err = lasts(chain, now, ptr.Deref(p.MinDaysLeft, 0)); err == nil {
			break
		}
	}
	return err
}

func lasts(chain []*x509.Certificate, now time.Time, days int32) error {
	for _, certificate := range chain {
		if left := certificate.NotAfter.Sub(now); left < time.Duration(days)*day {
			return fmt.Errorf("the certificate %q is valid until %s: it has %s left, and minDaysLeft is %d",
				certificate.Subject, certificate.NotAfter.UTC().Format(time.RFC3339), text.Count(int(max(left, 0)/day), "day"), days)
		}
	}
	return nil
}
