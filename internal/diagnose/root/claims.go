package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

func claimNames(pod *corev1.Pod) []string {
	var names []string
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

// claims is for a pod that waits for a claim to exist or to bind.
func claims(a *app) *Root {
	if !a.has(diagnose.VolumeUnbound) && (!a.unscheduled() || !containsAny(a.said(), "volume")) {
		return nil
	}
	return firstRoot(claimNames(a.pod()), func(name string) *Root {
		claim, presence := get[corev1.PersistentVolumeClaim](a.w, a.namespace, name)
		on := core("PersistentVolumeClaim", a.namespace, name)
		switch {
		case presence == Absent, presence == Unknown && strings.Contains(a.said(), `"`+name+`" not found`):
			return missingClaim(a, on).with(a.symptom())
		case presence == Unknown:
		case claim.DeletionTimestamp != nil:
			return unusableClaim(claim).with(a.symptom())
		case claim.Status.Phase == corev1.ClaimLost:
			return unusableClaim(claim)
		case claim.Status.Phase != corev1.ClaimBound:
			r := a.w.unbound(claim).with(a.w.warning(on), a.symptom())
			if set := a.controller(workload.StatefulSet); r != nil && r.On == on && r.Field != "" && strings.HasSuffix(name, "-"+a.pod().Name) && set != "" {
				r.Fix += fmt.Sprintf("; it comes from the volumeClaimTemplates of StatefulSet %s, so first delete that with --cascade=orphan, and apply it corrected", set)
			}
			return r
		}
		return nil
	})
}

// unusableClaim is for one that no new pod can mount. It returns nil for any other.
func unusableClaim(claim *corev1.PersistentVolumeClaim) *Root {
	switch on := core("PersistentVolumeClaim", claim.Namespace, claim.Name); {
	case claim.DeletionTimestamp != nil:
		return &Root{
			Cause: ClaimMissing, On: on, Certainty: Likely,
			Message: fmt.Sprintf("claim %s is being deleted, and goes when the last pod that uses it has ended", claim.Name),
			Fix:     "if its data matters, first set its volume's persistentVolumeReclaimPolicy to Retain; then let it go, and create it again",
		}
	case claim.Status.Phase == corev1.ClaimLost:
		return &Root{
			Cause: VolumeUnreachable, On: on, Certainty: Certain, Message: fmt.Sprintf("claim %s has lost its volume %s", claim.Name, claim.Spec.VolumeName),
			Fix: "create that PersistentVolume again for the same disk, or restore the data into a new claim",
		}
	}
	return nil
}

func missingClaim(a *app, on Object) *Root {
	existing := all[corev1.PersistentVolumeClaim](a.w, a.namespace)
	r := &Root{
		Cause: ClaimMissing, On: on, Certainty: Likely, part: on.Name, Fix: "create the claim, or correct claimName in " + a.object().phrase(),
		Message: fmt.Sprintf("%s mounts claim %s, which does not exist", a.object().phrase(), on.Name),
	}
	if meant := nearest(on.Name, namesOf(existing)); meant != "" {
		r.On, r.Field, r.Fix = a.object(), a.field("volumes"), "set claimName to "+meant+" if that is the one meant; or create "+on.Name
		return r
	}
	// Its size is unknown. Few claims are smaller than this, and a free volume may have been made for it.
	size := resource.MustParse("2Gi")
	for _, volume := range all[corev1.PersistentVolume](a.w, "") {
		if capacity := volume.Spec.Capacity[corev1.ResourceStorage]; volume.Status.Phase == corev1.VolumeAvailable && capacity.Cmp(size) > 0 {
			size = capacity
		}
	}
	return cmp.Or(a.w.quotaInTheWay(on, corev1.ResourceList{corev1.ResourceRequestsStorage: size, corev1.ResourcePersistentVolumeClaims: resource.MustParse("1")}), r)
}

// unbound says why a claim has no volume. It returns nil for one that only waits for its pod to be scheduled.
func (w *world) unbound(claim *corev1.PersistentVolumeClaim) *Root {
	on, className := core("PersistentVolumeClaim", claim.Namespace, claim.Name), volumehelper.GetPersistentVolumeClaimClass(claim)
	classes := all[storagev1.StorageClass](w, "")
	class := find(classes, func(c *storagev1.StorageClass) bool { return c.Name == className })
	if class != nil && class.Provisioner != volumehelper.NotSupportedProvisioner && claim.Spec.VolumeName == "" && claim.Spec.Selector == nil {
		return w.unprovisioned(claim, class)
	}
	if r := w.unmatched(claim); r != nil && (r.Detail != "storageClass" || class != nil || className == "") {
		return r
	}
	r := &Root{Cause: ClaimUnmatched, Detail: "storageClass", On: on, Field: "spec.storageClassName", Certainty: Likely, Fix: recreate("with a class that exists")}
	if len(classes) > 0 {
		r.Evidence = []string{"the cluster has the StorageClasses " + some(namesOf(classes))}
	}
	switch {
	case className == "":
		r.Message = fmt.Sprintf("claim %s has no StorageClass and got no default one, and no free volume is without a class", claim.Name)
		if !listed[corev1.PersistentVolume](w, "") {
			r.Message = fmt.Sprintf("claim %s has no StorageClass and got no default one; the volumes could not be read", claim.Name)
		}
		r.Fix = "mark a StorageClass as the default, with storageclass.kubernetes.io/is-default-class; or " + r.Fix
	case class == nil && (listed[storagev1.StorageClass](w, "") || strings.Contains(w.warning(on), `"`+className+`" not found`)):
		r.Message = fmt.Sprintf("claim %s asks for StorageClass %s, which does not exist", claim.Name, className)
		r.Fix, r.Certainty = "create that class, or "+r.Fix, Certain
	case class == nil:
		return w.unmatched(claim)
	case listed[corev1.PersistentVolume](w, "") && !slices.ContainsFunc(all[corev1.PersistentVolume](w, ""), func(v *corev1.PersistentVolume) bool { return len(mismatches(claim, v)) == 0 }):
		r.Message = fmt.Sprintf("claim %s asks for StorageClass %s, which makes no volumes, and there is no volume of that class", claim.Name, className)
		r.Fix = "create a PersistentVolume of that class, or " + recreate("with a class that provisions")
	default:
		return nil
	}
	return r
}

func recreate(how string) string {
	return "create the claim again " + how + ": its spec cannot be changed, and one that has never been bound holds no data"
}
