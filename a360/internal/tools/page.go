package tools

import (
	"cmp"
	"fmt"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/shared/phrase"
)

// maxRows is more than a result can hold.
const maxRows = 500

// moreRows is this server's wording of [tool.Paging.More].
const moreRows = "%d more from offset=%d"

// pageArgs is the limit and offset of a tool that lists.
type pageArgs struct {
	Limit  int `json:"limit,omitempty" min:"0"`
	Offset int `json:"offset,omitempty" min:"0" max:"100000000"`
}

func (in pageArgs) page(defaultLimit int) controlroom.Page {
	return controlroom.Page{Offset: in.Offset, Limit: min(cmp.Or(in.Limit, defaultLimit), maxRows)}
}

// listed opens the result of a tool that lists.
type listed struct {
	Verdict string `json:"verdict"`
	// Total is absent when the list was not counted.
	Total      *int `json:"total,omitempty"`
	NextOffset int  `json:"next_offset,omitempty"`
	coverage
}

// describePage says which part of a list is shown. read is the number of rows
// read from the page's offset on, of which the first shown are in the result.
func describePage(noun string, page controlroom.Page, shown, read, total int) listed {
	end := page.Offset + shown
	l := listed{Verdict: phrase.Plural(total, noun), Total: &total}
	if total == controlroom.UnknownTotal {
		l = listed{Verdict: "At least " + phrase.Plural(page.Offset+read, noun)}
	}
	switch {
	case end < total:
		l.NextOffset = end
		l.Verdict += fmt.Sprintf("; showing %d to %d. %d more from offset=%d", page.Offset+1, end, total-end, end)
	case total == controlroom.UnknownTotal && (read > shown || read >= page.Limit):
		l.NextOffset = end
		l.Verdict += fmt.Sprintf("; showing %d to %d. More from offset=%d", page.Offset+1, end, end)
	case shown == 0 && page.Offset > 0:
		l.Verdict += "; offset is past the end"
	case page.Offset > 0:
		l.Verdict += fmt.Sprintf("; showing %d to %d", page.Offset+1, end)
	}
	l.Verdict += "."
	return l
}

// coverage says where rows came from, and why some may be missing.
type coverage struct {
	Source           string `json:"source,omitempty"`
	Partial          string `json:"partial,omitempty"`
	Unseen           string `json:"unseen,omitempty"`
	RetentionWarning string `json:"retention_warning,omitempty"`
}

func describeCoverage(c estate.Coverage) coverage {
	out := coverage{Partial: c.Partial, Unseen: c.Unseen, RetentionWarning: c.Retention}
	if c.Archived > 0 {
		out.Source = phrase.Plural(c.Archived, "record") + " read from the local archive"
	}
	return out
}
