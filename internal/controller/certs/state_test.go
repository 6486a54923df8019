package certs

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	policy = Policy{Host: "podsteward.podsteward.svc", Lifetime: 90 * time.Hour}
	epoch  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func step(t *testing.T, p Policy, s State, inUse KeyPair, trusted []byte, now time.Time) (State, time.Duration) {
	t.Helper()
	next, wait, err := p.step(Read(s.data()), inUse, [][]byte{trusted}, now)
	require.NoError(t, err)
	return next, wait
}

func TestWhatIsServedIsAlwaysTrusted(t *testing.T) {
	now := epoch
	state, _ := step(t, policy, State{}, KeyPair{}, nil, now)
	rotations := 0
	for now.Before(epoch.Add(3 * policy.Lifetime)) {
		next, wait := step(t, policy, state, state.Serving, state.Bundle(), now)
		// Each of the API server and a replica may be one step behind the other.
		require.True(t, bytes.Contains(state.Bundle(), next.Serving.CA))
		require.True(t, bytes.Contains(next.Bundle(), state.Serving.CA))
		if !bytes.Equal(next.Serving.Cert, state.Serving.Cert) {
			rotations++
			require.GreaterOrEqual(t, now.Sub(state.Changed), time.Minute)
		}
		state, now = next, now.Add(wait)
		require.True(t, state.Usable(policy.Host, now))
	}
	require.Equal(t, 4, rotations)
	require.Equal(t, state.Serving.CA, state.Bundle(), "old CAs are dropped")
}

func TestNextIsNotServedUntilItIsTrusted(t *testing.T) {
	first, _ := step(t, policy, State{}, KeyPair{}, nil, epoch)
	due := epoch.Add(60 * time.Hour)
	staged, _ := step(t, policy, first, first.Serving, first.Bundle(), due)
	require.NotEmpty(t, staged.Next.Cert)

	later, wait := step(t, policy, staged, first.Serving, first.Bundle(), due.Add(time.Hour))
	require.Equal(t, first.Serving, later.Serving)
	require.Positive(t, wait)
}

func TestARotationThatStartsLateEndsBeforeTheExpiry(t *testing.T) {
	first, _ := step(t, policy, State{}, KeyPair{}, nil, epoch)
	late := epoch.Add(policy.Lifetime - 20*time.Second)
	staged, _ := step(t, policy, first, first.Serving, first.Bundle(), late)
	_, wait := step(t, policy, staged, first.Serving, staged.Bundle(), late)
	require.Equal(t, 10*time.Second, wait)

	switched, _ := step(t, policy, staged, first.Serving, staged.Bundle(), late.Add(wait))
	require.Equal(t, staged.Next, switched.Serving)
}

func TestUnusableCertificatesAreReplaced(t *testing.T) {
	good, _ := step(t, policy, State{}, KeyPair{}, nil, epoch)
	damaged := good
	damaged.Serving.Key = []byte("junk")

	expired, _ := step(t, policy, good, good.Serving, nil, epoch.Add(2*policy.Lifetime))
	require.True(t, expired.Usable(policy.Host, epoch.Add(2*policy.Lifetime)))

	moved, _ := step(t, Policy{Host: "127.0.0.1", Lifetime: time.Hour}, good, KeyPair{}, nil, epoch)
	require.True(t, moved.Usable("127.0.0.1", epoch))

	repaired, _ := step(t, policy, damaged, good.Serving, nil, epoch)
	require.Equal(t, good.Serving, repaired.Serving, "what the replicas serve stays trusted")
	require.NotEmpty(t, repaired.Next.Cert)

	shortened, _ := step(t, Policy{Host: policy.Host, Lifetime: time.Hour}, good, good.Serving, nil, epoch)
	require.NotEmpty(t, shortened.Next.Cert)
}
