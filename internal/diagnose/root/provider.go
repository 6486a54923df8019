package root

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podsteward/podsteward/internal/diagnose/triage"
	"github.com/podsteward/podsteward/internal/kube/placement"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// provider returns the root of a part of the platform that fails: a workload with one of the words in its name. With a
// node, only pods on that node count. It returns nil if all such workloads are well, or none is found.
func (w *world) provider(node string, words ...string) *Root {
	named := func(o Object) bool { return fit(o, words) > 0 }
	namespaces := w.platformNamespaces(words)
	for _, namespace := range namespaces {
		for _, a := range w.in(namespace).troubled {
			here := node == "" || slices.ContainsFunc(a.troubles, func(t *triage.Trouble) bool { return t.Node == node || t.Node == "" })
			if !here || !a.failing() || !named(a.object()) || a.object().Kind == workload.Job.Kind {
				continue
			}
			if r := blame(a).atMost(Likely); r != nil {
				return r.playing(ComponentDown)
			}
		}
	}
	for _, namespace := range namespaces {
		if t := find(w.templates(namespace), func(t *template) bool { return t.idle && named(t.Object) }); t != nil && node == "" {
			return scaledToZero(t)
		}
	}
	return nil
}

// fit counts the words that a workload has in its name. Among users' apps, a name must also say that it is a part of
// the platform: a shop's Deployment store does not provide secrets-store.csi.k8s.io.
func fit(o Object, words []string) int {
	has := func(word string) bool { return strings.Contains("-"+o.Name+"-", "-"+word+"-") }
	parts := []string{"controller", "operator", "manager", "csi", "driver", "plugin", "provisioner", "scheduler", "autoscaler", "webhook", "cainjector"}
	found := filter(words, has)
	ownName := len(found) > 1 || slices.ContainsFunc(found, func(word string) bool { return len(word) > len("metrics") })
	if ownName || slices.Contains(found, o.Namespace) || isSystem(o.Namespace) || o.Kind == workload.DaemonSet.Kind || slices.ContainsFunc(parts, has) {
		return len(found)
	}
	return 0
}

func isSystem(namespace string) bool {
	return containsAny(namespace, "system", "kube-", "operator", "openshift-", "controller")
}

// platformNamespaces returns where the parts of a platform are kept by custom. Reading each costs a few requests.
func (w *world) platformNamespaces(words []string) []string {
	const most = 12
	names := w.source.Namespaces()
	found := distinct(slices.Concat(
		[]string{metav1.NamespaceSystem},
		filter(names, func(name string) bool { return containsAny(name, words...) }),
		filter(names, func(name string) bool { return isSystem(name) || containsAny(name, "infra", "platform", "storage") }),
	))
	found = found[:min(len(found), most)]
	// What is known to be stuck costs nothing more.
	for _, t := range w.Stuck {
		if containsAny(t.Owner, words...) {
			found = append(found, t.Namespace)
		}
	}
	return distinct(found)
}

// declared returns the workload of the platform that has most of the words in its name, well or not, or nil.
func (w *world) declared(kind string, words ...string) (best *template) {
	most := 0
	for _, namespace := range w.platformNamespaces(words) {
		for _, t := range w.templates(namespace) {
			if n := fit(t.Object, words); t.Kind == kind && n > most {
				best, most = t, n
			}
		}
	}
	return best
}

// keptOff says why a DaemonSet has no pod on a node, or returns "".
func (w *world) keptOff(daemon *template, nodeName string) string {
	node, _ := get[corev1.Node](w, "", nodeName)
	if node == nil {
		return ""
	}
	pod := &corev1.Pod{Spec: daemon.pod.Spec}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !matches {
		terms, _ := describeTerms(nodeTerms(pod))
		return fmt.Sprintf("%s selects other nodes than %s: %s %s", daemon.phrase(), nodeName, labels.Set(pod.Spec.NodeSelector), terms)
	}
	// Its controller adds the tolerations for Kubernetes' own taints.
	if taint := find(placement.Barriers(pod, node), func(t corev1.Taint) bool { return !strings.HasPrefix(t.Key, "node.kubernetes.io/") }); taint.Key != "" {
		return fmt.Sprintf("%s does not tolerate the taint %s of node %s", daemon.phrase(), taint.ToString(), nodeName)
	}
	return ""
}
