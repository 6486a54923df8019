package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// savedCluster serves the objects of a file to a user who may read them, and may not write even in a dry run.
type savedCluster struct {
	objects   []manifest.Object
	forbidden []string
}

var (
	core        = schema.GroupVersion{Version: "v1"}
	servedKinds = append([]schema.GroupVersionKind{
		core.WithKind("Namespace"), core.WithKind("Pod"), core.WithKind("LimitRange"), v1.GroupVersion.WithKind(v1.PodPresetKind), v1.GroupVersion.WithKind(v1.ClusterPodPresetKind),
		{Group: "authorization.k8s.io", Version: "v1", Kind: "SelfSubjectAccessReview"},
	}, workload.BuiltIn...)
	servedPath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/v1(?:/namespaces/([^/]+)/([^/]+)|/([^/]+))?(?:/([^/]+))?$`)
)

// serveCluster is "cluster FILE FORBIDDEN-KIND...". The user's namespace is shop.
func serveCluster(ts *testscript.TestScript, _ bool, args []string) {
	objects, err := manifest.Parse(args[0], []byte(ts.ReadFile(args[0])))
	ts.Check(err)
	server := httptest.NewServer(savedCluster{objects, args[1:]})
	ts.Defer(server.Close)
	ts.Check(os.WriteFile(ts.MkAbs("kubeconfig"), fmt.Appendf(nil,
		"{current-context: a, contexts: [{name: a, context: {cluster: a, namespace: shop}}], clusters: [{name: a, cluster: {server: %q}}]}", server.URL), 0o600))
	ts.Setenv("KUBECONFIG", ts.MkAbs("kubeconfig"))
}

func (c savedCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	answer := c.answer(r)
	if status, failed := answer.(*apierrors.StatusError); failed {
		w.WriteHeader(int(status.ErrStatus.Code))
		status.ErrStatus.APIVersion, status.ErrStatus.Kind = "v1", "Status"
		answer = status.ErrStatus
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func resourceOf(kind schema.GroupVersionKind) schema.GroupResource {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.GroupResource()
}

func (c savedCluster) answer(r *http.Request) any {
	parts := servedPath.FindStringSubmatch(r.URL.Path)
	if parts == nil || parts[3]+parts[4] == "" {
		return discover(r.URL.Path)
	}
	resource, namespace, name := schema.GroupResource{Group: parts[1], Resource: parts[3] + parts[4]}, parts[2], parts[5]
	kind := servedKinds[slices.IndexFunc(servedKinds, func(kind schema.GroupVersionKind) bool { return resourceOf(kind) == resource })]
	switch {
	case kind.Kind == "SelfSubjectAccessReview":
		return metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}
	case r.Method != http.MethodGet, slices.Contains(c.forbidden, kind.Kind):
		return apierrors.NewForbidden(resource, name, os.ErrPermission)
	}
	found := []json.RawMessage{}
	for _, o := range c.objects {
		if o.Kind == kind.Kind && (namespace == "" || o.Namespace == namespace) && (name == "" || o.Name == name) {
			found = append(found, o.JSON)
		}
	}
	switch {
	case name == "":
		return map[string]any{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind + "List", "items": found}
	case len(found) == 0:
		return apierrors.NewNotFound(resource, name)
	}
	return found[0]
}

func discover(path string) any {
	var groups metav1.APIGroupList
	var resources metav1.APIResourceList
	for _, kind := range servedKinds {
		version := kind.GroupVersion().String()
		if kind.Group != "" {
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: kind.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: version, Version: "v1"}}})
		}
		if path == "/api/"+version || path == "/apis/"+version {
			namespaced := kind.Kind != "Namespace" && !strings.HasPrefix(kind.Kind, "Cluster") && !strings.HasPrefix(kind.Kind, "Self")
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: resourceOf(kind).Resource, Kind: kind.Kind, Namespaced: namespaced})
		}
	}
	switch path {
	case "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}
	case "/apis":
		return groups
	}
	return resources
}
