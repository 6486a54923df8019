package preset

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// seldom leaves most fields unset, or hardly any preset would escape a conflict.
func seldom[T any](t *rapid.T, from ...T) T {
	return pick(t, append(make([]T, 2*len(from)), from...)...)
}

func someSecurity(t *rapid.T) *corev1.SecurityContext {
	return seldom(t,
		&corev1.SecurityContext{RunAsUser: new(int64(0))}, &corev1.SecurityContext{RunAsUser: new(int64(1)), Privileged: new(true)},
		&corev1.SecurityContext{RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false)},
		&corev1.SecurityContext{Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}})
}

func someNodeTerm(t *rapid.T, key string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{pick(t, "1", "2")}}}}
}

func drawPodDefaults(t *rapid.T, spec *corev1.PodSpec) {
	selector := pick(t, nil, &metav1.LabelSelector{MatchLabels: map[string]string{"a": "1"}})
	spec.SecurityContext = seldom(t,
		&corev1.PodSecurityContext{RunAsNonRoot: new(true)}, &corev1.PodSecurityContext{RunAsUser: new(pick[int64](t, 0, 2)), SupplementalGroups: []int64{1}})
	spec.TopologySpreadConstraints = seldom(t, []corev1.TopologySpreadConstraint{
		{TopologyKey: "zone", WhenUnsatisfiable: corev1.ScheduleAnyway, MaxSkew: pick[int32](t, 1, 2), LabelSelector: selector},
	})
	spec.Affinity = seldom(t,
		&corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: append(some(t, 1, []string{"b", "zone"}, func(key string) corev1.NodeSelectorTerm { return someNodeTerm(t, key) }), someNodeTerm(t, "arch")),
		}}},
		&corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: "host", LabelSelector: selector}},
		}})
	spec.PriorityClassName, spec.RuntimeClassName = seldom(t, "a", "b"), seldom(t, new("a"), new("b"))
	spec.DNSConfig = seldom(t, &corev1.PodDNSConfig{
		Nameservers: []string{pick(t, "10.0.0.1", "10.0.0.2"), pick(t, "10.0.0.3", "10.0.0.4")}, Options: []corev1.PodDNSConfigOption{{Name: "ndots", Value: new(pick(t, "1", "2"))}},
	})
	spec.HostAliases = seldom(t, []corev1.HostAlias{{IP: pick(t, "10.0.0.1", "10.0.0.2"), Hostnames: pick(t, []string{"a"}, []string{"b", "a"})}})
	spec.TerminationGracePeriodSeconds = seldom(t, new(int64(30)), new(int64(5)))
}

func drawDefaults(t *rapid.T, in *v1.Injection) {
	var spec corev1.PodSpec
	drawPodDefaults(t, &spec)
	in.SecurityContext, in.ContainerSecurityContext = spec.SecurityContext, someSecurity(t)
	// A preset that contradicts itself is refused.
	var c checker
	c.security(in)
	if len(c.errs) > 0 {
		in.SecurityContext = nil
	}
	in.TopologySpreadConstraints, in.Affinity, in.DNSConfig, in.HostAliases = spec.TopologySpreadConstraints, spec.Affinity, spec.DNSConfig, spec.HostAliases
	in.PriorityClassName, in.RuntimeClassName, in.TerminationGracePeriodSeconds = spec.PriorityClassName, seldom(t, "a", "b"), spec.TerminationGracePeriodSeconds
	in.InitContainerPosition = pick(t, v1.InitContainersLast, v1.InitContainersFirst)
	in.ImageRewrites = seldom(t,
		[]v1.ImageRewrite{{From: "docker.io/", To: pick(t, "a.example.com/", "docker.io/copy/")}},
		[]v1.ImageRewrite{{From: "a.example.com/", To: pick(t, "b.example.com/", "docker.io/")}})
	in.EnvAppend = seldom(t, []v1.EnvAppend{{Name: pick(t, "A", "B"), Value: pick(t, "+x", "+y"), Separator: pick(t, "", ":")}})
	in.FromNamespace = seldom(t, []v1.NamespaceLabel{{Label: pick(t, "tier", corev1.LabelMetadataName), ToLabel: "copied", ToEnv: "COPIED"}})
}

// withoutRewrites undoes the changes to a pod's own values that are no conflict.
func withoutRewrites(t *rapid.T, before, after *corev1.Pod) *corev1.Pod {
	after = after.DeepCopy()
	if grace := before.Spec.TerminationGracePeriodSeconds; grace != nil && *grace == corev1.DefaultTerminationGracePeriodSeconds {
		after.Spec.TerminationGracePeriodSeconds = grace
	}
	for own := range allContainers(before) {
		c, _ := findContainer(after, own.Name)
		require.Contains(t, []string{own.Image, "a.example.com/library/" + own.Image, "docker.io/copy/library/" + own.Image}, c.Image, "rewritten twice")
		c.Image = own.Image
		for i, v := range c.Env {
			if at := strings.Index(v.Value, "+"); at > 0 && slices.Contains([]string{"A", "B"}, v.Name) {
				c.Env[i].Value = v.Value[:at-1]
			}
		}
	}
	return after
}
