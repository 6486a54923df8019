package preset

import (
	"cmp"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/manifest"
)

// Decode compiles a PodPreset or ClusterPodPreset of a file. The namespace is for a PodPreset that names none. Each
// mistake is an error that names the file and the field.
func Decode(object *manifest.Object, namespace string) (*Preset, error) {
	if object.APIVersion != v1.GroupVersion.String() {
		return nil, object.Errorf("apiVersion must be %s", v1.GroupVersion)
	}
	var key types.NamespacedName
	if object.Kind == v1.PodPresetKind {
		key.Namespace = cmp.Or(object.Namespace, namespace)
	}
	decoded := Blank(key)
	if err := object.DecodeStrict(decoded); err != nil {
		return nil, err
	}
	decoded.SetNamespace(key.Namespace)
	p, invalid := Compile(decoded)
	var errs []error
	for _, err := range invalid {
		errs = append(errs, object.Errorf("%w", err))
	}
	return p, errors.Join(errs...)
}
