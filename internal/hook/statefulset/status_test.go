package statefulset

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

func TestOnlyHelmIsToldOfAFailureInTheStatus(t *testing.T) {
	w, aborted := newWorld("a=1 b", "a", "a a a"), &v1.HookRun{Status: v1.HookRunStatus{Phase: v1.HookAborted}}
	require.Nil(t, w.read().Progress(aborted, time.Time{}))
	w.set.Annotations["meta.helm.sh/release-name"] = "db"
	w.set = *w.read().Progress(aborted, time.Time{})
	require.Len(t, w.set.Status.Conditions, 1)
	require.Nil(t, w.read().Progress(aborted, time.Time{}))
	w.set.Annotations[v1.HooksRequestAnnotation] = hook.Request(hook.Retry, aborted)
	require.Empty(t, w.read().Progress(aborted, time.Time{}).Status.Conditions)
}
