package pod

import (
	"hash/maphash"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/share"
)

// A template is what the pods of one ReplicaSet or other controller have in common. It is two thirds of a slim pod, so they share one copy.
type template struct {
	// labels is nil for pods that are numbered, and so have labels of their own.
	labels map[string]string
	// annotations are mostly the same for many workloads.
	annotations *map[string]string
	owners      []metav1.OwnerReference
	// These are for pods with symptoms, which tend to come by the whole workload.
	containers, initContainers []corev1.Container
}

var (
	templates   share.Values[template]
	annotations share.Values[map[string]string]
	specs       share.Values[corev1.PodSpec]
	seed        = maphash.MakeSeed()
)

// share has a new pod use the copies that its siblings have.
func (p *Pod) share() {
	p.Labels = share.Strings(p.Labels)
	ofAnnotations := hashOf(p.Annotations)
	t := &template{labels: p.Labels, annotations: annotations.Of(new(p.Annotations), ofAnnotations), owners: p.OwnerReferences}
	numbered := p.Labels[appsv1.StatefulSetPodNameLabel] != "" || p.Labels[batchv1.JobCompletionIndexAnnotation] != ""
	if numbered {
		t.labels = nil
	}
	if p.Symptoms != nil {
		t.containers, t.initContainers = p.Symptoms.Spec.Containers, p.Symptoms.Spec.InitContainers
	}
	hash := ofAnnotations + hashOf(t.labels) + uint64(len(t.containers))
	for _, owner := range t.owners {
		hash += maphash.Comparable(seed, owner.UID)
	}
	t = templates.Of(t, hash)
	p.template, p.Annotations, p.OwnerReferences = t, *t.annotations, t.owners
	if !numbered {
		p.Labels = t.labels
	}
	if s := p.Symptoms; s != nil {
		s.Spec.Containers, s.Spec.InitContainers = t.containers, t.initContainers
		s.Spec = specs.Of(s.Spec, hash)
	}
}

func hashOf(entries map[string]string) (sum uint64) {
	for key, value := range entries {
		sum += maphash.Comparable(seed, [2]string{key, value})
	}
	return sum
}
