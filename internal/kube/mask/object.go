package mask

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Objects masks objects of any kind. A value that is hidden whole gets a number, as in ***1, which is the same for the
// same value, so that it still shows which credentials differ or have changed. It is safe for concurrent use.
type Objects struct {
	mu      sync.Mutex
	numbers map[[sha256.Size]byte]int
}

var (
	// These select or identify objects, and stop matching if they change.
	identifying   = []string{"labels", "matchLabels", "matchExpressions", "nodeSelector", "selector", "managedFields", "ownerReferences", "involvedObject"}
	resourceLists = strings.Fields("requests limits hard used capacity allocatable allocatedResources overhead min max default defaultRequest maxLimitRequestRatio")
	// In custom resources, these hold the name of a Secret.
	secretReference = lazy(`(?i)^existing|(tls|pull|credentials?|cert|certificate|ca|password|auth|token|config)Secrets?$`)
	// Some tools keep a whole manifest in an annotation or a ConfigMap, compressed.
	opaque = lazy(`^[A-Za-z0-9+/]+=*\s*$`)
)

const opaqueLength = 256

// Mask changes an object, given as its decoded JSON. The result still decodes to the object's type.
func (o *Objects) Mask(object map[string]any) {
	delete(object, "caBundle")
	emptyValues(object["binaryData"])
	if object["kind"] == "Secret" {
		emptyValues(object["data"])
		emptyValues(object["stringData"])
		unstructured.RemoveNestedField(object, "metadata", "annotations")
	}
	if object["kind"] == "Pod" {
		hideInStatus(object)
	}
	maskCommand(object)
	for key, value := range object {
		name := key
		switch {
		case slices.Contains(identifying, key), isResourceList(key, value):
			continue
		case key == "value":
			name, _ = object["name"].(string)
		// The second is what an ExternalSecret calls a key of the Secret that it makes.
		case isSecretReference(key, value), key == "secretKey" && object["remoteRef"] != nil, strings.Contains(key, "podsteward.io/"):
			name = ""
		}
		object[key] = o.value(name, value)
	}
}

func isSecretReference(key string, value any) bool {
	name, isText := value.(string)
	return strings.Contains(key, "Secret") && secretReference().MatchString(key) && (!isText || len(validation.IsDNS1123Subdomain(name)) == 0)
}

// isResourceList finds amounts, such as that of example.com/token, which would no longer decode if they were masked.
func isResourceList(key string, value any) bool {
	amounts, isMap := value.(map[string]any)
	if !isMap || !slices.Contains(resourceLists, key) {
		return false
	}
	for _, amount := range amounts {
		text, _ := amount.(string)
		if _, err := resource.ParseQuantity(text); err != nil {
			return false
		}
	}
	return true
}

func emptyValues(data any) {
	values, _ := data.(map[string]any)
	for key := range values {
		values[key] = ""
	}
}

// maskCommand takes a container's command and arguments as the one command line that they are.
func maskCommand(container map[string]any) {
	command, _ := container["command"].([]any)
	arguments, _ := container["args"].([]any)
	if line := slices.Concat(command, arguments); len(command) > 0 && len(arguments) > 0 {
		maskArguments(line)
		copy(command, line)
		copy(arguments, line[len(command):])
	}
}

func maskArguments(list []any) {
	var arguments []string
	for _, item := range list {
		argument, isText := item.(string)
		if !isText {
			return
		}
		arguments = append(arguments, argument)
	}
	for i, argument := range Arguments(arguments) {
		list[i] = argument
	}
}

func (o *Objects) value(name string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		o.Mask(v)
	case []any:
		maskArguments(v)
		for i := range v {
			v[i] = o.value(name, v[i])
		}
	case string:
		return o.text(name, v)
	case int64:
		if secrecyOf(name) == password {
			return o.numbered(strconv.FormatInt(v, 10))
		}
	}
	return value
}

func (o *Objects) text(name, value string) string {
	if secrecyOf(name).hides(value) || len(value) >= opaqueLength && opaque().MatchString(value) {
		return o.numbered(value)
	}
	// An annotation such as last-applied-configuration holds an object, whose arguments only show as such when parsed.
	var inner map[string]any
	if strings.HasPrefix(value, "{") && utiljson.Unmarshal([]byte(value), &inner) == nil {
		masked := runtime.DeepCopyJSON(inner)
		o.Mask(masked)
		if encoded, err := json.Marshal(masked); err == nil && !reflect.DeepEqual(inner, masked) {
			value = string(encoded)
		}
	}
	return Variable(name, value)
}

func (o *Objects) numbered(value string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.numbers == nil {
		o.numbers = map[[sha256.Size]byte]int{}
	}
	sum := sha256.Sum256([]byte(value))
	o.numbers[sum] = cmp.Or(o.numbers[sum], len(o.numbers)+1)
	return Mark + strconv.Itoa(o.numbers[sum])
}
