// Package devtools is a connection to a browser over the DevTools protocol.
//
// It keeps the two orderings that acting without sleeps relies on: commands reach
// the browser in the order given, and a reply is seen only after the events that
// came before it have been handled. No caller waits past its context, even for a
// browser that has stopped reading.
//
// Commands are the types of rod's proto package, taken through [Request]. Import
// only that package: rod's root package links an executable that virus scanners flag.
package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrClosed is wrapped by the errors of a connection that has ended.
var ErrClosed = errors.New("lost the browser")

// Transport carries whole protocol messages. Either method may block until the
// transport's owner closes it, which is also what ends the connection.
type Transport interface {
	Send(message []byte) error
	Read() ([]byte, error)
}

// Event is a message that the browser sent unasked.
type Event struct {
	// SessionID is empty for an event of the browser itself.
	SessionID string
	Method    string
	Params    json.RawMessage
}

// Conn is safe for concurrent use.
type Conn struct {
	transport Transport
	life      context.Context
	end       context.CancelCauseFunc
	// queued wakes the writer.
	queued chan struct{}

	mu      sync.Mutex
	lastID  int
	unsent  []outgoing
	waiting map[int]*Pending
}

// outgoing is a command that the writer has yet to write.
type outgoing struct {
	ID        int             `json:"id"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params,omitempty"`

	// deadline is zero if there is none.
	deadline time.Time
}

// incoming is a reply if it has an ID, and otherwise an event.
type incoming struct {
	Event
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }
}

// Connect starts using a transport. Handle, unless it is nil, gets each event in
// turn. It may call [Conn.Send], but must not wait for a reply.
func Connect(transport Transport, handle func(*Event)) *Conn {
	c := &Conn{transport: transport, queued: make(chan struct{}, 1), waiting: map[int]*Pending{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	go c.read(handle)
	go c.write()
	return c
}

// Life ends with the connection, and its cause says why.
func (c *Conn) Life() context.Context { return c.life }

// Send queues a command and returns at once. The reply is abandoned when ctx ends,
// and a command that is still queued at ctx's deadline is never written. An empty
// session is the browser itself.
func (c *Conn) Send(ctx context.Context, session string, command Request) *Pending {
	p := &Pending{method: command.ProtoReq(), done: make(chan struct{})}
	params, err := json.Marshal(command)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		p.finish(nil, err)
		return p
	}
	if string(params) == "null" {
		params = nil
	}
	deadline, _ := ctx.Deadline()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		p.finish(nil, context.Cause(c.life))
		return p
	}
	c.lastID++
	id := c.lastID
	c.waiting[id] = p
	c.unsent = append(c.unsent, outgoing{ID: id, SessionID: session, Method: p.method, Params: params, deadline: deadline})
	p.stopWatching = context.AfterFunc(ctx, func() {
		if abandoned := c.take(id); abandoned != nil {
			abandoned.finish(nil, context.Cause(ctx))
		}
	})
	select {
	case c.queued <- struct{}{}:
	default:
	}
	return p
}

// Call sends a command and decodes its reply into result, unless that is nil. It
// tries again while a tab is between two processes, which no event announces.
func (c *Conn) Call(ctx context.Context, session string, command Request, result any) error {
	reply, err := c.call(ctx, session, command)
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

func (c *Conn) call(ctx context.Context, session string, command Request) ([]byte, error) {
	const (
		betweenProcesses = "Not attached to an active page"
		maxTries         = 100
	)
	for tries := 1; ; tries++ {
		reply, err := c.Send(ctx, session, command).Raw()
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || refusal.Message != betweenProcesses || tries == maxTries {
			return reply, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// take removes a command from those that await a reply. Whoever gets it, finishes it.
func (c *Conn) take(id int) *Pending {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.waiting[id]
	delete(c.waiting, id)
	return p
}

// write is the only goroutine that a browser can block by not reading.
func (c *Conn) write() {
	for {
		select {
		case <-c.queued:
		case <-c.life.Done():
			return
		}
		c.mu.Lock()
		batch := c.unsent
		c.unsent = nil
		c.mu.Unlock()
		for _, command := range batch {
			if !command.deadline.IsZero() && time.Until(command.deadline) <= 0 {
				continue
			}
			message, err := json.Marshal(command)
			if err == nil {
				err = c.transport.Send(message)
			}
			if err != nil {
				c.fail(err)
				return
			}
		}
	}
}

func (c *Conn) read(handle func(*Event)) {
	for {
		data, err := c.transport.Read()
		if err != nil {
			c.fail(err)
			return
		}
		var message incoming
		if json.Unmarshal(data, &message) != nil {
			continue // a proxy's keep-alive, for example
		}
		switch {
		case message.ID != 0:
			c.deliver(&message)
		case message.Method != "" && handle != nil:
			handle(&message.Event)
		}
	}
}

func (c *Conn) deliver(reply *incoming) {
	p := c.take(reply.ID)
	switch {
	case p == nil: // abandoned
	case reply.Error != nil:
		p.stopWatching()
		p.finish(nil, &Refusal{Method: p.method, Message: reply.Error.Message})
	default:
		p.stopWatching()
		p.finish(reply.Result, nil)
	}
}

// fail ends the connection and every command that awaits a reply.
func (c *Conn) fail(err error) {
	c.end(fmt.Errorf("%w: %w", ErrClosed, err))
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.waiting {
		p.stopWatching()
		p.finish(nil, context.Cause(c.life))
	}
	clear(c.waiting)
	c.unsent = nil
}

// Until returns a context that also ends with other, and for the same cause.
func Until(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if other.Err() != nil {
		cancel(context.Cause(other))
	}
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
