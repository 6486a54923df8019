// Package binding expands a Service Binding into plain preset content.
package binding

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
)

// RootVariable names the folder in which an application finds its bindings.
const RootVariable = "SERVICE_BINDING_ROOT"

// volumeName depends on nothing but the binding's name, so two bindings that want one folder conflict.
func volumeName(b v1.Binding) string {
	if name := "binding-" + b.Name; len(validation.IsDNS1123Label(name)) == 0 && len(name) < 50 {
		return name
	}
	return fmt.Sprintf("binding-%.6x", sha256.Sum256([]byte(b.Name)))
}

// Expand adds all of a binding that is the same for every container.
//
// An override is held in an annotation and projected over the Secret's entry, so no second Secret has to be made.
func Expand(b v1.Binding, content *v1.Injection) {
	secret := corev1.LocalObjectReference{Name: b.SecretName}
	sources := []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{LocalObjectReference: secret}}}
	overrides := map[string]*corev1.ObjectFieldSelector{}
	for _, override := range []struct{ key, value string }{{"type", b.Type}, {"provider", b.Provider}} {
		if override.value == "" {
			continue
		}
		annotation := "bindings.podsteward.io/" + volumeName(b) + "." + override.key
		if content.Annotations == nil {
			content.Annotations = map[string]string{}
		}
		content.Annotations[annotation] = override.value
		ref := &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + annotation + "']"}
		overrides[override.key] = ref
		sources = append(sources, corev1.VolumeProjection{
			DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{Path: override.key, FieldRef: ref}}},
		})
	}
	content.Volumes = append(content.Volumes, corev1.Volume{
		Name: volumeName(b), VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: sources}},
	})
	for _, v := range b.Env {
		from := &corev1.EnvVarSource{FieldRef: overrides[v.Key]}
		if from.FieldRef == nil {
			from.SecretKeyRef = &corev1.SecretKeySelector{LocalObjectReference: secret, Key: v.Key}
		}
		content.Env = append(content.Env, corev1.EnvVar{Name: v.Name, ValueFrom: from})
	}
}

// Root returns the variable that is in force in a container, or the default if it has none.
func Root(env []corev1.EnvVar) corev1.EnvVar {
	for _, v := range slices.Backward(env) {
		if v.Name == RootVariable {
			return v
		}
	}
	return corev1.EnvVar{Name: RootVariable, Value: "/bindings"}
}

// Mounts returns the mounts under a root. It fails if the path is not known until the container starts.
func Mounts(bindings []v1.Binding, root corev1.EnvVar) ([]corev1.VolumeMount, bool) {
	if !path.IsAbs(root.Value) || strings.Contains(root.Value, "$") {
		return nil, false
	}
	mounts := make([]corev1.VolumeMount, len(bindings))
	for i, b := range bindings {
		mounts[i] = corev1.VolumeMount{Name: volumeName(b), MountPath: path.Join(root.Value, b.Name), ReadOnly: true}
	}
	return mounts, true
}

var validName = regexp.MustCompile(`^[a-z0-9.-]{1,253}$`)

// Validate checks a binding, but for the names of its variables.
func Validate(b v1.Binding, at *field.Path) (errs field.ErrorList) {
	if !validName.MatchString(b.Name) || b.Name == "." || b.Name == ".." {
		errs = append(errs, field.Invalid(at.Child("name"), b.Name, "must be a folder's name of lower-case letters, digits, '-' and '.'"))
	}
	for _, problem := range validation.IsDNS1123Subdomain(b.SecretName) {
		errs = append(errs, field.Invalid(at.Child("secretName"), b.SecretName, problem))
	}
	for i, v := range b.Env {
		for _, problem := range validation.IsConfigMapKey(v.Key) {
			errs = append(errs, field.Invalid(at.Child("env").Index(i).Child("key"), v.Key, problem))
		}
	}
	return errs
}
