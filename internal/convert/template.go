package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsteward/podsteward/internal/kube/manifest"
)

type template struct {
	Objects    []json.RawMessage `json:"objects"`
	Labels     map[string]string `json:"labels"`
	Parameters []struct {
		Name     string `json:"name"`
		Value    string `json:"value"`
		Generate string `json:"generate"`
		From     string `json:"from"`
		Required bool   `json:"required"`
	} `json:"parameters"`
}

// expandTemplates replaces each Template that holds something to convert with its objects, as oc process does.
func (b *batch) expandTemplates(objects []manifest.Object) (expanded []manifest.Object, err error) {
	unused := maps.Clone(b.Parameters)
	for i := range objects {
		c := &conversion{batch: b, source: &objects[i]}
		var t template
		if kind := c.source.GroupVersionKind(); kind.Kind == "Template" && (kind.Group == "" || kind.Group == "template.openshift.io") {
			if _, _, err := c.source.DecodeLoosely(&t); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(t.Objects, isForeign) {
			expanded = append(expanded, *c.source)
			continue
		}
		inner, err := c.process(&t)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
		for _, p := range t.Parameters {
			delete(unused, p.Name)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("no Template that is converted has the parameter %s", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return expanded, nil
}

func isForeign(encoded json.RawMessage) bool {
	var head struct{ APIVersion, Kind string }
	err := json.Unmarshal(encoded, &head)
	return err == nil && converters[schema.FromAPIVersionAndKind(head.APIVersion, head.Kind).GroupKind()] != nil
}

func (c *conversion) process(t *template) (objects []manifest.Object, err error) {
	fill, err := c.values(t)
	if err != nil {
		return nil, err
	}
	common := map[string]string{}
	for key, value := range t.Labels {
		common[fill.text(key)] = fill.text(value)
	}
	for i, encoded := range t.Objects {
		object := &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(encoded, &object.Object); err != nil || object.Object == nil {
			return nil, c.source.Errorf("objects[%d] is not a Kubernetes object", i)
		}
		// A Template is for any namespace, unless a parameter chooses one.
		if !parameter.MatchString(object.GetNamespace()) {
			object.SetNamespace("")
		}
		object.Object, _ = fill.value(object.Object).(map[string]any)
		if fill.room < 0 {
			return nil, c.source.Errorf("its parameters add more than %d MiB", maxExpansion>>20)
		}
		if len(common) > 0 {
			object.SetLabels(labels.Merge(object.GetLabels(), common))
		}
		encoded, err = json.Marshal(object.Object)
		if err == nil {
			objects, err = manifest.Append(objects, c.source.Position, encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("%w (objects[%d] of %s)", err, i, c.source.Describe())
		}
	}
	return objects, nil
}

func (c *conversion) values(t *template) (*filler, error) {
	fill := &filler{values: map[string]string{}, room: maxExpansion}
	var generated, missing []string
	for _, p := range t.Parameters {
		value, given := c.Parameters[p.Name]
		if !given {
			value = p.Value
		}
		if value == "" && !given && p.Generate == "expression" {
			var err error
			if value, err = generate(p.From); err != nil {
				return nil, c.source.Errorf("parameter %s: %w", p.Name, err)
			}
			generated = append(generated, p.Name)
		}
		fill.values[p.Name] = value
		if value == "" && p.Required {
			missing = append(missing, "-p "+p.Name+"=VALUE")
		}
	}
	if len(missing) > 0 {
		return nil, c.source.Errorf("it has required parameters without a value; give %s", strings.Join(missing, " "))
	}
	if len(generated) > 0 {
		c.note("new values were generated for %s; for an app that is running, give its own with -p NAME=VALUE", strings.Join(generated, ", "))
	}
	return fill, nil
}

const maxExpansion = 64 << 20

var (
	parameter = regexp.MustCompile(`\$\{\{\w+\}\}|\$\{\w+\}`)
	// A value that is all of ${{NAME}} is read as JSON.
	typedParameter = regexp.MustCompile(`^\$\{\{\w+\}\}$`)
)

// A filler puts in the values of parameters. One that the Template does not declare stays, as a script's own variable must.
type filler struct {
	values map[string]string
	room   int
}

func (f *filler) text(s string) string {
	return parameter.ReplaceAllStringFunc(s, func(reference string) string {
		value, declared := f.values[strings.Trim(reference, "${}")]
		f.room -= len(value)
		if !declared || f.room < 0 {
			return reference
		}
		return value
	})
}

func (f *filler) value(value any) any {
	switch node := value.(type) {
	case string:
		filled := f.text(node)
		if typedParameter.MatchString(node) {
			var typed any
			if err := utiljson.Unmarshal([]byte(filled), &typed); err == nil {
				return typed
			}
		}
		return filled
	case []any:
		for i := range node {
			node[i] = f.value(node[i])
		}
	case map[string]any:
		filled := make(map[string]any, len(node))
		for key, item := range node {
			filled[f.text(key)] = f.value(item)
		}
		return filled
	}
	return value
}
