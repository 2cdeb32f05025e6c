package health

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

func utc(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

// scheduleOf reads a row's fields over those of a daily schedule in UTC.
func scheduleOf(t testing.TB, fields string) controlroom.Schedule {
	s := controlroom.Schedule{ID: "7", FileID: "1", Status: "ACTIVE", Type: "DAILY", TimeZone: "UTC", StartTime: "06:00"}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestMissedSchedules(t *testing.T) {
	const (
		newYork = `"timeZone":"America/New_York",`
		hourly  = `"repeatEnabled":true,"repeatOccurrence":{"runEvery":"1","timeUnit":"HOURS","endTime":"09:30"}`
	)
	for name, c := range map[string]struct {
		fields, since, now string
		runs               []string
		// want is the last time missed, or empty.
		want string
	}{
		"an old zone name":       {fields: `"timeZone":"Asia/Calcutta"`, since: "2026-03-01 00:00", now: "2026-03-01 09:00", want: "2026-03-01T00:30Z"},
		"too soon to tell":       {since: "2026-03-01 00:00", now: "2026-03-01 06:05"},
		"after the clocks moved": {fields: newYork + `"startTime":"06:00"`, since: "2026-03-07 00:00", now: "2026-03-09 12:00", runs: []string{"2026-03-07 11:00", "2026-03-08 10:00"}, want: "2026-03-09T10:00Z"},
		"the skipped hour":       {fields: newYork + `"startTime":"02:30"`, since: "2026-03-08 00:00", now: "2026-03-08 20:00"},
		"the hour twice, early":  {fields: newYork + `"startTime":"01:30"`, since: "2026-11-01 00:00", now: "2026-11-01 20:00", runs: []string{"2026-11-01 05:30"}},
		"the hour twice, late":   {fields: newYork + `"startTime":"01:30"`, since: "2026-11-01 00:00", now: "2026-11-01 06:10"},
		"the hour twice, never":  {fields: newYork + `"startTime":"01:30"`, since: "2026-11-01 00:00", now: "2026-11-01 20:00", want: "2026-11-01T05:30Z"},
		"not begun":              {fields: `"createdOn":"2026-03-01T07:00:00Z"`, since: "2026-03-01 00:00", now: "2026-03-01 09:00"},
		"ended":                  {fields: `"endDate":"2026-02-28"`, since: "2026-03-01 00:00", now: "2026-03-01 09:00"},
		"every third day":        {fields: `"dailyRecurrence":{"interval":3},"zonedNextRunDateTime":"2026-03-05T06:00:00Z"`, since: "2026-03-01 00:00", now: "2026-03-04 09:00", want: "2026-03-02T06:00Z"},
		"the off week": {
			fields: `"scheduleType":"WEEKLY","weeklyRecurrence":{"interval":2,"daysOfWeek":["MON"]},"zonedNextRunDateTime":"2026-03-09T06:00:00Z"`,
			since:  "2026-02-28 00:00", now: "2026-03-04 09:00",
		},
		"the 31st of February": {fields: `"scheduleType":"MONTHLY","monthlyDateRecurrence":{"dateOfMonth":31}`, since: "2026-02-20 00:00", now: "2026-03-04 09:00"},
		"the last Friday": {
			fields: `"scheduleType":"MONTHLY","monthlyWeekDayRecurrence":{"weekOfMonth":"LAST","dayOfWeek":"FRI","monthsOfYear":["FEB"]}`,
			since:  "2026-01-20 00:00", now: "2026-03-04 09:00", want: "2026-02-27T06:00Z",
		},
		"the next run overrules": {fields: `"zonedNextRunDateTime":"2026-03-20T06:00:00Z"`, since: "2026-03-01 00:00", now: "2026-03-01 09:00"},
		"the next run has passed": {
			fields: `"timeZone":"Mars/Base","zonedNextRunDateTime":"2026-02-20T06:00:00Z"`, since: "2026-03-01 00:00", now: "2026-03-01 09:00", want: "2026-02-20T06:00Z",
		},
		"one of a day's starts": {
			fields: hourly, since: "2026-03-01 00:00", now: "2026-03-01 12:00", runs: []string{"2026-03-01 06:00", "2026-03-01 08:00", "2026-03-01 09:00"}, want: "2026-03-01T07:00Z",
		},
		"starts that the list does not give": {
			fields: `"repeatEnabled":true,"startTime":"00:00","zonedNextRunDateTime":"2026-03-02T18:00:00Z"`, since: "2026-03-01 00:00", now: "2026-03-02 17:00",
			runs: []string{"2026-03-01 00:00", "2026-03-01 06:00", "2026-03-01 12:00", "2026-03-01 18:00", "2026-03-02 00:00"}, want: "it ran every 6 h",
		},
		"hourly through the skipped hour": {
			fields: newYork + hourly + `,"startTime":"00:00"`, since: "2026-03-08 04:00", now: "2026-03-08 08:30",
			runs: []string{"2026-03-08 05:00", "2026-03-08 06:00", "2026-03-08 07:00", "2026-03-08 08:00"},
		},
		"a start that waited": {
			fields: hourly, since: "2026-03-01 00:00", now: "2026-03-01 12:00", runs: []string{"2026-03-01 06:00", "2026-03-01 08:10", "2026-03-01 08:20", "2026-03-01 09:00"},
		},
	} {
		// A run of the same bot by hand is not the schedule's.
		h := &history{}
		for _, at := range c.runs {
			h.runs = append(h.runs, run{schedule: "7", due: utc(t, at)})
		}
		h.runs = append(h.runs, run{schedule: "0", due: utc(t, c.now)})
		k := &check{since: utc(t, c.since), now: utc(t, c.now), bots: map[controlroom.ID]*history{"1": h}}
		got, _ := k.missOf(scheduleOf(t, c.fields), func() map[string]time.Time { return nil })
		if (got == nil) != (c.want == "") || got != nil && !strings.HasSuffix(got.evidence, c.want) {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestScheduleThatWasSwitchedOnLaterMissedNothing(t *testing.T) {
	k := &check{since: utc(t, "2026-03-01 00:00"), now: utc(t, "2026-03-01 09:00")}
	edits := map[string]time.Time{"nightly": utc(t, "2026-03-01 08:00")}
	if got, _ := k.missOf(scheduleOf(t, `"activityName":"Nightly"`), func() map[string]time.Time { return edits }); got != nil {
		t.Errorf("got %+v", got)
	}
}

// A steady bot raises no alarm at any hour across both changes of the clocks,
// and raises one once it has missed its runs for long enough.
func TestRhythm(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for name, runsAt := range map[string]func(time.Time) bool{
		"hourly":       func(time.Time) bool { return true },
		"daily":        func(at time.Time) bool { return at.Hour() == 6 },
		"twice a day":  func(at time.Time) bool { return at.Hour() == 8 || at.Hour() == 17 },
		"weekdays":     func(at time.Time) bool { return at.Hour() == 9 && !isWeekend(at) },
		"office hours": func(at time.Time) bool { return at.Hour() >= 9 && at.Hour() <= 17 && !isWeekend(at) },
		"weekly":       func(at time.Time) bool { return at.Hour() == 9 && at.Weekday() == time.Monday },
		"every 3 days": func(at time.Time) bool { return at.Hour() == 9 && at.YearDay()%3 == 0 },
	} {
		for _, first := range []string{"2026-02-09 00:00", "2026-10-05 00:00"} {
			random, h := rand.New(rand.NewPCG(1, 2)), &history{}
			var c *check
			for at := utc(t, first); at.Sub(utc(t, first)) < 6*week; at = at.Add(time.Hour) {
				c = &check{since: at.Add(-day), now: at}
				if m := c.stoppedRhythm(h, h.runs); m != nil {
					t.Fatalf("%s, at %s: %s", name, at, m.evidence)
				}
				if runsAt(at.In(zone)) {
					h.runs = append(h.runs, run{due: at.Add(time.Duration(random.IntN(120)) * time.Second)})
				}
			}
			for !runsAt(c.now.In(zone)) || c.now.Before(h.runs[len(h.runs)-1].due) {
				c.now = c.now.Add(time.Hour)
			}
			c.now = c.now.Add(3 * time.Hour)
			if c.stoppedRhythm(h, h.runs) == nil {
				t.Errorf("%s from %s: no alarm three hours after a run was due", name, first)
			}
		}
	}
}

func TestRandomArrivalsHaveNoRhythm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		h, at := &history{}, utc(t, "2026-03-01 00:00")
		for range 8 + random.IntN(200) {
			at = at.Add(time.Duration(random.ExpFloat64() * float64(3*time.Hour)))
			h.runs = append(h.runs, run{due: at})
		}
		c := &check{since: at, now: at.Add(5 * day)}
		if m := c.stoppedRhythm(h, h.runs); m != nil {
			t.Fatalf("%d runs: %s", len(h.runs), m.evidence)
		}
	}
}

func FuzzSchedule(f *testing.F) {
	f.Add(`{"scheduleType":"WEEKLY","timeZone":"Australia/Lord_Howe","startTime":"02:15","weeklyRecurrence":{"interval":2,"daysOfWeek":["SUN"]},"zonedNextRunDateTime":"2026-10-04T00:00:00Z"}`)
	f.Add(`{"scheduleType":"DAILY","timeZone":"UTC","startTime":"00:00","repeatEnabled":true,"repeatOccurrence":{"runEvery":1,"timeUnit":"MINUTES"},"zonedNextRunDateTime":"2027-10-04T00:00:00Z"}`)
	f.Fuzz(func(t *testing.T, row string) {
		var s controlroom.Schedule
		_ = json.Unmarshal([]byte(row), &s)
		c := &check{since: utc(t, "2026-10-01 00:00"), now: utc(t, "2026-10-08 00:00")}
		slots, _, _ := c.slotsOf(s, nil)
		if !slices.IsSortedFunc(slots, func(a, b slot) int { return a.at.Compare(b.at) }) || slices.ContainsFunc(slots, func(s slot) bool { return s.at.After(c.now) }) {
			t.Errorf("slots out of order, or in the future: %v", slots)
		}
	})
}

func TestRepeatsAreLearnedFromEarlierDays(t *testing.T) {
	first := utc(t, "2026-03-01 06:00")
	for name, c := range map[string]struct {
		// skips says whether the start at an hour after 06:00 is left out on a day, of which 9 is today.
		skips func(date, hour int) bool
		want  string
	}{
		"none missed":           {skips: func(int, int) bool { return false }},
		"a gap in the day":      {skips: func(date, hour int) bool { return date == 9 && (hour == 3 || hour == 4) }, want: "2026-03-10T10:00Z and 1 before"},
		"thinned some days ago": {skips: func(date, hour int) bool { return date >= 7 && hour%2 == 1 }},
	} {
		h := &history{}
		for date := range 10 {
			for hour := range 9 {
				if !c.skips(date, hour) {
					delay := time.Duration((date+hour)%3) * 40 * time.Second
					h.runs = append(h.runs, run{schedule: "7", due: first.AddDate(0, 0, date).Add(time.Duration(hour)*time.Hour + delay)})
				}
			}
		}
		k := &check{since: utc(t, "2026-03-09 20:00"), now: utc(t, "2026-03-10 20:00"), bots: map[controlroom.ID]*history{"1": h}}
		schedule := scheduleOf(t, `"repeatEnabled":true,"zonedNextRunDateTime":"2026-03-11T06:00:00Z"`)
		got, _ := k.missOf(schedule, func() map[string]time.Time { return nil })
		if (got == nil) != (c.want == "") || got != nil && !strings.HasSuffix(got.evidence, c.want) {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}
