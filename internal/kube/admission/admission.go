// Package admission has what the webhooks and their registration must agree on.
package admission

import "time"

// The paths of the webhooks.
const (
	InjectPath      = "/inject"
	EphemeralPath   = "/rewrite-ephemeral"
	PresetGuardPath = "/validate-preset"
	CheckGuardPath  = "/validate-check"
	HoldPath        = "/hold"
	HoldPodPath     = "/hold-pod"
	OptInPath       = "/opt-in"
	OwnerGuardPath  = "/guard-owners"
	SelfTestPath    = "/self-test"
)

// Timeout is how long the API server waits for an answer.
const Timeout = 5 * time.Second

// HeldMark is in each refusal that holds a StatefulSet's rollout, which its controller repeats in an Event.
const HeldMark = "[podsteward.io/hooks]"
