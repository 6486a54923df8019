package hook

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/podrun"
)

// Kinds are those that can have hooks.
var Kinds = []schema.GroupVersionKind{workload.Deployment, workload.StatefulSet}

// Subject names a workload of one of those kinds.
type Subject struct {
	Kind schema.GroupVersionKind
	Name string
}

// SubjectOf returns the workload that a run is for.
func SubjectOf(run *v1.HookRun) Subject {
	if run.Spec.StatefulSet != "" {
		return Subject{workload.StatefulSet, run.Spec.StatefulSet}
	}
	return Subject{workload.Deployment, run.Spec.Deployment}
}

// Subject returns the rollout's workload.
func (r *Rollout) Subject() Subject { return Subject{r.Workload.Facts().Kind, r.Workload.GetName()} }

func (s Subject) String() string { return s.Kind.Kind + "/" + s.Name }

// Argument names it in a command.
func (s Subject) Argument() string {
	if s.Kind == workload.StatefulSet {
		return "sts/" + s.Name
	}
	return "deploy/" + s.Name
}

// Labels are those of its runs and hook pods.
func (s Subject) Labels() labels.Set { return labels.Set{LabelFor(s.Kind): podrun.LabelValue(s.Name)} }

// LabelFor returns the label that names a workload of a kind.
func LabelFor(kind schema.GroupVersionKind) string {
	if kind == workload.StatefulSet {
		return v1.StatefulSetLabel
	}
	return v1.DeploymentLabel
}

// Revision names one of its revisions in a sentence.
func (s Subject) Revision(name string) string {
	if s.Kind == workload.StatefulSet {
		return "ControllerRevision " + name
	}
	return "ReplicaSet " + name
}

// RevisionOf returns the name of the revision that a run rolls out, or "" if there is none yet.
func RevisionOf(run *v1.HookRun) string {
	name := cmp.Or(run.Status.ReplicaSet, run.Status.ControllerRevision)
	if parent := metav1.GetControllerOfNoCopy(run); name == "" && parent != nil && parent.Name != SubjectOf(run).Name {
		return parent.Name
	}
	return name
}
