// Package remote reaches a browser that runs elsewhere, over a WebSocket.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
)

const maxMessage = 256 << 20

// Socket is a DevTools transport. It does not use rod's websocket, which
// reads neither pings nor fragments, which the proxies before a pool send.
type Socket struct{ conn *websocket.Conn }

// Dial connects to a ws(s) address, or to the one that an http(s) address gives
// at /json/version. Its errors leave out the address, which may hold a token.
func Dial(ctx context.Context, address string) (*Socket, error) {
	endpoint, err := url.Parse(address)
	if err == nil && (endpoint.Scheme == "http" || endpoint.Scheme == "https") {
		endpoint, err = discover(ctx, endpoint)
	}
	if err != nil {
		return nil, withoutAddress(err)
	}
	conn, _, err := websocket.Dial(ctx, endpoint.String(), nil) //nolint:bodyclose // the connection owns the body
	if err != nil {
		return nil, withoutAddress(err)
	}
	conn.SetReadLimit(maxMessage)
	return &Socket{conn}, nil
}

func discover(ctx context.Context, base *url.URL) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("json", "version").String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return nil, fmt.Errorf("/json/version answered %s and named no webSocketDebuggerUrl", response.Status)
	}
	named, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil {
		return nil, err
	}
	// A browser behind a proxy names its own host, so only the path is of use.
	endpoint := *base
	endpoint.Path = named.Path
	if endpoint.RawQuery == "" {
		endpoint.RawQuery = named.RawQuery
	}
	return &endpoint, nil
}

func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// Send writes one protocol message.
func (s *Socket) Send(message []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, message)
}

// Read returns the next protocol message.
func (s *Socket) Read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

// Close drops the connection.
func (s *Socket) Close() error {
	_ = s.conn.CloseNow() // fails only when already closed
	return nil
}
