package observer

import "strings"

// Referred takes the answer to a write with an owner reference, under ownerGuard.refuse. The guard fails open, so a
// faulty one may get through.
func (o *Observer) Referred(owner string, sound bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch refused := err != nil && strings.Contains(err.Error(), "owner-guard.podsteward.io"); {
	case refused && sound:
		o.violate("owner", "a sound reference to "+owner+" was refused: "+err.Error())
	case refused:
		o.counts["faulty references refused"]++
	case err == nil && sound:
		o.counts["sound references admitted"]++
	case err == nil:
		o.counts["faulty references missed"]++
	}
}
