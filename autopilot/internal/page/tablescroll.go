package page

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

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
	if waiting := countPlaceholders(rows); waiting > 1 {
		r.doubt = fmt.Sprintf("%d rows were still loading", waiting)
		rows = slices.DeleteFunc(rows, tableRow.isPlaceholder)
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
	failures := peek(r.page, r.page.countFailedFetches)
	for step := 1.0; ; {
		// Placeholders that have outlasted one wait get no other.
		if r.view.awaitsRows() && countPlaceholders(seen) < 2 {
			if _, err := r.await(ctx, redrawLimit, func() bool { return !r.view.awaitsRows() }); err != nil {
				return seen, err
			}
		}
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
			if more, err := r.awaitMore(ctx, len(seen), failures); err != nil || !more {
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
		// A growing list keeps "Loading…" as its last row, where the next record will be.
		drawn := r.view.Rows
		if n := len(drawn); n > 1 && drawn[n-1].isPlaceholder() && !r.view.awaitsRows() {
			drawn = drawn[:n-1]
		}
		if joined, gap = joinScrolled(seen, drawn); gap {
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
	err = r.call(ctx, "scrollTable", &moved, r.Target, r.asCards, axis, by)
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

// awaitMore reports whether a list that has been scrolled to its end grows. It has
// shown count rows, and the page had counted failures before it was scrolled.
func (r *tableReader) awaitMore(ctx context.Context, count, failures int) (bool, error) {
	old := r.view
	if old.Scrolled == 0 || len(old.Rows) == 0 || r.Next != "" && old.Total <= len(old.Rows) {
		return false, nil
	}
	signs, err := r.signs(ctx, count)
	if err != nil {
		return false, err
	}
	limit := restLimit
	switch last := old.Rows[len(old.Rows)-1]; {
	case last.isPlaceholder() || last.isBlank() && last.Index > 0:
		limit = redrawLimit // a grid keeps a row for those that it has asked for
	case signs.isLast() || old.Total > 0 && old.Total <= count:
		limit = 0
	}
	grew := func() bool { return r.view.reach() > old.reach()+1 || r.view.records() > old.records() }
	more, err := r.awaitLoaded(ctx, limit, grew)
	if err == nil && !more && peek(r.page, r.page.countFailedFetches) > failures && old.Total != count && !signs.isLast() {
		r.doubt = "a request failed while the list was scrolled, so it may have more rows"
	}
	return more, err
}

// countFailedFetches needs p.mu.
func (p *Page) countFailedFetches() int { return p.failedFetches }
