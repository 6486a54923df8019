// Package e2e tests the chart and the image on the local cluster, with real controllers and real containers.
package e2e

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/kube"
)

// The receivers of notices run beside the tests, on the node's address.
const (
	nodeIP       = "10.88.0.1"
	alertmanager = nodeIP + ":9093"
)

var (
	cluster          *kube.Cluster
	inbox            *kube.Inbox
	stopAlertmanager = func() {}
)

func TestMain(m *testing.M) {
	status := kube.RunOnLocalCluster(m, "e2e", setUp)
	stopAlertmanager()
	os.Exit(status)
}

func setUp(local *kube.Cluster) error {
	cluster = local
	if _, err := cluster.Try("kubectl", "apply", "--filename=testdata/namespace.yaml"); err != nil {
		return err
	}
	var err error
	if inbox, err = kube.NewInbox(context.Background(), nodeIP); err != nil {
		return err
	}
	if kube.HasAlertmanager() {
		if stopAlertmanager, err = inbox.StartAlertmanager(alertmanager, "a"); err != nil {
			return err
		}
	}
	_, _ = cluster.Try("kubectl", "delete", "secret/chat", "--namespace=podsteward")
	_, secretErr := cluster.Try("kubectl", "create", "secret", "generic", "chat", "--namespace=podsteward", "--from-literal=url="+inbox.URL+"/notices")
	_, err = cluster.Try("helm", installArgs()...)
	return errors.Join(secretErr, err)
}

func installArgs(values ...string) []string {
	args := []string{
		"upgrade", "--install", "podsteward", kube.Chart, "--namespace=podsteward", "--reset-values", "--wait",
		"--set=repair.settleFor=1s,reload.secretNamespaces={reload},reload.reloaderAnnotations=true",
		"--set=notify.webhook.secret=chat,notify.resolveAfter=20s",
	}
	if kube.HasAlertmanager() {
		args = append(args, "--set=notify.alertmanager.url=http://"+alertmanager)
	}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	return args
}

// upgrade sets the chart's values, and waits until only the replicas with those values are left.
func upgrade(t *testing.T, values ...string) {
	t.Helper()
	cluster.Run(t, "helm", installArgs(values...)...)
	cluster.AwaitRoutes(t)
}

// restoreAfter puts the chart's defaults back when the test ends.
func restoreAfter(t *testing.T) {
	t.Helper()
	t.Cleanup(func() { upgrade(t) })
}

func operatorPods(t require.TestingT) []corev1.Pod {
	pods, err := cluster.Replicas(context.Background())
	require.NoError(t, err)
	return pods
}

// isInjected tries a pod without creating it.
func isInjected(t require.TestingT, ns *kube.Namespace) bool {
	return kube.Env(ns.Apply(kube.PodManifest("name: probe", "true"), client.DryRunAll).Pod(t))["A"] == "a"
}

func killLeader(t *testing.T) {
	t.Helper()
	kube.Eventually(t, func(c *assert.CollectT) {
		leader, err := cluster.Leader(t.Context())
		require.NoError(c, err)
		require.NoError(c, cluster.Signal(t.Context(), leader, "SIGKILL"))
	})
}
