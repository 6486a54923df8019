package chaos

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

// startFleet has its preset required, so that an outage of the webhook brings no repair of its own.
func startFleet(t *testing.T, o *observer.Observer) {
	cluster.Run(t, "kubectl", "create", "namespace", observer.FleetNamespace)
	ns := cluster.In(t, observer.FleetNamespace)
	ns.Preset("agent", `selector: {}, required: true, repair: {outdated: Always}, env: [{name: RELEASE, value: `+observer.GoodRelease+`}]`)
	ns.Kubectl("patch", "podpreset/agent", "--type=merge", `--patch={"spec": {"rollout": {"stages": [10, 50, 100], "soak": "1m"}}}`)
	ns.AwaitCondition("agent", v1.ConditionRolledOut, string(v1.PresetComplete))
	for i := range observer.FleetSize {
		ns.Apply(kube.WorkloadManifest("Deployment", fmt.Sprint("app-", i), "", "", "sleep 86400"))
	}
	kube.Eventually(t, func(c *assert.CollectT) { require.Empty(c, o.FleetUnsettled()) })
}

// breakFleet gives the preset a sidecar that crashes, once the fleet has got over the last.
func breakFleet(ctx context.Context, o *observer.Observer, turn int) error {
	if o.FleetUnsettled() != "" {
		return nil
	}
	patch := fmt.Appendf(nil, `{"spec": {"env": [{"name": "RELEASE", "value": "%d"}],
		"sidecars": [{"name": "agent", "image": "busybox:1", "command": ["sh", "-c", "sleep 2; exit 1"]}]}}`, turn)
	return cluster.Patch(ctx, &v1.PodPreset{ObjectMeta: metav1.ObjectMeta{Namespace: observer.FleetNamespace, Name: "agent"}}, client.RawPatch(types.MergePatchType, patch))
}
