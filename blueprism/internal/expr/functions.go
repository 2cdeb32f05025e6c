package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/shopspring/decimal"
)

// A function with neither compute nor fromClock is answered by [Env.Session].
type function struct {
	result     Type
	parameters []Type
	// optional is how many of the last parameters may be left out.
	optional int
	// recalled marks a function that no real export was seen to call.
	recalled  bool
	compute   computation
	fromClock func(now time.Time) Value
}

// A computation gets arguments already cast to its parameters' types.
type computation func(arguments []Value) (Value, error)

func seen(result Type, compute computation, parameters ...Type) function {
	return function{result: result, compute: compute, parameters: parameters}
}

func recalled(result Type, compute computation, parameters ...Type) function {
	return function{result: result, compute: compute, parameters: parameters, recalled: true}
}

func (f function) lastOptional() function {
	f.optional = 1
	return f
}

func (f function) takes(count int) bool {
	return len(f.parameters)-f.optional <= count && count <= len(f.parameters)
}

func (f function) wrongCount(name string, count int) string {
	types := make([]string, len(f.parameters))
	for i, t := range f.parameters {
		types[i] = string(t)
		if t == Unknown {
			types[i] = "value"
		}
	}
	return fmt.Sprintf("%s(%s) cannot take %d arguments", name, strings.Join(types, ", "), count)
}

func unknownFunction(name string) string {
	if name == "ExceptionText" {
		return "there is no function ExceptionText, despite the manual; use ExceptionDetail"
	}
	for known := range functions {
		if strings.EqualFold(known, name) {
			return fmt.Sprintf("%s is not a known function; write %s", name, known)
		}
	}
	return name + " is not a known function"
}

var functions = map[string]function{
	"Left":       seen(Text, left, Text, Number),
	"Right":      seen(Text, right, Text, Number),
	"Mid":        seen(Text, mid, Text, Number, Number),
	"Trim":       seen(Text, mapText(strings.TrimSpace), Text),
	"TrimStart":  seen(Text, mapText(func(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }), Text),
	"TrimEnd":    recalled(Text, mapText(func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }), Text),
	"Upper":      seen(Text, mapText(strings.ToUpper), Text),
	"Lower":      seen(Text, mapText(strings.ToLower), Text),
	"Replace":    seen(Text, replace, Text, Text, Text),
	"Chr":        seen(Text, character, Number),
	"NewLine":    seen(Text, func([]Value) (Value, error) { return TextOf("\r\n"), nil }),
	"Len":        seen(Number, func(a []Value) (Value, error) { return IntOf(len(units(a[0].text))), nil }, Text),
	"InStr":      seen(Number, find, Text, Text),
	"StartsWith": seen(Flag, testText(strings.HasPrefix), Text, Text),
	"EndsWith":   seen(Flag, testText(strings.HasSuffix), Text, Text),

	"Round":  seen(Number, rounding(decimal.Decimal.RoundBank), Number, Number).lastOptional(),
	"RndDn":  seen(Number, rounding(decimal.Decimal.RoundFloor), Number, Number).lastOptional(),
	"RndUp":  recalled(Number, rounding(decimal.Decimal.RoundCeil), Number, Number).lastOptional(),
	"DecPad": recalled(Text, padDecimals, Number, Number),
	"Sqrt":   seen(Number, func(a []Value) (Value, error) { return fromFloat(math.Sqrt(a[0].Float())) }, Number),
	"Log":    recalled(Number, logarithm, Number, Number),
	"Bytes":  seen(Number, byteCount, Binary),

	"ToNumber":   seen(Number, convert(Number), Unknown),
	"ToDate":     seen(Date, convert(Date), Unknown),
	"ToDateTime": recalled(DateTime, convert(DateTime), Unknown),
	"ToTime":     recalled(Time, convert(Time), Unknown),
	"IsNumber":   seen(Flag, converts(Number), Unknown),
	"IsDate":     seen(Flag, converts(Date), Unknown),
	"IsFlag":     recalled(Flag, converts(Flag), Unknown),
	"IsTime":     recalled(Flag, converts(Time), Unknown),
	"IsDateTime": recalled(Flag, converts(DateTime), Unknown),
	"IsTimeSpan": recalled(Flag, converts(TimeSpan), Unknown),

	"ToSeconds":         seen(Number, spanIn(time.Second), TimeSpan),
	"ToMinutes":         recalled(Number, spanIn(time.Minute), TimeSpan),
	"ToHours":           recalled(Number, spanIn(time.Hour), TimeSpan),
	"ToDays":            recalled(Number, spanIn(day), TimeSpan),
	"MakeDate":          seen(Date, makeDate, Number, Number, Number),
	"MakeDateTime":      recalled(DateTime, makeDateTime, Number, Number, Number, Number, Number, Number, Flag),
	"MakeTime":          recalled(Time, makeTime, Number, Number, Number),
	"MakeTimeSpan":      seen(TimeSpan, makeTimeSpan, Number, Number, Number, Number, Number).lastOptional(),
	"AddDays":           seen(Date, addDays, Date, Number),
	"AddMonths":         seen(Date, addMonths, Date, Number),
	"DateAdd":           recalled(Date, dateAdd, Number, Number, Date),
	"DateDiff":          recalled(Number, dateDiff, Number, DateTime, DateTime),
	"FormatDate":        seen(Text, formatMoment, DateTime, Text),
	"FormatDateTime":    seen(Text, formatMoment, DateTime, Text),
	"FormatUTCDateTime": recalled(Text, formatMoment, DateTime, Text),

	"Now":       {result: DateTime, fromClock: func(now time.Time) Value { return DateTimeOf(now.Truncate(time.Second)) }},
	"Today":     {result: Date, fromClock: dateOf},
	"LocalTime": {result: Time, fromClock: timeOf},
	"UTCTime":   {result: Time, fromClock: func(now time.Time) Value { return timeOf(now.UTC()) }},

	"ExceptionType":     seen(Text, nil),
	"ExceptionDetail":   seen(Text, nil),
	"ExceptionStage":    seen(Text, nil),
	"IsStopRequested":   seen(Flag, nil),
	"GetSessionId":      seen(Text, nil),
	"GetResourceName":   seen(Text, nil),
	"GetClipboard":      seen(Text, nil),
	"LoadBinaryFile":    seen(Binary, nil, Text),
	"LoadTextFile":      recalled(Text, nil, Text),
	"GetUserName":       recalled(Text, nil),
	"GetConnectionName": recalled(Text, nil),
	"GetStartTime":      recalled(DateTime, nil),
	"GetOSVersion":      recalled(Text, nil),
	"GetOSArchitecture": recalled(Text, nil),
	"GetOSVersionMajor": recalled(Number, nil),
	"GetOSVersionMinor": recalled(Number, nil),
	"BPVersionMajor":    recalled(Number, nil),
	"BPVersionMinor":    recalled(Number, nil),
	"IsBPServer":        recalled(Flag, nil),
	"IsSingleSignon":    recalled(Flag, nil),
}

// units splits text as .NET counts it.
func units(text string) []uint16 { return utf16.Encode([]rune(text)) }

func substring(text []uint16, start, length int) (Value, error) {
	if length < 0 {
		return Value{}, errors.New("the length is negative")
	}
	rest := text[min(start, len(text)):]
	return TextOf(string(utf16.Decode(rest[:min(length, len(rest))]))), nil
}

func left(a []Value) (Value, error) { return substring(units(a[0].text), 0, a[1].Int()) }

func right(a []Value) (Value, error) {
	text, length := units(a[0].text), a[1].Int()
	return substring(text, max(0, len(text)-length), length)
}

func mid(a []Value) (Value, error) {
	if a[1].Int() < 1 {
		return Value{}, errors.New("the start counts from 1")
	}
	return substring(units(a[0].text), a[1].Int()-1, a[2].Int())
}

func mapText(change func(string) string) computation {
	return func(a []Value) (Value, error) { return TextOf(change(a[0].text)), nil }
}

func testText(test func(text, part string) bool) computation {
	return func(a []Value) (Value, error) { return FlagOf(test(a[0].text, a[1].text)), nil }
}

func replace(a []Value) (Value, error) {
	text, old, replacement := a[0].text, a[1].text, a[2].text
	if old == "" {
		return a[0], nil
	}
	if len(text)+strings.Count(text, old)*(len(replacement)-len(old)) > maxText {
		return Value{}, errTextTooLong
	}
	return TextOf(strings.ReplaceAll(text, old, replacement)), nil
}

func character(a []Value) (Value, error) {
	code := a[0].Int()
	if code < 0 || code > math.MaxUint16 {
		return Value{}, errOverflow
	}
	return TextOf(string(rune(code))), nil
}

func find(a []Value) (Value, error) {
	before, _, found := strings.Cut(a[0].text, a[1].text)
	if !found {
		return IntOf(0), nil
	}
	return IntOf(len(units(before)) + 1), nil
}

func decimalPlaces(v Value) (int32, error) {
	if v.Int() < 0 || v.Int() > places {
		return 0, fmt.Errorf("the number of places must be 0 to %d", places)
	}
	return int32(v.Int()), nil
}

func rounding(round func(decimal.Decimal, int32) decimal.Decimal) computation {
	return func(a []Value) (Value, error) {
		digits, err := decimalPlaces(a[1])
		return numberOf(round(a[0].number, digits)), err
	}
}

func padDecimals(a []Value) (Value, error) {
	digits, err := decimalPlaces(a[1])
	return TextOf(a[0].number.StringFixed(digits)), err
}

func logarithm(a []Value) (Value, error) {
	return fromFloat(math.Log(a[0].Float()) / math.Log(a[1].Float()))
}

func byteCount(a []Value) (Value, error) {
	return IntOf(len(strings.TrimRight(a[0].text, "=")) * 3 / 4), nil
}

func convert(to Type) computation {
	return func(a []Value) (Value, error) { return a[0].Cast(to) }
}

func converts(to Type) computation {
	return func(a []Value) (Value, error) {
		_, err := a[0].Cast(to)
		return FlagOf(err == nil && strings.TrimSpace(a[0].Encode()) != ""), nil
	}
}
