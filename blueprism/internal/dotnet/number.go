package dotnet

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// A System.Decimal is a 96-bit integer with up to MaxScale digits after the
// point. Its scale shows when it is written: 10.50 stays 10.50.
const (
	MaxScale    = 28
	decimalBits = 96
	// maxNumberText keeps an endless fraction from making arithmetic slow.
	maxNumberText = 200
)

// The errors of arithmetic.
var (
	ErrOverflow       = errors.New("the result is out of range")
	ErrDivisionByZero = errors.New("division by zero")
)

// Fit rounds a number to the most digits that a System.Decimal holds.
func Fit(number decimal.Decimal) (decimal.Decimal, error) {
	if number.Exponent() <= 0 && number.Exponent() >= -MaxScale && number.NumDigits() <= MaxScale {
		return number, nil
	}
	for scale := min(max(-number.Exponent(), 0), MaxScale); scale >= 0; scale-- {
		rounded := number.RoundBank(scale)
		if rounded.Coefficient().BitLen() <= decimalBits {
			return rounded, nil
		}
	}
	return decimal.Decimal{}, ErrOverflow
}

// Multiply adds the scales, except in a zero product of a long number.
func Multiply(left, right decimal.Decimal) (decimal.Decimal, error) {
	product := left.Mul(right)
	if product.IsZero() && max(left.Coefficient().BitLen(), right.Coefficient().BitLen()) > 32 {
		return decimal.NewFromInt(0), nil
	}
	return Fit(product)
}

// Divide gives an exact quotient the dividend's scale less the divisor's, or as
// much more as it needs.
func Divide(dividend, divisor decimal.Decimal) (decimal.Decimal, error) {
	if divisor.IsZero() {
		return decimal.Decimal{}, ErrDivisionByZero
	}
	quotient, remainder := dividend.QuoRem(divisor, max(divisor.Exponent()-dividend.Exponent(), 0))
	if remainder.IsZero() {
		return Fit(quotient)
	}
	quotient, err := Fit(dividend.DivRound(divisor, 2*MaxScale))
	return Trim(quotient), err
}

// Trim drops the zeros that end a fraction.
func Trim(number decimal.Decimal) decimal.Decimal {
	return decimal.RequireFromString(number.String())
}

// Round rounds half to even, and never adds digits.
func Round(number decimal.Decimal, places int32) decimal.Decimal {
	if -number.Exponent() <= places {
		return number
	}
	return number.RoundBank(places)
}

// FromDouble keeps 15 digits, as a conversion of a System.Double does.
func FromDouble(f float64) (decimal.Decimal, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return decimal.Decimal{}, ErrOverflow
	}
	return Fit(decimal.RequireFromString(strconv.FormatFloat(f, 'g', 15, 64)))
}

// FormatDecimal is Decimal.ToString().
func (c *Culture) FormatDecimal(number decimal.Decimal) string {
	return strings.Replace(number.StringFixed(max(-number.Exponent(), 0)), ".", c.Decimal, 1)
}

// FormatDouble is Double.ToString().
func (c *Culture) FormatDouble(f float64) string {
	return strings.Replace(strconv.FormatFloat(f, 'G', 15, 64), ".", c.Decimal, 1)
}

// FormatGrouped is Decimal.ToString("N"), such as 1,234.50.
func (c *Culture) FormatGrouped(number decimal.Decimal) string {
	rounded := number.Round(2)
	whole, fraction, _ := strings.Cut(rounded.Abs().StringFixed(2), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + c.Group + whole[i:]
	}
	if rounded.IsNegative() {
		whole = "-" + whole
	}
	return whole + c.Decimal + fraction
}

// ParseDecimal is Decimal.TryParse. It takes a sign at either end, and group
// separators anywhere after the first digit of the whole part.
func (c *Culture) ParseDecimal(text string) (decimal.Decimal, bool) {
	digits, negative := cutSign(strings.Trim(text, asciiSpace))
	whole, fraction, _ := strings.Cut(digits, c.Decimal)
	if len(digits) > maxNumberText || strings.HasPrefix(whole, c.Group) {
		return decimal.Decimal{}, false
	}
	whole = strings.ReplaceAll(whole, c.Group, "")
	if !allDigits(whole + fraction) {
		return decimal.Decimal{}, false
	}
	number := decimal.RequireFromString(whole + fraction).Shift(-int32(len(fraction)))
	if negative {
		number = number.Neg()
	}
	number, err := Fit(number)
	return number, err == nil
}

const asciiSpace = " \t\n\v\f\r"

func cutSign(text string) (digits string, negative bool) {
	switch {
	case strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+"):
		return text[1:], text[0] == '-'
	case strings.HasSuffix(text, "-") || strings.HasSuffix(text, "+"):
		return strings.TrimRight(text[:len(text)-1], asciiSpace), strings.HasSuffix(text, "-")
	}
	return text, false
}

// allDigits is false for blank text.
func allDigits(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}
