package playbook

import (
	"context"
	"fmt"
	"time"
)

// The original project sleeps after some steps, and its playbooks lean on that.
// A replay keeps such a pause only before a step that has nothing of its own to
// wait for.

// usualPause is the pause that the original project makes after a step.
func (s Step) usualPause() time.Duration {
	if s.Checks != nil || s.Action == "click" && s.isSet() {
		return 0 // the original project clicks only points
	}
	act, _ := actionNamed(s.Action)
	return act.pause
}

// waitsOnState reports whether a step holds back until the page is ready for it.
func (s Step) waitsOnState() bool {
	awaitsLoginForm := s.Submit && s.SkipAt == ""
	return s.isSet() || s.is(waits) || awaitsLoginForm
}

// servePause waits out what is left of the last step's usual pause.
func (r *replay) servePause(ctx context.Context) error { return sleep(ctx, time.Until(r.readyAt)) }

// pauseAfter always serves a pause that the step asks for.
func (r *replay) pauseAfter(ctx context.Context, s Step) error {
	if s.WaitAfter != "" {
		r.readyAt = time.Time{}
		return sleep(ctx, s.WaitAfter.seconds(0))
	}
	// The last step of a branch has set the pause that follows the branch.
	if !s.is(branches) {
		r.readyAt = time.Now().Add(s.usualPause())
	}
	return nil
}

// until waits for a condition for as long as the step may.
func (r *replay) until(ctx context.Context, failure string, holds func() bool) error {
	return r.within(ctx, r.patience, failure, holds)
}

func (r *replay) within(ctx context.Context, limit time.Duration, failure string, holds func() bool) error {
	for start := time.Now(); !holds(); {
		waited := time.Since(start)
		if waited >= limit {
			return fmt.Errorf("%s within %s", failure, limit)
		}
		if err := sleep(ctx, pollAfter(waited)); err != nil {
			return fmt.Errorf("%s: %w", failure, err)
		}
	}
	return nil
}

// pollAfter looks often at first, and seldom once a wait has grown long.
func pollAfter(waited time.Duration) time.Duration {
	return min(5*time.Millisecond+waited/10, 200*time.Millisecond)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
