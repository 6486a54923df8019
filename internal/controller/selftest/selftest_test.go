package selftest

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/podsteward/podsteward/internal/kube/admission"
)

func TestOnlyFailuresThatLastCount(t *testing.T) {
	// A test passes (+), fails (-) or makes no call (?). The result is the number of the failure that counts.
	for tests, want := range map[string]string{
		"": "unknown", "??????": "unknown", "----": "unknown", "+": "", "+----": "", "----+----": "", "-----+": "",
		"-----": "4", "+--------": "5", "-???-": "4", "-----??": "4",
	} {
		var h history
		now := time.Unix(1000, 0)
		for i, outcome := range tests {
			var wait time.Duration
			h, wait = h.after(map[rune]admission.SelfTest{'+': {Answer: &admission.Replica{}}, '-': {Failure: strconv.Itoa(i)}}[outcome], now)
			now = now.Add(wait)
		}
		assert.Equal(t, want, map[bool]string{true: h.failure, false: "unknown"}[h.known], tests)
	}
}
