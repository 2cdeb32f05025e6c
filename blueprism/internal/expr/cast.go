package expr

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

const (
	day = 24 * time.Hour
	// maxSpanDays keeps a timespan within a Duration.
	maxSpanDays = 100_000

	dateEncoding     = "2006/01/02"
	dateTimeEncoding = "2006-01-02 15:04:05Z"
)

// Fit says how well a value of one type serves where another is wanted.
type Fit int

const (
	// Fits is the same type, or a cast that real exports rely on.
	Fits Fit = iota
	// Doubtful is a cast between scalars that is not known to work.
	Doubtful
	// Impossible is a cast to or from a collection, binary or image.
	Impossible
)

// Casts tells whether a value of type from can be used as type to.
func Casts(from, to Type) Fit {
	switch {
	case from == to || from == Unknown || to == Unknown:
		return Fits
	case !from.scalar() || !to.scalar():
		return Impossible
	case from == Text || to == Text || from.calendar() && to.calendar():
		return Fits
	}
	return Doubtful
}

func (t Type) scalar() bool   { return t != Collection && t != Binary && t != Image }
func (t Type) calendar() bool { return t == Date || t == DateTime }
func (t Type) clock() bool    { return t == Time || t == TimeSpan }
func (t Type) textual() bool  { return t == Text || t == Password }

// clockOf wraps a time around midnight, and leaves a timespan as it is.
func clockOf(t Type, span time.Duration) Value {
	if t == Time {
		span = (span%day + day) % day
	}
	return Value{typ: t, span: span}
}

// Encode returns a scalar as an export writes it. A password is in the clear.
func (v Value) Encode() string {
	switch v.typ {
	case Number:
		return v.number.String()
	case Flag:
		if v.flag {
			return "True"
		}
		return "False"
	case Date, DateTime:
		return v.encodeMoment()
	case Time:
		return encodeClock(v.span)
	case TimeSpan:
		if v.span < 0 {
			return "-" + TimeSpanOf(-v.span).Encode()
		}
		return fmt.Sprintf("%d.%s", v.span/day, encodeClock(v.span%day))
	}
	return v.text
}

func (v Value) encodeMoment() string {
	switch {
	case v.moment.IsZero():
		return ""
	case v.typ == Date:
		return v.moment.Format(dateEncoding)
	}
	return v.moment.Format(dateTimeEncoding)
}

func encodeClock(span time.Duration) string {
	return time.Time{}.Add(span).Format(time.TimeOnly)
}

// Decode reads a value as an export writes it, and also in ISO and US forms. It
// is stricter than the casts of a run, which [Locale.Cast] makes.
// Blank text gives the type's empty value.
func Decode(t Type, text string) (Value, error) {
	trimmed := strings.TrimSpace(text)
	var value Value
	var ok bool
	switch {
	case t.textual() || t == Binary || t == Image:
		return Value{typ: t, text: text}, nil
	case trimmed == "":
		return Zero(t), nil
	case t == Number:
		value, ok = decodeNumber(trimmed)
	case t == Flag:
		value = FlagOf(strings.EqualFold(trimmed, "True"))
		ok = value.flag || strings.EqualFold(trimmed, "False")
	case t.calendar():
		value, ok = decodeMoment(t, trimmed)
	case t == Time:
		value, ok = decodeTime(trimmed)
	case t == TimeSpan:
		value, ok = decodeSpan(trimmed)
	}
	if !ok {
		return Value{}, notA(t, text)
	}
	return value, nil
}

func decodeNumber(text string) (Value, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	// A comma only separates thousands: reading "1,5" as 15 would hide a fault.
	groups := strings.Split(whole, ",")
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return Value{}, false
		}
	}
	// An exponent or an endless fraction would make arithmetic arbitrarily slow.
	if len(text) > 4*dotnet.MaxScale || strings.ContainsAny(whole, "eE") || lengthWhile(fraction, isDigit) < len(fraction) {
		return Value{}, false
	}
	number, err := decimal.NewFromString(strings.ReplaceAll(text, ",", ""))
	if err != nil {
		return Value{}, false
	}
	value, err := bounded(number)
	return value, err == nil
}

// bounded keeps a result within the range and precision of .NET's decimal.
func bounded(number decimal.Decimal) (Value, error) {
	number, err := dotnet.Fit(number)
	return NumberOf(number), err
}

func decodeMoment(t Type, text string) (Value, bool) {
	for _, date := range []string{"2006/1/2", "2006-1-2", "1/2/2006", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{"", " 15:04:05Z07:00", "T15:04:05Z07:00", " 15:04:05", "T15:04:05", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM"} {
			moment, err := time.Parse(date+clock, text)
			if err != nil {
				continue
			}
			if t == Date {
				return DateOf(moment), true
			}
			return DateTimeOf(moment), true
		}
	}
	return Value{}, false
}

func decodeTime(text string) (Value, bool) {
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return TimeOf(moment), true
		}
	}
	return Value{}, false
}

func decodeSpan(text string) (Value, bool) {
	text, negative := strings.CutPrefix(text, "-")
	days := "0"
	if before, after, found := strings.Cut(text, "."); found && !strings.Contains(before, ":") {
		days, text = before, after
	}
	count, err := strconv.Atoi(days)
	clock, ok := decodeTime(text)
	if err != nil || !ok || count < 0 || count > maxSpanDays {
		return Value{}, false
	}
	span := time.Duration(count)*day + clock.span
	if negative {
		span = -span
	}
	return TimeSpanOf(span), true
}
