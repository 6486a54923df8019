package convert

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
)

type reference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

type serviceBindingSpec struct {
	Name     string    `json:"name"`
	Type     string    `json:"type"`
	Provider string    `json:"provider"`
	Service  reference `json:"service"`
	Workload struct {
		reference  `json:",inline"`
		Selector   *metav1.LabelSelector `json:"selector"`
		Containers []string              `json:"containers"`
	} `json:"workload"`
	Env []v1.BindingEnv `json:"env"`
}

func serviceBinding(c *conversion, from *serviceBindingSpec) error {
	if service := from.Service; service.Kind != "Secret" || cmp.Or(service.APIVersion, "v1") != "v1" {
		c.lose("spec.service", "only a binding to a Secret is converted. Look up status.binding.name of "+service.Kind+"/"+service.Name+", bind to that Secret, and convert again")
		return c.passThrough()
	}
	owner := v1.OwnerSelector{Kind: from.Workload.Kind, Name: from.Workload.Name, Selector: from.Workload.Selector}
	group := schema.FromAPIVersionAndKind(from.Workload.APIVersion, owner.Kind).Group
	return c.emitBinding("spec.workload", group, owner, v1.Injection{Containers: from.Workload.Containers, Bindings: []v1.Binding{{
		Name: cmp.Or(from.Name, c.source.Name), SecretName: from.Service.Name, Type: from.Type, Provider: from.Provider, Env: from.Env,
	}}})
}

// emitBinding takes the field that names the workload, and the group of its kind.
func (c *conversion) emitBinding(field, group string, owner v1.OwnerSelector, content v1.Injection) error {
	if kind := (schema.GroupKind{Group: group, Kind: owner.Kind}); !workload.IsBuiltIn(kind) && group != "" {
		owner.APIGroup = group
		c.note("the operator must be allowed to get %s; see Custom owners in docs/operations.md", kind)
	}
	// The old runtime edited the workload, and so rolled it out.
	spec := v1.PodPresetSpec{
		OnConflict: v1.ConflictOverride, ExcludeAnnotations: []string{}, Repair: v1.Repair{Missed: v1.RepairAlways, Outdated: v1.RepairAlways},
		Injection: content,
	}
	if err := c.selectWorkload(&spec, field, owner); err != nil {
		return err
	}
	return c.emitPreset(spec)
}
