package tools

import (
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
)

func TestWindow(t *testing.T) {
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
		w, err := windowArgs{text, text}.window(now)
		if got := [2]string{w.Since.Format(time.RFC3339Nano), w.Until.Format(time.RFC3339Nano)}; err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"01/02/2026", "yesterday", "24", "-1d", "d", "NaNh", "2026-02-30", "0001-01-01"} {
		_, err := windowArgs{Until: text}.window(now)
		roomtest.WantError(t, err, "argument until", "24h")
	}
	_, err := windowArgs{"1d", "7d"}.window(now)
	roomtest.WantError(t, err, "swap")
}

func FuzzWindow(f *testing.F) {
	f.Add("7d", "2026-03-01")
	f.Add("1e300w", "2026-03-01T08:00:00+09:00")
	f.Fuzz(func(t *testing.T, since, until string) {
		w, err := windowArgs{since, until}.window(time.Now())
		if err == nil && !w.Until.IsZero() && w.Since.After(w.Until) {
			t.Errorf("the window runs backwards: %v", w)
		}
	})
}
