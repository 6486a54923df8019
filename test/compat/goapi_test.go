package compat

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func TestExportedGoAPIIsCompatible(t *testing.T) {
	public := func(tree string) *apidiff.Module {
		module := &apidiff.Module{Path: modulePath}
		for _, p := range load(t, tree, packages.NeedName|packages.NeedTypes, "./api/v1", "./checkclient") {
			module.Packages = append(module.Packages, p.Types)
		}
		require.Len(t, module.Packages, 2)
		return module
	}
	var broken []string
	for _, change := range apidiff.ModuleChanges(public(released(t)), public(tested(t))).Changes {
		if !change.Compatible {
			broken = append(broken, change.Message)
		}
	}
	requireNone(t, broken, "incompatible in api/v1 or checkclient")
}
