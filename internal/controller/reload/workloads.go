package reload

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/publish"
	"github.com/podsteward/podsteward/internal/reload"
)

// gather returns the workloads that have opted in, each with its Reload as the cache has it, and deletes the Reloads of all others.
func (p *pass) gather(ctx context.Context) (found []*reload.Workload, err error) {
	var stored v1.ReloadList
	if err := p.Client.List(ctx, &stored, client.InNamespace(p.namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	left, pods := map[string]*v1.Reload{}, p.podsByController(ctx)
	for i := range stored.Items {
		left[stored.Items[i].Name] = &stored.Items[i]
	}
	for _, kind := range kinds {
		all := &metav1.PartialObjectMetadataList{}
		all.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := p.Client.List(ctx, all, client.InNamespace(p.namespace), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		for _, object := range all.Items {
			name := reload.Name(kind.Kind, object.Name)
			w, err := p.workloadOf(ctx, kind, &object.ObjectMeta, pods[object.UID], left[name])
			if err != nil {
				return nil, err
			}
			if w != nil {
				found = append(found, w)
				delete(left, name)
			}
		}
	}
	for _, r := range left {
		if err := p.Client.Delete(ctx, r, client.Preconditions{UID: &r.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground)); err != nil && !publish.IsStale(err) {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b *reload.Workload) int { return cmp.Compare(a.Name, b.Name) })
	return found, nil
}

// workloadOf returns nil unless the workload has opted in. It takes the stored Reload of its name, or nil.
func (p *pass) workloadOf(ctx context.Context, kind schema.GroupVersionKind, object *metav1.ObjectMeta, pods []*kubepod.Pod, stored *v1.Reload) (*reload.Workload, error) {
	var ofPods map[string]string
	if len(pods) > 0 {
		ofPods = slices.MaxFunc(pods, func(a, b *kubepod.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }).Annotations
	}
	w := &reload.Workload{Reload: stored, Pods: pods, Request: reload.Parse(object.Annotations, ofPods, p.AsReloader)}
	switch {
	case w.Request == nil, object.DeletionTimestamp != nil:
		return nil, nil
	case p.Presets.IsExempt(p.namespace):
		note := fmt.Sprintf("podsteward stays out of namespace %s, so no change restarts this workload.", p.namespace)
		_ = p.Publisher.Event(ctx, publish.Event{About: publish.About(kind, object), Type: corev1.EventTypeWarning, Reason: reasonIncomplete, Action: action, Note: note, Key: note})
		return nil, nil
	case stored == nil:
		w.Reload = &v1.Reload{Spec: v1.ReloadSpec{Kind: kind.Kind, Name: object.Name}, ObjectMeta: metav1.ObjectMeta{
			Namespace: p.namespace, Name: reload.Name(kind.Kind, object.Name), OwnerReferences: []metav1.OwnerReference{owner.ControllerRef(kind, object)},
		}}
		if err := p.Client.Create(ctx, w.Reload); apierrors.IsAlreadyExists(err) {
			return nil, errLagging
		} else if err != nil {
			return nil, err
		}
	case !metav1.IsControlledBy(stored, object):
		// It is that of an earlier workload of this name. Its deletion brings us back.
		return nil, nil
	}
	var err error
	w.Obstacle = p.Restarts.Obstacle(w.UID)
	w.Uses, err = p.usesOf(ctx, pods)
	return w, err
}

// podsByController has each active pod under all the controllers above it. Those of hooks are left out.
func (p *pass) podsByController(ctx context.Context) map[types.UID][]*kubepod.Pod {
	pods, above := map[types.UID][]*kubepod.Pod{}, map[types.UID]owner.Ancestors{}
	for _, pod := range p.Pods.In(p.namespace) {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil || !pod.Active() || pod.Labels[v1.RunLabel] != "" {
			continue
		}
		if above[ref.UID] == nil {
			above[ref.UID] = p.Presets.Owners.Of(ctx, &pod.ObjectMeta)
		}
		for _, a := range above[ref.UID] {
			if a.Controls {
				pods[a.UID] = append(pods[a.UID], pod)
			}
		}
	}
	return pods
}
