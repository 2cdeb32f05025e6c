// Package rowfilter selects, sorts and computes over a collection's rows as a
// .NET DataTable does. Its language is that of Filter Collection.
package rowfilter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

const (
	// maxDepth bounds the nesting of an expression, and maxTokens its length.
	maxDepth  = 100
	maxTokens = 100_000
)

// The operators that are not written as they are named.
const (
	opConstant = "constant"
	opColumn   = "column"
	opGroup    = "()"
	opNegate   = "negate"
	opIsNull   = "is null"
)

// node is an operator, a function in lower case, a constant or a column.
type node struct {
	op       string
	operands []*node
	// value is a constant, or an aggregate once it has been computed.
	value  any
	column int
}

// tokenPattern matches a text, a date, a name in brackets or back quotes, a
// number, a word, or a symbol.
var tokenPattern = regexp.MustCompile(`'(?:[^']|'')*'|#[^#]*#|\[(?:\\.|[^\]\\])*\]|` + "`[^`]*`" +
	`|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[\pL_][\pL\d_]*|<\s*[>=]|>\s*=|\S`)

// levels lists the binary operators, loosest first. NOT lies between AND and the comparisons.
var levels = [][]string{{"or"}, {"and"}, nil, {"=", "<>", "<", ">", "<=", ">=", "like", "in", "is", "not"}, {"+", "-"}, {"*", "/", "%"}}

// arities gives the number of arguments of each function.
var arities = map[string]int{
	"len": 1, "trim": 1, "abs": 1, "isnull": 2, "convert": 2, "iif": 3, "substring": 3,
	"min": 1, "max": 1, "sum": 1, "avg": 1, "count": 1,
}

type parser struct {
	table  *expr.Table
	tokens []string
	depth  int
}

func parse(source string, table *expr.Table) (*node, error) {
	p := &parser{table: table, tokens: tokenPattern.FindAllString(source, maxTokens+1)}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("the expression has more than %d parts", maxTokens)
	}
	root, err := p.binary(0)
	if err == nil && len(p.tokens) > 0 {
		err = fmt.Errorf("syntax error: missing operator before %.40s", p.tokens[0])
	}
	return root, err
}

// peek returns the next token in lower case and without spaces, or "" at the end.
func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return strings.ToLower(strings.Join(strings.Fields(p.tokens[0]), ""))
}

func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(token string) error {
	if !p.accept(token) {
		return fmt.Errorf("syntax error: %s is missing", strings.ToUpper(token))
	}
	return nil
}

func apply(op string, operands ...*node) *node { return &node{op: op, operands: operands} }

// nested parses at a level, one step deeper.
func (p *parser) nested(level int) (*node, error) {
	if p.depth >= maxDepth {
		return nil, errors.New("the expression is too complex")
	}
	p.depth++
	defer func() { p.depth-- }()
	return p.binary(level)
}

func (p *parser) binary(level int) (*node, error) {
	switch {
	case level == len(levels):
		return p.unary()
	case levels[level] == nil && p.accept("not"):
		operand, err := p.nested(level)
		return apply("not", operand), err
	}
	left, err := p.binary(level + 1)
	for err == nil && slices.Contains(levels[level], p.peek()) {
		left, err = p.rightSide(left, level)
	}
	return left, err
}

// rightSide parses an operator of the level, and what follows it.
func (p *parser) rightSide(left *node, level int) (*node, error) {
	op := p.peek()
	p.accept(op)
	switch op {
	case "not":
		if next := p.peek(); next != "like" && next != "in" {
			return nil, errors.New("syntax error: LIKE or IN must follow NOT")
		}
		test, err := p.rightSide(left, level)
		return apply("not", test), err
	case "is":
		test := apply(opIsNull, left)
		if p.accept("not") {
			test = apply("not", test)
		}
		return test, p.expect("null")
	case "in":
		list, err := p.list()
		return apply(op, slices.Insert(list, 0, left)...), err
	}
	right, err := p.binary(level + 1)
	return apply(op, left, right), err
}

// list parses operands in parentheses.
func (p *parser) list() (operands []*node, err error) {
	if err := p.expect("("); err != nil {
		return nil, err
	}
	for more := true; more; more = p.accept(",") {
		operand, err := p.nested(0)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
	}
	return operands, p.expect(")")
}

func (p *parser) unary() (*node, error) {
	switch {
	case len(p.tokens) == 0:
		return nil, errors.New("syntax error: an operand is missing at the end")
	case p.accept("-"):
		operand, err := p.nested(len(levels))
		if err == nil && operand.op == opConstant && kindOf(operand.value).numeric() {
			value, err := new(evaluator).arithmetic("-", int64(0), operand.value)
			return &node{op: opConstant, value: value}, err
		}
		return apply(opNegate, operand), err
	case p.accept("+"):
		return p.nested(len(levels))
	case p.accept("("):
		inner, err := p.nested(0)
		if err != nil {
			return nil, err
		}
		return apply(opGroup, inner), p.expect(")")
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	value, isConstant, err := constant(token)
	switch {
	case isConstant || err != nil:
		return &node{op: opConstant, value: value}, err
	case p.peek() == "(":
		return p.call(strings.ToLower(token))
	}
	return p.column(token)
}

func constant(token string) (value any, isConstant bool, err error) {
	switch first := token[0]; {
	case strings.EqualFold(token, "true"), strings.EqualFold(token, "false"):
		return strings.EqualFold(token, "true"), true, nil
	case strings.EqualFold(token, "null"):
		return nil, true, nil
	case first == '\'' && len(token) == 1:
		return nil, false, errors.New("syntax error: a text lacks its closing quote")
	case first == '\'':
		return strings.ReplaceAll(token[1:len(token)-1], "''", "'"), true, nil
	case first == '#' && len(token) > 1:
		// A date constant is month first in every locale.
		moment, ok := dotnet.US.ParseDateTime(token[1:len(token)-1], time.Now().UTC())
		if !ok {
			return nil, false, fmt.Errorf("%.40s is not a date, month first", token)
		}
		return moment, true, nil
	case '0' <= first && first <= '9', first == '.' && len(token) > 1:
		value, err := numberConstant(token)
		return value, true, err
	}
	return nil, false, nil
}

func numberConstant(token string) (any, error) {
	if whole, err := strconv.ParseInt(token, 10, 64); err == nil {
		return whole, nil
	}
	if number, ok := dotnet.US.ParseDecimal(token); ok {
		return number, nil
	}
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		return decimal.Decimal{}, dotnet.ErrOverflow
	}
	return f, nil
}

func (p *parser) call(name string) (*node, error) {
	arity, known := arities[name]
	if !known {
		if name == "stdev" || name == "var" {
			return nil, fmt.Errorf("the filter function %s: %w", name, errors.ErrUnsupported)
		}
		return nil, fmt.Errorf("the expression contains undefined function call %.40s()", name)
	}
	arguments, err := p.list()
	switch {
	case err != nil:
		return nil, err
	case len(arguments) != arity:
		return nil, fmt.Errorf("invalid number of arguments: function %s()", name)
	case isAggregate(name) && arguments[0].op != opColumn:
		return nil, fmt.Errorf("syntax error: %s() takes a single column", name)
	}
	return apply(name, arguments...), nil
}

var unescapeName = strings.NewReplacer(`\]`, `]`, `\\`, `\`)

func (p *parser) column(token string) (*node, error) {
	name := token
	if len(token) > 1 && (token[0] == '[' || token[0] == '`') {
		name = unescapeName.Replace(token[1 : len(token)-1])
	}
	column := p.table.Column(name)
	if column < 0 {
		return nil, fmt.Errorf("cannot find column [%.80s]", name)
	}
	return &node{op: opColumn, column: column}, nil
}
