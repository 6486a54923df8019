package diagnose

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func ago(d string) time.Time {
	parsed, err := time.ParseDuration(d)
	if err != nil {
		panic(err)
	}
	return now.Add(-parsed)
}

var relativeTime = regexp.MustCompile(`@-?\w+`)

// pod is an hour old, on a node, and not ready. Each overlay is YAML in flow style, in which @5m is five minutes ago.
func pod(overlays ...string) *corev1.Pod {
	p := &corev1.Pod{}
	base := `metadata: {namespace: shop, name: web-1, uid: now, creationTimestamp: @1h},
		spec: {nodeName: node-a, containers: [{name: app, image: "images.example/shop/web:2"}]},
		status: {phase: Pending, startTime: @1h}`
	for _, overlay := range append([]string{base}, overlays...) {
		overlay = relativeTime.ReplaceAllStringFunc(overlay, func(d string) string { return `"` + ago(d[1:]).Format(time.RFC3339) + `"` })
		if err := yaml.UnmarshalStrict([]byte("{"+strings.ReplaceAll(overlay, "\t", " ")+"}"), p); err != nil {
			panic(fmt.Errorf("%s: %w", overlay, err))
		}
	}
	return p
}

const (
	running  = `status: {phase: Running}`
	ready    = `status: {phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: @59m}]}`
	creating = `status: {containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}`
)

func app(status string) string { return `status: {containerStatuses: [{name: app, ` + status + `}]}` }

func waiting(reason, message string) string {
	return app(fmt.Sprintf(`state: {waiting: {reason: %q, message: %q}}`, reason, message))
}

// looping is a container that is backing off after a run of 30 seconds.
func looping(end string) string {
	return `status: {phase: Running, containerStatuses: [{name: app, restartCount: 15, state: {waiting: {reason: CrashLoopBackOff}},
		lastState: {terminated: {startedAt: @90s, finishedAt: @1m, ` + end + `}}}]}`
}

func unschedulable(message string) string {
	return fmt.Sprintf(`spec: {nodeName: ""}, status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %q}]}`, message)
}

func warning(last, reason, message string) *event.Event {
	return &event.Event{Kind: "Pod", Name: "web-1", UID: "now", Warning: true, Reason: reason, Message: message, First: ago(last), Last: ago(last)}
}

func normal(last, reason, message string) *event.Event {
	e := warning(last, reason, message)
	e.Warning = false
	return e
}

func caseOf(p *corev1.Pod, events ...*event.Event) Case {
	return Case{Pod: p, Now: now, Owner: "Deployment/web", Events: func(kind, name string) []*event.Event {
		return slices.DeleteFunc(slices.Clone(events), func(e *event.Event) bool { return e.Kind != kind || e.Name != name })
	}}
}

// verdict diagnoses a case, and checks what must hold for all: neither trimming the pod, nor the order of the Events,
// nor their duplicates change the finding.
func verdict(t *testing.T, c Case) *Finding {
	t.Helper()
	f := Diagnose(c)
	events, random := c.Events, rand.New(rand.NewPCG(1, 2)) //nolint:gosec // It is seeded on purpose.
	if c.Pod = kubepod.Slim(c.Pod).Trimmed(); c.Pod == nil {
		require.Nil(t, f, "Trim dropped a pod that has a finding")
		return nil
	}
	c.Events = func(kind, name string) []*event.Event {
		twice := slices.Repeat(events(kind, name), 2)
		random.Shuffle(len(twice), func(i, j int) { twice[i], twice[j] = twice[j], twice[i] })
		return twice
	}
	for range 4 {
		require.Equal(t, f, Diagnose(c))
	}
	return f
}

// stuck requires a finding that is due, with this cause and this text in its message or advice.
func stuck(t *testing.T, c Case, cause Cause, text string) *Finding {
	t.Helper()
	f := verdict(t, c)
	require.NotNil(t, f)
	require.Equal(t, cause, f.Cause, f.Message)
	require.Contains(t, f.Message+"\n"+f.Advice, text)
	require.False(t, f.Due(DefaultStuckFor).After(now), "it is not due before %s", f.Due(DefaultStuckFor))
	return f
}

func since(f *Finding) time.Duration { return now.Sub(f.Since.Time) }

func at(d string) metav1.Time { return metav1.NewTime(ago(d)) }
