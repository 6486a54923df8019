package preset

import "testing"

func TestNameResolution(t *testing.T) {
	const aliased = `spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [db, cache]}, {ip: 10.0.0.2, hostnames: [queue]}]}`
	runMergeCases(t, []mergeCase{
		{
			name: "the pod's servers and domains come first", pod: `spec: {dnsConfig: {nameservers: [10.0.0.1], searches: [a], options: [{name: ndots, value: "5"}]}}`,
			presets:   []string{"p", `onConflict: Keep, dnsConfig: {nameservers: [10.0.0.2, 10.0.0.1], searches: [b], options: [{name: ndots, value: "2"}, {name: edns0}]}`},
			want:      `spec: {dnsConfig: {nameservers: [10.0.0.1, 10.0.0.2], searches: [a, b], options: [{name: ndots, value: "5"}, {name: edns0}]}}`,
			conflicts: []string{"PodPreset p conflicts with the pod on spec.dnsConfig.options[ndots]: the existing entry was kept"},
		},
		{
			name: "a fourth server would make the pod invalid", pod: `spec: {dnsConfig: {nameservers: [10.0.0.1, 10.0.0.2, 10.0.0.3]}}`,
			presets:   []string{"p", `onConflict: Override, dnsConfig: {nameservers: [10.0.0.4]}`},
			conflicts: []string{"PodPreset p conflicts with the pod on spec.dnsConfig.nameservers: the existing entry was kept"},
		},
		{
			name: "a name joins its address, and may have one of each family", pod: aliased,
			presets: []string{"p", `hostAliases: [{ip: 10.0.0.2, hostnames: [queue, mail]}, {ip: "fd00::1", hostnames: [db]}]`},
			want:    `spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [db, cache]}, {ip: 10.0.0.2, hostnames: [queue, mail]}, {ip: "fd00::1", hostnames: [db]}]}`,
		},
		{
			name: "an override moves a name", pod: aliased, presets: []string{"p", `onConflict: Override, hostAliases: [{ip: 10.0.0.3, hostnames: [db, queue]}]`},
			want: `spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [cache]}, {ip: 10.0.0.3, hostnames: [db, queue]}]}`,
			conflicts: []string{
				"PodPreset p conflicts with the pod on spec.hostAliases[db]: the pod's entry was overridden",
				"PodPreset p conflicts with the pod on spec.hostAliases[queue]: the pod's entry was overridden",
			},
		},
	})
}
