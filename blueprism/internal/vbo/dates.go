package vbo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"
	_ "time/tzdata" // Windows has no database that Go can read.

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/dotnet"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

func dateActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"DateAdd":                             dateAdd,
		"Format Date":                         formatDate,
		"Get DateTime From Unix Time Seconds": fromUnixTime,
		"Get Last Working Day":                lastWorkingDay,
		"Get Maximum TimeSpan":                maximumTimeSpan,
		"Get Time of Day":                     timeOfDay,
		"Get Unix Time Seconds From DateTime": toUnixTime,
		"Local To UTC":                        localToUTC,
		"UTC To Local":                        utcToLocal,
	}
}

// namedFormats are those of Visual Basic's Format.
var namedFormats = map[string]string{
	"general date": "G", "long date": "D", "medium date": "D", "short date": "d", "long time": "T", "medium time": "T", "short time": "t",
}

// formatDate gives blank text for a format that is not valid.
func formatDate(c *call) (Values, error) {
	format := c.textOr("Format", "yyyy-MM-dd hh:mm:ss")
	text, _ := c.Locale.Formats().FormatDateTime(c.value("Date Time").Moment(), cmp.Or(namedFormats[fold(format)], format))
	return textOutput("Formatted Date", text), nil
}

// secondsLater keeps within .NET's years.
func secondsLater(from time.Time, seconds float64) (expr.Value, error) {
	const allYears = 10_000 * 366 * 86400
	moment := time.UnixMilli(from.UnixMilli() + int64(math.Round(max(-allYears, min(seconds, allYears))*1000))).UTC()
	if moment.Year() < 1 || moment.Year() > 9999 {
		return expr.Value{}, dotnet.ErrOverflow
	}
	return expr.DateTimeOf(moment), nil
}

func dateAdd(c *call) (Values, error) {
	seconds := c.value("Hours").Float()*3600 + c.value("Minutes").Float()*60 + c.value("Seconds").Float()
	result, err := secondsLater(c.value("DateTime").Moment(), seconds)
	return Values{"Result": result}, err
}

func fromUnixTime(c *call) (Values, error) {
	result, err := secondsLater(time.Unix(0, 0), c.value("UnixTimeSeconds").Float())
	return Values{"DateTime": result}, err
}

func toUnixTime(c *call) (Values, error) {
	return Values{"UnixTimeSeconds": expr.NumberOf(decimal.NewFromInt(c.value("DateTime").Moment().Unix()))}, nil
}

func lastWorkingDay(c *call) (Values, error) {
	year, month := c.whole("Year"), time.Month(c.whole("Month"))
	switch {
	case year == 0 && month == 0:
		year, month, _ = c.Now().Date()
	case year == 0 || month == 0:
		return Values{"Working Day": expr.IntOf(-1)}, nil
	case month < time.January || month > time.December:
		return nil, errors.New("month must be between one and twelve")
	}
	day := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
	for day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		day = day.AddDate(0, 0, -1)
	}
	return Values{"Working Day": expr.IntOf(day.Day())}, nil
}

func maximumTimeSpan(c *call) (Values, error) {
	table := c.table("Timespan Values")
	column, err := columnOf(table, "Timespan Value")
	var longest time.Duration
	for _, row := range table.All() {
		if err != nil {
			return nil, err
		}
		var span expr.Value
		span, err = c.Locale.Cast(row[column], expr.TimeSpan)
		longest = max(longest, span.Duration())
	}
	return Values{"Maximum Timespan Value": expr.TimeSpanOf(longest)}, nil
}

// timeOfDay counts from local midnight, also when it reads UTC.
func timeOfDay(c *call) (Values, error) {
	now := c.Now()
	midnight := expr.DateOf(now).Moment()
	if !c.flag("Use UTC") {
		now = expr.InZone(now, time.UTC)
	}
	return Values{"Time of Day": expr.TimeSpanOf(now.Sub(midnight))}, nil
}

// windowsZones maps the commonest of Windows' zone ids.
var windowsZones = map[string]string{
	"UTC":                            "UTC",
	"GMT Standard Time":              "Europe/London",
	"W. Europe Standard Time":        "Europe/Berlin",
	"Romance Standard Time":          "Europe/Paris",
	"Central Europe Standard Time":   "Europe/Budapest",
	"Central European Standard Time": "Europe/Warsaw",
	"FLE Standard Time":              "Europe/Helsinki",
	"South Africa Standard Time":     "Africa/Johannesburg",
	"Arabian Standard Time":          "Asia/Dubai",
	"India Standard Time":            "Asia/Kolkata",
	"Singapore Standard Time":        "Asia/Singapore",
	"China Standard Time":            "Asia/Shanghai",
	"Tokyo Standard Time":            "Asia/Tokyo",
	"AUS Eastern Standard Time":      "Australia/Sydney",
	"New Zealand Standard Time":      "Pacific/Auckland",
	"E. South America Standard Time": "America/Sao_Paulo",
	"Eastern Standard Time":          "America/New_York",
	"Central Standard Time":          "America/Chicago",
	"Mountain Standard Time":         "America/Denver",
	"Pacific Standard Time":          "America/Los_Angeles",
}

func (c *call) zone() (*time.Location, error) {
	id := c.text("Time Zone ID")
	switch {
	case id == "":
		return c.Locale.Location(), nil
	case windowsZones[id] == "":
		return nil, fmt.Errorf("the time zone %q: %w", id, errors.ErrUnsupported)
	}
	return time.LoadLocation(windowsZones[id])
}

// utcToLocal returns the local reading as if it were UTC.
func utcToLocal(c *call) (Values, error) {
	zone, err := c.zone()
	if err != nil {
		return nil, err
	}
	return Values{"local": expr.DateTimeOf(expr.InZone(c.value("UTC").Moment().In(zone), time.UTC))}, nil
}

func localToUTC(c *call) (Values, error) {
	zone, err := c.zone()
	if err != nil {
		return nil, err
	}
	return Values{"UTC": expr.DateTimeOf(expr.InZone(c.value("local").Moment(), zone))}, nil
}
