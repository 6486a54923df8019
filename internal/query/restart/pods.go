package restart

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/dump"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/cluster/workloads"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	"github.com/podsteward/podsteward/internal/diagnose/root"
	"github.com/podsteward/podsteward/internal/kube/owner"
	"github.com/podsteward/podsteward/internal/kube/placement"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// readPods reads those of all namespaces if it may, since they all take up room. One of each Replacement is kept whole.
func (in *inquiry) readPods(ctx context.Context) error {
	byKey := map[string]*replacement.Replacement{}
	visit := func(pod *corev1.Pod) error {
		if pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil || kubepod.Finished(pod) {
			return nil
		}
		placed := placement.Of(pod)
		if in.Running = append(in.Running, placed); len(in.Running)%500 == 0 {
			in.report("Read " + text.Count(len(in.Running), "pod"))
		}
		if !in.asksAbout(pod) {
			return nil
		}
		key := replacement.Key(pod)
		if byKey[key] == nil {
			// An item would keep its whole page in memory.
			pod.ManagedFields = nil
			byKey[key] = &replacement.Replacement{Old: pod.DeepCopy()}
			in.Replacements = append(in.Replacements, byKey[key])
		}
		byKey[key].Pods = append(byKey[key].Pods, replacement.Pod{Pod: placed, Started: pod.Status.Phase != corev1.PodPending, Ready: kubepod.Slim(pod).Health.Ready})
		return nil
	}
	err := list.Each(ctx, in.Reader, &corev1.PodList{}, visit)
	in.AllRunning = err == nil && !in.Saved
	if apierrors.IsForbidden(err) && in.Namespace != "" {
		return list.Each(ctx, in.Reader, &corev1.PodList{}, visit, client.InNamespace(in.Namespace))
	}
	return err
}

func (in *inquiry) asksAbout(pod *corev1.Pod) bool {
	return (in.Namespace == "" || pod.Namespace == in.Namespace) && (in.Node == "" || pod.Spec.NodeName == in.Node) &&
		(!in.NamesPod() || pod.Name == in.Name) && (in.Selector == nil || in.Selector.Matches(labels.Set(pod.Labels))) &&
		replacement.Concerns(pod, in.Node != "")
}

func (in *inquiry) report(state string) {
	if in.Progress != nil {
		in.Progress(state)
	}
}

// each does some work for every Replacement, a few at a time.
func (in *inquiry) each(ctx context.Context, what string, work func(context.Context, int, *replacement.Replacement) error) error {
	const parallel = 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, r := range in.Replacements {
		group.Go(func() error { return work(ctx, i, r) })
		in.report(fmt.Sprintf("%s: %d of %d", what, i+1, len(in.Replacements)))
	}
	return group.Wait()
}

// readControllers drops the pods of other workloads than the one that was named, and works out what is sent for the rest.
func (in *inquiry) readControllers(ctx context.Context) error {
	ancestors, unread := owners.NewReader(nil, in.Reader), make([]string, len(in.Replacements))
	err := in.each(ctx, "Reading workloads", func(ctx context.Context, i int, r *replacement.Replacement) (err error) {
		if r.Ancestors = ancestors.Of(ctx, &r.Old.ObjectMeta); in.isNamed(r) {
			unread[i], err = in.readController(ctx, r)
		}
		return err
	})
	in.Replacements = slices.DeleteFunc(in.Replacements, func(r *replacement.Replacement) bool { return !in.isNamed(r) })
	slices.Sort(unread)
	if kinds := slices.DeleteFunc(slices.Compact(unread), func(kind string) bool { return kind == "" }); len(kinds) > 0 {
		in.warnings.Add(fmt.Sprintf("the template of a %s is not known, so its pods are taken to be made again as they are", text.Some(kinds, 5)))
	}
	return err
}

func (in *inquiry) isNamed(r *replacement.Replacement) bool {
	return in.Name == "" || in.NamesPod() ||
		slices.ContainsFunc(r.Ancestors, func(a owner.Ancestor) bool { return a.Kind == in.Kind.Kind && a.Name == in.Name })
}

// readController returns the controller's kind if its template is out of reach.
func (in *inquiry) readController(ctx context.Context, r *replacement.Replacement) (unread string, err error) {
	ref := metav1.GetControllerOfNoCopy(r.Old)
	if ref == nil {
		r.Never = replacement.NoController
		return "", nil
	}
	if !workload.IsBuiltIn(owner.KindOf(*ref)) {
		r.SendCopy()
		return ref.Kind, nil
	}
	var kept *appsv1.ControllerRevision
	controller, err := workloads.GetController(ctx, in.Reader, r.Old)
	if name := replacement.KeptRevision(r.Old, controller); err == nil && name != "" {
		kept = &appsv1.ControllerRevision{}
		err = in.Reader.Get(ctx, client.ObjectKey{Namespace: r.Old.Namespace, Name: name}, kept)
	}
	switch {
	case err == nil:
		r.Send(controller, kept)
	case errors.Is(err, owner.ErrGone):
		r.Never = replacement.ControllerGone
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err), errors.Is(err, dump.ErrNotSaved):
		r.SendCopy()
		return ref.Kind, nil
	default:
		return "", err
	}
	return "", nil
}

// checkTarget makes sure that a misspelt name does not pass for good news.
func (in *inquiry) checkTarget(context.Context) error {
	if len(in.Replacements) > 0 {
		return nil
	}
	if in.Node != "" && !slices.ContainsFunc(in.Running, func(pod *placement.Pod) bool { return pod.Node == in.Node }) {
		if presence := in.cluster.Get("", in.Node, &corev1.Node{}); presence == root.Absent {
			return fmt.Errorf("node %q was not found", in.Node)
		} else if presence == root.Unknown {
			return fmt.Errorf("found no pod on node %q, and cannot read the node itself", in.Node)
		}
	}
	switch {
	case in.Name != "":
		return fmt.Errorf("found no running pod of %s/%s that would be replaced", in.Kind.Kind, in.Name)
	case in.Namespace != "" && in.cluster.Get("", in.Namespace, &corev1.Namespace{}) == root.Absent:
		return fmt.Errorf("namespace %q was not found", in.Namespace)
	case in.Selector != nil && !in.Selector.Empty() && in.Node == "":
		return fmt.Errorf("found no running pod with the labels %s that would be replaced", in.Selector)
	}
	return nil
}
