package rollout

import (
	"errors"
	"fmt"
	"strings"
	"time"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// Verb is what a user asks of a rollout.
type Verb string

// The verbs.
const (
	// Promote ends the stage.
	Promote Verb = "promote"
	// Finish skips all stages that are left.
	Finish Verb = "finish"
	// Retry starts a rollout that has stopped again.
	Retry Verb = "retry"
	// Abort stops it.
	Abort Verb = "abort"
)

// Request returns the value of the annotation that asks for something. It holds the state that the user saw, and counts
// for no other: a promotion that crosses a halt, a new stage or a new revision does nothing. The time makes it unique.
func Request(object v1.Preset, verb Verb, now time.Time) (string, error) {
	status := object.PresetStatus()
	switch state := status.Rollout; {
	case object.PresetSpec().Rollout == nil:
		return "", errors.New("it has no spec.rollout, so all pods get its content at once")
	case state == nil, status.ObservedGeneration != object.GetGeneration():
		return "", errors.New("the operator has not seen it as it is now; is podsteward running?")
	case state.Phase == v1.PresetComplete && verb == Abort:
		return "", errors.New("its rollout is complete; to go back, apply the earlier content")
	case state.Phase == v1.PresetComplete:
		return "", errors.New("its rollout is complete")
	case state.Phase != v1.PresetProgressing && verb == Abort:
		return "", fmt.Errorf("its rollout is %s already", strings.ToLower(string(state.Phase)))
	case state.Phase != v1.PresetProgressing && verb == Promote:
		verb = Retry
	}
	return subject(verb, status.Rollout) + now.UTC().Format(time.RFC3339Nano), nil
}

// subject leaves the stage out of an abort, which is meant for whichever has begun by then.
func subject(verb Verb, state *v1.PresetRolloutStatus) string {
	if verb == Abort {
		return fmt.Sprintf("%s %s ", verb, state.Revision)
	}
	return fmt.Sprintf("%s %s %s %d ", verb, state.Revision, state.Phase, state.Stage)
}

// maxRequest bounds what is copied from an annotation to the status.
const maxRequest = 128

// takeRequest returns the verb of one that is new and still fits, or "".
func (m *machine) takeRequest() Verb {
	request := m.Request
	if request == m.State.Request || request == "" || len(request) > maxRequest {
		return ""
	}
	m.State.Request = request
	word, _, _ := strings.Cut(request, " ")
	if m.State.Phase == v1.PresetComplete || !strings.HasPrefix(request, subject(Verb(word), &m.State)) {
		return ""
	}
	return Verb(word)
}

// Granted takes the states from before a request and from after it was dealt with. The second may be nil.
func Granted(verb Verb, before, after *v1.PresetRolloutStatus) bool {
	switch {
	case after == nil, after.Revision != before.Revision:
		return false
	case verb == Abort:
		return after.Phase == v1.PresetAborted || after.Phase == v1.PresetHalted
	}
	return after.Phase == v1.PresetComplete || (verb == Promote && after.Phase == v1.PresetProgressing)
}
