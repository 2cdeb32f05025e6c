package rowfilter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// kind is the .NET type of an operand. Of two, the later one wins.
type kind int

// An operand is held as nil, string, bool, int64, decimal.Decimal, float64,
// time.Duration, time.Time or expr.Value, in the order of these kinds.
const (
	kindNull kind = iota
	kindString
	kindBoolean
	kindInteger
	kindDecimal
	kindDouble
	kindTimeSpan
	kindDateTime
	kindObject
)

func (k kind) String() string {
	return "System." + [...]string{"DBNull", "String", "Boolean", "Int32", "Decimal", "Double", "TimeSpan", "DateTime", "Object"}[k]
}

func (k kind) numeric() bool { return kindInteger <= k && k <= kindDouble }

func kindOf(value any) kind {
	switch value.(type) {
	case nil:
		return kindNull
	case string:
		return kindString
	case bool:
		return kindBoolean
	case int64:
		return kindInteger
	case decimal.Decimal:
		return kindDecimal
	case float64:
		return kindDouble
	case time.Duration:
		return kindTimeSpan
	case time.Time:
		return kindDateTime
	}
	return kindObject
}

// operand returns a cell as a Code stage receives it.
func operand(cell expr.Value) any {
	switch cell.Type() {
	case expr.Text, expr.Password:
		return cell.Encode()
	case expr.Number:
		return cell.Decimal()
	case expr.Flag:
		return cell.Bool()
	case expr.Date, expr.DateTime:
		return cell.Moment()
	case expr.Time:
		return time.Time{}.Add(cell.Duration())
	case expr.TimeSpan:
		return cell.Duration()
	}
	return cell
}

// Text returns a cell as its ToString() does in a Code stage.
func Text(cell expr.Value, culture *dotnet.Culture) string {
	return toString(operand(cell), culture)
}

func toString(value any, culture *dotnet.Culture) string {
	switch v := value.(type) {
	case string:
		return v
	case bool:
		return expr.FlagOf(v).Encode()
	case int64:
		return strconv.FormatInt(v, 10)
	case decimal.Decimal:
		return culture.FormatDecimal(v)
	case float64:
		return culture.FormatDouble(v)
	case time.Duration:
		return dotnet.FormatTimeSpan(v)
	case time.Time:
		text, _ := culture.FormatDateTime(v, "G") // The pattern is valid.
		return text
	}
	return ""
}

// convert is System.Convert, for a value that is not null.
func (e *evaluator) convert(value any, to kind) (any, error) {
	from := kindOf(value)
	switch {
	case from == to:
		return value, nil
	case to == kindString:
		return toString(value, e.culture), nil
	case from == kindString:
		if converted, ok := e.parseAs(strings.TrimSpace(toString(value, e.culture)), to); ok {
			return converted, nil
		}
	case from.numeric() && to.numeric():
		return convertNumber(value, to)
	}
	return nil, fmt.Errorf("cannot convert a value of %s to %s", from, to)
}

func (e *evaluator) parseAs(text string, to kind) (any, bool) {
	switch to {
	case kindBoolean:
		return strings.EqualFold(text, "true"), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	case kindInteger:
		whole, err := strconv.ParseInt(text, 10, 64)
		return whole, err == nil
	case kindDecimal:
		return e.culture.ParseDecimal(text)
	case kindDouble:
		number, ok := e.culture.ParseDecimal(text)
		return number.InexactFloat64(), ok
	case kindDateTime:
		return e.culture.ParseDateTime(text, e.now)
	case kindTimeSpan:
		span, err := expr.Decode(expr.TimeSpan, text)
		return span.Duration(), err == nil && text != ""
	}
	return nil, false
}

func convertNumber(value any, to kind) (any, error) {
	var number decimal.Decimal
	var err error
	switch v := value.(type) {
	case int64:
		number = decimal.NewFromInt(v)
	case decimal.Decimal:
		number = v
	case float64:
		number, err = dotnet.FromDouble(v)
	}
	switch to {
	case kindInteger:
		if number.Abs().GreaterThan(decimal.NewFromInt(math.MaxInt64)) {
			return nil, dotnet.ErrOverflow
		}
		return number.RoundBank(0).IntPart(), err
	case kindDouble:
		return number.InexactFloat64(), err
	}
	return number, err
}

// sortText is a text's sort key. Trailing spaces do not count.
func sortText(text string) string { return dotnet.SortKey(strings.TrimRight(text, " \u3000")) }

// order compares two values of one kind. Texts must be sort keys.
func order(left, right any) int {
	switch l := left.(type) {
	case string:
		return strings.Compare(l, as[string](right))
	case bool:
		return expr.Compare(expr.FlagOf(l), expr.FlagOf(as[bool](right)))
	case int64:
		return cmp.Compare(l, as[int64](right))
	case decimal.Decimal:
		return l.Cmp(as[decimal.Decimal](right))
	case float64:
		return cmp.Compare(l, as[float64](right))
	case time.Duration:
		return cmp.Compare(l, as[time.Duration](right))
	case time.Time:
		return l.Compare(as[time.Time](right))
	}
	return 0
}

// as gives an operand whose kind is known, and the zero value for null.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func cannotPerform(op string, left, right any) error {
	return fmt.Errorf("cannot perform '%s' operation on %s and %s", op, kindOf(left), kindOf(right))
}

// unify converts two operands to the kind in which an operator works on them.
func (e *evaluator) unify(op string, left, right any) (l, r any, err error) {
	common := max(kindOf(left), kindOf(right))
	if op == "/" && common == kindInteger {
		common = kindDouble
	}
	l, leftErr := e.convert(left, common)
	r, rightErr := e.convert(right, common)
	if leftErr != nil || rightErr != nil || common == kindObject {
		return nil, nil, cannotPerform(op, left, right)
	}
	return l, r, nil
}

func (e *evaluator) compare(op string, left, right any) (int, error) {
	left, right, err := e.unify(op, left, right)
	if text, isText := left.(string); isText {
		return strings.Compare(e.key(text), e.key(as[string](right))), nil
	}
	return order(left, right), err
}

func (e *evaluator) arithmetic(op string, left, right any) (any, error) {
	switch leftKind, rightKind := kindOf(left), kindOf(right); {
	case op == "+" && (leftKind == kindString || rightKind == kindString):
		joined := toString(left, e.culture) + toString(right, e.culture)
		if len(joined) > expr.MaxText {
			return nil, expr.ErrTextTooLong
		}
		return joined, nil
	case leftKind >= kindTimeSpan || rightKind >= kindTimeSpan:
		return nil, fmt.Errorf("arithmetic on dates in a filter: %w", errors.ErrUnsupported)
	case !leftKind.numeric() && !rightKind.numeric():
		return nil, cannotPerform(op, left, right)
	}
	left, right, err := e.unify(op, left, right)
	if err != nil {
		return nil, err
	}
	if op == "%" && kindOf(left) != kindInteger {
		return nil, cannotPerform(op, left, right)
	}
	if op == "/" && kindOf(left) == kindDouble {
		return as[float64](left) / as[float64](right), nil
	}
	l, leftErr := convertNumber(left, kindDecimal)
	r, rightErr := convertNumber(right, kindDecimal)
	result, err := calculate(op, as[decimal.Decimal](l), as[decimal.Decimal](r))
	if err := cmp.Or(leftErr, rightErr, err); err != nil {
		return nil, err
	}
	return convertNumber(result, kindOf(left))
}

func calculate(op string, left, right decimal.Decimal) (decimal.Decimal, error) {
	switch op {
	case "+":
		return dotnet.Fit(left.Add(right))
	case "-":
		return dotnet.Fit(left.Sub(right))
	case "*":
		return dotnet.Multiply(left, right)
	case "/":
		return dotnet.Divide(left, right)
	}
	if right.IsZero() {
		return decimal.Decimal{}, dotnet.ErrDivisionByZero
	}
	return left.Mod(right), nil
}
