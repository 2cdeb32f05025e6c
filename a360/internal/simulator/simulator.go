// Package simulator is a Control Room on loopback, for tests and the demo. It
// keeps the published rules and the known traps, and shares no type with the
// client, so that the two cannot agree on a mistake.
package simulator

import (
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The one account. It may log in with either secret.
const (
	Username = "demo"
	APIKey   = "simulated-api-key"
	Password = "simulated-password"
)

// Room is a running simulator. Its methods are safe to call while it serves.
type Room struct {
	URL    string
	server *http.Server

	mu       sync.Mutex
	requests []string
	// atOnce counts the requests under way.
	atOnce, mostAtOnce int
	intercept          func(http.ResponseWriter, *http.Request) bool
	session            session
	runs               table[Run]
	events             table[Event]
	lastEvent          int
	bots               table[Bot]
	queues             table[Queue]
	items              map[string]*table[WorkItem]
	schedules          table[Schedule]
	devices            table[Device]
	exports            map[string]*export
	// unlisted holds deployed runs that no list shows yet. It is nil unless listing lags.
	unlisted []Run
}

// Start serves an empty Control Room.
func Start() (*Room, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Room{
		URL:  "http://" + listener.Addr().String(),
		runs: runTable(), events: eventTable(), bots: botTable(), queues: queueTable(), items: map[string]*table[WorkItem]{},
		schedules: scheduleTable(), devices: deviceTable(), exports: map[string]*export{},
		session: session{permissions: []string{"myschedule", "everyoneschedule", "manageallschedules"}},
	}
	r.server = &http.Server{Handler: r.handler(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = r.server.Serve(listener) }() // ends with Close
	return r, nil
}

// Close stops serving, as if the Control Room went down.
func (r *Room) Close() error { return r.server.Close() }

// Intercept shows every request to f first, which returns true if it answered.
// Nil removes it.
func (r *Room) Intercept(f func(http.ResponseWriter, *http.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = f
}

// Requests counts the requests so far whose path ends in suffix.
func (r *Room) Requests(suffix string) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range r.requests {
		if strings.HasSuffix(path, suffix) {
			n++
		}
	}
	return n
}

// MostAtOnce is the most requests that were under way together.
func (r *Room) MostAtOnce() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mostAtOnce
}

// Expire deletes the runs and events from before a time, as retention does.
func (r *Room) Expire(before time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs.remove(func(run *Run) bool { return run.created().Before(before) })
	r.events.remove(func(e *Event) bool { return e.At.Before(before) })
}

type object = map[string]any

// failure is an error reply. An endpoint returns one, nil for no content, bytes
// for a file, or anything else for JSON.
type failure struct {
	status        int
	code, message string
}

func badRequest(message string) failure {
	return failure{http.StatusBadRequest, "json.deserialization.exception", message}
}

func (r *Room) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /v2/authentication", r.serve(r.login))
	mux.Handle("/", r.serve(func(*http.Request) any { return failure{http.StatusNotFound, "", "HTTP 404 Not Found"} }))
	for pattern, endpoint := range map[string]func(*http.Request) any{
		"POST /v2/authentication/token":                    r.refresh,
		"POST /v1/authentication/logout":                   r.logout,
		"POST /v3/activity/list":                           scoped(r, &r.runs, "everyoneschedule"),
		"GET /v3/activity/execution/{id}":                  r.execution,
		"POST /v3/activity/manage":                         r.manage,
		"POST /v4/automations/deploy":                      r.deploy,
		"POST /v1/audit/messages/list":                     r.events.list,
		"POST /v2/repository/file/list":                    r.bots.list,
		"GET /v2/repository/files/{id}/content":            r.content,
		"GET /v2/repository/files/{id}/dependencies":       r.dependencies,
		"POST /v2/repository/workspaces/public/files/list": r.publicFiles,
		"POST /v2/blm/export/version":                      r.exportVersion,
		"GET /v2/blm/status/{id}":                          r.exportStatus,
		"GET /v2/blm/download/{id}":                        r.download,
		"POST /v2/schedule/automations/list":               scoped(r, &r.schedules, "manageallschedules"),
		"POST /v2/devices/list":                            r.devices.list,
		"POST /v1/devices/runasusers/list":                 r.runAsUsers,
		"POST /v3/wlm/queues/list":                         r.queues.list,
		"POST /v3/wlm/queues/{id}/workitems/list":          r.workItems,
	} {
		mux.Handle(pattern, r.serve(r.authorized(endpoint)))
	}
	return mux
}

func (r *Room) serve(endpoint func(*http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, req.URL.Path)
		r.atOnce++
		r.mostAtOnce = max(r.mostAtOnce, r.atOnce)
		intercept := r.intercept
		r.mu.Unlock()
		// The count falls before the reply is written, as the client may then send its next request.
		if intercept != nil && intercept(w, req) {
			r.mu.Lock()
			r.atOnce--
			r.mu.Unlock()
			return
		}
		r.mu.Lock()
		reply := endpoint(req)
		r.atOnce--
		r.mu.Unlock()

		// A client that hung up is its own concern, so write errors are dropped.
		w.Header().Set("Content-Type", "application/json")
		switch reply := reply.(type) {
		case nil:
			w.WriteHeader(http.StatusNoContent)
		case []byte:
			w.Header().Set("Content-Type", "application/vnd.aa.taskbot")
			_, _ = w.Write(reply)
		case failure:
			w.WriteHeader(reply.status)
			_ = json.NewEncoder(w).Encode(object{"code": reply.code, "details": nil, "message": reply.message})
		default:
			_ = json.NewEncoder(w).Encode(reply)
		}
	}
}

// stamp writes a time as the Control Room does, with the epoch for none.
func stamp(t time.Time) string {
	if t.IsZero() {
		t = time.Unix(0, 0)
	}
	return t.UTC().Format(time.RFC3339Nano)
}
