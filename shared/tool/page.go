package tool

import (
	"cmp"
	"fmt"
	"sort"
)

// Paging describes one page of a list. An offset past the end is no error: it
// gives an empty page whose notice says so.
type Paging struct {
	Offset int
	// Noun names the rows, in the plural.
	Noun string
	// MaxRows bounds a page. Zero means as many as fit.
	MaxRows int
	// MaxBytes bounds the reply's JSON. Zero means [MaxText].
	MaxBytes int
	// More replaces the usual notice, for a tool that was released with another.
	// It is a format for the number of rows left and the next offset.
	More string
}

// Page returns the reply with the most rows from the offset on that fits. Build
// gets those rows and their notice, and is called several times.
func Page[Row, Out any](rows []Row, paging Paging, build func(rows []Row, notice string) Out) Out {
	rest := Window(rows, paging.Offset, cmp.Or(paging.MaxRows, len(rows)))
	return Fit(len(rest), cmp.Or(paging.MaxBytes, MaxText), func(n int) Out {
		return build(rest[:n], paging.Notice(n, len(rows)))
	})
}

// Notice says how to get the rows after those shown, or that the offset is past
// the end. It is empty on the last page.
func (p Paging) Notice(shown, total int) string {
	if p.Offset > 0 && p.Offset >= total {
		return fmt.Sprintf("offset %d is past the end: there are %d %s", p.Offset, total, p.Noun)
	}
	next := p.Offset + shown
	switch {
	case next >= total:
		return ""
	case p.More != "":
		return fmt.Sprintf(p.More, total-next, next)
	}
	return fmt.Sprintf("%d more %s; call again with offset=%d", total-next, p.Noun, next)
}

// Window returns up to limit rows from an offset, which may be past the end.
func Window[Row any](rows []Row, offset, limit int) []Row {
	rows = rows[min(offset, len(rows)):]
	return rows[:min(limit, len(rows))]
}

// Fit returns build(n) for the largest n, up to rows, whose JSON takes at most
// maxBytes. It keeps at least one row, so that paging always advances.
func Fit[T any](rows, maxBytes int, build func(n int) T) T {
	tooLarge := func(n int) bool {
		text, err := encode(build(n))
		return err != nil || len(text) > maxBytes
	}
	// No row is smaller than a byte, so the search need not encode a huge list.
	rows = min(rows, maxBytes)
	// Doubling first keeps the cost in step with the page, not with the list.
	const firstTry = 64
	upper := min(rows, firstTry)
	for upper > 1 && !tooLarge(upper) {
		if upper == rows {
			return build(rows)
		}
		upper = min(rows, 2*upper)
	}
	if upper <= 1 {
		return build(upper)
	}
	fitting := sort.Search(upper, func(i int) bool { return tooLarge(i + 1) })
	return build(max(1, fitting))
}
