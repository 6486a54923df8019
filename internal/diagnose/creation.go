package diagnose

import (
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/event"
)

// A controller tries again after 1000 seconds at most, so an older refusal has passed.
const refusalLasts = 1000*time.Second + eventLag

// Creation is what is known of a controller whose pods may be refused.
type Creation struct {
	// Workload is empty if the controller could not be read.
	Workload
	Namespace string
	// Owner is the topmost controller, as Kind/name.
	Owner string
	// UID is empty if it is not known. Events are those about the controller's name.
	UID    types.UID
	Events []*event.Event
	// NewestPod is when it last made a pod.
	NewestPod time.Time
	Now       time.Time
	Rules     []Rule
}

// Each try has a new name, which would make every refusal look like news.
var triedName = regexp.MustCompile(`^Error creating: (?:pods "[^"]*" is )?|^pods "[^"]*" is `)

// Refused returns nil unless the controller's pods are being refused now.
func Refused(c Creation) *Finding {
	all := historyOf(c.Events, time.Time{}, c.UID).reason(event.FailedCreate)
	// Times are in whole seconds. A refusal that has outlasted the newest pod is soon repeated in a later one.
	refusals := all.since(latest(c.NewestPod.Add(time.Second), c.Now.Add(-refusalLasts)))
	if c.Satisfied || (c.ReplicaFailure.Message == "" && len(refusals) == 0) {
		return nil
	}
	message, since := c.ReplicaFailure.Message, c.ReplicaFailure.LastTransitionTime.Time
	// The condition keeps the first refusal, and the Events have the latest.
	if len(refusals) > 0 {
		message = refusals[0].Message
	}
	f := Refusal(c.Namespace, c.Owner, message)
	if c.ReplicaFailure.Message == "" {
		f.Until = refusals[0].Last.Add(refusalLasts)
		first := slices.MinFunc(all, func(a, b *event.Event) int { return a.First.Compare(b.First) })
		since = latest(first.First, c.NewestPod)
		if c.UID == "" {
			f.Evidence = []string{"only Events say so: the workload could not be read, and may have been deleted since"}
		}
	}
	f.Since = metav1.NewTime(since)
	applyRules(f, c.Rules, func() []string { return []string{f.Message} })
	return f.clean()
}

// Refusal explains the API server's answer to the creation of a pod.
func Refusal(namespace, owner, message string) *Finding {
	message = triedName.ReplaceAllString(message, "")
	known := facts{pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}, owner: owner, message: message}
	f := &Finding{
		Namespace: namespace, Owner: owner, Cause: PodCreationRefused, Reason: event.FailedCreate, Message: message,
		Advice: known.fill(creationWordings.lookUp(message).advice),
	}
	return f.clean()
}
