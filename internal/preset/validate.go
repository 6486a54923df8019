package preset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/kube/workload"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

var specPath = field.NewPath("spec")

// A checker collects what is wrong with a preset. It has podsteward's own rules, and the common mistakes in pod
// content for the sake of those who have no cluster. Kubernetes' full rules are reached through a Trial.
type checker struct{ errs field.ErrorList }

func (c *checker) add(errs ...*field.Error) { c.errs = append(c.errs, errs...) }

// text requires a value that passes one of Kubernetes' name checks.
func (c *checker) text(path *field.Path, value string, check func(string) []string) {
	if value == "" {
		c.add(field.Required(path, ""))
	} else if problems := check(value); len(problems) > 0 {
		c.add(field.Invalid(path, value, strings.Join(problems, "; ")))
	}
}

func oneOf[T ~string](c *checker, path *field.Path, value T, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		c.add(field.NotSupported(path, value, allowed))
	}
}

// each checks the entries of a list, and that no two have the same key.
func each[T any](c *checker, path *field.Path, list []T, key func(T) string, check func(*field.Path, T)) {
	seen := sets.New[string]()
	for i, entry := range list {
		if seen.Has(key(entry)) {
			c.add(field.Duplicate(path.Index(i), key(entry)))
		}
		seen.Insert(key(entry))
		check(path.Index(i), entry)
	}
}

func validate(object v1.Preset) field.ErrorList {
	var c checker
	spec := object.PresetSpec()
	c.text(field.NewPath("metadata", "name"), object.GetName(), validation.IsDNS1123Subdomain)
	if cluster, ok := object.(*v1.ClusterPodPreset); ok {
		path := specPath.Child("namespaceSelector")
		if cluster.Spec.NamespaceSelector == nil {
			c.add(field.Required(path, "{} selects every namespace"))
		}
		c.selector(path, cluster.Spec.NamespaceSelector)
	}
	if spec.Selector == nil && spec.Owner == nil {
		c.add(field.Required(specPath.Child("selector"), "give selector, owner or both; selector: {} selects every pod"))
	}
	if spec.Selector == nil && spec.Required {
		c.add(field.Required(specPath.Child("selector"), "a required preset needs a selector, by which the API server knows its pods while the operator is down"))
	}
	c.selector(specPath.Child("selector"), spec.Selector)
	if spec.Owner != nil {
		c.owner(specPath.Child("owner"), spec.Owner)
	}
	oneOf(&c, specPath.Child("onConflict"), spec.OnConflict,
		v1.ConflictSkip, v1.ConflictKeep, v1.ConflictOverride, v1.ConflictReject)
	oneOf(&c, specPath.Child("repair", "missed"), spec.Repair.Missed, v1.RepairNever, v1.RepairFailing, v1.RepairAlways)
	oneOf(&c, specPath.Child("repair", "outdated"), spec.Repair.Outdated, v1.RepairNever, v1.RepairFailing, v1.RepairAlways)
	c.rollout(spec.Rollout)
	c.injection(&spec.Injection)
	c.podDefaults(&spec.Injection)
	c.shorthands(&spec.Injection)
	return c.errs
}

func (c *checker) selector(path *field.Path, selector *metav1.LabelSelector) {
	c.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)...)
}

func (c *checker) owner(path *field.Path, owner *v1.OwnerSelector) {
	if _, builtIn := builtInGroups[owner.Kind]; !builtIn && owner.APIGroup == "" {
		c.add(field.Invalid(path.Child("kind"), owner.Kind, fmt.Sprintf("give apiGroup too, unless the kind is one of %s",
			strings.Join(slices.Sorted(maps.Keys(builtInGroups)), ", "))))
	}
	if slices.Contains([]string{"apps", "batch", "core", "extensions", "v1"}, owner.APIGroup) && !workload.IsBuiltIn(ownerKind(owner)) {
		c.add(field.Invalid(path.Child("apiGroup"), owner.APIGroup, "that group has no such owner; leave it out for a built-in kind"))
	}
	if strings.Contains(owner.APIGroup, "/") {
		c.add(field.Invalid(path.Child("apiGroup"), owner.APIGroup, "give the group without a version"))
	}
	switch {
	case owner.Selector != nil && owner.Name != "":
		c.add(field.Forbidden(path.Child("selector"), "give name or selector, not both"))
	case owner.Selector != nil && ownerKind(owner) == podKind:
		c.add(field.Forbidden(path.Child("selector"), "use spec.selector for the pod's own labels"))
	}
	c.selector(path.Child("selector"), owner.Selector)
}

func (c *checker) metadata(content *v1.Injection) {
	c.add(metavalidation.ValidateLabels(content.Labels, specPath.Child("labels"))...)
	c.add(metavalidation.ValidateLabels(content.NodeSelector, specPath.Child("nodeSelector"))...)
	c.add(apivalidation.ValidateAnnotations(content.Annotations, specPath.Child("annotations"))...)
	reserved := func(path *field.Path, entries map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			c.unreserved(path.Key(key), key)
		}
	}
	reserved(specPath.Child("labels"), content.Labels)
	reserved(specPath.Child("annotations"), content.Annotations)
}

func isReserved(key string) bool {
	return strings.Contains("."+key, "."+v1.GroupVersion.Group+"/") || key == corev1.MirrorPodAnnotationKey
}

func (c *checker) unreserved(path *field.Path, key string) {
	if isReserved(key) {
		c.add(field.Forbidden(path, "podsteward acts on this key, so a preset may not set it"))
	}
}

// WithAdvice returns a copy for which Advise gives these warnings too.
func (p *Preset) WithAdvice(advice []string) *Preset {
	advised := *p
	advised.advice = advice
	return &advised
}

// Advise returns warnings about a valid preset that may not do what its author means.
func (p *Preset) Advise() []string {
	advice := slices.Clone(p.advice)
	content := *p.content
	if content.CloudSQL != nil {
		advice = append(advice, cloudsql.Advise(content.CloudSQL)...)
	}
	for _, name := range borrowedVolumes(&content) {
		advice = append(advice, fmt.Sprintf(
			"volume %q is mounted but not in spec.volumes, so the preset can only be applied to pods that have it", name))
	}
	advice = append(advice, adviseOnSelfReferences(content.Env)...)
	content.Containers, content.SidecarPlacement, content.InitContainerPosition = nil, v1.SidecarPlacement{}, ""
	if equal(content, v1.Injection{}) {
		advice = append(advice, "the preset injects nothing")
	}
	return advice
}
