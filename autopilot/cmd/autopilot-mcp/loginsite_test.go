package main

import (
	"html/template"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// loginSite serves the pages of testdata/logins.html, and keeps what they post.
type loginSite struct {
	// own is the site's address. Other is the same server under another site's name.
	own, other string

	mu     sync.Mutex
	posted url.Values
}

func newLoginSite(t *testing.T) *loginSite {
	site := &loginSite{posted: url.Values{}}
	pages := template.Must(template.ParseFiles("testdata/logins.html"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		if pages.Lookup(name) == nil || r.ParseForm() != nil {
			http.NotFound(w, r)
			return
		}
		site.mu.Lock()
		for field, values := range r.PostForm {
			if values[0] != "" {
				site.posted.Add(field, values[0])
			}
		}
		site.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = pages.ExecuteTemplate(w, name, r.URL.Query()) // fails when the browser has left
	}))
	t.Cleanup(server.Close)
	site.own, site.other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return site
}

// takePosted returns the fields posted since it was last called.
func (s *loginSite) takePosted() url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	posted := s.posted
	s.posted = url.Values{}
	return posted
}
