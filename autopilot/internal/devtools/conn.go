// Package devtools is a connection to a browser over the DevTools protocol. It
// adds to rod's client the two orderings that acting without sleeps relies on:
// commands reach the browser in the order given, and a reply is seen only after
// the events that came before it have been handled.
package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// ErrClosed is wrapped by the errors of a connection that has ended.
var ErrClosed = errors.New("lost the browser")

// Conn is safe for concurrent use.
type Conn struct {
	client *cdp.Client
	// sending is locked by Send, and unlocked once the command is written.
	sending  sync.Mutex
	caughtUp chan struct{}
	life     context.Context
	end      context.CancelCauseFunc
}

// Connect starts reading from a transport. Handle gets each event in turn, and
// must not wait for a reply.
func Connect(transport cdp.WebSocketable, handle func(*cdp.Event)) *Conn {
	c := &Conn{caughtUp: make(chan struct{})}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.client = cdp.New().Start(wire{transport, c})
	go c.dispatch(handle)
	return c
}

func (c *Conn) dispatch(handle func(*cdp.Event)) {
	for {
		select {
		case event, open := <-c.client.Event():
			if !open {
				return
			}
			handle(event)
		case <-c.caughtUp:
		}
	}
}

// Life ends with the connection, and its cause says why.
func (c *Conn) Life() context.Context { return c.life }

// Pending is a command that has been sent.
type Pending struct {
	done  chan struct{}
	reply []byte
	err   error
}

// Send writes a command without waiting for its reply, which is abandoned when
// ctx ends. An empty session is the browser itself.
func (c *Conn) Send(ctx context.Context, session string, command proto.Request) *Pending {
	p := &Pending{done: make(chan struct{})}
	params, err := json.Marshal(command)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		p.err = err
		close(p.done)
		return p
	}
	c.sending.Lock()
	go func() {
		defer close(p.done)
		ctx, cancel := Until(ctx, c.life)
		defer cancel()
		p.reply, p.err = c.client.Call(ctx, session, command.ProtoReq(), json.RawMessage(params))
		if refusal := (*cdp.Error)(nil); errors.As(p.err, &refusal) {
			p.err = &Refusal{command.ProtoReq(), refusal.Message}
		} else if p.err != nil && ctx.Err() != nil {
			p.err = context.Cause(ctx)
		}
		select {
		case c.caughtUp <- struct{}{}:
		case <-c.life.Done():
		}
	}()
	return p
}

// Call sends a command and decodes its reply into result, unless that is nil. It
// tries again while a tab is between two processes, which no event announces.
func (c *Conn) Call(ctx context.Context, session string, command proto.Request, result any) error {
	for tries := 1; ; tries++ {
		err := c.Send(ctx, session, command).Wait(result)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || refusal.Message != cdp.ErrNotAttachedToActivePage.Message || tries == 100 {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// Wait decodes the reply into result, unless that is nil.
func (p *Pending) Wait(result any) error {
	reply, err := p.Raw()
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

// Done is closed once there is a reply or an error.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Raw waits for the reply and returns it undecoded.
func (p *Pending) Raw() ([]byte, error) {
	<-p.done
	return p.reply, p.err
}

// Refusal is the browser's error in reply to a command.
type Refusal struct{ Method, Message string }

func (r *Refusal) Error() string { return r.Method + ": " + r.Message }

// Refused reports whether the browser answered with an error, as opposed to not answering.
func Refused(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// Command is a request with parameters that are newer than rod's types.
type Command struct {
	Method string
	Params any
}

// ProtoReq implements [proto.Request].
func (c Command) ProtoReq() string { return c.Method }

// MarshalJSON implements [json.Marshaler].
func (c Command) MarshalJSON() ([]byte, error) { return json.Marshal(c.Params) }

// Until returns a context that also ends with other, and for the same cause.
func Until(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if other.Err() != nil {
		cancel(context.Cause(other))
	}
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() { stop(); cancel(nil) }
}

// wire tells the connection when a command is written and when the transport fails.
type wire struct {
	transport cdp.WebSocketable
	conn      *Conn
}

func (w wire) Send(message []byte) error {
	defer w.conn.sending.Unlock()
	return w.failed(w.transport.Send(message))
}

func (w wire) Read() ([]byte, error) {
	for {
		message, err := w.transport.Read()
		// rod's reader panics on anything else.
		if err != nil || len(message) > 0 && message[0] == '{' && json.Valid(message) {
			return message, w.failed(err)
		}
	}
}

func (w wire) failed(err error) error {
	if err == nil {
		return nil
	}
	w.conn.end(fmt.Errorf("%w: %w", ErrClosed, err))
	return context.Cause(w.conn.life)
}
