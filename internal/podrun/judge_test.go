package podrun

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/diagnose"
)

func TestJudge(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	main := func(state string) string { return `containerStatuses: [{name: main, state: {` + state + `}}]` }
	const evicted = `conditions: [{type: DisruptionTarget, status: "True", reason: EvictionByEvictionAPI, lastTransitionTime: @05}], `
	// The run has 30 seconds, and patience for 10. @05 is five seconds after its start.
	for name, test := range map[string]struct {
		status string
		at     int
		state  State
		reason string
	}{
		"at work":                         {main(`running: {}`), 20, Running, ""},
		"done, beside a sidecar":          {`phase: Running, containerStatuses: [{name: proxy, state: {running: {}}}, {name: main, state: {terminated: {finishedAt: @03}}}]`, 4, Succeeded, ""},
		"done while nobody looked":        {main(`terminated: {finishedAt: @03}`), 500, Succeeded, ""},
		"done too late":                   {main(`terminated: {finishedAt: @40}`), 500, Failed, "TimedOut"},
		"a sidecar's crash is not blamed": {`containerStatuses: [{name: proxy, state: {terminated: {reason: OOMKilled}}}, {name: main, state: {terminated: {exitCode: 3}}}]`, 1, Failed, "ApplicationCrash"},
		"a failed init container":         {`phase: Failed, initContainerStatuses: [{name: i, state: {terminated: {exitCode: 1}}}]`, 1, Failed, "ApplicationCrash"},
		"a fault that may pass":           {main(`waiting: {reason: ErrImagePull, message: not found}`), 9, Running, "ImageNotFound"},
		"a fault that has not":            {main(`waiting: {reason: ErrImagePull, message: not found}`), 10, Failed, "ImageNotFound"},
		"about to start":                  {main(`waiting: {}`), 2, Running, ""},
		"its node went down just then":    {`conditions: [{type: PodReadyToStartContainers, status: "False"}], ` + main(`waiting: {}`), 2, Interrupted, "Interrupted"},
		"slow to start":                   {main(`waiting: {reason: ContainerCreating}`), 29, Running, ""},
		"never started":                   {main(`waiting: {reason: ContainerCreating}`), 30, Failed, "TimedOut"},
		"still at work":                   {main(`running: {}`), 30, Failed, "TimedOut"},
		"ended by its kubelet":            {`phase: Failed, reason: DeadlineExceeded, ` + main(`terminated: {exitCode: 137, finishedAt: @32}`), 500, Failed, "TimedOut"},
		"evicted, and exits politely":     {evicted + main(`terminated: {finishedAt: @06}`), 7, Interrupted, "Interrupted"},
		"evicted after it was done":       {evicted + main(`terminated: {finishedAt: @03}`), 7, Succeeded, ""},
	} {
		t.Run(name, func(t *testing.T) {
			text := `{metadata: {creationTimestamp: @00, annotations: {` + MainAnnotation + `: main}}, spec: {nodeName: a, restartPolicy: Never}, status: {` + test.status + `}}`
			pod := &corev1.Pod{}
			require.NoError(t, yaml.UnmarshalStrict([]byte(regexp.MustCompile(`@(\d\d)`).ReplaceAllString(text, `"2030-01-01T00:00:${1}Z"`)), pod))
			run := Run{PodRun: new(Begin("p", start, 30*time.Second)), StartWithin: 10 * time.Second}
			o := Judge(run, diagnose.Case{Pod: pod, Now: start.Add(time.Duration(test.at) * time.Second)})
			require.Equal(t, test.state, o.State, o.Message)
			require.Equal(t, test.reason, o.Reason, o.Message)
			require.Equal(t, test.state == Running, !o.Next.IsZero())
		})
	}
}
