package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// This sees only what the fixtures bring about. testReasons has the rest.
func (in installation) testWrites(t *testing.T) {
	eventually(t, func(c *assert.CollectT) {
		var offered []string
		changes, _ := in.since(0)
		for _, change := range changes {
			o := change.object
			if about := asObject(o.Object["regarding"]); about != nil {
				offered = append(offered, fmt.Sprint(about["kind"], ": Event ", o.Object["type"], " ", o.Object["reason"], " from ", o.Object["reportingController"]))
			}
			conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
			for _, condition := range conditions {
				if o.GroupVersionKind().Group == "podsteward.io" {
					offered = append(offered, fmt.Sprint(o.GetKind(), ": condition ", asObject(condition)["type"]))
				}
			}
			for _, name := range slices.Concat(slices.Collect(maps.Keys(o.GetLabels())), slices.Collect(maps.Keys(o.GetAnnotations()))) {
				if strings.HasPrefix(name, "podsteward.io/") {
					offered = append(offered, o.GetKind()+": "+name)
				}
			}
		}
		requireOffered(c, "writes.txt", offered)
	})
}
