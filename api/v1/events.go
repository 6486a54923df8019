package v1

// EventSource is the reportingController of podsteward's Events.
const EventSource = "podsteward"

// The reasons of the Events that report an intervention, besides repair's, which all start with Repair.
const (
	ReasonBadOwnerReference = "BadOwnerReference"
	ReasonPodsRemoved       = "PodsRemoved"
	ReasonRolloutReverted   = "RolloutReverted"
)
