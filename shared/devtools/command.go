package devtools

import (
	"context"
	"encoding/json"
	"errors"
)

// Request is a command whose JSON form is its parameters. Each command type of
// rod's proto package is one.
type Request interface {
	// ProtoReq returns the command's method, such as "Page.navigate".
	ProtoReq() string
}

// Command is a [Request] for a caller without rod's types, or with parameters
// that are newer than they are.
type Command struct {
	Method string
	Params any
}

// ProtoReq implements [Request].
func (c Command) ProtoReq() string { return c.Method }

// MarshalJSON implements [json.Marshaler].
func (c Command) MarshalJSON() ([]byte, error) { return json.Marshal(c.Params) }

// Pending is a command that has been queued or sent.
type Pending struct {
	method       string
	stopWatching func() bool
	done         chan struct{}
	reply        []byte
	err          error
}

func (p *Pending) finish(reply []byte, err error) {
	p.reply = reply
	p.err = err
	close(p.done)
}

// Done is closed once there is a reply or an error.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Raw waits for the reply and returns it undecoded.
func (p *Pending) Raw() ([]byte, error) {
	<-p.done
	return p.reply, p.err
}

// Wait decodes the reply into result, unless that is nil.
func (p *Pending) Wait(result any) error {
	reply, err := p.Raw()
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(reply, result)
}

// Refusal is the browser's error in reply to a command.
type Refusal struct{ Method, Message string }

func (r *Refusal) Error() string { return r.Method + ": " + r.Message }

// Refused reports whether the browser answered with an error, as opposed to not answering.
func Refused(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// Client addresses commands to one session under one context. It is what the Call
// methods of rod's proto types take, so that replies are typed:
//
//	reply, err := proto.PageNavigate{URL: address}.Call(conn.Client(ctx, session))
type Client struct {
	conn    *Conn
	ctx     context.Context
	session string
}

// Client returns a [Client] for a session. An empty session is the browser itself.
func (c *Conn) Client(ctx context.Context, session string) Client {
	return Client{conn: c, ctx: ctx, session: session}
}

// GetContext implements rod's proto.Contextable.
func (c Client) GetContext() context.Context { return c.ctx }

// Call implements rod's proto.Client. It uses the client's own session.
func (c Client) Call(ctx context.Context, _, method string, params any) ([]byte, error) {
	return c.conn.call(ctx, c.session, Command{Method: method, Params: params})
}
