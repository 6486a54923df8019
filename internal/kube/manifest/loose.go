package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DecodeLoosely is for other projects' kinds, whose manifests are often not quite valid. It returns the paths of the
// fields that the type does not have, and describes each mistake that had only one possible meaning.
func (o *Object) DecodeLoosely(into any) (unknown, corrections []string, err error) {
	f, fitted, err := o.fit(reflect.TypeOf(into))
	if err == nil {
		err = json.Unmarshal(fitted, into)
	}
	if err != nil {
		return nil, nil, o.explain(err, reflect.TypeOf(into))
	}
	return f.unknown, f.corrections, nil
}

func (o *Object) fit(t reflect.Type) (f *fitter, fitted []byte, err error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(o.JSON))
	decoder.UseNumber()
	f = &fitter{}
	if err := decoder.Decode(&value); err != nil {
		return f, nil, err
	}
	fitted, err = json.Marshal(f.fit("", value, t))
	return f, fitted, err
}

type fitter struct {
	unknown, corrections []string
	// badScalar is about the first.
	badScalar error
}

// scalars decode themselves, and their errors name no field.
var scalars = map[reflect.Type]string{
	reflect.TypeFor[resource.Quantity](): "a quantity such as 250m or 1Gi", reflect.TypeFor[metav1.Duration](): "a duration such as 90s, 5m or 24h",
}

func (f *fitter) correct(path, format string, args ...any) {
	f.corrections = append(f.corrections, path+" "+fmt.Sprintf(format, args...))
}

// fit returns a JSON value as a type would have it.
func (f *fitter) fit(path string, value any, t reflect.Type) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if own, decodes := reflect.New(t).Interface().(json.Unmarshaler); decodes {
		encoded, _ := json.Marshal(value) // It came from JSON.
		if wanted := scalars[t]; wanted != "" && f.badScalar == nil && own.UnmarshalJSON(encoded) != nil {
			f.badScalar = fmt.Errorf("%s must be %s (found: %.40q)", path, wanted, fmt.Sprint(value))
		}
		return value
	}
	switch node := value.(type) {
	case json.Number, bool:
		if t.Kind() == reflect.String {
			f.correct(path, "is not in quotes, and was taken as the text %q", fmt.Sprint(node))
			return fmt.Sprint(node)
		}
	case string:
		if number, err := strconv.Atoi(node); err == nil && reflect.Zero(t).CanInt() {
			f.correct(path, "is in quotes, and was taken as the number %d", number)
			return number
		}
	case []any:
		for i := range node {
			if t.Kind() == reflect.Slice {
				node[i] = f.fit(fmt.Sprintf("%s[%d]", path, i), node[i], t.Elem())
			}
		}
	case map[string]any:
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct && len(node) > 0 {
			f.correct(path, "lacks its dash, and was taken as a list of one")
			return f.fit(path, []any{node}, t)
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			f.fitEntry(strings.TrimPrefix(path+"."+key, "."), node, key, t)
		}
	}
	return value
}

func (f *fitter) fitEntry(path string, node map[string]any, key string, t reflect.Type) {
	if t.Kind() == reflect.Map {
		node[key] = f.fit(path, node[key], t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return
	}
	value := node[key]
	delete(node, key)
	name, fieldType := fieldOf(t, key)
	if _, taken := node[name]; name == "" || taken {
		f.unknown = append(f.unknown, path)
		return
	}
	if name != key {
		f.correct(path, "was taken for %s", name)
	}
	node[name] = f.fit(path, value, fieldType)
}

// fieldOf finds a field in any case, as encoding/json does.
func fieldOf(t reflect.Type, key string) (string, reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && strings.EqualFold(name, key) {
			return name, field.Type
		}
		if name == "" && field.Anonymous {
			if name, inner := fieldOf(field.Type, key); name != "" {
				return name, inner
			}
		}
	}
	return "", nil
}
