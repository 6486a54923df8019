package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASelfTestIsAnsweredWhateverOtherWebhooksSay(t *testing.T) {
	replica := Replica{Name: "podsteward-a", Version: "1.2.3"}
	assert.Equal(t, SelfTest{Answer: &replica}, ReadSelfTest([]string{"deprecated", replica.Warning()}, `admission webhook "other" denied the request`))
}

func TestASelfTestThatMadeNoCallSaysNothing(t *testing.T) {
	for _, refusal := range []string{"", "podtemplates is forbidden", `Internal error occurred: failed calling webhook "other.example.com": context deadline exceeded`} {
		assert.Zero(t, ReadSelfTest([]string{replicaPrefix + "{"}, refusal), refusal)
	}
}

func TestTheObstacleOfAFailedSelfTest(t *testing.T) {
	const call = `Post "https://podsteward.podsteward.svc:443/self-test?timeout=5s": `
	for failure, obstacle := range map[string]Obstacle{
		call + `no endpoints available for service "podsteward"`:                                  NoReplica,
		call + `service "podsteward" not found`:                                                   NoService,
		call + "tls: failed to verify certificate: x509: certificate signed by unknown authority": Certificate,
		call + "dial tcp 10.96.0.7:443: connect: connection refused":                              WrongPort,
		call + "http: server gave HTTP response to HTTPS client":                                  WrongPort,
		call + "context deadline exceeded":                                                        Network,
		call + "Address is not allowed":                                                           Network,
		"the server could not find the requested resource":                                        Unexplained,
	} {
		test := ReadSelfTest(nil, `Internal error occurred: failed calling webhook "self-test.podsteward.io": failed to call webhook: `+failure)
		assert.Equal(t, failure, test.Failure)
		assert.Equal(t, obstacle, test.Obstacle(), failure)
	}
}
