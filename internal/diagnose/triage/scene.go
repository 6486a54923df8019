// Package triage finds the troubled pods and workloads of one namespace, and gives diagnosis all that is known of each.
// The command line and the operator fill in a Scene from their own sources, so both come to the same verdicts.
package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// Scene is one namespace at one time.
type Scene struct {
	Namespace string
	Now       time.Time
	// Saved means that Now is only the newest time in a dump.
	Saved bool
	// Pods has the healthy ones too.
	Pods   []*kubepod.Pod
	Events event.Lookup
	Owners *owners.Reader
	// Node returns nil for one that cannot be read.
	Node   func(name string) *diagnose.Node
	Missed func(*kubepod.Pod) []diagnose.Preset
	// Suspects are the controllers whose pods may be refused. Of those that belong to one workload, the first counts.
	Suspects []Suspect
	// HookRuns may be left out.
	HookRuns []v1.HookRun
}

// Troubles returns every pod and workload with a finding, due or not, the oldest trouble first.
func (s *Scene) Troubles(ctx context.Context) []*Trouble {
	troubles := append(s.refusals(ctx), s.heldRollouts(ctx)...)
	told := map[string]bool{}
	for _, t := range troubles {
		told[t.Pod] = true
	}
	for _, pod := range s.Pods {
		if t := s.examine(ctx, pod); t != nil && !told[pod.Name] {
			troubles = append(troubles, t)
		}
	}
	s.markReplaced(ctx, troubles)
	Sort(troubles)
	return troubles
}

// Sort puts the oldest trouble first.
func Sort(troubles []*Trouble) {
	slices.SortFunc(troubles, func(a, b *Trouble) int {
		return cmp.Or(a.Since.Compare(b.Since.Time), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Pod, b.Pod))
	})
}

func (s *Scene) examine(ctx context.Context, pod *kubepod.Pod) *Trouble {
	if pod.Symptoms == nil {
		return nil
	}
	t := &Trouble{Subject: pod, Labels: pod.Labels, Ancestors: s.ancestors(ctx, &pod.ObjectMeta)}
	c := diagnose.Case{Pod: pod.Symptoms, Now: s.Now, Saved: s.Saved, Owner: t.ownerName(), Events: s.Events, Missed: s.Missed(pod)}
	if node := pod.Symptoms.Spec.NodeName; node != "" {
		c.Node = s.Node(node)
	}
	t.diagnose = func(rules []diagnose.Rule, log []string) *diagnose.Finding {
		c := c
		c.Rules, c.Log = rules, log
		return diagnose.Diagnose(c)
	}
	if t.Finding = t.diagnose(nil, nil); t.Finding == nil {
		return nil
	}
	return t
}

// markReplaced finds the failed pods whose workload has since made one that works.
func (s *Scene) markReplaced(ctx context.Context, troubles []*Trouble) {
	newest := map[string]time.Time{}
	for _, t := range troubles {
		workload, owned := t.Ancestors.Workload()
		if !owned || t.Subject == nil || t.Subject.Phase != corev1.PodFailed || t.Subject.DeletionTimestamp != nil {
			continue
		}
		// Checks and hooks keep their own verdicts, and such a pod only for its log.
		if t.Replaced = t.Labels[v1.RunLabel] != ""; t.Replaced {
			continue
		}
		// Only a pod with the same index stands in for one that has an index.
		index := t.Labels[batchv1.JobCompletionIndexAnnotation]
		key := t.Owner + "/" + index
		if _, known := newest[key]; !known {
			newest[key] = s.newestPod(ctx, workload, t.Ancestors, func(pod *kubepod.Pod) bool {
				return (pod.Health.Ready || pod.Phase == corev1.PodSucceeded) && pod.Labels[batchv1.JobCompletionIndexAnnotation] == index
			})
		}
		t.Replaced = newest[key].After(t.Subject.CreationTimestamp.Time)
	}
}

// newestPod returns when the newest fitting pod below an owner was created. To spare reads, it follows only the
// controllers that are among the known ones or are named after the owner, as those of the built-in kinds are.
func (s *Scene) newestPod(ctx context.Context, controller owner.Ancestor, known owner.Ancestors, fits func(*kubepod.Pod) bool) time.Time {
	var newest time.Time
	for _, pod := range s.Pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil || !fits(pod) || !pod.CreationTimestamp.After(newest) {
			continue
		}
		if has(known, ref.Kind, ref.Name) || (strings.HasPrefix(ref.Name, controller.Name) && has(s.ancestors(ctx, &pod.ObjectMeta), controller.Kind, controller.Name)) {
			newest = pod.CreationTimestamp.Time
		}
	}
	return newest
}

// Lacked returns the presets that a pod missed, by its verdicts.
func Lacked(verdicts []preset.Verdict) []diagnose.Preset {
	var lacked []diagnose.Preset
	for _, verdict := range verdicts {
		if verdict.State == preset.Missed {
			lacked = append(lacked, diagnose.Preset{Name: verdict.Preset.ID.Describe(), Injects: &verdict.Preset.Spec.Injection})
		}
	}
	slices.SortFunc(lacked, func(a, b diagnose.Preset) int { return cmp.Compare(a.Name, b.Name) })
	return lacked
}
