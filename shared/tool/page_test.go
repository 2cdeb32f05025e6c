package tool

import (
	"slices"
	"strings"
	"testing"
)

type testPage struct {
	Rows   []int
	Notice string
}

func pageOfNumbers(total int, paging Paging) testPage {
	rows := make([]int, total)
	for i := range rows {
		rows[i] = i
	}
	return Page(rows, paging, func(rows []int, notice string) testPage { return testPage{rows, notice} })
}

func TestPagesHoldEveryRowOnce(t *testing.T) {
	for _, total := range []int{0, 1, 63, 64, 65, 700} {
		var seen []int
		for more := true; more; {
			page := pageOfNumbers(total, Paging{Offset: len(seen), Noun: "rows", MaxBytes: 400})
			if text, _ := encode(page); len(text) > 400 {
				t.Fatalf("a page takes %d bytes", len(text))
			}
			seen = append(seen, page.Rows...)
			more = strings.Contains(page.Notice, "more rows")
		}
		if len(seen) != total || !slices.IsSorted(seen) || len(slices.Compact(seen)) != total {
			t.Errorf("%d rows came back as %v", total, seen)
		}
	}
}

func TestPageNotices(t *testing.T) {
	for _, c := range []struct {
		paging Paging
		rows   int
		notice string
	}{
		{Paging{Noun: "bots"}, 5, ""},
		{Paging{Noun: "bots", Offset: 1, MaxRows: 2}, 2, "2 more bots; call again with offset=3"},
		{Paging{Noun: "bots", MaxRows: 2, More: "%d more from offset=%d"}, 2, "3 more from offset=2"},
		{Paging{Noun: "bots", Offset: 5}, 0, "offset 5 is past the end: there are 5 bots"},
		{Paging{Noun: "bots", MaxBytes: 1}, 1, "4 more bots; call again with offset=1"},
	} {
		page := pageOfNumbers(5, c.paging)
		if len(page.Rows) != c.rows || page.Notice != c.notice {
			t.Errorf("%+v gave %+v, want %d rows and %q", c.paging, page, c.rows, c.notice)
		}
	}
}
