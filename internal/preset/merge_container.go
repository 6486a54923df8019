package preset

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/podsteward/podsteward/api/v1"
)

var (
	envRule = listRule[corev1.EnvVar]{
		key:          func(v corev1.EnvVar) string { return v.Name },
		withDefaults: envWithDefaults,
	}
	// The last source wins where keys overlap, so ours go first.
	envFromRule = listRule[corev1.EnvFromSource]{key: envFromKey, withDefaults: envFromWithDefaults, atFront: true}
	// One volume may be mounted at several paths, so the name is no part of the key.
	mountRule = listRule[corev1.VolumeMount]{key: mountKey, withDefaults: mountWithDefaults, filledIn: isTokenMount}
)

func envFromKey(source corev1.EnvFromSource) string {
	var parts []string
	if source.ConfigMapRef != nil {
		parts = append(parts, "configMap/"+source.ConfigMapRef.Name)
	}
	if source.SecretRef != nil {
		parts = append(parts, "secret/"+source.SecretRef.Name)
	}
	if source.Prefix != "" {
		parts = append(parts, "prefix="+source.Prefix)
	}
	return strings.Join(parts, ",")
}

func mountKey(mount corev1.VolumeMount) string { return path.Join("/", mount.MountPath) }

// targets reports whether the content is for a container of this name.
func targets(content *v1.Injection, name string) bool {
	return len(content.Containers) == 0 || slices.Contains(content.Containers, name)
}

// configure merges what a preset gives to each container.
func (m *merger) configure(c container) {
	field := c.field()
	m.mergeEnv(c, m.content.Env)
	m.announceProxy(c)
	mergeList(m, field+".envFrom", &c.EnvFrom, m.content.EnvFrom, envFromRule)
	mergeList(m, field+".volumeMounts", &c.VolumeMounts, m.content.VolumeMounts, mountRule)
	m.bind(c)
	// Resources for the whole pod bound the sum of its containers', which defaults could exceed.
	if m.content.Resources != nil && m.draft.Spec.Resources == nil {
		wrote := defaultResources(&c.Resources, m.content.Resources)
		m.wrote = m.wrote || wrote
	}
}

func (m *merger) mergeEnv(c container, env []corev1.EnvVar) {
	for _, want := range env {
		if want.ValueFrom != nil {
			// An earlier preset appends to the value.
			if value := c.variableField(want.Name) + ".value"; m.pass.claims[value] != "" {
				m.yieldTo(value)
				continue
			}
		}
		m.writtenEnv = append(m.writtenEnv, mergeList(m, c.field()+".env", &c.Env, []corev1.EnvVar{m.pass.asAppended(c, want)}, envRule)...)
	}
}

// defaultResources never makes a request exceed its limit.
func defaultResources(have *corev1.ResourceRequirements, defaults *v1.DefaultResources) (wrote bool) {
	set := func(list *corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) {
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name], wrote = amount, true
	}
	for name, request := range defaults.Requests {
		_, requested := have.Requests[name]
		// With a limit alone, the API server makes that the request.
		if _, limited := have.Limits[name]; !requested && !limited {
			set(&have.Requests, name, request)
		}
	}
	for name, limit := range defaults.Limits {
		request := have.Requests[name]
		if _, limited := have.Limits[name]; !limited && limit.Cmp(request) >= 0 {
			set(&have.Limits, name, limit)
		}
	}
	return wrote
}

// meshProxies look like the pod's own containers, but rely on their image's entrypoint.
var meshProxies = []string{"istio-proxy", "linkerd-proxy"}

func (m *merger) defaultCommand(c container) {
	if named := len(m.content.Containers) > 0; !named && (c.init || slices.Contains(meshProxies, c.Name)) {
		return
	}
	if len(c.Command) == 0 && len(m.content.Command) > 0 {
		c.Command, m.wrote = m.content.Command, true
	}
	if len(c.Args) == 0 && len(m.content.Args) > 0 {
		c.Args, m.wrote = m.content.Args, true
	}
}
