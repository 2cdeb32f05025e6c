package playbook

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
)

// recallVariant gives a resumed run the variant that the skipped steps of one
// branch found. The page has moved on since, so the ledger is asked first.
func (r *replay) recallVariant(ctx context.Context, skipped []Step, parent Position) {
	if variant := r.recordedVariant(ctx, detections(skipped, parent)); variant != "" {
		r.variant = variant
		return
	}
	for _, s := range slices.Backward(skipped) {
		if s.Action != "detect_variant" {
			continue
		}
		if s, err := r.Vars.apply(s); err == nil {
			_, err = r.detectVariant(ctx, s)
			r.report.warn(err)
		}
		return
	}
}

// detections lists the positions of the detect_variant steps, branches included.
func detections(steps []Step, parent Position) (positions []string) {
	for i, s := range steps {
		at := parent.child(i)
		if s.Action == "detect_variant" {
			positions = append(positions, at.String())
		}
		positions = append(positions, detections(s.Steps, at)...)
	}
	return positions
}

// recordedVariant is the last that was detected at any of the positions, in the
// unfinished runs that this one resumes.
func (r *replay) recordedVariant(ctx context.Context, positions []string) string {
	const recent = 20
	if len(positions) == 0 {
		return ""
	}
	runs, err := r.Ledger.List(ctx, ledger.Filter{Name: r.Name}, recent, 0)
	r.report.warn(err)
	for _, run := range runs {
		if run.Profile != r.Profile || run.Status == ledger.Running {
			continue
		}
		run, err := r.Ledger.Get(ctx, run.ID)
		if err != nil || run.Success {
			break
		}
		for _, entry := range slices.Backward(run.Trace) {
			at := cmp.Or(entry.Path, strconv.Itoa(entry.Step))
			if entry.ResultType == variantResult && slices.Contains(positions, at) {
				return entry.ResultSummary
			}
		}
		if run.FromStep == "" && len(run.Trace) > 0 {
			break // earlier runs were other attempts, on other pages
		}
	}
	return ""
}

// task is a playbook on a profile.
type task struct{ name, profile string }

func (r *replay) rememberTabs(failed bool) {
	if failed {
		r.stoppedTabs.Store(task{r.Name, r.Profile}, r.tabs)
	} else {
		r.stoppedTabs.Delete(task{r.Name, r.Profile})
	}
}

// recallTabs has a resumed run number its tabs as the failed one did, so that
// a popup in which it resumes does not become tab 1.
func (r *replay) recallTabs() {
	if len(r.From) == 0 {
		return
	}
	stopped, _ := r.stoppedTabs.Load(task{r.Name, r.Profile})
	order, _ := stopped.(tabOrder)
	open := r.page.OpenTabs()
	if slices.ContainsFunc(open.IDs, func(id int) bool { return order.numberOf(id) > 0 }) {
		r.tabs = order
		r.tabs.see(open)
	}
}
