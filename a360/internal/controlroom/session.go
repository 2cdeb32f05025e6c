package controlroom

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/timespan"
)

// logoutTimeout fits in the two seconds that clients give a server to exit.
const logoutTimeout = 1500 * time.Millisecond

type credentials struct {
	Username string `json:"username"`
	APIKey   string `json:"apiKey,omitempty"`
	Password string `json:"password,omitempty"`
	// MultipleLogin spares the account's other sessions. An API key implies it.
	MultipleLogin bool `json:"multipleLogin,omitempty"`
}

func (c *Client) login(ctx context.Context) (auth.Token, error) {
	if err := c.config.Missing(); err != nil {
		return auth.Token{}, err
	}
	if err := c.refused.check(time.Now()); err != nil {
		return auth.Token{}, err
	}
	r := request{post: true, path: "/v2/authentication", body: credentials{
		Username: c.config.Username, APIKey: c.config.APIKey, Password: c.config.Password, MultipleLogin: c.config.Password != "",
	}}
	token, err := c.issue(ctx, r, "")
	if statusOf(err) == http.StatusNotFound {
		r.path = "/v1/authentication"
		token, err = c.issue(ctx, r, "")
		c.legacy.Store(err == nil)
	}
	if err == nil {
		c.refused = refusedLogin{}
	}
	var failure *Error
	if !errors.As(err, &failure) {
		return token, err
	}
	switch {
	case errors.Is(err, ErrNotFound):
		failure.next = "no Control Room is at that address: check A360_CONTROL_ROOM_URL"
	case failure.status == http.StatusUnauthorized, failure.status == http.StatusBadRequest:
		failure.next = "check A360_USERNAME and A360_API_KEY (or A360_PASSWORD); API keys expire"
	}
	if slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusLocked}, failure.status) {
		c.refused.note(failure, time.Now())
	}
	// Without its status, a refused login is not taken for a refusal of the request that needed it.
	failure.problem, failure.kind, failure.status = "login failed: "+failure.problem, ErrUnavailable, 0
	return token, failure
}

// refusedLogin spaces out logins after a refusal, since each can count towards
// locking the account.
type refusedLogin struct {
	failure *Error
	wait    time.Duration
	until   time.Time
}

func (r *refusedLogin) note(failure *Error, now time.Time) {
	const first, longest = 2 * time.Minute, time.Hour
	r.failure = failure
	r.wait = min(max(first, 4*r.wait), longest)
	r.until = now.Add(r.wait)
}

// check repeats the last refusal until its wait is over.
func (r *refusedLogin) check(now time.Time) error {
	if r.failure == nil || !now.Before(r.until) {
		return nil
	}
	again := *r.failure
	again.next += fmt.Sprintf("; so as not to lock the account, no login is tried for %s, or until this server restarts", timespan.Words(r.until.Sub(now)))
	return &again
}

func (c *Client) refresh(ctx context.Context, old string) (auth.Token, error) {
	if c.legacy.Load() {
		return c.issue(ctx, request{post: true, path: "/v1/authentication/token", body: map[string]string{"token": old}}, old)
	}
	return c.issue(ctx, request{post: true, path: "/v2/authentication/token"}, old)
}

func (c *Client) issue(ctx context.Context, r request, old string) (auth.Token, error) {
	reply, err := c.send(ctx, r, old)
	if err != nil {
		return auth.Token{}, err
	}
	var issued struct {
		Token string `json:"token"`
		Access
	}
	if err := decode(reply, &issued); err != nil {
		return auth.Token{}, err
	}
	if old == "" {
		c.access.Store(&issued.Access)
	}
	return auth.Token{Value: issued.Token, Life: tokenLife(issued.Token, time.Now())}, nil
}

// tokenLife reads a JWT, since ttlSeconds is "0" at login. It takes the shorter
// of exp-iat and exp-now, skipping one that a wrong clock made negative. It is
// 0 for a token that does not say.
func tokenLife(token string, now time.Time) (life time.Duration) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return 0
	}
	var claims struct{ Exp, Iat float64 }
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return 0
	}
	const year = 365 * 24 * 3600
	for _, seconds := range []float64{claims.Exp - claims.Iat, claims.Exp - float64(now.UnixMilli())/1000} {
		if span := time.Duration(seconds * float64(time.Second)); seconds > 0 && seconds < year && (life == 0 || span < life) {
			life = span
		}
	}
	return life
}

// Login makes sure of a session.
func (c *Client) Login(ctx context.Context) error {
	return c.tokens.Once(ctx, func(string) error { return nil })
}

// Close logs out, to free the account's session.
func (c *Client) Close() error {
	defer c.http.CloseIdleConnections()
	token := c.tokens.Forget()
	if token == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), logoutTimeout)
	defer cancel()
	_, err := c.send(ctx, request{post: true, path: "/v1/authentication/logout"}, token)
	if errors.Is(err, auth.ErrRejected) {
		return nil
	}
	return err
}
