package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/kube/workload"
)

var (
	podKind    = schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
	shortNames = map[string]schema.GroupVersionKind{
		"po": podKind, "deploy": workload.Deployment, "rs": workload.ReplicaSet, "sts": workload.StatefulSet,
		"ds": workload.DaemonSet, "job": workload.Job, "cj": workload.CronJob, "rc": workload.ReplicationController,
	}
)

// target reads nothing, POD, TYPE/NAME or TYPE NAME.
func (o opened) target(args []string) (kind schema.GroupVersionKind, name string, err error) {
	kind, name, err = o.anyTarget(args)
	if err == nil && name != "" && o.namespace == "" && o.client != nil {
		err = errors.New("a name needs its namespace: use -n instead of -A")
	}
	return kind, name, err
}

// anyTarget is target for an object that may have no namespace.
func (o opened) anyTarget(args []string) (kind schema.GroupVersionKind, name string, err error) {
	if len(args) == 0 {
		return kind, "", nil
	}
	parts := strings.Split(strings.Join(args, "/"), "/")
	switch {
	case len(parts) > 2 || slices.Contains(parts, ""):
		return kind, "", fmt.Errorf("expected one POD or TYPE/NAME, not %q", strings.Join(args, " "))
	case len(parts) == 1:
		return podKind, parts[0], nil
	}
	kind, err = o.anyKind(parts[0])
	return kind, parts[1], err
}

func (o opened) anyKind(resource string) (schema.GroupVersionKind, error) {
	resource = strings.ToLower(resource)
	for short, kind := range shortNames {
		if resource == short || goesBy(kind, resource) {
			return kind, nil
		}
	}
	return o.kindOf(resource)
}

func goesBy(kind schema.GroupVersionKind, resource string) bool {
	plural, singular := meta.UnsafeGuessKindToResource(kind)
	return slices.Contains([]string{plural.Resource, singular.Resource}, strings.TrimSuffix(resource, "."+kind.Group))
}

// savedKind looks among the objects and their owners.
func (o opened) savedKind(resource string) (schema.GroupVersionKind, error) {
	for _, kind := range o.saved.Kinds() {
		if !kind.Defined && goesBy(kind.GroupVersionKind, resource) {
			return kind.GroupVersionKind, nil
		}
	}
	return schema.GroupVersionKind{}, fmt.Errorf("the files have nothing of type %q", resource)
}
