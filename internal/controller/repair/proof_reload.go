package repair

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/cluster/dryrun"
	"github.com/podsteward/podsteward/internal/cluster/evidence"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/placement"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset/repair"
	"github.com/podsteward/podsteward/internal/reload"
)

// rehearse asks what podsteward why --if-restarted does, of one pod that runs well. It counts no other pods against the
// room on nodes, and goes without what it may not read.
func (p *pass) rehearse(ctx context.Context, d repair.Decision, pod *corev1.Pod, controller metav1.Object) repair.Decision {
	if !d.Candidate.Health.Ready {
		return d
	}
	placed := placement.Of(pod)
	r := &replacement.Replacement{Old: pod, Ancestors: d.Candidate.Ancestors, Pods: []replacement.Pod{{Pod: placed, Started: true, Ready: true}}}
	r.Send(controller, nil)
	stored := r.Sent.DeepCopy()
	if err := dryrun.CreatePod(ctx, p.Client, stored); err != nil {
		return d.Refuse(repair.Why{Cause: repair.DryRunRefused, Err: err})
	}
	r.Accept(stored)
	now := p.Clock.Now()
	cluster := evidence.Open(ctx, evidence.Scope{Reader: p.Live, Namespace: pod.Namespace}, now, &evidence.Warnings{}, evidence.Options{NoSecrets: true})
	forecast := root.IfRestarted(cluster, root.Restart{Now: now, Replacements: []*replacement.Replacement{r}, Running: []*placement.Pod{placed}})
	return repair.CheckForecast(d, forecast.Roots)
}

// proveContent reads the sources of a reload again, and all that the replacement cannot start without.
func (p *pass) proveContent(ctx context.Context, d repair.Decision, next *corev1.Pod) repair.Decision {
	uses, needs, now := kubepod.Uses(&next.Spec), reload.Needs{}, reload.Summaries{}
	for source := range d.Candidate.Reload.Versions {
		needs[source] = nil
	}
	needs.AddRequired(uses)
	for source, keys := range needs {
		var err error
		// These digests go nowhere, and need no key.
		if now[source], err = p.Contents.Summarize(ctx, nil, next.Namespace, source, keys); err != nil {
			return d.Refuse(repair.Why{Cause: repair.RequestFailed, Err: err})
		}
	}
	if !p.Restarts.IsDue(next.Namespace, d.Candidate.Reload) {
		return repair.Decision{Kind: repair.Stale}
	}
	return repair.CheckContent(d, uses, now)
}
