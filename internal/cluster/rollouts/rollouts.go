// Package rollouts reads a workload with its revisions and its HookRuns.
package rollouts

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/hook/deployment"
	"github.com/podsteward/podsteward/internal/hook/statefulset"
	"github.com/podsteward/podsteward/internal/kube/scheme"
)

// Workload is what a *deployment.Workload and a *statefulset.Workload have in common.
type Workload interface {
	hook.Workload
	Object() scheme.Object
	Selector() *metav1.LabelSelector
	Restore(revision string) scheme.Object
	TemplateFor(*v1.StepRun) *corev1.PodTemplateSpec
	Specs(*v1.HookRun) (before, after *corev1.PodSpec)
}

// Rollout is a hook.Rollout that knows more of its workload.
type Rollout struct {
	*hook.Rollout
	Workload Workload
}

// Read fetches a rollout whose workload had one spec, and whose runs were the same, while its revisions were read. A leader
// that stalls between its requests could otherwise take the run that another has started for a newer template to be an old
// one and stop it, or release by a run's old status what another has since reverted.
func Read(ctx context.Context, from client.Reader, kind schema.GroupVersionKind, key client.ObjectKey) (*Rollout, error) {
	var rollout *Rollout
	var before []v1.HookRun
	for {
		object, err := workloads.Blank(kind.GroupKind())
		if err == nil {
			err = from.Get(ctx, key, object)
		}
		var runs v1.HookRunList
		if err == nil {
			err = from.List(ctx, &runs, client.InNamespace(key.Namespace), Labelled(hook.Subject{Kind: kind, Name: key.Name}))
		}
		if err != nil {
			return nil, err
		}
		if rollout != nil && rollout.Workload.GetUID() == object.GetUID() && rollout.Workload.GetGeneration() == object.GetGeneration() &&
			slices.EqualFunc(before, runs.Items, func(a, b v1.HookRun) bool { return a.ResourceVersion == b.ResourceVersion }) {
			return rollout, nil
		}
		workload, err := withRevisions(ctx, from, object, runs.Items)
		if err != nil {
			return nil, err
		}
		rollout, before = &Rollout{hook.NewRollout(workload, runs.Items), workload}, runs.Items
	}
}

func withRevisions(ctx context.Context, from client.Reader, object client.Object, runs []v1.HookRun) (Workload, error) {
	switch o := object.(type) {
	case *appsv1.Deployment:
		var sets appsv1.ReplicaSetList
		err := ListSelected(ctx, from, o.Namespace, o.Spec.Selector, &sets)
		return deployment.New(o, sets.Items), err
	case *appsv1.StatefulSet:
		revisions, pods := &appsv1.ControllerRevisionList{}, &corev1.PodList{}
		err := errors.Join(ListSelected(ctx, from, o.Namespace, o.Spec.Selector, revisions), ListSelected(ctx, from, o.Namespace, o.Spec.Selector, pods))
		return statefulset.New(o, revisions.Items, pods.Items, runs), err
	}
	return nil, errors.New("only Deployments and StatefulSets have hooks")
}

// Pods lists those that the workload's selector matches.
func (r *Rollout) Pods(ctx context.Context, from client.Reader) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := ListSelected(ctx, from, r.Workload.GetNamespace(), r.Workload.Selector(), &pods)
	return pods.Items, err
}

// ListSelected lists what a workload's selector matches.
func ListSelected(ctx context.Context, from client.Reader, namespace string, selector *metav1.LabelSelector, into client.ObjectList) error {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return err
	}
	return from.List(ctx, into, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: parsed})
}

// Labelled selects the runs and hook pods of a workload, and of any earlier one with its name.
func Labelled(subject hook.Subject) client.MatchingLabels {
	return client.MatchingLabels(subject.Labels())
}

// ReadHook returns the RolloutHook that a workload names, or nil if there is none.
func ReadHook(ctx context.Context, from client.Reader, workload metav1.Object) (*v1.RolloutHook, error) {
	name, definition := hook.NameOf(workload), &v1.RolloutHook{}
	// A name that no object can have is one that is missing, and no reason to fail.
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, nil
	}
	if err := from.Get(ctx, client.ObjectKey{Namespace: workload.GetNamespace(), Name: name}, definition); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return definition, nil
}
