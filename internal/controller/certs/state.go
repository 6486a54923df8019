// Package certs makes, shares and rotates the webhooks' certificate.
//
// All replicas serve the certificate in one Secret and load it from a watch. The leader rotates it in three steps, so
// that whatever a replica serves is trusted at every moment: trust the next CA, serve its certificate, drop the old CA.
package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// KeyPair is a serving certificate, its key, and the CA that signed it, in PEM.
type KeyPair struct{ CA, Cert, Key []byte }

// State is the content of the Secret.
type State struct {
	Serving KeyPair
	// Next is trusted but not yet served.
	Next KeyPair
	// PreviousCA is still trusted, for replicas that have not yet seen the change.
	PreviousCA []byte
	// Changed is the time of the last step.
	Changed time.Time
}

const changedKey = "changed"

func (s *State) entries() map[string]*[]byte {
	return map[string]*[]byte{
		"ca.crt": &s.Serving.CA, corev1.TLSCertKey: &s.Serving.Cert, corev1.TLSPrivateKeyKey: &s.Serving.Key,
		"next-ca.crt": &s.Next.CA, "next.crt": &s.Next.Cert, "next.key": &s.Next.Key,
		"previous-ca.crt": &s.PreviousCA,
	}
}

// Read takes the state from a Secret's data. Whatever is damaged there is replaced by the next step.
func Read(data map[string][]byte) State {
	var s State
	for key, entry := range s.entries() {
		*entry = data[key]
	}
	s.Changed, _ = time.Parse(time.RFC3339Nano, string(data[changedKey]))
	return s
}

func (s State) data() map[string][]byte {
	data := map[string][]byte{changedKey: []byte(s.Changed.UTC().Format(time.RFC3339Nano))}
	for key, entry := range s.entries() {
		if len(*entry) > 0 {
			data[key] = *entry
		}
	}
	return data
}

// Bundle returns the CAs that the API server must trust.
func (s State) Bundle() []byte { return slices.Concat(s.Serving.CA, s.Next.CA, s.PreviousCA) }

// Usable reports whether the serving certificate is good for the host at this time.
func (s State) Usable(host string, now time.Time) bool { return s.Serving.verify(host, now) != nil }

// verify returns the certificate if it is good for the host at this time, else nil.
func (p KeyPair) verify(host string, now time.Time) *tls.Certificate {
	certificate, err := tls.X509KeyPair(p.Cert, p.Key)
	roots := x509.NewCertPool()
	if err != nil || !roots.AppendCertsFromPEM(p.CA) {
		return nil
	}
	if _, err := certificate.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, CurrentTime: now}); err != nil {
		return nil
	}
	return &certificate
}

// Policy says what certificates are for and how long they last.
type Policy struct {
	Host     string
	Lifetime time.Duration
}

// settle is the time that every API server and replica gets to see one step before the next.
func (p Policy) settle() time.Duration { return min(time.Minute, p.Lifetime/12) }

// step returns the state that is due and, if that is the same, when to look again. trusted is what the API server's
// webhook configurations hold. inUse is what this replica serves, in case the Secret was lost.
func (p Policy) step(s State, inUse KeyPair, trusted [][]byte, now time.Time) (State, time.Duration, error) {
	serving := s.Serving.verify(p.Host, now)
	if serving == nil {
		fresh, err := p.issue(now)
		if inUse.verify(p.Host, now) != nil {
			return State{Serving: inUse, Next: fresh, Changed: now}, 0, err
		}
		return State{Serving: fresh, Changed: now}, 0, err
	}

	// A certificate that is about to expire leaves less time.
	settle := max(time.Second/2, min(p.settle(), serving.Leaf.NotAfter.Sub(s.Changed)/2))
	untilSettled := s.Changed.Add(settle).Sub(now)
	switch {
	case (len(s.Next.CA) > 0 || len(s.PreviousCA) > 0) && untilSettled > 0:
		return s, untilSettled, nil
	case s.Next.verify(p.Host, now) != nil:
		if slices.ContainsFunc(trusted, func(bundle []byte) bool { return !bytes.Contains(bundle, s.Next.CA) }) {
			return s, settle, nil
		}
		return State{Serving: s.Next, PreviousCA: s.Serving.CA, Changed: now}, 0, nil
	case len(s.Next.CA) > 0 || len(s.PreviousCA) > 0:
		return State{Serving: s.Serving, Changed: now}, 0, nil
	}

	// Renew with a third of the lifetime left, and at once if the lifetime has been shortened.
	left := serving.Leaf.NotAfter.Sub(now)
	if untilDue := left - p.Lifetime/3; untilDue > 0 && left <= p.Lifetime+backdate {
		return s, untilDue, nil
	}
	next, err := p.issue(now)
	return State{Serving: s.Serving, Next: next, Changed: now}, 0, err
}
