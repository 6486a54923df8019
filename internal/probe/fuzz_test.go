package probe

import (
	"encoding/binary"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzHealthFrame(f *testing.F) {
	corpus.Add(f, 300, "\x00\x00\x00\x00\x02\x08\x01", "\x00\x00\x00\x00\x00", "\x00\x00\x00\x00\x07\x12\x01a\x08\x01\x08\x02", "\x00\x00\x00\x00\x04\x08\x01")
	f.Fuzz(func(t *testing.T, frame string) {
		reply, err := readHealth(&http.Response{Trailer: http.Header{"Grpc-Status": {"0"}}}, []byte(frame))
		var want healthpb.HealthCheckResponse
		whole := len(frame) >= frameHeader && frame[0] == 0 && int(binary.BigEndian.Uint32([]byte(frame[1:]))) == len(frame)-frameHeader
		if !whole {
			require.Error(t, err)
		} else if proto.Unmarshal([]byte(frame[frameHeader:]), &want) == nil {
			require.NoError(t, err)
			// The library cuts a larger number down to 32 bits.
			if slices.Contains(servingStates, reply.state) {
				require.Equal(t, want.GetStatus().String(), reply.state)
			}
		}
	})
}

func FuzzHealthMessage(f *testing.F) {
	corpus.Add(f, 100, "no database", "caf%C3%A9 is closed", "100% full")
	f.Fuzz(func(t *testing.T, message string) {
		read := func(sent string) string {
			reply, err := readHealth(&http.Response{Header: http.Header{"Grpc-Status": {"14"}, "Grpc-Message": {sent}}}, nil)
			require.NoError(t, err)
			return reply.message
		}
		require.Equal(t, message, read(url.PathEscape(message)))
		require.Equal(t, message == "", read(message) == "", "one that is badly encoded must not be lost")
	})
}
