package observer

// StuckForGood is the object of an incident that never ends.
const StuckForGood = "Pod/stuck"

// A Notice is one that a webhook has got.
type Notice struct{ ID, Status, Incident, Object string }

// judgeNotices takes them in order. One that is sent again has the same ID, and receivers are told to go by that.
func (o *Observer) judgeNotices(notices []Notice) {
	seen, open := map[string]bool{}, map[string]bool{}
	for _, n := range notices {
		if seen[n.ID] {
			o.counts["notices sent again"]++
			continue
		}
		seen[n.ID] = true
		o.counts["notices"]++
		switch ends := n.Status != "firing" && n.Status != "escalated"; {
		case n.Status == "firing" && open[n.Incident] && n.Object == StuckForGood:
			o.violate("notice", "the incident of "+n.Object+" was told twice")
		case n.Status == "firing" && open[n.Incident]:
			// The manual allows that where a leader has died with news that it could not store.
			o.counts["incidents told twice"]++
		case ends && n.Object == StuckForGood:
			o.violate("notice", "the incident of "+n.Object+" was called "+n.Status+", though it lasts")
		case n.Object == StuckForGood:
			o.counts["notices of the lasting incident"]++
			fallthrough
		default:
			open[n.Incident] = !ends
		}
	}
}
