// Package kube is how the suites talk to their cluster.
package kube

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// Chart is the path to the chart from a test's folder.
const Chart = "../../charts/podsteward"

// Podsteward is the path to the working tree's command line from a test's folder.
const Podsteward = "../../bin/podsteward"

// Cluster is a cluster, as its admin.
type Cluster struct {
	client.Client
	Config     *rest.Config
	Kubeconfig string
}

// Connect reads a kubeconfig file.
func Connect(kubeconfig string) (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandlerWithContext = rest.NoWarnings{}
	c, err := client.New(config, client.Options{Scheme: scheme.New()})
	return &Cluster{Client: c, Config: config, Kubeconfig: kubeconfig}, err
}

// As returns the cluster as another user sees it. Run still acts as the admin.
func (c *Cluster) As(t testing.TB, user string, groups ...string) *Cluster {
	t.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	other, err := client.New(config, client.Options{Scheme: c.Scheme(), Mapper: c.RESTMapper()})
	require.NoError(t, err)
	return &Cluster{Client: other, Config: config, Kubeconfig: c.Kubeconfig}
}

// Try runs a program such as kubectl or helm, and returns its standard output.
func (c *Cluster) Try(program string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), program, args...) //nolint:gosec // The tests name the programs.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, stderr.String())
	}
	return string(stdout), err
}

// Run is Try for a program that must succeed.
func (c *Cluster) Run(t require.TestingT, program string, args ...string) string {
	stdout, err := c.Try(program, args...)
	require.NoError(t, err)
	return stdout
}

// Eventually waits until the assertions hold. The limit is only there to end a test that has failed.
func Eventually(t testing.TB, assertions func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, assertions, 2*time.Minute, 50*time.Millisecond)
}

// Skip ends a suite that cannot run here, and returns its exit status. In CI, that is a failure.
func Skip(suite, reason string) int {
	fmt.Printf("SKIPPED %s: %s\n", suite, reason)
	if os.Getenv("CI") != "" {
		return 1
	}
	return 0
}
