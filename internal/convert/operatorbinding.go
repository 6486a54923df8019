package convert

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

// An operatorReference names its object's type by kind or by resource.
type operatorReference struct {
	Group    string `json:"group"`
	Version  string `json:"version"`
	Kind     string `json:"kind"`
	Resource string `json:"resource"`
	Name     string `json:"name"`
}

// kind is empty for a resource that only a cluster could resolve.
func (r operatorReference) kind() string {
	for _, known := range append([]schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("Secret")}, workload.BuiltIn...) {
		if plural, _ := meta.UnsafeGuessKindToResource(known); r.Kind == "" && r.Group == known.Group && r.Resource == plural.Resource {
			return known.Kind
		}
	}
	return r.Kind
}

// operatorBindingSpec is that of the Service Binding Operator's own kind, which is older than servicebinding.io.
type operatorBindingSpec struct {
	Name        string `json:"name"`
	Application struct {
		operatorReference `json:",inline"`
		LabelSelector     *metav1.LabelSelector `json:"labelSelector"`
		BindingPath       struct {
			ContainersPath string `json:"containersPath"`
			SecretPath     string `json:"secretPath"`
		} `json:"bindingPath"`
	} `json:"application"`
	Services []struct {
		operatorReference `json:",inline"`
		Namespace         string `json:"namespace"`
		ID                string `json:"id"`
	} `json:"services"`
	Mappings []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"mappings"`
	BindAsFiles            *bool  `json:"bindAsFiles"`
	DetectBindingResources bool   `json:"detectBindingResources"`
	MountPath              string `json:"mountPath"`
	NamingStrategy         string `json:"namingStrategy"`
}

// operatorBinding converts the bindings that hand one Secret over as it is. For all others the operator composes a
// Secret of its own, which takes reading Secrets.
func operatorBinding(c *conversion, from *operatorBindingSpec) error {
	if field, why := from.obstacle(c.source.Namespace); field != "" {
		c.lose(field, "this binding of the Service Binding Operator is not converted, because "+why)
		return c.passThrough()
	}
	secret, app := from.Services[0].Name, from.Application
	content := v1.Injection{Bindings: []v1.Binding{{Name: cmp.Or(from.Name, c.source.Name), SecretName: secret}}}
	if !ptr.Deref(from.BindAsFiles, true) {
		content = v1.Injection{EnvFrom: []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}}}}
	}
	return c.emitBinding("spec.application", app.Group, v1.OwnerSelector{Kind: app.kind(), Name: app.Name, Selector: app.LabelSelector}, content)
}

// obstacle returns the first field that a preset cannot follow, and why.
func (s *operatorBindingSpec) obstacle(namespace string) (field, why string) {
	const instead = ". Copy the Secret that its status.secret names, bind to the copy alone, and convert again"
	asFiles, path := ptr.Deref(s.BindAsFiles, true), s.Application.BindingPath
	switch {
	case len(s.Services) == 0:
		return "spec.services", "it names no service"
	case len(s.Services) > 1:
		return "spec.services", "it merges several services" + instead
	case s.Services[0].kind() != "Secret" || s.Services[0].Group != "":
		return "spec.services[0]", "its service is not a Secret" + instead
	case cmp.Or(s.Services[0].Namespace, namespace) != namespace:
		return "spec.services[0].namespace", "the Secret may be in another namespace than the binding" + instead
	case len(s.Mappings) > 0:
		return "spec.mappings", "it computes entries" + instead
	case s.DetectBindingResources:
		return "spec.detectBindingResources", "it gathers entries from other objects" + instead
	// The default for variables is to put the names in upper case, after a prefix.
	case s.NamingStrategy != "none" && (s.NamingStrategy != "" || !asFiles):
		return "spec.namingStrategy", "it renames the entries unless this is none" + instead
	case s.MountPath != "" && asFiles:
		return "spec.mountPath", "a preset mounts bindings under SERVICE_BINDING_ROOT. Set that in the containers, remove this field, and convert again"
	case path.SecretPath != "" || cmp.Or(path.ContainersPath, usualContainersPath) != usualContainersPath:
		return "spec.application.bindingPath", "a preset changes pods, and not other fields of their workload"
	case s.Application.kind() == "" && s.Application.Resource != "":
		return "spec.application.resource", "the kind of " + s.Application.Resource + " is not known. Give spec.application.kind, and convert again"
	}
	return "", ""
}

const usualContainersPath = "spec.template.spec.containers"
