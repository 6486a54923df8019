package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/diagnose"
	"github.com/podsteward/podsteward/internal/diagnose/logline"
	"github.com/podsteward/podsteward/internal/preset"
)

// A suspect is a preset that a troubled pod has, and the spec that the pod has without presets.
type suspect struct {
	*v1.Injection
	declared *corev1.PodSpec
	// proven means that another pod of the workload runs with the same content.
	proven bool
}

// imposes is brings for the settings that a preset gives to the pod and its own containers.
func (s suspect) imposes(a *app, r *Root) (field, what string) {
	for _, look := range []func(*app, *Root) (string, string){s.class, s.placement, s.image, s.security, s.names} {
		if field, what := look(a, r); field != "" {
			return field, what
		}
	}
	return "", ""
}

func (s suspect) class(a *app, _ *Root) (field, what string) {
	refused := func(kind, name string) bool {
		m := className.FindStringSubmatch(a.said())
		return m != nil && cmp.Or(m[1], m[3]) == kind && cmp.Or(m[2], m[4]) == name
	}
	unhandled := a.has(diagnose.SandboxFailed) && containsAny(a.said(), "no runtime for", "runtime handler", "runtimehandler", "runtimeclass") &&
		ptr.Equal(a.pod().Spec.RuntimeClassName, &s.RuntimeClassName)
	switch {
	case refused("PriorityClass", s.PriorityClassName) && s.declared.PriorityClassName != s.PriorityClassName:
		return "priorityClassName", "the PriorityClass " + s.PriorityClassName
	case (unhandled || refused("RuntimeClass", s.RuntimeClassName)) && !ptr.Equal(s.declared.RuntimeClassName, &s.RuntimeClassName):
		return "runtimeClassName", "the RuntimeClass " + s.RuntimeClassName
	}
	return "", ""
}

func (s suspect) placement(a *app, r *Root) (field, what string) {
	// requires reports whether a spec has a rule of the kind that the root blames, which the scheduler may not break.
	requires := func(affinity *corev1.Affinity, spread []corev1.TopologySpreadConstraint) bool {
		rules := ptr.Deref(affinity, corev1.Affinity{})
		switch r.Cause {
		case NodeAffinityUnmatched:
			return rules.NodeAffinity != nil && rules.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
		case AffinityUnsatisfiable:
			return rules.PodAffinity != nil && len(rules.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
		case AntiAffinityUnsatisfiable:
			return rules.PodAntiAffinity != nil && len(rules.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
		case SpreadUnsatisfiable:
			return slices.ContainsFunc(spread, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule })
		}
		return false
	}
	if !requires(s.Affinity, s.TopologySpreadConstraints) {
		return "", ""
	}
	// The template's own rule is the first suspect, unless some node is known to meet it.
	if requires(s.declared.Affinity, s.declared.TopologySpreadConstraints) && (r.Cause != NodeAffinityUnmatched || !s.fitsANode(a)) {
		return "", ""
	}
	field = map[Cause]string{
		NodeAffinityUnmatched: "affinity.nodeAffinity", AffinityUnsatisfiable: "affinity.podAffinity",
		AntiAffinityUnsatisfiable: "affinity.podAntiAffinity", SpreadUnsatisfiable: "topologySpreadConstraints",
	}[r.Cause]
	return field, strings.TrimPrefix(field, "affinity.")
}

func (s suspect) fitsANode(a *app) bool {
	required := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *s.declared})
	return slices.ContainsFunc(all[corev1.Node](a.w, ""), func(node *corev1.Node) bool { matches, _ := required.Match(node); return matches })
}

func (s suspect) declaredContainer(name string) corev1.Container {
	return find(slices.Concat(s.declared.InitContainers, s.declared.Containers), func(c corev1.Container) bool { return c.Name == name })
}

// image must tell a rewrite that leads nowhere from a slip in the app's own image, which fails just the same.
func (s suspect) image(a *app, _ *Root) (field, what string) {
	if s.proven || !a.has(diagnose.ImageNotFound, diagnose.ImagePullDenied, diagnose.RegistryUnreachable) {
		return "", ""
	}
	c := a.container()
	rule, rewritten := preset.RewriteBehind(c.Image, s.ImageRewrites)
	if !rewritten || s.declaredContainer(c.Name).Image == c.Image {
		return "", ""
	}
	// The workload's own pods are the best witnesses. A new one has only its neighbours.
	witnesses := a.siblings()
	if len(witnesses) == 0 {
		witnesses = a.space.running
	}
	if slices.ContainsFunc(witnesses, func(other *app) bool {
		return slices.ContainsFunc(other.containers(), func(c corev1.Container) bool {
			_, same := preset.RewriteBehind(c.Image, []v1.ImageRewrite{rule})
			return same
		})
	}) {
		return "", ""
	}
	return "imageRewrites[" + rule.From + "]", fmt.Sprintf("a rewrite of images from %s to %s", rule.From, rule.To)
}

func (s suspect) security(a *app, r *Root) (field, what string) {
	var names []string
	switch {
	case s.proven:
	case a.has(diagnose.SecurityContextRejected):
		names = []string{"runAsNonRoot"}
	case r.Cause == ReadOnlyFilesystem && strings.HasSuffix(r.Field, "readOnlyRootFilesystem"):
		names = []string{"readOnlyRootFilesystem"}
	case (r.Cause == PermissionDenied || r.Cause == VolumePermissionDenied) && r.Field == a.field("securityContext"):
		names = []string{"runAsUser", "capabilities.drop"}
	}
	settings := func(pod *corev1.PodSecurityContext, container *corev1.SecurityContext) map[string]string {
		return flatten(&corev1.PodSpec{SecurityContext: pod, Containers: []corev1.Container{{Name: "*", SecurityContext: container}}})
	}
	for _, name := range names {
		c := a.container()
		ofPod, ofContainer := "securityContext."+name, "containers[*].securityContext."+name
		wanted := settings(s.SecurityContext, s.ContainerSecurityContext)
		own, has := settings(s.declared.SecurityContext, s.declaredContainer(c.Name).SecurityContext), settings(a.pod().Spec.SecurityContext, c.SecurityContext)
		switch value := cmp.Or(has[ofContainer], has[ofPod]); value {
		case cmp.Or(own[ofContainer], own[ofPod]):
		case wanted[ofContainer]:
			return "containerSecurityContext." + name, name + ": " + value
		case wanted[ofPod]:
			return ofPod, name + ": " + value
		}
	}
	return "", ""
}

// names is for a failed call that nothing else explains.
func (s suspect) names(a *app, r *Root) (field, what string) {
	if s.proven || (s.DNSConfig == nil && len(s.HostAliases) == 0) || (!r.vague && r.Cause != AddressWrong) {
		return "", ""
	}
	call := a.failedWith(logline.Unresolved, logline.Refused, logline.TimedOut, logline.Unreachable)
	if call.Failure == nil {
		return "", ""
	}
	for _, to := range call.Addresses {
		leadsThere := func(alias corev1.HostAlias) bool {
			return alias.IP == to.Host || slices.Contains(alias.Hostnames, to.Host)
		}
		switch at := slices.IndexFunc(s.HostAliases, leadsThere); {
		case at >= 0 && !slices.ContainsFunc(s.declared.HostAliases, leadsThere):
			return "hostAliases", fmt.Sprintf("the address %s for %s", s.HostAliases[at].IP, some(s.HostAliases[at].Hostnames))
		case call.Kind == logline.Unresolved && s.DNSConfig != nil && s.declared.DNSConfig == nil && a.resolve(to).service != nil:
			return "dnsConfig", "a dnsConfig with which the name of a Service does not resolve"
		}
	}
	return "", ""
}

// siblings returns the pods of the same workload that are well.
func (a *app) siblings() []*app {
	return filter(a.space.running, func(other *app) bool { return other.object() == a.object() })
}
