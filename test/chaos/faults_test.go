package chaos

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/test/kube"
)

// A fault returns an error if it cannot be caused yet, as when there is no leader to kill.
type fault struct {
	name string
	// lethal means that it ends the leader's process, or may.
	lethal bool
	cause  func(context.Context, *rand.Rand) error
}

var faults = []fault{
	{"leader killed", true, killLeader},
	{"leader frozen", true, freezeLeader},
	{"all replicas killed", true, killAll},
	{"API server killed", true, crash("kube-apiserver")},
	{"controller manager killed", false, crash("kube-controller-manager")},
	{"webhook cut off", false, cutOff},
	{"certificate deleted", false, deleteCertificate},
	{"etcd slowed", true, slowEtcd},
}

// revive replaces the replicas that the kubelet makes wait. After so many kills, that wait would grow to five minutes.
func revive(ctx context.Context) {
	replicas, _ := cluster.Replicas(ctx)
	for i, pod := range replicas {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running == nil && s.RestartCount > 0 }) {
			_ = cluster.Delete(ctx, &replicas[i])
		}
	}
}

func killLeader(ctx context.Context, _ *rand.Rand) error {
	leader, err := cluster.Leader(ctx)
	if err != nil {
		return err
	}
	return cluster.Signal(ctx, leader, "SIGKILL")
}

// freezeLeader outlasts the lease, so that a leader resumes in the middle of its work while another has taken over.
func freezeLeader(ctx context.Context, r *rand.Rand) error {
	leader, err := cluster.Leader(ctx)
	if err != nil {
		return err
	}
	if err := cluster.Signal(ctx, leader, "SIGSTOP"); err != nil {
		return err
	}
	pause(ctx, r, lease().Seconds()+3, lease().Seconds()+9)
	// If this fails, the kubelet has restarted it, or its liveness probe soon will.
	_ = cluster.Signal(ctx, leader, "SIGCONT")
	return nil
}

func killAll(ctx context.Context, _ *rand.Rand) error {
	replicas, err := cluster.Replicas(ctx)
	killed := false
	for i := range replicas {
		killed = cluster.Signal(ctx, client.ObjectKeyFromObject(&replicas[i]), "SIGKILL") == nil || killed
	}
	if !killed {
		return errors.Join(err, errors.New("no replica is running"))
	}
	return nil
}

func crash(daemon string) func(context.Context, *rand.Rand) error {
	return func(context.Context, *rand.Rand) error {
		_, err := cluster.Try(kube.Script, "crash", daemon)
		return err
	}
}

// cutOff has the API server's calls time out, or fail at once, while the operator is well and goes on acting.
func cutOff(ctx context.Context, r *rand.Rand) error {
	rule := []string{"OUTPUT", "--protocol", "tcp", "--dport", "9443", "--jump", "DROP"}
	if r.IntN(2) == 0 {
		rule = append(rule[:len(rule)-1], "REJECT", "--reject-with", "tcp-reset")
	}
	if _, err := cluster.Try(kube.Script, append([]string{"node", "iptables", "--insert"}, rule...)...); err != nil {
		return err
	}
	pause(ctx, r, 8, 16)
	_, err := cluster.Try(kube.Script, append([]string{"node", "iptables", "--delete"}, rule...)...)
	return err
}

// slowEtcd stalls it again and again, as a disk that is overloaded would. Requests time out, and may take effect after all.
func slowEtcd(ctx context.Context, r *rand.Rand) (err error) {
	for range 3 + r.IntN(3) {
		_, stopErr := cluster.Try(kube.Script, "crash", "etcd", "STOP")
		pause(ctx, r, 0.5, 5)
		_, resumeErr := cluster.Try(kube.Script, "crash", "etcd", "CONT")
		pause(ctx, r, 0, 0.3)
		err = errors.Join(err, stopErr, resumeErr)
	}
	return err
}

// loseNode cuts the power of one, at times for longer than Kubernetes takes to notice, but never until it evicts the pods.
func loseNode(workers []corev1.Node) func(context.Context, *rand.Rand) error {
	return func(ctx context.Context, r *rand.Rand) error {
		name := workers[r.IntN(len(workers))].Name
		_, haltErr := cluster.Try(kube.Script, "halt", name)
		pause(ctx, r, 5, 60)
		_, err := cluster.Try(kube.Script, "boot", name)
		return errors.Join(haltErr, err)
	}
}

// deleteCertificate is how the manual says to rotate it. It also expires every two minutes.
func deleteCertificate(ctx context.Context, _ *rand.Rand) error {
	return cluster.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "podsteward", Name: "podsteward-webhook-tls"}})
}
