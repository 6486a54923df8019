package incident

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/owners"
	"github.com/podsteward/podsteward/internal/incident"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// labelTimeout is for one pass. The sightings that are left have the next.
const labelTimeout = 3 * time.Second

var withLabels = append([]schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("Namespace"), corev1.SchemeGroupVersion.WithKind("Pod")}, workload.BuiltIn...)

// label returns the incidents whose labels could be read. The others must wait, or they would go to the wrong team for good.
func (c *Controller) label(ctx context.Context, due []incident.Sighting) (ready []incident.Incident, complete bool) {
	ctx, cancel := context.WithTimeout(ctx, labelTimeout)
	defer cancel()
	for _, s := range due {
		ofWorkload, err := c.labelsOf(ctx, s.Namespace, s.Workload)
		var ofNamespace map[string]string
		if err == nil {
			ofNamespace, err = c.labelsOf(ctx, "", "Namespace/"+s.Namespace)
		}
		if err != nil {
			ctrl.LoggerFrom(ctx).Info("An incident waits for its labels", "incident", s.Summary(), "reason", err.Error())
			return ready, false
		}
		s.Labels = incident.Choose(c.Labels, s.Own, ofWorkload, ofNamespace)
		ready = append(ready, s.Incident)
		ctrl.LoggerFrom(ctx).Info("Opened an incident", "incident", s.Summary(), "id", s.ID)
	}
	return ready, true
}

// labelsOf takes Kind/name. A custom kind has none, since the name alone does not say which it is.
func (c *Controller) labelsOf(ctx context.Context, namespace, object string) (map[string]string, error) {
	kind, name, _ := strings.Cut(object, "/")
	at := slices.IndexFunc(withLabels, func(k schema.GroupVersionKind) bool { return k.Kind == kind })
	// An owner reference may have any text for a name.
	if at < 0 || len(validation.IsDNS1123Subdomain(name)) > 0 || len(c.Labels) == 0 {
		return nil, nil
	}
	metadata := owners.Metadata(withLabels[at])
	err := c.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, metadata)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	return metadata.Labels, err
}
