package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/podsteward/podsteward/internal/publish"
)

// Holder holds the certificate that this replica serves. It keeps the last good one if the Secret is lost or damaged.
type Holder struct {
	Host    string
	Clock   clock.PassiveClock
	current atomic.Pointer[loaded]
}

type loaded struct {
	pair        KeyPair
	certificate *tls.Certificate
}

// Watch keeps the certificate current. The cache must hold no Secret but ours.
func (h *Holder) Watch(ctx context.Context, informers cache.Informers) error {
	informer, err := informers.GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    h.load,
		UpdateFunc: func(_, secret any) { h.load(secret) },
	})
	return err
}

func (h *Holder) load(object any) {
	secret, ok := object.(*corev1.Secret)
	if !ok {
		return
	}
	pair := Read(secret.Data).Serving
	if certificate := pair.verify(h.Host, h.Clock.Now()); certificate != nil {
		h.current.Store(&loaded{pair, certificate})
		publish.CertificateExpiry.Set(float64(certificate.Leaf.NotAfter.Unix()))
	}
}

// InUse returns what is being served, which is nothing at first.
func (h *Holder) InUse() KeyPair {
	if current := h.current.Load(); current != nil {
		return current.pair
	}
	return KeyPair{}
}

// GetCertificate is for tls.Config.
func (h *Holder) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if current := h.current.Load(); current != nil {
		return current.certificate, nil
	}
	return nil, errors.New("the leader has not issued a certificate yet")
}
