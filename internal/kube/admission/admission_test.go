package admission

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The API server gives up on a request after 34 seconds, whatever the failure policies say.
func TestAPodOutlastsAllTheCallsThatFailOpen(t *testing.T) {
	const injection, reinvocation, ownerGuard = 1, 1, 1
	require.Less(t, (injection+reinvocation+ownerGuard)*Timeout, 34*time.Second/2, "other webhooks need time too")
}
