package page

import (
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// IsRef reports whether a target is a ref, which lasts only as long as its element.
func IsRef(target string) bool {
	_, isRef := canonical(target)
	return isRef
}

// OpenTabs is the ids of the tabs, oldest first. Current is 0 if there is none.
type OpenTabs struct {
	IDs     []int
	Current int
}

// OpenTabs is [Page.Tabs] without a call to the browser.
func (p *Page) OpenTabs() OpenTabs {
	return peek(p, func() (open OpenTabs) {
		for _, t := range p.tabs {
			open.IDs = append(open.IDs, t.id)
		}
		if p.current != nil {
			open.Current = p.current.id
		}
		return open
	})
}

// Dialog describes the dialog that blocks the page, or is empty.
func (p *Page) Dialog() string {
	return peek(p, func() string {
		if len(p.dialogs) == 0 {
			return ""
		}
		return p.dialogs[0].String()
	})
}

// AwaitsAnswer reports whether [Page.AnswerDialog] has something to answer.
func (p *Page) AwaitsAnswer() bool {
	return peek(p, func() bool { return len(p.dialogs) > 0 || p.alerted })
}

// InsertText puts a text into the focused element with no keys, so that a line break in
// it sends no form. It returns that element if it is a control.
func (p *Page) InsertText(ctx context.Context, text string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		f, e, err := p.focused(ctx, t)
		if err != nil {
			return nil, err
		}
		return e, p.perform(ctx, t, f, 0, func() error { return p.input(ctx, t, proto.InputInsertText{Text: text}) })
	})
}
