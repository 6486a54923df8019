package compat

import (
	"fmt"
	"strings"
	"testing"
)

// review is of a pod that the preset in testdata/cluster.yaml selects, and whose owner is of a version that is not served.
const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
	"uid": "1", "operation": "CREATE", "namespace": "shop", "name": "new", "kind": {"version": "v1", "kind": "Pod"}, "resource": {"version": "v1", "resource": "pods"},
	"object": {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "app", "image": "app"}]}, "metadata": {
		"namespace": "shop", "name": "new", "labels": {"app": "web"},
		"ownerReferences": [{"apiVersion": "extensions/v1beta1", "kind": "Deployment", "name": "web", "uid": "web"}]}}}}`

// The routes are those that the list has. The status page answers at any path, so a status alone would prove little.
func (in installation) testRoutes(t *testing.T, format string) {
	var offered, page []string
	for _, line := range frozen(t, "routes.txt") {
		route, _, _ := strings.Cut(line, ": ")
		body := `{"OK": true}`
		if strings.HasPrefix(route, "webhook") {
			body = review
		}
		a := in.ask(t, route, body)
		mediaType, _, _ := strings.Cut(a.contentType, ";")
		offered = append(offered, fmt.Sprintf("%s: %d %s", route, a.status, mediaType))
		if route == "checks GET /" {
			page = shown("page", a.body)
		}
	}
	requireOffered(t, "routes.txt", offered)
	requireOffered(t, "page-"+format+".txt", page)
}
