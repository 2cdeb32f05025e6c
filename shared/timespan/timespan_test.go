package timespan

import (
	"strings"
	"testing"
	"time"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func TestParse(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string][2]string{
		"24h":                         {"2026-03-09T12:00:00Z"},
		" 7D ":                        {"2026-03-03T12:00:00Z"},
		"1.5 h":                       {"2026-03-10T10:30:00Z"},
		"30m":                         {"2026-03-10T11:30:00Z"},
		"now":                         {"2026-03-10T12:00:00Z"},
		"2026-03-01T08:00:00.5+09:00": {"2026-02-28T23:00:00.5Z"},
		"2026-03-01t08:00:00z":        {"2026-03-01T08:00:00Z"},
		"2026-03-01 08:00":            {"2026-03-01T08:00:00Z"},
		"2026-03-01":                  {"2026-03-01T00:00:00Z", "2026-03-01T23:59:59.999Z"},
	} {
		if want[1] == "" {
			want[1] = want[0]
		}
		w, err := Parse(text, text, now)
		if got := [2]string{w.Since.Format(time.RFC3339Nano), w.Until.Format(time.RFC3339Nano)}; err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"01/02/2026", "yesterday", "24", "-1d", "d", "NaNh", "2026-02-30", "0001-01-01"} {
		_, err := Parse("", text, now)
		wantError(t, err, "argument until: want a time")
	}
	_, err := Parse("1d", "7d", now)
	wantError(t, err, "swap")
}

func TestSince(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{"": "24 h", "90m": "90 min", "2026-03-01": "10 days", "now": "0 s"} {
		since, err := Since(text, now, 24*time.Hour)
		if got := Words(now.Sub(since)); err != nil || got != want {
			t.Errorf("%q: got %s ago, %v; want %s", text, got, err, want)
		}
	}
	_, err := Since("2026-03-11", now, time.Hour)
	wantError(t, err, "in the future")
}

func FuzzParse(f *testing.F) {
	f.Add("7d", "2026-03-01")
	f.Add("1e300w", "2026-03-01T08:00:00+09:00")
	f.Fuzz(func(t *testing.T, since, until string) {
		w, err := Parse(since, until, time.Now())
		if err == nil && !w.Until.IsZero() && w.Since.After(w.Until) {
			t.Errorf("the window runs backwards: %v", w)
		}
	})
}
