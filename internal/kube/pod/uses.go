package pod

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The kinds of a Source.
const (
	ConfigMap = "ConfigMap"
	Secret    = "Secret"
)

// Source is a ConfigMap or Secret in a pod's namespace.
type Source struct{ Kind, Name string }

func (s Source) String() string { return s.Kind + " " + s.Name }

// Use is a pod's reference to a source, or to one of its keys.
type Use struct {
	Source
	Key string
	// Required means that the pod cannot start without it. Read means that a container is given the content.
	Required, Read bool
	// Container is empty for a volume. Field is the path in the container, or else in the pod's spec.
	Container, Field string
}

// clusterCAs are in every pod, and clients read them again by themselves.
var clusterCAs = []string{"kube-root-ca.crt", "openshift-service-ca.crt"}

// Uses returns those of variables, volumes and projections.
func Uses(spec *corev1.PodSpec) (uses []Use) {
	containers := slices.Concat(spec.InitContainers, spec.Containers)
	for _, c := range containers {
		use := func(kind, name, key, field string, optional *bool) {
			uses = append(uses, Use{Source: Source{kind, name}, Key: key, Required: !ptr.Deref(optional, false), Read: true, Container: c.Name, Field: field})
		}
		for _, from := range c.EnvFrom {
			if ref := from.SecretRef; ref != nil {
				use(Secret, ref.Name, "", "envFrom", ref.Optional)
			} else if ref := from.ConfigMapRef; ref != nil {
				use(ConfigMap, ref.Name, "", "envFrom", ref.Optional)
			}
		}
		for _, v := range c.Env {
			if from := ptr.Deref(v.ValueFrom, corev1.EnvVarSource{}); from.SecretKeyRef != nil {
				use(Secret, from.SecretKeyRef.Name, from.SecretKeyRef.Key, "env["+v.Name+"]", from.SecretKeyRef.Optional)
			} else if ref := from.ConfigMapKeyRef; ref != nil {
				use(ConfigMap, ref.Name, ref.Key, "env["+v.Name+"]", ref.Optional)
			}
		}
	}
	for _, v := range spec.Volumes {
		for _, p := range Projections(v) {
			uses = append(uses, p.uses("volumes["+v.Name+"]", mountedPaths(containers, v.Name))...)
		}
	}
	return uses
}

// Projection is a source in a volume.
type Projection struct {
	Source
	Items    []corev1.KeyToPath
	Optional bool
}

// Projections returns those of a volume.
func Projections(v corev1.Volume) (found []Projection) {
	add := func(kind, name string, items []corev1.KeyToPath, optional *bool) {
		found = append(found, Projection{Source{kind, name}, items, ptr.Deref(optional, false)})
	}
	if s := v.Secret; s != nil {
		add(Secret, s.SecretName, s.Items, s.Optional)
	}
	if c := v.ConfigMap; c != nil {
		add(ConfigMap, c.Name, c.Items, c.Optional)
	}
	for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if s := source.Secret; s != nil {
			add(Secret, s.Name, s.Items, s.Optional)
		}
		if c := source.ConfigMap; c != nil && !slices.Contains(clusterCAs, c.Name) {
			add(ConfigMap, c.Name, c.Items, c.Optional)
		}
	}
	return found
}

// mountedPaths has "." for the whole volume, and for a path that is known only to the kubelet.
func mountedPaths(containers []corev1.Container, volume string) (paths []string) {
	for _, c := range containers {
		for _, mount := range c.VolumeMounts {
			if mount.Name == volume {
				paths = append(paths, cmp.Or(strings.TrimSuffix(strings.TrimPrefix(mount.SubPath, "./"), "/"), "."))
			}
		}
	}
	return paths
}

func (p Projection) uses(field string, mounted []string) []Use {
	whole := slices.Contains(mounted, ".")
	uses := []Use{{Source: p.Source, Required: !p.Optional, Read: whole && len(p.Items) == 0, Field: field}}
	for _, item := range p.Items {
		read := whole || slices.ContainsFunc(mounted, func(path string) bool { return strings.HasPrefix(item.Path+"/", path+"/") })
		uses = append(uses, Use{Source: p.Source, Key: item.Key, Required: !p.Optional, Read: read, Field: field})
	}
	if !whole && len(p.Items) == 0 {
		// For a key that is missing, the kubelet mounts an empty directory.
		for _, key := range mounted {
			uses = append(uses, Use{Source: p.Source, Key: key, Read: true, Field: field})
		}
	}
	return uses
}
