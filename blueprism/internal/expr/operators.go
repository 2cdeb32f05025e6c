package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/shopspring/decimal"
)

// maxText bounds a text result, in bytes.
const maxText = 64 << 20

var errTextTooLong = fmt.Errorf("the result is longer than %d MB", maxText>>20)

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

func operate(operator string, left, right Value) (Value, error) {
	if operator == "=" || operator == "<>" {
		// A value is compared with text that is not of its type, such as "", as text.
		if order, ok := compareAsText(left, right); ok {
			return FlagOf(holds(operator, order)), nil
		}
	}
	plan := planOperation(operator, left.typ, right.typ)
	left, leftErr := left.Cast(plan.left)
	right, rightErr := right.Cast(plan.right)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return Value{}, fmt.Errorf("%s: %w", operator, err)
	}
	switch {
	case operator == "AND":
		return FlagOf(left.flag && right.flag), nil
	case operator == "OR":
		return FlagOf(left.flag || right.flag), nil
	case plan.result == Flag:
		return FlagOf(holds(operator, compare(left, right))), nil
	case operator == "&":
		if len(left.text)+len(right.text) > maxText {
			return Value{}, errTextTooLong
		}
		return Value{typ: plan.result, text: left.text + right.text}, nil
	case plan.result == Number:
		return arithmetic(operator, left.number, right.number)
	}
	return timeArithmetic(operator, left, right, plan.result)
}

func compareAsText(left, right Value) (order int, ok bool) {
	if right.typ == Text {
		left, right = right, left
	}
	if left.typ != Text || !right.typ.scalar() {
		return 0, false
	}
	if _, err := left.Cast(right.typ); err == nil && left.text != "" {
		return 0, false
	}
	return strings.Compare(left.text, right.display()), true
}

// compare orders two values of one type, whose unused parts are all zero.
func compare(left, right Value) int {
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

var errDivisionByZero = errors.New("division by zero")

func arithmetic(operator string, left, right decimal.Decimal) (Value, error) {
	switch operator {
	case "+":
		return bounded(left.Add(right))
	case "-":
		return bounded(left.Sub(right))
	case "*":
		return bounded(left.Mul(right))
	case "/":
		if right.IsZero() {
			return Value{}, errDivisionByZero
		}
		return bounded(left.DivRound(right, places))
	}
	return fromFloat(math.Pow(left.InexactFloat64(), right.InexactFloat64()))
}

// fromFloat keeps 15 digits, as .NET does when it makes a decimal of a double.
func fromFloat(f float64) (Value, error) {
	number, err := decimal.NewFromString(fmt.Sprintf("%.15g", f))
	if err != nil {
		return Value{}, errOverflow
	}
	return bounded(number)
}

func timeArithmetic(operator string, left, right Value, result Type) (Value, error) {
	switch {
	case operator == "*":
		return spanOfSeconds(left.span.Seconds() * right.Float())
	case operator == "/" && right.number.IsZero():
		return Value{}, errDivisionByZero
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
