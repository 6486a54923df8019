package why

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/triage"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
)

func (in *inquiry) readPods(ctx context.Context) error {
	if in.namesPod() && !in.saved() {
		var pod corev1.Pod
		if err := in.Reader.Get(ctx, client.ObjectKey{Namespace: in.Namespace, Name: in.Name}, &pod); apierrors.IsNotFound(err) {
			return fmt.Errorf("%w in namespace %s; for a workload, give its kind too, as in deploy/%s", err, in.Namespace, in.Name)
		} else if err == nil {
			return in.addPod(ctx, &pod)
		} else if !apierrors.IsForbidden(err) {
			return err
		}
	}
	options := []client.ListOption{client.InNamespace(in.Namespace)}
	if in.Selector != nil {
		options = append(options, client.MatchingLabelsSelector{Selector: in.Selector})
	}
	return list.Each(ctx, in.Reader, &corev1.PodList{}, func(pod *corev1.Pod) error { return in.addPod(ctx, pod) }, options...)
}

func (in *inquiry) addPod(ctx context.Context, pod *corev1.Pod) error {
	if in.namesPod() && pod.Name != in.Name {
		return nil
	}
	if pod.Status.Size() == (&corev1.PodStatus{}).Size() {
		in.warn("pods without a status are left out; save them from the cluster, with kubectl get pods,events -o yaml")
		return nil
	}
	ns, slim := in.in(pod.Namespace), kubepod.Slim(pod)
	ns.pods = append(ns.pods, slim)
	if in.Pods++; in.Progress != nil && in.Pods%500 == 0 {
		in.Progress("Read " + text.Count(in.Pods, "pod"))
	}
	if slim.Symptoms == nil || !slim.Active() {
		return nil
	}
	var err error
	ns.missed[slim], err = in.missedBy(ctx, pod)
	return err
}

func (in *inquiry) missedBy(ctx context.Context, pod *corev1.Pod) ([]diagnose.Preset, error) {
	const consequence = "a pod that missed a preset shows only its symptom"
	if in.presets == nil {
		loaded, err := catalog.Load(ctx, in.Reader, in.Namespace)
		if in.presets = loaded.Catalog; err != nil {
			in.presets = catalog.New(nil, in.Reader, nil)
			return nil, in.without(err, "list PodPresets", consequence)
		}
		in.Warnings = append(in.Warnings, loaded.Warnings...)
	}
	presets, around, err := in.presets.For(ctx, &pod.ObjectMeta)
	if err != nil {
		return nil, in.without(err, "get namespaces", consequence)
	}
	return triage.Lacked(preset.Judge(pod, presets, around)), nil
}
