// Package controlroom is the HTTP client of an Automation 360 Control Room:
// authentication, the list grammar and typed records.
package controlroom

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/httpclient"
)

const maxReply = 64 << 20

// Config says where the Control Room is and who logs in.
type Config struct {
	URL      string        `env:"A360_CONTROL_ROOM_URL" title:"Control Room address" example:"https://cr.example.com" help:"Address of the Control Room"`
	Username string        `env:"A360_USERNAME" title:"User name" example:"svc_mcp" help:"Account to log in as; DOMAIN\\user for a domain account"`
	APIKey   string        `env:"A360_API_KEY" title:"API key" secret:"true" example:"your-api-key" help:"The account's API key"`
	Password string        `env:"A360_PASSWORD" title:"Password" secret:"true" help:"The account's password, in place of an API key"`
	CAFile   string        `env:"A360_CA_FILE" title:"Certificate authority" path:"file" help:"PEM file of a private certificate authority to trust as well"`
	Timeout  time.Duration `env:"A360_REQUEST_TIMEOUT" default:"60" unit:"1s" help:"Seconds to wait for one request"`
}

// Validate refuses malformed settings. Missing ones are for [Config.Missing].
func (c Config) Validate() error {
	if c.APIKey != "" && c.Password != "" {
		return errors.New("A360_API_KEY and A360_PASSWORD are both set; keep one")
	}
	if c.Timeout <= 0 {
		return errors.New("A360_REQUEST_TIMEOUT: want a number of seconds above 0")
	}
	if c.URL != "" && !httpclient.IsAddress(c.URL) {
		return errors.New("A360_CONTROL_ROOM_URL: want an address such as https://cr.example.com, with no login in it")
	}
	if _, err := httpclient.Authorities(c.CAFile); err != nil {
		return fmt.Errorf("A360_CA_FILE: %w", err)
	}
	return nil
}

// Missing names the settings that a request needs and lacks.
func (c Config) Missing() error {
	var names []string
	for _, s := range [][2]string{
		{"A360_CONTROL_ROOM_URL", c.URL},
		{"A360_USERNAME", c.Username},
		{"A360_API_KEY (or A360_PASSWORD)", c.APIKey + c.Password},
	} {
		if s[1] == "" {
			names = append(names, s[0])
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("no Control Room is set up: add %s to this server's configuration and restart it, or start it with --demo", strings.Join(names, ", "))
}

// BaseURL is the address without the page that a browser's address bar adds.
func (c Config) BaseURL() string {
	base, _, _ := strings.Cut(c.URL, "#")
	base, _, _ = strings.Cut(base, "?")
	return strings.TrimRight(base, "/")
}

// AccountKey names the account on disk, without giving it away.
func (c Config) AccountKey() string {
	sum := sha256.Sum256([]byte(strings.ToLower(c.BaseURL() + "\n" + c.Username)))
	return fmt.Sprintf("%x", sum[:8])
}

// Client is safe for concurrent use, and holds one session.
type Client struct {
	config Config
	http   *http.Client
	tokens *auth.Source
	// legacy marks a Control Room that has only the v1 login.
	legacy atomic.Bool
	// filtersByStartOnly marks one that refuses a filter on a run's other times.
	filtersByStartOnly atomic.Bool
	// access is from the last login.
	access atomic.Pointer[Access]
	// refused is used by login alone, which never runs twice at once.
	refused refusedLogin
}

// New makes no request; the first call logs in.
func New(config Config) (*Client, error) {
	client, err := httpclient.New(config.CAFile, config.Timeout)
	if err != nil {
		return nil, fmt.Errorf("A360_CA_FILE: %w", err)
	}
	c := &Client{config: config, http: client}
	c.tokens = auth.NewSource(auth.Issuer{Login: c.login, Refresh: c.refresh})
	return c, nil
}

// Config returns the client's settings.
func (c *Client) Config() Config { return c.config }

// request is one call. It is a GET unless post is set.
type request struct {
	post bool
	path string
	body any
	// permission is what to ask for after a 403.
	permission string
}

// read sends a request that is safe to repeat, and decodes the reply.
func (c *Client) read(ctx context.Context, r request, into any) error {
	reply, err := c.readBytes(ctx, r)
	if err != nil {
		return err
	}
	return decode(reply, into)
}

// readBytes waits outside the auth mutex, so that a back-off never holds up a refresh.
func (c *Client) readBytes(ctx context.Context, r request) (reply []byte, err error) {
	for attempt := 1; ; attempt++ {
		err = c.tokens.Do(ctx, func(token string) error {
			reply, err = c.send(ctx, r, token)
			return err
		})
		var failure *Error
		if !errors.As(err, &failure) || !failure.transient || !httpclient.Backoff(ctx, attempt, failure.retryAfter) {
			return reply, err
		}
	}
}

// write sends a request once, whatever comes of it.
func (c *Client) write(ctx context.Context, r request, into any) error {
	return c.tokens.Once(ctx, func(token string) error {
		reply, err := c.send(ctx, r, token)
		if err == nil {
			err = decode(reply, into)
		}
		if err != nil && statusOf(err)/100 != 4 {
			return fmt.Errorf("%w; %w", err, ErrUnconfirmed)
		}
		return err
	})
}

func (c *Client) send(ctx context.Context, r request, token string) ([]byte, error) {
	req, err := c.newRequest(ctx, r, token)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, connectionError(ctx, err)
	}
	defer resp.Body.Close()
	if resp.ContentLength > maxReply {
		return nil, errTooLarge
	}
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, connectionError(ctx, err)
	case len(reply) > maxReply:
		return nil, errTooLarge
	case resp.StatusCode/100 != 2 || isHTML(reply):
		return nil, replyError(resp, reply, r.permission, cmp.Or(c.config.APIKey, c.config.Password), token)
	}
	return reply, nil
}

func (c *Client) newRequest(ctx context.Context, r request, token string) (_ *http.Request, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	method := http.MethodGet
	if r.post {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, c.config.BaseURL()+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "a360-mcp")
	if r.post {
		req.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		req.Header.Set("X-Authorization", token)
	}
	return req, nil
}

// decode skips a field of an unexpected type, as releases differ; doctor reports those.
func decode(reply []byte, into any) error {
	err := json.Unmarshal(bytes.TrimPrefix(reply, []byte("\ufeff")), into)
	if mistyped := (*json.UnmarshalTypeError)(nil); err == nil || errors.As(err, &mistyped) && mistyped.Field != "" {
		return nil
	}
	return &Error{
		problem: "the Control Room's reply is truncated or not the JSON expected", detail: err.Error(),
		next: "try again, then run a360-mcp doctor",
	}
}

// segment makes an id one element of a path, whatever it holds.
func segment(id string) string {
	return cmp.Or(strings.ReplaceAll(url.PathEscape(id), "..", "%2E%2E"), "%20")
}
