// Package timespan reads the times that people give to since and until.
package timespan

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Span is a stretch of time that includes both ends. A zero end is open.
type Span struct{ Since, Until time.Time }

// Parse reads the arguments since and until, and names the bad one in its error.
// Each is empty, "now", an age such as 30m, 24h, 7d or 2w, an RFC 3339 time or a
// date. A time without a zone is UTC, and an until that is a date includes that day.
func Parse(since, until string, now time.Time) (Span, error) {
	start, _, err := parseTime(since, now)
	if err != nil {
		return Span{}, fmt.Errorf("argument since: %w", err)
	}
	end, isDate, err := parseTime(until, now)
	if err != nil {
		return Span{}, fmt.Errorf("argument until: %w", err)
	}
	if isDate {
		end = end.AddDate(0, 0, 1).Add(-time.Millisecond)
	}
	if !end.IsZero() && start.After(end) {
		return Span{}, errors.New("argument since is later than until; swap them")
	}
	return Span{Since: start, Until: end}, nil
}

// Since reads the argument since of a report that ends now. An empty one is
// defaultAge ago, and one in the future is an error.
func Since(text string, now time.Time, defaultAge time.Duration) (time.Time, error) {
	span, err := Parse(text, "", now)
	switch {
	case err != nil:
		return time.Time{}, err
	case span.Since.IsZero():
		return now.Add(-defaultAge), nil
	case span.Since.After(now):
		return time.Time{}, errors.New("argument since is in the future; a time without a zone is UTC")
	}
	return span.Since, nil
}

func parseTime(text string, now time.Time) (at time.Time, isDate bool, err error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	switch text {
	case "":
		return time.Time{}, false, nil
	case "NOW":
		return now, false, nil
	}
	if age, ok := parseAge(text); ok {
		return now.Add(-age), false, nil
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() > 1 {
			return at.UTC(), layout == time.DateOnly, nil
		}
	}
	return time.Time{}, false, errors.New("want a time such as 2026-03-01T08:00:00Z, a date such as 2026-03-01, or an age such as 24h or 7d")
}

func parseAge(text string) (time.Duration, bool) {
	const (
		day     = 24 * time.Hour
		longest = 50 * 365 * day
	)
	units := map[byte]time.Duration{'M': time.Minute, 'H': time.Hour, 'D': day, 'W': 7 * day}
	unit, known := units[text[len(text)-1]]
	n, err := strconv.ParseFloat(strings.TrimSpace(text[:len(text)-1]), 64)
	if known && err == nil && n >= 0 {
		return time.Duration(min(n*float64(unit), float64(longest))), true
	}
	return 0, false
}

// Words writes a duration in its largest useful unit: 40 s, 25 min, 10 h, 4 days.
func Words(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 72*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}
