package report

import (
	"cmp"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// Device is the use of one device.
type Device struct {
	Name         string
	Runs, Failed int

	// spans and failures are times since the start of the window.
	spans    []span
	failures []time.Duration
}

type span struct{ from, to time.Duration }

// addToDevice counts a run under way as busy until the end of the window.
func addToDevice(devices map[string]*Device, run controlroom.Execution, window controlroom.Window) {
	if run.DeviceName == "" {
		return
	}
	d := devices[run.DeviceName]
	if d == nil {
		d = &Device{Name: run.DeviceName}
		devices[d.Name] = d
	}
	offset := func(at time.Time) time.Duration {
		return min(max(0, at.Sub(window.Since)), window.Until.Sub(window.Since))
	}
	d.Runs++
	if run.Status.Failed() {
		d.Failed++
		d.failures = append(d.failures, offset(run.Ended()))
	}
	end := run.End.Time
	if run.Status.Active() {
		end = window.Until
	}
	if !run.Start.IsZero() && !run.Status.Waiting() && run.Status != controlroom.DeployFailed && end.After(run.Start.Time) {
		d.spans = append(d.spans, span{from: offset(run.Start.Time), to: offset(end)})
	}
}

// busySpans merges the runs that overlap, as they do on a device with several users.
func (d *Device) busySpans() []span {
	var merged []span
	for _, s := range slices.SortedFunc(slices.Values(d.spans), func(a, b span) int { return cmp.Compare(a.from, b.from) }) {
		if last := len(merged) - 1; last >= 0 && s.from <= merged[last].to {
			merged[last].to = max(merged[last].to, s.to)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// Busy is how long at least one bot ran on the device.
func (d *Device) Busy() (total time.Duration) {
	for _, s := range d.busySpans() {
		total += s.to - s.from
	}
	return total
}
