package incident

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// Status is what a notice has to say.
type Status string

// The statuses. The last three end an incident. It is superseded when another root explains its workloads.
const (
	Firing     Status = "firing"
	Escalated  Status = "escalated"
	Resolved   Status = "resolved"
	Superseded Status = "superseded"
	Silenced   Status = "silenced"
)

// Ends reports whether the incident is over.
func (s Status) Ends() bool { return s != Firing && s != Escalated }

// Notice is one step of an incident.
type Notice struct {
	Number int64  `json:"number"`
	Status Status `json:"status"`
	// Time is when the incident opened or escalated, or since when it was quiet.
	Time     time.Time `json:"time"`
	Incident Incident  `json:"incident"`
	// Only names the one receiver that it is for, if the others have had it.
	Only string `json:"only,omitempty"`
}

// ID is the same each time that the notice is sent.
func (n *Notice) ID() string {
	return n.Incident.ID + "-" + strconv.FormatInt(n.Incident.Since.Unix(), 10) + "-" + string(n.Status)
}

// Progress is how far a receiver has come. Later releases must go on reading its JSON.
type Progress struct {
	// Through is the number of the last notice that it has, or that was given up.
	Through int64 `json:"through"`
	// Address is a hash of where it is, or empty until that is known.
	Address string `json:"address,omitempty"`
	// Error and FailingSince are empty while it works.
	Error        string    `json:"error,omitempty"`
	FailingSince time.Time `json:"failingSince,omitzero"`
	// NotBefore is from its Retry-After.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Dropped counts the notices that it has not got since it began to fail.
	Dropped int `json:"dropped,omitempty"`
}

// maxNotices bounds the queue. The oldest go first.
const maxNotices = 2000

func (l *Ledger) tell(i *Incident, status Status, at time.Time) {
	l.enqueue(Notice{Status: status, Time: at.UTC().Truncate(time.Second), Incident: *i})
}

func (l *Ledger) enqueue(n Notice) {
	l.Last++
	n.Number, l.dirty = l.Last, true
	l.Notices = append(l.Notices, n)
	if len(l.Notices) > maxNotices {
		oldest := l.Notices[0].Number
		for name, p := range l.Receivers {
			if p.Through < oldest {
				p.Through, p.Dropped = oldest, p.Dropped+1
				l.Receivers[name] = p
			}
		}
	}
	l.forgetSent()
}

func (l *Ledger) forgetSent() {
	through := l.Last
	for _, p := range l.Receivers {
		through = min(through, p.Through)
	}
	l.Notices = slices.DeleteFunc(l.Notices, func(n Notice) bool { return n.Number <= through })
}

// Subscribe sets the receivers. One that is new is told of the incidents that are open already.
func (l *Ledger) Subscribe(names []string) {
	maps.DeleteFunc(l.Receivers, func(name string, _ Progress) bool { return !slices.Contains(names, name) })
	for _, name := range names {
		if _, known := l.Receivers[name]; !known {
			l.Receivers[name] = Progress{Through: l.Last}
			l.introduce(name)
		}
	}
	l.forgetSent()
}

// Locate takes the hash of a receiver's address, or "" if that cannot be read. At another address it is as good as new.
func (l *Ledger) Locate(receiver, address string) {
	p := l.Receivers[receiver]
	moved := p.Address != "" && address != "" && address != p.Address
	if p.Address = cmp.Or(address, p.Address); moved {
		p.NotBefore = time.Time{}
	}
	if l.Receivers[receiver] = p; moved {
		l.introduce(receiver)
	}
}

// introduce tells one receiver of the open incidents, unless it is about to hear of them anyway.
func (l *Ledger) introduce(receiver string) {
	waiting := l.Waiting(receiver)
	for _, open := range l.Incidents() {
		if !slices.ContainsFunc(waiting, func(n Notice) bool { return n.Incident.ID == open.ID && !n.Status.Ends() }) {
			l.enqueue(Notice{Status: Firing, Time: open.Since, Incident: open, Only: receiver})
		}
	}
}

// Waiting returns the notices that a receiver lacks, in order.
func (l *Ledger) Waiting(receiver string) []Notice {
	return slices.DeleteFunc(slices.Clone(l.Notices), func(n Notice) bool {
		return n.Number <= l.Receivers[receiver].Through || cmp.Or(n.Only, receiver) != receiver
	})
}

// Attempt is how the sending of some notices went.
type Attempt struct {
	// Done counts the first of them, which need not be sent again. With an error, they were refused for good.
	Done int
	Err  error
	// RetryAfter is zero unless the receiver has asked for a pause.
	RetryAfter time.Duration
}

// maxRetryAfter keeps a mistaken answer from silencing a receiver for good.
const maxRetryAfter = time.Hour

// Record notes an attempt.
func (l *Ledger) Record(receiver string, notices []Notice, a Attempt, now time.Time) {
	p := l.Receivers[receiver]
	if a.Done > 0 {
		p.Through = max(p.Through, notices[a.Done-1].Number)
	}
	if a.Err == nil {
		p = Progress{Through: p.Through, Address: p.Address}
	} else {
		p.Error, p.FailingSince, p.Dropped = text.Message(a.Err.Error()), cmp.Or(p.FailingSince, now.UTC().Truncate(time.Second)), p.Dropped+a.Done
	}
	if a.RetryAfter > 0 {
		p.NotBefore = now.Add(min(a.RetryAfter, maxRetryAfter)).UTC()
	}
	l.Receivers[receiver] = p
	// Those that are for another receiver must not wait for this one.
	if len(l.Waiting(receiver)) == 0 {
		p.Through = l.Last
		l.Receivers[receiver] = p
	}
	l.forgetSent()
}
