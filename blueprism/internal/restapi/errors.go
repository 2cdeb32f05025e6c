package restapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/httpclient"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

// ErrUnavailable is a failure that any other request would meet as well: missing
// settings, no connection or no token.
var ErrUnavailable = errors.New("the Blue Prism API is unavailable")

const runDoctor = "run blueprism-mcp doctor"

// Error is a failed request, explained.
type Error struct {
	// Problem and Fix hold nothing of the user's. The detail may name hosts and people.
	Problem, Fix string

	detail     string
	kind       error
	transient  bool
	retryAfter time.Duration
}

func (e *Error) Error() string {
	if e.detail == "" {
		return e.Problem + "; " + e.Fix
	}
	return fmt.Sprintf("%s (%s); %s", e.Problem, e.detail, e.Fix)
}

// Unwrap gives [ErrUnavailable], [auth.ErrRejected] or nil.
func (e *Error) Unwrap() error { return e.kind }

// server is one of the two web sites that the client speaks to.
type server struct{ name, setting string }

var (
	apiServer  = server{name: "the Blue Prism API", setting: "BP_API_URL"}
	authServer = server{name: "the Authentication Server", setting: "BP_AUTH_URL"}
)

func (c *Client) connectionError(ctx context.Context, to server, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	fault, cause := httpclient.Classify(err)
	e := &Error{
		Problem: "cannot reach " + to.name,
		Fix:     "check " + to.setting + ", the network and HTTPS_PROXY",
		detail:  c.quote(cause.Error(), ""),
		kind:    ErrUnavailable,
	}
	switch fault {
	case httpclient.Untrusted:
		e.Problem = "the certificate of " + to.name + " is not trusted"
		e.Fix = "set BP_CA_FILE to the PEM file of the authority that issued it"
	case httpclient.TimedOut:
		e.Problem = to.name + " timed out"
		e.Fix = "try a shorter period, or raise BP_API_TIMEOUT"
	case httpclient.ClosedEarly:
		e.Problem = to.name + " closed the connection early"
		e.Fix = "try again"
		e.transient = true
	}
	return e
}

func (c *Client) loginError(r answer) error {
	e := c.statusError(authServer, r, "")
	e.kind = ErrUnavailable
	switch status := r.status; {
	case isHTML(r.body):
	case status == http.StatusBadRequest, status == http.StatusUnauthorized, status == http.StatusForbidden:
		e.Problem = fmt.Sprintf("the Authentication Server refused the service account (HTTP %d)", status)
		e.Fix = `check BP_CLIENT_ID and BP_CLIENT_SECRET, and that the account has the "Blue Prism API" permission`
	case status == http.StatusOK:
		e.Problem = "the Authentication Server's reply holds no token"
		e.detail = ""
	}
	return e
}

func (c *Client) replyError(from endpoint, r answer, token string) error {
	e := c.statusError(apiServer, r, token)
	switch r.status {
	case http.StatusUnauthorized:
		e.Problem = "the Blue Prism API rejected the token (HTTP 401)"
		e.Fix = "check that BP_AUTH_URL is this API's Authentication Server, and that the service account is a Blue Prism user"
		e.kind = auth.ErrRejected
	case http.StatusForbidden:
		e.Problem = "the account may not read " + from.what + " (HTTP 403)"
		e.Fix = "ask for " + from.permission
	case http.StatusNotFound:
		e.Problem = "the API did not find " + from.what + " (HTTP 404)"
		e.Fix = from.ifMissing
	case http.StatusBadRequest:
		e.Problem = "the API refused the request for " + from.what + " (HTTP 400)"
		e.Fix = runDoctor
	}
	return e
}

// statusError explains what a status means on either server.
func (c *Client) statusError(from server, r answer, token string) *Error {
	status := r.status
	e := &Error{Problem: fmt.Sprintf("%s answered HTTP %d", from.name, status), Fix: "check " + from.setting}
	if isHTML(r.body) {
		e.Problem += " with an HTML page"
		e.Fix += " and HTTPS_PROXY: a gateway or another site may have answered"
	} else {
		e.detail = c.quote(refusalText(r.body), token)
	}
	switch {
	case status/100 == 3:
		e.Problem = from.name + " redirects to another host, which is not followed"
		e.Fix = "set " + from.setting + " to the final address"
	case status == http.StatusTooManyRequests, status >= 500 && status != http.StatusNotImplemented:
		e.Fix = "it is busy or down: try again later"
		e.transient = true
		e.retryAfter = httpclient.RetryAfter(r.header)
	}
	return e
}

// shapeError names the field that could not be read, and never its value.
func shapeError(from endpoint, err error) error {
	e := &Error{Problem: "the API's reply for " + from.what + " has an unexpected shape", Fix: runDoctor}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		e.Problem += " at " + mistyped.Field
	}
	return e
}

// refusalText reads the forms of an error's body: a bare string, an object, or a list of objects.
func refusalText(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) == nil {
		return text
	}
	type refusal struct {
		InvalidField, Message, MessageDetail, ErrorMessage, Error string
	}
	refusals := make([]refusal, 1)
	if json.Unmarshal(body, &refusals[0]) != nil && json.Unmarshal(body, &refusals) != nil {
		return ""
	}
	for _, r := range refusals {
		text += fmt.Sprintln(r.InvalidField, r.Message, r.MessageDetail, r.ErrorMessage, r.Error)
	}
	return text
}

// quote masks a server's words, which may repeat the request, and then cuts them.
func (c *Client) quote(text, token string) string {
	const maxQuoted = 200
	text = mask.New(secret.Hidden, c.settings.ClientSecret, token).Mask(text)
	return phrase.Compact(secret.Scrub(text), maxQuoted)
}

func isHTML(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }
