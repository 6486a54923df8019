package preset

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/text"
	"github.com/podsteward/podsteward/internal/preset"
	"github.com/podsteward/podsteward/internal/state"
)

// inForce returns the preset if it is in force, and otherwise says why not in the Ready condition. known is false while
// the catalog has yet to see this generation; it wakes the controller when it has.
func (c *Controller) inForce(ctx context.Context, object v1.Preset) (p *preset.Preset, known bool) {
	if c.Catalog.IsExempt(object.GetNamespace()) {
		c.setCondition(object, v1.ConditionReady, false, v1.ReasonNamespaceExempt,
			fmt.Sprintf("podsteward stays out of namespace %s, so the preset has no effect.", object.GetNamespace()))
		return nil, true
	}

	// The webhook that guards presets fails open, so each generation is checked here too.
	ready := meta.FindStatusCondition(object.PresetStatus().Conditions, v1.ConditionReady)
	checked := ready != nil && ready.ObservedGeneration == object.GetGeneration() && ready.Reason != v1.ReasonNamespaceExempt
	if checked && ready.Reason == v1.ReasonInvalid {
		return nil, true
	}
	p = c.Catalog.Get(client.ObjectKeyFromObject(object))
	if p == nil || !checked {
		if _, err := c.Validator.Validate(ctx, object); apierrors.IsInvalid(err) {
			c.setCondition(object, v1.ConditionReady, false, v1.ReasonInvalid, err.Error())
			c.Events.Eventf(object, nil, corev1.EventTypeWarning, v1.ReasonInvalid, "Validate", "%s", text.Message(err.Error()))
			return nil, true
		} else if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Taking the preset for valid")
		}
	}
	if p == nil || !p.Is(object) {
		return nil, false
	}
	return p, true
}

// setReady sets the condition for a preset that is in force.
func (c *Controller) setReady(ctx context.Context, object v1.Preset, p *preset.Preset, count state.Census) error {
	switch registered, err := c.Registrar.Registered(ctx, p); {
	case err != nil:
		return err
	case !registered:
		c.setCondition(object, v1.ConditionReady, false, v1.ReasonNotRegistered,
			"The API server does not send the preset's pods to the webhook. If this lasts, podsteward has been uninstalled or is failing.")
	case count.Doubt != "":
		c.setCondition(object, v1.ConditionReady, false, v1.ReasonOwnerUnreadable, "Some pods may be left out: "+count.Doubt)
	default:
		c.setCondition(object, v1.ConditionReady, true, v1.ReasonActive, "New pods get the preset.")
	}
	return nil
}

func (c *Controller) setCondition(object v1.Preset, kind string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&object.PresetStatus().Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: text.Message(message),
		ObservedGeneration: object.GetGeneration(), LastTransitionTime: metav1.NewTime(c.Clock.Now()),
	})
}
