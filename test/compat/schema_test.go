package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// narrowings returns the ways in which a schema may refuse, drop or default a value differently than it did.
// A keyword that it does not know counts as a constraint.
func narrowings(path string, was, is object) (found []string) {
	keywords := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	for _, keyword := range slices.Compact(slices.Sorted(slices.Values(keywords))) {
		before, after := was[keyword], is[keyword]
		narrower := false
		switch keyword {
		case "description", "title", "example", "$schema", "definitions":
		case "properties":
			found = append(found, fieldNarrowings(path, was, is)...)
		case "items", "additionalProperties", "propertyNames":
			if narrower = after == false && before != false; before != false {
				found = append(found, narrowings(path+"."+keyword, asObject(before), asObject(after))...)
			}
		case "type", "enum":
			accepted := members(after)
			if slices.Contains(accepted, `"number"`) {
				accepted = append(accepted, `"integer"`)
			}
			narrower = after != nil && (before == nil || len(missing(members(before), accepted)) > 0)
		case "required":
			narrower = len(missing(members(after), members(before))) > 0
		case "x-kubernetes-validations":
			for _, rule := range missing(rules(after), rules(before)) {
				found = append(found, path+": new rule "+rule)
			}
		case "minimum", "minLength", "minItems", "minProperties":
			narrower = after != nil && (before == nil || after.(float64) > before.(float64))
		case "maximum", "maxLength", "maxItems", "maxProperties":
			narrower = after != nil && (before == nil || after.(float64) < before.(float64))
		case "nullable", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string":
			narrower = before == true && after != true
		case "default", "x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type":
			narrower = !reflect.DeepEqual(before, after)
		default:
			narrower = after != nil && !reflect.DeepEqual(before, after)
		}
		if narrower {
			found = append(found, fmt.Sprintf("%s: %s was %s, and is %s", path, keyword, encode(before), encode(after)))
		}
	}
	return found
}

func fieldNarrowings(path string, was, is object) (found []string) {
	before, after := asObject(was["properties"]), asObject(is["properties"])
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			found = append(found, path+"."+name+": is gone")
		} else {
			found = append(found, narrowings(path+"."+name, asObject(before[name]), asObject(after[name]))...)
		}
	}
	// An object that named no fields took any.
	if before == nil && was["additionalProperties"] != false {
		for _, name := range slices.Sorted(maps.Keys(after)) {
			found = append(found, narrowings(path+"."+name, asObject(was["additionalProperties"]), asObject(after[name]))...)
		}
	}
	return found
}

// asObject is nil for any other value.
func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func encode(value any) string {
	// It came from JSON.
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// members takes a list, or one value that stands for a list of itself.
func members(value any) (encoded []string) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	for _, member := range list {
		encoded = append(encoded, encode(member))
	}
	return encoded
}

// rules leaves out the messages, which may change.
func rules(validations any) (found []string) {
	list, _ := validations.([]any)
	for _, validation := range list {
		rule := strings.Join(strings.Fields(fmt.Sprint(asObject(validation)["rule"])), " ")
		if asObject(validation)["optionalOldSelf"] == true {
			rule += " (also on creation)"
		}
		found = append(found, rule)
	}
	return found
}

func TestASchemaMayWidenButNotNarrow(t *testing.T) {
	for _, c := range []struct{ narrow, wide string }{
		{`{properties: {a: {}}}`, `{properties: {a: {}, b: {}}}`},
		{`{properties: {a: {type: string}}}`, `{properties: {a: {type: [string, number]}}}`},
		{`{properties: {a: {type: string}}}`, `{properties: {a: {}}}`},
		{`{type: integer}`, `{type: number}`},
		{`{enum: [a]}`, `{enum: [a, b]}`},
		{`{enum: [a]}`, `{}`},
		{`{required: [a, b]}`, `{required: [a]}`},
		{`{minimum: 1}`, `{minimum: 0}`},
		{`{items: {maxLength: 5}}`, `{items: {maxLength: 6}}`},
		{`{maxItems: 5}`, `{}`},
		{`{pattern: a}`, `{}`},
		{`{not: {const: a}}`, `{}`},
		{`{additionalProperties: false}`, `{}`},
		{`{additionalProperties: {type: string}}`, `{}`},
		{`{}`, `{nullable: true}`},
		{`{x-kubernetes-validations: [{rule: a, message: x}, {rule: b}]}`, `{x-kubernetes-validations: [{rule: a, message: z}]}`},
		{`{x-kubernetes-validations: [{rule: a}], description: x}`, `{description: z}`},
	} {
		narrow, wide := parse[object](t, c.narrow), parse[object](t, c.wide)
		assert.Empty(t, narrowings("", narrow, wide), "from %s to %s", c.narrow, c.wide)
		assert.NotEmpty(t, narrowings("", wide, narrow), "from %s to %s", c.wide, c.narrow)
	}
	for _, c := range [][2]string{
		{`{default: 1}`, `{default: 2}`},
		{`{default: 1}`, `{}`},
		{`{type: string}`, `{type: integer}`},
		{`{pattern: a}`, `{pattern: b}`},
		{`{x-kubernetes-list-type: map}`, `{}`},
		{`{properties: {a: {type: string}}}`, `{}`},
	} {
		assert.NotEmpty(t, narrowings("", parse[object](t, c[0]), parse[object](t, c[1])), "from %s to %s", c[0], c[1])
		assert.NotEmpty(t, narrowings("", parse[object](t, c[1]), parse[object](t, c[0])), "from %s to %s", c[1], c[0])
	}
}
