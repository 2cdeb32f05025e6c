package debugwindow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/mask"
)

// Bounds on what is kept: the latest entries of each kind, and the bytes of each.
const (
	MaxEntries = 500
	maxKept    = 4000
)

// Message is one line of the console.
type Message struct {
	Level  string `json:"level"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"`
}

// Request is one request. It has neither a status nor an error while pending.
type Request struct {
	Method       string `json:"method"`
	URL          string `json:"url"`
	Status       int    `json:"status,omitempty"`
	Type         string `json:"type,omitempty"`
	Milliseconds int    `json:"ms,omitempty"`
	Error        string `json:"error,omitempty"`

	id      string
	started float64
}

// Failed reports a request that got an error status or no reply.
func (r Request) Failed() bool { return r.Status >= 400 || r.Error != "" }

// recorder keeps what the page does while it is on the Control Room, unmasked:
// a value may be learnt to be a secret only after it was logged.
type recorder struct {
	home string

	mu       sync.Mutex
	away     bool
	messages latest[Message]
	requests latest[Request]
	secrets  latest[string]
}

// latest keeps the last [MaxEntries] items.
type latest[T any] struct {
	items   []T
	dropped int
}

func (l *latest[T]) add(item T) {
	if len(l.items) == MaxEntries {
		l.items = slices.Delete(l.items, 0, 1)
		l.dropped++
	}
	l.items = append(l.items, item)
}

// event has the few fields that are read, of every kind of event. rod's own
// types fail on an event that a newer browser shapes differently.
type event struct {
	RequestID string  `json:"requestId"`
	Timestamp float64 `json:"timestamp"`
	Type      string  `json:"type"`
	ErrorText string  `json:"errorText"`
	Request   struct {
		Method, URL string
		Headers     map[string]string
	} `json:"request"`
	DocumentURL      string               `json:"documentURL"`
	Headers          map[string]string    `json:"headers"`
	Response         struct{ Status int } `json:"response"`
	RedirectResponse struct{ Status int } `json:"redirectResponse"`

	Frame            struct{ ParentID, URL string } `json:"frame"`
	Args             []remoteObject                 `json:"args"`
	StackTrace       struct{ CallFrames []place }   `json:"stackTrace"`
	ExceptionDetails struct {
		place
		Text      string
		Exception remoteObject
	} `json:"exceptionDetails"`
	Entry struct {
		place
		Level, Text string
	} `json:"entry"`
}

type place struct {
	URL        string
	LineNumber *int
}

func (p place) String() string {
	if p.URL == "" || p.LineNumber == nil {
		return p.URL
	}
	return fmt.Sprint(p.URL, ":", *p.LineNumber+1)
}

type remoteObject struct {
	Type, Subtype, Description string
	Value                      json.RawMessage
	Preview                    struct {
		Properties []struct{ Name, Value string }
	}
}

func (o remoteObject) String() string {
	var text string
	if json.Unmarshal(o.Value, &text) == nil && text != "" {
		return text
	}
	if o.Subtype == "error" || len(o.Preview.Properties) == 0 {
		return cmp.Or(o.Description, string(o.Value), o.Type)
	}
	var fields []string
	for _, p := range o.Preview.Properties {
		fields = append(fields, fmt.Sprintf("%s: %q", p.Name, p.Value))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (r *recorder) record(message *devtools.Event) {
	var handle func(*event)
	switch message.Method {
	case "Page.frameNavigated":
		handle = r.navigated
	case "Runtime.consoleAPICalled":
		handle = r.logged
	case "Runtime.exceptionThrown":
		handle = r.thrown
	case "Log.entryAdded":
		handle = func(e *event) { r.print(e.Entry.Level, e.Entry.Text, e.Entry.place) }
	case "Network.requestWillBeSent":
		handle = r.sent
	case "Network.requestWillBeSentExtraInfo", "Network.responseReceivedExtraInfo":
		handle = func(e *event) { r.learnHeaders(e.Headers) }
	case "Network.responseReceived", "Network.loadingFailed":
		handle = func(e *event) { r.answered(e, e.Response.Status) }
	default:
		return
	}
	var e event
	if json.Unmarshal(message.Params, &e) != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	handle(&e)
}

func (r *recorder) navigated(e *event) {
	if e.Frame.ParentID == "" {
		r.away = origin(e.Frame.URL) != r.home
	}
}

func (r *recorder) logged(e *event) {
	var words []string
	for _, argument := range e.Args {
		words = append(words, argument.String())
	}
	level, known := map[string]string{"error": "error", "assert": "error", "warning": "warning"}[e.Type]
	if !known {
		level = "info"
	}
	r.print(level, strings.Join(words, " "), append(e.StackTrace.CallFrames, place{})[0])
}

func (r *recorder) thrown(e *event) {
	details := e.ExceptionDetails
	r.print("error", details.Text+" "+details.Exception.String(), details.place)
}

func (r *recorder) print(level, text string, source place) {
	if !r.away {
		r.messages.add(Message{Level: level, Text: keep(text), Source: keep(source.String())})
	}
}

func (r *recorder) sent(e *event) {
	r.learnHeaders(e.Request.Headers)
	if e.RedirectResponse.Status != 0 {
		r.answered(e, e.RedirectResponse.Status)
	}
	if origin(e.DocumentURL) == r.home && strings.HasPrefix(e.Request.URL, "http") {
		r.requests.add(Request{Method: e.Request.Method, URL: keep(e.Request.URL), Type: strings.ToLower(e.Type), id: e.RequestID, started: e.Timestamp})
	}
}

// answered completes a request. A redirect reuses its id, so only a pending one matches.
func (r *recorder) answered(e *event, status int) {
	at := slices.IndexFunc(r.requests.items, func(q Request) bool { return q.id == e.RequestID && q.Status == 0 })
	if at >= 0 {
		q := &r.requests.items[at]
		q.Status = status
		q.Error = e.ErrorText
		q.Milliseconds = int((e.Timestamp - q.started) * 1000)
	}
}

// learnHeaders remembers tokens and cookies, to mask them wherever they turn up.
func (r *recorder) learnHeaders(headers map[string]string) {
	for name, value := range headers {
		name = strings.ToLower(name)
		switch {
		case name == "cookie":
			r.learnCookies(strings.Split(value, ";"))
		case name == "set-cookie":
			r.learnCookies(strings.Split(value, "\n"))
		case mask.MentionsSecret(name):
			r.learn(value[strings.LastIndex(value, " ")+1:])
		}
	}
}

func (r *recorder) learnCookies(cookies []string) {
	for _, cookie := range cookies {
		pair, _, _ := strings.Cut(cookie, ";")
		_, value, _ := strings.Cut(pair, "=")
		r.learn(value)
	}
}

// learn skips a value too short to be a token, such as "true" or "en-US".
func (r *recorder) learn(secret string) {
	secret = strings.Trim(secret, `" `)
	if len(secret) >= 6 && len(secret) <= maxKept && !slices.Contains(r.secrets.items, secret) {
		r.secrets.add(secret)
	}
}

// keep cuts text at a word, since half a token would escape masking.
func keep(text string) string {
	if len(text) <= maxKept {
		return text
	}
	return text[:strings.LastIndexAny(text[:maxKept], " \n?&")+1] + redact.Mask
}
