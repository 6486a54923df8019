package root

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	volumehelper "k8s.io/component-helpers/storage/volume"
)

// A mismatch is one way in which a volume does not suit a claim.
type mismatch struct{ detail, field, how string }

// mismatches follows the rules of Kubernetes' own binder.
func mismatches(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) []mismatch {
	var found []mismatch
	differs := func(holds bool, detail, field, format string, values ...any) {
		if holds {
			found = append(found, mismatch{detail, field, fmt.Sprintf(format, values...)})
		}
	}
	wanted, class := volumehelper.GetPersistentVolumeClaimClass(claim), volumehelper.GetPersistentVolumeClass(volume)
	differs(wanted != class, "storageClass", "spec.storageClassName", "has the storageClassName %q, not %q", class, wanted)
	differs(!volumehelper.CheckAccessModes(claim, volume), "accessMode", "spec.accessModes", "offers %s, not %s", some(volume.Spec.AccessModes), some(claim.Spec.AccessModes))
	size, capacity := claim.Spec.Resources.Requests.Storage(), volume.Spec.Capacity.Storage()
	differs(capacity.Cmp(*size) < 0, "capacity", "spec.resources.requests.storage", "has a capacity of %s, not %s", capacity, size)
	if selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector); err == nil && claim.Spec.Selector != nil {
		differs(!selector.Matches(labels.Set(volume.Labels)), "selector", "spec.selector", "has the labels %q, not %q", labels.Set(volume.Labels).String(), selector.String())
	}
	differs(volumehelper.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec), "volumeMode", "spec.volumeMode", "has another volumeMode")
	if holder := volume.Spec.ClaimRef; holder != nil {
		differs(!volumehelper.IsVolumeBoundToClaim(volume, claim), "taken", "", "is %s, with a claimRef to %s/%s", volume.Status.Phase, holder.Namespace, holder.Name)
	}
	return found
}

// unmatched names the one thing in which the closest volume differs from a claim. It returns nil if none comes close, or one fits.
func (w *world) unmatched(claim *corev1.PersistentVolumeClaim) *Root {
	var closest *corev1.PersistentVolume
	var ways []mismatch
	// A free volume that nearly fits was probably made for this claim, and one that is in use probably was not.
	distance := func(volume *corev1.PersistentVolume, ways []mismatch) int {
		if volume.Status.Phase == corev1.VolumeBound {
			return 2*len(ways) + 1
		}
		return 2 * len(ways)
	}
	for _, volume := range all[corev1.PersistentVolume](w, "") {
		these := mismatches(claim, volume)
		inUseAndUnlike := volume.Status.Phase == corev1.VolumeBound && len(these) > 1
		if claim.Spec.VolumeName != volume.Name && (claim.Spec.VolumeName != "" || inUseAndUnlike) {
			continue
		}
		if closest == nil || distance(volume, these) < distance(closest, ways) {
			closest, ways = volume, these
		}
	}
	if len(ways) == 0 {
		return nil
	}
	r := &Root{
		Cause: ClaimUnmatched, Detail: ways[0].detail, On: core("PersistentVolumeClaim", claim.Namespace, claim.Name), Field: ways[0].field, Certainty: Likely,
		Message: fmt.Sprintf("no volume suits claim %s: the closest, %s, %s", claim.Name, closest.Name, ways[0].how),
		Fix:     "create a volume that suits it, or " + recreate("to suit "+closest.Name),
	}
	for _, way := range ways[1:] {
		r.Evidence = append(r.Evidence, fmt.Sprintf("volume %s also %s", closest.Name, way.how))
	}
	switch {
	case r.Detail != "taken":
	case closest.Status.Phase == corev1.VolumeReleased:
		r.On, r.Field = core("PersistentVolume", "", closest.Name), "spec.claimRef"
		r.Fix = "if this claim should get the data of the earlier one, remove claimRef from the volume; if not, create a new volume"
	default:
		r.Fix = "create another volume for this claim; a volume binds to one claim only"
	}
	return r
}

// nodesOfVolumes keeps the nodes from which the pod's bound volumes can be reached.
func nodesOfVolumes(a *app, nodes []*corev1.Node) ([]*corev1.Node, *Root) {
	for _, name := range claimNames(a.pod()) {
		volume := a.w.volumeOf(a.namespace, name)
		if volume == nil || volume.Spec.NodeAffinity == nil || volume.Spec.NodeAffinity.Required == nil {
			continue
		}
		reaches := func(node *corev1.Node) bool { return volumehelper.CheckNodeAffinity(volume, node.Labels) == nil }
		if nodes = filter(nodes, reaches); len(nodes) > 0 {
			continue
		}
		terms, keys := describeTerms(volume.Spec.NodeAffinity.Required.NodeSelectorTerms)
		everyNode := all[corev1.Node](a.w, "")
		r := &Root{
			Cause: VolumeUnreachable, On: core("PersistentVolumeClaim", a.namespace, name), Certainty: Likely, Evidence: labelsOnNodes(everyNode, keys), part: name,
			Message: fmt.Sprintf("volume %s of claim %s can be used only where %s, and no such node exists", volume.Name, name, terms),
			Fix:     "bring back such a node; or, only if the data can be rebuilt or restored, delete the claim and the pod so that a new volume is made",
		}
		if slices.ContainsFunc(everyNode, reaches) {
			r.On, r.Message = a.object(), fmt.Sprintf("volume %s of claim %s can be used only where %s, and the pod may not run there", volume.Name, name, terms)
			r.Fix = "let the pod run where its volume is, by its nodeSelector and affinity; volumes of one pod must be in one place"
		}
		return nil, r
	}
	return nodes, nil
}

// volumeOf returns nil unless the claim is bound and both can be read.
func (w *world) volumeOf(namespace, claimName string) *corev1.PersistentVolume {
	claim, _ := get[corev1.PersistentVolumeClaim](w, namespace, claimName)
	if claim == nil || claim.Spec.VolumeName == "" {
		return nil
	}
	volume, _ := get[corev1.PersistentVolume](w, "", claim.Spec.VolumeName)
	return volume
}
