package triage

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Trouble is a finding and what it is about.
type Trouble struct {
	*diagnose.Finding
	// Subject is nil for a workload whose pods are refused.
	Subject *kubepod.Pod `json:"-"`
	// Labels are those that the pod has, or would have.
	Labels    map[string]string `json:"-"`
	Ancestors owner.Ancestors   `json:"-"`
	// Replaced marks a failed pod that no longer matters: a later pod of its workload is well, or it is a check's or a hook's.
	Replaced bool `json:"-"`

	// OfHook marks a rollout that a hook has stopped.
	OfHook bool `json:"-"`

	diagnose func(rules []diagnose.Rule, log []string) *diagnose.Finding
}

// by gives the trouble its finding, which may be nil, and keeps the way to it for With.
func (t *Trouble) by(diagnose func(rules []diagnose.Rule, log []string) *diagnose.Finding) *Trouble {
	t.diagnose, t.Finding = diagnose, diagnose(nil, nil)
	return t
}

// With returns the trouble as it is in the light of the user's rules and a container's last lines.
func (t *Trouble) With(rules []diagnose.Rule, log []string) *Trouble {
	if len(rules) == 0 && len(log) == 0 {
		return t
	}
	again := *t
	again.Finding = t.diagnose(rules, log)
	again.Since, again.NotBefore = t.Since, t.NotBefore
	return &again
}

// Restarted reports whether the trouble is that of a container which has been restarted.
func (t *Trouble) Restarted() bool {
	status := &t.Subject.Symptoms.Status
	return slices.ContainsFunc(slices.Concat(status.InitContainerStatuses, status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.Name == t.Container && c.RestartCount > 0
	})
}

// Below reports whether an object is among the owners.
func (t *Trouble) Below(kind, name string) bool { return has(t.Ancestors, kind, name) }

// Workload refers to the topmost controller, or to the pod if it has none.
func (t *Trouble) Workload() corev1.ObjectReference {
	if t.Subject == nil {
		return t.Ancestors.WorkloadOr(&metav1.ObjectMeta{Namespace: t.Namespace})
	}
	return t.Ancestors.WorkloadOr(&t.Subject.ObjectMeta)
}

func (t *Trouble) ownerName() string {
	if workload, ok := t.Ancestors.Workload(); ok {
		return workload.String()
	}
	return ""
}
