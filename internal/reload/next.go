package reload

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/condition"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/requeue"
	"github.com/podsteward/podsteward/internal/kube/text"
)

const (
	// quiet is how long the content must stay the same, so that a burst of changes causes one restart.
	quiet = 8 * time.Second
	// maxBurst is for content that never stays the same.
	maxBurst = 2 * time.Minute
)

// Restart asks repair to replace the stale pods of a workload.
type Restart struct {
	// Reload is the UID of the one that asks.
	Reload types.UID
	Pods   []*kubepod.Pod
	// Revision is the same for as long as no further change has been seen.
	Revision string
	// Changed says in words what has.
	Changed string
	// Versions has that of each source as it was judged, or "" if it did not exist.
	Versions map[kubepod.Source]string
}

// Next updates the status of the workloads of a namespace, each of which has had its Plan. It returns when time alone
// would change one.
func Next(workloads []*Workload, contents Summaries, hasher string, now time.Time) time.Time {
	timer := &requeue.Timer{Now: now}
	broken := map[kubepod.Source]*Workload{}
	for _, w := range workloads {
		w.track(contents, hasher, timer)
		w.judgeTrial(timer)
		for _, s := range w.changed() {
			if source := partOf(s).Source; w.Status.Root != nil && broken[source] == nil {
				broken[source] = w
			}
		}
	}
	for _, w := range workloads {
		w.Status.ObservedGeneration, w.Status.StalePods = w.Generation, int32(len(w.stale)) //nolint:gosec // No workload has that many.
		if len(w.stale) == 0 {
			w.Status.StaleSince = nil
		} else if w.Status.StaleSince == nil {
			w.Status.StaleSince = new(metav1.NewTime(now).Rfc3339Copy())
		}
		condition.Set(&w.Status.Conditions, w.Generation, now, w.watching())
		reason, message := w.decide(contents, broken, timer)
		upToDate := metav1.Condition{Type: v1.ConditionUpToDate, Status: metav1.ConditionFalse, Reason: reason, Message: message}
		if reason == v1.ReasonPodsCurrent {
			upToDate.Status = metav1.ConditionTrue
		}
		condition.Set(&w.Status.Conditions, w.Generation, now, upToDate)
	}
	return timer.Next
}

func (w *Workload) watching() metav1.Condition {
	c := metav1.Condition{Type: v1.ConditionWatching, Status: metav1.ConditionFalse}
	switch {
	case w.Request.Err != nil:
		c.Reason, c.Message = v1.ReasonInvalid, fmt.Sprintf("%s is not restarted: %v", w, w.Request.Err)
	case len(w.unread) > 0:
		c.Reason, c.Message = v1.ReasonUnreadable, fmt.Sprintf(
			"podsteward may not read %s, so a change there restarts nothing. It reads Secrets only in the namespaces in its chart's reload.secretNamespaces.",
			text.Some(slices.Compact(w.unread), 3))
	case len(w.unfound) > 0:
		c.Reason, c.Message = v1.ReasonSourceMissing, fmt.Sprintf(
			"%s lists %s, which does not exist and which no pod refers to. Is the name right?", v1.ReloadAnnotation, text.Some(w.unfound, 3))
	default:
		c.Status, c.Reason, c.Message = metav1.ConditionTrue, v1.ReasonActive, "It is restarted when the content in status.sources changes."
	}
	return c
}

// decide sets the Restart if one is due, and returns the reason and the message of UpToDate.
func (w *Workload) decide(contents Summaries, broken map[kubepod.Source]*Workload, timer *requeue.Timer) (reason, message string) {
	if r := w.Status.Root; r != nil {
		return v1.ReasonContentBreaksPods, r.Message + ". Nothing more is restarted for that change. To go on, " + r.Fix + "."
	}
	if watching := w.watching(); len(w.stale) == 0 && watching.Status == metav1.ConditionFalse {
		return v1.ReasonPodsCurrent, "No pod is known to have stale content, but " + watching.Message
	} else if len(w.stale) == 0 {
		return v1.ReasonPodsCurrent, "No pod has stale content."
	}
	behind := w.behind()
	changed := text.Some(describe(behind), 3)
	// What stands in the way comes first, because podsteward status shows only the start of a message.
	has, kept := "Pods started before "+changed+" changed. ", ". Pods that started before "+changed+" changed are not restarted."
	if at := slices.IndexFunc(behind, func(s v1.ReloadSource) bool { return broken[partOf(s).Source] != nil }); at >= 0 {
		return v1.ReasonReloadHalted, broken[partOf(behind[at]).Source].Status.Root.Message + kept
	}
	if w.Request.Err != nil {
		return v1.ReasonRestartRefused, "The annotations have a mistake" + kept
	}
	quietAt := slices.MinFunc([]time.Time{lastChange(w.changed()).Add(quiet), w.Status.StaleSince.Add(maxBurst)}, time.Time.Compare)
	if at := slices.MaxFunc([]time.Time{quietAt, w.Status.StaleSince.Add(w.Request.pause)}, time.Time.Compare); at.After(timer.Now) {
		timer.RequeueAt(at)
		return v1.ReasonContentChanging, has + "The restart waits for further changes."
	}
	if missing := contents.Missing(w.Uses); missing != nil {
		return v1.ReasonRestartRefused, "A new pod could not start without " + missing.String() + ", which does not exist" + kept
	}
	opens, closes := w.Request.window.next(timer.Now)
	if timer.RequeueAt(opens); opens.After(timer.Now) {
		return v1.ReasonOutsideWindow, has + "The restart waits for its window, which opens at " + opens.Format(time.RFC3339) + "."
	}
	timer.RequeueAt(closes)
	w.Restart = &Restart{Reload: w.UID, Pods: w.stale, Revision: w.revision(), Changed: changed, Versions: map[kubepod.Source]string{}}
	for _, p := range w.parts {
		if s := contents[p.Source]; s != nil {
			w.Restart.Versions[p.Source] = s.Version
		}
	}
	if w.Obstacle.Refused {
		return v1.ReasonRestartRefused, strings.TrimSuffix(w.Obstacle.Message, ".") + kept
	}
	return v1.ReasonRestarting, has + cmp.Or(w.Obstacle.Message, "Repair restarts them.")
}

// behind returns the sources that some pod is stale in.
func (w *Workload) behind() []v1.ReloadSource {
	stale := map[Part]bool{}
	for _, pod := range w.stale {
		for _, s := range StaleIn(&w.Status, pod.CreationTimestamp) {
			stale[partOf(s)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(w.Status.Sources), func(s v1.ReloadSource) bool { return !stale[partOf(s)] })
}

// revision has the time in it, since content that comes back needs another rollout.
func (w *Workload) revision() string {
	sum, last := sha256.New(), lastChange(w.changed())
	for _, s := range w.changed() {
		if s.ChangeTime.Time.Equal(last) {
			_, _ = fmt.Fprint(sum, last.Unix(), s.Digest)
		}
	}
	return fmt.Sprintf("%.5x", sum.Sum(nil))
}
