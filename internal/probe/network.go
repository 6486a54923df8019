package probe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const day = 24 * time.Hour

func connect(ctx context.Context, address string) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return connection.Close()
}

func (a *attempt) tcp(ctx context.Context, p *v1.TCPProbe) error {
	a.aimAt(p.Address)
	watch := &stopwatch{clock: a.Clock}
	err := connect(watch.trace(ctx), p.Address)
	a.details.Timings, _ = watch.read()
	return err
}

func (a *attempt) tls(ctx context.Context, p *v1.TLSProbe) error {
	a.aimAt(p.Address)
	config, err := a.tlsConfig(p.Trust, p.ServerName)
	if err != nil {
		return err
	}
	watch := &stopwatch{clock: a.Clock}
	connection, err := (&tls.Dialer{Config: config}).DialContext(watch.trace(ctx), "tcp", p.Address)
	watch.stop(handshaking)
	if a.details.Timings, a.target.Answered = watch.read(); err != nil {
		return fmt.Errorf("no TLS handshake with %s: %w", p.Address, err)
	}
	defer connection.Close() //nolint:errcheck // Nothing was written.
	secured, _ := connection.(*tls.Conn)
	if p.ClientCertificate != nil {
		if err := awaitObjection(ctx, secured); err != nil {
			return fmt.Errorf("%s does not accept the client certificate: %w", p.Address, err)
		}
	}
	first := a.noteExpiry(new(secured.ConnectionState()))
	days := ptr.Deref(p.MinDaysLeft, 0)
	if left := first.NotAfter.Sub(a.Clock.Now()); left < time.Duration(days)*day {
		// Nothing behind the address is at fault.
		a.target = v1.FailedTarget{}
		return fmt.Errorf("the certificate %q is valid until %s: it has %s left, and minDaysLeft is %d",
			first.Subject, first.NotAfter.UTC().Format(time.RFC3339), text.Count(int(max(left, 0)/day), "day"), days)
	}
	return nil
}

// awaitObjection is for TLS 1.3, where the client's handshake is over before the server has looked at its certificate.
func awaitObjection(ctx context.Context, connection *tls.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	deadline, _ := ctx.Deadline()
	_ = connection.SetReadDeadline(deadline)
	_, err := connection.Read(make([]byte, 1))
	if alert, _ := errors.AsType[*net.OpError](err); alert != nil && alert.Op == "remote error" {
		return err
	}
	return nil
}

// noteExpiry returns the certificate that ends the server's chain. One chain that lasts is enough.
func (a *attempt) noteExpiry(state *tls.ConnectionState) *x509.Certificate {
	byExpiry := func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }
	var ends []*x509.Certificate
	for _, chain := range state.VerifiedChains {
		ends = append(ends, slices.MinFunc(chain, byExpiry))
	}
	if len(ends) == 0 {
		ends = state.PeerCertificates[:1]
	}
	first := slices.MaxFunc(ends, byExpiry)
	a.details.CertificateExpiry = new(metav1.NewTime(first.NotAfter))
	return first
}
