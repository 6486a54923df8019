package chaos

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

func startReloads(t *testing.T, o *observer.Observer) {
	cluster.Run(t, "kubectl", "create", "namespace", observer.ReloadNamespace)
	ns := cluster.In(t, observer.ReloadNamespace)
	ns.Kubectl("create", "configmap", "settings", "--from-literal="+observer.ReloadKey+"=first")
	for _, name := range []string{"a", "b"} {
		ns.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: ` + name + `, annotations: {podsteward.io/reload: "true"}}, spec: {selector: {matchLabels: {app: ` + name + `}},
			template: {metadata: {labels: {app: ` + name + `}}, spec: {terminationGracePeriodSeconds: 0, containers: [{name: app, image: "busybox:1", command: [sleep, "86400"],
			env: [{name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: ` + observer.ReloadKey + `}}}]}]}}}}`)
	}
	kube.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, "settings settings", ns.Kubectl("get", "reloads", "--output=jsonpath={.items[*].status.sources[*].name}"))
		require.Empty(c, o.ReloadsUnsettled())
	})
}

// changeSetting also changes the ConfigMap's metadata.
func changeSetting(ctx context.Context, key string, turn int) error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {"turn": "%d"}}, "data": {%q: "%[1]d"}}`, turn, key)
	return cluster.Patch(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: observer.ReloadNamespace, Name: "settings"}}, client.RawPatch(types.MergePatchType, patch))
}
