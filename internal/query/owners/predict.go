package owners

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/ownership"
)

// Prediction is what a deletion would do under one propagation policy.
type Prediction struct {
	Policy  metav1.DeletionPropagation `json:"policy"`
	Deleted []Name                     `json:"deleted"`
	// Blocked would stay terminating.
	Blocked   []Name     `json:"blocked"`
	Survivors []Survivor `json:"survivors"`
	// Finalizers says which of the deleted must first be let go by a controller. What they own waits with them.
	Finalizers []string `json:"finalizers,omitempty"`
}

// Survivor outlives an owner.
type Survivor struct {
	Name
	Why string `json:"why"`
}

// Predict says what deleting an object would do, for each policy.
func (g *Graph) Predict(o *ownership.Object) []Prediction {
	names := func(objects []*ownership.Object) []Name {
		names := make([]Name, len(objects))
		for i, o := range objects {
			names[i] = nameOf(o)
		}
		return names
	}
	var predictions []Prediction
	for _, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan} {
		outcome := g.Delete(o, policy)
		p := Prediction{Policy: policy, Deleted: names(outcome.Deleted), Blocked: names(outcome.Blocked), Survivors: []Survivor{}}
		for _, s := range outcome.Survivors {
			p.Survivors = append(p.Survivors, Survivor{nameOf(s.Object), s.Why})
		}
		for _, o := range outcome.Deleted {
			for _, finalizer := range o.Finalizers {
				if finalizer != metav1.FinalizerOrphanDependents && finalizer != metav1.FinalizerDeleteDependents {
					p.Finalizers = append(p.Finalizers, o.String()+" goes only when its finalizer "+finalizer+" is removed")
				}
			}
		}
		predictions = append(predictions, p)
	}
	return predictions
}
