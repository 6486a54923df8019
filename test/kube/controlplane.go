package kube

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Operator is the user that the chart's roles are bound to.
const Operator = "system:serviceaccount:podsteward:podsteward"

// NewControlPlane returns an API server on loopback that has not been started. It has no kubelet and no controllers.
func NewControlPlane() *envtest.Environment {
	env := &envtest.Environment{UseExistingCluster: new(false)}
	env.ControlPlane.GetAPIServer().Configure().
		Disable("disable-admission-plugins").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		Set("bind-address", "127.0.0.1")
	return env
}

// Install starts the API server, and installs the chart with more arguments for Helm. The caller runs the operator.
func Install(env *envtest.Environment, args ...string) (*Cluster, error) {
	if _, err := env.Start(); err != nil {
		return nil, err
	}
	kubeconfig := filepath.Join(env.ControlPlane.APIServer.CertDir, "kubeconfig")
	if err := os.WriteFile(kubeconfig, env.KubeConfig, 0o600); err != nil {
		return nil, err
	}
	c, err := Connect(kubeconfig)
	if err != nil {
		return nil, err
	}
	if _, err := c.Try("helm", append([]string{"install", "podsteward", Chart, "--namespace=podsteward", "--create-namespace"}, args...)...); err != nil {
		return c, err
	}
	// kubectl wait fails on a definition that has no conditions yet.
	timedOut := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		_, err = c.Try("kubectl", "wait", "--for=condition=Established", "crd", "--all")
		return err == nil, nil
	})
	return c, errors.Join(timedOut, err)
}

// StartControllers runs some of Kubernetes' own, until stop is called or the test ends.
func (c *Cluster) StartControllers(t testing.TB, names string) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, "kube-controller-manager", "--kubeconfig", c.Kubeconfig, "--controllers="+names, //nolint:gosec // The arguments are the test's.
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000")
	require.NoError(t, cmd.Start())
	stop = func() { cancel(); _ = cmd.Wait() }
	t.Cleanup(stop)
	return stop
}

// Addresses are where an operator outside the cluster listens. Each in turn has the same, as a replica has behind its Service.
type Addresses struct{ Webhook, Health, Metrics, Checks, Profiles string }

// FreeAddresses returns some on loopback.
func FreeAddresses() (a Addresses, err error) {
	for _, address := range []*string{&a.Webhook, &a.Health, &a.Metrics, &a.Checks, &a.Profiles} {
		if *address, err = freeAddress(); err != nil {
			return a, err
		}
	}
	return a, nil
}

var portsTried atomic.Int32

// freeAddress returns none twice. Its ports are below those that the kernel hands out, which any other listener or
// connection could get while no operator runs.
func freeAddress() (string, error) {
	for {
		address := "127.0.0.1:" + strconv.Itoa(20000+os.Getpid()%100*100+int(portsTried.Add(1)))
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
		if err == nil {
			return address, listener.Close()
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			return "", err
		}
	}
}

// Flags returns the operator's flags for them.
func (a Addresses) Flags() []string {
	return []string{
		"--namespace=podsteward", "--webhook-url=https://" + a.Webhook, "--webhook-bind-address=" + a.Webhook, "--health-probe-bind-address=" + a.Health,
		"--metrics-bind-address=" + a.Metrics, "--checks-bind-address=" + a.Checks, "--pprof-bind-address=" + a.Profiles,
	}
}
