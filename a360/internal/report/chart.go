package report

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// chart is the shapes of one SVG drawing.
type chart struct {
	Width, Height float64
	Bars          []bar
	// Rules are thin lines behind the bars.
	Rules  []bar
	Labels []label
}

type bar struct {
	X, Y, Width, Height float64
	Class, Title        string
}

type label struct {
	X, Y         float64
	Text, Anchor string
}

// round keeps the page small.
func round(value float64) float64 { return math.Round(value*10) / 10 }

func (c *chart) addBar(b bar) {
	c.Bars = append(c.Bars, bar{X: round(b.X), Y: round(b.Y), Width: round(b.Width), Height: round(b.Height), Class: b.Class, Title: b.Title})
}

func tallest(periods []Outcomes) int {
	most := 1
	for _, o := range periods {
		most = max(most, o.Completed+o.Failed)
	}
	return most
}

// addColumns stacks each period's completed runs on its failed ones, inside an area.
func (r *Report) addColumns(c *chart, periods []Outcomes, area bar, top int) {
	width := area.Width / float64(len(periods))
	for i, o := range periods {
		title := fmt.Sprintf("%s: %d completed, %d failed", r.periodName(i), o.Completed, o.Failed)
		y := area.Y + area.Height
		for _, part := range []struct {
			class string
			runs  int
		}{{"failed", o.Failed}, {"completed", o.Completed}} {
			if part.runs > 0 {
				height := max(1, area.Height*float64(part.runs)/float64(top))
				y -= height
				c.addBar(bar{X: area.X + (float64(i)+0.12)*width, Y: y, Width: 0.76 * width, Height: height, Class: part.class, Title: title})
			}
		}
	}
}

func (r *Report) periodName(period int) string {
	switch {
	case r.step() < day:
		return r.periodStart(period).Format("2 Jan 15:04")
	case r.Until.Sub(r.Since) > 300*day:
		return r.periodStart(period).Format("2 Jan 2006")
	}
	return r.periodStart(period).Format("2 Jan")
}

// labelledPeriods are about count periods, evenly apart.
func (r *Report) labelledPeriods(count int) []int {
	var periods []int
	total := len(r.All.Periods)
	for i := 0; i < total; i += (total + count - 1) / count {
		periods = append(periods, i)
	}
	return periods
}

// overview draws all runs over time.
func (r *Report) overview() chart {
	c := chart{Width: 1072, Height: 200}
	area := bar{X: 44, Y: 10, Width: 1010, Height: 165}
	// The top of the scale is a round number that halves evenly.
	most := float64(tallest(r.All.Periods))
	unit := max(2, math.Pow(10, math.Floor(math.Log10(most))))
	top := int(math.Ceil(most/unit) * unit)
	for half := range 3 {
		y := area.Y + area.Height*(1-float64(half)/2)
		c.Rules = append(c.Rules, bar{X: area.X, Y: y, Width: area.Width, Height: 1})
		c.Labels = append(c.Labels, label{X: area.X - 8, Y: y + 4, Text: fmt.Sprint(top * half / 2), Anchor: "end"})
	}
	for _, i := range r.labelledPeriods(11) {
		x := area.X + (float64(i)+0.5)*area.Width/float64(len(r.All.Periods))
		c.Labels = append(c.Labels, label{X: round(x), Y: c.Height - 7, Text: r.periodName(i), Anchor: "middle"})
	}
	r.addColumns(&c, r.All.Periods, area, top)
	return c
}

// sparkline draws one bot's runs over time.
func (r *Report) sparkline(runs *Runs) chart {
	c := chart{Width: 180, Height: 26}
	c.Rules = []bar{{Y: 25, Width: c.Width, Height: 1}}
	r.addColumns(&c, runs.Periods, bar{Y: 1, Width: c.Width, Height: 24}, tallest(runs.Periods))
	return c
}

const timelineWidth = 720

// timelineAxis labels the timelines under it. Its rules are where they have theirs.
func (r *Report) timelineAxis() chart {
	c := chart{Width: timelineWidth, Height: 16}
	for _, i := range r.labelledPeriods(8) {
		x := round(timelineWidth * float64(r.periodStart(i).Sub(r.Since)) / float64(r.Until.Sub(r.Since)))
		if x >= 0 && x < timelineWidth-60 {
			c.Rules = append(c.Rules, bar{X: x, Width: 1, Height: 30})
			c.Labels = append(c.Labels, label{X: x + 4, Y: 12, Text: r.periodName(i), Anchor: "start"})
		}
	}
	return c
}

// timeline draws a device's use in slots of time: darker where it was busier, and
// with a mark under each slot in which a run failed.
func (r *Report) timeline(d *Device) chart {
	const slots = timelineWidth / 2
	length := max(1, r.Until.Sub(r.Since)/slots)
	slotOf := func(offset time.Duration) int { return min(int(offset/length), slots-1) }
	busy := make([]time.Duration, slots)
	for _, s := range d.busySpans() {
		for i := slotOf(s.from); i <= slotOf(s.to); i++ {
			start := time.Duration(i) * length
			busy[i] += max(0, min(s.to, start+length)-max(s.from, start))
		}
	}
	c := chart{Width: timelineWidth, Height: 26, Rules: r.timelineAxis().Rules}
	for i, used := range busy {
		if used == 0 {
			continue
		}
		class := fmt.Sprint("use", min(3, 1+int(3*used/length)))
		if last := len(c.Bars) - 1; last >= 0 && busy[i-1] > 0 && c.Bars[last].Class == class {
			c.Bars[last].Width += 2
		} else {
			c.addBar(bar{X: float64(2 * i), Y: 2, Width: 2, Height: 16, Class: class})
		}
	}
	failed := make([]int, len(d.failures))
	for i, at := range d.failures {
		failed[i] = slotOf(at)
	}
	slices.Sort(failed)
	for _, i := range slices.Compact(failed) {
		c.addBar(bar{X: float64(2 * i), Y: 19, Width: 2, Height: 6, Class: "failed"})
	}
	return c
}
