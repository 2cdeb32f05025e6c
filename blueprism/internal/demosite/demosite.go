// Package demosite serves a small service desk to automate. Like real
// applications, it changes its ids and field order on every load and answers
// late. It counts submissions, as evidence that does not come from the robot.
package demosite

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// DefaultAddress is where the examples expect the site.
	DefaultAddress = "127.0.0.1:8931"
	// Username and Password are the one account of the sign-in page.
	Username, Password = "demo", "demo-password"

	answerDelay = 300 * time.Millisecond
	maxForm     = 1 << 20
)

//go:embed pages.html
var pagesSource string

// Site is a running demo site.
type Site struct {
	// URL has no trailing slash.
	URL string

	server *http.Server
	pages  *template.Template

	mu          sync.Mutex
	submissions map[string]int
}

// Records counts the submissions received, whatever their answer: requests by
// case reference and contacts by email.
type Records struct {
	Total       int            `json:"total"`
	Submissions map[string]int `json:"submissions"`
}

// Start serves the site on a TCP address, such as "127.0.0.1:0".
func Start(address string) (*Site, error) {
	pages, err := template.New("").Parse(pagesSource)
	if err != nil {
		return nil, fmt.Errorf("start the demo site: %w", err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("start the demo site: %w", err)
	}
	s := &Site{URL: "http://" + listener.Addr().String(), pages: pages, submissions: map[string]int{}}
	s.server = &http.Server{Handler: http.MaxBytesHandler(s.routes(), maxForm), ReadHeaderTimeout: time.Minute}
	go s.server.Serve(listener) //nolint:errcheck // it returns only when Close is called
	return s, nil
}

// Close stops the site.
func (s *Site) Close() error { return s.server.Close() }

// Records returns what has been submitted so far.
func (s *Site) Records() Records {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := Records{Submissions: maps.Clone(s.submissions)}
	for _, count := range s.submissions {
		records.Total += count
	}
	return records
}

func (s *Site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page("home", "Demo service desk", nil))
	mux.HandleFunc("GET /orders", s.page("orders", "Orders", nil))
	mux.HandleFunc("GET /contacts", s.page("desk", "New contact", contactFields()))
	mux.HandleFunc("GET /requests", s.page("desk", "Service request", requestFields()))
	mux.HandleFunc("GET /login", s.page("login", "Sign in", loginFields()))
	mux.HandleFunc("POST /contacts", s.saveContact)
	mux.HandleFunc("POST /requests", s.saveRequest)
	mux.HandleFunc("POST /login", s.signIn)
	mux.HandleFunc("GET /records", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.Records()) // the client has gone
	})
	return mux
}

type field struct {
	ID, Label, Type, Value string
	Options                []string
}

type view struct {
	Title         string
	Fields, Saved []field
	Status, Alert string
}

func contactFields() []field {
	var fields []field
	for _, label := range []string{"First Name", "Last Name", "Company", "Role", "Address", "Email", "Phone"} {
		fields = append(fields, field{Label: label, Type: "text"})
	}
	return fields
}

func requestFields() []field {
	return []field{
		{Label: "Case Reference", Type: "text"},
		{Label: "Summary", Type: "text"},
		{Label: "Amount", Type: "text"},
		{Label: "Priority", Options: []string{"Low", "Normal", "High"}},
		{Label: "Urgent", Type: "checkbox"},
	}
}

func loginFields() []field {
	return []field{{Label: "Username", Type: "text"}, {Label: "Password", Type: "password"}}
}

func shuffled(fields []field) []field {
	fields = slices.Clone(fields)
	mathrand.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	for i := range fields {
		fields[i].ID = "f" + rand.Text()[:8]
	}
	return fields
}

func (s *Site) page(name, title string, fields []field) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		s.render(w, name, view{Title: title, Fields: fields})
	}
}

func (s *Site) render(w http.ResponseWriter, name string, v view) {
	v.Fields = shuffled(v.Fields)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_ = s.pages.ExecuteTemplate(w, name, v) // the client has gone
}

// record counts a submission, then keeps its sender waiting.
func (s *Site) record(key string) {
	s.mu.Lock()
	s.submissions[key]++
	s.mu.Unlock()
	time.Sleep(answerDelay)
}

func (s *Site) saveContact(w http.ResponseWriter, r *http.Request) {
	s.record(r.PostFormValue("Email"))
	saved := contactFields()
	for i := range saved {
		if saved[i].Value = r.PostFormValue(saved[i].Label); saved[i].Value == "" {
			s.render(w, "form", view{Fields: contactFields(), Alert: saved[i].Label + " is required"})
			return
		}
	}
	s.render(w, "form", view{Fields: contactFields(), Saved: saved, Status: "Saved contact " + r.PostFormValue("round")})
}

func (s *Site) saveRequest(w http.ResponseWriter, r *http.Request) {
	key := r.PostFormValue("Case Reference")
	s.record(key)
	answer := view{Fields: requestFields()}
	switch lower := strings.ToLower(key); {
	case strings.Contains(lower, "lost"):
		// A browser repeats a request whose connection drops before any reply,
		// so a lost acknowledgement is a 200 that stops short.
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, "<form>")
		return
	case key == "" || strings.Contains(lower, "reject"):
		answer.Alert = "Rejected " + key + ": the account is closed"
	default:
		answer.Status = "Accepted " + key
	}
	s.render(w, "form", answer)
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("Username") != Username || r.PostFormValue("Password") != Password {
		s.render(w, "login", view{Title: "Sign in", Fields: loginFields(), Alert: "Wrong username or password"})
		return
	}
	s.render(w, "home", view{Title: "Demo service desk", Status: "Signed in as " + Username})
}
