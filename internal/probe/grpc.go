package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/mask"
)

// The health call is one POST over HTTP/2, with a message of one field each way. gRPC's own client would be a tenth of
// the resident runner, so it is only the tests' server.
const (
	healthPath = "/grpc.health.v1.Health/Check"
	// A message follows a flag for compression and its length.
	frameHeader = 5
	maxReply    = 4 << 10
)

// The names go by their numbers in the protocol.
var (
	grpcCodes = strings.Fields(`OK Canceled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists PermissionDenied ResourceExhausted
		FailedPrecondition Aborted OutOfRange Unimplemented Internal Unavailable DataLoss Unauthenticated`)
	servingStates = []string{"UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"}
)

func nameIn(names []string, number uint64) string {
	if number < uint64(len(names)) {
		return names[number]
	}
	return strconv.FormatUint(number, 10)
}

type healthReply struct{ code, message, state string }

func (a *attempt) grpc(ctx context.Context, p *v1.GRPCProbe) (err error) {
	a.aimAt(p.Address)
	to := url.URL{Scheme: "http", Host: p.Address, Path: healthPath}
	transport := &http.Transport{Protocols: new(http.Protocols), DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeaders}
	transport.Protocols.SetUnencryptedHTTP2(p.TLS == nil)
	if transport.Protocols.SetHTTP2(p.TLS != nil); p.TLS != nil {
		to.Scheme = "https"
		if transport.TLSClientConfig, err = a.tlsConfig(p.TLS.Trust, p.TLS.ServerName); err != nil {
			return err
		}
	}
	defer transport.CloseIdleConnections()
	watch := &stopwatch{clock: a.Clock}
	reply, err := askHealth(watch.trace(ctx), transport, to.String(), p.Service)
	a.details.Timings, a.target.Answered = watch.read()

	subject := p.Address
	if p.Service != "" {
		subject = fmt.Sprintf("the service %q of %s", p.Service, p.Address)
	}
	switch {
	case err != nil && !a.target.Answered:
		return fmt.Errorf("no connection to %s: %w", p.Address, err)
	case err != nil:
		return quoting{fmt.Sprintf("the health call for %s failed", subject), ": " + mask.Text(err.Error())}
	case reply.code == "Unimplemented":
		return fmt.Errorf("%s does not offer grpc.health.v1.Health", p.Address)
	case reply.code == "NotFound":
		return fmt.Errorf("%s knows no service %q", p.Address, p.Service)
	case reply.code != "OK":
		return quoting{fmt.Sprintf("the health call for %s failed with %s", subject, reply.code), ": " + mask.Text(reply.message)}
	case reply.state != "SERVING":
		return fmt.Errorf("%s is %s", subject, reply.state)
	}
	return nil
}

func askHealth(ctx context.Context, transport http.RoundTripper, url, service string) (reply healthReply, err error) {
	question := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), service)
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(question))), question...) //nolint:gosec // A name is short.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(frame))
	if err != nil {
		return reply, err
	}
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}, "User-Agent": {userAgent}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close() //nolint:errcheck // It is only read.
	if frame, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
		return reply, err
	}
	return readHealth(response, frame)
}

// readHealth looks in the headers too, since an answer without a message has no trailers.
func readHealth(response *http.Response, frame []byte) (reply healthReply, err error) {
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	code, err := strconv.ParseUint(field("Grpc-Status"), 10, 32)
	if err != nil {
		return reply, fmt.Errorf("its answer is not gRPC's, and has the HTTP status %d", response.StatusCode)
	}
	message, err := url.PathUnescape(field("Grpc-Message"))
	if err != nil {
		// Some servers leave a percent sign as it is.
		message = field("Grpc-Message")
	}
	if reply = (healthReply{code: nameIn(grpcCodes, code), message: message, state: servingStates[0]}); code != 0 {
		return reply, nil
	}
	if len(frame) < frameHeader || frame[0] != 0 || int64(binary.BigEndian.Uint32(frame[1:])) != int64(len(frame)-frameHeader) {
		return reply, errors.New("its answer has no message that can be read")
	}
	for fields := frame[frameHeader:]; len(fields) > 0; {
		number, kind, length := protowire.ConsumeField(fields)
		if length < 0 {
			return reply, protowire.ParseError(length)
		}
		if number == 1 && kind == protowire.VarintType {
			_, _, tag := protowire.ConsumeTag(fields)
			state, _ := protowire.ConsumeVarint(fields[tag:])
			reply.state = nameIn(servingStates, state)
		}
		fields = fields[length:]
	}
	return reply, nil
}
