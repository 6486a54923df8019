// Package triage finds the troubled pods and workloads of one namespace, and gives diagnosis all that is known of each.
// Package evidence gathers its input, for the command line and the operator alike.
package triage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/event"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// Evidence is one namespace at one time.
type Evidence struct {
	Namespace string
	Now       time.Time
	// Saved means that Now is only the newest time in a dump.
	Saved bool
	// Pods has the healthy ones too.
	Pods []*kubepod.Pod
	// Workloads are those whose pods may be refused. Of those that have one topmost owner, the first counts.
	Workloads []Workload
	HookRuns  []v1.HookRun
	Watches   Watches

	// These are asked only about what is in trouble. Node returns nil for one that cannot be read.
	Events    event.Lookup
	Ancestors func(*metav1.ObjectMeta) owner.Ancestors
	Node      func(name string) *diagnose.Node
	Presets   func(*kubepod.Pod) []preset.Verdict
}

// Troubles returns every pod and workload with a finding, due or not, the oldest trouble first.
func (e *Evidence) Troubles() []*Trouble {
	troubles := append(e.refusals(), e.heldRollouts()...)
	explained := map[string]bool{}
	for _, t := range troubles {
		explained[t.Pod] = true
	}
	for _, pod := range e.Pods {
		if pod.Symptoms != nil && !explained[pod.Name] {
			troubles = append(troubles, e.examine(pod))
		}
	}
	troubles = slices.DeleteFunc(troubles, func(t *Trouble) bool { return t.Finding == nil })
	e.markReplaced(troubles)
	Sort(troubles)
	return troubles
}

// Sort puts the oldest trouble first.
func Sort(troubles []*Trouble) {
	slices.SortFunc(troubles, func(a, b *Trouble) int {
		return cmp.Or(a.Since.Compare(b.Since.Time), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Pod, b.Pod))
	})
}

func (e *Evidence) examine(pod *kubepod.Pod) *Trouble {
	t := &Trouble{Subject: pod, Labels: pod.Labels, Ancestors: e.AncestorsOf(&pod.ObjectMeta)}
	c := diagnose.Case{Now: e.Now, Saved: e.Saved, Owner: t.ownerName(), Events: e.Events, Missed: missed(e.Presets(pod))}
	if node := pod.Symptoms.NodeName; node != "" {
		c.Node = e.Node(node)
	}
	return t.by(func(rules []diagnose.Rule, log []string) *diagnose.Finding {
		c := c
		c.Pod, c.Rules, c.Log = pod.Trimmed(), rules, log
		return diagnose.Diagnose(c)
	})
}

func missed(verdicts []preset.Verdict) []diagnose.Preset {
	var presets []diagnose.Preset
	for _, verdict := range verdicts {
		if verdict.State == preset.Missed {
			presets = append(presets, diagnose.Preset{Name: verdict.Preset.ID.Describe(), Injects: &verdict.Preset.Spec.Injection})
		}
	}
	slices.SortFunc(presets, func(a, b diagnose.Preset) int { return cmp.Compare(a.Name, b.Name) })
	return presets
}

// markReplaced finds the failed pods whose workload has since made one that works.
func (e *Evidence) markReplaced(troubles []*Trouble) {
	newest := map[string]time.Time{}
	for _, t := range troubles {
		workload, owned := t.Ancestors.Workload()
		if !owned || t.Subject == nil || t.Subject.Phase != corev1.PodFailed || t.Subject.DeletionTimestamp != nil {
			continue
		}
		// Checks and hooks keep their own verdicts, and such a pod only for its log.
		if t.Labels[v1.RunLabel] != "" {
			t.Replaced = true
			continue
		}
		// Only a pod with the same index stands in for one that has an index.
		index := t.Labels[batchv1.JobCompletionIndexAnnotation]
		key := t.Owner + "/" + index
		if _, known := newest[key]; !known {
			newest[key] = e.newestPod(workload, t.Ancestors, func(pod *kubepod.Pod) bool {
				return (pod.Health.Ready || pod.Phase == corev1.PodSucceeded) && pod.Labels[batchv1.JobCompletionIndexAnnotation] == index
			})
		}
		t.Replaced = newest[key].After(t.Subject.CreationTimestamp.Time)
	}
}

// newestPod returns when the newest fitting pod below an owner was created. To spare reads, it follows only the
// controllers that are among the known ones or are named after the owner, as those of the built-in kinds are.
func (e *Evidence) newestPod(top owner.Ancestor, known owner.Ancestors, fits func(*kubepod.Pod) bool) time.Time {
	var newest time.Time
	for _, pod := range e.Pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil || !fits(pod) || !pod.CreationTimestamp.After(newest) {
			continue
		}
		if has(known, ref.Kind, ref.Name) || (strings.HasPrefix(ref.Name, top.Name) && has(e.AncestorsOf(&pod.ObjectMeta), top.Kind, top.Name)) {
			newest = pod.CreationTimestamp.Time
		}
	}
	return newest
}
