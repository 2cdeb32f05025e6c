// Package apisim stands in for Blue Prism 7's REST API and its Authentication
// Server, in tests and the demo. It is no proof of what Blue Prism does.
//
// It is written from the vendor's description and shares no type with package
// restapi, so that the two cannot agree by sharing a mistake.
package apisim

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// ClientID is that of the one service account.
const ClientID = "demo-reader"

// Behaviour is how an installation differs from the ideal one, which is the zero value.
type Behaviour struct {
	IgnoreFilters, IgnoreSort bool
	// RepeatToken makes every page after the first lead to itself.
	RepeatToken bool
	// MaxPage cuts longer pages, if set.
	MaxPage int
	// Release is such as "7.0", or empty for the latest.
	Release string
	// Lacks are the permissions that the account does not have.
	Lacks []string
	// Intercept sees each request first, and reports whether it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Server is the two web sites, on loopback.
type Server struct {
	APIURL, AuthURL, ClientSecret string

	estate func() (*Estate, error)
	sites  []*http.Server

	mu        sync.Mutex
	behaviour Behaviour
	tokens    map[string]bool
	requests  []string
}

// Start serves an estate, which it loads once, on the first request that needs it.
func Start(load func() (*Estate, error)) (*Server, error) {
	// The secret has characters that a form must escape.
	s := &Server{ClientSecret: rand.Text() + "+/=", estate: sync.OnceValues(load), tokens: map[string]bool{}}
	authentication := http.NewServeMux()
	authentication.HandleFunc("POST /connect/token", s.issueToken)
	var authErr, apiErr error
	s.AuthURL, authErr = s.listen(authentication)
	s.APIURL, apiErr = s.listen(s.routes())
	if err := errors.Join(authErr, apiErr); err != nil {
		return nil, errors.Join(fmt.Errorf("start the API simulator: %w", err), s.Close())
	}
	return s, nil
}

func (s *Server) listen(handler http.Handler) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	site := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
		intercept := s.behaviour.Intercept
		s.mu.Unlock()
		if intercept == nil || !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	})}
	s.sites = append(s.sites, site)
	go func() { _ = site.Serve(listener) }()
	return "http://" + listener.Addr().String(), nil
}

// Close stops both sites.
func (s *Server) Close() error {
	var err error
	for _, site := range s.sites {
		err = errors.Join(err, site.Close())
	}
	return err
}

// Behave applies to all later requests.
func (s *Server) Behave(behaviour Behaviour) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.behaviour = behaviour
}

// ExpireTokens makes the API reject every token issued so far.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

// TakeRequests returns the requests since it was last called, as "GET /path?query".
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) issueToken(w http.ResponseWriter, r *http.Request) {
	type refusal struct {
		Error string `json:"error"`
	}
	switch {
	case r.PostFormValue("grant_type") != "client_credentials":
		reply(w, http.StatusBadRequest, refusal{Error: "unsupported_grant_type"})
	case r.PostFormValue("client_id") != ClientID || r.PostFormValue("client_secret") != s.ClientSecret:
		reply(w, http.StatusBadRequest, refusal{Error: "invalid_client"})
	case r.PostFormValue("scope") != "bp-api bpserver":
		reply(w, http.StatusBadRequest, refusal{Error: "invalid_scope"})
	default:
		token := "eyJhbGciOiJub25lIn0." + rand.Text() + "."
		s.mu.Lock()
		s.tokens[token] = true
		s.mu.Unlock()
		reply(w, http.StatusOK, struct {
			AccessToken string `json:"access_token"`
			ExpiresIn   int    `json:"expires_in"`
		}{AccessToken: token, ExpiresIn: 3600})
	}
}

// call is an authorised request.
type call struct {
	Behaviour
	estate  *Estate
	writer  http.ResponseWriter
	request *http.Request
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(path, since, permission string, serve func(call)) {
		mux.HandleFunc("GET /api/v7"+path, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
			valid := isBearer && s.tokens[token]
			behaviour := s.behaviour
			s.mu.Unlock()
			switch {
			case behaviour.Release != "" && behaviour.Release < since:
				reply(w, http.StatusNotFound, "No resource matches the request")
			case !valid:
				reply(w, http.StatusUnauthorized, "Authorization has been denied")
			case slices.Contains(behaviour.Lacks, permission):
				reply(w, http.StatusForbidden, "The user lacks a permission")
			default:
				estate, err := s.estate()
				if err != nil {
					reply(w, http.StatusNotImplemented, err.Error())
					return
				}
				serve(call{Behaviour: behaviour, estate: estate, writer: w, request: r})
			}
		})
	}
	const logs, queues = "Audit - Process Logs", "Read Access to Queue Management"
	route("/sessions", "7.0", "View Process Definition", call.sessions)
	route("/sessions/{session}", "7.0", "View Process Definition", withSession(call.session))
	route("/sessions/{session}/parameters", "7.1", "View Process Definition", withSession(call.startupParameters))
	route("/sessions/{session}/logs", "7.0", logs, withSession(call.log))
	route("/sessions/{session}/logs/{log}/parameters", "7.0", logs, withSession(call.stageParameters))
	route("/resources", "7.0", "View Resource", call.resources)
	route("/scheduleLogs", "7.1", "View Schedule", call.scheduleLogs)
	route("/workqueues", "7.0", queues, call.queues)
	route("/workqueues/{queue}/items", "7.0", queues, withQueue(call.items))
	route("/workqueues/{queue}/items/{item}", "7.0", queues, withQueue(call.item))
	route("/dashboards/currentLimitsAndUsage", "7.2", "View Dashboards", func(c call) { reply(c.writer, http.StatusOK, c.estate.Licence) })
	return mux
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
