package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/shared/csvtable"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/webpage"
)

var (
	//go:embed report.html
	templates string
	//go:embed report.css
	style template.CSS
)

const causesShown = 10

// HTML is the report as one page.
func (r *Report) HTML() ([]byte, error) {
	t := template.Must(template.New("report").Funcs(template.FuncMap{
		"plural":    phrase.Plural,
		"percent":   percent,
		"duration":  duration,
		"rateClass": rateClass,
		"date":      func(at time.Time) string { return at.UTC().Format("2 Jan 15:04") },
		"share":     func(part, whole int) string { return percent(100 * float64(part) / float64(whole)) },
		"usage":     func(d *Device) string { return percent(100 * float64(d.Busy()) / float64(r.Until.Sub(r.Since))) },
		"width":     func(part, whole int) int { return max(2, 100*part/whole) },
		"sparkline": r.sparkline,
		"timeline":  r.timeline,
	}).Parse(templates))
	data := pageData{Report: r, Overview: r.overview(), Axis: r.timelineAxis(), Step: "day", OtherFailures: r.All.Failed}
	if step := r.step(); step < day {
		data.Step = "hour"
	} else if step > day {
		data.Step = phrase.Plural(int(step/day), "day")
	}
	causes := r.causes()
	data.TopCauses = causes[:min(len(causes), causesShown)]
	for _, c := range data.TopCauses {
		data.OtherFailures -= c.Count
	}
	body, err := webpage.Render(t, "page", data)
	if err != nil {
		return nil, err
	}
	const stamp = "2 January 2006 15:04"
	subtitle := fmt.Sprintf("%s to %s UTC · %s", r.Since.UTC().Format(stamp), r.Until.UTC().Format(stamp), r.Source)
	return webpage.Page{Title: "Automation report", Subtitle: subtitle, Body: body, Style: style}.Bytes()
}

type pageData struct {
	*Report
	Overview, Axis chart
	// Step names the time that one bar covers.
	Step      string
	TopCauses []*cause
	// OtherFailures counts those outside TopCauses.
	OtherFailures int
}

// Verdict is the report in a few sentences.
func (r *Report) Verdict() string {
	ended := r.All.Completed + r.All.Failed
	if ended == 0 {
		return "No run was seen to finish in this period."
	}
	text := fmt.Sprintf("%d of %s succeeded (%s).", r.All.Completed, phrase.Plural(ended, "finished run"), percent(r.All.Rate()))
	var worse []string
	for _, b := range r.Bots {
		if b.Trend().Success == "worse" {
			worse = append(worse, b.Name)
		}
	}
	if r.All.Failed > 0 {
		text += fmt.Sprintf(" %s failed most often, with %d of the %s.", r.Bots[0].Name, r.Bots[0].Failed, phrase.Plural(r.All.Failed, "failure"))
	}
	const mostNamed = 4
	switch {
	case len(worse) > mostNamed:
		text += fmt.Sprintf(" %d bots are getting worse.", len(worse))
	case len(worse) > 0:
		text += " Getting worse: " + strings.Join(worse, ", ") + "."
	}
	return text
}

// percent never rounds a part to none or to all.
func percent(value float64) string {
	switch {
	case math.IsNaN(value):
		return "–"
	case value > 0 && value < 0.1:
		return "<0.1%"
	case value > 0 && value < 1 || value > 99 && value < 100:
		return fmt.Sprintf("%.1f%%", min(value, 99.9))
	}
	return fmt.Sprintf("%.0f%%", value)
}

func rateClass(rate float64) string {
	switch {
	case rate >= 95:
		return "good"
	case rate >= 80:
		return "warn"
	case rate >= 0:
		return "bad"
	}
	return "muted"
}

func duration(d time.Duration) string {
	switch {
	case d == 0:
		return "–"
	case d < 90*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 10*time.Minute:
		return fmt.Sprintf("%.1f min", d.Minutes())
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 100*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

const csvHeader = "bot,file_id,runs,completed,failed,stopped,unfinished,success_percent,median_seconds,p95_seconds,busy_hours," +
	"success_trend,duration_trend,last_run,top_cause,top_cause_failures"

// CSV has one row for each bot. A figure that there are no runs for is empty.
func (r *Report) CSV() []byte {
	number := func(value float64, decimals int) string {
		if math.IsNaN(value) {
			return ""
		}
		return strconv.FormatFloat(value, 'f', decimals, 64)
	}
	seconds := func(d time.Duration) string {
		if d == 0 {
			return ""
		}
		return number(d.Seconds(), 1)
	}
	topCauses := map[string]*diagnose.Group{}
	for _, g := range slices.Backward(r.Causes) {
		topCauses[string(g.Latest.FileID)] = g
	}
	var w csvtable.Writer
	w.Add(strings.Split(csvHeader, ",")...)
	for _, b := range r.Bots {
		cause, failures := "", ""
		if g := topCauses[b.FileID]; g != nil {
			cause, failures = g.Diagnosis.Verdict, strconv.Itoa(g.Count)
		}
		trend := b.Trend()
		w.Add(b.Name, b.FileID, strconv.Itoa(b.Count()), strconv.Itoa(b.Completed), strconv.Itoa(b.Failed), strconv.Itoa(b.Stopped), strconv.Itoa(b.Unfinished),
			number(b.Rate(), 1), seconds(b.Duration(0.5)), seconds(b.Duration(0.95)), number(b.Busy.Hours(), 2),
			trend.Success, trend.Speed, controlroom.Time{Time: b.LastRun}.String(), cause, failures)
	}
	return w.Bytes()
}
