package wait

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// Helm marks all that it installs with these.
const (
	managedByLabel    = "app.kubernetes.io/managed-by"
	releaseAnnotation = "meta.helm.sh/release-name"
)

// Choice says which workloads are meant: the Targets, or else those of a Release, or else those with some labels.
type Choice struct {
	Targets []Target
	// Namespace is where to look for the others, or empty for everywhere.
	Namespace string
	Release   string
	Selector  labels.Selector
}

// find returns each workload once.
func (c Choice) find(ctx context.Context, from client.Reader) ([]Target, error) {
	if len(c.Targets) > 0 {
		var once []Target
		for _, target := range c.Targets {
			if !slices.Contains(once, target) {
				once = append(once, target)
			}
		}
		return once, nil
	}
	selector := c.Selector
	if c.Release != "" {
		selector = labels.SelectorFromSet(labels.Set{managedByLabel: "Helm"})
	}
	var found []Target
	for _, kind := range Kinds {
		blank := &metav1.PartialObjectMetadataList{}
		blank.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		err := list.Each(ctx, from, blank, func(object *metav1.PartialObjectMetadata) error {
			if c.takes(object) {
				found = append(found, Target{kind, object.Namespace, object.Name})
			}
			return nil
		}, client.InNamespace(c.Namespace), client.MatchingLabelsSelector{Selector: selector})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// takes leaves out a CronJob's Jobs, which inherit its labels and are no part of a rollout.
func (c Choice) takes(object metav1.Object) bool {
	parent := metav1.GetControllerOfNoCopy(object)
	return object.GetDeletionTimestamp() == nil && (parent == nil || parent.Kind != workload.CronJob.Kind) &&
		(c.Release == "" || object.GetAnnotations()[releaseAnnotation] == c.Release)
}

func (c Choice) errNothing() error {
	where := "namespace " + c.Namespace
	if c.Namespace == "" {
		where = "any namespace"
	}
	if c.Release != "" {
		return fmt.Errorf("no Deployment, StatefulSet, DaemonSet or Job in %s belongs to the Helm release %q; check its name and -n", where, c.Release)
	}
	return fmt.Errorf("no Deployment, StatefulSet, DaemonSet or Job in %s has the labels %s; they must be its own, not only its pods'", where, c.Selector)
}
