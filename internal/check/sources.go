package check

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// SourceRoot is where a probe's pod has its sources. Each is mounted whole, so that the kubelet keeps it up to date and
// checks with different keys of it can share a runner.
const SourceRoot = "/etc/podsteward"

// Source is a Secret or ConfigMap that a probe reads.
type Source struct{ Kind, Name string }

// Secret returns that source.
func Secret(name string) Source { return Source{"Secret", name} }

// SourceOf returns the source of a value, and its key.
func SourceOf(from *v1.ValueSource) (source Source, key string) {
	if ref := from.SecretKeyRef; ref != nil {
		return Secret(ref.Name), ref.Key
	}
	ref := ptr.Deref(from.ConfigMapKeyRef, v1.KeyRef{})
	return Source{"ConfigMap", ref.Name}, ref.Key
}

// Folder is the source's, below SourceRoot.
func (s Source) Folder() string { return path.Join(strings.ToLower(s.Kind)+"s", s.Name) }

// SourcesOf returns those of a probe, in order.
func SourcesOf(p *v1.Probe) []Source {
	var sources []Source
	var trust v1.Trust
	add := func(from *v1.ValueSource) {
		if from != nil {
			source, _ := SourceOf(from)
			sources = append(sources, source)
		}
	}
	switch {
	case p.HTTP != nil:
		trust = p.HTTP.Trust
		for _, header := range ptr.Deref(p.HTTP.Headers, nil) {
			add(header.ValueFrom)
		}
		add(p.HTTP.RequestBodyFrom)
		if p.HTTP.BasicAuth != nil {
			sources = append(sources, Secret(p.HTTP.BasicAuth.SecretName))
		}
	case p.TLS != nil:
		trust = p.TLS.Trust
	case p.GRPC != nil && p.GRPC.TLS != nil:
		trust = p.GRPC.TLS.Trust
	}
	add(trust.CABundleFrom)
	if trust.ClientCertificate != nil {
		sources = append(sources, Secret(trust.ClientCertificate.SecretName))
	}
	slices.SortFunc(sources, func(a, b Source) int { return cmp.Compare(a.Folder(), b.Folder()) })
	return slices.Compact(sources)
}

func mount(pod *corev1.PodSpec, sources []Source) {
	for i, source := range sources {
		volume := corev1.Volume{Name: "probe-source-" + strconv.Itoa(i)}
		if source == Secret(source.Name) {
			volume.Secret = &corev1.SecretVolumeSource{SecretName: source.Name}
		} else {
			volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: source.Name}}
		}
		pod.Volumes = append(pod.Volumes, volume)
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: path.Join(SourceRoot, source.Folder()), ReadOnly: true})
	}
}
