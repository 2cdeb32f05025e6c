package page

import (
	"errors"
	"fmt"
	"strings"
)

// ErrPageLost is wrapped by the error of an operation on a page that went with its browser.
var ErrPageLost = errors.New("the page is gone")

// ErrWouldResend is wrapped when reloading a page would send a form again.
var ErrWouldResend = errors.New("reloading would send the form again")

// Loss is what a browser showed when it was closed.
type Loss struct {
	// Cause completes the sentence "the browser ...".
	Cause string
	URL   string
	// Posted is the request that the page was the answer to, if that was a form's.
	Posted string
	// Events are those that nobody had heard of.
	Events Events
}

// Loss describes the page for the browser that takes this one's place. It is nil
// if the page is blank.
func (p *Page) Loss(cause string) *Loss {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.options.Lost != nil || p.current == nil || !strings.HasPrefix(p.current.url, "http") {
		return p.options.Lost
	}
	for _, o := range p.unreported {
		o.sends[0].reported = "" // what is still unanswered is worth saying again
	}
	return &Loss{Cause: cause, URL: p.current.url, Posted: p.current.posted, Events: p.sendEvents()}
}

// lostError is nil unless the page has been lost. Loading its address again is left to
// the caller, because that can repeat an action, and gives an empty form to act on.
func (p *Page) lostError() error {
	lost := peek(p, func() *Loss { return p.options.Lost })
	if lost == nil {
		return nil
	}
	return fmt.Errorf("%w, with anything that was filled in, because the browser %s; nothing was done. It was at %s; logins are kept, so navigate to go on",
		ErrPageLost, lost.Cause, p.shorten(lost.URL, 500))
}
