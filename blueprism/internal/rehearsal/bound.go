package rehearsal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
)

const (
	// MaxStages is the usual bound on the stages of a session.
	MaxStages = 5_000_000
	// maxIdleStages ends sooner a loop that changes no data and reads no clock.
	maxIdleStages = 100_000
	// MaxDepth bounds the nesting of calls.
	MaxDepth = 200
	// maxCells bounds a collection that grows a row at a time, and maxItems a queue.
	maxCells = 4_000_000
	maxItems = 500_000
)

func stopped(format string, args ...any) *Exception {
	return &Exception{ends: Stopped, Detail: fmt.Sprintf(format, args...)}
}

// progress notes that the session did something that may lead out of a loop.
func (e *engine) progress() { e.lastProgress = e.stages }

// count notes that the current stage runs, and ends a session that has passed a bound.
func (f *frame) count() error {
	f.stages++
	f.steps++
	f.lastRun[f.stage] = f.stages
	switch limit := cmp.Or(f.MaxStages, MaxStages); {
	case f.stages > limit:
		return f.endlessLoop(fmt.Sprintf("more than %d stages ran", limit))
	case f.stages-f.lastProgress > maxIdleStages:
		return f.endlessLoop(fmt.Sprintf("%d stages ran and changed nothing", maxIdleStages))
	case f.depth > MaxDepth:
		return f.endlessRecursion()
	}
	return nil
}

// endlessLoop blames the page, of those that are running, that has run the most stages.
func (f *frame) endlessLoop(evidence string) *Exception {
	const maxNamed = 12
	looping := f
	for at := f; at != nil; at = at.caller {
		if at.steps > looping.steps {
			looping = at
		}
	}
	recent := f.stages - min(f.stages, maxIdleStages)/2
	cycle := slices.DeleteFunc(slices.Clone(looping.page.Stages), func(stage *model.Stage) bool {
		return f.lastRun[stage] <= recent || stage.Type == model.Anchor
	})
	slices.SortFunc(cycle, func(a, b *model.Stage) int { return f.lastRun[a] - f.lastRun[b] })
	var names []string
	for _, stage := range cycle[:min(len(cycle), maxNamed)] {
		names = append(names, "'"+stage.Name+"'")
	}
	through := cmp.Or(strings.Join(names, ", "), "its anchors")
	exception := stopped("an endless loop on page '%s' of %s, through %s: %s", looping.page.Name, looping.page.Definition.Name, through, evidence)
	looping.place(exception)
	return exception
}

// endlessRecursion blames the page that is running the most times over.
func (f *frame) endlessRecursion() *Exception {
	runs := map[*model.Page]int{}
	page := f.page
	for at := f; at != nil; at = at.caller {
		runs[at.page]++
		if runs[at.page] > runs[page] {
			page = at.page
		}
	}
	return stopped("an endless loop on page '%s' of %s, which is called again before it ends: calls are nested more than %d deep", page.Name, page.Definition.Name, MaxDepth)
}
