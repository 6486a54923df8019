package publish

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/podsteward/podsteward/internal/incident"
)

// Incidents gives a series for each that is open, and says how each receiver is doing.
func (out Scrape) Incidents(l *incident.Ledger) {
	out.gauge("podsteward_incidents_open", "The open incidents. Only the leader has it, once it has read them.", float64(len(l.Open)), nil)
	for _, open := range l.Open {
		labels := open.RoutingLabels()
		delete(labels, "namespace")
		out.gauge("podsteward_incident", "Always 1, for an open incident. Only the leader has it.", 1, with(labels, "incident_namespace", open.Namespace))
	}
	for name, p := range l.Receivers {
		labels := prometheus.Labels{"receiver": name}
		out.gauge("podsteward_notice_receiver_up", "Whether the last request to the receiver succeeded.", flag(p.Error == ""), labels)
		out.gauge("podsteward_notices_waiting", "The notices that the receiver has yet to get.", float64(len(l.Waiting(name))), labels)
	}
}
