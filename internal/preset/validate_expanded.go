package preset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/binding"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

var (
	cloudSQLPath = specPath.Child("cloudSQL")
	bindingsPath = specPath.Child("bindings")
)

// shorthands checks cloudSQL and bindings, and that no two parts of the preset set one variable.
func (c *checker) shorthands(content *v1.Injection) {
	variables := sets.New[string]()
	for _, v := range content.Env {
		variables.Insert(v.Name)
	}
	variable := func(path *field.Path, name string) {
		c.text(path, name, validation.IsRelaxedEnvVarName)
		if variables.Has(name) || name == cloudsql.QuitVariable || name == binding.RootVariable {
			c.add(field.Duplicate(path, name))
		}
		variables.Insert(name)
	}

	if spec := content.CloudSQL; spec != nil {
		c.add(cloudsql.Validate(spec, cloudSQLPath)...)
		if variables.Has(cloudsql.QuitVariable) {
			c.add(field.Forbidden(specPath.Child("env").Key(cloudsql.QuitVariable), "cloudSQL sets it"))
		}
		for i, instance := range spec.Instances {
			for _, v := range [][2]string{
				{"hostEnvName", instance.HostEnvName}, {"portEnvName", instance.PortEnvName}, {"unixSocketPathEnvName", instance.UnixSocketPathEnvName},
			} {
				if v[1] != "" {
					variable(cloudSQLPath.Child("instances").Index(i).Child(v[0]), v[1])
				}
			}
		}
	}
	for i, from := range content.FromNamespace {
		if from.ToEnv != "" {
			variable(specPath.Child("fromNamespace").Index(i).Child("toEnv"), from.ToEnv)
		}
	}
	each(c, bindingsPath, content.Bindings, func(b v1.Binding) string { return b.Name }, func(path *field.Path, b v1.Binding) {
		c.add(binding.Validate(b, path)...)
		for i, v := range b.Env {
			variable(path.Child("env").Index(i).Child("name"), v.Name)
		}
	})
}

// expanded checks what the shorthands of an otherwise valid preset generate, against the rest of it.
func (c *checker) expanded(p *Preset) {
	written, content := &p.Spec.Injection, p.content
	mounts := slices.Clone(content.VolumeMounts[len(written.VolumeMounts):])
	if len(content.Bindings) > 0 {
		root := binding.Root(content.Env)
		bound, known := binding.Mounts(content.Bindings, root)
		if !known {
			c.add(field.Invalid(specPath.Child("env").Key(root.Name), root.Value, "bindings need a plain absolute path here"))
		}
		mounts = append(mounts, bound...)
	}
	for i, mount := range written.VolumeMounts {
		if slices.ContainsFunc(mounts, func(m corev1.VolumeMount) bool { return mountKey(m) == mountKey(mount) }) {
			c.add(field.Invalid(specPath.Child("volumeMounts").Index(i).Child("mountPath"), mount.MountPath, "cloudSQL or a binding mounts a volume there"))
		}
	}
	for i, volume := range written.Volumes {
		if slices.ContainsFunc(content.Volumes[len(written.Volumes):], func(v corev1.Volume) bool { return v.Name == volume.Name }) {
			c.add(field.Invalid(specPath.Child("volumes").Index(i).Child("name"), volume.Name, "cloudSQL or a binding adds a volume of that name"))
		}
	}

	if content.CloudSQL == nil {
		return
	}
	added := p.addedWithSources()
	proxy := added[len(added)-1]
	c.container(proxy.source, proxy.container)
	explicit := cloudsql.Explicit(content.CloudSQL).All()
	for _, other := range added[:len(added)-1] {
		if other.Name == proxy.Name {
			c.add(field.Invalid(other.source.Child("name"), other.Name, "cloudSQL adds a container of that name"))
		}
		for _, port := range cloudsql.UsedBy(other.Container) {
			if slices.Contains(explicit, port) {
				c.add(field.Invalid(other.source, port, "cloudSQL uses that port"))
			}
		}
	}
}

// addedWithSources is addedContainers for the expanded content, with the proxy traced to its settings.
func (p *Preset) addedWithSources() []addedContainer {
	added := addedContainers(p.content)
	if spec := p.Spec.CloudSQL; spec != nil {
		source := cloudSQLPath.Child("authProxyContainer")
		if !cloudsql.Generated(spec) {
			source = source.Child("container")
		}
		added[len(added)-1].source = source
	}
	return added
}
