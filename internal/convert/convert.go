// Package convert turns the manifests of the tools that podsteward replaces into its own. It is pure, but for the
// values that a Template asks to have generated. Each foreign kind has a file, and a row in the table of kinds.
package convert

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsteward/podsteward/internal/kube/manifest"
)

var converters = map[schema.GroupKind]func(*conversion) error{
	{Group: "settings.k8s.io", Kind: "PodPreset"}:                   withSpec(podPreset),
	{Group: "settings.servicecatalog.k8s.io", Kind: "PodPreset"}:    withSpec(podPreset),
	{Group: "redhatcop.redhat.io", Kind: "PodPreset"}:               withSpec(podPreset),
	{Group: "kubeflow.org", Kind: "PodDefault"}:                     withSpec(podDefault),
	{Group: "cloudsql.cloud.google.com", Kind: "AuthProxyWorkload"}: withSpec(authProxyWorkload),
	{Group: "servicebinding.io", Kind: "ServiceBinding"}:            withSpec(serviceBinding),
	{Group: "binding.operators.coreos.com", Kind: "ServiceBinding"}: withSpec(operatorBinding),
	{Group: "comcast.github.io", Kind: "KuberhealthyCheck"}:         kuberhealthyV2,
	{Group: "comcast.github.io", Kind: "KuberhealthyJob"}:           kuberhealthyV2,
	{Group: "kuberhealthy.github.io", Kind: "HealthCheck"}:          withSpec(kuberhealthyV3),
	{Group: "monitoring.coreos.com", Kind: "Probe"}:                 prometheusProbe,
	{Group: "apps.openshift.io", Kind: "DeploymentConfig"}:          withSpec(deploymentConfig),
	// OpenShift 3 had its kinds in the core group.
	{Kind: "DeploymentConfig"}: withSpec(deploymentConfig),
}

// withSpec reads an object's spec for a converter.
func withSpec[Spec any](convert func(*conversion, *Spec) error) func(*conversion) error {
	return func(c *conversion) error {
		spec, err := readSpec[Spec](c)
		if err != nil {
			return err
		}
		return convert(c, spec)
	}
}

// Kinds returns those that are converted.
func Kinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(converters), func(a, b schema.GroupKind) int { return strings.Compare(a.String(), b.String()) })
}

// Options are the user's choices.
type Options struct {
	// Parameters are for Templates.
	Parameters map[string]string
	// OnOpenShift means that image triggers go on working.
	OnOpenShift bool
	// OnlyConverted leaves out the objects that would pass through.
	OnlyConverted bool
	// Blackbox has the modules for Probes. Without any, they are looked for among the objects.
	Blackbox []BlackboxConfig
}

// Result is the objects, ready to apply, and what their user should know.
type Result struct {
	Objects   []*unstructured.Unstructured
	Notes     []Note
	Converted int
}

// Note is something that differs after the conversion.
type Note struct {
	Text string
	// Loss marks a field with no equivalent, or anything else that the user must change.
	Loss bool
}

// A conversion is one object under way.
type conversion struct {
	*batch
	source *manifest.Object
	// unknown has the fields that its kind does not have.
	unknown []string
}

// A batch is all the objects of one run.
type batch struct {
	Options
	Result
	// sources has the object that each converted one came from.
	sources map[identity]*manifest.Object
	printed map[identity]printed
	// labelled has the DeploymentConfigs whose templates have the deploymentconfig label themselves.
	labelled map[string]bool
	// blackbox returns the configurations that count. It looks for them only once a Probe asks.
	blackbox       func() []BlackboxConfig
	convertsProbes bool
}

// Convert keeps the order of the objects.
func Convert(objects []manifest.Object, options Options) (Result, error) {
	b := &batch{Options: options, sources: map[identity]*manifest.Object{}, printed: map[identity]printed{}, labelled: map[string]bool{}}
	objects, err := b.expandTemplates(objects)
	if err != nil {
		return Result{}, err
	}
	b.blackbox = sync.OnceValue(func() []BlackboxConfig {
		if len(options.Blackbox) > 0 {
			return options.Blackbox
		}
		return blackboxConfigsIn(objects)
	})
	var others []*conversion
	for i := range objects {
		c := &conversion{batch: b, source: &objects[i]}
		convert, foreign := converters[c.source.GroupVersionKind().GroupKind()]
		if !foreign {
			convert, others = (*conversion).passThrough, append(others, c)
		}
		if err := convert(c); err != nil {
			return Result{}, err
		}
	}
	for _, c := range others {
		c.checkLeftovers()
	}
	return b.Result, nil
}

func (c *conversion) note(format string, args ...any) {
	c.Notes = append(c.Notes, Note{Text: c.source.Errorf(format, args...).Error()})
}

// lose names a field, and says what to do instead.
func (c *conversion) lose(field, instead string) {
	c.Notes = append(c.Notes, Note{Text: c.source.Errorf("%s: %s", field, instead).Error(), Loss: true})
}

var helmAction = regexp.MustCompile(`\{\{-? *(\.Values|\.Release|\.Chart|include )`)

// readSpec names every field that the type does not have, so that none is dropped in silence.
func readSpec[Spec any](c *conversion) (*Spec, error) {
	var object struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        json.RawMessage `json:"metadata"`
		Spec            Spec            `json:"spec"`
		Status          json.RawMessage `json:"status"`
	}
	unknown, corrections, err := c.source.DecodeLoosely(&object)
	for _, correction := range corrections {
		c.note("%s", correction)
	}
	for _, field := range unknown {
		c.lose(field, c.source.Kind+" has no such field, so it is left out; correct it if it is misspelt")
	}
	if helmAction.Match(c.source.JSON) {
		c.lose("spec", "it seems to hold an unrendered template; render it first, as with helm template")
	}
	c.unknown = unknown
	return &object.Spec, err
}

// metadata keeps what the user wrote.
func (c *conversion) metadata() metav1.ObjectMeta {
	from := c.source
	if len(from.OwnerReferences) > 0 {
		c.lose("metadata.ownerReferences", "left out; "+from.OwnerReferences[0].Kind+"/"+from.OwnerReferences[0].Name+" may create the old object again, so change that too")
	}
	return metav1.ObjectMeta{Namespace: from.Namespace, Name: from.Name, GenerateName: from.GenerateName, Labels: maps.Clone(from.Labels), Annotations: maps.Clone(from.Annotations)}
}
