package operator

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	webhookserver "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/podsteward/podsteward/internal/cluster/namespaces"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/controller/certs"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

func newManager(ctx context.Context, cluster *rest.Config, o Options, holder *certs.Holder, stopping <-chan struct{}) (ctrl.Manager, error) {
	host, portText, splitErr := net.SplitHostPort(o.WebhookAddress)
	port, err := strconv.Atoi(portText)
	if splitErr != nil || err != nil {
		return nil, fmt.Errorf("--webhook-bind-address must be [HOST]:PORT, not %q", o.WebhookAddress)
	}

	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme:                        scheme.New(),
		Cache:                         cacheOptions(o.Namespace),
		Client:                        client.Options{FieldOwner: name},
		LeaderElection:                o.LeaderElection,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       o.Namespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.LeaseDuration,
		RenewDeadline:                 new(o.LeaseDuration * 2 / 3),
		RetryPeriod:                   new(min(o.LeaseDuration*2/15, 2*time.Second)),
		GracefulShutdownTimeout:       new(15 * time.Second),
		Controller: config.Controller{
			// Listing the pods of a large cluster takes a while.
			CacheSyncTimeout: 10 * time.Minute,
			// Tests run several replicas in one process.
			SkipNameValidation: new(true),
		},
		HealthProbeBindAddress: o.HealthAddress,
		PprofBindAddress:       o.ProfileAddress,
		Metrics:                metricsserver.Options{BindAddress: o.MetricsAddress},
		WebhookServer: drainingServer{stopping: stopping, Server: webhookserver.NewServer(webhookserver.Options{
			Host: host, Port: port,
			TLSOpts: []func(*tls.Config){func(c *tls.Config) {
				c.GetCertificate = holder.GetCertificate
				// With HTTP/2 the API server would send every call down one connection, to one replica.
				c.NextProtos = []string{"http/1.1"}
			}},
		})},
	})
	if err != nil {
		return nil, err
	}

	// Every replica needs these to serve the webhooks, leader or not.
	watched := []client.Object{&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}}
	if o.PresetsEnabled {
		watched = append(watched, namespaces.Metadata())
	}
	if o.watchesPods() {
		for _, kind := range owners.Watched {
			watched = append(watched, owners.Metadata(kind))
		}
	}
	for _, object := range watched {
		if _, err := manager.GetCache().GetInformer(ctx, object); err != nil {
			return nil, err
		}
	}
	return manager, nil
}
