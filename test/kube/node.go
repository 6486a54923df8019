package kube

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Script is the path to the local cluster's script from a test's folder.
const Script = "../cluster/cluster"

// RunOnLocalCluster is the TestMain of a suite that test/cluster/suite starts. It returns the exit status.
func RunOnLocalCluster(m *testing.M, suite string, setUp func(*Cluster) error) int {
	// These suites stop the operator and replace it, so they must never find their way to somebody's own cluster.
	if os.Getenv("PODSTEWARD_E2E") == "" {
		return Skip("test/"+suite, "it needs the local cluster; run make test-"+suite)
	}
	log.SetLogger(logr.Discard())
	c, err := Connect(os.Getenv("KUBECONFIG"))
	if err == nil {
		err = setUp(c)
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	status := m.Run()
	if status != 0 {
		logs, _ := c.Try("kubectl", "logs", "--namespace=podsteward", "--selector=app.kubernetes.io/name=podsteward", "--prefix", "--tail=15")
		fmt.Print(logs)
	}
	return status
}

// Replicas returns the operator's pods.
func (c *Cluster) Replicas(ctx context.Context) ([]corev1.Pod, error) {
	var list corev1.PodList
	err := c.List(ctx, &list, client.InNamespace("podsteward"), client.MatchingLabels{"app.kubernetes.io/name": "podsteward"})
	return list.Items, err
}

var webhookRoute = regexp.MustCompile(`podsteward/podsteward:webhook -> ([0-9.]+):`)

// AwaitRoutes waits until the Service leads to every replica and nowhere else. kube-proxy lags behind their readiness,
// and a call that succeeds may have used an old connection.
func (c *Cluster) AwaitRoutes(t testing.TB) {
	t.Helper()
	Eventually(t, func(collect *assert.CollectT) {
		// A test's context has ended by the time that its cleanup runs.
		pods, err := c.Replicas(context.WithoutCancel(t.Context()))
		require.NoError(collect, err)
		var replicas, routed []string
		for _, pod := range pods {
			require.Nil(collect, pod.DeletionTimestamp)
			replicas = append(replicas, pod.Status.PodIP)
		}
		for _, route := range webhookRoute.FindAllStringSubmatch(c.Run(collect, Script, "node", "iptables", "--table=nat", "--list-rules"), -1) {
			routed = append(routed, route[1])
		}
		require.ElementsMatch(collect, replicas, routed)
	})
}

// Leader names the pod that holds the lease, or held it last.
func (c *Cluster) Leader(ctx context.Context) (client.ObjectKey, error) {
	var lease coordinationv1.Lease
	err := c.Get(ctx, client.ObjectKey{Namespace: "podsteward", Name: "podsteward"}, &lease)
	name, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	return client.ObjectKey{Namespace: "podsteward", Name: name}, err
}

// Signal sends one, such as SIGKILL, to the first container of a pod of the local cluster.
func (c *Cluster) Signal(ctx context.Context, key client.ObjectKey, signal string) error {
	var pod corev1.Pod
	if err := c.Get(ctx, key, &pod); err != nil {
		return err
	}
	if len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil {
		return errors.New("pod " + key.Name + " is not running")
	}
	id := strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://")
	_, err := c.Try(Script, "on", pod.Spec.NodeName, "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal", signal, id)
	return err
}
