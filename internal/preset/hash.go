package preset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	v1 "github.com/podsteward/podsteward/api/v1"
	"github.com/podsteward/podsteward/internal/preset/cloudsql"
)

// hash covers only what the user wrote. It is stored in pods, and a different result for the same preset would make
// them all outdated, so it must not depend on the order of our struct fields or on how empty ones are encoded.
func hash(injection *v1.Injection) string {
	injection = injection.DeepCopy()
	// The added containers are shallow copies, so their ports are those of the injection.
	for _, added := range addedContainers(injection) {
		dropDefaultProtocol(added.Ports)
	}
	if sql := injection.CloudSQL; sql != nil && !cloudsql.Generated(sql) {
		dropDefaultProtocol(sql.AuthProxyContainer.Container.Ports)
	}
	markEmptySelectors(injection)
	sum := sha256.Sum256(mustMarshal(prune(toJSON(injection))))
	return hex.EncodeToString(sum[:5])
}

// dropDefaultProtocol undoes the CRD's default, so that a file and the stored preset have the same hash.
func dropDefaultProtocol(ports []corev1.ContainerPort) {
	for i := range ports {
		if ports[i].Protocol == corev1.ProtocolTCP {
			ports[i].Protocol = ""
		}
	}
}

// markEmptySelectors keeps those that select everything from being pruned, since an absent one means something else.
func markEmptySelectors(injection *v1.Injection) {
	mark := func(selectors ...*metav1.LabelSelector) {
		for _, s := range selectors {
			if s != nil && len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
				s.MatchLabels = map[string]string{"": ""}
			}
		}
	}
	for _, spread := range injection.TopologySpreadConstraints {
		mark(spread.LabelSelector)
	}
	for _, term := range podTerms(injection.Affinity) {
		mark(term.LabelSelector, term.NamespaceSelector)
	}
}

// mustMarshal encodes API values and our own records, which cannot fail.
func mustMarshal[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	utilruntime.Must(err)
	return encoded
}

// toJSON converts an API struct, which cannot fail.
func toJSON[T any](value *T) map[string]any {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(value)
	utilruntime.Must(err)
	return converted
}

// prune removes nulls and empty objects.
func prune(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = prune(value[i])
		}
	case map[string]any:
		for key := range value {
			pruned := prune(value[key])
			if pruned == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}
