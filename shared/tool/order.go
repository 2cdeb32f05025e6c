package tool

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// InOrder gives each call of the tool a place in the order in which the server
// received it. The handler calls [AwaitTurn] as soon as it knows what the call
// works on: until then, or until it ends, it holds up every later call in order.
func (t Tool) InOrder() Tool {
	t.inOrder = true
	return t
}

// AwaitTurn waits for the earlier calls that work on the same subject, such as a
// browser profile, to end. It does nothing outside a tool declared [Tool.InOrder],
// or the second time in one call.
func AwaitTurn(ctx context.Context, subject string) error {
	own, ok := ctx.Value(placeKey{}).(*place)
	if !ok {
		return nil
	}
	first := false
	own.decide.Do(func() {
		first = true
		own.subject = subject
		close(own.decided)
	})
	if !first {
		return nil
	}
	for _, other := range own.queue.before(own) {
		if err := other.yield(ctx, subject); err != nil {
			return fmt.Errorf("nothing was done, as an earlier call on %s had not ended: %w", subject, err)
		}
	}
	return nil
}

type placeKey struct{}

// queue holds the calls in flight, oldest first.
type queue struct {
	mu     sync.Mutex
	places []*place
}

type place struct {
	queue *queue
	// subject may be read once decided is closed.
	subject        string
	decide         sync.Once
	decided, ended chan struct{}
}

// takePlace puts a call of the named tool at the end of the queue, unless the
// tool is not in order or the transport has done so already.
func (s *Server) takePlace(ctx context.Context, name string) (_ context.Context, leave func()) {
	inOrder := slices.ContainsFunc(s.Tools, func(t Tool) bool { return t.inOrder && t.Name == name })
	if held, ok := ctx.Value(placeKey{}).(*place); !inOrder || ok && held.queue == s.queue {
		return ctx, func() {}
	}
	q := s.queue
	own := &place{queue: q, decided: make(chan struct{}), ended: make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.places = append(q.places, own)
	return context.WithValue(ctx, placeKey{}, own), func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.places = slices.DeleteFunc(q.places, func(p *place) bool { return p == own })
		close(own.ended)
	}
}

func (q *queue) before(own *place) []*place {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.places[:max(0, slices.Index(q.places, own))])
}

// yield returns once this call has ended, or has named another subject.
func (p *place) yield(ctx context.Context, subject string) error {
	select {
	case <-p.decided:
		if p.subject != subject {
			return nil
		}
	case <-p.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-p.ended:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
