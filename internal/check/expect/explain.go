package expect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"github.com/google/cel-go/parser"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/podsteward/podsteward/internal/kube/mask"
	"github.com/podsteward/podsteward/internal/kube/text"
)

// Miss is a part of an expression that is not true.
type Miss struct {
	// Expected is that part. Instead quotes the response, and so is not for everybody.
	Expected, Instead string
}

// Judge returns the operands of the outermost && that do not hold. Hide takes known credentials out of a text.
func (e *Expectation) Judge(r Response, hide func(string) string) []Miss {
	x := explainer{whole: e.ast.NativeRep(), variables: e.variables(r), hide: hide}
	result, _, err := e.program.Eval(x.variables)
	if result == types.True {
		return nil
	}
	whole := Miss{Expected: x.source(x.whole.Expr()), Instead: "it is not true"}
	if _, tooCostly := errors.AsType[interpreter.EvalCancelledError](err); tooCostly {
		whole.Instead = fmt.Sprintf("for this response it costs more than the limit of %d", MaxCost)
		return []Miss{whole}
	}
	var misses []Miss
	for _, part := range conjuncts(x.whole.Expr()) {
		if value, err := x.evaluate(part); value != types.True {
			misses = append(misses, Miss{Expected: x.source(part), Instead: x.instead(part, value, err)})
		}
	}
	if len(misses) == 0 {
		return []Miss{whole}
	}
	return misses
}

type explainer struct {
	whole     *ast.AST
	variables map[string]any
	hide      func(string) string
}

func conjuncts(e ast.Expr) []ast.Expr {
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.LogicalAnd {
		return []ast.Expr{e}
	}
	var all []ast.Expr
	for _, operand := range e.AsCall().Args() {
		all = append(all, conjuncts(operand)...)
	}
	return all
}

func (x explainer) source(e ast.Expr) string {
	// What cannot be written does not compile either, and evaluate says so.
	source, _ := parser.Unparse(e, x.whole.SourceInfo(), parser.WrapOnOperators())
	return source
}

func (x explainer) evaluate(e ast.Expr) (ref.Val, error) {
	part, err := compile(x.source(e))
	if err != nil {
		return nil, err
	}
	value, _, err := part.program.Eval(x.variables)
	return value, err
}

func (x explainer) instead(part ast.Expr, value ref.Val, err error) string {
	var facts, seen []string
	for _, subject := range subjects(part) {
		name := x.source(subject)
		if found, err := x.evaluate(subject); err == nil && !slices.Contains(seen, name) {
			facts, seen = append(facts, name+" is "+x.show(name, found)), append(seen, name)
		}
	}
	if err != nil {
		facts = append(facts, text.Bound(mask.Text(x.hide(err.Error())), maxValue))
	} else if value.Type() != types.BoolType {
		facts = append(facts, "that is neither true nor false")
	}
	return cmp.Or(strings.Join(facts, ", and "), "it is false")
}

// subjects returns the parts of the response that an expression looks at.
func subjects(e ast.Expr) []ast.Expr {
	switch {
	case isPath(e):
		return []ast.Expr{e}
	case e.Kind() == ast.SelectKind:
		return subjects(e.AsSelect().Operand())
	case e.Kind() == ast.ComprehensionKind:
		return subjects(e.AsComprehension().IterRange())
	case e.Kind() != ast.CallKind:
		return nil
	}
	var all []ast.Expr
	for _, operand := range operands(e.AsCall()) {
		all = append(all, subjects(operand)...)
	}
	return all
}

func operands(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.Args()
}

// isPath is true for json.items[0].name, and for the size of such a thing.
func isPath(e ast.Expr) bool {
	switch e.Kind() {
	case ast.SelectKind:
		return !e.AsSelect().IsTestOnly() && isPath(e.AsSelect().Operand())
	case ast.CallKind:
		steps := []string{operators.Index, operators.OptIndex, operators.OptSelect, "size", "orValue"}
		return slices.Contains(steps, e.AsCall().FunctionName()) && isPath(operands(e.AsCall())[0])
	default:
		return e.Kind() == ast.IdentKind
	}
}

const maxValue = 160

// show hides before it cuts, or half a credential would be left.
func (x explainer) show(name string, value ref.Val) string {
	switch plain := value.Value().(type) {
	case time.Duration:
		return plain.Round(100 * time.Microsecond).String()
	case string:
		field := strings.TrimRight(name, `"]`)
		field = field[strings.LastIndexAny(field, `."`)+1:]
		if strings.Contains(strings.ToLower(field), "cookie") {
			return mask.Mark
		}
		return strconv.Quote(text.Bound(mask.Variable(field, text.Bound(x.hide(plain), text.MaxInput)), maxValue))
	case map[string]string:
		return fmt.Sprintf("a map of %d", len(plain)/2)
	}
	native, _ := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if encodable, ok := native.(*structpb.Value); ok {
		return text.Bound(mask.Text(text.Bound(x.hide(compact(encodable)), text.MaxInput)), maxValue)
	}
	return "of type " + value.Type().TypeName()
}

func compact(value *structpb.Value) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value.AsInterface()) // It came from JSON.
	return strings.TrimSpace(out.String())
}
