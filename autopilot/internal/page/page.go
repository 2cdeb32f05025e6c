package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/phrase"
)

const blank = "about:blank"

// ScriptGuard runs before each script of a caller's. An error refuses the
// script; withhold lets it run but drops its value and its error text.
type ScriptGuard func(ctx context.Context, p *Page, script string) (withhold bool, err error)

// Options says how to drive a browser.
type Options struct {
	// Timeout bounds each operation.
	Timeout time.Duration
	// Mask removes secrets from a text. It is applied before any text is cut.
	Mask  func(string) string
	Guard ScriptGuard
	// FetchesFile, if set, says which scripts may reach this machine from a site.
	FetchesFile func(script string) bool
	// Downloads is the folder for downloaded files.
	Downloads string
	// Cache is a folder for what is slow to make again.
	Cache string
	// Remote is for a browser that others share and that cannot reach our files.
	// The page then keeps to a browser context of its own.
	Remote bool
	// Attended leaves dialogs and file choosers to a person at the window.
	Attended bool
	// Lost is what the profile's last browser showed. Until a navigation, every
	// other operation fails with [ErrPageLost].
	Lost *Loss
	Site Site
}

// Page is a browser's tabs, of which one is current. Run one operation at a
// time; only [Page.URL], [Page.Tabs], [Page.Life] and [Page.State] may overlap one.
type Page struct {
	options   Options
	conn      *devtools.Conn
	context   proto.BrowserBrowserContextID
	userAgent string

	mu sync.Mutex
	// changed is closed and replaced whenever a field below changes.
	changed  chan struct{}
	tabs     []*tab
	current  *tab
	lastTab  int
	sessions map[string]*session
	// origins are those of every document that it has shown, in tabs or frames.
	origins map[string]bool
	// dialogs are the open ones. They can block any tab, so unblocked ends, for
	// every operation, when one opens.
	dialogs   []*dialog
	unblocked context.Context
	block     context.CancelCauseFunc
	// failedFetches counts the awaited requests that a site could not or would not answer.
	failedFetches int
	// awaited is what the latest action set going and has not yet finished, and
	// expected counts all that has ever been put there by [Page.expect].
	awaited   map[awaited]bool
	expected  int
	popupURL  string
	requests  map[string]*request
	downloads map[string]*download
	problems  []string
	events    Events
	dropped   int
	// alerted and downloading say whether the latest action led to either.
	alerted, downloading bool
	dragged              json.RawMessage
	nextRef              int
	// watched is the document that the next [Page.Changes] is about.
	watched *Frame
	// overviewed is the part of a snapshot that the last [Page.Overview] covered.
	overviewed string
	// openedPDF is the file of a PDF that the latest action led to.
	openedPDF string
	// restoring is set while storage is put back, when no request may reach a site.
	restoring bool
	httpLogin *httpLogin
	// answered holds the demands for a login that have had their one answer.
	answered map[string]bool
	// concealed is set once any element has been marked secret.
	concealed bool
	// withholding keeps what a withheld script logs out of the problems.
	withholding bool

	task Task
	// observed is the latest action. acted says whether it belongs to the present task.
	observed *Observation
	acted    bool
	// unreported are the actions whose submit has yet to be reported in full.
	unreported []*Observation
	// afterEvent is set by a handler for what must run outside the mutex.
	afterEvent func()
	// filledIn is the document of the latest fill.
	filledIn *Frame
	// lastAlert is the text of the latest alert dialog, which has an event of its own.
	lastAlert string
}

// Open takes over the browser at the other end of a transport, which the caller closes.
func Open(ctx context.Context, transport devtools.Transport, options Options) (*Page, error) {
	p := &Page{
		options: options, changed: make(chan struct{}), nextRef: 1,
		sessions: map[string]*session{}, origins: map[string]bool{}, awaited: map[awaited]bool{},
		requests: map[string]*request{}, downloads: map[string]*download{}, answered: map[string]bool{},
	}
	p.observed = &Observation{page: p}
	if options.Lost != nil {
		p.events = options.Lost.Events
	}
	p.unblocked, p.block = context.WithCancelCause(context.Background())
	p.conn = devtools.Connect(transport, p.handle)

	var version proto.BrowserGetVersionResult
	if err := p.conn.Call(ctx, "", proto.BrowserGetVersion{}, &version); err != nil {
		return nil, err
	}
	var own proto.TargetCreateBrowserContextResult
	if options.Remote {
		create := proto.TargetCreateBrowserContext{DisposeOnDetach: true, ProxyServer: options.Site.Proxy, ProxyBypassList: options.Site.ProxyBypass}
		if err := p.conn.Call(ctx, "", create, &own); err != nil {
			return nil, err
		}
	}
	p.update(func() {
		p.context, p.userAgent = own.BrowserContextID, strings.Replace(version.UserAgent, "HeadlessChrome", "Chrome", 1)
	})
	if options.Site.ProxyLogin != "" {
		if err := p.conn.Call(ctx, "", proto.FetchEnable{HandleAuthRequests: true}, nil); err != nil {
			return nil, err
		}
	}
	err := waitAll(
		p.conn.Send(ctx, "", p.downloadBehavior()),
		p.conn.Send(ctx, "", autoAttach("page", "service_worker", "shared_worker")))
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Life ends when the browser is gone.
func (p *Page) Life() context.Context { return p.conn.Life() }

// Timeout is the bound on each operation.
func (p *Page) Timeout() time.Duration { return p.options.Timeout }

// URL is the current tab's address.
func (p *Page) URL() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.options.Lost != nil:
		return p.options.Lost.URL
	case p.current == nil:
		return blank
	}
	return p.current.url
}

// shorten masks a text from the page, and only then cuts it.
func (p *Page) shorten(text string, characters int) string {
	return phrase.Clip(p.options.Mask(text), characters)
}

// update changes the state and wakes whoever waits on it.
func (p *Page) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// peek reads the state.
func peek[T any](p *Page, read func() T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return read()
}

// await returns once the state meets a condition.
func (p *Page) await(ctx context.Context, met func() bool) error {
	for {
		p.mu.Lock()
		done, changed := met(), p.changed
		p.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.Life().Done():
			return context.Cause(p.Life())
		}
	}
}

// errSlow is the cause of an operation's own deadline.
var errSlow = errors.New("timed out")

// Interrupted reports whether an operation was cut short, by its deadline or by the loss
// of its tab or browser. Any input that it had sent may still take effect.
func Interrupted(err error) bool {
	return errors.Is(err, errSlow) || errors.Is(err, errCrashed) || errors.Is(err, devtools.ErrClosed) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// do runs one operation on the current tab.
func (p *Page) do(ctx context.Context, work func(context.Context, *tab) error) error {
	if err := p.lostError(); err != nil {
		return err
	}
	t, err := p.currentTab(ctx)
	if err != nil {
		return err
	}
	return p.doOn(ctx, t, p.options.Timeout, work)
}

// doOn ends work early when a dialog opens or the tab goes, and frees the tab
// when work runs out of time or is cancelled.
func (p *Page) doOn(ctx context.Context, t *tab, limit time.Duration, work func(context.Context, *tab) error) error {
	timed, cancel := context.WithTimeoutCause(ctx, limit, errSlow)
	defer cancel()
	alive, cancel := devtools.Until(timed, t.session.life)
	defer cancel()
	free, cancel := devtools.Until(alive, peek(p, func() context.Context { return p.unblocked }))
	defer cancel()
	if err := context.Cause(free); err != nil {
		return err
	}
	err := work(free, t)
	if err == nil || timed.Err() == nil {
		return err
	}
	finding := p.free(t)
	switch {
	case errors.Is(err, errSlow):
		return fmt.Errorf("%w after %s: %s", errSlow, limit, finding)
	case errors.Is(err, context.Cause(timed)):
		return fmt.Errorf("%w: %s", err, finding)
	}
	return err
}

// ask is [Page.do] for an operation with a result.
func ask[T any](ctx context.Context, p *Page, work func(context.Context, *tab) (T, error)) (result T, err error) {
	err = p.do(ctx, func(ctx context.Context, t *tab) (err error) {
		result, err = work(ctx, t)
		return err
	})
	return result, err
}

// waitAll returns the first error of commands that were sent together.
func waitAll(commands ...*devtools.Pending) error {
	for _, command := range commands {
		if err := command.Wait(nil); err != nil {
			return err
		}
	}
	return nil
}

// pause waits between two looks at a page, longer the longer the search has lasted.
func pause(ctx context.Context, since time.Time) error {
	select {
	case <-time.After(min(5*time.Millisecond+time.Since(since)/10, 100*time.Millisecond)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
