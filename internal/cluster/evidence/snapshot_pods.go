package evidence

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/catalog"
	"github.com/podsteward/podsteward/internal/cluster/list"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset"
)

// manyTroubled is the number of pods from which it pays to list their owners and nodes, and not to ask for each.
const manyTroubled = 40

func (s *Snapshot) readPods(ctx context.Context) error {
	if s.NamesPod() && !s.Saved() {
		var pod corev1.Pod
		if err := s.Reader.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: s.Name}, &pod); apierrors.IsNotFound(err) {
			return fmt.Errorf("%w in namespace %s; for a workload, give its kind too, as in deploy/%s", err, s.Namespace, s.Name)
		} else if err == nil {
			return s.addPod(ctx, &pod)
		} else if !apierrors.IsForbidden(err) {
			return err
		}
	}
	options := []client.ListOption{client.InNamespace(s.Namespace)}
	if s.Selector != nil {
		options = append(options, client.MatchingLabelsSelector{Selector: s.Selector})
	}
	return list.Each(ctx, s.Reader, &corev1.PodList{}, func(pod *corev1.Pod) error { return s.addPod(ctx, pod) }, options...)
}

func (s *Snapshot) addPod(ctx context.Context, pod *corev1.Pod) error {
	if s.NamesPod() && pod.Name != s.Name {
		return nil
	}
	if pod.Status.Size() == (&corev1.PodStatus{}).Size() {
		s.Warnings.Add("pods without a status are left out; save them from the cluster, with kubectl get pods,events -o yaml")
		return nil
	}
	ns, slim := s.in(pod.Namespace), kubepod.Slim(pod)
	ns.pods = append(ns.pods, slim)
	s.Pods++
	s.keep(pod, slim)
	if s.Progress != nil && s.Pods%500 == 0 {
		s.Progress("Read " + text.Count(s.Pods, "pod"))
	}
	if slim.Symptoms == nil || !slim.Active() {
		return nil
	}
	if s.troubled++; s.troubled == manyTroubled && s.bulk != nil {
		s.bulk.Prefetch(ctx, workload.ReplicaSet, workload.StatefulSet, workload.DaemonSet, corev1.SchemeGroupVersion.WithKind("Node"), corev1.SchemeGroupVersion.WithKind("Namespace"))
	}
	var err error
	ns.verdicts[slim], err = s.judge(ctx, pod)
	return err
}

func (s *Snapshot) judge(ctx context.Context, pod *corev1.Pod) ([]preset.Verdict, error) {
	const consequence = "a pod that missed a preset shows only its symptom"
	if s.presets == nil {
		loaded, err := catalog.Load(ctx, s.Reader, s.Namespace)
		if err != nil {
			s.presets = catalog.New(nil, s.Reader, nil)
			return nil, s.Warnings.Without(err, "list PodPresets", consequence)
		}
		s.presets, s.Warnings = loaded.Catalog, append(s.Warnings, loaded.Warnings...)
	}
	presets, around, err := s.presets.For(ctx, &pod.ObjectMeta)
	if err != nil {
		return nil, s.Warnings.Without(err, "get namespaces", consequence)
	}
	return preset.Judge(pod, presets, around), nil
}
