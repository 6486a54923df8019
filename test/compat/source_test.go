package compat

import (
	"go/ast"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/podsteward/podsteward"

func load(t *testing.T, tree string, mode packages.LoadMode, patterns ...string) []*packages.Package {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: tree, Mode: mode}, patterns...)
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	return loaded
}

// A declaration is of a function, a method, a variable or a type.
type declaration struct {
	ast.Node
	*types.Info
}

// liveCode returns the declarations that main and the init functions refer to, however indirectly. A type's methods are
// live with it.
func liveCode(t *testing.T) (live []declaration) {
	declared := map[types.Object][]declaration{}
	for _, p := range load(t, tested(t), packages.LoadSyntax, "./api/...", "./checkclient/...", "./cmd/...", "./internal/...") {
		declare := func(name *ast.Ident, node ast.Node) {
			d := declaration{node, p.TypesInfo}
			if name.Name == "main" || name.Name == "init" {
				live = append(live, d)
			} else {
				declared[d.ObjectOf(name)] = append(declared[d.ObjectOf(name)], d)
			}
		}
		for _, file := range p.Syntax {
			ast.Inspect(file, func(node ast.Node) bool {
				switch n := node.(type) {
				case *ast.File:
					return true
				case *ast.GenDecl:
					return n.Tok != token.CONST
				case *ast.FuncDecl:
					declare(ownerOf(n), n)
				case *ast.TypeSpec:
					declare(n.Name, n)
				case *ast.ValueSpec:
					for _, name := range n.Names {
						declare(name, n)
					}
				}
				return false
			})
		}
	}
	for i := 0; i < len(live); i++ {
		for node := range ast.Preorder(live[i].Node) {
			if name, is := node.(*ast.Ident); is {
				used := live[i].Uses[name]
				live = append(live, declared[used]...)
				delete(declared, used)
			}
		}
	}
	return live
}

// ownerOf returns the name of a method's type, or a function's own.
func ownerOf(f *ast.FuncDecl) *ast.Ident {
	if f.Recv != nil {
		for node := range ast.Preorder(f.Recv.List[0].Type) {
			if name, is := node.(*ast.Ident); is {
				return name
			}
		}
	}
	return f.Name
}

// Loading takes seconds, so these share it.
func TestSource(t *testing.T) {
	code := liveCode(t)
	t.Run("keeps each JSON key in the type that is encoded", func(t *testing.T) { testJSONKeys(t, code) })
	t.Run("keeps each cause and like value in its type", func(t *testing.T) { testEnumerations(t, code) })
	t.Run("still gives each condition and reason", func(t *testing.T) { testReasons(t, code) })
	t.Run("still uses each label and annotation", func(t *testing.T) { testNames(t, code) })
}
