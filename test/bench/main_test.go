// Package bench measures the operator's binary against a real API server, with the chart's roles, flags and
// environment. docs/performance.md has the method and the figures. Run it with make bench.
//
// Each benchmark is one long measurement and ignores b.N. The cluster only grows, so they are in order of size.
package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsteward/podsteward/test/backstage"
	"github.com/podsteward/podsteward/test/kube"
)

const (
	binary   = "../../bin/podsteward"
	baseline = "../../bin/baseline"
	// results gets the logs and the profiles.
	results = "../../bin/bench"

	// stuckFor is shorter than the chart's, which would only make the benchmark wait longer.
	stuckFor = 30 * time.Second
	// exempt is a namespace whose pods are spared even the match conditions of podsteward's webhooks.
	exempt = "exempt"
	// spared is exempt too, and as users have it: the policy that limits the operator applies there.
	spared = "spared"
)

var (
	cluster   *kube.Cluster
	store     backstage.Store
	addresses kube.Addresses
	logs      *kubelet

	auditLog           = filepath.Join(results, "audit.log")
	operatorKubeconfig string
	// auditedKubeconfig is an admin's with the operator's name, the only one whose requests the audit log keeps.
	auditedKubeconfig string
)

func TestMain(m *testing.M) {
	if flag.Parse(); flag.Lookup("test.bench").Value.String() == "" || os.Getenv("KUBEBUILDER_ASSETS") == "" {
		fmt.Println("SKIPPED the benchmarks: run make bench")
		return
	}
	log.SetLogger(logr.Discard())
	env := kube.NewControlPlane()
	logs = startKubelet()
	status := 1
	if err := setUp(env); err != nil {
		fmt.Println(err)
	} else if status = m.Run(); status == 0 && fleet.pod == nil {
		fmt.Println("no benchmark matches RUN: choose from Resident, Installed, Shapes, Memory, Page, Commands, Roots, IfRestarted, Reload, Jobs and Scale")
		status = 1
	}
	fmt.Println(strings.Join(verdicts, "\n"))
	_ = env.Stop()
	logs.Close()
	os.Exit(status)
}

func setUp(env *envtest.Environment) (err error) {
	env.ControlPlane.Etcd = &envtest.Etcd{}
	env.ControlPlane.Etcd.Configure().Set("quota-backend-bytes", fmt.Sprint(8<<30))
	env.ControlPlane.GetAPIServer().Configure().Set("audit-policy-file", "../cluster/config/audit.yaml").Set("audit-log-path", auditLog)
	// The API server inherits this, which keeps it and the largest fleet within a machine of 24 GiB.
	if err := os.Setenv("GOMEMLIMIT", "13GiB"); err != nil {
		return err
	}
	cluster, err = kube.Install(env, "--set=diagnosis.stuckFor="+stuckFor.String(), "--set=exemptNamespaces={"+exempt+","+spared+"}")
	if err := errors.Join(err, os.Unsetenv("GOMEMLIMIT")); err != nil {
		return err
	}
	store = backstage.Store(env.ControlPlane.Etcd.URL.String())
	operatorKubeconfig, auditedKubeconfig = cluster.Kubeconfig+"-operator", cluster.Kubeconfig+"-audited"
	addresses, err = kube.FreeAddresses()
	return errors.Join(err, addOperator(env, "system:serviceaccounts", operatorKubeconfig), addOperator(env, "system:masters", auditedKubeconfig))
}

// addOperator writes the kubeconfig of a user with the operator's name.
func addOperator(env *envtest.Environment, group, file string) error {
	user, err := env.AddUser(envtest.User{Name: kube.Operator, Groups: []string{group}}, nil)
	if err != nil {
		return err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return err
	}
	return os.WriteFile(file, kubeconfig, 0o600)
}

// percentile is in milliseconds, by nearest rank.
func percentile(times []time.Duration, p int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1].Seconds() * 1000
}

// requestsSince returns the operator's, apart from those for the leader's lease.
func requestsSince(b *testing.B, start time.Time) []backstage.Request {
	requests, err := backstage.Requests(auditLog)
	require.NoError(b, err)
	require.NotEmpty(b, requests)
	return slices.DeleteFunc(requests, func(r backstage.Request) bool { return r.Received.Before(start) || r.ObjectRef.Resource == "leases" })
}
