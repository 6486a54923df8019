package deployment

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/hook"
)

// The Deployment controller's annotations on a ReplicaSet.
const (
	RevisionAnnotation = "deployment.kubernetes.io/revision"
	DesiredAnnotation  = "deployment.kubernetes.io/desired-replicas"
)

// NeverReleased is the value of v1.ReleasedLabel on a ReplicaSet that has been held since it was created.
const NeverReleased = "none"

// Withdrawn is its value on one whose rollout was released and then given up. It may not grow.
const Withdrawn = "withdrawn"

func withdrawn(set *appsv1.ReplicaSet) bool { return set.Labels[v1.ReleasedLabel] == Withdrawn }

// Replicas returns those that a ReplicaSet is to have.
func Replicas(set *appsv1.ReplicaSet) int32 { return ptr.Deref(set.Spec.Replicas, 1) }

func scaledUp(set *appsv1.ReplicaSet) bool { return Replicas(set) > 0 }

// served reports whether a ReplicaSet was ever released, and not withdrawn.
func served(set *appsv1.ReplicaSet) bool {
	return !withdrawn(set) && (set.Labels[v1.ReleasedLabel] != NeverReleased || scaledUp(set))
}

// Revision is empty until the Deployment controller has seen the ReplicaSet.
func Revision(set *appsv1.ReplicaSet) string { return set.Annotations[RevisionAnnotation] }

func revisionNumber(set *appsv1.ReplicaSet) int {
	number, _ := strconv.Atoi(Revision(set))
	return number
}

// yield returns the value of v1.YieldsLabel that lets a ReplicaSet shrink in favour of a template.
func yield(set *appsv1.ReplicaSet, fingerprint string) string {
	return Revision(set) + "-" + fingerprint
}

// Holds reports whether a change of replicas must be undone, for a Deployment that has opted in.
func Holds(deployment *appsv1.Deployment, before, after *appsv1.ReplicaSet) bool {
	desired, _ := strconv.Atoi(after.Annotations[DesiredAnnotation])
	switch was, is := Replicas(before), Replicas(after); {
	case is > was && withdrawn(after):
		return true
	case was == 0 && is > 0:
		// One that is serving already is never kept from growing.
		return after.Labels[v1.ReleasedLabel] != Revision(after)
	case is < was && int(is) < desired && before.Annotations[DesiredAnnotation] == after.Annotations[DesiredAnnotation]:
		// Otherwise the Deployment itself is being scaled.
		return after.Labels[v1.YieldsLabel] != yield(after, hook.Fingerprint(&deployment.Spec.Template))
	}
	return false
}

// Release returns a ReplicaSet with the labels that say how far the rollout may go. A change to them makes the
// Deployment controller look again too.
func (w *Workload) Release(set *appsv1.ReplicaSet, permit hook.Permit) *appsv1.ReplicaSet {
	isTarget, next := set == w.Target, set.DeepCopy()
	if hook.NameOf(w) == "" {
		// A target that is marked and never had the annotation is about to opt in. The other ReplicaSets keep their marks,
		// since an undo to one of them opts in again.
		if isTarget && hook.NameOf(set) != "" {
			delete(next.Annotations, v1.HooksAnnotation)
			delete(next.Labels, v1.ReleasedLabel)
			delete(next.Labels, v1.YieldsLabel)
		}
		return next
	}
	if permit.Withdraw {
		return w.withdraw(next, permit.Revive)
	}
	if isTarget || !permit.StopOld {
		delete(next.Labels, v1.YieldsLabel)
	} else if scaledUp(set) {
		metav1.SetMetaDataLabel(&next.ObjectMeta, v1.YieldsLabel, yield(set, w.template))
	}
	// The Deployment controller would only try to start the new one.
	revive := set.Name == permit.Revive && w.replicas() > 0 && !slices.ContainsFunc(w.Sets, scaledUp)
	if revive || (isTarget && permit.StartNew && w.Facts().Revision != "") || (!isTarget && !metav1.HasLabel(set.ObjectMeta, v1.ReleasedLabel)) {
		metav1.SetMetaDataLabel(&next.ObjectMeta, v1.ReleasedLabel, Revision(set))
	}
	if revive {
		next.Spec.Replicas = w.Spec.Replicas
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, DesiredAnnotation, strconv.Itoa(int(w.replicas())))
	}
	return next
}

func label(key string) string {
	return fmt.Sprintf(`object.metadata.?labels[?%q].orValue("")`, key)
}

func annotation(object, key string) string {
	return fmt.Sprintf(`%s.metadata.?annotations[?%q].orValue("")`, object, key)
}

// These say the same in CEL, as far as a ReplicaSet alone shows it. With them the API server lets all other writes
// through by itself, so they do not depend on the operator.
var (
	MarkedCEL = annotation("object", v1.HooksAnnotation) + ` != "" || ` + label(v1.ReleasedLabel) + ` != ""`

	startsCEL = `oldObject.spec.replicas == 0 && object.spec.replicas > 0 && ` + label(v1.ReleasedLabel) + ` != ` + annotation("object", RevisionAnnotation)
	growsCEL  = `object.spec.replicas > oldObject.spec.replicas && ` + label(v1.ReleasedLabel) + ` == "` + Withdrawn + `"`
	shrinkCEL = `object.spec.replicas < oldObject.spec.replicas && ` + annotation("object", DesiredAnnotation) + ` == ` + annotation("oldObject", DesiredAnnotation) +
		` && ` + annotation("object", DesiredAnnotation) + `.matches("^[0-9]{1,10}$") && object.spec.replicas < int(` + annotation("object", DesiredAnnotation) + `)`
	yieldsCEL = label(v1.YieldsLabel) + `.startsWith(` + annotation("object", RevisionAnnotation) + ` + "-")`

	// HeldCEL is for the writes that wait while the operator is down.
	HeldCEL = `oldObject == null || (` + startsCEL + `) || (` + growsCEL + `) || (` + shrinkCEL + ` && !` + yieldsCEL + `)`
	// YieldingCEL is for those of a rollout that was released, which are held only if a newer one has come.
	YieldingCEL = `oldObject != null && ` + shrinkCEL + ` && ` + yieldsCEL

	// OptsInCEL is for the update of a Deployment that opts it in.
	OptsInCEL = annotation("object", v1.HooksAnnotation) + ` != "" && ` + annotation("oldObject", v1.HooksAnnotation) + ` == ""`
	// JoinsCEL is for that, and for the creation of a workload with hooks.
	JoinsCEL = annotation("object", v1.HooksAnnotation) + ` != "" && (oldObject == null || ` + annotation("oldObject", v1.HooksAnnotation) + ` == "")`
	// BeginsCEL is for those, and for a new template. Of a StatefulSet it is only for the last, as the others have an entry of their own.
	BeginsCEL = `(` + JoinsCEL + `) ? request.kind.kind == "Deployment" : ` + annotation("object", v1.HooksAnnotation) + ` != "" && object.spec.template != oldObject.spec.template`
	// RecreatesCEL is for one after which the Deployment controller's first step would be to stop all pods.
	RecreatesCEL = `object.spec.strategy.type == "Recreate" && object.spec.template != oldObject.spec.template`
)
