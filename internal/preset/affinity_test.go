package preset

import (
	"strings"
	"testing"
)

func TestAffinityHoldsAsWellAsThePods(t *testing.T) {
	const field = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"
	in := func(key, value string) string { return `{key: ` + key + `, operator: In, values: [` + value + `]}` }
	term := func(requirements ...string) string {
		return `{matchExpressions: [` + strings.Join(requirements, ",") + `]}`
	}
	nodes := func(terms ...string) string {
		return `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [` + strings.Join(terms, ",") + `]}}}`
	}
	spec := func(fields string) string { return `metadata: {labels: {app: web}}, spec: {` + fields + `}` }
	apart := func(terms string) string {
		return `affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [` + terms + `]}}`
	}
	from := func(app string) string {
		return `{weight: 1, podAffinityTerm: {topologyKey: host, labelSelector: {matchLabels: {app: ` + app + `}}}}`
	}
	a, b, arm, amd := in("zone", "a"), in("zone", "b"), in("arch", "arm"), in("arch", "amd")
	fromPeers, node := apart(`{weight: 1, podAffinityTerm: {topologyKey: host}}`), `matchFields: [`+in("metadata.name", "n1")+`]`
	preferred := func(terms string) string {
		return `affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [` + terms + `]}}`
	}
	runMergeCases(t, []mergeCase{
		{name: "a pod with none", pod: spec(``), presets: []string{"p", nodes(term(arm))}, want: spec(nodes(term(arm)))},
		{
			name: "each alternative is joined with each", pod: spec(nodes(term(a), term(b))), presets: []string{"p", nodes(term(arm), term(amd))},
			want: spec(nodes(term(a, arm), term(b, arm), term(a, amd), term(b, amd))),
		},
		{
			name: "a DaemonSet's pod keeps its node", pod: spec(nodes(`{` + node + `}`)), presets: []string{"p", nodes(term(arm))},
			want: spec(nodes(`{matchExpressions: [` + arm + `], ` + node + `}`)),
		},
		{name: "a term that matches no node is not opened", pod: spec(nodes(`{}`)), presets: []string{"p", nodes(term(arm))}},
		{
			name: "no node could meet both", pod: spec(nodes(term(a, amd))), presets: []string{"p", nodes(term(arm))},
			conflicts: []string{"PodPreset p conflicts with the pod on " + field + ": the whole preset was skipped"},
		},
		{
			name: "an override leaves the pod's other needs", pod: spec(nodes(term(a, amd))), presets: []string{"p", "onConflict: Override, " + nodes(term(arm))},
			want: spec(nodes(term(a, arm))), conflicts: []string{"PodPreset p conflicts with the pod on " + field + ": the pod's entry was overridden"},
		},
		{
			name: "and its node selector", pod: spec(`nodeSelector: {arch: amd}`), presets: []string{"p", "onConflict: Override, " + nodes(term(arm))},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.nodeSelector: the existing entry was kept"},
		},
		{
			name: "a preference that the pod has keeps its weight", pod: spec(preferred(`{weight: 9, preference: ` + term(a) + `}`)),
			presets: []string{"p", preferred(`{weight: 1, preference: ` + term(a) + `}, {weight: 1, preference: ` + term(b) + `}`)},
			want:    spec(preferred(`{weight: 9, preference: ` + term(a) + `}, {weight: 1, preference: ` + term(b) + `}`)),
		},
		{
			name: "a term without a selector is about the pod's workload", pod: spec(apart(from("db"))), presets: []string{"p", fromPeers},
			want: spec(apart(from("db") + "," + from("web"))),
		},
		{name: "a hook's pod runs beside the replicas", pod: `metadata: {labels: {podsteward.io/run: hook}}`, presets: []string{"p", apart(from("web"))}},
	})
}
