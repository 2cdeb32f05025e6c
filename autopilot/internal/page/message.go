package page

import (
	"slices"
	"time"
)

// maxReported is how many messages of one action become events.
const maxReported = 6

// MessageKind is what a page's markup says of a text.
type MessageKind string

// The kinds of [Message].
const (
	// PlainText is a loose line with no markup that sets it apart.
	PlainText      MessageKind = ""
	NoticeMessage  MessageKind = "notice"
	SuccessMessage MessageKind = "success"
	WarningMessage MessageKind = "warning"
	ErrorMessage   MessageKind = "error"
	// InvalidMessage is the browser's own reason for not sending a form.
	InvalidMessage MessageKind = "invalid"
)

// Message is a text that a page showed. It is not masked.
type Message struct {
	Text string
	Kind MessageKind
	// Field is the label of the field that it is about, if any.
	Field string
	// Banner means that it is in an alert, a toast or the like.
	Banner bool
	// Minor means that it is a small part of its banner, such as a title or the time.
	Minor bool
	// Seen means that the last look at its document found it too.
	Seen bool
	// Carried means that it came with a new document, and the one before had it too.
	Carried bool `json:"-"`
}

func (m Message) String() string {
	if m.Field == "" {
		return m.Text
	}
	return m.Field + ": " + m.Text
}

// messageView is one look at a document's messages.
type messageView struct {
	// First means that it is the first look at that document.
	First        bool
	Messages     []Message
	AsksForLogin bool
	Closed       bool
}

// addView needs p.mu.
func (p *Page) addView(f *Frame, seen messageView) {
	o, t := p.observed, f.session.tab
	o.lookedAt = time.Now()
	if f.Parent == nil {
		o.effect.AsksForLogin = seen.AsksForLogin
	}
	if f.Parent != nil || o.frame == nil {
		o.effect.Closed = seen.Closed
	}
	earlier := t.texts[f.id]
	if seen.First || len(earlier) > maxMessages {
		t.texts[f.id] = map[string]bool{}
	}
	for _, message := range seen.Messages {
		if message.Seen {
			continue
		}
		message.Carried = seen.First && earlier[message.Text]
		t.texts[f.id][message.Text] = true
		o.addMessage(message)
	}
}

// addMessage needs p.mu.
func (o *Observation) addMessage(message Message) {
	messages := o.effect.Messages
	same := slices.IndexFunc(messages, func(other Message) bool { return other.Text == message.Text && other.Kind == message.Kind })
	switch {
	case same >= 0 && (message.Field == "" || messages[same].Field == message.Field):
		return
	case same >= 0 && messages[same].Field == "":
		messages[same].Field = message.Field
		return
	case len(messages) == maxMessages:
		messages = slices.Delete(messages, 0, 1)
		o.reported = max(0, o.reported-1)
	}
	o.effect.Messages = append(messages, message)
}

// reportMessages needs p.mu. It makes events of an action's new alerts and errors.
// Those of a document that was merely opened are part of its text.
func (p *Page) reportMessages() {
	o := p.observed
	messages := o.effect.Messages[o.reported:]
	o.reported = len(o.effect.Messages)
	if o.effect.NewDocument && len(o.sends) == 0 {
		return
	}
	left := maxReported
	for _, message := range messages {
		isFurniture := message.Carried && message.Kind == NoticeMessage
		if message.Kind == PlainText || isFurniture || left == 0 || message.Text == p.lastAlert {
			continue
		}
		left--
		text := p.shorten(message.String(), 300)
		switch message.Kind {
		case InvalidMessage:
			p.note(MessageShown, "The browser did not send the form: %s", text)
		case ErrorMessage:
			p.note(MessageShown, "Error shown: %s", text)
		default:
			p.note(MessageShown, "Message shown: %s", text)
		}
	}
}
