package inject

import (
	"encoding/json"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsteward/podsteward/internal/preset"
)

// applyAt patches the pod or template at a path in the raw object, as the API server would.
func applyAt(object map[string]any, path []string, operations []preset.Operation) ([]byte, error) {
	if len(operations) == 0 {
		return json.Marshal(object)
	}
	// People leave out empty objects that the API server would send, or write them as null.
	pod, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	dropNulls(pod)
	prefix := strings.Join(append([]string{""}, path...), "/")
	for i := range operations {
		operations[i].Path = prefix + operations[i].Path
		if operations[i].From != "" {
			operations[i].From = prefix + operations[i].From
		}
	}
	encoded, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	before, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd = true
	after, err := patch.ApplyWithOptions(before, options)
	if err != nil {
		return nil, fmt.Errorf("the patch does not apply: %w", err)
	}
	return after, nil
}

func dropNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			dropNulls(entry)
		}
	case map[string]any:
		for key, member := range value {
			dropNulls(member)
			if member == nil && (key == "metadata" || key == "resources") {
				delete(value, key)
			}
		}
	}
}
