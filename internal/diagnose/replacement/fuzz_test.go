package replacement

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsteward/podsteward/test/corpus"
)

func FuzzRefusal(f *testing.F) {
	corpus.Add(f, 200, `admission webhook "a.example" denied the request: no`,
		`pods "web" is forbidden: exceeded quota: team, requested: limits.memory=1Gi,requests.cpu=500m, used: limits.memory=4Gi,requests.cpu=4, limited: requests.cpu=4`)
	f.Fuzz(func(t *testing.T, message string) {
		r := &Replacement{Old: &corev1.Pod{}, Sent: &corev1.Pod{}}
		r.Refuse(message)
		if r.Trial != OverQuota {
			require.Equal(t, Refused, r.Trial)
			require.Equal(t, message, r.Refusal)
		}
		for name := range r.Asked {
			require.Contains(t, message, string(name)+"=")
		}
	})
}
