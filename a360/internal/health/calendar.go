package health

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone database of its own

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

const day = 24 * time.Hour

// slot is a time at which a schedule should start a run.
type slot struct {
	// at is the earliest that it can fire, and by the latest. They differ in the
	// hour that comes twice when daylight saving ends.
	at, by time.Time
	// optional marks a start that daylight saving puts in doubt, such as one in
	// the hour that it skips, which the Control Room delays or drops.
	optional bool
}

// calendar works out a schedule's slots. Dates are midnights in UTC, so that days count evenly.
type calendar struct {
	controlroom.Schedule
	zone *time.Location
	// minutes are the starts within a day, from its midnight.
	minutes     []int
	first, last time.Time
	// anchor is a date on which it runs, from which its interval counts.
	anchor time.Time
}

func newCalendar(s controlroom.Schedule) (calendar, error) {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil || s.TimeZone == "" || s.TimeZone == "Local" {
		return calendar{}, errors.New("an unknown time zone")
	}
	start, ok := minuteOfDay(s.StartTime)
	if !ok {
		return calendar{}, errors.New("an unreadable start time")
	}
	c := calendar{Schedule: s, zone: zone, minutes: []int{start}}
	// A date that is absent or unreadable stays zero, and sets no bound.
	c.first, _ = time.Parse(time.DateOnly, s.StartDate)
	c.last, _ = time.Parse(time.DateOnly, s.EndDate)
	c.anchor = c.first
	if !s.Next.IsZero() {
		c.anchor = c.dateOf(s.Next.Time)
	}
	if step := repeatMinutes(s); step > 0 {
		end, ok := minuteOfDay(s.Repeat.EndTime)
		if !ok {
			end = 24 * 60
		}
		// Whether a start falls on the end time itself is not documented.
		for minute := start + step; minute < end; minute += step {
			c.minutes = append(c.minutes, minute)
		}
	}
	return c, nil
}

func minuteOfDay(clock string) (int, bool) {
	at, err := time.Parse("15:04", clock)
	if err != nil {
		at, err = time.Parse(time.TimeOnly, clock)
	}
	return at.Hour()*60 + at.Minute(), err == nil
}

// repeatMinutes is the time between a day's starts, or 0 if there is one start or the list does not say.
func repeatMinutes(s controlroom.Schedule) int {
	if !s.Repeats {
		return 0
	}
	units := map[string]int{"MINUTES": 1, "HOURS": 60}
	return max(0, min(int(s.Repeat.Every), 24*60)) * units[s.Repeat.Unit]
}

func (c calendar) dateOf(at time.Time) time.Time {
	year, month, date := at.In(c.zone).Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
}

// slots lists the starts from one time to another, in order.
func (c calendar) slots(from, to time.Time) (slots []slot) {
	for date := c.dateOf(from); !date.After(c.dateOf(to)); date = date.Add(day) {
		if !c.runsOn(date) {
			continue
		}
		start := c.slotAt(date, c.minutes[0]).by
		for _, minute := range c.minutes {
			s := c.slotAt(date, minute)
			// Whether repeats follow the clock or the time elapsed is not documented.
			s.optional = s.optional || c.clocksMoved(start, s.by)
			if !s.by.Before(from) && !s.at.After(to) && !s.at.Before(c.Created.Time) {
				slots = append(slots, s)
			}
		}
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return a.at.Compare(b.at) })
	return slots
}

func (c calendar) clocksMoved(from, to time.Time) bool {
	_, before := from.In(c.zone).Zone()
	_, after := to.In(c.zone).Zone()
	return before != after
}

// hasSlot reports a start between two times. It looks a year ahead at most.
func (c calendar) hasSlot(from, to time.Time) bool {
	for at := from; at.Before(to) && at.Sub(from) < 366*day; at = at.Add(day) {
		if len(c.slots(at, at.Add(min(day, to.Sub(at))))) > 0 {
			return true
		}
	}
	return false
}

func (c calendar) slotAt(date time.Time, minute int) slot {
	reads := func(at time.Time) bool { return at.Hour()*60+at.Minute() == minute }
	at := time.Date(date.Year(), date.Month(), date.Day(), 0, minute, 0, 0, c.zone)
	switch {
	case !reads(at):
		// The slot opens when the clocks move, so that it takes no run of an earlier one.
		moved, _ := at.Add(2 * time.Hour).ZoneBounds()
		return slot{at: moved, by: moved.Add(time.Hour), optional: true}
	case reads(at.Add(-time.Hour)):
		return slot{at: at.Add(-time.Hour), by: at}
	case reads(at.Add(time.Hour)):
		return slot{at: at, by: at.Add(time.Hour)}
	}
	return slot{at: at, by: at}
}

// runsOn is true only where every reading of the schedule agrees: the 31st is no
// day of a short month, and a week may start on Sunday or on Monday.
func (c calendar) runsOn(date time.Time) bool {
	if date.Before(c.first) || !c.last.IsZero() && date.After(c.last) {
		return false
	}
	weekday, month := abbreviate(date.Weekday()), abbreviate(date.Month())
	inMonths := func(months []string) bool { return len(months) == 0 || slices.Contains(months, month) }
	switch c.Type {
	case "DAILY":
		return c.isMultiple(date, c.anchor, int(c.Daily.Interval))
	case "WEEKLY":
		days := 7 * int(c.Weekly.Interval)
		inWeek := func(start time.Weekday) bool {
			return c.isMultiple(weekStart(date, start), weekStart(c.anchor, start), days)
		}
		return slices.Contains(c.Weekly.Days, weekday) && (days <= 7 || inWeek(time.Sunday) && inWeek(time.Monday))
	case "MONTHLY":
		week := slices.Index([]string{"FIRST", "SECOND", "THIRD", "FOURTH"}, c.MonthlyWeekday.Week)
		isLast := c.MonthlyWeekday.Week == "LAST" && date.AddDate(0, 0, 7).Month() != date.Month()
		if c.MonthlyDate.Date > 0 {
			return date.Day() == int(c.MonthlyDate.Date) && inMonths(c.MonthlyDate.Months)
		}
		return c.MonthlyWeekday.Day == weekday && (week == (date.Day()-1)/7 || isLast) && inMonths(c.MonthlyWeekday.Months)
	}
	return c.Type == "NONE" && date.Equal(c.first)
}

// isMultiple reports whether two dates lie a whole number of intervals apart.
func (c calendar) isMultiple(date, other time.Time, days int) bool {
	return days <= 1 || !c.anchor.IsZero() && int(date.Sub(other)/day)%days == 0
}

func weekStart(date time.Time, start time.Weekday) time.Time {
	return date.AddDate(0, 0, -int((date.Weekday()-start+7)%7))
}

func abbreviate(name fmt.Stringer) string { return strings.ToUpper(name.String()[:3]) }
