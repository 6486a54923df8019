// Package condition sets the conditions of podsteward's objects, all in one way.
package condition

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// Set stamps a condition with the generation that it is about, and makes its message fit to be stored. The time counts
// only if the status changes, so an unchanged world gives an unchanged list.
func Set(conditions *[]metav1.Condition, generation int64, now time.Time, c metav1.Condition) {
	c.ObservedGeneration, c.LastTransitionTime, c.Message = generation, metav1.NewTime(now), text.Message(c.Message)
	meta.SetStatusCondition(conditions, c)
}
