// Package expect judges an HTTP response by a CEL expression, and says which part of that failed. It is pure.
package expect

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/lru"
)

const (
	// MaxBody is how much of a response is read.
	MaxBody = 1 << 20
	// MaxCost limits one evaluation, in CEL's units.
	MaxCost = 5_000_000
	// usualSize is taken for a list or text in the JSON, when the cost is estimated. With the largest that could come, any
	// loop would be refused. The limit holds for the real ones.
	usualSize = 300
)

// The variables that cost something to provide.
const (
	bodyVariable   = "body"
	jsonVariable   = "json"
	statusVariable = "status"
)

var environment = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(
		cel.Variable(statusVariable, cel.IntType), cel.Variable("headers", cel.MapType(cel.StringType, cel.StringType)),
		cel.Variable(bodyVariable, cel.StringType), cel.Variable(jsonVariable, cel.DynType), cel.Variable("duration", cel.DurationType),
		cel.Variable("tls", cel.BoolType),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.EnableMacroCallTracking(), ext.Strings(),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
	)
	utilruntime.Must(err)
	return env
})

// Expectation is a compiled expression. It is safe for concurrent use.
type Expectation struct {
	ast     *cel.Ast
	program cel.Program
	reads   map[string]bool
}

// compiled lets all checks with one expression share it.
var compiled = lru.New(1000)

// Compile refuses what is no condition, and what would cost too much for a usual response.
func Compile(expression string) (*Expectation, error) {
	e, err := compile(expression)
	if err != nil {
		return nil, err
	}
	if result := e.ast.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it must be true or false, and is of type %s", result)
	}
	cost, err := environment().EstimateCost(e.ast, sizes{})
	if err == nil && cost.Max > MaxCost {
		err = fmt.Errorf("it may cost %d, and the limit is %d; nest fewer loops, or search less text", cost.Max, MaxCost)
	}
	return e, err
}

func compile(expression string) (*Expectation, error) {
	remembered, _ := compiled.Get(expression)
	if e, known := remembered.(*Expectation); known {
		return e, nil
	}
	ast, issues := environment().Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, strings.TrimSuffix(first.Message, " (in container '')"))
	}
	program, err := environment().Program(ast, cel.CostLimit(MaxCost), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, err
	}
	e := &Expectation{ast: ast, program: program, reads: map[string]bool{}}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		e.reads[reference.Name] = true
	}
	compiled.Add(expression, e)
	return e, nil
}

type sizes struct{}

func (sizes) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if path := node.Path(); len(path) == 1 && path[0] == bodyVariable {
		return &checker.SizeEstimate{Max: MaxBody}
	}
	return &checker.SizeEstimate{Max: usualSize}
}

func (sizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}

// ReadsBody reports whether the body has to be fetched.
func (e *Expectation) ReadsBody() bool { return e.reads[bodyVariable] || e.reads[jsonVariable] }

// ReadsStatus reports whether the expression has its own say on the status.
func (e *Expectation) ReadsStatus() bool { return e.reads[statusVariable] }

// Response is what an expression sees.
type Response struct {
	Status int
	// Headers have their canonical names, as in Content-Type.
	Headers map[string][]string
	// Body has up to MaxBody bytes, and Cut says that there were more.
	Body     []byte
	Cut      bool
	Duration time.Duration
	TLS      bool
}

var errTooLarge = errors.New("the body is larger than 1 MiB, which is the limit")

// variables are any, as CEL has it.
func (e *Expectation) variables(r Response) map[string]any {
	variables := map[string]any{statusVariable: r.Status, "duration": r.Duration, "tls": r.TLS}
	if e.reads["headers"] {
		headers := map[string]string{}
		for name, values := range r.Headers {
			headers[name] = strings.Join(values, ", ")
			headers[strings.ToLower(name)] = headers[name]
		}
		variables["headers"] = headers
	}
	if e.reads[bodyVariable] && r.Cut {
		// That a text is not in its start would prove nothing.
		variables[bodyVariable] = types.WrapErr(errTooLarge)
	} else if e.reads[bodyVariable] {
		variables[bodyVariable] = strings.ToValidUTF8(string(r.Body), "\uFFFD")
	}
	if e.reads[jsonVariable] {
		value, err := r.json()
		if err != nil {
			value = types.WrapErr(err)
		}
		variables[jsonVariable] = value
	}
	return variables
}

func (r Response) json() (value any, err error) {
	switch {
	case r.Cut:
		return nil, errTooLarge
	case utiljson.Unmarshal([]byte(strings.TrimPrefix(string(r.Body), "\ufeff")), &value) != nil:
		return nil, fmt.Errorf("the body is not JSON: it has %d bytes of type %q", len(r.Body), strings.Join(r.Headers["Content-Type"], ", "))
	}
	return value, nil
}
