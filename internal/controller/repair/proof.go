package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/kube/owner"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

// A proof is a candidate as the API server has it now, and the promise that its replacement would be injected.
type proof struct {
	candidate
	owner *podOwner
	// stamp is what the replacement would get.
	stamp preset.Stamp
}

// errStale means that the caches were wrong, and there is nothing to do or to say. They will catch up and wake us.
var errStale = errors.New("the pod or its preset has changed")

// prove goes through every check again, from nothing but the pod's name.
func (s *sweep) prove(ctx context.Context, cached candidate) (proof, error) {
	pod := &corev1.Pod{}
	if err := fetch(ctx, s.Live, cached.pod.Namespace, cached.pod.Name, cached.pod.UID, pod); errors.Is(err, owner.ErrGone) {
		return proof{}, errStale
	} else if err != nil {
		return proof{}, refuse(cached, fmt.Errorf("it could not be fetched: %w", err))
	}
	presets, namespace, err := s.Catalog.Covering(ctx, pod.Namespace)
	if err != nil {
		return proof{}, refuse(cached, err)
	}
	around := preset.Surroundings{Namespace: namespace, Ancestors: owners.NewReader(nil, s.Live).Of(ctx, &pod.ObjectMeta)}

	c, _ := decide(kubepod.Slim(pod), preset.Judge(pod, presets, around), s.Clock.Now(), s.FailingAfter)
	sameOwner := around.Ancestors.WorkloadOr(&pod.ObjectMeta).UID == s.ancestorsOf(ctx, cached.pod).WorkloadOr(&cached.pod.ObjectMeta).UID
	if !c.pod.Active() || len(c.reasons) == 0 || !sameOwner {
		return proof{}, errStale
	}
	if c, err = checkLineage(c, around.Ancestors); err != nil {
		return proof{}, err
	}
	o, err := fetchOwner(ctx, s.Live, pod)
	if err != nil {
		return proof{}, refuse(c, err)
	}

	// This goes the way of a real pod: through the API server, its webhook configuration, the Service, and admission.
	replacement := replacementFor(pod, o)
	if err := s.Client.Create(ctx, replacement, client.DryRunAll); err != nil {
		return proof{}, refuse(c, fmt.Errorf("a dry run of its replacement was refused: %w", err))
	}
	verdicts := preset.Judge(replacement, presets, around)
	for _, reason := range c.reasons {
		// After the API server has restarted, it answers for a good while before our watches have resumed.
		stored := preset.Blank(reason.Preset.Key())
		if err := s.Live.Get(ctx, reason.Preset.Key(), stored); client.IgnoreNotFound(err) != nil {
			return proof{}, refuse(c, fmt.Errorf("the preset could not be fetched: %w", err))
		}
		if !reason.Preset.Is(stored) || stored.GetDeletionTimestamp() != nil {
			return proof{}, errStale
		}
		if err := checkInjected(reason.Preset, verdicts); err != nil {
			return proof{}, refuse(c, err)
		}
	}
	return proof{candidate: c, owner: o, stamp: preset.ReadStamp(replacement.Annotations)}, nil
}

func checkInjected(p *preset.Preset, verdicts []preset.Verdict) error {
	i := slices.IndexFunc(verdicts, func(v preset.Verdict) bool { return v.Preset == p })
	switch {
	case i < 0:
		return fmt.Errorf("%s would not select its replacement", p.ID.Describe())
	case verdicts[i].State == preset.Conflicting:
		return fmt.Errorf("in its replacement, %s", verdicts[i].Conflicts[0])
	case verdicts[i].State != preset.Current:
		return fmt.Errorf("a dry run of its replacement did not get %s either; is the webhook working?", p.ID.Describe())
	}
	return nil
}

// controllerLabels are not in the template, and a preset may select on them.
var controllerLabels = []string{
	appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation,
}

// replacementFor starts from the owner's template. The old pod may have labels and content that a new one would not.
func replacementFor(pod *corev1.Pod, o *podOwner) *corev1.Pod {
	replacement := o.Pod()
	// A name of its own keeps the API server's messages, and so our Events, the same from one try to the next.
	replacement.GenerateName, replacement.Name = "", "podsteward-dry-run"
	replacement.OwnerReferences = []metav1.OwnerReference{owner.ControllerRef(o.GroupVersionKind(), o)}
	for _, key := range controllerLabels {
		if value, ok := pod.Labels[key]; ok {
			metav1.SetMetaDataLabel(&replacement.ObjectMeta, key, value)
		}
	}
	return replacement
}
