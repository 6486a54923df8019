package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/test/kube"
)

const envA = `env: [{name: A, value: a}]`

func TestOperatorComesBackByItself(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("cluster/all", `namespaceSelector: {}, selector: {}, `+envA)
	killed := sets.New[string]()
	for _, pod := range operatorPods(t) {
		killed.Insert(strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://"))
	}
	require.Len(t, killed, 2)

	cluster.Run(t, "kubectl", "delete", "pods", "--all", "--namespace=podsteward", "--force", "--grace-period=0")
	kube.Eventually(t, func(t *assert.CollectT) {
		// The containers outlive their pods by two seconds, and answer meanwhile.
		running := cluster.Run(t, kube.Script, "node", "ctr", "--namespace=k8s.io", "tasks", "list", "--quiet")
		require.False(t, killed.HasAny(strings.Fields(running)...))
		pods := operatorPods(t)
		require.Len(t, pods, 2)
		for _, pod := range pods {
			require.NotContains(t, pod.Annotations, v1.PresetsAnnotation)
		}
	})
	cluster.AwaitRoutes(t)
	require.True(t, isInjected(t, ns))
	// Only a leader writes a status.
	ns.Preset("new", `selector: {}, `+envA)
}

func TestDoctorPassesTheInstallation(t *testing.T) {
	cluster.AwaitDoctor(t)
	_, err := cluster.Try(kube.Podsteward, "doctor", "--as=nobody")
	require.ErrorContains(t, err, "exit status 2: error: some checks could not be made")
}

// serialServedBy shakes hands with one replica, trusting what the API server trusts.
func serialServedBy(t *testing.T, pod corev1.Pod) (string, error) {
	t.Helper()
	var config admissionv1.ValidatingWebhookConfiguration
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKey{Name: "podsteward"}, &config))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(config.Webhooks[0].ClientConfig.CABundle)

	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: "podsteward.podsteward.svc", MinVersion: tls.VersionTLS12}}
	connection, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort(pod.Status.PodIP, "9443"))
	if err != nil {
		return "", err
	}
	return connection.(*tls.Conn).ConnectionState().PeerCertificates[0].SerialNumber.String(), connection.Close()
}

func TestRollingUpgradeAndCertificateRotationMissNoPod(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, `+envA)
	restoreAfter(t)

	// Pods come without a pause, so that a call is on its way whenever a replica closes a connection.
	var missed atomic.Int32
	var probes sync.WaitGroup
	probing, stop := context.WithCancel(t.Context())
	defer probes.Wait()
	defer stop()
	for range 3 {
		probes.Go(func() {
			for probing.Err() == nil {
				pod := &corev1.Pod{
					ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "probe"},
					Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "busybox:1"}}},
				}
				if !assert.NoError(t, cluster.Create(t.Context(), pod, client.DryRunAll)) {
					return
				}
				if kube.Env(pod)["A"] != "a" {
					missed.Add(1)
				}
			}
		})
	}

	upgrade(t, "certificateLifetime=24s")
	require.Zero(t, missed.Load(), "during the upgrade")

	replicas := operatorPods(t)
	served := []sets.Set[string]{sets.New[string](), sets.New[string]()}
	var untrusted []error
	kube.Eventually(t, func(c *assert.CollectT) {
		for i, pod := range replicas {
			if serial, err := serialServedBy(t, pod); err != nil {
				untrusted = append(untrusted, err)
			} else {
				served[i].Insert(serial)
			}
		}
		require.GreaterOrEqual(c, len(served[0].Intersection(served[1])), 3, "both replicas have served the same three certificates")
	})
	require.Empty(t, untrusted)
	require.Zero(t, missed.Load(), "during the rotations")
	for _, pod := range operatorPods(t) {
		require.Zero(t, pod.Status.ContainerStatuses[0].RestartCount)
	}
}

func TestUninstallKeepsPresetsAndLeavesNoWebhook(t *testing.T) {
	ns := cluster.NewNamespace(t)
	ns.Preset("p", `selector: {}, `+envA)

	held := cluster.NewRollout(t, kube.Rolling, kube.AllStages)
	held.Deploy("fail-pre")
	held.AwaitHookRun(1, v1.HookFailed)
	restoreAfter(t)
	cluster.Run(t, "helm", "uninstall", "podsteward", "--namespace=podsteward", "--wait")
	require.Empty(t, cluster.Run(t, "kubectl", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations,validatingadmissionpolicies", "--output=jsonpath={..name}"))
	ns.GetPreset(t, "p")
	// The Deployment controller does not look again until something changes.
	kube.Eventually(t, func(c *assert.CollectT) {
		held.Run(c, "kubectl", "annotate", "deploy/web", "--namespace", held.Name, "--overwrite", "looked-at="+time.Now().String())
		require.NotEmpty(c, held.Pods(c, "web"))
	})
	held.AwaitServing("fail-pre", 2)

	upgrade(t)
	kube.Eventually(t, func(t *assert.CollectT) { require.True(t, isInjected(t, ns)) })
}
