package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// The interval codes of DateAdd and DateDiff.
const (
	intervalYear    = 0
	intervalWeek    = 1
	intervalSecond  = 3
	intervalQuarter = 4
	intervalMonth   = 5
	intervalMinute  = 6
	intervalHour    = 7
	intervalDay     = 9
)

func inCalendar(v Value) (Value, error) {
	if year := v.moment.Year(); year < 1 || year > 9999 {
		return Value{}, errOverflow
	}
	return v, nil
}

func spanOfSeconds(seconds float64) (Value, error) {
	if math.Abs(seconds) > maxSpanDays*day.Seconds() {
		return Value{}, errOverflow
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
	return inCalendar(dateOf(moment))
}

func makeTime(a []Value) (Value, error) {
	return Decode(Time, fmt.Sprintf("%02d:%02d:%02d", a[0].Int(), a[1].Int(), a[2].Int()))
}

// makeDateTime takes local time to be UTC, as the robot's zone is unknown.
func makeDateTime(a []Value) (Value, error) {
	date, dateErr := makeDate(a)
	clock, clockErr := makeTime(a[3:])
	return DateTimeOf(date.moment.Add(clock.span)), errors.Join(dateErr, clockErr)
}

func makeTimeSpan(a []Value) (Value, error) {
	days, hours, minutes, seconds, milliseconds := a[0].Float(), a[1].Float(), a[2].Float(), a[3].Float(), a[4].Float()
	return spanOfSeconds(days*86400 + hours*3600 + minutes*60 + seconds + milliseconds/1000)
}

func addDays(a []Value) (Value, error) {
	return inCalendar(dateOf(a[0].moment.AddDate(0, 0, a[1].Int())))
}

func addMonths(a []Value) (Value, error) { return monthsLater(a[0].moment, a[1].Int()) }

// monthsLater stays within the month that it reaches, as .NET does.
func monthsLater(from time.Time, months int) (Value, error) {
	moment := from.AddDate(0, months, 0)
	if moment.Day() != from.Day() {
		moment = moment.AddDate(0, 0, -moment.Day())
	}
	return inCalendar(dateOf(moment))
}

func dateAdd(a []Value) (Value, error) {
	count, from := a[1].Int(), a[2].moment
	switch a[0].Int() {
	case intervalYear:
		return monthsLater(from, 12*count)
	case intervalQuarter:
		return monthsLater(from, 3*count)
	case intervalMonth:
		return monthsLater(from, count)
	case intervalWeek:
		return inCalendar(dateOf(from.AddDate(0, 0, 7*count)))
	}
	return Value{}, fmt.Errorf("interval %s is not known", a[0])
}

func dateDiff(a []Value) (Value, error) {
	from, to := a[1].moment, a[2].moment
	seconds := int(to.Unix() - from.Unix())
	month := func(t time.Time) int { return 12*t.Year() + int(t.Month()) - 1 }
	difference, ok := map[int]int{
		intervalYear:    to.Year() - from.Year(),
		intervalQuarter: month(to)/3 - month(from)/3,
		intervalMonth:   month(to) - month(from),
		intervalWeek:    seconds / (7 * 86400),
		intervalDay:     seconds / 86400,
		intervalHour:    seconds / 3600,
		intervalMinute:  seconds / 60,
		intervalSecond:  seconds,
	}[a[0].Int()]
	if !ok {
		return Value{}, fmt.Errorf("interval %s is not known", a[0])
	}
	return IntOf(difference), nil
}

// standardPatterns are .NET's one-letter formats in US English.
var standardPatterns = map[string]string{
	"d": "M/d/yyyy", "D": "dddd, MMMM d, yyyy", "t": "h:mm tt", "T": "h:mm:ss tt",
	"g": "M/d/yyyy h:mm tt", "G": "M/d/yyyy h:mm:ss tt", "": "M/d/yyyy h:mm:ss tt",
	"f": "dddd, MMMM d, yyyy h:mm tt", "F": "dddd, MMMM d, yyyy h:mm:ss tt",
	"s": "yyyy-MM-dd'T'HH:mm:ss", "u": "yyyy-MM-dd HH:mm:ss'Z'", "M": "MMMM d", "Y": "MMMM yyyy",
}

// patternLayouts gives, for each letter of a .NET pattern, the Go layout for a
// run of one, two or more of it.
var patternLayouts = map[byte][]string{
	'y': {"06", "06", "2006"},
	'M': {"1", "01", "Jan", "January"},
	'd': {"2", "02", "Mon", "Monday"},
	'H': {"15"},
	'h': {"3", "03"},
	'm': {"4", "04"},
	's': {"5", "05"},
	't': {"PM"},
	'z': {"-07", "-07", "-07:00"},
}

func formatMoment(a []Value) (Value, error) {
	moment, pattern := a[0].moment, a[1].text
	if standard, ok := standardPatterns[pattern]; ok {
		pattern = standard
	}
	var text strings.Builder
	for pattern != "" {
		part, length := formatPart(moment, pattern)
		text.WriteString(part)
		pattern = pattern[length:]
	}
	return TextOf(text.String()), nil
}

// formatPart formats the start of a pattern, and says how many bytes that was.
func formatPart(moment time.Time, pattern string) (part string, length int) {
	letter := pattern[0]
	switch {
	case letter == '\'' || letter == '"':
		quoted, _, _ := strings.Cut(pattern[1:], pattern[:1])
		return quoted, min(len(pattern), len(quoted)+2)
	case letter == '\\' && len(pattern) > 1:
		return pattern[1:2], 2
	case letter == '%':
		return "", 1
	case letter != 'f' && patternLayouts[letter] == nil:
		return pattern[:1], 1
	}
	run := len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
	switch pattern[:run] {
	case "H":
		return fmt.Sprint(moment.Hour()), run
	case "t":
		return moment.Format("PM")[:1], run
	}
	if letter == 'f' {
		return fmt.Sprintf("%09d", moment.Nanosecond())[:min(run, 9)], run
	}
	layouts := patternLayouts[letter]
	return moment.Format(layouts[min(run, len(layouts))-1]), run
}
