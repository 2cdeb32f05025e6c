package diagnose

import (
	"testing"
	"time"
)

func TestPace(t *testing.T) {
	for name, c := range map[string]struct {
		// minutes are oldest first, and the last is judged.
		minutes []float64
		earlier int
		want    string
	}{
		"usual":                {minutes: []float64{10, 12, 9, 11, 10, 19}},
		"slow":                 {minutes: []float64{10, 12, 9, 11, 10, 45}, want: "slow"},
		"slow for days":        {minutes: []float64{10, 12, 9, 11, 50, 55, 52}, want: "slow"},
		"fast":                 {minutes: []float64{10, 12, 9, 11, 10, 0.5}, want: "fast"},
		"fast for days":        {minutes: []float64{10, 12, 9, 11, 0.1, 0.1, 0.1, 0.1, 0.1}, earlier: 4, want: "fast"},
		"too few":              {minutes: []float64{10, 10, 500}},
		"seconds do not count": {minutes: []float64{0.2, 0.2, 0.2, 0.2, 1.5}},
		"long each Monday":     {minutes: []float64{60, 9, 9, 9, 9, 9, 9, 62, 9, 9, 9, 9, 9, 9, 61}, earlier: 14},
		"often without work":   {minutes: []float64{9, 0.1, 9, 9, 0.1, 9, 9, 0.1, 9, 9, 9, 0.1}},
		"always uneven":        {minutes: []float64{2, 30, 5, 12, 3, 25, 8, 45}, earlier: 7},
	} {
		var durations []time.Duration
		for _, minutes := range c.minutes {
			durations = append(durations, time.Duration(minutes*float64(time.Minute)))
		}
		p, last, got := NewPace(durations, c.earlier), durations[len(durations)-1], ""
		switch {
		case p.Slow > 0 && last > p.Slow:
			got = "slow"
		case last < p.Fast:
			got = "fast"
		}
		if got != c.want {
			t.Errorf("%s: got %q by %+v, want %q", name, got, p, c.want)
		}
	}
}
