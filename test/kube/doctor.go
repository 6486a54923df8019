package kube

import (
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/query/doctor"
)

// AwaitDoctor waits until the checks of podsteward doctor that are not OK are these, as "CHECK RESULT", and returns
// their messages and fixes.
func (c *Cluster) AwaitDoctor(t *testing.T, results ...string) (said string) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		stdout, err := c.Try(Podsteward, "doctor", "--output=json")
		var answer struct{ Items []doctor.Finding }
		require.NoError(collect, json.Unmarshal([]byte(stdout), &answer), err)
		var found []string
		failed := false
		said = ""
		for _, f := range answer.Items {
			if f.Result != doctor.OK {
				found, said, failed = append(found, f.Check+" "+string(f.Result)), said+f.Message+"\n"+f.Fix+"\n", failed || f.Result == doctor.Failed
			}
		}
		require.Equal(collect, results, found, said)
		var exit *exec.ExitError
		if failed {
			require.ErrorAs(collect, err, &exit)
			require.Equal(collect, 1, exit.ExitCode())
		} else if len(found) == 0 {
			require.NoError(collect, err)
		}
	}, 2*time.Minute, time.Second)
	return said
}
