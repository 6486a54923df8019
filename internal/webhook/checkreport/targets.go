package checkreport

import (
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/check"
	"github.com/podsteward/podsteward/internal/check/resident"
)

// Targets tells a services probe what to call, so that its pod needs no rights. It reads them for each run, since a
// watch of all EndpointSlices would cost every cluster more than the few that have such a check.
func (r *Reports) Targets() http.Handler { return answering(r, r.targets) }

func (r *Reports) targets(request *http.Request, pod *corev1.Pod) ([]check.Target, error) {
	ctx, c := request.Context(), &v1.SyntheticCheck{}
	if err := r.Client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: request.URL.Query().Get("check")}, c); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if key := pod.Labels[v1.RunnerLabel]; c.Spec.Probe == nil || c.Spec.Probe.Services == nil || (!metav1.IsControlledBy(pod, c) && (key == "" || key != resident.Key(c))) {
		return nil, &refusal{http.StatusForbidden, "this pod runs no services probe of that name"}
	}
	selector, err := metav1.LabelSelectorAsSelector(&c.Spec.Probe.Services.Selector)
	if err != nil {
		return nil, &refusal{http.StatusUnprocessableEntity, err.Error()}
	}
	var services corev1.ServiceList
	if err := r.Live.List(ctx, &services, client.InNamespace(c.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil || len(services.Items) == 0 {
		return nil, err
	}
	names := make([]string, len(services.Items))
	for i := range services.Items {
		names[i] = services.Items[i].Name
	}
	var endpoints []discoveryv1.EndpointSlice
	// The names have to fit in a URL.
	for some := range slices.Chunk(names, 200) {
		theirs, err := labels.NewRequirement(discoveryv1.LabelServiceName, selection.In, some)
		if err != nil {
			return nil, err
		}
		var list discoveryv1.EndpointSliceList
		if err := r.Live.List(ctx, &list, client.InNamespace(c.Namespace), client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*theirs)}); err != nil {
			return nil, err
		}
		endpoints = append(endpoints, list.Items...)
	}
	targets := check.Targets(services.Items, endpoints)
	if len(targets) > check.MaxTargets {
		return nil, &refusal{http.StatusUnprocessableEntity, fmt.Sprintf("the selector leads to %d addresses, and the limit is %d; split the check", len(targets), check.MaxTargets)}
	}
	return targets, nil
}
