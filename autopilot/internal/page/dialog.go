package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// dialogPatience is how long an answer waits for a dialog that a timer is about to open.
const dialogPatience = 2 * time.Second

// ErrDialog is wrapped by the error of an operation that an open dialog blocks.
var ErrDialog = errors.New("a dialog blocks the page")

type dialog struct {
	Type, Message, DefaultPrompt string
	session                      *session
}

func (d *dialog) String() string {
	if d.Type == "beforeunload" {
		return "the page asks whether to leave with unsaved changes (beforeunload)"
	}
	return fmt.Sprintf("%s %q", d.Type, d.Message)
}

// dialogOpened closes an alert, which offers no choice. Anything else waits for an answer.
func (p *Page) dialogOpened(s *session, d dialog) {
	d.session, d.Message = s, p.shorten(d.Message, 500)
	switch {
	case p.options.Attended:
	case d.Type == "alert":
		p.alerted = true
		p.lastAlert = d.Message
		p.observed.addMessage(Message{Text: d.Message, Kind: NoticeMessage, Banner: true})
		p.note(DialogClosed, "Dialog shown and closed: %s.", &d)
		go p.tell(s.id, proto.PageHandleJavaScriptDialog{Accept: true})
	case d.Type == "beforeunload" && p.awaited[awaitedLeave]:
		go p.tell(s.id, proto.PageHandleJavaScriptDialog{Accept: true})
	case s.tab.hushed:
		go p.tell(s.id, proto.PageHandleJavaScriptDialog{})
	default:
		p.dialogs = append(p.dialogs, &d)
		p.block(fmt.Errorf("%w: %s; answer it with handle_dialog", ErrDialog, &d))
	}
}

func (p *Page) dialogClosed(s *session, _ struct{}) {
	p.closeDialogs(func(d *dialog) bool { return d.session == s })
}

// closeDialogs needs p.mu.
func (p *Page) closeDialogs(closed func(*dialog) bool) {
	p.dialogs = slices.DeleteFunc(p.dialogs, closed)
	if len(p.dialogs) == 0 && p.unblocked.Err() != nil {
		p.unblocked, p.block = context.WithCancelCause(context.Background())
	}
}

// AnswerDialog accepts or dismisses the open dialog. Text answers a prompt, and
// if empty leaves its default. Answering an alert, which has closed already, is
// not an error.
func (p *Page) AnswerDialog(ctx context.Context, accept bool, text string) error {
	var open *dialog
	soon, cancel := context.WithTimeout(ctx, min(dialogPatience, p.options.Timeout))
	defer cancel()
	err := p.await(soon, func() (found bool) {
		if len(p.dialogs) > 0 {
			open = p.dialogs[0]
		}
		found, p.alerted = open != nil || p.alerted, false
		return found
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("no dialog is open; a dialog drawn by the page itself is in the snapshot, and takes a click")
	}
	if open == nil {
		return err
	}
	if text == "" {
		text = open.DefaultPrompt
	}
	p.update(func() {
		p.beginAction(true)
		if accept && open.Type == "beforeunload" {
			p.awaited[awaitedLoad(open.session.frameID)] = true
		}
	})
	if err := p.answer(ctx, open, accept, text); err != nil {
		return err
	}
	return unlessInterrupted(p.do(ctx, func(ctx context.Context, t *tab) error {
		return p.settle(ctx, t, nil, 0)
	}))
}

func (p *Page) answer(ctx context.Context, d *dialog, accept bool, text string) error {
	err := p.conn.Call(ctx, d.session.id, proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: text}, nil)
	if ctx.Err() == nil {
		p.update(func() { p.closeDialogs(func(other *dialog) bool { return other == d }) })
	}
	return err
}
