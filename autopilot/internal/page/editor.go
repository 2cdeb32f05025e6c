package page

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-rod/rod/lib/input"
)

// fillEditor replaces the text of a code or rich-text editor, and fails unless it then holds that text.
func (p *Page) fillEditor(ctx context.Context, t *tab, e *Element, text string) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err := e.reachFrame(ctx); err != nil {
		return err
	}
	ready, err := e.Frame.prepare(ctx, "prepareEditor", e.Ref)
	if err != nil {
		return err
	}
	err = p.perform(ctx, t, e.Frame, 0, func() error {
		if ready.Editor {
			if err := p.input(ctx, t, selectAll()...); err != nil {
				return err
			}
		}
		return p.paste(ctx, t, e, text)
	})
	if err != nil {
		return err
	}
	return p.checkEditor(ctx, t, e, text)
}

// paste types a text line by line if the editor does not take it from the clipboard.
func (p *Page) paste(ctx context.Context, t *tab, e *Element, text string) error {
	var offer struct {
		Pasted bool
		// LineBreak is the chord that starts a new line, if one is needed.
		LineBreak string
	}
	if err := e.Frame.call(ctx, "pasteText", &offer, e.Ref, text); err != nil || offer.Pasted {
		return err
	}
	if offer.LineBreak == "" {
		return p.input(ctx, t, replacing(text)...)
	}
	lineBreak, err := chordEvents(offer.LineBreak)
	if err != nil {
		return err
	}
	lines := strings.Split(text, "\n")
	if err := p.input(ctx, t, replacing(lines[0])...); err != nil {
		return err
	}
	for _, line := range lines[1:] {
		if err := p.input(ctx, t, lineBreak...); err != nil {
			return err
		}
		// An editor may take note of a new line from a timer.
		if err := e.Frame.call(ctx, "nextTask", nil); err != nil {
			return err
		}
		if line == "" {
			continue
		}
		if err := p.input(ctx, t, replacing(line)...); err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) checkEditor(ctx context.Context, t *tab, e *Element, text string) error {
	var copies bool
	if err := e.Frame.call(ctx, "hasOwnSelection", &copies, e.Ref); err != nil {
		return unlessGone(err)
	}
	var mismatch *struct{ Holds string }
	_, err := poll(ctx, confirmLimit, func() (bool, error) {
		if copies {
			if err := p.input(ctx, t, selectAll()...); err != nil {
				return false, err
			}
		}
		err := e.Frame.call(ctx, "editorMismatch", &mismatch, e.Ref, text)
		if err == nil && copies {
			err = p.input(ctx, t, keyStroke(input.ArrowRight)...) // or the next key would replace it all
		}
		return mismatch == nil, err
	})
	if err != nil || mismatch == nil {
		return unlessGone(err)
	}
	return refusal(fmt.Sprintf("the editor changed the text, and now holds %q", p.shorten(mismatch.Holds, 500)))
}
