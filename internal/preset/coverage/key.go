package coverage

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	kubepod "github.com/podsteward/podsteward/internal/kube/pod"
	"github.com/podsteward/podsteward/internal/preset"
)

var seed = maphash.MakeSeed()

// Slim is kubepod.Slim with the Digest: a hash of the spec, and of the keys of the labels and annotations. It leaves
// out what differs among the pods of one template and bears on no preset. To leave out too little only costs requests.
func Slim(pod *corev1.Pod) *kubepod.Pod {
	spec := pod.Spec
	spec.NodeName, spec.Hostname, spec.EphemeralContainers, spec.Volumes = "", "", nil, slices.Clone(spec.Volumes)
	spec.Affinity = withoutNodeName(spec.Affinity)
	token := kubepod.TokenVolumePrefix
	for i, volume := range spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == volume.Name+"-"+pod.Name {
			spec.Volumes[i].PersistentVolumeClaim = nil
		} else if strings.HasPrefix(volume.Name, kubepod.TokenVolumePrefix) {
			token = volume.Name
		}
	}
	slim := kubepod.Slim(pod)
	// The token's volume has a random name, which every container mounts.
	slim.Digest = hashWithout(&spec, token)
	for i, entries := range []map[string]string{pod.Labels, pod.Annotations} {
		for key := range entries {
			slim.Digest += maphash.String(seed, key) << i
		}
	}
	return slim
}

// withoutNodeName leaves out the node that a DaemonSet names for each pod.
func withoutNodeName(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return affinity
	}
	affinity = affinity.DeepCopy()
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for i := range term.MatchFields {
			term.MatchFields[i].Values = nil
		}
	}
	return affinity
}

// buffers keep the encoding of every pod and every change from doubling the operator's garbage.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func hashWithout(spec *corev1.PodSpec, word string) uint64 {
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	size := spec.Size()
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	_, err := spec.MarshalToSizedBuffer(*buffer)
	utilruntime.Must(err)
	var hash maphash.Hash
	hash.SetSeed(seed)
	for part := range bytes.SplitSeq(*buffer, []byte(word)) {
		_, _ = hash.Write(part)
	}
	return hash.Sum64()
}

// Key is the same for pods that get the same verdicts, so that only one of them need be fetched and judged.
type Key uint64

// KeyOf takes a pod from Slim, and the presets whose label selectors it passes.
func KeyOf(pod *kubepod.Pod, presets []*preset.Preset, around preset.Surroundings) Key {
	type selection struct {
		uid        types.UID
		generation int64
		content    string
		selects    bool
	}
	// A sum does not depend on the order of presets or of a map.
	sum := pod.Digest + maphash.Comparable(seed, [3]string{
		pod.Annotations[v1.PresetsAnnotation], pod.Annotations[v1.ConflictsAnnotation], pod.Annotations[v1.NamespaceLabelsAnnotation],
	})
	for _, p := range presets {
		p = p.ForExisting(&pod.ObjectMeta, around)
		sum += maphash.Comparable(seed, selection{p.Object.GetUID(), p.Object.GetGeneration(), p.Hash, p.Selects(&pod.ObjectMeta, around)})
		for key := range p.Spec.Labels {
			sum += maphash.Comparable(seed, [2]string{key, pod.Labels[key]})
		}
		for _, from := range p.Spec.FromNamespace {
			if value, labelled := around.Namespace[from.Label]; labelled {
				sum += maphash.Comparable(seed, [3]string{from.Label, value, pod.Labels[from.ToLabel]})
			}
		}
		// The values of annotations are not kept, so only the pods of one controller are taken to agree on them.
		if p.SetsAnnotations() {
			sum += maphash.Comparable(seed, ptr.Deref(metav1.GetControllerOfNoCopy(pod), metav1.OwnerReference{UID: pod.UID}).UID)
		}
	}
	return Key(sum)
}
