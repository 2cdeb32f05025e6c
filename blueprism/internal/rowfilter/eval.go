package rowfilter

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// evaluator computes one expression over the rows of a table.
type evaluator struct {
	table   *expr.Table
	culture *dotnet.Culture
	now     time.Time
	// keys caches the sort keys of recent texts, above all of constants.
	keys map[string]string
}

func newEvaluator(table *expr.Table, locale *expr.Locale) *evaluator {
	now := time.Now
	if locale.Now != nil {
		now = locale.Now
	}
	return &evaluator{table: table, culture: locale.Formats(), now: now().UTC(), keys: map[string]string{}}
}

func (e *evaluator) key(text string) string {
	const maxKeys = 4096
	key, known := e.keys[text]
	if !known {
		key = sortText(text)
		if len(e.keys) < maxKeys {
			e.keys[text] = key
		}
	}
	return key
}

// holds reports whether a condition is true of a row. Null is not true.
func (e *evaluator) holds(n *node, row []expr.Value) (bool, error) {
	value, err := e.eval(n, row)
	if err != nil || value == nil {
		return false, err
	}
	value, err = e.convert(value, kindBoolean)
	if err != nil {
		return false, errors.New("the filter does not evaluate to a Boolean term")
	}
	return as[bool](value), nil
}

func (e *evaluator) eval(n *node, row []expr.Value) (any, error) {
	switch {
	case n.op == opConstant:
		return n.value, nil
	case n.op == opColumn:
		return operand(row[n.column]), nil
	case n.op == "and" || n.op == "or":
		return e.logic(n, row)
	case n.op == "iif":
		condition, err := e.holds(n.operands[0], row)
		if err != nil {
			return nil, err
		}
		if condition {
			return e.eval(n.operands[1], row)
		}
		return e.eval(n.operands[2], row)
	case isAggregate(n.op):
		return e.aggregate(n)
	}
	values := make([]any, len(n.operands))
	for i, child := range n.operands {
		var err error
		values[i], err = e.eval(child, row)
		if err != nil {
			return nil, err
		}
	}
	return e.operate(n.op, values)
}

// logic evaluates the right side only when the left leaves the result open.
func (e *evaluator) logic(n *node, row []expr.Value) (any, error) {
	var result any
	for _, side := range n.operands {
		value, err := e.eval(side, row)
		switch {
		case err != nil:
			return nil, err
		case value == nil && n.op == "and":
			return nil, nil
		case value == nil:
			// OR gives its other side.
		case kindOf(value) != kindBoolean:
			return nil, fmt.Errorf("cannot perform '%s' operation on %s", n.op, kindOf(value))
		case as[bool](value) == (n.op == "or"):
			return value, nil
		default:
			result = value
		}
	}
	return result, nil
}

func (e *evaluator) operate(op string, values []any) (any, error) {
	first := values[0]
	switch {
	case op == opIsNull:
		return first == nil, nil
	case op == "isnull" && first == nil:
		return values[1], nil
	case op == "isnull", op == opGroup, first == nil:
		return first, nil
	case op == "in":
		return e.among(first, values[1:])
	case len(values) > 1 && values[1] == nil:
		return nil, nil
	}
	switch op {
	case "not":
		flag, err := e.convert(first, kindBoolean)
		return !as[bool](flag), err
	case opNegate, "abs":
		if !kindOf(first).numeric() {
			return nil, fmt.Errorf("%s needs a number, not %s", op, kindOf(first))
		}
		sign, err := e.compare(op, first, int64(0))
		if op == "abs" && sign >= 0 {
			return first, err
		}
		return e.arithmetic("-", int64(0), first)
	case "+", "-", "*", "/", "%":
		return e.arithmetic(op, first, values[1])
	case "convert":
		return e.convertNamed(first, as[string](values[1]))
	case "like", "len", "trim", "substring":
		return textOperation(op, values)
	}
	sign, err := e.compare(op, first, values[1])
	return satisfies(op, sign), err
}

// satisfies reports whether the order of two values meets a comparison.
func satisfies(op string, sign int) bool {
	return strings.Contains(op, [...]string{"<", "=", ">"}[sign+1])
}

// among converts each item of the list to the type of the value.
func (e *evaluator) among(value any, list []any) (bool, error) {
	for _, item := range list {
		if item == nil {
			continue
		}
		converted, err := e.convert(item, kindOf(value))
		if err != nil {
			return false, cannotPerform("=", value, item)
		}
		sign, err := e.compare("=", value, converted)
		if err != nil || sign == 0 {
			return err == nil, err
		}
	}
	return false, nil
}

var namedKinds = map[string]kind{
	"System.String": kindString, "System.Boolean": kindBoolean, "System.Int32": kindInteger, "System.Int64": kindInteger,
	"System.Decimal": kindDecimal, "System.Double": kindDouble, "System.DateTime": kindDateTime, "System.TimeSpan": kindTimeSpan,
}

func (e *evaluator) convertNamed(value any, name string) (any, error) {
	to, known := namedKinds[name]
	if !known {
		return nil, fmt.Errorf("converting to %.40q in a filter: %w", name, errors.ErrUnsupported)
	}
	return e.convert(value, to)
}

func textOperation(op string, values []any) (any, error) {
	text, isText := values[0].(string)
	switch {
	case op == "like" && (!isText || kindOf(values[1]) != kindString):
		return nil, cannotPerform("Like", values[0], values[1])
	case !isText:
		return nil, fmt.Errorf("type mismatch in function argument: %s() expects System.String", op)
	case op == "like":
		return like(text, as[string](values[1]))
	case op == "trim":
		return strings.TrimSpace(text), nil
	}
	units := utf16.Encode([]rune(text))
	if op == "len" {
		return int64(len(units)), nil
	}
	start, length := as[int64](values[1])-1, as[int64](values[2])
	switch size := int64(len(units)); {
	case start < 0 || length < 0 || kindOf(values[2]) != kindInteger:
		return nil, errors.New("an argument of Substring() is out of range")
	case length == 0:
		return "", nil
	case start > size:
		return nil, nil
	default:
		return string(utf16.Decode(units[start:][:min(length, size-start)])), nil
	}
}

var (
	// likePattern has wildcards only at its ends. Brackets make one character literal.
	likePattern = regexp.MustCompile(`(?s)^([*%]*)((?:\[.\]|[^*%\[])*)([*%]*)$`)
	bracketed   = regexp.MustCompile(`(?s)\[(.)\]`)
)

func like(text, pattern string) (bool, error) {
	parts := likePattern.FindStringSubmatch(pattern)
	if parts == nil {
		return false, fmt.Errorf("error in Like operator: the string pattern '%.80s' is invalid", pattern)
	}
	fold := func(s string) string { return strings.ReplaceAll(s, "ß", "ss") }
	text = fold(strings.ToLower(strings.TrimRight(text, " \u3000")))
	part := fold(strings.ToLower(bracketed.ReplaceAllString(parts[2], "$1")))
	switch leading, trailing := parts[1] != "", parts[3] != ""; {
	case leading && trailing:
		return strings.Contains(text, part), nil
	case leading:
		return strings.HasSuffix(text, strings.TrimRight(part, " ")), nil
	case trailing:
		return strings.HasPrefix(text, part), nil
	}
	return text == strings.TrimRight(part, " "), nil
}

func isAggregate(name string) bool {
	return name == "min" || name == "max" || name == "sum" || name == "avg" || name == "count"
}

// aggregate computes a function of a whole column, once.
func (e *evaluator) aggregate(n *node) (any, error) {
	count := int64(e.table.Len())
	switch {
	case n.op == "count":
		return count, nil
	case n.value != nil:
		return n.value, nil
	}
	var result any
	for _, row := range e.table.All() {
		value := operand(row[n.operands[0].column])
		var err error
		result, err = e.accumulate(n.op, result, value)
		if err != nil {
			return nil, err
		}
	}
	var err error
	if n.op == "avg" {
		result, err = e.arithmetic("/", result, count)
	}
	n.value = result
	return result, err
}

func (e *evaluator) accumulate(function string, result, value any) (any, error) {
	adds := function == "sum" || function == "avg"
	switch {
	case adds && !kindOf(value).numeric():
		return nil, fmt.Errorf("invalid usage of aggregate function %s() and type %s", function, kindOf(value))
	case result == nil:
		return value, nil
	case adds:
		return e.arithmetic("+", result, value)
	}
	sign, err := e.compare(function, value, result)
	if sign != 0 && (sign > 0) == (function == "max") {
		return value, err
	}
	return result, err
}
