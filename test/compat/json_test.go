package compat

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/types/typeutil"
)

const optional = " optional"

// The runs show which command prints what, but only the keys that their fixtures bring out. The types have them all.
func testJSONKeys(t *testing.T, code []declaration) {
	candidates := map[string][]string{}
	for _, encoded := range encodable(code) {
		if name := encoded.String(); strings.Contains(name, modulePath) || strings.HasPrefix(strings.TrimPrefix(name, "*"), "struct") {
			candidates[name] = keys("", encoded, nil)
		}
	}
	lacks := func(promised, offered []string) []string {
		return slices.DeleteFunc(missing(promised, offered), func(key string) bool { return slices.Contains(offered, strings.TrimSuffix(key, optional)) })
	}
	requireOffered(t, "json.txt", closest(frozen(t, "json.txt"), slices.Collect(maps.Values(candidates)), lacks))
}

// encodable returns the types of what is passed to a parameter that takes anything, as an encoder's does.
func encodable(code []declaration) []types.Type {
	var found typeutil.Map
	for _, d := range code {
		for node := range ast.Preorder(d.Node) {
			call, _ := node.(*ast.CallExpr)
			if call == nil {
				continue
			}
			if callee, is := typeutil.Callee(d.Info, call).(*types.Func); is {
				parameters := callee.Origin().Signature().Params()
				for i, arg := range call.Args[:min(len(call.Args), parameters.Len())] {
					if takes, is := parameters.At(i).Type().Underlying().(*types.Interface); is && takes.Empty() {
						found.Set(d.TypeOf(arg), true)
					}
				}
			}
		}
	}
	return found.Keys()
}

// keys returns a line for each value in a type's JSON, with its path and kind.
func keys(path string, of types.Type, outer []types.Type) (lines []string) {
	for _, method := range []string{"MarshalJSON", "MarshalText"} {
		if found, _, _ := types.LookupFieldOrMethod(of, true, nil, method); found != nil {
			// Those that we use are times, durations and names.
			return []string{path + " string"}
		}
	}
	switch u := of.Underlying().(type) {
	case *types.Pointer:
		return keys(path, u.Elem(), outer)
	case *types.Slice:
		return keys(path+"[]", u.Elem(), outer)
	case *types.Map:
		return keys(path+".*", u.Elem(), outer)
	case *types.Struct:
		if slices.Contains(outer, of) {
			return []string{path + " recursive"}
		}
		for i := range u.NumFields() {
			lines = append(lines, fieldKeys(path, u.Field(i), reflect.StructTag(u.Tag(i)).Get("json"), append(outer, of))...)
		}
		return lines
	case *types.Basic:
		if u.Info()&types.IsNumeric != 0 {
			return []string{path + " number"}
		}
		return []string{path + " " + u.Name()}
	}
	return []string{path + " any"}
}

func fieldKeys(path string, field *types.Var, tag string, outer []types.Type) []string {
	name, options, _ := strings.Cut(tag, ",")
	switch {
	case field.Embedded() && name == "":
		return keys(path, field.Type(), outer)
	case !field.Exported() || name == "-":
		return nil
	}
	path += "." + cmp.Or(name, field.Name())
	lines := keys(path, field.Type(), outer)
	for i, line := range lines {
		// The keys inside an optional object are as certain as before, once it is there.
		if strings.Contains(options, "omit") && !strings.Contains(strings.TrimPrefix(strings.TrimPrefix(line, path), ".*"), ".") {
			lines[i] += optional
		}
	}
	return lines
}
