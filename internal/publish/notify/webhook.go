package notify

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/podsteward/podsteward/internal/incident"
)

const (
	webhookTimeout = 10 * time.Second
	maxAffects     = 100
)

// Webhook gets each notice by itself, in order.
type Webhook struct {
	Endpoint
	Site
}

// Name implements Receiver.
func (*Webhook) Name() string { return "webhook" }

// Message is the body of a request. It is a public format.
type Message struct {
	// Text is in Slack's markup.
	Text string `json:"text"`
	// ID is the same if the notice is sent again.
	ID       string            `json:"id"`
	Status   incident.Status   `json:"status"`
	Time     time.Time         `json:"time"`
	Cluster  string            `json:"cluster,omitempty"`
	Page     string            `json:"page"`
	Incident incident.Incident `json:"incident"`
}

// refusals say that a notice will never be taken. Any other answer may pass, or be mended with a new Secret.
var refusals = []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// Send implements Receiver. Without a notice, it only sees that there is an address.
func (w *Webhook) Send(ctx context.Context, notices []incident.Notice, _ []incident.Incident) incident.Attempt {
	t, err := w.read()
	if err != nil {
		return failed(err)
	}
	to, err := parse(t.url)
	if err != nil || len(notices) == 0 {
		return failed(err)
	}
	n := &notices[0]
	message := Message{Text: w.chat(n), ID: n.ID(), Status: n.Status, Time: n.Time, Cluster: w.Cluster, Page: w.pageOf(&n.Incident), Incident: n.Incident}
	message.Incident.Affects = n.Incident.Affects[:min(len(n.Incident.Affects), maxAffects)]
	body, err := json.Marshal(message)
	if err == nil {
		err = t.post(ctx, request{to: to, body: body, key: n.ID(), timeout: webhookTimeout}, w.Clock)
	}
	attempt := failed(err)
	if answer, _ := errors.AsType[answerError](err); err == nil || slices.Contains(refusals, answer.status) {
		attempt.Done = 1
	}
	return attempt
}
