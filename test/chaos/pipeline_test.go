package chaos

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/test/chaos/observer"
	"github.com/podsteward/podsteward/test/kube"
)

//go:embed testdata/members.yaml
var membersManifest string

// A pipeline deploys the StatefulSet in that manifest, approves each release, and follows it with podsteward wait.
type pipeline struct {
	deployer
	// verdict gets the exit status and the output of wait. It is nil once those have been judged.
	verdict chan verdict
}

type verdict struct {
	status int
	output string
}

func newPipeline(t *testing.T, o *observer.Observer) *pipeline {
	cluster.Run(t, "kubectl", "create", "rolebinding", "approver", "--namespace", namespace, "--clusterrole=edit", "--user=approver")
	p := &pipeline{deployer: deployer{observer: o, manifest: membersManifest, release: "0"}}
	p.finish(t)
	return p
}

// begin does nothing if the release cannot be applied just now.
func (p *pipeline) begin(ctx context.Context, release string) {
	if p.release = release; p.apply(ctx) != nil {
		return
	}
	done := make(chan verdict, 1)
	p.verdict = done
	go func() {
		output, err := cluster.Try(kube.Podsteward, "wait", "sts/members", "--namespace", namespace, "--timeout=10m")
		v := verdict{output: output}
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			v.status = exit.ExitCode()
		}
		done <- v
	}()
}

// follow does what the release needs, and reports whether it has come to its end.
func (p *pipeline) follow(ctx context.Context) bool {
	_ = p.apply(ctx)
	if p.observer.AwaitsApproval() {
		_, _ = cluster.Try(kube.Podsteward, "hooks", "approve", "sts/members", "--namespace", namespace, "--as=approver")
	}
	select {
	case v := <-p.verdict:
		p.observer.Waited(p.release, v.status, v.output)
		p.verdict = nil
	default:
	}
	return p.verdict == nil && p.observer.MembersSettled(p.release)
}

func (p *pipeline) turn(ctx context.Context, r *rand.Rand, turn int) {
	next, member := []string{"", "crashes-"}[r.IntN(2)]+strconv.Itoa(turn), r.IntN(60)
	if member < 2 {
		_ = cluster.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("members-", member)}})
	}
	if p.follow(ctx) {
		p.begin(ctx, next)
	}
}

func (p *pipeline) finish(t *testing.T) {
	ended := assert.EventuallyWithT(t, func(c *assert.CollectT) {
		revive(t.Context())
		require.True(c, p.follow(t.Context()))
	}, patience(), time.Second, "the StatefulSet's release %s has not come to an end", p.release)
	if !ended {
		p.observer.MembersOverdue(p.release)
	}
}
