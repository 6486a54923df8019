package probe

import (
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

func (a *attempt) grpc(ctx context.Context, p *v1.GRPCProbe) error {
	a.aimAt(p.Address)
	security := insecure.NewCredentials()
	if p.TLS != nil {
		config, err := a.tlsConfig(p.TLS.Trust, p.TLS.ServerName)
		if err != nil {
			return err
		}
		security = credentials.NewTLS(config)
	}
	watch := &stopwatch{clock: a.Clock}
	connection, err := grpc.NewClient("passthrough:///"+p.Address, grpc.WithTransportCredentials(security), grpc.WithUserAgent(userAgent),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(watch.trace(ctx), "tcp", address)
		}))
	if err != nil {
		return unmeasured{err}
	}
	defer connection.Close() //nolint:errcheck // The verdict is in.
	reply, err := health.NewHealthClient(connection).Check(ctx, &health.HealthCheckRequest{Service: p.Service})
	a.details.Timings, a.target.Answered = watch.read()

	subject := p.Address
	if p.Service != "" {
		subject = fmt.Sprintf("the service %q of %s", p.Service, p.Address)
	}
	switch failure := status.Convert(err); {
	case failure.Code() == codes.Unimplemented:
		return fmt.Errorf("%s does not offer grpc.health.v1.Health", p.Address)
	case failure.Code() == codes.NotFound:
		return fmt.Errorf("%s knows no service %q", p.Address, p.Service)
	case err != nil && !a.target.Answered:
		return fmt.Errorf("no connection to %s: %s", p.Address, failure.Message())
	case err != nil:
		return quoting{fmt.Sprintf("the health call for %s failed with %s", subject, failure.Code()), ": " + mask.Text(failure.Message())}
	case reply.GetStatus() != health.HealthCheckResponse_SERVING:
		return fmt.Errorf("%s is %s", subject, reply.GetStatus())
	}
	return nil
}
