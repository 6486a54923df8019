package preset

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// podDefaults checks what a preset says of how and where pods run.
func (c *checker) podDefaults(content *v1.Injection) {
	c.security(content)
	each(c, specPath.Child("topologySpreadConstraints"), content.TopologySpreadConstraints, spreadKey, c.spread)
	if content.Affinity != nil && content.Affinity.NodeAffinity != nil {
		c.nodeTerms(content.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, content.NodeSelector)
	}
	if content.PriorityClassName != "" {
		c.text(specPath.Child("priorityClassName"), content.PriorityClassName, validation.IsDNS1123Subdomain)
	}
	if content.RuntimeClassName != "" {
		c.text(specPath.Child("runtimeClassName"), content.RuntimeClassName, validation.IsDNS1123Subdomain)
	}
	if seconds := content.TerminationGracePeriodSeconds; seconds != nil && *seconds < 0 {
		c.add(field.Invalid(specPath.Child("terminationGracePeriodSeconds"), *seconds, "must not be negative"))
	}
	if content.DNSConfig != nil {
		c.dns(specPath.Child("dnsConfig"), content.DNSConfig)
	}
	c.hostAliases(content.HostAliases)
	c.imageRewrites(content.ImageRewrites)
	c.envAppend(content)
	c.fromNamespace(content)
	oneOf(c, specPath.Child("initContainerPosition"), content.InitContainerPosition, v1.InitContainersFirst, v1.InitContainersLast)
}

// security refuses the contradictions that the preset would bring to every pod.
func (c *checker) security(content *v1.Injection) {
	if content.SecurityContext == nil && content.ContainerSecurityContext == nil {
		return
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		SecurityContext: content.SecurityContext, HostUsers: new(false),
		Containers: []corev1.Container{{Name: "*", SecurityContext: content.ContainerSecurityContext}},
	}}
	sources := []string{"spec.containers[*].securityContext", "spec.containerSecurityContext"}
	for _, added := range addedContainers(content) {
		list := containerList(pod, added.init)
		*list, sources = append(*list, *added.Container), append(sources, added.field(), added.source.String())
	}
	inPreset, seen := strings.NewReplacer(sources...), sets.New[contradiction]()
	for _, pair := range contradictions(pod) {
		if !seen.Has(pair) {
			path := specPath.Child(strings.TrimPrefix(inPreset.Replace(pair[0]), "spec."))
			c.add(field.Forbidden(path, "no container can have both this and "+inPreset.Replace(pair[1])))
		}
		seen.Insert(pair)
	}
	if content.SecurityContext != nil {
		each(c, specPath.Child("securityContext", "sysctls"), content.SecurityContext.Sysctls, sysctlRule.key, func(*field.Path, corev1.Sysctl) {})
	}
}

func (c *checker) spread(path *field.Path, spread corev1.TopologySpreadConstraint) {
	c.text(path.Child("topologyKey"), spread.TopologyKey, validation.IsQualifiedName)
	if spread.MaxSkew < 1 {
		c.add(field.Invalid(path.Child("maxSkew"), spread.MaxSkew, "must be at least 1"))
	}
	if allowed := []corev1.UnsatisfiableConstraintAction{corev1.DoNotSchedule, corev1.ScheduleAnyway}; !slices.Contains(allowed, spread.WhenUnsatisfiable) {
		c.add(field.NotSupported(path.Child("whenUnsatisfiable"), spread.WhenUnsatisfiable, allowed))
	}
	c.selector(path.Child("labelSelector"), spread.LabelSelector)
}

func (c *checker) nodeTerms(required *corev1.NodeSelector, nodeSelector map[string]string) {
	if required == nil {
		return
	}
	path, terms := specPath.Child("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"), required.NodeSelectorTerms
	for i, term := range terms {
		if isEmptyTerm(term) {
			c.add(field.Required(path.Index(i).Child("matchExpressions"), "an empty term matches no node"))
		}
	}
	if len(terms) == 0 {
		c.add(field.Required(path, ""))
	} else if !anyNodeMeets(terms, nodeSelector) {
		c.add(field.Forbidden(path, "no node can meet one of these terms and the preset's nodeSelector"))
	}
}

func isIP(text string) []string {
	if _, err := netip.ParseAddr(text); err != nil {
		return []string{"must be an IP address"}
	}
	return nil
}

func (c *checker) dns(path *field.Path, config *corev1.PodDNSConfig) {
	each(c, path.Child("nameservers"), config.Nameservers, strings.Clone, func(path *field.Path, ip string) { c.text(path, ip, isIP) })
	if len(config.Nameservers) > maxNameservers {
		c.add(field.TooMany(path.Child("nameservers"), len(config.Nameservers), maxNameservers))
	}
	each(c, path.Child("options"), config.Options, dnsOptionRule.key, func(path *field.Path, option corev1.PodDNSConfigOption) {
		if option.Name == "" {
			c.add(field.Required(path.Child("name"), ""))
		}
	})
}

func (c *checker) hostAliases(aliases []corev1.HostAlias) {
	seen := sets.New[string]()
	for i, alias := range aliases {
		path := specPath.Child("hostAliases").Index(i)
		c.text(path.Child("ip"), alias.IP, isIP)
		if len(alias.Hostnames) == 0 {
			c.add(field.Required(path.Child("hostnames"), ""))
		}
		for j, name := range alias.Hostnames {
			c.text(path.Child("hostnames").Index(j), name, validation.IsDNS1123Subdomain)
			if seen.Has(hostKey(name, alias.IP)) {
				c.add(field.Duplicate(path.Child("hostnames").Index(j), name))
			}
			seen.Insert(hostKey(name, alias.IP))
		}
	}
}

// isRepository reports whether a prefix of image names could be a whole one.
func isRepository(prefix string) bool {
	return strings.Contains(prefix, "/") && !strings.HasSuffix(prefix, "/")
}

func isImagePrefix(prefix string) []string {
	if !isRepository(prefix) {
		prefix = strings.TrimSuffix(prefix, "/") + "/any/image"
	}
	if named, err := reference.ParseNamed(prefix); err != nil || !reference.IsNameOnly(named) {
		return []string{"must be the start of a full image name, with the registry and without a scheme, tag or digest; nginx is docker.io/library/nginx"}
	}
	return nil
}

func (c *checker) imageRewrites(rules []v1.ImageRewrite) {
	from := func(rule v1.ImageRewrite) string { return strings.TrimSuffix(rule.From, "/") }
	each(c, specPath.Child("imageRewrites"), rules, from, func(path *field.Path, rule v1.ImageRewrite) {
		c.text(path.Child("from"), rule.From, isImagePrefix)
		c.text(path.Child("to"), rule.To, isImagePrefix)
		if isRepository(rule.From) && !isRepository(rule.To) {
			c.add(field.Invalid(path.Child("to"), rule.To, "must name a repository, as from does; or end from with a slash"))
		}
		if slices.ContainsFunc(rules, func(other v1.ImageRewrite) bool { return strings.TrimSuffix(other.To, "/") == from(rule) }) {
			c.add(field.Invalid(path.Child("from"), rule.From, "images are rewritten to this, and never a second time"))
		}
	})
}

func (c *checker) envAppend(content *v1.Injection) {
	name := func(a v1.EnvAppend) string { return a.Name }
	each(c, specPath.Child("envAppend"), content.EnvAppend, name, func(path *field.Path, a v1.EnvAppend) {
		c.text(path.Child("name"), a.Name, validation.IsRelaxedEnvVarName)
		if a.Value == "" {
			c.add(field.Required(path.Child("value"), ""))
		}
		if slices.Contains(references(a.Value), a.Name) {
			c.add(field.Invalid(path.Child("value"), a.Value, "give only what is to be added; the existing value stays before it"))
		}
		if slices.ContainsFunc(content.Env, func(v corev1.EnvVar) bool { return v.Name == a.Name && v.ValueFrom != nil }) {
			c.add(field.Invalid(path.Child("name"), a.Name, "env sets it with valueFrom, which cannot be appended to"))
		}
	})
}

func (c *checker) fromNamespace(content *v1.Injection) {
	taken := sets.KeySet(content.Labels)
	for i, from := range content.FromNamespace {
		path := specPath.Child("fromNamespace").Index(i)
		c.text(path.Child("label"), from.Label, validation.IsQualifiedName)
		if from.ToLabel == "" {
			if from.ToEnv == "" {
				c.add(field.Required(path, "give toLabel, toEnv or both"))
			}
			continue
		}
		c.text(path.Child("toLabel"), from.ToLabel, validation.IsQualifiedName)
		c.unreserved(path.Child("toLabel"), from.ToLabel)
		if taken.Has(from.ToLabel) {
			c.add(field.Duplicate(path.Child("toLabel"), from.ToLabel))
		}
		taken.Insert(from.ToLabel)
	}
}

// adviseOnSelfReferences is for those who try to append as they would in a shell.
func adviseOnSelfReferences(env []corev1.EnvVar) (advice []string) {
	for _, v := range env {
		if slices.Contains(references(v.Value), v.Name) {
			advice = append(advice, fmt.Sprintf(
				"spec.env[%s] refers to itself, and $(%[1]s) stays as it is written unless envFrom sets it; to add to a container's value, use envAppend", v.Name))
		}
	}
	return advice
}
