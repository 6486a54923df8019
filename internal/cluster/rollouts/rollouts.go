// Package rollouts reads a workload with its revisions and its HookRuns.
package rollouts

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
	"github.com/podsteward/podsteward/internal/podrun"
)

// Read fetches a rollout whose Deployment had one spec throughout. A leader that stalls between its requests could
// otherwise take the run that another has started for a newer template to be an old one, and stop it.
func Read(ctx context.Context, from client.Reader, key client.ObjectKey) (*hook.Rollout, error) {
	var rollout *hook.Rollout
	for {
		deployment := &appsv1.Deployment{}
		err := from.Get(ctx, key, deployment)
		if err != nil {
			return nil, err
		}
		if rollout != nil && rollout.Deployment.UID == deployment.UID && rollout.Deployment.Generation == deployment.Generation {
			return rollout, nil
		}
		if rollout, err = readRest(ctx, from, deployment); err != nil {
			return nil, err
		}
	}
}

func readRest(ctx context.Context, from client.Reader, deployment *appsv1.Deployment) (*hook.Rollout, error) {
	var sets appsv1.ReplicaSetList
	if err := ListSelected(ctx, from, deployment, &sets); err != nil {
		return nil, err
	}
	var runs v1.HookRunList
	if err := from.List(ctx, &runs, client.InNamespace(deployment.Namespace), Labelled(deployment.Name)); err != nil {
		return nil, err
	}
	return hook.NewRollout(deployment, sets.Items, runs.Items), nil
}

// ListSelected lists what a Deployment's selector matches.
func ListSelected(ctx context.Context, from client.Reader, deployment *appsv1.Deployment, into client.ObjectList) error {
	selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
	if err != nil {
		return err
	}
	return from.List(ctx, into, client.InNamespace(deployment.Namespace), client.MatchingLabelsSelector{Selector: selector})
}

// Labelled selects the runs and hook pods of a Deployment, and of any earlier one with its name.
func Labelled(deployment string) client.MatchingLabels {
	return client.MatchingLabels{v1.DeploymentLabel: podrun.LabelValue(deployment)}
}
