package state

import (
	"context"
	"sync"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/podsteward/podsteward/internal/cluster/informer"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// Sources knows the names and versions of ConfigMaps and Secrets, and nothing of their content. A watch starts when it
// is first asked, so a cluster without reloads pays nothing.
type Sources struct {
	Client metadata.Interface

	mu      sync.Mutex
	watches map[sourceScope]*watch[*sourceVersion]
	// start is set once the controller runs.
	start func(kind string, informer cache.SharedIndexInformer)
}

// A sourceScope has no namespace for ConfigMaps. Secrets may only be watched namespace by namespace.
type sourceScope struct{ kind, namespace string }

// A sourceVersion is all that is kept of one. Its metadata would be six times as large, and often has a copy of the content.
type sourceVersion struct {
	namespace     unique.Handle[string]
	name, version string
}

// GetObjectMeta is for the informer.
func (v *sourceVersion) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: v.namespace.Value(), Name: v.name, ResourceVersion: v.version}
}

// Source calls changed with each that comes, changes or goes. It is for one controller, and nothing may be asked before that runs.
func (s *Sources) Source(changed func(namespace string, which kubepod.Source, queue Queue)) source.Source {
	return source.Func(func(ctx context.Context, queue Queue) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watches = map[sourceScope]*watch[*sourceVersion]{}
		s.start = func(kind string, informer cache.SharedIndexInformer) {
			notify := func(object any) {
				if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
					changed(name.Namespace, kubepod.Source{Kind: kind, Name: name.Name}, queue)
				}
			}
			// It only fails for an informer that has stopped.
			_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, after any) { notify(after) }, DeleteFunc: notify})
			go informer.RunWithContext(ctx)
		}
		return nil
	})
}

func (s *Sources) watchOf(namespace, kind string) *watch[*sourceVersion] {
	scope, resource := sourceScope{kind, namespace}, "secrets"
	if kind == kubepod.ConfigMap {
		scope.namespace, resource = metav1.NamespaceAll, "configmaps"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watches[scope] == nil {
		from := s.Client.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(scope.namespace)
		// It only fails for an informer that has started.
		versions, _ := informer.New(&cache.ListWatch{
			ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return from.List(ctx, o) },
			WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (apiwatch.Interface, error) { return from.Watch(ctx, o) },
		}, &metav1.PartialObjectMetadata{}, func(whole *metav1.PartialObjectMetadata) *sourceVersion {
			return &sourceVersion{unique.Make(whole.Namespace), whole.Name, whole.ResourceVersion}
		}, cache.Indexers{})
		s.watches[scope] = &watch[*sourceVersion]{versions}
		s.start(kind, versions)
	}
	return s.watches[scope]
}

// Version returns "" for one that does not exist. Nothing is known until its watch has listed all.
func (s *Sources) Version(namespace string, which kubepod.Source) (version string, known bool) {
	w := s.watchOf(namespace, which.Kind)
	known = w.informer.HasSynced()
	object, _, _ := w.informer.GetStore().GetByKey(cache.NewObjectName(namespace, which.Name).String())
	if found, exists := object.(*sourceVersion); exists {
		version = found.version
	}
	return version, known
}

// Names returns those of a kind in a namespace.
func (s *Sources) Names(namespace, kind string) (names []string, known bool) {
	w := s.watchOf(namespace, kind)
	known = w.informer.HasSynced()
	// Few workloads name sources by a pattern, so an index would not be worth its memory.
	for _, object := range w.informer.GetStore().List() {
		if found, _ := object.(*sourceVersion); found.namespace.Value() == namespace {
			names = append(names, found.name)
		}
	}
	return names, known
}
