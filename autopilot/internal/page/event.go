package page

import (
	"fmt"
	"slices"
)

// maxEvents is how many events are queued. Older ones are only counted.
const maxEvents = 20

// EventKind says what an [Event] is about.
type EventKind int

// The kinds of [Event].
const (
	// Notice is an event that no caller needs to tell from others.
	Notice EventKind = iota
	// DialogOpen is a dialog that waits for an answer.
	DialogOpen
	// DialogClosed is a dialog that was closed without asking the caller.
	DialogClosed
	TabOpened
	// TabClosed also covers the change of current tab that follows.
	TabClosed
	DownloadStarted
	DownloadSaved
	DownloadFailed
	// LoadFailed is a document that did not arrive, or came with an error status.
	LoadFailed
	// FileRequested is a file chooser that the page opened.
	FileRequested
	// StillWaiting is a request that was not answered before an action returned.
	StillWaiting
	// ValueChanged is a field that holds something other than what was filled in.
	ValueChanged
	// MessageShown is an alert or a field's error that an action brought, or the
	// browser's reason for not sending a form.
	MessageShown
	// Sent is the request that an action submitted, and its answer.
	Sent
	// Restarted is a tab or a browser that was replaced.
	Restarted
)

// Event is something that has happened beside the page's content.
type Event struct {
	Kind EventKind
	// Text is a masked sentence for a reply.
	Text string
}

// Events is a list of events, oldest first.
type Events []Event

// Lines gives the text of each event.
func (events Events) Lines() []string {
	lines := make([]string, len(events))
	for i, event := range events {
		lines[i] = event.Text
	}
	return lines
}

// Without drops the events of the given kinds.
func (events Events) Without(kinds ...EventKind) Events {
	return slices.DeleteFunc(slices.Clone(events), func(event Event) bool { return slices.Contains(kinds, event.Kind) })
}

// Events returns each event once. An open dialog is listed until it is answered.
func (p *Page) Events() Events {
	p.mu.Lock()
	defer p.mu.Unlock()
	events := p.events
	add := func(kind EventKind, format string, args ...any) {
		events = append(events, Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
	}
	if p.dropped > 0 {
		add(Notice, "And %d more events.", p.dropped)
	}
	p.events = nil
	p.dropped = 0
	events = append(p.sendEvents(), events...)
	for _, t := range p.tabs {
		if !t.announced {
			t.announced = true
			add(TabOpened, "New tab %d: %s (switch to it with tabs).", t.id, p.shorten(t.url, 500))
		}
	}
	for _, d := range p.downloads {
		if !d.announced {
			d.announced = true
			add(DownloadStarted, "Download in progress: %q; a later reply gives its path.", d.name)
		}
	}
	if len(p.dialogs) > 0 {
		add(DialogOpen, "Dialog open: %s; answer it with handle_dialog.", p.dialogs[0])
	}
	return events
}

// Note queues an event for the next [Page.Events].
func (p *Page) Note(kind EventKind, text string) {
	p.update(func() { p.note(kind, "%s", text) })
}

// note needs p.mu.
func (p *Page) note(kind EventKind, format string, args ...any) {
	if len(p.events) == maxEvents {
		p.events = slices.Delete(p.events, 0, 1)
		p.dropped++
	}
	p.events = append(p.events, Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
}
