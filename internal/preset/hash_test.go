package preset

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHashCoversOnlyWhatTheUserInjects(t *testing.T) {
	const content = `env: [{name: A, value: a}], sidecars: [{name: s, image: "s:1", ports: [{containerPort: 80}]}]`
	hashOf := func(spec string) string { return presetsOf(t, "p", spec)[0].Hash }

	// Pods in people's clusters hold such hashes. If this fails, an upgrade would make them all outdated.
	require.Equal(t, "6e776d6eb6", hashOf(content))

	require.Equal(t, hashOf(content), hashOf(content+`, priority: 3, onConflict: Keep, description: d, selector: {matchLabels: {a: b}}`))
	require.Equal(t, hashOf(content), hashOf(`env: [{name: A, value: a}], labels: {},
		sidecars: [{name: s, image: "s:1", resources: {}, ports: [{containerPort: 80, protocol: TCP}]}]`))
	for _, change := range []string{`labels: {a: ""}`, `containers: [app]`, `automountServiceAccountToken: false`, `sidecarMode: Regular`} {
		require.NotEqual(t, hashOf(content), hashOf(content+", "+change), change)
	}
	require.NotEqual(t, hashOf(`topologySpreadConstraints: [{`+overZones+`}]`), hashOf(`topologySpreadConstraints: [{labelSelector: {}, `+overZones+`}]`))
}

func TestStampIsReadLeniently(t *testing.T) {
	stamp := ReadStamp(map[string]string{"podsteward.io/presets": "b@2, cluster/a@1,,junk,@x"})
	require.Equal(t, "b@2,cluster/a@1", stamp.String())
}
