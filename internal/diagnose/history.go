package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsteward/podsteward/internal/kube/event"
)

// history holds the Events of one object, newest first.
type history []*event.Event

// historyOf leaves out the Events of an earlier object with the same name. Any of the UIDs will do.
func historyOf(events []*event.Event, created time.Time, uids ...types.UID) history {
	own := history(events).where(func(e *event.Event) bool {
		if e.UID != "" && uids[0] != "" {
			return !e.Ours && slices.Contains(uids, e.UID)
		}
		return !e.Ours && (e.Last.IsZero() || !e.Last.Before(created))
	})
	// The message settles ties, so that the order of the input does not matter.
	slices.SortFunc(own, func(a, b *event.Event) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Message, b.Message)) })
	return own
}

func (h history) where(keep func(*event.Event) bool) history {
	return slices.DeleteFunc(slices.Clone(h), func(e *event.Event) bool { return !keep(e) })
}

func (h history) reason(reasons ...string) history {
	return h.where(func(e *event.Event) bool { return slices.Contains(reasons, e.Reason) })
}

func (h history) warnings() history { return h.where(func(e *event.Event) bool { return e.Warning }) }

func (h history) saying(phrases ...string) history {
	return h.where(func(e *event.Event) bool { return says(strings.ToLower(e.Message), phrases) })
}

// about keeps the Events of one container, and those that name none.
func (h history) about(container string) history {
	return h.where(func(e *event.Event) bool { return e.Container == "" || e.Container == container })
}

// since keeps those that were last seen at or after a time, and those that have no time.
func (h history) since(t time.Time) history {
	return h.where(func(e *event.Event) bool { return e.Last.IsZero() || !e.Last.Before(t) })
}

func (h history) messages() []string {
	messages := make([]string, len(h))
	for i, e := range h {
		messages[i] = e.Message
	}
	return messages
}
