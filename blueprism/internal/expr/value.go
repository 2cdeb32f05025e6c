package expr

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// Type is a data type, spelled as in an export.
type Type string

// The data types. Unknown stands for one that only a run can tell, and fits
// everywhere.
const (
	Unknown    Type = ""
	Text       Type = "text"
	Number     Type = "number"
	Flag       Type = "flag"
	Date       Type = "date"
	DateTime   Type = "datetime"
	Time       Type = "time"
	TimeSpan   Type = "timespan"
	Password   Type = "password"
	Binary     Type = "binary"
	Image      Type = "image"
	Collection Type = "collection"
)

// TypeNamed returns the type that an export calls name, or Unknown.
func TypeNamed(name string) Type {
	switch t := Type(strings.ToLower(name)); t {
	case Text, Number, Flag, Date, DateTime, Time, TimeSpan, Password, Binary, Image, Collection:
		return t
	}
	return Unknown
}

// Value is a scalar or a collection. Value{} is blank, and casts to the empty
// value of any type.
type Value struct {
	typ    Type
	text   string // also a password, and the base64 of a binary or image
	number decimal.Decimal
	flag   bool
	moment time.Time     // a date or datetime, in UTC
	span   time.Duration // a timespan, or a time since midnight
	table  *Table
}

// Zero returns the value of a data item that was never set.
func Zero(t Type) Value {
	if t == Collection {
		return TableOf(&Table{})
	}
	return Value{typ: t}
}

// TextOf returns a text value.
func TextOf(text string) Value { return Value{typ: Text, text: text} }

// PasswordOf returns a password value.
func PasswordOf(secret string) Value { return Value{typ: Password, text: secret} }

// FlagOf returns a flag value.
func FlagOf(flag bool) Value { return Value{typ: Flag, flag: flag} }

// IntOf returns a number value.
func IntOf(n int) Value { return NumberOf(decimal.NewFromInt(int64(n))) }

// DateTimeOf returns a datetime value.
func DateTimeOf(moment time.Time) Value { return Value{typ: DateTime, moment: moment.UTC()} }

// TimeSpanOf returns a timespan value.
func TimeSpanOf(span time.Duration) Value { return Value{typ: TimeSpan, span: span} }

// TableOf returns a collection value that shares table.
func TableOf(table *Table) Value { return Value{typ: Collection, table: table} }

// NumberOf returns a number value.
func NumberOf(n decimal.Decimal) Value { return Value{typ: Number, number: n} }

// BinaryOf returns a binary value.
func BinaryOf(data []byte) Value {
	return Value{typ: Binary, text: base64.StdEncoding.EncodeToString(data)}
}

// DateOf returns the date that a time's own clock shows.
func DateOf(moment time.Time) Value {
	year, month, day := moment.Date()
	return Value{typ: Date, moment: time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
}

// TimeOf returns the time of day that a time's own clock shows.
func TimeOf(moment time.Time) Value {
	hour, minute, second := moment.Clock()
	return Value{typ: Time, span: time.Duration(hour*3600+minute*60+second) * time.Second}
}

// Type returns the value's type.
func (v Value) Type() Type { return v.typ }

// Bool returns a flag's value, and false for any other type.
func (v Value) Bool() bool { return v.flag }

// Int returns a number rounded half to even, and 0 for any other type.
// It saturates at 32 bits.
func (v Value) Int() int {
	const limit = 1<<31 - 1
	if v.number.Exponent() == 0 && v.number.NumDigits() < 10 {
		return int(v.number.CoefficientInt64())
	}
	return int(max(-limit, min(limit, v.number.RoundBank(0).InexactFloat64())))
}

// Decimal returns a number, and 0 for any other type.
func (v Value) Decimal() decimal.Decimal { return v.number }

// Bytes returns the content of a binary value.
func (v Value) Bytes() ([]byte, error) { return base64.StdEncoding.DecodeString(v.text) }

// Float returns the nearest float to a number, and 0 for any other type.
func (v Value) Float() float64 { return v.number.InexactFloat64() }

// Moment returns a date or datetime, and the zero time when it is unset.
func (v Value) Moment() time.Time { return v.moment }

// Duration returns a timespan, or how long after midnight a time is.
func (v Value) Duration() time.Duration { return v.span }

// Table returns a collection's table, and nil for any other type.
func (v Value) Table() *Table { return v.table }

// String returns what may be shown: the encoded value, but never a password
// or the content of a collection.
func (v Value) String() string {
	switch v.typ {
	case Password:
		return "********"
	case Collection:
		return fmt.Sprintf("%d rows", v.table.Len())
	}
	return v.Encode()
}

// Equal reports whether two values are the same scalar, or both collections
// without rows. It never reads a row.
func (v Value) Equal(other Value) bool {
	switch {
	case v.typ != other.typ:
		return false
	case v.typ == Collection:
		return v.table.Len() == 0 && other.table.Len() == 0
	case v.typ.textual():
		return v.text == other.text
	}
	return Compare(v, other) == 0
}

// Clone returns a value whose table can be changed without changing v's.
func (v Value) Clone() Value {
	if v.table != nil {
		v.table = v.table.Clone()
	}
	return v
}
