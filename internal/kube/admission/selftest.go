package admission

import (
	"encoding/json"
	"strings"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// The self-test is the dry run of a PodTemplate with a label, in the operator's namespace. Its entry is called as all the
// others are, but fails closed, so the API server says why a call has failed.
const (
	SelfTestEntry = "self-test.podsteward.io"
	SelfTestLabel = "podsteward.io/self-test"

	replicaPrefix = SelfTestLabel + "="
)

// Replica is the answer to a self-test.
type Replica struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Warning encodes the answer.
func (r Replica) Warning() string {
	encoded, _ := json.Marshal(r) // It has only strings.
	return replicaPrefix + string(encoded)
}

// SelfTest is how one went. The zero value says nothing: the API server has made no call.
type SelfTest struct {
	// Answer is nil unless a replica has answered.
	Answer *Replica
	// Failure has the API server's words for a call that failed.
	Failure string
}

// ReadSelfTest takes the API server's warnings and its refusal, if any. It passes over those of other webhooks.
func ReadSelfTest(warnings []string, refusal string) (test SelfTest) {
	for _, warning := range warnings {
		var replica Replica
		if encoded, ours := strings.CutPrefix(warning, replicaPrefix); ours && json.Unmarshal([]byte(encoded), &replica) == nil {
			return SelfTest{Answer: &replica}
		}
	}
	if _, why, failed := strings.Cut(refusal, `failed calling webhook "`+SelfTestEntry+`": `); failed {
		test.Failure = text.Message(strings.TrimPrefix(why, "failed to call webhook: "))
	}
	return test
}

// Obstacle is what keeps the API server from the webhooks.
type Obstacle string

// The obstacles.
const (
	NoReplica   Obstacle = "NoReplica"
	NoService   Obstacle = "NoService"
	Certificate Obstacle = "Certificate"
	WrongPort   Obstacle = "WrongPort"
	Network     Obstacle = "Network"
	// Unexplained is for an error that is none of these.
	Unexplained Obstacle = "Unexplained"
)

// obstacles are known by the words of the API server, of Go, and of the tunnels of managed clusters. The first that fits counts.
var obstacles = []struct {
	obstacle Obstacle
	signs    []string
}{
	{NoReplica, []string{"no endpoints available"}},
	{NoService, []string{`service "podsteward" not found`}},
	{Certificate, []string{"x509:", "remote error: tls:"}},
	{WrongPort, []string{"connection refused", "no service port", "HTTP response to HTTPS client"}},
	{Network, []string{"deadline exceeded", "i/o timeout", "Timeout exceeded", "handshake timeout", "no route to host", "unreachable", "Address is not allowed", "No agent available"}},
}

// Obstacle reads the failure.
func (t SelfTest) Obstacle() Obstacle {
	for _, row := range obstacles {
		for _, sign := range row.signs {
			if strings.Contains(t.Failure, sign) {
				return row.obstacle
			}
		}
	}
	return Unexplained
}
