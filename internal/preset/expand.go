package preset

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/binding"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

func (p *Preset) proxyName() string {
	return cloudsql.ContainerName(p.Object.GetNamespace(), p.Object.GetName())
}

// expand returns a copy of what the preset injects, with cloudSQL and bindings turned into plain content.
func (p *Preset) expand(ports cloudsql.Ports) *v1.Injection {
	content := p.Spec.Injection.DeepCopy()
	if content.CloudSQL != nil {
		cloudsql.Expand(content.CloudSQL, p.proxyName(), ports, content)
	}
	for _, b := range content.Bindings {
		binding.Expand(b, content)
	}
	return content
}

// allocatePorts chooses the proxy's ports around the pod's, and around those that any selected preset is going to need.
// It is a conflict if a port that the user chose is in use.
func (m *merger) allocatePorts() cloudsql.Ports {
	spec := m.preset.Spec.CloudSQL
	if !cloudsql.Generated(spec) {
		return cloudsql.Ports{}
	}
	proxy, exists := findContainer(m.draft, m.preset.proxyName())
	explicit := cloudsql.Explicit(spec).All()
	taken := sets.New[int32]()
	for c := range allContainers(m.draft) {
		if c.Container == proxy.Container {
			continue
		}
		for _, port := range cloudsql.UsedBy(c.Container) {
			taken.Insert(port)
			if slices.Contains(explicit, port) && (!exists || !m.stamped) {
				m.blockOnPort(c, fmt.Sprint(port))
			}
		}
	}
	for _, other := range m.pass.presets {
		taken.Insert(cloudsql.Explicit(other.Spec.CloudSQL).All()...)
		for _, added := range addedContainers(&other.Spec.Injection) {
			taken.Insert(cloudsql.UsedBy(added.Container)...)
		}
	}
	return cloudsql.Allocate(spec, proxy.Container, taken)
}

// announceProxy adds the proxy to the variable that lists all the pod's proxies. Every preset adds to the one value.
func (m *merger) announceProxy(c container) {
	if !cloudsql.Generated(m.content.CloudSQL) {
		return
	}
	url := cloudsql.QuitURL(m.ports)
	i := slices.IndexFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == cloudsql.QuitVariable })
	if i < 0 {
		c.Env = append(c.Env, corev1.EnvVar{Name: cloudsql.QuitVariable, Value: url})
		m.writtenEnv = append(m.writtenEnv, entryField(c.field()+".env", cloudsql.QuitVariable))
	} else if urls := strings.Fields(c.Env[i].Value); c.Env[i].ValueFrom == nil && !slices.Contains(urls, url) {
		c.Env[i].Value = strings.Join(append(urls, url), " ")
	}
}

// bind mounts the bindings under the container's own root, or gives it one.
func (m *merger) bind(c container) {
	if len(m.content.Bindings) == 0 {
		return
	}
	root := binding.Root(c.Env)
	m.mergeEnv(c, []corev1.EnvVar{root})
	if mounts, known := binding.Mounts(m.content.Bindings, root); known {
		mergeList(m, c.field()+".volumeMounts", &c.VolumeMounts, mounts, mountRule)
	} else if !m.quiet {
		field := entryField(c.field()+".env", root.Name)
		m.block(Conflict{With: m.pass.claims[field], Field: field})
	}
}
