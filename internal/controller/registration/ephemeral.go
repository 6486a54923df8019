package registration

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/podsteward/podsteward/internal/kube/admission"
	"github.com/podsteward/podsteward/internal/preset"
)

// ephemeralContainers returns the entries for kubectl debug, where presets rewrite images. They fail open even for a
// required preset, because it is during an outage that people debug.
func (p planner) ephemeralContainers(presets []*preset.Preset) []admissionv1.MutatingWebhook {
	entries := p.failOpen(slices.DeleteFunc(slices.Clone(presets), func(one *preset.Preset) bool { return !one.RewritesImages() }))
	for i := range entries {
		entry := &entries[i]
		entry.Name, entry.ClientConfig = fmt.Sprint("part-", i+1, ".ephemeral-containers", domain), p.clientConfig(admission.EphemeralPath)
		entry.Rules = rules("", []string{"pods/ephemeralcontainers"}, admissionv1.Update)
	}
	return entries
}
