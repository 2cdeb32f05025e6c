package controlroom

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/httpclient"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

var (
	// ErrNotFound is a record that the Control Room does not have.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable is a failure that any other request would meet as well: no
	// connection, no login, or an overloaded gateway.
	ErrUnavailable = errors.New("the Control Room is unavailable")
	// ErrUnconfirmed is a write whose outcome is unknown.
	ErrUnconfirmed = errors.New("the request was not repeated, but may have taken effect: check with list_executions before trying again")

	errTooLarge = fmt.Errorf("the Control Room's reply is too large: the limit is %d MiB", maxReply>>20)
)

// Error is a failed request, explained.
type Error struct {
	status int
	code   string
	// problem and next hold nothing of the user's; detail may.
	problem, detail, next string
	kind                  error
	transient             bool
	retryAfter            time.Duration
}

func (e *Error) Error() string {
	if e.detail == "" {
		return e.problem + "; " + e.next
	}
	return fmt.Sprintf("%s (%s); %s", e.problem, e.detail, e.next)
}

// Unwrap gives [ErrNotFound], [ErrUnavailable], [auth.ErrRejected] or nil.
func (e *Error) Unwrap() error { return e.kind }

// Anonymous gives an error's cause and fix without what the Control Room or the
// network said, which may name hosts and people.
func Anonymous(err error) (problem, fix string) {
	if failure := (*Error)(nil); errors.As(err, &failure) {
		return failure.problem, failure.next
	}
	return err.Error(), ""
}

// statusOf is the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if failure := (*Error)(nil); errors.As(err, &failure) {
		return failure.status
	}
	return 0
}

func connectionError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	fault, cause := httpclient.Classify(err)
	e := &Error{
		kind: ErrUnavailable, problem: "cannot reach the Control Room", detail: redact.Message(cause.Error()),
		next: "check A360_CONTROL_ROOM_URL, the network and HTTPS_PROXY",
	}
	switch fault {
	case httpclient.Untrusted:
		e.problem, e.next = "the Control Room's certificate is not trusted", "set A360_CA_FILE to the PEM file of the authority that issued it"
	case httpclient.TimedOut:
		e.problem, e.next = "the Control Room timed out", "try again, or raise A360_REQUEST_TIMEOUT"
	case httpclient.ClosedEarly:
		e.problem, e.next = "the connection closed early, so the Control Room's reply is truncated", "try again"
		e.kind, e.transient = nil, true
	}
	return e
}

func isHTML(reply []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(reply, "\ufeff \t\r\n"), []byte("<"))
}

// refusal is the Control Room's error body.
type refusal struct {
	Code    ID `json:"code"`
	Message ID `json:"message"`
	Details ID `json:"details"`
}

// text masks secrets, since an error may echo the request.
func (r refusal) text(secrets ...string) string {
	text := mask.New(redact.Mask, secrets...).Mask(fmt.Sprintf("%s %s %s", r.Code, r.Message, r.Details))
	return phrase.Compact(redact.Message(text[:min(len(text), 4096)]), 300)
}

func replyError(resp *http.Response, reply []byte, permission string, secrets ...string) *Error {
	var body refusal
	_ = json.Unmarshal(reply, &body) // some errors have no body
	status := resp.StatusCode
	e := &Error{
		status: status, code: string(body.Code), detail: body.text(secrets...),
		problem: fmt.Sprintf("the Control Room answered HTTP %d", status), next: "check the arguments, then run a360-mcp doctor",
	}
	if status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented {
		e.transient, e.next = true, "it is busy or down: try again later"
		if status != http.StatusInternalServerError {
			e.kind = ErrUnavailable
		}
		if e.retryAfter = httpclient.RetryAfter(resp.Header); e.retryAfter > 0 {
			e.next = fmt.Sprintf("it is busy: try again in %.0f seconds (Retry-After)", e.retryAfter.Seconds())
		}
	}
	switch {
	case status/100 == 3:
		e.problem += ", a redirect that was not followed so that the token stays with this host"
		e.next = "set A360_CONTROL_ROOM_URL to the Control Room's final address"
		if to, err := resp.Location(); err == nil {
			e.detail = "to " + to.Scheme + "://" + to.Host
		}
	case isHTML(reply):
		e.problem = fmt.Sprintf("an HTML page came in place of JSON (HTTP %d): a gateway, proxy or sign-in page answered for the Control Room", status)
		if !e.transient {
			e.next = "check A360_CONTROL_ROOM_URL and HTTPS_PROXY, and that the gateway lets API calls through"
		}
		if status == http.StatusUnauthorized {
			e.kind = auth.ErrRejected
		}
	case status == http.StatusUnauthorized:
		e.kind, e.next = auth.ErrRejected, "another login to this account may have ended the session: try again, and give this server an account of its own"
	case status == http.StatusForbidden:
		e.next = "ask a Control Room administrator for " + cmp.Or(permission, "the permission to use the API")
	case status == http.StatusNotFound && e.code != "":
		e.kind = ErrNotFound
	case status == http.StatusNotFound:
		e.kind, e.next = ErrNotFound, "this release or licence may lack the endpoint: ask a Control Room administrator"
	}
	return e
}

// notFound rewords the lookup of a record that does not exist.
func notFound(err error, what, next string) error {
	e := &Error{kind: ErrNotFound, problem: what + " was not found in the Control Room", next: next}
	if cause := (*Error)(nil); errors.As(err, &cause) {
		e.status, e.detail = cause.status, cause.detail
	}
	return e
}
