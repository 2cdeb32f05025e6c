package sessionlog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	clockPattern  = regexp.MustCompile(`(?i)[ T]?(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|[+-]\d\d:?\d\d)?$`)
	dateSeparator = regexp.MustCompile(`[-/., ]+`)
)

// day is a written date under both orders. A reading that is no date is zero.
type day struct {
	dayFirst, monthFirst time.Time
}

// stamp is a written time whose date waits for the order to be known. The zero
// value stands for an empty cell.
type stamp struct {
	day   *day
	clock time.Duration
}

// calendar reads the times of one log, which all share one order of day and month.
type calendar struct {
	order DateOrder
	// reason is what settled the order; unsettled is a date that reads two ways.
	reason, unsettled string
	days              map[string]*day
}

func newCalendar(order DateOrder) *calendar {
	return &calendar{order: order, reason: "the date order " + string(order), days: map[string]*day{}}
}

func (c *calendar) read(text string) (stamp, error) {
	if text == "" {
		return stamp{}, nil
	}
	text = strings.Join(strings.Fields(text), " ")
	var clock time.Duration
	date, valid := text, true
	if match := clockPattern.FindStringSubmatch(text); match != nil {
		date = strings.TrimSuffix(text, match[0])
		clock, valid = readClock(match[1], match[2], match[3], match[4])
	}
	known, seen := c.days[date]
	if !seen {
		known = readDay(date)
		c.days[date] = known
	}
	if !valid || known == nil {
		return stamp{}, fmt.Errorf("%q is not a date and time such as 31-01-2026 09:00:00", text)
	}
	return stamp{known, clock}, c.settle(date, known)
}

func (c *calendar) settle(date string, known *day) error {
	var only DateOrder
	switch {
	case known.dayFirst.Equal(known.monthFirst):
		return nil
	case known.monthFirst.IsZero():
		only = DayFirst
	case known.dayFirst.IsZero():
		only = MonthFirst
	default:
		if c.unsettled == "" {
			c.unsettled = date
		}
		return nil
	}
	if c.order == "" {
		c.order, c.reason = only, "the earlier date "+date
	}
	if c.order != only {
		return fmt.Errorf("%s puts day and month the other way round from %s", date, c.reason)
	}
	return nil
}

// ambiguous returns a date that still reads two ways once every row is read.
func (c *calendar) ambiguous() string {
	if c.order != "" {
		return ""
	}
	return c.unsettled
}

func (c *calendar) time(s stamp) time.Time {
	switch {
	case s.day == nil:
		return time.Time{}
	case c.order == MonthFirst:
		return s.day.monthFirst.Add(s.clock)
	}
	return s.day.dayFirst.Add(s.clock)
}

func readClock(hours, minutes, seconds, half string) (time.Duration, bool) {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	s, _ := strconv.ParseFloat(strings.Replace(seconds, ",", ".", 1), 64)
	if h > 23 || m > 59 || s >= 61 || half != "" && h > 12 {
		return 0, false
	}
	switch strings.ToLower(half) {
	case "a":
		h %= 12
	case "p":
		h = h%12 + 12
	}
	return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute + time.Duration(s*float64(time.Second)), true
}

func readDay(date string) *day {
	date = strings.Trim(dateSeparator.ReplaceAllString(date, "-"), "-")
	plain := parseDate(date, "2006-1-2", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006", "2-Jan-06")
	if !plain.IsZero() {
		return &day{plain, plain}
	}
	both := day{parseDate(date, "2-1-2006", "2-1-06"), parseDate(date, "1-2-2006", "1-2-06")}
	if both.dayFirst.IsZero() && both.monthFirst.IsZero() {
		return nil
	}
	return &both
}

func parseDate(date string, layouts ...string) time.Time {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, date); err == nil {
			return at
		}
	}
	return time.Time{}
}
