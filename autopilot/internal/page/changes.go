package page

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/changes"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	// overviewReading is how many characters of a snapshot an overview is made from.
	overviewReading = 30_000
	// maxCompared is how many characters of a snapshot are compared.
	maxCompared = 400_000
)

// view is what the caller last saw of a document: its snapshot, and that of the
// modal dialog over it, if there is one.
type view struct{ page, modal string }

// Changes is what an action did to the page.
type Changes struct {
	// SameDocument is false if the action led to another document or tab, and
	// then there are no lines.
	SameDocument bool
	// Lines are as [changes.Between] gives them.
	Lines []string
}

// Watch makes the next [Page.Changes] compare the page with what the caller last
// saw of it, or else with how it is now. A page that cannot be read is left alone.
func (p *Page) Watch(ctx context.Context) {
	t := peek(p, func() *tab { return p.current })
	if t == nil || p.Dialog() != "" || !peek(p, t.hasDocument) {
		return
	}
	limit := p.options.Timeout
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline))
	}
	// Most of the time is left for the action, which also frees a page that hangs.
	ctx, cancel := context.WithTimeout(ctx, limit/3)
	defer cancel()
	top, err := p.top(ctx, t)
	if err == nil && top.seen == nil {
		_, err = top.snapshot(ctx, snapshotRequest{Enough: maxCompared})
	}
	if err == nil {
		p.update(func() { p.watched = top })
	}
}

// Changes says what appeared, went or changed since [Page.Watch].
func (p *Page) Changes(ctx context.Context) (Changes, error) {
	watched := peek(p, func() *Frame { return p.watched })
	if watched == nil {
		return Changes{}, nil
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (Changes, error) {
		p.update(func() { p.watched = nil })
		if peek(p, func() bool { return t.documents[watched.id] != watched }) {
			return Changes{}, nil
		}
		before := *watched.seen
		now, err := watched.snapshot(ctx, snapshotRequest{Enough: maxCompared, Still: true})
		if errors.Is(err, ErrStale) {
			return Changes{}, nil
		}
		if err != nil {
			return Changes{}, err
		}
		lines := before.changesTo(*watched.seen)
		if now.Unread > 0 {
			lines = append(lines, "[Only the start of this long page was compared.]")
		}
		return Changes{SameDocument: true, Lines: lines}, nil
	})
}

// Overview returns the first lines of the snapshot of a new page, in at most limit
// bytes, with the start of each long table, and without the menus that the last overview
// showed. It reports whether there is more.
func (p *Page) Overview(ctx context.Context, limit int) (text string, more bool, err error) {
	read, err := p.SnapshotStart(ctx, "", overviewReading)
	if err != nil {
		return "", false, err
	}
	text = changes.Fold(p.overviewed, changes.FirstRows(read.Text))
	shown, _ := phrase.FirstBytes(text, limit)
	if end := strings.LastIndexByte(shown, '\n'); len(shown) < len(text) && end > 0 {
		shown = shown[:end]
	}
	p.overviewed = read.Text
	if len(shown) < len(text) {
		// What was cut off has not been seen.
		cutOff, _, _ := strings.Cut(text[len(shown)+1:], "\n")
		p.overviewed, _, _ = strings.Cut(read.Text, cutOff)
	}
	return shown, len(shown) < len(text) || read.Unread > 0, nil
}

func (v view) changesTo(next view) []string {
	if next.modal != "" {
		return changes.Between(v.modal, next.modal)
	}
	lines := changes.Between(v.page, next.page)
	if v.modal == "" {
		return lines
	}
	title, _, _ := strings.Cut(v.modal, "\n")
	return append(changes.Between(title, ""), lines...)
}

// remember keeps a whole snapshot of a document. What a modal dialog blocks stays as it was last seen.
func (f *Frame) remember(read Reading) {
	next := view{page: read.Text}
	if read.Blocked {
		next = view{modal: read.Text}
		if f.seen != nil {
			next.page = f.seen.page
		}
	}
	f.seen = &next
}
