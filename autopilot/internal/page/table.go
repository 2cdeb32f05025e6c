package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// DefaultTableRows is how many rows are read when the caller sets no limit.
	DefaultTableRows = 10_000
	// redrawLimit is how long a table gets to show other rows after a click or a
	// scroll, once no request is in flight.
	redrawLimit = 3 * time.Second
	// loadingLimit is how long it gets while the page shows that it is loading.
	loadingLimit = 8 * time.Second
	// restLimit is how long a table that seems to have ended is watched for more.
	restLimit = time.Second
	// tableReserve is kept back from a deadline, to answer with the rows so far.
	tableReserve = 3 * time.Second
)

// TableQuery says which rows to read.
type TableQuery struct {
	// Target is a table, what holds one, or repeated cards. Empty means the page's only table.
	Target string
	// Next leads to the next page: a control, a page's number or a whole pager.
	Next    string
	MaxRows int
}

// Table is rows of masked text, each with a value for every column.
type Table struct {
	// Query is the one that was asked, with selectors in place of refs.
	Query   TableQuery
	Columns []string
	Data    [][]string
	// Footer is the rows of an HTML table's tfoot, on the last page.
	Footer [][]string
	Pages  int
	// Partial says why these are not all the rows, and is empty if nothing suggests more.
	Partial string
	// Interrupted means that rows which the query asked for could not be read.
	Interrupted bool
	// Note is something to know that does not make the table partial.
	Note string
}

// tableReader is the state of one [Page.ExtractTable].
type tableReader struct {
	TableQuery
	page *Page
	// frame holds the table, and view is the latest look at it.
	frame *Frame
	view  *tableView
	// asCards is set once Target has matched several cards, since it may match one on the last page.
	asCards  bool
	headings map[string]string
	rows     []tableRow
	pager    pagerState
	// doubt is a reason, met on the way, to think that rows are missing.
	doubt string
}

var errTableTime = errors.New("time ran out (AUTOPILOT_TOOL_TIMEOUT_SECONDS, or a playbook's own limit)")

// ExtractTable reads a table to its end, scrolling it and following query.Next.
// Once it has rows, a fault makes the table partial and is no error.
func (p *Page) ExtractTable(ctx context.Context, query TableQuery) (Table, error) {
	r := &tableReader{TableQuery: query, page: p, headings: map[string]string{}}
	if err := r.open(ctx); err != nil {
		return Table{}, err
	}
	query = r.TableQuery
	r.MaxRows = cmp.Or(r.MaxRows, DefaultTableRows)
	// From here on, a request in flight may be bringing rows.
	p.update(func() { p.beginAction(false) })
	end, err := r.readPages(ctx)
	if err != nil && (len(r.rows) == 0 || ctx.Err() != nil) {
		return Table{}, err
	}
	if err != nil {
		end.Partial, end.Interrupted = fmt.Sprintf("stopped on page %d: %v", end.Pages, err), true
	}
	end.Partial = cmp.Or(end.Partial, r.doubt)
	if len(r.rows) > r.MaxRows {
		r.rows = r.rows[:r.MaxRows]
		end.Partial, end.Interrupted = fmt.Sprintf("stopped at max_rows=%d; there are more", r.MaxRows), false
	}
	// Kits differ in whether aria-rowcount counts the header, so the view subtracts it and gives a lower bound.
	if total := r.view.Total; total > len(r.rows) {
		if end.Partial == "" {
			end.Partial, end.Interrupted = "the other rows were not reached by scrolling; if it has pages, give next", r.Next != ""
		}
		end.Partial += fmt.Sprintf(" (the table says that it has about %d rows)", total)
	}
	if r.view.Cards && r.Target == "" && end.Note == "" {
		end.Note = "the page has no table, so its largest list was read; for another, give target"
	}
	if hidden := r.view.HiddenColumns; len(hidden) > 0 {
		end.Note = strings.TrimPrefix(end.Note+"; columns that the page hides were not read: "+p.shorten(strings.Join(hidden, ", "), 300), "; ")
	}
	table := tabulate(r.headings, r.view.Cards, r.rows, r.view.Footer, p.options.Mask)
	table.Query, table.Pages, table.Interrupted = query, end.Pages, end.Interrupted
	table.Partial, table.Note = p.options.Mask(end.Partial), p.options.Mask(end.Note)
	return table, nil
}

// open waits for the table, and replaces refs, which do not outlast a page, by selectors.
func (r *tableReader) open(ctx context.Context) (err error) {
	if r.Target, err = r.lasting(ctx, r.Target); err != nil {
		return err
	}
	if r.Next, err = r.lasting(ctx, r.Next); err != nil {
		return err
	}
	if _, err := r.await(ctx, time.Second, func() bool { return r.view.hasData() }); err != nil {
		return err
	}
	switch {
	case r.view != nil:
		return nil
	case r.Target == "":
		return errors.New("the page shows no table, grid or repeated cards; give target, or use get_text")
	}
	return fmt.Errorf("nothing visible matches %.200q; take a snapshot, or wait with wait_for", r.Target)
}

func (r *tableReader) lasting(ctx context.Context, target string) (string, error) {
	if _, isRef := canonical(target); !isRef {
		return target, nil
	}
	found, err := r.page.Find(ctx, target)
	if err != nil {
		return "", err
	}
	if len(found) == 0 {
		return "", fmt.Errorf("ref %s is stale: its element is %w; take a new snapshot", target, ErrStale)
	}
	if e := found[0]; e.Name != "" && slices.Contains([]string{"link", "button"}, e.Role) {
		return ByRole(e.Role, e.Name), nil
	}
	return found[0].Selector, nil
}

// look is [tableReader.lookOnce], with patience for a table that has been read
// before: while it is redrawn, its parts may seem to be several tables.
func (r *tableReader) look(ctx context.Context) (found bool, err error) {
	for started := time.Now(); ; {
		found, err = r.lookOnce(ctx)
		reason, refused := errors.AsType[refusal](err)
		switch {
		case !refused:
			return found, err
		case r.view == nil || time.Since(started) > restLimit:
			return false, errors.New(r.page.shorten(fmt.Sprintf("target %q: %s", r.Target, reason), 2000))
		}
		if err := pause(ctx, started); err != nil {
			return false, err
		}
	}
}

// lookOnce reads the table in the first frame that has one, and reports whether any has.
func (r *tableReader) lookOnce(ctx context.Context) (found bool, err error) {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < tableReserve && len(r.rows) > 0 {
		return false, errTableTime
	}
	var best *tableView
	try := func(f *Frame) error {
		var view *tableView
		if best != nil && !best.Cards || !f.Visible {
			return nil
		}
		if err := f.call(ctx, "viewTable", &view, r.Target, r.asCards); err != nil || view == nil {
			return err
		}
		// A table in a frame goes before a list that the page around it happens to have.
		if best == nil || !view.Cards {
			best, r.frame = view, f
		}
		return nil
	}
	err = r.page.do(ctx, func(ctx context.Context, t *tab) error {
		return r.page.onTop(ctx, t, func(top *Frame) error {
			best = nil
			if err := try(top); err != nil || best != nil && (!best.Cards || r.Target != "") {
				return err
			}
			return top.walk(ctx, false, try)
		})
	})
	if err != nil || best == nil {
		return false, err
	}
	r.view = best
	r.asCards = r.asCards || best.MatchedCards
	return true, nil
}

// await looks until the table is ready and has stopped changing. It gives up
// after limit, not counting the time in which the page waits for a request.
func (r *tableReader) await(ctx context.Context, limit time.Duration, ready func() bool) (bool, error) {
	started, idle := time.Now(), time.Now()
	var previous []tableRow
	// A page that asks again and again is polling, and is not waited for.
	const maxBursts = 4
	var bursts int
	var fetching bool
	for looks := 0; ; looks++ {
		found, err := r.look(ctx)
		if err != nil {
			return false, err
		}
		isReady := found && ready()
		if isReady && !r.view.Busy && looks > 0 && sameRows(previous, r.view.Rows) {
			return true, nil
		}
		if found {
			previous = r.view.Rows
		}
		wasFetching := fetching
		if fetching = peek(r.page, r.page.isFetching); fetching && !wasFetching {
			bursts++
		}
		if !isReady && (found && r.view.Busy || fetching && bursts <= maxBursts) && time.Since(started) < r.page.options.Timeout/2 {
			idle = time.Now()
		}
		if time.Since(idle) > limit && looks > 0 {
			// A request that has outlasted one wait, such as a long poll, holds up no other.
			if time.Since(started) > r.page.options.Timeout/2 {
				r.page.update(func() { r.page.beginAction(false) })
			}
			return isReady, nil
		}
		if err := r.nextFrame(ctx); err != nil {
			return false, err
		}
		if looks > 1 {
			if err := pause(ctx, started); err != nil {
				return false, err
			}
		}
	}
}

// isFetching needs p.mu. It reports whether a request of the latest action has no answer yet.
func (p *Page) isFetching() bool { return len(p.awaited) > 0 }

func (r *tableReader) nextFrame(ctx context.Context) error {
	return r.page.do(ctx, func(ctx context.Context, t *tab) error {
		return r.page.onTop(ctx, t, func(top *Frame) error { return top.call(ctx, "nextFrame", nil) })
	})
}

// call runs a method of the script in the table's frame.
func (r *tableReader) call(ctx context.Context, method string, result any, args ...any) error {
	return r.page.do(ctx, func(ctx context.Context, _ *tab) error { return r.frame.call(ctx, method, result, args...) })
}
