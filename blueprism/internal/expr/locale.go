package expr

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

// Locale is the regional settings of a robot, which its casts and formats
// follow. The zero value is US English in UTC.
//
// A datetime is held in UTC. As text, and as a date or a time, it is local.
type Locale struct {
	// Culture is nil when nobody has said what it is.
	Culture *dotnet.Culture
	Zone    *time.Location
	// Now completes a date that leaves out its year, and a time that serves as a datetime.
	Now func() time.Time
	// Doubt, if set, is told of each text that a person, or other software, might read otherwise.
	Doubt func(warning string)
}

// Formats returns the culture in use.
func (l *Locale) Formats() *dotnet.Culture { return cmp.Or(l.Culture, dotnet.US) }

// Location returns the zone in use.
func (l *Locale) Location() *time.Location { return cmp.Or(l.Zone, time.UTC) }

// Cast converts a value as a machine set to US English and UTC would.
func (v Value) Cast(to Type) (Value, error) { return new(Locale).Cast(v, to) }

// Cast converts a value.
func (l *Locale) Cast(v Value, to Type) (Value, error) {
	switch from := v.typ; {
	case from == to || to == Unknown:
		return v, nil
	case from == Unknown:
		return Zero(to), nil
	case !from.scalar() || !to.scalar():
	case to.textual():
		return Value{typ: to, text: l.display(v)}, nil
	case from == Text:
		return l.parse(to, v.text)
	case from.calendar() && to.calendar() && v.moment.IsZero():
		return Zero(to), nil
	case from == Date && to == DateTime:
		return DateTimeOf(InZone(v.moment, l.Location())), nil
	case from == DateTime && to == Date:
		return DateOf(l.wallClock(v)), nil
	case from == DateTime && to == Time:
		return TimeOf(l.wallClock(v)), nil
	case from == Time && to == DateTime:
		l.Warn("a time was used as a datetime, and was given today's date; Blue Prism may give it another")
		return DateTimeOf(InZone(DateOf(l.today()).moment.Add(v.span), l.Location())), nil
	case from.clock() && to.clock():
		return clockOf(to, v.span), nil
	}
	return Value{}, fmt.Errorf("cannot convert %s to %s", v.typ, to)
}

// InZone returns the time at which a zone's clocks read what a time's do.
func InZone(moment time.Time, zone *time.Location) time.Time {
	year, month, day := moment.Date()
	hour, minute, second := moment.Clock()
	return time.Date(year, month, day, hour, minute, second, moment.Nanosecond(), zone)
}

// wallClock returns a date or a datetime as the robot's clock shows it.
func (l *Locale) wallClock(v Value) time.Time {
	if v.typ == Date || v.moment.IsZero() {
		return InZone(v.moment, dotnet.Unzoned)
	}
	return v.moment.In(l.Location())
}

func (l *Locale) display(v Value) string {
	switch {
	case v.typ == Number:
		return l.Formats().FormatDecimal(v.number)
	case v.moment.IsZero():
		return v.Encode()
	}
	pattern := "G"
	if v.typ == Date {
		pattern = "d"
	}
	text, _ := l.Formats().FormatDateTime(l.wallClock(v), pattern) // Both patterns are valid.
	return text
}

func (l *Locale) parse(to Type, text string) (Value, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return Zero(to), nil
	case to == Number:
		return l.parseNumber(text)
	case to.calendar() || to == Time:
		return l.parseMoment(to, text)
	}
	return Decode(to, text)
}

func (l *Locale) parseNumber(text string) (Value, error) {
	culture := l.Formats()
	number, ok := culture.ParseDecimal(text)
	if !ok {
		return Value{}, notA(Number, text)
	}
	whole, _, _ := strings.Cut(strings.Trim(text, " +-"), culture.Decimal)
	if last := strings.LastIndex(whole, culture.Group); last >= 0 && len(whole)-last != 4 {
		l.Warn("%s was read as %s, because %q separates thousands in %s", excerpt(text), number, culture.Group, culture.Name)
	}
	return NumberOf(number), nil
}

func (l *Locale) today() time.Time {
	if l.Now == nil {
		return time.Now().In(l.Location())
	}
	return l.Now().In(l.Location())
}

func (l *Locale) parseMoment(to Type, text string) (Value, error) {
	today := l.today()
	moment, ok := l.Formats().ParseDateTime(text, today)
	if l.Culture == nil && l.Doubt != nil && to != Time {
		dayFirst := *dotnet.US
		dayFirst.DayFirst = true
		other, otherOK := dayFirst.ParseDateTime(text, today)
		if otherOK && (!ok || !other.Equal(moment)) {
			l.Warn("dates such as %s were read month first, as in en-US; pass locale if the robot has another", excerpt(text))
		}
	}
	if !ok {
		return Value{}, notA(to, text)
	}
	return l.Cast(DateTimeOf(moment), to)
}

// Warn tells Doubt, if it is set.
func (l *Locale) Warn(format string, args ...any) {
	if l.Doubt != nil {
		l.Doubt(fmt.Sprintf(format, args...))
	}
}

func notA(t Type, text string) error { return fmt.Errorf("%s is not a %s", excerpt(text), t) }
