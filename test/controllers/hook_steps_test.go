package controllers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/podsteward/podsteward/test/kube"
)

func TestAStepIsOfOneKind(t *testing.T) {
	ns := cluster.NewNamespace(t)
	for step, refusal := range map[string]string{
		"approval: {}": "", "approval: {}, timeout: 1h": "", "pause: 1h": "", "check: smoke, attempts: 3": "",
		"attempts: 2":                    "set command, args or image",
		"pause: 1m, approval: {}":        "a step of their own",
		"check: smoke, command: [a]":     "a step of their own",
		"approval: {}, env: [{name: A}]": "a step of their own",
		"pause: 1h, timeout: 1m":         "could never pass",
		"pause: 2 minutes":               "must be a duration",
		"check: shop/smoke":              "spec.pre[0].check",
	} {
		err := ns.TryApply(kube.Manifest("RolloutHook", "h", "pre: [{name: a, "+step+"}]"), dryRun).Err
		if refusal == "" {
			assert.NoError(t, err, step)
		} else {
			assert.ErrorContains(t, err, refusal, step)
		}
	}
}
