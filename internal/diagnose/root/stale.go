package root

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// staleRevision is for a StatefulSet that has been corrected, and will not replace a pod that is not ready.
func staleRevision(a *app) *Root {
	if a.controller(workload.StatefulSet) == "" || a.example() == nil || a.example().DeletionTimestamp != nil || a.has(diagnose.NodeNotReady) {
		return nil
	}
	set, _ := get[appsv1.StatefulSet](a.w, a.namespace, a.controller(workload.StatefulSet))
	own := a.labels()[appsv1.ControllerRevisionHashLabelKey]
	if set == nil || own == "" || set.Status.UpdateRevision == "" || own == set.Status.UpdateRevision {
		return nil
	}
	pod := a.pod()
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil && ordinal < int(ptr.Deref(update.Partition, 0)) {
		// It would come back at the same revision.
		return nil
	}
	corrected := a.corrected(&set.Spec.Template.Spec)
	if corrected == "" {
		return nil
	}
	return &Root{
		Cause: StaleRevision, On: a.object(), Certainty: Likely, Evidence: []string{a.symptom(), corrected},
		Message: fmt.Sprintf("pod %s is still at revision %s, and StatefulSet %s, now at %s, does not replace a pod that is not ready", pod.Name, own, set.Name, set.Status.UpdateRevision),
		Fix:     "delete the pod, which keeps its claims: kubectl delete " + core("Pod", a.namespace, pod.Name).arguments(),
	}
}

// corrected says how a template differs from the app's pod in what fails. It returns "" if a new pod would fail in the same way.
func (a *app) corrected(spec *corev1.PodSpec) string {
	var bears []string
	switch {
	case a.has(diagnose.ImageNotFound, diagnose.InvalidImageName, diagnose.RegistryUnreachable, diagnose.WrongArchitecture):
		bears = []string{"].image"}
	case a.has(diagnose.ImagePullDenied):
		bears = []string{"].image", "imagepullsecrets"}
	case a.has(diagnose.MissingSecret, diagnose.MissingConfigMap, diagnose.MissingKey):
		bears = []string{"secret", "configmap"}
	case a.unscheduled():
		bears = []string{"resources.requests", "nodeselector", "affinity", "topologyspread", "schedulername", "hostport"}
		if a.has(diagnose.UntoleratedTaint) {
			bears = append(bears, "tolerations")
		}
	case a.ran(), a.has(diagnose.OutOfMemory, diagnose.CommandNotFound, diagnose.SecurityContextRejected):
		bears = []string{"containers[" + a.container().Name + "]", "securitycontext"}
	}
	has, wants := flatten(&a.pod().Spec), flatten(spec)
	// Admission adds to a pod, so what only the pod has counts only if its stored revision has it too, or it is what fails.
	own := a.storedRevision()
	for _, field := range sets.List(sets.KeySet(has).Union(sets.KeySet(wants))) {
		named := has[field] != "" && mentions(a.said(), has[field])
		differs := has[field] != wants[field] && (wants[field] != "" || own[field] != "" || named)
		if a.has(diagnose.MissingSecret, diagnose.MissingConfigMap, diagnose.MissingKey) {
			differs = differs && named && !slices.Contains(slices.Collect(maps.Values(wants)), has[field])
		}
		if differs && containsAny(field, bears...) && !strings.Contains(field, "volumeMounts") {
			return "from the pod to the template, " + difference{field, has[field], wants[field]}.String()
		}
	}
	return ""
}

// storedRevision returns the template from which the app's pod was made, flattened, or nil.
func (a *app) storedRevision() map[string]string {
	stored, _ := get[appsv1.ControllerRevision](a.w, a.namespace, a.labels()[appsv1.ControllerRevisionHashLabelKey])
	if stored == nil {
		return nil
	}
	return flatten(&workload.TemplateIn(stored).Spec)
}

// pausedRollout is for a Deployment that has been corrected, and is paused.
func pausedRollout(a *app) *Root {
	if a.controller(workload.Deployment) == "" || a.example() == nil {
		return nil
	}
	d, _ := get[appsv1.Deployment](a.w, a.namespace, a.controller(workload.Deployment))
	if d == nil || !d.Spec.Paused {
		return nil
	}
	corrected := a.corrected(&d.Spec.Template.Spec)
	if corrected == "" {
		return nil
	}
	return &Root{
		Cause: StaleRevision, On: a.object(), Field: "spec.paused", Certainty: Likely, Evidence: []string{a.symptom(), corrected},
		Message: fmt.Sprintf("the template of Deployment %s has been changed in what fails, but its rollout is paused", d.Name),
		Fix:     "find out who paused it; then kubectl rollout resume " + Object{Kind: workload.Deployment.Kind, Namespace: d.Namespace, Name: d.Name}.arguments(),
	}
}
