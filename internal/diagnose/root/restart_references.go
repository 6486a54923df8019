package root

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose/replacement"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// needsOf returns the references of one version of the pod. The kubelet passes over a volume that nothing mounts.
func (s successor) needsOf(pod *corev1.Pod) []reference {
	a, mounted := *s.app, sets.New[string]()
	a.whole = new(*pod)
	for _, c := range a.containers() {
		for _, mount := range c.VolumeMounts {
			mounted.Insert(mount.Name)
		}
	}
	a.whole.Spec.Volumes = filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return mounted.Has(v.Name) })
	return a.references()
}

func (s successor) needs(pod *corev1.Pod, ref reference) bool {
	return slices.ContainsFunc(s.needsOf(pod), func(other reference) bool { return other.Object == ref.Object && other.key == ref.key })
}

func (s successor) lostReferences() (roots []*Root) {
	for _, ref := range s.needsOf(s.New) {
		var r *Root
		switch keys, presence := s.keysOf(ref.Object); {
		case s.absent(ref.Kind, presence):
			r = missingObject(s.app, ref)
		case presence == Present && ref.key != "" && !slices.Contains(keys, ref.key):
			r = missingKey(s.app, ref)
		default:
			continue
		}
		if !s.needs(s.Sent, ref) && (r.On == ref.Object || r.On == s.object()) {
			r.On, r.Field, r.Fix = ref.Object, "", "put it back, or correct the preset or webhook that injects the reference: it is not in the pod template"
		}
		roots = append(roots, s.doubted(s.asSureAs(s.proven(r, ref.Object), s.needs(s.Declared, ref)), ref))
	}
	return roots
}

// doubted lowers the root of a Secret that may only seem to be missing.
func (s successor) doubted(r *Root, ref reference) *Root {
	syncs := func(v corev1.Volume) bool { return v.CSI != nil && strings.HasPrefix(v.CSI.Driver, "secrets-store.") }
	switch {
	case r.Cause != SecretMissing:
	case s.Saved && !s.needs(s.Old, ref) && !s.needs(s.Sent, ref):
		return r.atMost(Possible).with("a dump has only the Secrets that pods and their templates name")
	case slices.ContainsFunc(s.New.Spec.Volumes, syncs):
		return r.atMost(Possible).with("the pod's secrets-store volume may create it when it is mounted")
	}
	return r
}

// pullSecrets returns those that are known for sure. Admission gives a pod without any those of its ServiceAccount.
func (s successor) pullSecrets() []corev1.LocalObjectReference {
	own := s.Declared.Spec.ImagePullSecrets
	if s.Trial == replacement.Accepted || len(own) > 0 {
		return own
	}
	if _, account, _ := s.account(); account != nil {
		return account.ImagePullSecrets
	}
	return nil
}

// lostPullSecrets is never certain: the kubelet goes on without one, and the image may be public or on the node.
func (s successor) lostPullSecrets() (roots []*Root) {
	sure := s.pullSecrets()
	named := filter(distinct(slices.Concat(sure, s.New.Spec.ImagePullSecrets)), func(ref corev1.LocalObjectReference) bool { return ref.Name != "" })
	lost := filter(named, func(ref corev1.LocalObjectReference) bool {
		_, presence := get[corev1.Secret](s.world, s.namespace, ref.Name)
		return s.absent("Secret", presence)
	})
	for _, ref := range lost {
		r := &Root{
			Cause: PullSecretMissing, On: core("Secret", s.namespace, ref.Name), Certainty: Possible,
			Message: fmt.Sprintf("%s has the pull Secret %s, which does not exist, so it would start only if its images need no credentials or are on the node", s.object().phrase(), ref.Name),
			Fix:     "create it, with kubectl create secret docker-registry; or, if no image needs it, take it out of imagePullSecrets of the pod template or ServiceAccount",
		}
		inDump := !s.Saved || slices.Contains(s.Old.Spec.ImagePullSecrets, ref)
		if c := find(s.containers(), pullsPrivately); c.Image != "" && len(lost) == len(named) && slices.Contains(sure, ref) && inDump {
			r.Certainty, r.Evidence = Likely, []string{fmt.Sprintf("container %s pulls %s at every start, and has no other pull Secret", c.Name, c.Image)}
		}
		roots = append(roots, r)
	}
	return roots
}

// pullsPrivately leaves out the registries that have public images, and those for which nodes often have credentials.
func pullsPrivately(c corev1.Container) bool {
	host, _, hasPath := strings.Cut(c.Image, "/")
	return c.ImagePullPolicy == corev1.PullAlways && hasPath && strings.ContainsAny(host, ".:") &&
		!containsAny(host, "docker.io", "k8s.io", "quay.io", "ghcr.io", "gcr.io", "pkg.dev", "ecr.", "azurecr.io", "mcr.microsoft.com", "registry.gitlab.com")
}

func (s successor) lostClaims() (roots []*Root) {
	for _, volume := range s.New.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		on := core("PersistentVolumeClaim", s.namespace, volume.PersistentVolumeClaim.ClaimName)
		claim, presence := get[corev1.PersistentVolumeClaim](s.world, on.Namespace, on.Name)
		switch absent := s.absent(on.Kind, presence); {
		case slices.Contains(s.Claims, on.Name) && (absent || (claim != nil && claim.DeletionTimestamp != nil)):
			roots = append(roots, &Root{
				Cause: ClaimMissing, On: on, Certainty: Possible,
				Message: fmt.Sprintf("claim %s has been deleted, so %s would make a new one, and its pod would come back without its data", on.Name, s.object().phrase()),
				Fix:     "if its data matters, copy that out, and set its volume's persistentVolumeReclaimPolicy to Retain, before the pod ends",
			})
		case absent:
			roots = append(roots, s.proven(missingClaim(s.app, on), on))
		case claim != nil:
			roots = append(roots, unusableClaim(claim))
		}
		if claim != nil && claim.Spec.VolumeName != "" {
			_, presence := get[corev1.PersistentVolume](s.world, "", claim.Spec.VolumeName)
			s.absent("PersistentVolume", presence)
		}
	}
	return roots
}

// breakingContent is for a change at which a reload has halted: the running pods are spared it, and new ones are not.
// What broke one workload may suit another.
func (s successor) breakingContent() (roots []*Root) {
	uses := kubepod.Uses(&s.New.Spec)
	if len(uses) == 0 {
		return nil
	}
	for _, record := range filter(all[v1.Reload](s.world, s.namespace), func(r *v1.Reload) bool { return r.Status.Root != nil }) {
		r := haltOf(record)
		if record.Spec.Kind == s.object().Kind && record.Spec.Name == s.object().Name {
			roots = append(roots, r)
		} else if slices.ContainsFunc(record.Status.Sources, func(changed v1.ReloadSource) bool {
			return s.Old.CreationTimestamp.Before(changed.ChangeTime) && slices.ContainsFunc(uses, func(use kubepod.Use) bool {
				return use.Read && use.Kind == changed.Kind && use.Name == changed.Name && (use.Key == "" || changed.Entry == "" || use.Key == changed.Entry)
			})
		}) {
			roots = append(roots, r.atMost(Possible))
		}
	}
	return roots
}
