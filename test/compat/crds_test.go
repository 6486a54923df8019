package compat

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type crd struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Spec struct {
		Scope    string
		Names    object
		Versions []struct {
			Name                     string
			Served                   bool
			Subresources             object
			SelectableFields         []object
			AdditionalPrinterColumns []object
			Schema                   struct{ OpenAPIV3Schema object }
		}
	}
}

// crds returns the schema of each served version, and all else that is promised as lines.
func crds(t *testing.T, tree string) (schemas map[string]object, lines []string) {
	schemas = map[string]object{}
	for _, c := range ofKind[crd](t, render(t, chartOf(tree)), "CustomResourceDefinition") {
		add := func(what string, value any) {
			lines = append(lines, fmt.Sprintf("%s: %s %v", c.Metadata.Name, what, value))
		}
		add("scope", c.Spec.Scope)
		add("resource-policy", c.Metadata.Annotations["helm.sh/resource-policy"])
		for kind, names := range c.Spec.Names {
			for _, name := range members(names) {
				add(kind, name)
			}
		}
		for _, version := range c.Spec.Versions {
			if !version.Served {
				continue
			}
			add("version", version.Name)
			schemas[c.Metadata.Name+"/"+version.Name] = version.Schema.OpenAPIV3Schema
			for name, settings := range version.Subresources {
				add(version.Name+" subresource "+name, encode(settings))
			}
			for _, column := range slices.Concat(version.AdditionalPrinterColumns, version.SelectableFields) {
				delete(column, "description")
				add(version.Name+" column", encode(column))
			}
		}
	}
	return schemas, lines
}

func TestCRDsKeepTheirNamesAndAcceptAllThatTheyDid(t *testing.T) {
	was, promised := crds(t, released(t))
	is, offered := crds(t, tested(t))
	require.NotEmpty(t, was)
	broken := missing(promised, offered)
	for _, version := range slices.Sorted(maps.Keys(was)) {
		broken = append(broken, narrowings(version, was[version], is[version])...)
	}
	requireNone(t, missing(broken, frozen(t, "harmless.txt")), "gone or narrowed in the CRDs")
}
