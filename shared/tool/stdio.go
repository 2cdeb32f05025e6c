package tool

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// maxInFlight is how many requests may be unanswered before input waits.
const maxInFlight = 1024

var errCancelledByClient = errors.New("the client cancelled the call")

// ServeStdio serves until in ends or ctx is cancelled, then waits for the calls
// in flight, which it cancels. A client that has stopped reading cannot hold it.
//
// It replaces mcp-go's stdio loop, which answers a cancelled call, reads a line
// of any length, loses the order of calls, and waits for ever on a full pipe.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	session := &stdioSession{
		server:        s,
		mcp:           s.build(),
		out:           newLineWriter(out, ctx.Done()),
		notifications: make(chan mcp.JSONRPCNotification, 100),
		slots:         make(chan struct{}, maxInFlight),
	}
	defer session.out.close()
	if err := session.mcp.RegisterSession(ctx, session); err != nil {
		return fmt.Errorf("serve stdio: %w", err)
	}
	ctx = session.mcp.WithContext(ctx, session)
	session.running.Go(func() { session.forwardNotifications(ctx) })

	err := session.serve(ctx, in)
	stop()
	session.running.Wait()
	return err
}

// stdioSession is the one client of a stdio server.
type stdioSession struct {
	server        *Server
	mcp           *server.MCPServer
	out           *lineWriter
	notifications chan mcp.JSONRPCNotification
	initialized   atomic.Bool

	slots   chan struct{}
	running sync.WaitGroup
	// cancels maps the id of each request in flight to its [context.CancelCauseFunc].
	cancels sync.Map
}

func (s *stdioSession) SessionID() string { return "stdio" }
func (s *stdioSession) Initialize()       { s.initialized.Store(true) }
func (s *stdioSession) Initialized() bool { return s.initialized.Load() }

func (s *stdioSession) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }

func (s *stdioSession) forwardNotifications(ctx context.Context) {
	for {
		select {
		case notification := <-s.notifications:
			s.send(notification)
		case <-ctx.Done():
			return
		}
	}
}

func (s *stdioSession) serve(ctx context.Context, in io.Reader) error {
	// A read cannot be interrupted, so it has a goroutine that may be left behind.
	lines := make(chan inputLine)
	go func() {
		reader := bufio.NewReaderSize(in, 64<<10)
		for {
			line := readLine(reader)
			select {
			case lines <- line:
			case <-ctx.Done():
				return
			}
			if line.err != nil {
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case line := <-lines:
			s.dispatch(ctx, line)
			if errors.Is(line.err, io.EOF) {
				return nil
			}
			if line.err != nil {
				return fmt.Errorf("serve stdio: %w", line.err)
			}
		}
	}
}

// envelope is what the transport needs to know of a message.
type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method string        `json:"method"`
	Params struct {
		Name      string        `json:"name"`
		RequestID mcp.RequestId `json:"requestId"`
	} `json:"params"`
}

func (s *stdioSession) dispatch(ctx context.Context, line inputLine) {
	if line.tooLong {
		reason := fmt.Sprintf("the message is too large: a line takes at most %d bytes, and a call's arguments %d", MaxMessage, MaxArguments)
		s.refuse(ctx, line.id, reason)
		return
	}
	if len(bytes.TrimSpace(line.text)) == 0 {
		return
	}
	var message envelope
	_ = json.Unmarshal(line.text, &message) // mcp-go words the answer to a malformed message

	switch {
	case message.Method == string(mcp.MethodNotificationCancelled):
		if cancel, ok := s.cancels.Load(message.Params.RequestID.String()); ok {
			cancel.(context.CancelCauseFunc)(errCancelledByClient)
		}
	case message.ID.IsNil():
		if response := s.handle(ctx, message.ID, line.text); response != nil {
			s.start(ctx, func() { s.send(response) })
		}
	default:
		s.startRequest(ctx, message, line.text)
	}
}

func (s *stdioSession) startRequest(ctx context.Context, message envelope, text []byte) {
	key := message.ID.String()
	requestCtx, cancel := context.WithCancelCause(ctx)
	if _, inUse := s.cancels.LoadOrStore(key, cancel); inUse {
		cancel(nil)
		s.refuse(ctx, message.ID, "this request id is already in use")
		return
	}
	requestCtx, leave := s.server.takePlace(requestCtx, message.Params.Name)
	s.start(ctx, func() {
		defer cancel(nil)
		response := s.handle(requestCtx, message.ID, text)
		leave()
		s.cancels.Delete(key)
		if response != nil && !errors.Is(context.Cause(requestCtx), errCancelledByClient) {
			s.send(response)
		}
	})
}

// start runs a job beside the reader, so that the end of input is seen even while output is stuck.
func (s *stdioSession) start(ctx context.Context, job func()) {
	select {
	case s.slots <- struct{}{}:
		s.running.Go(func() {
			job()
			<-s.slots
		})
	case <-ctx.Done():
	}
}

func (s *stdioSession) handle(ctx context.Context, id mcp.RequestId, text []byte) (response mcp.JSONRPCMessage) {
	defer func() {
		if fault := recover(); fault != nil {
			s.server.log().Error("a message caused a panic", "stack", string(debug.Stack()))
			response = mcp.NewJSONRPCError(id, mcp.INTERNAL_ERROR, "internal error; the server's log has the details", nil)
		}
	}()
	return s.mcp.HandleMessage(ctx, text)
}

func (s *stdioSession) refuse(ctx context.Context, id mcp.RequestId, reason string) {
	s.start(ctx, func() { s.send(mcp.NewJSONRPCError(id, mcp.INVALID_REQUEST, reason, nil)) })
}

func (s *stdioSession) send(message any) {
	text, err := json.Marshal(message)
	if err == nil {
		err = s.out.write(text)
	}
	if err != nil {
		s.server.log().Error("a message to the client was lost", "error", err)
	}
}
