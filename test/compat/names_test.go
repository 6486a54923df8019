package compat

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"
)

// A use is a place where code has a string constant.
type use struct {
	value string
	of    types.Type
	// compared means that the code only asks whether something has the value, and does not give it.
	compared bool
}

func uses(code []declaration) (found []use) {
	for _, d := range code {
		ast.PreorderStack(d.Node, nil, func(node ast.Node, stack []ast.Node) bool {
			expr, _ := node.(ast.Expr)
			if value, is := constantString(d, expr); is {
				found = append(found, use{value, d.TypeOf(expr), compared(expr, stack)})
			} else if sum, is := node.(*ast.BinaryExpr); is && sum.Op == token.ADD {
				found = append(found, composed(d, sum)...)
			}
			return true
		})
	}
	return found
}

func constantString(d declaration, expr ast.Expr) (string, bool) {
	if value := d.Types[expr].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

func compared(expr ast.Expr, stack []ast.Node) bool {
	for _, outer := range slices.Backward(stack) {
		switch o := outer.(type) {
		case *ast.BinaryExpr:
			return o.Op == token.EQL || o.Op == token.NEQ
		case *ast.CaseClause:
			return slices.Contains(o.List, expr)
		case *ast.CallExpr:
			return types.ExprString(o.Fun) == "slices.Contains"
		case ast.Stmt:
			return false
		}
	}
	return false
}

// composed returns all that "Prefix" + string(x) can be, where x's type has constants.
func composed(d declaration, sum *ast.BinaryExpr) (found []use) {
	prefix, isConstant := constantString(d, sum.X)
	conversion, isCall := sum.Y.(*ast.CallExpr)
	if !isConstant || !isCall || !d.Types[conversion.Fun].IsType() {
		return nil
	}
	if named, is := d.TypeOf(conversion.Args[0]).(*types.Named); is {
		scope := named.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if c, is := scope.Lookup(name).(*types.Const); is && c.Type() == named && c.Val().Kind() == constant.String {
				found = append(found, use{value: prefix + constant.StringVal(c.Val()), of: d.TypeOf(sum)})
			}
		}
	}
	return found
}

func testEnumerations(t *testing.T, code []declaration) {
	given := map[types.Type][]string{}
	for _, u := range uses(code) {
		if _, named := u.of.(*types.Named); named && !u.compared && u.value != "" {
			given[u.of] = append(given[u.of], u.value)
		}
	}
	requireOffered(t, "enumerations.txt", closest(frozen(t, "enumerations.txt"), slices.Collect(maps.Values(given)), missing))
}

func testReasons(t *testing.T, code []declaration) {
	requireUsed(t, "reasons.txt", slices.DeleteFunc(uses(code), func(u use) bool { return u.compared }))
}

func testNames(t *testing.T, code []declaration) { requireUsed(t, "names.txt", uses(code)) }

// requireUsed takes a list whose lines are "WHAT: VALUE". Nothing in the code says what a string is for, so these lists are not generated.
func requireUsed(t *testing.T, list string, found []use) {
	requireNone(t, slices.DeleteFunc(frozen(t, list), func(line string) bool {
		_, value, _ := strings.Cut(line, ": ")
		return slices.ContainsFunc(found, func(u use) bool { return u.value == value })
	}), "promised in testdata/"+list+", but in no code that main reaches")
}
