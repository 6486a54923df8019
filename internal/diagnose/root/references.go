package root

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/diagnose"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
)

// A reference is a pod's need of a ConfigMap or Secret, and of one of its keys if it names one.
type reference struct {
	Object
	key, field string
}

func (a *app) references() []reference {
	var found []reference
	spec := corev1.PodSpec{Containers: a.containers(), Volumes: a.pod().Spec.Volumes}
	for _, use := range filter(kubepod.Uses(&spec), func(use kubepod.Use) bool { return use.Required }) {
		field := a.field(use.Field)
		if use.Container != "" {
			field = a.containerField(use.Container, use.Field)
		}
		found = append(found, reference{core(use.Kind, a.namespace, use.Name), use.Key, field})
	}
	return found
}

// A projection is a ConfigMap or Secret in a volume.
type projection struct {
	Object
	items    []corev1.KeyToPath
	optional bool
}

func projectionsOf(namespace string, v corev1.Volume) (found []projection) {
	for _, p := range kubepod.Projections(v) {
		found = append(found, projection{core(p.Kind, namespace, p.Name), p.Items, p.Optional})
	}
	return found
}

// keysOf returns those of a ConfigMap or Secret.
func (w *world) keysOf(o Object) ([]string, Presence) {
	if o.Kind == "Secret" {
		secret, presence := get[corev1.Secret](w, o.Namespace, o.Name)
		return slices.Sorted(maps.Keys(ptr.Deref(secret, corev1.Secret{}).Data)), presence
	}
	config, presence := get[corev1.ConfigMap](w, o.Namespace, o.Name)
	if config == nil {
		return nil, presence
	}
	return append(slices.Sorted(maps.Keys(config.Data)), slices.Sorted(maps.Keys(config.BinaryData))...), presence
}

var notFound = regexp.MustCompile(`\b(secret|configmap) "([\w.-]+)" not found`)

// missingReference is for a pod that waits for a ConfigMap, a Secret or a key. The kubelet's message says which.
func missingReference(a *app) *Root {
	if !a.has(diagnose.MissingSecret, diagnose.MissingConfigMap, diagnose.MissingKey) {
		return nil
	}
	said := a.said()
	references := a.references()
	// The pod's spec may not have been saved whole.
	if m := notFound.FindStringSubmatch(said); m != nil {
		kind := map[string]string{"secret": "Secret", "configmap": "ConfigMap"}[m[1]]
		references = append(references, reference{Object: core(kind, a.namespace, m[2])})
	}
	return firstRoot(references, func(ref reference) *Root {
		switch {
		case a.has(diagnose.MissingKey) && mentions(said, ref.key) && (mentions(said, ref.Name) || strings.Contains(ref.field, "volumes[")):
			return missingKey(a, ref).with(a.symptom())
		case !a.has(diagnose.MissingKey) && containsAny(said, strings.ToLower(ref.Kind)) && strings.Contains(said, `"`+ref.Name+`"`):
			return missingObject(a, ref).with(a.symptom())
		}
		return nil
	})
}

func missingObject(a *app, ref reference) *Root {
	r := &Root{
		Cause: Cause(ref.Kind + "Missing"), On: ref.Object, Certainty: Likely, part: ref.Name,
		Message: fmt.Sprintf("%s needs %s, which does not exist in namespace %s", a.object().phrase(), ref.phrase(), a.namespace),
		Fix:     fmt.Sprintf("create it, or correct its name in %s of %s", cmp.Or(ref.field, "the pod template"), a.object().phrase()),
	}
	if _, presence := a.w.keysOf(ref.Object); presence == Present {
		r.Certainty, r.Message = Possible, fmt.Sprintf("%s was missing when the kubelet last tried, and exists now", ref.phrase())
		r.Fix, r.Passes = "wait: the kubelet tries again within two minutes", true
		return r
	}
	if maker := a.w.makerOf(ref.Object); maker != nil {
		return maker.with(r.Message)
	}
	if ref.Kind == "ConfigMap" {
		if meant := nearest(ref.Name, namesOf(all[corev1.ConfigMap](a.w, a.namespace))); meant != "" {
			r.On, r.Field, r.Fix = a.object(), ref.field, "refer to ConfigMap "+meant+" if that is the one meant; or create "+ref.Name
		}
	}
	return r
}

func missingKey(a *app, ref reference) *Root {
	keys, presence := a.w.keysOf(ref.Object)
	if slices.Contains(keys, ref.key) {
		return nil
	}
	r := &Root{
		Cause: KeyMissing, On: ref.Object, Field: "data." + ref.key, Certainty: Likely, part: ref.Name,
		Message: fmt.Sprintf("%s needs the key %s, which %s does not have", a.object().phrase(), ref.key, ref.phrase()),
		Fix:     fmt.Sprintf("add the key, or correct it in %s of %s", cmp.Or(ref.field, "the pod template"), a.object().phrase()),
	}
	if presence == Present && len(keys) > 0 {
		r.Evidence = []string{ref.phrase() + " has the keys " + some(keys)}
	}
	if meant := nearest(ref.key, keys); meant != "" {
		r.On, r.Field, r.Fix = a.object(), ref.field, "refer to the key "+meant+" if that is the one meant; or add "+ref.key
	}
	return r
}

// missingSubPath is for a mount of a key that is not there, for which the kubelet mounts an empty directory.
func missingSubPath(a *app) *Root {
	if !a.ran() && !a.has(diagnose.CommandNotFound, diagnose.VolumeMountFailed, diagnose.Unknown) {
		return nil
	}
	c := a.container()
	return firstRoot(c.VolumeMounts, func(mount corev1.VolumeMount) *Root {
		projected := projectionsOf(a.namespace, a.volume(mount.Name))
		if mount.SubPath == "" || len(projected) != 1 || len(projected[0].items) > 0 || projected[0].optional {
			return nil
		}
		keys, presence := a.w.keysOf(projected[0].Object)
		if presence != Present || slices.Contains(keys, mount.SubPath) || !containsAny(a.said()+strings.Join(a.lastLines(), " "), "directory", "eisdir", strings.ToLower(path.Base(mount.MountPath))) {
			return nil
		}
		return &Root{
			Cause: KeyMissing, On: a.object(), Field: a.containerField(c.Name, "volumeMounts"), Certainty: Likely, Evidence: a.quotes(a.telling()),
			Message: fmt.Sprintf("the subPath %s is no key of %s, so %s is an empty directory", mount.SubPath, projected[0].phrase(), mount.MountPath),
			Fix:     "set subPath to one of its keys: " + cmp.Or(nearest(mount.SubPath, keys), some(keys)),
		}
	})
}
