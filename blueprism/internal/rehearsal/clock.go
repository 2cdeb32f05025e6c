package rehearsal

import (
	"context"
	"sync"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
)

// VirtualClock moves only when a session sleeps, waits or works an application,
// and a sleep on it takes no real time. A nil clock is the machine's.
type VirtualClock struct {
	mu  sync.Mutex
	now time.Time
}

// NewVirtualClock returns a clock that stands at start, whose location is the robot's zone.
func NewVirtualClock(start time.Time) *VirtualClock { return &VirtualClock{now: start} }

// Now returns the time.
func (c *VirtualClock) Now() time.Time {
	if c == nil {
		return time.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Advance moves the clock on. It does nothing to the machine's.
func (c *VirtualClock) Advance(span time.Duration) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(max(span, 0))
}

// follow adds the real time that has passed since start.
func (c *VirtualClock) follow(start time.Time) { c.Advance(time.Since(start)) }

// sleep takes real time while an application is open, which may need it.
func (e *engine) sleep(ctx context.Context, span time.Duration) error {
	e.clockReads = 0
	e.Clock.Advance(span)
	if e.Clock == nil || e.Desktop.Running() {
		return browser.Pause(ctx, span)
	}
	return nil
}

// readClock answers an expression. A process that does nothing but read a
// virtual clock is waiting for a time, so the clock starts to tick.
func (e *engine) readClock() time.Time {
	const patience = 1000
	e.progress()
	e.clockReads++
	if e.clockReads > patience {
		e.Clock.Advance(time.Second)
	}
	return e.Clock.Now()
}
