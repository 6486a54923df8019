package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podsteward/podsteward/internal/kube/text"
)

// facts has what advice may name: the real objects, from the pod's spec and from the message.
type facts struct {
	pod                       *corev1.Pod
	owner, container, message string
	// imageVolume is set if the image in question is a volume's, and not the container's own.
	imageVolume *corev1.Volume
}

func (f facts) fill(advice string) string { return os.Expand(advice, f.get) }

var (
	quotedVolume   = regexp.MustCompile(`(?i)volume(?:Mount)? \\?"(?:kubernetes.io/[^/]+/[0-9a-f-]{36}-)?([\w.-]+)`)
	unmounted      = regexp.MustCompile(`unmounted volumes=\[([\w. -]*)\]`)
	missingObject  = regexp.MustCompile(`(?i)(?:secret|configmap)s? \\*"([\w.-]+)\\*" not found`)
	otherNamespace = regexp.MustCompile(`(?i)(?:in (?:the )?namespace \\?"?([a-z0-9-]+)|secret[ (]([a-z0-9-]+)/)`)
	missingKey     = regexp.MustCompile(`(?i)(?:find key |(?:config|secret) key: )([\w.-]+)`)
	keyHolder      = regexp.MustCompile(`in ((?:ConfigMap|Secret) [\w./-]+)`)
	quotedClaim    = regexp.MustCompile(`(?i)persistentvolumeclaims?(?: is not bound:)? "([\w.-]+)"`)
	executable     = regexp.MustCompile("(?:exec: \\\\*\"|executable file `|exec )(/?[\\w./-]+)")
	quotaName      = regexp.MustCompile(`quota: ([\w.-]*\w)`)
	webhookName    = regexp.MustCompile(`(?:webhook|ValidatingAdmissionPolicy) ["']([\w.-]+)`)
	accountName    = regexp.MustCompile(`(?i)service ?account "?(?:[\w-]+/)?([\w.-]+)`)
)

func (f facts) get(name string) string {
	spec := f.spec()
	switch name {
	case "namespace":
		return text.Word(cmp.Or(f.pod.Namespace, corev1.NamespaceDefault))
	case "pod":
		return text.Word(f.pod.Name)
	case "container":
		return text.Word(f.container)
	case "node":
		return text.Word(cmp.Or(f.pod.Spec.NodeName, "NODE"))
	case "workload":
		return cmp.Or(f.owner, "pod "+f.pod.Name)
	case "image":
		return cmp.Or(f.image(), "its image")
	case "imageUser":
		if f.imageVolume != nil {
			return "volume " + text.Word(f.imageVolume.Name)
		}
		return "container " + text.Word(f.container)
	case "registry":
		return registryOf(f.image())
	case "command":
		return cmp.Or(f.find(executable), strings.Join(spec.Command[:min(1, len(spec.Command))], ""), "the command")
	case "memoryLimit":
		if limit, ok := spec.Resources.Limits[corev1.ResourceMemory]; ok {
			return "now " + limit.String()
		}
		return "it has none, so the node itself may have run out"
	case "pullSecrets":
		return list(f.pod.Spec.ImagePullSecrets, func(r corev1.LocalObjectReference) string { return r.Name }, "it has none")
	case "requests":
		return f.requests()
	case "hostPorts":
		return f.hostPorts()
	case "placement":
		return f.placement()
	case "taints":
		return f.taints(reserving)
	case "controllerTaints":
		return f.taints(temporary)
	case "resourceClaims":
		return list(f.pod.Spec.ResourceClaims, describeResourceClaim, "its resource claims")
	case "holder":
		return text.Word(cmp.Or(f.find(volumeHolder), "NAME"))
	case "claims":
		return cmp.Or(f.find(quotedClaim), list(claimsOf(f.pod), func(name string) string { return name }, "the pod's claims"))
	case "volume":
		return cmp.Or(f.find(quotedVolume), f.find(unmounted), "in the message")
	case "object":
		return cmp.Or(f.find(otherNamespace), f.get("namespace")) + "/" + cmp.Or(f.find(missingObject), "NAME")
	case "reference":
		return f.reference()
	case "key":
		return cmp.Or(f.find(missingKey), "that the pod asks for")
	case "keyHolder":
		return cmp.Or(f.find(keyHolder), f.volumeSource(), "the ConfigMap or Secret")
	case "quota":
		return cmp.Or(f.find(quotaName), "NAME")
	case "webhook":
		return cmp.Or(f.find(webhookName), "in the message")
	case "account":
		return cmp.Or(f.find(accountName), "NAME")
	}
	return ""
}

// find returns the first group that matched.
func (f facts) find(pattern *regexp.Regexp) string {
	if match := pattern.FindStringSubmatch(f.message); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

func list[T any](items []T, name func(T) string, otherwise string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return cmp.Or(strings.Join(slices.Compact(names), ", "), otherwise)
}

func (f facts) spec() corev1.Container { return specOf(f.pod, f.container) }

func (f facts) image() string {
	if f.imageVolume != nil {
		return f.imageVolume.Image.Reference
	}
	return f.spec().Image
}

func containersOf(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
}

func specOf(pod *corev1.Pod, container string) corev1.Container {
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if containers[i].Name == container {
				return containers[i]
			}
		}
	}
	return corev1.Container{}
}

func registryOf(image string) string {
	if host, _, ok := strings.Cut(image, "/"); ok && (strings.ContainsAny(host, ".:") || host == "localhost") {
		return host
	}
	return "Docker Hub"
}

func claimsOf(pod *corev1.Pod) []string {
	var claims []string
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			claims = append(claims, pod.Name+"-"+volume.Name)
		}
	}
	return claims
}

// requests gives the scheduler's own sums, for the resources that the message calls insufficient.
func (f facts) requests() string {
	total := resourcehelper.PodRequests(f.pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(total, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return !strings.Contains(f.message, " "+string(name))
	})
	return list(slices.Sorted(maps.Keys(total)), func(name corev1.ResourceName) string {
		quantity := total[name]
		return fmt.Sprintf("%s=%s", name, &quantity)
	}, "see the message")
}

func (f facts) hostPorts() string {
	var ports []corev1.ContainerPort
	for _, c := range containersOf(f.pod) {
		ports = append(ports, c.Ports...)
	}
	ports = slices.DeleteFunc(ports, func(p corev1.ContainerPort) bool { return p.HostPort == 0 })
	return list(ports, func(p corev1.ContainerPort) string { return fmt.Sprint(p.HostPort) }, "of the pod")
}

func (f facts) placement() string {
	var parts []string
	if len(f.pod.Spec.NodeSelector) > 0 {
		parts = append(parts, labels.Set(f.pod.Spec.NodeSelector).String())
	}
	for _, term := range nodeTerms(f.pod) {
		for _, e := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			part := e.Key + " " + string(e.Operator)
			if len(e.Values) > 0 {
				part += fmt.Sprint(" ", e.Values)
			}
			parts = append(parts, part)
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "what the pod selects")
}

func nodeTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

// reference says where the pod refers to the object or key that the message misses.
func (f facts) reference() string {
	if volume := f.find(quotedVolume); volume != "" {
		return "volume " + volume
	}
	object, key, spec := f.find(missingObject), f.find(missingKey), f.spec()
	for _, v := range spec.Env {
		if from := v.ValueFrom; from != nil {
			secret, config := from.SecretKeyRef, from.ConfigMapKeyRef
			if (secret != nil && (secret.Name == object || secret.Key == key)) || (config != nil && (config.Name == object || config.Key == key)) {
				return "variable " + v.Name + " of container " + f.container
			}
		}
	}
	if len(spec.EnvFrom) > 0 {
		return "envFrom of container " + f.container
	}
	return "the reference to it in " + f.get("workload")
}

func (f facts) volumeSource() string {
	name := f.find(quotedVolume)
	for _, volume := range f.pod.Spec.Volumes {
		switch {
		case volume.Name != name:
		case volume.ConfigMap != nil:
			return "ConfigMap " + f.get("namespace") + "/" + volume.ConfigMap.Name
		case volume.Secret != nil:
			return "Secret " + f.get("namespace") + "/" + volume.Secret.SecretName
		}
	}
	return ""
}
