package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"
)

// Decode fills in a typed object. It passes over unknown fields, which may be newer than our types.
func (o *Object) Decode(into runtime.Object) error {
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(o.JSON, into); err != nil {
		return o.explain(err, reflect.TypeOf(into))
	}
	into.GetObjectKind().SetGroupVersionKind(o.GroupVersionKind())
	return nil
}

// DecodeStrict is Decode for our own kinds, where an unknown field is a mistake.
func (o *Object) DecodeStrict(into runtime.Object) error {
	mistakes, err := strictjson.UnmarshalStrict(o.JSON, into)
	if err != nil {
		return o.explain(err, reflect.TypeOf(into))
	}
	if len(mistakes) > 0 {
		return o.Errorf("%s", strings.ReplaceAll(errors.Join(mistakes...).Error(), "\n", ", "))
	}
	return nil
}

// explain looks for the field itself where the decoder passes on an error without one.
func (o *Object) explain(err error, t reflect.Type) error {
	if f, _, _ := o.fit(t); f.badScalar != nil {
		return o.Errorf("%w", f.badScalar)
	}
	return o.Errorf("%w", explainDecoding(err))
}

// The decoder puts the names of embedded structs into its paths.
var embeddedName = regexp.MustCompile(`\b[A-Z]\w*\.`)

// explainDecoding speaks of the file's fields rather than of Go's types.
func explainDecoding(err error) error {
	if bad, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not a time as Kubernetes writes it, such as 2030-01-31T12:00:00Z", bad.Value)
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || mismatch.Field == "" {
		return err
	}
	found, field, goType := mismatch.Value, embeddedName.ReplaceAllString(mismatch.Field, ""), mismatch.Type.String()
	wanted := "a mapping"
	switch {
	case goType == "string" && found != "array" && found != "object":
		return fmt.Errorf("%s must be a string, not a %s: put it in quotes", field, found)
	case strings.HasPrefix(goType, "[]"):
		wanted = "a list"
	case strings.HasPrefix(goType, "int"):
		wanted = "a whole number"
	case goType == "bool":
		wanted = "true or false"
	case found == "object", goType == "string":
		wanted = "a single value"
	case !strings.HasPrefix(goType, "map["):
		wanted = "of type " + goType[strings.LastIndex(goType, ".")+1:]
	}
	return fmt.Errorf("%s must be %s (found: %s)", field, wanted, found)
}
