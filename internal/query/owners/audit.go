package owners

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsteward/podsteward/internal/cluster/list"
	"github.com/podsteward/podsteward/internal/kube/event"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/ownership"
)

// The findings that are not about a reference that is still there.
const (
	InvalidNamespaceEvent ownership.Fault = "OwnerRefInvalidNamespace"
	FinishedWithoutOwner  ownership.Fault = "FinishedWithoutOwner"
)

// Audit is the output of podsteward owners audit. Its JSON is a public format.
type Audit struct {
	Items    []Finding `json:"items"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Finding is one fault of one object.
type Finding struct {
	Name
	Fault     ownership.Fault        `json:"fault"`
	Fate      ownership.Fate         `json:"fate"`
	Reference *metav1.OwnerReference `json:"reference,omitempty"`
	// Fix is the reference that repair would put in its place.
	Fix     *metav1.OwnerReference `json:"fix,omitempty"`
	Message string                 `json:"message"`
	Advice  string                 `json:"advice"`
}

// Audit looks at every reference.
func (g *Graph) Audit(ctx context.Context) (Audit, error) {
	a := Audit{Items: []Finding{}, Warnings: g.Warnings}
	var unknown []ownership.Link
	for _, o := range g.dependents() {
		links := g.Links(o)
		for _, link := range links {
			if link.Unknown != nil {
				unknown = append(unknown, link)
			} else if link.Fault != "" {
				a.Items = append(a.Items, Finding{
					Name: nameOf(o), Fault: link.Fault, Fate: links.Fate(), Reference: &link.Ref, Fix: link.Fix(o),
					Message: link.Problem() + ", so " + links.Fate().Consequence("will"), Advice: link.Advice(o),
				})
			}
		}
	}
	if len(unknown) > 0 {
		a.Warnings = append(a.Warnings, fmt.Sprintf("%s could not be checked. For one, %s", text.Count(len(unknown), "reference"), unknown[0].Problem()))
	}
	for _, search := range []struct {
		look      func(context.Context, *Audit) error
		forbidden string
	}{
		{g.collected, "you may not list Events, so objects that were collected by mistake are not shown"},
		{g.finishedPods, "you may not list pods, so finished ones are not shown"},
	} {
		if err := search.look(ctx, &a); apierrors.IsForbidden(err) {
			a.Warnings = append(a.Warnings, search.forbidden)
		} else if err != nil {
			return a, err
		}
	}
	return a, nil
}

// collected finds what is known only by the collector's Event, since the object has gone.
func (g *Graph) collected(ctx context.Context, a *Audit) error {
	listed := map[Name]bool{}
	for _, f := range a.Items {
		listed[f.Name] = true
	}
	return list.Each(ctx, g.Reader, &corev1.EventList{}, func(e *corev1.Event) error {
		about := e.InvolvedObject
		name := Name{about.APIVersion, about.Kind, about.Namespace, about.Name}
		// One that is still there has a finding of its own, or has been repaired.
		if e.Reason != string(InvalidNamespaceEvent) || listed[name] || g.Holder(metav1.OwnerReference{UID: about.UID}) != nil ||
			(g.Namespace != "" && about.Namespace != g.Namespace) {
			return nil
		}
		listed[name] = true
		a.Items = append(a.Items, Finding{
			Name: name, Fault: InvalidNamespaceEvent, Fate: ownership.Deleted,
			Message: "it is gone. At " + event.FromCore(e).Last.UTC().Format(time.RFC3339) + " the garbage collector said: " + text.Message(e.Message),
			Advice:  "correct whatever creates it, which may be doing so over and over",
		})
		return nil
	}, client.InNamespace(g.Namespace), client.MatchingFields{"reason": string(InvalidNamespaceEvent)})
}

func (g *Graph) finishedPods(ctx context.Context, a *Audit) error {
	finished := fields.ParseSelectorOrDie("status.phase!=Running,status.phase!=Pending,status.phase!=Unknown")
	return list.Each(ctx, g.Reader, &corev1.PodList{}, func(pod *corev1.Pod) error {
		if len(pod.OwnerReferences) == 0 && pod.DeletionTimestamp == nil && kubepod.Finished(pod) {
			a.Items = append(a.Items, Finding{
				Name: Name{"v1", "Pod", pod.Namespace, pod.Name}, Fault: FinishedWithoutOwner, Fate: ownership.NeverCollected,
				Message: "the pod has finished and has no owner, so it stays until the cluster has thousands of such", Advice: "delete it, or have a PodRetention do so; what it owns goes with it",
			})
		}
		return nil
	}, client.InNamespace(g.Namespace), client.MatchingFieldsSelector{Selector: finished})
}
