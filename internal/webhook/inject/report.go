package inject

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/publish"
)

const (
	maxPendingReports = 256
	// refusalInterval bounds the status writes while a controller keeps trying to create a refused pod.
	refusalInterval = 30 * time.Second
	// repeatEvery keeps an Event in sight, which expires after an hour, for as long as new pods have the conflict.
	repeatEvery = 30 * time.Minute
)

// Reporter reports conflicts and warnings through Events, and refusals through the preset's status too. It works in the
// background, so that admission never waits for a write. It runs on every replica, because a refused pod leaves nothing
// behind for the leader to find.
type Reporter struct {
	publisher *publish.Publisher
	owners    *owners.Reader
	clock     clock.PassiveClock
	pending   chan report
}

type report struct {
	pod     *metav1.ObjectMeta
	preset  *preset.Preset
	message string
	reason  string
}

// NewReporter returns a Reporter, which must be started.
func NewReporter(publisher *publish.Publisher, ancestors *owners.Reader, clock clock.PassiveClock) *Reporter {
	return &Reporter{publisher: publisher, owners: ancestors, clock: clock, pending: make(chan report, maxPendingReports)}
}

func (r *Reporter) report(pod *corev1.Pod, result preset.Result) {
	// The API server may call several times for one pod. What an earlier call found is recorded in it.
	known := preset.ReadConflicts(pod.Annotations)
	found := result.Conflicts.Where(func(c preset.Conflict) bool { return !slices.Contains(known, c) })
	reason := "PresetConflict"
	if result.Refusal() != "" {
		reason, found = v1.ReasonPodRefused, result.Conflicts.Resolved(preset.Rejected)
	}
	for _, c := range found {
		publish.PresetConflicts.WithLabelValues(string(c.Resolution)).Inc()
	}
	for _, p := range result.Selected {
		if messages := found.Of(p.ID).Messages(); len(messages) > 0 {
			r.enqueue(report{pod: &pod.ObjectMeta, preset: p, reason: reason, message: strings.Join(messages, "; ")})
		}
	}
	// Most pods are created by a controller, which shows warnings to nobody.
	for _, warning := range result.Warnings {
		r.enqueue(report{pod: &pod.ObjectMeta, preset: warning.Preset, reason: "PresetWarning", message: warning.Message})
	}
}

func (r *Reporter) enqueue(next report) {
	select {
	case r.pending <- next:
	default:
		logf.Log.Info("Dropped an Event, because too many are waiting", "namespace", next.pod.Namespace, "message", next.message)
	}
}

// NeedLeaderElection is false: every replica reports what it saw.
func (*Reporter) NeedLeaderElection() bool { return false }

// Start publishes reports until the context ends.
func (r *Reporter) Start(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case next := <-r.pending:
			if err := r.publish(ctx, next); err != nil {
				logf.Log.Error(err, "Could not record a refusal in the preset's status", "preset", next.preset.ID)
			}
		}
	}
}

func (r *Reporter) publish(ctx context.Context, report report) error {
	ancestors, now := r.owners.Of(ctx, report.pod), r.clock.Now()
	write := func(about, related *corev1.ObjectReference, note string) {
		_ = r.publisher.Event(ctx, publish.Event{
			About: *about, Related: related, Type: corev1.EventTypeWarning, Reason: report.reason, Action: "Inject", Note: note,
			Key: note, Since: now.Truncate(repeatEvery),
		})
	}
	// A new pod has no UID yet, so an Event about it would never be shown with it.
	subject := new(ancestors.WorkloadOr(report.pod))
	if _, owned := ancestors.Workload(); owned {
		write(subject, report.preset.Reference(), report.message)
	}
	message := text.Message(fmt.Sprintf("%s in %s: %s", ancestors.WorkloadName(report.pod), report.pod.Namespace, report.message))
	write(report.preset.Reference(), subject, message)
	if report.reason != v1.ReasonPodRefused {
		return nil
	}

	object, generation := preset.Blank(report.preset.Key()), report.preset.Object.GetGeneration()
	return client.IgnoreNotFound(r.publisher.Amend(ctx, object, func() error {
		status := object.PresetStatus()
		if last := status.LastRefusal; last == nil || last.Generation != generation || now.Sub(last.Time.Time) >= refusalInterval {
			status.LastRefusal = &v1.Refusal{Message: message, Time: metav1.NewTime(now), Generation: generation}
		}
		return nil
	}))
}
