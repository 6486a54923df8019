package compat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
)

// apiServer is just enough of one for the binary to show what it prints and serves. It validates and defaults nothing,
// calls no webhook, and takes every patch but a JSON patch for a merge patch. A new pod ends at once.
type apiServer struct {
	kinds         map[schema.GroupVersionResource]schema.GroupVersionKind
	clusterScoped []string

	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured
	// An object's resource version is the length of the history after its change.
	history []change
	changed chan struct{}
}

type change struct {
	verb   string
	object *unstructured.Unstructured
}

func newAPIServer(custom []crd) *apiServer {
	s := &apiServer{
		kinds: map[schema.GroupVersionResource]schema.GroupVersionKind{}, objects: map[string]*unstructured.Unstructured{}, changed: make(chan struct{}),
		clusterScoped: []string{"Namespace", "Node", "PersistentVolume", "StorageClass", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
	}
	for kind := range clientscheme.Scheme.AllKnownTypes() {
		if kind.Version == "v1" && clientscheme.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) && kind.Kind != "APIGroup" {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			s.kinds[resource] = kind
		}
	}
	for _, c := range custom {
		kind, resource := fmt.Sprint(c.Spec.Names["kind"]), schema.ParseGroupResource(c.Metadata.Name).WithVersion("v1")
		if s.kinds[resource] = resource.GroupVersion().WithKind(kind); c.Spec.Scope == "Cluster" {
			s.clusterScoped = append(s.clusterScoped, kind)
		}
	}
	return s
}

var resourcePath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/v1(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(?:/([^/]+))?$`)

// A request is for a resource.
type request struct {
	*http.Request
	kind                         schema.GroupVersionKind
	namespace, name, subresource string
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	answer, err := s.discovery(r.URL.Path), error(nil)
	if path := resourcePath.FindStringSubmatch(r.URL.Path); path != nil {
		q := request{r, s.kinds[schema.GroupVersionResource{Group: path[1], Version: "v1", Resource: path[3]}], path[2], path[4], path[5]}
		switch query := r.URL.Query(); {
		case q.kind.Empty():
		case q.subresource == "log":
			answer = "a line of the log"
		case query.Has("sendInitialEvents"):
			err = fmt.Errorf("list %s first", path[3])
		case query.Has("watch"):
			s.watch(w, q)
			return
		default:
			answer, err = s.serve(q)
		}
	}
	if answer == nil || err != nil {
		status := apierrors.NewNotFound(schema.GroupResource{}, r.URL.Path).Status()
		if known, is := err.(apierrors.APIStatus); is {
			status = known.Status()
		} else if err != nil {
			status = apierrors.NewBadRequest(err.Error()).Status()
		}
		status.APIVersion, status.Kind = "v1", "Status"
		w.WriteHeader(int(status.Code))
		answer = status
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *apiServer) discovery(path string) any {
	groups, resources := map[string]metav1.APIGroup{}, metav1.APIResourceList{}
	for resource, kind := range s.kinds {
		version := metav1.GroupVersionForDiscovery{GroupVersion: kind.GroupVersion().String(), Version: "v1"}
		if kind.Group != "" {
			groups[kind.Group] = metav1.APIGroup{Name: kind.Group, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version}
		}
		if path == "/api/"+version.GroupVersion || path == "/apis/"+version.GroupVersion {
			resources.GroupVersion, resources.APIResources = version.GroupVersion, append(resources.APIResources, metav1.APIResource{
				Name: resource.Resource, Kind: kind.Kind, Namespaced: !slices.Contains(s.clusterScoped, kind.Kind),
				Verbs: []string{"get", "list", "watch", "create", "update", "patch", "delete"},
			})
		}
	}
	switch {
	case path == "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case path == "/apis":
		return metav1.APIGroupList{Groups: slices.Collect(maps.Values(groups))}
	case resources.GroupVersion != "":
		return resources
	}
	return nil
}

func keyOf(kind schema.GroupVersionKind, namespace, name string) string {
	return kind.GroupKind().String() + "/" + namespace + "/" + name
}

// serve returns nil for an object that does not exist.
func (s *apiServer) serve(q request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := s.objects[keyOf(q.kind, q.namespace, q.name)]
	switch {
	case q.Method == http.MethodGet && q.name == "":
		items := []object{}
		for _, key := range slices.Sorted(maps.Keys(s.objects)) {
			if q.selects(s.objects[key]) {
				items = append(items, q.shape(s.objects[key].Object, ""))
			}
		}
		list := q.shape(object{"metadata": object{"resourceVersion": strconv.Itoa(len(s.history))}}, "List")
		list["items"] = items
		return list, nil
	case q.name != "" && stored == nil:
		return nil, nil
	case q.Method == http.MethodDelete:
		s.record("DELETED", stored.DeepCopy())
	case q.Method != http.MethodGet:
		var err error
		if stored, err = s.write(q, stored); err != nil {
			return nil, err
		}
	}
	return q.shape(stored.Object, ""), nil
}

func (s *apiServer) write(q request, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	next, err := q.written(stored)
	if err != nil || q.URL.Query().Has("dryRun") {
		return next, err
	}
	next.SetNamespace(q.namespace)
	switch version := next.GetResourceVersion(); {
	case stored == nil && s.objects[keyOf(q.kind, q.namespace, next.GetName())] != nil:
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{}, next.GetName())
	case stored == nil:
		s.create(next)
		if q.kind.Kind == "Pod" {
			s.record("MODIFIED", ended(next))
		}
		return next, nil
	case version != "" && version != stored.GetResourceVersion():
		return nil, apierrors.NewConflict(schema.GroupResource{}, q.name, nil)
	case !reflect.DeepEqual(next.Object, stored.Object):
		s.record("MODIFIED", next)
	}
	return next, nil
}

// written returns the object as a request would have it.
func (q request) written(stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	body, err := io.ReadAll(q.Body)
	if err != nil {
		return nil, err
	}
	switch contentType := q.Header.Get("Content-Type"); {
	case contentType == runtime.ContentTypeProtobuf:
		var typed runtime.Object
		typed, err = runtime.Decode(clientscheme.Codecs.UniversalDeserializer(), body)
		body = []byte(encode(typed))
	case contentType == string(types.JSONPatchType):
		var patch jsonpatch.Patch
		if patch, err = jsonpatch.DecodePatch(body); err == nil {
			body, err = patch.Apply([]byte(encode(stored)))
		}
	case q.Method == http.MethodPatch:
		body, err = jsonpatch.MergePatch([]byte(encode(stored)), body)
	}
	next := &unstructured.Unstructured{}
	if err == nil {
		err = json.Unmarshal(body, &next.Object)
	}
	next.SetGroupVersionKind(q.kind)
	return next, err
}

// create leaves a fixture its own UID and time.
func (s *apiServer) create(o *unstructured.Unstructured) {
	serial := strconv.Itoa(len(s.history))
	o.SetName(cmp.Or(o.GetName(), o.GetGenerateName()+serial))
	o.SetUID(cmp.Or(o.GetUID(), types.UID("uid-"+serial)))
	o.SetCreationTimestamp(cmp.Or(o.GetCreationTimestamp(), metav1.Now()))
	o.SetGeneration(1)
	s.record("ADDED", o)
}

// ended returns a pod after its run, which fails if its image is called failing.
func ended(pod *unstructured.Unstructured) *unstructured.Unstructured {
	pod = pod.DeepCopy()
	container, now := asObject(asObject(pod.Object["spec"])["containers"].([]any)[0]), time.Now().UTC().Format(time.RFC3339)
	phase, end := "Succeeded", object{"exitCode": 0.0, "reason": "Completed", "startedAt": now, "finishedAt": now}
	if container["image"] == "failing" {
		phase, end["exitCode"], end["reason"] = "Failed", 1.0, "Error"
	}
	asObject(pod.Object["spec"])["nodeName"] = "node"
	pod.Object["status"] = object{"phase": phase, "containerStatuses": []any{object{"name": container["name"], "state": object{"terminated": end}}}}
	return pod
}

func (s *apiServer) record(verb string, o *unstructured.Unstructured) {
	s.history = append(s.history, change{verb, o})
	o.SetResourceVersion(strconv.Itoa(len(s.history)))
	key := keyOf(o.GroupVersionKind(), o.GetNamespace(), o.GetName())
	if s.objects[key] = o; verb == "DELETED" {
		delete(s.objects, key)
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// since returns the changes after a resource version, and a channel that is closed at the next.
func (s *apiServer) since(version int) ([]change, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.history[version:], s.changed
}

func (s *apiServer) watch(w http.ResponseWriter, q request) {
	version, _ := strconv.Atoi(q.URL.Query().Get("resourceVersion"))
	for q.Context().Err() == nil {
		changes, next := s.since(version)
		version += len(changes)
		for _, c := range changes {
			if q.selects(c.object) {
				_ = json.NewEncoder(w).Encode(object{"type": c.verb, "object": q.shape(c.object.Object, "")})
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-next:
		case <-q.Context().Done():
		}
	}
}

func (q request) selects(o *unstructured.Unstructured) bool {
	if o.GroupVersionKind() != q.kind || (q.namespace != "" && q.namespace != o.GetNamespace()) {
		return false
	}
	byField, values := fields.ParseSelectorOrDie(q.URL.Query().Get("fieldSelector")), fields.Set{}
	for _, requirement := range byField.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(o.Object, strings.Split(requirement.Field, ".")...)
	}
	byLabel, err := labels.Parse(q.URL.Query().Get("labelSelector"))
	return err == nil && byLabel.Matches(labels.Set(o.GetLabels())) && byField.Matches(values)
}

// shape returns an object or a list as the client asked for it: whole, or only its metadata.
func (q request) shape(whole object, suffix string) object {
	if strings.Contains(q.Header.Get("Accept"), "as=PartialObjectMetadata") {
		return object{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata" + suffix, "metadata": whole["metadata"]}
	}
	shaped := maps.Clone(whole)
	shaped["apiVersion"], shaped["kind"] = q.kind.GroupVersion().String(), q.kind.Kind+suffix
	return shaped
}
