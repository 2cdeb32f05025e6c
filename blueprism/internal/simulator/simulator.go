// Package simulator stands in for a Blue Prism installation, in tests and the
// demo: an AutomateC and a listener that run imported XML with the rehearsal
// engine. It is no proof of what Blue Prism does.
//
// It spells out its own messages and shares no type with package bridge, so that
// the two cannot agree by sharing a mistake.
package simulator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// Options describe the installation.
type Options struct {
	User, Password, Resource string
	// PublishLimit is the licence's number of published processes, or 0 for any.
	PublishLimit int
	// ErrorsExitZero makes AutomateC exit 0 even when it refuses.
	ErrorsExitZero bool
	// ChromePath is the value of CHROME_PATH. The robot reaches only loopback.
	ChromePath string
}

// Installation is a database, a runtime and its listener, all in memory.
type Installation struct {
	options  Options
	listener net.Listener
	// control is where the AutomateC processes send their command lines.
	control    *http.Server
	controlURL string
	ctx        context.Context
	cancel     context.CancelFunc
	running    sync.WaitGroup
	queues     rehearsal.Queues

	mu          sync.Mutex
	definitions []*model.Definition
	published   map[*model.Definition]bool
	queueNames  []string
	sessions    []*session
	connections map[net.Conn]bool
	calls       []Call
	interceptor Interceptor
	// held, if set, keeps new sessions from running until it is closed.
	held chan struct{}
}

type session struct {
	id, process string
	// status is in the words of /status.
	status  string
	failure string
	rows    []sessionlog.Row
	outputs rehearsal.Values
	// forgotten says that the listener has restarted since.
	forgotten bool
}

// Start runs an installation on free loopback ports.
func Start(options Options) (*Installation, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the simulator: %w", err)
	}
	control, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the simulator: %w", err), listener.Close())
	}
	in := &Installation{options: options, listener: listener, published: map[*model.Definition]bool{}, connections: map[net.Conn]bool{}}
	in.ctx, in.cancel = context.WithCancel(context.Background())
	// Commands read and write files, so only a holder of the address may send one.
	path, mux := "/"+rand.Text(), http.NewServeMux()
	mux.HandleFunc("POST "+path, in.serveCommand)
	in.controlURL = "http://" + control.Addr().String() + path
	in.control = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	in.running.Go(func() { _ = in.control.Serve(control) })
	in.running.Go(in.accept)
	return in, nil
}

// Close ends the sessions and any AutomateC that hangs.
func (in *Installation) Close() error {
	in.cancel()
	err := errors.Join(in.listener.Close(), in.control.Close())
	in.RestartListener()
	in.running.Wait()
	return err
}

// Port is the listener's.
func (in *Installation) Port() int { return in.listener.Addr().(*net.TCPAddr).Port }

// Env is the variable that makes a program which calls [AutomateC] act as this
// installation's.
func (in *Installation) Env() string { return addressVariable + "=" + in.controlURL }

// Hold keeps the sessions that start from now on running, until release is called.
func (in *Installation) Hold() (release func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	held := make(chan struct{})
	in.held = held
	return sync.OnceFunc(func() { close(held) })
}

// launch needs the lock.
func (in *Installation) launch(process string, inputs rehearsal.Values) *session {
	s := &session{id: uuid.NewString(), process: process, status: "Running"}
	in.sessions = append(in.sessions, s)
	held := in.held
	script := rehearsal.Session{
		ID: s.id, Definitions: slices.Clone(in.definitions), Process: process, Inputs: inputs,
		Objects: map[string]rehearsal.Object{catalog.WorkQueues: in.queues.Call},
		Browser: browser.Options{Path: in.options.ChromePath, LoopbackOnly: true},
		StopRequested: func() bool {
			in.mu.Lock()
			defer in.mu.Unlock()
			return s.status == "StopRequested"
		},
		Log: func(row sessionlog.Row) {
			in.mu.Lock()
			defer in.mu.Unlock()
			s.rows = append(s.rows, row)
		},
	}
	in.running.Go(func() {
		if held != nil {
			select {
			case <-held:
			case <-in.ctx.Done():
			}
		}
		result, err := rehearsal.Run(in.ctx, script)
		in.mu.Lock()
		defer in.mu.Unlock()
		s.finish(result, err)
	})
	return s
}

func (s *session) finish(result *rehearsal.Result, err error) {
	switch {
	case err != nil:
		s.status, s.failure = "Failed", "Internal : "+err.Error()
	case result.Status == rehearsal.Completed:
		s.status, s.outputs = "Completed", result.Outputs
	case result.Status == rehearsal.Stopped:
		s.status = "Stopped"
	default:
		s.status, s.failure = "Failed", result.Failure.Type+" : "+result.Failure.Detail
	}
}

func (s *session) active() bool { return s.status == "Running" || s.status == "StopRequested" }

func (in *Installation) session(id string) *session {
	for _, s := range in.sessions {
		if strings.EqualFold(s.id, id) {
			return s
		}
	}
	return nil
}

func (in *Installation) definition(name string) *model.Definition {
	for _, d := range in.definitions {
		if strings.EqualFold(d.Name, name) {
			return d
		}
	}
	return nil
}
