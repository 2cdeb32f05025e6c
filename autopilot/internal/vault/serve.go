package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// bw serve answers a write or a sync about a tenth of a second before its own
// reads see the result. A list in that window may come back empty, or cache the
// old items until they next change.
const (
	settlePause = 250 * time.Millisecond
	settlePoll  = 25 * time.Millisecond
	// settleLimit bounds the wait for a written item to show.
	settleLimit = 5 * time.Second
	// emptyRetries is how often an empty list is doubted.
	emptyRetries = 3
)

const (
	statusUnlocked  = "unlocked"
	statusLoggedOut = "unauthenticated"
)

// Account is what bw says of itself.
type Account struct {
	Status   string    `json:"status"`
	Email    string    `json:"userEmail"`
	LastSync time.Time `json:"lastSync"`
}

// serveClient is the transport over a daemon's HTTP interface.
type serveClient struct {
	http    *http.Client
	base    string
	timeout time.Duration
}

func (v *Vault) client(at address) *serveClient {
	// On a socket, bw still wants its default port in the Host header.
	network, target, host := "unix", at.Socket, "localhost:8087"
	if at.Socket == "" {
		host = "127.0.0.1:" + strconv.Itoa(at.Port)
		network, target = "tcp", host
	}
	direct := &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, target)
		},
	}
	return &serveClient{&http.Client{Transport: direct}, "http://" + host, v.config.Timeout}
}

func (*serveClient) name() string { return Serve }

func (c *serveClient) probe(ctx context.Context) (Account, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var data struct {
		Template Account `json:"template"`
	}
	err := c.request(ctx, http.MethodGet, "/status", nil, &data)
	return data.Template, err
}

func (c *serveClient) unlock(ctx context.Context, masterPassword string) error {
	body, err := json.Marshal(map[string]string{"password": masterPassword})
	if err != nil {
		return err
	}
	// The answer holds the session key, which is left undecoded.
	return c.request(ctx, http.MethodPost, "/unlock", body, nil)
}

func (c *serveClient) lock(ctx context.Context) error {
	return c.request(ctx, http.MethodPost, "/lock", nil, nil)
}

func (c *serveClient) sync(ctx context.Context, force bool) error {
	// Offline, a forced sync crashes the daemon, and a plain one only fails.
	err := c.request(ctx, http.MethodPost, "/sync", nil, nil)
	if err == nil && force {
		err = c.request(ctx, http.MethodPost, "/sync?force=true", nil, nil)
	}
	time.Sleep(settlePause)
	return err
}

func (c *serveClient) list(ctx context.Context) ([]json.RawMessage, error) {
	for retries := 0; ; retries++ {
		var list struct {
			Data []json.RawMessage `json:"data"`
		}
		err := c.request(ctx, http.MethodGet, "/list/object/items", nil, &list)
		if err != nil || len(list.Data) > 0 || retries == emptyRetries {
			return list.Data, err
		}
		time.Sleep(settlePause)
	}
}

// A revision is the part of an item that tells whether a write has settled.
type revision struct {
	ID      string    `json:"id"`
	Revised time.Time `json:"revisionDate"`
	Deleted time.Time `json:"deletedDate"`
}

func (c *serveClient) save(ctx context.Context, id string, item []byte) (json.RawMessage, error) {
	method, path := http.MethodPost, "/object/item"
	if id != "" {
		method, path = http.MethodPut, itemPath(id)
	}
	var stored json.RawMessage
	if err := c.request(ctx, method, path, item, &stored); err != nil {
		return nil, err
	}
	var written revision
	if err := json.Unmarshal(stored, &written); err != nil {
		return nil, err
	}
	c.await(ctx, written.ID, func(seen revision) bool { return !seen.Revised.Before(written.Revised) })
	return stored, nil
}

func (c *serveClient) trash(ctx context.Context, id string) error {
	if err := c.request(ctx, http.MethodDelete, itemPath(id), nil, nil); err != nil {
		return err
	}
	c.await(ctx, id, func(seen revision) bool { return !seen.Deleted.IsZero() })
	return nil
}

// await polls an item, which unlike a list caches nothing, until a write shows.
// The write has succeeded either way.
func (c *serveClient) await(ctx context.Context, id string, shows func(revision) bool) {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	for ctx.Err() == nil {
		var seen revision
		if err := c.request(ctx, http.MethodGet, itemPath(id), nil, &seen); err == nil && shows(seen) {
			return
		}
		time.Sleep(settlePoll)
	}
}

func itemPath(id string) string { return "/object/item/" + url.PathEscape(id) }

// An envelope is bw serve's wrapping of every answer.
type envelope struct {
	Success bool            `json:"success"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data"`
}

func (c *serveClient) request(ctx context.Context, method, path string, body []byte, result any) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	var text []byte
	resp, err := c.http.Do(req)
	if err == nil {
		defer resp.Body.Close()
		text, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return noAnswer(ctx)
	case err != nil:
		return errGone
	case resp.StatusCode == http.StatusInternalServerError:
		// This is how a daemon answers once it has been logged out.
		return fmt.Errorf("%s: %w", resp.Status, errGone)
	}
	var answer envelope
	if json.Unmarshal(text, &answer) != nil || !answer.Success {
		return failure(answer.Message, fmt.Errorf("answered %s", resp.Status))
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Data, result)
}
