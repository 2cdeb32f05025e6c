package expr

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

// MaxText bounds a text result, in bytes.
const MaxText = 64 << 20

// ErrTextTooLong is the error of a result that passes [MaxText].
var ErrTextTooLong = fmt.Errorf("the result is longer than %d MB", MaxText>>20)

// operationPlan gives the types to which an operator casts its operands, and
// that of its result. The checker and the evaluator share it, so they agree.
type operationPlan struct{ left, right, result Type }

func planOperation(operator string, left, right Type) operationPlan {
	switch operator {
	case "AND", "OR":
		return operationPlan{Flag, Flag, Flag}
	case "&":
		if left == Password || right == Password {
			return operationPlan{Text, Text, Password}
		}
		return operationPlan{Text, Text, Text}
	case "+", "-":
		return planSum(operator, left, right)
	case "*", "/", "^":
		if left == TimeSpan && operator != "^" {
			return operationPlan{TimeSpan, Number, TimeSpan}
		}
		if left == Unknown {
			return operationPlan{Unknown, Number, Unknown}
		}
		return operationPlan{Number, Number, Number}
	}
	common := comparisonType(left, right)
	return operationPlan{common, common, Flag}
}

func planSum(operator string, left, right Type) operationPlan {
	switch {
	case left == Unknown || right == Unknown:
		return operationPlan{}
	case left.calendar() && right.calendar() && operator == "-":
		return operationPlan{left, right, TimeSpan}
	case left.calendar() && right.clock(), left.clock() && right.calendar() && operator == "+":
		return operationPlan{left, right, DateTime}
	case left == Time && right == Time && operator == "-":
		return operationPlan{Time, Time, TimeSpan}
	case left.clock() && right.clock():
		return operationPlan{left, right, left}
	case left.calendar():
		return operationPlan{left, TimeSpan, DateTime}
	case left.clock():
		return operationPlan{left, TimeSpan, left}
	}
	return operationPlan{Number, Number, Number}
}

func comparisonType(left, right Type) Type {
	switch {
	case left == Unknown || right == Unknown:
		return Unknown
	case left == Collection || right == Collection:
		return Text
	case left.calendar() && right.calendar():
		return DateTime
	case left.textual() && !right.textual():
		return right
	}
	return left
}

func (l *Locale) operate(operator string, left, right Value) (Value, error) {
	if operator == "=" || operator == "<>" {
		// A value is compared with text that is not of its type, such as "", as text.
		if order, ok := l.compareAsText(left, right); ok {
			return FlagOf(holds(operator, order)), nil
		}
	}
	plan := planOperation(operator, left.typ, right.typ)
	left, leftErr := l.Cast(left, plan.left)
	right, rightErr := l.Cast(right, plan.right)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return Value{}, fmt.Errorf("%s: %w", operator, err)
	}
	switch {
	case operator == "AND":
		return FlagOf(left.flag && right.flag), nil
	case operator == "OR":
		return FlagOf(left.flag || right.flag), nil
	case plan.result == Flag:
		return FlagOf(holds(operator, Compare(left, right))), nil
	case plan.result == Number:
		return arithmetic(operator, left.number, right.number)
	}
	if plan.result == DateTime || left.typ != right.typ {
		left, right = l.asDateTime(left), l.asDateTime(right)
	}
	return timeArithmetic(operator, left, right, plan.result)
}

// asDateTime turns a date into its local midnight, and leaves any other value alone.
func (l *Locale) asDateTime(v Value) Value {
	if v.typ == Date {
		v, _ = l.Cast(v, DateTime) // This cast cannot fail.
	}
	return v
}

func (l *Locale) compareAsText(left, right Value) (order int, ok bool) {
	if right.typ == Text {
		left, right = right, left
	}
	if left.typ != Text || !right.typ.scalar() {
		return 0, false
	}
	if _, err := l.Cast(left, right.typ); err == nil && left.text != "" {
		return 0, false
	}
	return strings.Compare(left.text, l.display(right)), true
}

// Compare orders two scalars of one type. Text is ordered by its bytes.
func Compare(left, right Value) int {
	switch left.typ {
	case Number:
		return left.number.Cmp(right.number)
	case Flag:
		return strings.Compare(left.Encode(), right.Encode())
	}
	return cmp.Or(strings.Compare(left.text, right.text), left.moment.Compare(right.moment), cmp.Compare(left.span, right.span))
}

func holds(operator string, order int) bool {
	switch {
	case order < 0:
		return strings.Contains(operator, "<")
	case order > 0:
		return strings.Contains(operator, ">")
	}
	return strings.Contains(operator, "=")
}

func arithmetic(operator string, left, right decimal.Decimal) (Value, error) {
	switch operator {
	case "+":
		return bounded(left.Add(right))
	case "-":
		return bounded(left.Sub(right))
	case "*":
		product, err := dotnet.Multiply(left, right)
		return NumberOf(product), err
	case "/":
		quotient, err := dotnet.Divide(left, right)
		return NumberOf(quotient), err
	}
	return fromFloat(math.Pow(left.InexactFloat64(), right.InexactFloat64()))
}

func fromFloat(f float64) (Value, error) {
	number, err := dotnet.FromDouble(f)
	return NumberOf(number), err
}

func timeArithmetic(operator string, left, right Value, result Type) (Value, error) {
	switch {
	case operator == "*":
		return spanOfSeconds(left.span.Seconds() * right.Float())
	case operator == "/" && right.number.IsZero():
		return Value{}, dotnet.ErrDivisionByZero
	case operator == "/":
		return spanOfSeconds(left.span.Seconds() / right.Float())
	case left.typ.calendar() && right.typ.calendar():
		return spanOfSeconds(float64(left.moment.Unix() - right.moment.Unix()))
	case right.typ.calendar():
		left, right = right, left
	}
	if operator == "-" {
		right.span = -right.span
	}
	if result == DateTime {
		return inCalendar(DateTimeOf(left.moment.Add(right.span)))
	}
	sum, err := spanOfSeconds(left.span.Seconds() + right.span.Seconds())
	return clockOf(result, sum.span), err
}
