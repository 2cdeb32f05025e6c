package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// pagerState is the script's answer to nextPage.
type pagerState struct {
	Ref, Pager string
	Number     int
	// Spent means that the control is there but switched off.
	Spent bool
}

// tableSigns is what a page shows, beside a table's rows, of other rows.
type tableSigns struct {
	// Next is a target for a control that seems to lead to more.
	Next    string
	Loading bool
	// Says is a text such as "51–100 of 130", which tells of RowsBefore and RowsAfter.
	Says                  string
	RowsBefore, RowsAfter bool
}

func (s tableSigns) isLast() bool { return s.Says != "" && !s.RowsAfter }

// signs looks around a table that shows count rows on this page.
func (r *tableReader) signs(ctx context.Context, count int) (signs tableSigns, err error) {
	err = r.call(ctx, "tableSigns", &signs, r.Target, r.asCards, count)
	return signs, err
}

// awaitLoaded is [tableReader.await], and waits longer if the page then shows that it is loading.
func (r *tableReader) awaitLoaded(ctx context.Context, limit time.Duration, ready func() bool) (bool, error) {
	for started := time.Now(); ; limit = restLimit / 2 {
		if isReady, err := r.await(ctx, limit, ready); err != nil || isReady {
			return isReady, err
		}
		signs, err := r.signs(ctx, 0)
		if err != nil {
			return false, err
		}
		if !signs.Loading {
			// The rows may have come since the last look.
			return r.await(ctx, 0, ready)
		}
		if time.Since(started) > loadingLimit {
			r.doubt = "the page still shows that it is loading, so it may have more rows"
			return false, nil
		}
	}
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
		signs, err := r.signs(ctx, len(rows))
		if err != nil {
			return end, err
		}
		if end.Pages == 1 {
			first = rows
			if signs.RowsBefore && end.Partial == "" {
				r.doubt = fmt.Sprintf("reading began at %q; go to the first page for the earlier rows", signs.Says)
			}
		}
		if r.Next == "" {
			noteOtherPages(signs, &end)
			return end, nil
		}
		before = rows
		if turned, err := r.turn(ctx, signs, &end); err != nil || !turned {
			return end, err
		}
	}
}

func noteOtherPages(signs tableSigns, end *Table) {
	switch {
	case signs.Next != "" && (!signs.isLast() || signs.RowsBefore):
		end.Partial = fmt.Sprintf("only this page was read, and there seem to be others; pass next=%q", signs.Next)
	case signs.RowsAfter:
		end.Partial = fmt.Sprintf("only this page was read, and it says %q; pass the control for the next page as next", signs.Says)
	}
}

func (r *tableReader) findNext(ctx context.Context) (next pagerState, err error) {
	if err := r.call(ctx, "nextPage", &next, r.Next, r.pager.Pager, r.pager.Number); err != nil {
		return next, fmt.Errorf("next %.200q: %w", r.Next, err)
	}
	return next, nil
}

// isNextSpent reports whether next is switched off, as many are while a page loads.
func (r *tableReader) isNextSpent(ctx context.Context) bool {
	next, err := r.findNext(ctx)
	return err == nil && next.Spent
}

// turn goes on from a page with these signs, and reports whether there is another.
func (r *tableReader) turn(ctx context.Context, signs tableSigns, end *Table) (bool, error) {
	next, err := r.findNext(ctx)
	switch {
	case err != nil:
		return false, err
	case next.Ref == "" && end.Pages == 1 && !next.Spent:
		end.Note = fmt.Sprintf("next %q matches nothing, so one page was read", r.Next)
		noteOtherPages(signs, end)
		return false, nil
	case next.Ref == "" && signs.RowsAfter:
		return false, fmt.Errorf("next is disabled or gone, but the page says %q", signs.Says)
	case next.Ref == "":
		return false, nil
	}
	r.pager = next
	old, address := r.view, r.page.URL()
	failures := peek(r.page, r.page.countFailedFetches)
	if _, err := r.page.Click(ctx, next.Ref, ""); err != nil {
		return false, err
	}
	differs := func() bool { return r.view.hasData() && !sameRows(old.Rows, r.view.Rows) }
	isNew := func() bool { return differs() && (r.page.URL() != address || !sameRecords(old.Rows, r.view.Rows)) }
	changed, err := r.awaitLoaded(ctx, redrawLimit, isNew)
	if err == nil && !changed && r.doubt == "" && (signs.RowsAfter || r.isNextSpent(ctx)) {
		changed, err = r.await(ctx, loadingLimit-redrawLimit, isNew)
	}
	if err == nil && !changed && signs.Says != "" && r.view.hasData() {
		// Rows much like the last page's are new if the page says that it has moved on.
		var now tableSigns
		now, err = r.signs(ctx, r.view.records())
		changed = now.Says != "" && now.Says != signs.Says && differs()
	}
	switch {
	case err != nil:
		return false, err
	case changed && !r.view.Cards && !sameHeadings(old.Headings, r.view.Headings):
		r.view = old
		return false, errors.New("next led to a table with other columns")
	case changed && r.view.Cards != old.Cards:
		r.view = old
		return false, fmt.Errorf("next led to %s, which does not show the table", r.page.URL())
	case changed:
		return true, r.awaitWholePage(ctx, old)
	case peek(r.page, r.page.countFailedFetches) > failures && !signs.isLast():
		return false, errors.New("the request for the next page failed")
	case signs.RowsAfter:
		return false, fmt.Errorf("next brought no other rows, but the page says %q", signs.Says)
	}
	return false, r.explainEnd(ctx, signs.isLast(), address, end)
}

// awaitWholePage gives a page that a script is drawing the time to finish: it may
// add its rows in parts, and keep next disabled until it has.
func (r *tableReader) awaitWholePage(ctx context.Context, before *tableView) error {
	if r.view.Document != before.Document {
		return nil
	}
	for {
		drawn := r.view
		next, err := r.findNext(ctx)
		if err != nil || next.Ref != "" && (drawn.records() >= before.records() || before.Scrolled > 0 && drawn.isIndexed()) {
			return err
		}
		if signs, err := r.signs(ctx, drawn.records()); err != nil || signs.isLast() || signs.Says != "" && next.Ref != "" {
			return err
		}
		changed, err := r.awaitLoaded(ctx, restLimit, func() bool {
			if r.view.records() != drawn.records() {
				return true
			}
			now, _ := r.findNext(ctx) // an error comes again when the page is turned
			return next.Ref == "" && now.Ref != ""
		})
		if err != nil || !changed {
			return err
		}
	}
}

// saysFailure matches a message that a table shows for rows that it could not get.
var saysFailure = regexp.MustCompile(`(?i)error|fail|could ?n.?t|could not|unable|wrong|try again|expired|fehler|erreur|loading`)

// explainEnd says what it means that a click on next, at an address, brought no rows.
func (r *tableReader) explainEnd(ctx context.Context, saidLast bool, address string, end *Table) error {
	found, err := r.look(ctx)
	switch {
	case err != nil:
		return err
	case saidLast:
	case !found:
		return fmt.Errorf("next led to %s, which does not show the table", r.page.URL())
	case !r.view.hasData() && saysFailure.MatchString(r.view.message()):
		return fmt.Errorf("the next page says %.200q", r.view.message())
	case !r.view.hasData():
		end.Note = "the page after the last has no rows"
	case r.page.URL() == address && r.view.Total > 0 && r.view.Total <= len(r.rows):
		// The table's own count shows that this is the last page.
	default:
		end.Partial = cmp.Or(r.doubt, fmt.Sprintf("a click on next on page %d brought no other rows; that is the last page, or the site did not answer", end.Pages))
	}
	return nil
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
