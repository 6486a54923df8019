package operator

import (
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/cluster/informer"
	"github.com/podsteward/podsteward/internal/cluster/runner"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/share"
	"github.com/podsteward/podsteward/internal/reload"
)

// cacheOptions are for the manager's cache, which has all but the watches of all pods and all Events.
func cacheOptions(namespace string) cache.Options {
	// The role allows these by name, and a list or watch passes that only if it asks by name.
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector(metav1.ObjectNameField, name) }
	own := func(name string) cache.ByObject {
		return cache.ByObject{Namespaces: map[string]cache.Config{namespace: {FieldSelector: named(name)}}}
	}
	return cache.Options{
		// A read must never start a watch of its own: that is how operators come to hold every pod twice.
		ReaderFailOnMissingInformer: true,
		NewInformer: func(from toolscache.ListerWatcher, blank runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			// The pods are a few, picked by a label. To fill a page with those, the API server may read all others from etcd.
			if _, few := blank.(*corev1.Pod); !few {
				from = informer.Paged(from, trim)
			}
			return toolscache.NewSharedIndexInformer(from, blank, resync, indexers)
		},
		DefaultTransform: func(object any) (any, error) {
			if whole, ok := object.(runtime.Object); ok {
				return trim(whole), nil
			}
			return object, nil
		},
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Pod{}:                                 {Label: runner.Selector()},
			&coordinationv1.Lease{}:                       own(name),
			&corev1.Secret{}:                              own(secretName),
			&corev1.ConfigMap{}:                           own(ledgerName),
			&admissionv1.MutatingWebhookConfiguration{}:   {Field: named(name)},
			&admissionv1.ValidatingWebhookConfiguration{}: {Field: named(name)},
		},
	}
}

// trim drops what is never read before an object is cached. It may be given the same object twice.
func trim(object runtime.Object) runtime.Object {
	switch o := object.(type) {
	case *corev1.Node:
		return diagnose.TrimNode(o)
	case *v1.Reload:
		// Decoding leaves up to half of the list unused.
		o.Status.Sources = slices.Clone(o.Status.Sources)
	case *metav1.PartialObjectMetadata:
		o.Namespace, o.Labels = share.String(o.Namespace), share.Strings(o.Labels)
		o.APIVersion, o.Kind = share.String(o.APIVersion), share.String(o.Kind)
		// Annotations often hold a copy of the whole object.
		all := o.Annotations
		o.Annotations = nil
		if all[v1.HooksAnnotation] != "" {
			o.Annotations = map[string]string{}
			for _, key := range []string{v1.HooksAnnotation, v1.HooksRequestAnnotation, v1.ServingAnnotation} {
				o.Annotations[key] = all[key]
			}
		}
		for key, value := range all {
			if reload.IsAnnotation(key) {
				metav1.SetMetaDataAnnotation(&o.ObjectMeta, key, value)
			}
		}
	}
	if o, ok := object.(metav1.Object); ok && o.GetManagedFields() != nil {
		o.SetManagedFields(nil)
	}
	return object
}
