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
	"golang.org/x/text/encoding/charmap"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

// A function that has none of compute, localized, fromClock and fromFile is
// answered by [Env.Session].
type function struct {
	result     Type
	parameters []Type
	// optional is how many of the last parameters may be left out.
	optional int
	// recalled marks a function that no real export was seen to call.
	recalled  bool
	compute   computation
	localized localComputation
	fromClock func(now time.Time) Value
	fromFile  func(content []byte) Value
}

// A computation gets arguments already cast to its parameters' types.
type computation func(arguments []Value) (Value, error)

// A localComputation is a computation that depends on the robot's locale.
type localComputation func(l *Locale, arguments []Value) (Value, error)

func (f function) inLocale(compute localComputation) function {
	f.localized = compute
	return f
}

func (f function) ofFile(convert func(content []byte) Value) function {
	f.fromFile = convert
	return f
}

// AsksSession reports whether a function is one that [Env.Session] answers.
func AsksSession(name string) bool {
	f, known := functions[name]
	return known && f.compute == nil && f.localized == nil && f.fromClock == nil && f.fromFile == nil
}

// ResultOf returns the type that a function gives, or Unknown.
func ResultOf(name string) Type { return functions[name].result }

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

// meantFunction returns the function that an unknown name is a slip for, or "".
func meantFunction(name string) string {
	if name == "ExceptionText" {
		return "ExceptionDetail"
	}
	for known := range functions {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return ""
}

func unknownFunction(name string) string {
	switch meant := meantFunction(name); {
	case name == "ExceptionText":
		return "there is no function ExceptionText, despite the manual; use " + meant
	case meant != "":
		return fmt.Sprintf("%s is not a known function; write %s", name, meant)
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
	"Len":        seen(Number, func(a []Value) (Value, error) { return IntOf(countUnits(a[0].text)), nil }, Text),
	"InStr":      seen(Number, find, Text, Text),
	"StartsWith": seen(Flag, testText(strings.HasPrefix), Text, Text),
	"EndsWith":   seen(Flag, testText(strings.HasSuffix), Text, Text),

	"Round":  seen(Number, rounding(dotnet.Round), Number, Number).lastOptional(),
	"RndDn":  seen(Number, rounding(decimal.Decimal.RoundFloor), Number, Number).lastOptional(),
	"RndUp":  recalled(Number, rounding(decimal.Decimal.RoundCeil), Number, Number).lastOptional(),
	"DecPad": recalled(Text, nil, Number, Number).inLocale(padDecimals),
	"Sqrt":   seen(Number, func(a []Value) (Value, error) { return fromFloat(math.Sqrt(a[0].Float())) }, Number),
	"Log":    recalled(Number, logarithm, Number, Number),
	"Bytes":  seen(Number, byteCount, Binary),

	"ToNumber":   seen(Number, nil, Unknown).inLocale(convert(Number)),
	"ToDate":     seen(Date, nil, Unknown).inLocale(convert(Date)),
	"ToDateTime": recalled(DateTime, nil, Unknown).inLocale(convert(DateTime)),
	"ToTime":     recalled(Time, nil, Unknown).inLocale(convert(Time)),
	"IsNumber":   seen(Flag, nil, Unknown).inLocale(converts(Number)),
	"IsDate":     seen(Flag, nil, Unknown).inLocale(converts(Date)),
	"IsFlag":     recalled(Flag, nil, Unknown).inLocale(converts(Flag)),
	"IsTime":     recalled(Flag, nil, Unknown).inLocale(converts(Time)),
	"IsDateTime": recalled(Flag, nil, Unknown).inLocale(converts(DateTime)),
	"IsTimeSpan": recalled(Flag, nil, Unknown).inLocale(converts(TimeSpan)),

	"ToSeconds":         seen(Number, spanIn(time.Second), TimeSpan),
	"ToMinutes":         recalled(Number, spanIn(time.Minute), TimeSpan),
	"ToHours":           recalled(Number, spanIn(time.Hour), TimeSpan),
	"ToDays":            recalled(Number, spanIn(day), TimeSpan),
	"MakeDate":          seen(Date, makeDate, Number, Number, Number),
	"MakeDateTime":      recalled(DateTime, nil, Number, Number, Number, Number, Number, Number, Flag).inLocale(makeDateTime),
	"MakeTime":          recalled(Time, makeTime, Number, Number, Number),
	"MakeTimeSpan":      seen(TimeSpan, makeTimeSpan, Number, Number, Number, Number, Number).lastOptional(),
	"AddDays":           seen(Date, addDays, Date, Number),
	"AddMonths":         seen(Date, addMonths, Date, Number),
	"DateAdd":           recalled(Date, nil, Number, Number, DateTime).inLocale(dateAdd),
	"DateDiff":          recalled(Number, nil, Number, DateTime, DateTime).inLocale(dateDiff),
	"FormatDate":        seen(Text, nil, DateTime, Text).inLocale(formatLocal),
	"FormatDateTime":    seen(Text, nil, DateTime, Text).inLocale(formatLocal),
	"FormatUTCDateTime": recalled(Text, nil, DateTime, Text).inLocale(formatUTC),

	"Now":       {result: DateTime, fromClock: func(now time.Time) Value { return DateTimeOf(now.Truncate(time.Second)) }},
	"Today":     {result: Date, fromClock: DateOf},
	"LocalTime": {result: Time, fromClock: TimeOf},
	"UTCTime":   {result: Time, fromClock: func(now time.Time) Value { return TimeOf(now.UTC()) }},

	"ExceptionType":     seen(Text, nil),
	"ExceptionDetail":   seen(Text, nil),
	"ExceptionStage":    seen(Text, nil),
	"IsStopRequested":   seen(Flag, nil),
	"GetSessionId":      seen(Text, nil),
	"GetResourceName":   seen(Text, nil),
	"GetClipboard":      seen(Text, nil),
	"LoadBinaryFile":    seen(Binary, nil, Text).ofFile(BinaryOf),
	"LoadTextFile":      recalled(Text, nil, Text).ofFile(fileText),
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

func fileText(content []byte) Value {
	return TextOf(strings.TrimPrefix(string(content), "\ufeff"))
}

// countUnits counts text as .NET does, in UTF-16 units.
func countUnits(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// offsetOf returns the byte at which so many UTF-16 units have passed.
func offsetOf(text string, units int) int {
	for offset, r := range text {
		if units <= 0 {
			return offset
		}
		units -= utf16.RuneLen(r)
	}
	return len(text)
}

func substring(text string, start, length int) (Value, error) {
	if length < 0 {
		return Value{}, errors.New("the length is negative")
	}
	rest := text[offsetOf(text, start):]
	return TextOf(rest[:offsetOf(rest, length)]), nil
}

func left(a []Value) (Value, error) { return substring(a[0].text, 0, a[1].Int()) }

func right(a []Value) (Value, error) {
	text, length := a[0].text, a[1].Int()
	return substring(text, countUnits(text)-length, length)
}

func mid(a []Value) (Value, error) {
	if a[1].Int() < 1 {
		return Value{}, errors.New("the start counts from 1")
	}
	return substring(a[0].text, a[1].Int()-1, a[2].Int())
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
	if len(text)+strings.Count(text, old)*(len(replacement)-len(old)) > MaxText {
		return Value{}, ErrTextTooLong
	}
	return TextOf(strings.ReplaceAll(text, old, replacement)), nil
}

// character reads a code up to 255 in the code page of Western Windows, as Visual Basic's Chr does.
func character(a []Value) (Value, error) {
	code := a[0].Int()
	switch {
	case code < 0 || code > math.MaxUint16:
		return Value{}, dotnet.ErrOverflow
	case code <= math.MaxUint8:
		return TextOf(string(charmap.Windows1252.DecodeByte(byte(code)))), nil
	}
	return TextOf(string(rune(code))), nil
}

func find(a []Value) (Value, error) {
	before, _, found := strings.Cut(a[0].text, a[1].text)
	if !found {
		return IntOf(0), nil
	}
	return IntOf(countUnits(before) + 1), nil
}

func decimalPlaces(v Value) (int32, error) {
	if v.Int() < 0 || v.Int() > dotnet.MaxScale {
		return 0, fmt.Errorf("the number of places must be 0 to %d", dotnet.MaxScale)
	}
	return int32(v.Int()), nil
}

func rounding(round func(decimal.Decimal, int32) decimal.Decimal) computation {
	return func(a []Value) (Value, error) {
		digits, err := decimalPlaces(a[1])
		return NumberOf(round(a[0].number, digits)), err
	}
}

func padDecimals(l *Locale, a []Value) (Value, error) {
	digits, err := decimalPlaces(a[1])
	return TextOf(l.Formats().FormatDecimal(a[0].number.Round(digits))), err
}

func logarithm(a []Value) (Value, error) {
	return fromFloat(math.Log(a[0].Float()) / math.Log(a[1].Float()))
}

func byteCount(a []Value) (Value, error) {
	return IntOf(len(strings.TrimRight(a[0].text, "=")) * 3 / 4), nil
}

func convert(to Type) localComputation {
	return func(l *Locale, a []Value) (Value, error) { return l.Cast(a[0], to) }
}

func converts(to Type) localComputation {
	return func(l *Locale, a []Value) (Value, error) {
		_, err := l.Cast(a[0], to)
		return FlagOf(err == nil && strings.TrimSpace(a[0].Encode()) != ""), nil
	}
}
