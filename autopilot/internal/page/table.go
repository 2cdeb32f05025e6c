package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// DefaultTableRows is how many rows are read when the caller sets no limit.
	DefaultTableRows = 10_000
	// redrawLimit is how long a table gets to show other rows after a click or a
	// scroll, once no request is in flight.
	redrawLimit = 3 * time.Second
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
}

// pagerState is the script's answer to nextPage.
type pagerState struct {
	Ref, Pager string
	Number     int
	// Spent means that the control is there but switched off.
	Spent bool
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
	end, err := r.readPages(ctx)
	if err != nil && (len(r.rows) == 0 || ctx.Err() != nil) {
		return Table{}, err
	}
	if err != nil {
		end.Partial, end.Interrupted = fmt.Sprintf("stopped on page %d: %v", end.Pages, err), true
	}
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

// look reads the table in the first frame that has one, and reports whether any has.
func (r *tableReader) look(ctx context.Context) (found bool, err error) {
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
	if reason, ok := errors.AsType[refusal](err); ok {
		return false, errors.New(r.page.shorten(fmt.Sprintf("target %q: %s", r.Target, reason), 2000))
	}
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
		if !isReady && (found && r.view.Busy || peek(r.page, r.page.isFetching)) && time.Since(started) < r.page.options.Timeout/2 {
			idle = time.Now()
		}
		if time.Since(idle) > limit && looks > 0 {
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

// readPages gathers r.rows, and returns a table that only says how the reading ended.
func (r *tableReader) readPages(ctx context.Context) (end Table, err error) {
	if r.Next != "" {
		var earlier int
		if err := r.call(ctx, "earlierPages", &earlier, r.Next); err != nil {
			return end, badTarget(r.Next, err)
		}
		if earlier > 0 {
			end.Partial = fmt.Sprintf("reading began at page %d; go to the first page for the earlier rows", earlier+1)
		}
	}
	var first, before []tableRow
	for {
		end.Pages++
		known := len(r.rows)
		rows, err := r.readPage(ctx, len(before))
		if end.Pages > 2 && sameRows(rows, first) {
			end.Pages-- // the pager has gone round to the first page
			return end, nil
		}
		r.rows = append(r.rows, newOnPage(before, rows)...)
		if len(rows) == 1 && rows[0].Spans {
			r.rows, end.Note = r.rows[:known], "the table says: "+rows[0].Cells[0].Text
		}
		if err != nil || len(r.rows) > r.MaxRows {
			return end, err
		}
		if r.Next == "" {
			return end, r.noteOtherPages(ctx, &end)
		}
		if end.Pages == 1 {
			first = rows
		}
		before = rows
		if turned, err := r.turn(ctx, &end); err != nil || !turned {
			return end, err
		}
	}
}

func (r *tableReader) noteOtherPages(ctx context.Context, end *Table) error {
	var next string
	err := r.call(ctx, "signOfMore", &next, r.Target, r.asCards)
	if next != "" {
		end.Partial = fmt.Sprintf("only this page was read, and there seem to be others; pass next=%q", next)
	}
	return err
}

// turn goes to the next page, and reports whether there is one.
func (r *tableReader) turn(ctx context.Context, end *Table) (bool, error) {
	var next pagerState
	if err := r.call(ctx, "nextPage", &next, r.Next, r.pager.Pager, r.pager.Number); err != nil {
		return false, fmt.Errorf("next %.200q: %w", r.Next, err)
	}
	if next.Ref == "" {
		if end.Pages > 1 || next.Spent {
			return false, nil
		}
		end.Note = fmt.Sprintf("next %q matches nothing, so one page was read", r.Next)
		return false, r.noteOtherPages(ctx, end)
	}
	r.pager = next
	old, address := r.view, r.page.URL()
	if _, err := r.page.Click(ctx, next.Ref, ""); err != nil {
		return false, err
	}
	changed, err := r.await(ctx, redrawLimit, func() bool { return r.view.hasData() && !sameRows(old.Rows, r.view.Rows) })
	switch {
	case err != nil:
		return false, err
	case changed && !r.view.Cards && !sameHeadings(old.Headings, r.view.Headings):
		r.view = old
		return false, errors.New("next led to a table with other columns")
	case changed:
		return true, nil
	}
	found, err := r.look(ctx)
	switch {
	case err != nil:
		return false, err
	case !found:
		return false, fmt.Errorf("next led to %s, which does not show the table", r.page.URL())
	case !r.view.hasData():
		end.Note = "the page after the last has no rows"
	case r.page.URL() == address && r.view.Total > 0 && r.view.Total <= len(r.rows):
		// The table's own count shows that this is the last page.
	default:
		end.Partial = fmt.Sprintf("next is not disabled on page %d, but brought no other rows; that is the last page, or the site did not answer", end.Pages)
	}
	return false, nil
}

// sameHeadings compares the columns that both views draw.
func sameHeadings(a, b map[string]string) bool {
	for key, name := range a {
		if other, drawn := b[key]; drawn && other != name {
			return false
		}
	}
	return true
}

// readPage scrolls through the current page and returns its rows, even with an
// error. Up to repeats of them may be known already, and do not count towards MaxRows.
func (r *tableReader) readPage(ctx context.Context, repeats int) ([]tableRow, error) {
	rows, err := r.scan(ctx, r.MaxRows-len(r.rows)+repeats)
	blank := 0
	for i, row := range rows {
		if row.isBlank() && row.Index > 0 && slices.ContainsFunc(rows[i:], func(r tableRow) bool { return !r.isBlank() }) {
			blank++
		}
	}
	if err == nil && blank > 0 && r.view.Total > len(r.view.Rows) {
		err = fmt.Errorf("%d rows stayed empty", blank)
	}
	return slices.DeleteFunc(rows, tableRow.isBlank), err
}

// scan scrolls from the top until no rows are left, or it has more than most.
func (r *tableReader) scan(ctx context.Context, most int) (seen []tableRow, err error) {
	if r.view.Scrolled > 0 {
		if _, err := r.scroll(ctx, "y", nil); err != nil {
			return nil, err
		}
	}
	for step := 1.0; ; {
		count := len(seen)
		var gap bool
		if seen, gap, err = r.join(ctx, seen); err != nil || len(seen) > most {
			return seen, err
		}
		if gap && step < 0.1 {
			return seen, errors.New("scrolling passes over rows")
		}
		distance := step * r.stride()
		if gap {
			step /= 2
			distance = -distance / 2
		}
		moved, err := r.scroll(ctx, "y", &distance)
		if err != nil {
			return seen, err
		}
		// The window may go on far below a table that has ended.
		drawn := r.view.Rows
		passed := len(seen) == count && len(drawn) > 0 && drawn[len(drawn)-1].Top < r.view.Scrolled && r.view.Total <= len(seen)
		if (!moved || passed) && !gap {
			if more, err := r.awaitMore(ctx); err != nil || !more {
				return seen, err
			}
		}
	}
}

// stride is how far to scroll so that the last row drawn comes to the top of the pane.
func (r *tableReader) stride() float64 {
	v := r.view
	least := 0.75 * v.Pane
	if len(v.Rows) == 0 {
		return least
	}
	return max(least, v.Rows[len(v.Rows)-1].Top-v.Scrolled-v.Pane/4)
}

// join adds the drawn rows to those seen, unless rows between them were passed over.
func (r *tableReader) join(ctx context.Context, seen []tableRow) (joined []tableRow, gap bool, err error) {
	maps.Copy(r.headings, r.view.Headings)
	if !r.view.isIndexed() {
		if joined, gap = joinScrolled(seen, r.view.Rows); gap {
			return seen, true, nil
		}
		return joined, false, nil
	}
	if len(seen) > 0 && r.view.Rows[0].Index > seen[len(seen)-1].Index+1 {
		return seen, true, nil
	}
	seen = joinIndexed(seen, r.view.Rows)
	if r.view.Width <= len(r.view.Headings) {
		return seen, false, nil
	}
	first := r.view.Rows[0].Index
	lacksCells := func(row tableRow) bool { return row.Index >= first && !row.isBlank() && row.lacks(r.headings) }
	// A grid may draw its cells some frames after a scroll.
	const sweeps = 3
	for range sweeps {
		var moved bool
		if seen, moved, err = r.sweep(ctx, seen); err != nil || !moved || !slices.ContainsFunc(seen, lacksCells) {
			return seen, false, err
		}
	}
	return seen, false, errors.New("the grid did not draw every column of its rows")
}

// sweep scrolls from side to side, for a grid that draws only the columns in view.
func (r *tableReader) sweep(ctx context.Context, seen []tableRow) (_ []tableRow, scrolls bool, err error) {
	for by := (*float64)(nil); ; by = new(1.0) {
		moved, err := r.scroll(ctx, "x", by)
		if err != nil || !moved && by != nil {
			return seen, scrolls, err
		}
		scrolls = scrolls || moved
		maps.Copy(r.headings, r.view.Headings)
		seen = joinIndexed(seen, r.view.Rows)
	}
}

// scroll moves the table's pane, or with no distance takes it to the start, and
// waits for the rows that belong there.
func (r *tableReader) scroll(ctx context.Context, axis string, by *float64) (moved bool, err error) {
	old := r.view
	err = r.page.do(ctx, func(ctx context.Context, t *tab) error {
		r.page.update(func() { r.page.beginAction(false) })
		return r.frame.call(ctx, "scrollTable", &moved, r.Target, r.asCards, axis, by)
	})
	if err != nil || !moved {
		return false, err
	}
	// A grid that says it has undrawn rows or columns will redraw. Any other may have no reason to.
	limit := time.Duration(0)
	if axis == "x" || old.Total > len(old.Rows) {
		limit = redrawLimit / 6
	}
	_, err = r.await(ctx, limit, func() bool {
		unfinished := func(row tableRow) bool { return row.isBlank() || row.lacks(r.view.Headings) }
		loaded := !r.view.isIndexed() || !slices.ContainsFunc(r.view.Rows, unfinished)
		return loaded && (limit == 0 || !sameRows(old.Rows, r.view.Rows))
	})
	return true, err
}

// awaitMore reports whether a list that has been scrolled to its end grows.
func (r *tableReader) awaitMore(ctx context.Context) (bool, error) {
	old := r.view
	if old.Scrolled == 0 || r.Next != "" && old.Total <= len(old.Rows) {
		return false, nil
	}
	const growLimit = 500 * time.Millisecond
	grew := func() bool {
		return len(r.view.Rows) > 0 && (len(r.view.Rows) > len(old.Rows) || r.view.Rows[len(r.view.Rows)-1].Top > old.Rows[len(old.Rows)-1].Top+1)
	}
	if len(old.Rows) == 0 {
		return false, nil
	}
	return r.await(ctx, growLimit, grew)
}
