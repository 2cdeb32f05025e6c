// Package testsite serves pages on loopback to a browser under test, and keeps
// what the browser sent.
package testsite

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Site is one server with two addresses, which a browser takes for different sites.
type Site struct {
	// URL is on 127.0.0.1, and Other on localhost.
	URL, Other string

	mu       sync.Mutex
	routes   map[string]http.HandlerFunc
	requests map[string][]*http.Request
	closed   chan struct{}
}

// New serves until the test ends. /hang never answers, /endless never ends its
// body, and /echo shows the cookies that it was sent.
func New(t testing.TB) *Site {
	s := &Site{routes: map[string]http.HandlerFunc{}, requests: map[string][]*http.Request{}, closed: make(chan struct{})}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		close(s.closed)
		server.CloseClientConnections()
		server.Close()
	})
	s.URL, s.Other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	s.Handle("/hang", func(_ http.ResponseWriter, r *http.Request) { s.hold(r) })
	s.Handle("/endless", func(w http.ResponseWriter, r *http.Request) {
		write(w, "<p>The first part</p>"+strings.Repeat(" ", 2048))
		_ = http.NewResponseController(w).Flush() // fails only if the browser has left
		s.hold(r)
	})
	s.Handle("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprintf(w, "cookies: [%s]", r.Header.Get("Cookie"))
	})
	return s
}

func (s *Site) hold(r *http.Request) {
	select {
	case <-r.Context().Done():
	case <-s.closed:
	}
}

func write(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, "<!doctype html>"+body) // fails only if the browser has left
}

// Handle serves a path, and returns its address.
func (s *Site) Handle(path string, handler http.HandlerFunc) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[path] = handler
	return s.URL + path
}

// Page serves HTML at a path, and returns its address. {other} stands for [Site.Other].
func (s *Site) Page(path, html string) string {
	return s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { write(w, strings.ReplaceAll(html, "{other}", s.Other)) })
}

// Requests lists those made for a path, with their forms parsed.
func (s *Site) Requests(path string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[path]
}

// ServeHTTP implements [http.Handler].
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // a test of the form finds it empty
	s.mu.Lock()
	s.requests[r.URL.Path] = append(s.requests[r.URL.Path], r)
	handler := s.routes[r.URL.Path]
	s.mu.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// Table is a page with a table of orders, each row with a link and a button.
func Table(rows int) string {
	var html strings.Builder
	html.WriteString("<title>Orders</title><h1>Orders</h1><table><tr><th>Order<th>Customer<th>Total<th>Action")
	for i := range rows {
		fmt.Fprintf(&html, `<tr><td><a href="/orders/%d">Order %[1]d</a><td>Customer %d<td>%d.50<td><button onclick="document.title='Edit %[1]d'">Edit</button>`, i, i%97, i*7%1000)
	}
	return html.String() + "</table>"
}
