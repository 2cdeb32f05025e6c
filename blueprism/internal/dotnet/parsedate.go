package dotnet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxDateText = 100
	// lastTwoDigitYear is the latest year that two digits can mean.
	lastTwoDigitYear = 2029
)

var (
	// clockPattern finds a time of day in lower-case text. Its groups are the
	// hour, minute, second, fraction, designator and offset.
	clockPattern = regexp.MustCompile(`(?:^|[\s,]|\dt)(\d{1,2})(?:\s*:\s*(\d{1,2})(?::(\d{1,2})(?:[.,](\d+))?)?)?` +
		`\s*(am|pm|vorm\.|nachm\.)?\s*(z|gmt|[+-]\d{1,2}(?::?\d{2})?)?(?:\s|$)`)
	dateTokens = regexp.MustCompile(`\d+|\pL+|\S`)
)

// ParseDateTime is DateTime.TryParse. What the text leaves out, such as the
// year or the zone, is taken from now.
func (c *Culture) ParseDateTime(text string, now time.Time) (time.Time, bool) {
	if len(text) > maxDateText {
		return time.Time{}, false
	}
	rest, clock, ok := c.cutClock(strings.ToLower(strings.TrimSpace(text)))
	if !ok {
		return time.Time{}, false
	}
	date := calendarDate{year: now.Year(), month: int(now.Month()), day: now.Day()}
	if strings.TrimSpace(rest) != "" || !clock.found {
		date, ok = c.parseDate(rest, now.Year(), clock.found)
	}
	zone := now.Location()
	if clock.zone != nil {
		zone = clock.zone
	}
	return time.Date(date.year, time.Month(date.month), date.day, 0, 0, clock.seconds, clock.nanoseconds, zone), ok
}

type timeOfDay struct {
	found                bool
	seconds, nanoseconds int
	zone                 *time.Location
}

// cutClock takes the time of day out of a text.
func (c *Culture) cutClock(text string) (rest string, clock timeOfDay, ok bool) {
	for start := 0; start < len(text); {
		at := clockPattern.FindStringSubmatchIndex(text[start:])
		if at == nil {
			break
		}
		group := func(n int) string {
			if at[2*n] < 0 {
				return ""
			}
			return text[start+at[2*n] : start+at[2*n+1]]
		}
		if group(2) == "" && group(5) == "" {
			// A number with neither minutes nor a designator belongs to the date.
			start += at[3]
			continue
		}
		hour, ok := c.hourOfDay(atoi(group(1)), group(5))
		minute, second := atoi(group(2)), atoi(group(3))
		zone, zoneOK := parseOffset(group(6))
		clock = timeOfDay{
			found:       true,
			seconds:     hour*3600 + minute*60 + second,
			nanoseconds: atoi((group(4) + "0000000")[:7]) * 100,
			zone:        zone,
		}
		rest = strings.TrimSuffix(text[:start+at[2]], "t") + " " + text[start+at[1]:]
		return rest, clock, ok && zoneOK && minute < 60 && second < 60
	}
	return text, timeOfDay{}, true
}

func (c *Culture) hourOfDay(hour int, designator string) (int, bool) {
	switch designator {
	case "":
		return hour, hour < 24
	case "am", c.am:
		return hour % 12, hour <= 12
	case "pm", c.pm:
		return hour%12 + 12, hour < 24
	}
	return 0, false
}

func parseOffset(text string) (*time.Location, bool) {
	switch text {
	case "":
		return nil, true
	case "z", "gmt":
		return time.UTC, true
	}
	digits := strings.ReplaceAll(text[1:], ":", "")
	hours, minutes := atoi(digits), 0
	if len(digits) > 2 {
		hours, minutes = hours/100, hours%100
	}
	seconds := hours*3600 + minutes*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone("", seconds), hours <= 14 && minutes < 60
}

// atoi gives 0 for blank text.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

type calendarDate struct{ year, month, day int }

func (d calendarDate) time() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

func (d calendarDate) valid() bool {
	moment := d.time()
	return d.year >= 1 && d.year <= 9999 && int(moment.Month()) == d.month && moment.Day() == d.day
}

// dateParts is a date taken apart. Its shape has a letter for each part, in
// order: Y for a number of three digits or more, N for a shorter one, and M for
// the name of a month.
type dateParts struct {
	shape       string
	numbers     []int
	year, month int
	// weekday counts from Sunday, and is -1 if there is none.
	weekday int
}

func (c *Culture) splitDate(text string) (dateParts, bool) {
	parts := dateParts{weekday: -1}
	previous := "/"
	for _, token := range dateTokens.FindAllString(text, -1) {
		month := nameIndex(token, c.months, c.shortMonths, US.months, US.shortMonths)
		weekday := nameIndex(token, c.days, c.shortDays, US.days, US.shortDays)
		switch {
		case allDigits(token) && len(token) > 2:
			parts.shape += "Y"
			parts.year = atoi(token)
		case allDigits(token):
			parts.shape += "N"
			parts.numbers = append(parts.numbers, atoi(token))
		case month >= 0:
			parts.shape += "M"
			parts.month = month + 1
		case weekday >= 0:
			parts.weekday = weekday
		case token == "," || token == ".":
		case (token == "/" || token == "-") && previous != "/" && previous != "-":
		default:
			return parts, false
		}
		previous = token
	}
	return parts, true
}

func nameIndex(word string, lists ...[]string) int {
	for _, names := range lists {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) }); i >= 0 {
			return i
		}
	}
	return -1
}

func (c *Culture) parseDate(text string, thisYear int, timed bool) (calendarDate, bool) {
	parts, ok := c.splitDate(text)
	// Only a whole date can have a time of day.
	if !ok || timed && len(parts.shape) < 3 {
		return calendarDate{}, false
	}
	for _, date := range c.readings(parts, thisYear) {
		if date.valid() {
			return date, parts.weekday < 0 || parts.weekday == int(date.time().Weekday())
		}
	}
	return calendarDate{}, false
}

// readings lists what the parts may mean, in the order that .NET tries.
func (c *Culture) readings(p dateParts, thisYear int) []calendarDate {
	n := p.numbers
	inCultureOrder := func(year int) []calendarDate {
		if c.DayFirst {
			return []calendarDate{{year, n[1], n[0]}}
		}
		return []calendarDate{{year, n[0], n[1]}}
	}
	switch p.shape {
	case "NN":
		return inCultureOrder(thisYear)
	case "NNN":
		return inCultureOrder(fullYear(n[2]))
	case "NNY":
		return inCultureOrder(p.year)
	case "YNN":
		return []calendarDate{{p.year, n[0], n[1]}}
	case "YN", "NY":
		return []calendarDate{{p.year, n[0], 1}}
	case "YM", "MY":
		return []calendarDate{{p.year, p.month, 1}}
	case "NMY", "MNY", "YMN", "YNM", "MYN", "NYM":
		return []calendarDate{{p.year, p.month, n[0]}}
	case "NMN", "MNN", "NNM":
		return []calendarDate{{fullYear(n[1]), p.month, n[0]}, {fullYear(n[0]), p.month, n[1]}}
	case "MN":
		if c.DayFirst {
			return []calendarDate{{fullYear(n[0]), p.month, 1}}
		}
		return []calendarDate{{thisYear, p.month, n[0]}}
	case "NM":
		return []calendarDate{{thisYear, p.month, n[0]}}
	}
	return nil
}

func fullYear(twoDigits int) int {
	if year := 2000 + twoDigits; year <= lastTwoDigitYear {
		return year
	}
	return 1900 + twoDigits
}
