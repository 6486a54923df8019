package dump

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a kind with the plural that its files are named for.
type Resource struct {
	schema.GroupVersionKind
	Name       string
	Namespaced bool
}

func namespaced(name, apiVersion, kind string) Resource {
	return Resource{schema.FromAPIVersionAndKind(apiVersion, kind), name, true}
}

func clusterScoped(name, apiVersion, kind string) Resource {
	return Resource{schema.FromAPIVersionAndKind(apiVersion, kind), name, false}
}

// Resources are Kubernetes' own kinds that a diagnosis reads.
var Resources = []Resource{
	clusterScoped("namespaces", "v1", "Namespace"),
	clusterScoped("nodes", "v1", "Node"),
	clusterScoped("persistentvolumes", "v1", "PersistentVolume"),
	clusterScoped("storageclasses", "storage.k8s.io/v1", "StorageClass"),
	clusterScoped("volumeattachments", "storage.k8s.io/v1", "VolumeAttachment"),
	clusterScoped("mutatingwebhookconfigurations", "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
	clusterScoped("validatingwebhookconfigurations", "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
	clusterScoped("apiservices", "apiregistration.k8s.io/v1", "APIService"),
	clusterScoped("ingressclasses", "networking.k8s.io/v1", "IngressClass"),
	clusterScoped("priorityclasses", "scheduling.k8s.io/v1", "PriorityClass"),
	clusterScoped("runtimeclasses", "node.k8s.io/v1", "RuntimeClass"),
	clusterScoped("clusterrolebindings", "rbac.authorization.k8s.io/v1", "ClusterRoleBinding"),
	namespaced("rolebindings", "rbac.authorization.k8s.io/v1", "RoleBinding"),
	namespaced("pods", "v1", "Pod"),
	namespaced("events", "v1", "Event"),
	namespaced("services", "v1", "Service"),
	namespaced("endpoints", "v1", "Endpoints"),
	namespaced("endpointslices", "discovery.k8s.io/v1", "EndpointSlice"),
	namespaced("networkpolicies", "networking.k8s.io/v1", "NetworkPolicy"),
	namespaced("ingresses", "networking.k8s.io/v1", "Ingress"),
	namespaced("persistentvolumeclaims", "v1", "PersistentVolumeClaim"),
	namespaced("resourcequotas", "v1", "ResourceQuota"),
	namespaced("limitranges", "v1", "LimitRange"),
	namespaced("serviceaccounts", "v1", "ServiceAccount"),
	namespaced("configmaps", "v1", "ConfigMap"),
	namespaced("secrets", "v1", "Secret"),
	namespaced("replicationcontrollers", "v1", "ReplicationController"),
	namespaced("deployments", "apps/v1", "Deployment"),
	namespaced("replicasets", "apps/v1", "ReplicaSet"),
	namespaced("statefulsets", "apps/v1", "StatefulSet"),
	namespaced("daemonsets", "apps/v1", "DaemonSet"),
	namespaced("controllerrevisions", "apps/v1", "ControllerRevision"),
	namespaced("jobs", "batch/v1", "Job"),
	namespaced("cronjobs", "batch/v1", "CronJob"),
	namespaced("horizontalpodautoscalers", "autoscaling/v2", "HorizontalPodAutoscaler"),
	namespaced("poddisruptionbudgets", "policy/v1", "PodDisruptionBudget"),
	namespaced("leases", "coordination.k8s.io/v1", "Lease"),
}

// knownResources also has what support bundles save without a kind, and podsteward dump does not save.
var knownResources = append(slices.Clip(Resources), clusterScoped("customresourcedefinitions", "apiextensions.k8s.io/v1", "CustomResourceDefinition"))

// bundleNames are what support bundles call some of them.
var bundleNames = map[string]string{
	"pvcs": "persistentvolumeclaims", "pvs": "persistentvolumes", "ingress": "ingresses",
	"network-policy": "networkpolicies", "resource-quota": "resourcequotas",
}

// resourceNamed returns the zero value for a name that it does not know.
func resourceNamed(name string) Resource {
	name = cmp.Or(bundleNames[name], strings.ReplaceAll(name, "-", ""))
	return findResource(func(r Resource) bool { return r.Name == name })
}

func findResource(matches func(Resource) bool) Resource {
	if i := slices.IndexFunc(knownResources, matches); i >= 0 {
		return knownResources[i]
	}
	return Resource{}
}
