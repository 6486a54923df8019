package pod

import (
	"hash/maphash"
	"reflect"
	"runtime"
	"sync"
	"weak"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A template is what the pods of one ReplicaSet or other controller have in common. It is two thirds of a slim pod, so they share one copy.
type template struct {
	labels, annotations map[string]string
	owners              []metav1.OwnerReference
	// These are for pods with symptoms, which tend to come by the whole workload.
	containers, initContainers []corev1.Container
}

// templates holds a weak pointer for each hash, so a template goes with its last pod. Package unique does the same, but
// only for comparable values.
var (
	templates    sync.Map
	templateSeed = maphash.MakeSeed()
)

// share has a new pod use the copy that its siblings have.
func (p *Pod) share() {
	spec := &corev1.PodSpec{}
	if p.Symptoms != nil {
		spec = &p.Symptoms.Spec
	}
	f := (&template{p.Labels, p.Annotations, p.OwnerReferences, spec.Containers, spec.InitContainers}).shared()
	p.template, p.Labels, p.Annotations, p.OwnerReferences = f, f.labels, f.annotations, f.owners
	spec.Containers, spec.InitContainers = f.containers, f.initContainers
}

func (f *template) hash() (sum uint64) {
	for _, entries := range []map[string]string{f.labels, f.annotations} {
		for key, value := range entries {
			sum += maphash.Comparable(templateSeed, [2]string{key, value})
		}
	}
	for _, owner := range f.owners {
		sum += maphash.Comparable(templateSeed, owner.UID)
	}
	return sum + uint64(len(f.containers))
}

// shared returns an equal template that is in use, or else this one.
func (f *template) shared() *template {
	hash := f.hash()
	stored, _ := templates.Load(hash)
	pointer, _ := stored.(weak.Pointer[template])
	if known := pointer.Value(); reflect.DeepEqual(known, f) {
		return known
	}
	own := weak.Make(f)
	templates.Store(hash, own)
	runtime.AddCleanup(f, func(hash uint64) { templates.CompareAndDelete(hash, own) }, hash)
	return f
}
