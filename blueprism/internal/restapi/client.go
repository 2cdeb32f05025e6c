package restapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/auth"
	"example.com/rpa-mcp.git/shared/httpclient"
	"example.com/rpa-mcp.git/shared/mask"
)

const maxReply = 64 << 20

// Client is safe for concurrent use. Its callers share one token.
type Client struct {
	settings Settings
	http     *http.Client
	tokens   *auth.Source
	secrets  *mask.Masker
}

// New makes no request; the first call fetches a token.
func New(settings Settings) (*Client, error) {
	client, err := httpclient.New(settings.CAFile, settings.Timeout)
	if err != nil {
		return nil, fmt.Errorf("BP_CA_FILE: %w", err)
	}
	c := &Client{settings: settings, http: client, secrets: mask.New(secret.Hidden)}
	c.secrets.Add(settings.ClientSecret)
	c.tokens = auth.NewSource(auth.Issuer{Login: c.login})
	return c, nil
}

// Mask hides the client secret in a text.
func (c *Client) Mask(text string) string { return c.secrets.Mask(text) }

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) login(ctx context.Context) (auth.Token, error) {
	form := url.Values{
		"grant_type":    {"client_credentials"},
		"client_id":     {c.settings.ClientID},
		"client_secret": {c.settings.ClientSecret},
		"scope":         {"bp-api bpserver"},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, withPath(c.settings.AuthURL, tokenPath), strings.NewReader(form.Encode()))
	if err != nil {
		return auth.Token{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r, err := c.send(request, authServer)
	if err != nil {
		return auth.Token{}, err
	}
	var issued struct {
		AccessToken string      `json:"access_token"`
		ExpiresIn   json.Number `json:"expires_in"`
	}
	if r.status != http.StatusOK || json.Unmarshal(r.body, &issued) != nil || issued.AccessToken == "" {
		return auth.Token{}, c.loginError(r)
	}
	// A token with no readable life is used until it is rejected.
	seconds, _ := issued.ExpiresIn.Float64()
	return auth.Token{Value: issued.AccessToken, Life: time.Duration(seconds * float64(time.Second))}, nil
}

// get decodes the reply to one GET. It backs off outside the token's lock, so
// that a busy API never holds up a renewal.
func (c *Client) get(ctx context.Context, from endpoint, query url.Values, into any) error {
	if err := c.settings.Missing(); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := c.tokens.Do(ctx, func(token string) error { return c.getOnce(ctx, from, query, token, into) })
		failure, explained := errors.AsType[*Error](err)
		if !explained || !failure.transient || !httpclient.Backoff(ctx, attempt, failure.retryAfter) {
			return err
		}
	}
}

func (c *Client) getOnce(ctx context.Context, from endpoint, query url.Values, token string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, withPath(c.settings.URL, apiRoot)+from.path, nil)
	if err != nil {
		return err
	}
	request.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	request.Header.Set("Authorization", "Bearer "+token)
	r, err := c.send(request, apiServer)
	if err != nil {
		return err
	}
	if r.status != http.StatusOK || isHTML(r.body) {
		return c.replyError(from, r, token)
	}
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return shapeError(from, err)
	}
	return nil
}

// answer is a response that has been read whole.
type answer struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) send(request *http.Request, to server) (answer, error) {
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "blueprism-mcp")
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, c.connectionError(request.Context(), to, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return answer{}, c.connectionError(request.Context(), to, err)
	}
	if len(body) > maxReply {
		return answer{}, &Error{Problem: fmt.Sprintf("%s sent a reply over the limit of %d MiB", to.name, maxReply>>20), Fix: "check " + to.setting}
	}
	return answer{status: response.StatusCode, header: response.Header, body: bytes.TrimPrefix(body, []byte("\uFEFF"))}, nil
}
