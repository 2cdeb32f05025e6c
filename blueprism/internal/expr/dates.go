package expr

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
)

// The interval codes of DateAdd and DateDiff.
const (
	intervalYear    = 0
	intervalWeek    = 1
	intervalWeekday = 2
	intervalSecond  = 3
	intervalQuarter = 4
	intervalMonth   = 5
	intervalMinute  = 6
	intervalHour    = 7
	intervalYearDay = 8
	intervalDay     = 9
)

func inCalendar(v Value) (Value, error) {
	if year := v.moment.Year(); year < 1 || year > 9999 {
		return Value{}, dotnet.ErrOverflow
	}
	return v, nil
}

func spanOfSeconds(seconds float64) (Value, error) {
	if math.Abs(seconds) > maxSpanDays*day.Seconds() {
		return Value{}, dotnet.ErrOverflow
	}
	return TimeSpanOf(time.Duration(math.Round(seconds*1000)) * time.Millisecond), nil
}

func spanIn(unit time.Duration) computation {
	return func(a []Value) (Value, error) {
		return arithmetic("/", decimal.NewFromInt(int64(a[0].span)), decimal.NewFromInt(int64(unit)))
	}
}

func makeDate(a []Value) (Value, error) {
	dayOfMonth, month, year := a[0].Int(), time.Month(a[1].Int()), a[2].Int()
	moment := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
	if moment.Day() != dayOfMonth || moment.Month() != month {
		return Value{}, fmt.Errorf("there is no day %d of month %d in %d", dayOfMonth, month, year)
	}
	return inCalendar(DateOf(moment))
}

func makeTime(a []Value) (Value, error) {
	return Decode(Time, fmt.Sprintf("%02d:%02d:%02d", a[0].Int(), a[1].Int(), a[2].Int()))
}

// makeDateTime takes its parts as UTC, unless its last argument says that they are local.
func makeDateTime(l *Locale, a []Value) (Value, error) {
	date, dateErr := makeDate(a)
	clock, clockErr := makeTime(a[3:])
	moment := date.moment.Add(clock.span)
	if a[6].flag {
		moment = InZone(moment, l.Location())
	}
	return DateTimeOf(moment), errors.Join(dateErr, clockErr)
}

func makeTimeSpan(a []Value) (Value, error) {
	days, hours, minutes, seconds, milliseconds := a[0].Float(), a[1].Float(), a[2].Float(), a[3].Float(), a[4].Float()
	return spanOfSeconds(days*86400 + hours*3600 + minutes*60 + seconds + milliseconds/1000)
}

func addDays(a []Value) (Value, error) {
	return inCalendar(DateOf(a[0].moment.AddDate(0, 0, a[1].Int())))
}

func addMonths(a []Value) (Value, error) { return monthsLater(a[0].moment, a[1].Int()) }

// monthsLater stays within the month that it reaches, as .NET does.
func monthsLater(from time.Time, months int) (Value, error) {
	moment := from.AddDate(0, months, 0)
	if moment.Day() != from.Day() {
		moment = moment.AddDate(0, 0, -moment.Day())
	}
	return inCalendar(DateOf(moment))
}

// dateAdd gives a datetime for hours, minutes and seconds, and otherwise a date.
func dateAdd(l *Locale, a []Value) (Value, error) {
	count, from := a[1].Int(), l.wallClock(a[2])
	switch a[0].Int() {
	case intervalHour:
		return secondsLater(from, 3600*int64(count))
	case intervalMinute:
		return secondsLater(from, 60*int64(count))
	case intervalSecond:
		return secondsLater(from, int64(count))
	case intervalYear:
		return monthsLater(from, 12*count)
	case intervalQuarter:
		return monthsLater(from, 3*count)
	case intervalMonth:
		return monthsLater(from, count)
	case intervalWeek:
		return inCalendar(DateOf(from.AddDate(0, 0, 7*count)))
	}
	return Value{}, fmt.Errorf("interval %s is not known", a[0])
}

func secondsLater(from time.Time, seconds int64) (Value, error) {
	return inCalendar(DateTimeOf(time.Unix(from.Unix()+seconds, 0)))
}

func dateDiff(l *Locale, a []Value) (Value, error) {
	from := InZone(l.wallClock(a[1]), time.UTC)
	to := InZone(l.wallClock(a[2]), time.UTC)
	seconds := int(to.Unix() - from.Unix())
	month := func(t time.Time) int { return 12*t.Year() + int(t.Month()) - 1 }
	difference, ok := map[int]int{
		intervalYear:    to.Year() - from.Year(),
		intervalQuarter: month(to)/3 - month(from)/3,
		intervalMonth:   month(to) - month(from),
		intervalWeek:    seconds / (7 * 86400),
		intervalWeekday: seconds / (7 * 86400),
		intervalDay:     seconds / 86400,
		intervalYearDay: seconds / 86400,
		intervalHour:    seconds / 3600,
		intervalMinute:  seconds / 60,
		intervalSecond:  seconds,
	}[a[0].Int()]
	if !ok {
		return Value{}, fmt.Errorf("interval %s is not known", a[0])
	}
	return IntOf(difference), nil
}

// formatLocal formats a date, or a datetime in the robot's zone.
func formatLocal(l *Locale, a []Value) (Value, error) {
	text, err := l.Formats().FormatDateTime(l.wallClock(a[0]), a[1].text)
	return TextOf(text), err
}

func formatUTC(l *Locale, a []Value) (Value, error) {
	text, err := l.Formats().FormatDateTime(a[0].moment, a[1].text)
	return TextOf(text), err
}
