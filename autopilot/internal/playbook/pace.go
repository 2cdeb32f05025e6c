package playbook

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// The original project sleeps after some steps, and its playbooks lean on that.
// A replay keeps such a pause only before a step that has nothing of its own to
// wait for.

// usualPause is what a step of the original project's kind is followed by.
func (s Step) usualPause() time.Duration {
	switch {
	case s.Action == "navigate":
		return 2 * time.Second
	case s.Action == "click" && !s.isSet():
		return time.Second
	case s.Action == "press_key", s.Action == "scroll":
		return time.Second / 2
	}
	return 0
}

// waitsOnState reports whether a step holds back until the page is ready for it.
func (s Step) waitsOnState() bool {
	return s.isSet() || s.Action == "fill_login" && s.Submit && s.SkipAt == "" ||
		slices.Contains([]string{"wait_for", "handle_dialog", "select_tab"}, s.Action)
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
	if s.Action != "when_variant" {
		r.readyAt = time.Now().Add(s.usualPause())
	}
	return nil
}

// until waits for a condition for as long as the step may.
func (r *replay) until(ctx context.Context, failure string, holds func() bool) error {
	for start := time.Now(); !holds(); {
		waited := time.Since(start)
		if waited >= r.patience {
			return fmt.Errorf("%s within %s", failure, r.patience)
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
