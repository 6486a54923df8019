package nodes

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

// firewall drops what the API server sends, until the test ends.
func firewall(t *testing.T, match ...string) {
	t.Helper()
	rule := append([]string{"OUTPUT", "--protocol", "tcp", "--jump", "DROP"}, match...)
	cluster.Run(t, kube.Script, append([]string{"node", "iptables", "--insert"}, rule...)...)
	t.Cleanup(func() { cluster.Run(t, kube.Script, append([]string{"node", "iptables", "--delete"}, rule...)...) })
}

func requireInjection(t *testing.T, ns *kube.Namespace) {
	t.Helper()
	cluster.AwaitDoctor(t)
	ns.AwaitCondition("p", v1.ConditionReady, v1.ReasonActive)
	require.Contains(t, kube.Env(ns.Apply(kube.PodManifest("name: probe", "true"), client.DryRunAll).Pod(t)), "A")
}

// The kubelets here have 10250, which a private GKE cluster would leave open.
func TestAFirewallShowsInPresetsAndDoctorAndTheValuesGetPastIt(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, env: [{name: A, value: a}]`)
	firewall(t, "--dport", "9443")
	require.Contains(t, cluster.AwaitDoctor(t, "Webhooks Failed"), "reach TCP port 9443")
	require.Contains(t, ns.AwaitCondition("p", v1.ConditionReady, v1.ReasonUnreachable).Message, "podsteward doctor")

	upgrade(t, "--set=ports.webhook=10260")
	requireInjection(t, ns)

	// Now there is no way to any pod, but only to the nodes, as under an overlay network.
	for _, subnet := range []string{"10.88", "10.89", "10.90"} {
		firewall(t, "--dport", "10260", "--match", "iprange", "--dst-range", subnet+".0.2-"+subnet+".255.255")
	}
	require.Contains(t, cluster.AwaitDoctor(t, "Webhooks Failed"), "hostNetwork=true")
	upgrade(t, "--set=ports.webhook=10260,hostNetwork=true")
	requireInjection(t, ns)
	ns.Apply(kube.Manifest("SyntheticCheck", "dns", "once: true, probe: {dns: {}}"))
	require.Equal(t, v1.RunPassed, ns.AwaitRun("dns", 1).Result)
}

func TestDoctorNamesTheReplicaThatIsReachedAndTheRightThatIsGone(t *testing.T) {
	moveOperator(t, "node-2")
	t.Run("one node is cut off", func(t *testing.T) {
		firewall(t, "--dport", "9443", "--destination", "10.90.0.0/16")
		leader, err := cluster.Leader(t.Context())
		require.NoError(t, err)
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			require.Contains(c, cluster.AwaitDoctor(t, "Webhooks Failed"), "reaches "+leader.Name+", but other calls fail")
		}, 2*time.Minute, time.Second)
	})
	cluster.Run(t, "kubectl", "delete", "clusterrolebinding/podsteward-retention", "validatingadmissionpolicybinding/podsteward-authors")
	require.Regexp(t, `(?s)may not get podretentions.*ClusterRole podsteward-retention.*podsteward-authors`, cluster.AwaitDoctor(t, "Rights Failed", "Policies Failed"))
	upgrade(t)
	cluster.AwaitDoctor(t)
}

func TestTheChartsValuesForPodsAndTheImage(t *testing.T) {
	var name, digest string
	for line := range strings.Lines(cluster.Run(t, kube.Script, "node", "ctr", "--namespace=k8s.io", "images", "list")) {
		if fields := strings.Fields(line); strings.HasPrefix(fields[0], "docker.io/library/podsteward:") {
			name, digest = fields[0], fields[2]
		}
	}
	for _, node := range nodes {
		// An image that was pulled would have this name already.
		cluster.Run(t, kube.Script, "on", node, "ctr", "--namespace=k8s.io", "images", "tag", "--force", name, "docker.io/library/podsteward@"+digest)
	}
	upgrade(t, "--set=replicas=3,podLabels.team=platform,image.tag=none,image.digest="+digest,
		`--set-json=topologySpreadConstraints=[{"topologyKey": "kubernetes.io/hostname", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "matchLabelKeys": ["pod-template-hash"]}]`)
	replicas, err := cluster.Replicas(t.Context())
	require.NoError(t, err)
	require.Equal(t, nodes, nodesOf(replicas))
	require.Equal(t, "platform", replicas[0].Labels["team"])

	ns := cluster.NewNamespace(t)
	ns.Apply(kube.Manifest("SyntheticCheck", "dns", "once: true, probe: {dns: {}}"))
	require.Equal(t, v1.RunPassed, ns.AwaitRun("dns", 1).Result)
}
