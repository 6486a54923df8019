package podrun

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/podsteward/podsteward/internal/diagnose"
)

func TestAHopefulRunWaitsOnlyForWhatMayPass(t *testing.T) {
	refused := func(message string) *diagnose.Finding { return diagnose.Refusal("shop", "SyntheticCheck/c", message) }
	for f, givesUp := range map[*diagnose.Finding]bool{
		{Cause: diagnose.InsufficientResources}:                        false,
		{Cause: diagnose.RegistryRateLimited}:                          false,
		{Cause: diagnose.ImageNotFound}:                                true,
		refused(`exceeded quota: pods, requested: pods=1`):             false,
		refused(`Internal error occurred: failed calling webhook "a"`): false,
		refused(`violates PodSecurity "restricted:latest"`):            true,
	} {
		run := Run{StartWithin: 10 * time.Second, Hopeful: true}
		require.False(t, run.GivesUp(f, 9*time.Second))
		require.Equal(t, givesUp, run.GivesUp(f, time.Minute), f)
		run.Hopeful = false
		require.True(t, run.GivesUp(f, time.Minute))
	}
}
