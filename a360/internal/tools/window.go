package tools

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// windowArgs is the since and until of a tool that lists by time.
type windowArgs struct {
	Since string `json:"since,omitempty" jsonschema:"RFC 3339, date, 24h or 7d"`
	Until string `json:"until,omitempty"`
}

// window reads the arguments. A date or time without a zone is UTC, and an
// until that is a date includes that day.
func (in windowArgs) window(now time.Time) (w controlroom.Window, err error) {
	if w.Since, _, err = parseTime(in.Since, now); err != nil {
		return w, fmt.Errorf("argument since: %w", err)
	}
	until, isDate, err := parseTime(in.Until, now)
	if err != nil {
		return w, fmt.Errorf("argument until: %w", err)
	}
	if w.Until = until; isDate {
		w.Until = until.AddDate(0, 0, 1).Add(-time.Millisecond)
	}
	if !w.Until.IsZero() && w.Since.After(w.Until) {
		return w, errors.New("argument since is later than until; swap them")
	}
	return w, nil
}

func stamp(at time.Time) string { return controlroom.Time{Time: at}.String() }

func parseTime(text string, now time.Time) (at time.Time, isDate bool, err error) {
	if text = strings.ToUpper(strings.TrimSpace(text)); text == "" {
		return at, false, nil
	}
	if text == "NOW" {
		return now, false, nil
	}
	units := map[byte]time.Duration{'M': time.Minute, 'H': time.Hour, 'D': 24 * time.Hour, 'W': 7 * 24 * time.Hour}
	if unit := units[text[len(text)-1]]; unit != 0 {
		const longest = 50 * 365 * 24 * time.Hour
		if n, err := strconv.ParseFloat(strings.TrimSpace(text[:len(text)-1]), 64); err == nil && n >= 0 {
			return now.Add(-time.Duration(min(n*float64(unit), float64(longest)))), false, nil
		}
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil && at.Year() > 1 {
			return at.UTC(), layout == time.DateOnly, nil
		}
	}
	return at, false, errors.New("want a time such as 2026-03-01T08:00:00Z, a date such as 2026-03-01, or an age such as 24h or 7d")
}
