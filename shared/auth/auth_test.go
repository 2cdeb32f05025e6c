package auth

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// service honours only the last token that it issued.
type service struct {
	mu                sync.Mutex
	live              string
	logins, refreshes int
	rejections        int
	loginErr          error
}

func (s *service) source() *Source {
	issue := func(count *int, err *error) (Token, error) {
		time.Sleep(time.Second)
		s.mu.Lock()
		defer s.mu.Unlock()
		*count++
		s.live = fmt.Sprint("token", s.logins+s.refreshes)
		return Token{s.live, 20 * time.Minute}, *err
	}
	return NewSource(Issuer{
		Login:   func(context.Context) (Token, error) { return issue(&s.logins, &s.loginErr) },
		Refresh: func(context.Context, string) (Token, error) { return issue(&s.refreshes, new(error)) },
	})
}

func (s *service) use(token string) error {
	time.Sleep(3 * time.Second)
	s.mu.Lock()
	defer s.mu.Unlock()
	if token != s.live {
		s.rejections++
		return ErrRejected
	}
	return nil
}

// crowd makes 50 overlapping calls and returns how many failed.
func crowd(source *Source, s *service, gap time.Duration) (failed int) {
	results := make(chan error)
	for i := range 50 {
		go func() {
			time.Sleep(time.Duration(i) * gap)
			results <- source.Do(context.Background(), s.use)
		}()
	}
	for range 50 {
		if <-results != nil {
			failed++
		}
	}
	return failed
}

func TestRefreshWaitsForCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{}
		source := s.source()
		crowd(source, s, 0)
		time.Sleep(18*time.Minute - 25*time.Second)
		if failed := crowd(source, s, time.Second); failed != 0 || s.logins != 1 || s.refreshes != 1 || s.rejections != 0 {
			t.Errorf("%d failed; %+v", failed, s)
		}
	})
}

func TestEvictionCostsOneLogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{}
		source := s.source()
		crowd(source, s, 0)
		s.live = "someone else's"
		if failed := crowd(source, s, 100*time.Millisecond); failed != 0 || s.logins != 2 || s.refreshes != 0 {
			t.Errorf("%d failed; %+v", failed, s)
		}
	})
}

func TestRefusedLoginIsSharedAndNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{loginErr: fmt.Errorf("wrong password: %w", ErrRejected)}
		if failed := crowd(s.source(), s, 0); failed != 50 || s.logins != 1 {
			t.Errorf("%d failed; %+v", failed, s)
		}
	})
}

func TestAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, calls := (&service{}).source(), 0
		reject := func(string) error { calls++; return ErrRejected }
		if err := source.Once(t.Context(), reject); !errors.Is(err, ErrRejected) || calls != 1 {
			t.Errorf("Once: %d calls, %v", calls, err)
		}
		if err := source.Do(t.Context(), reject); !errors.Is(err, ErrRejected) || calls != 3 {
			t.Errorf("Do: %d calls in all, %v", calls, err)
		}
	})
}

func TestCancelledCallerLeavesTheLoginToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{}
		source := s.source()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := source.Do(ctx, s.use); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		if err := source.Do(t.Context(), s.use); err != nil || s.logins != 1 || source.Forget() != "token1" {
			t.Errorf("%v; %+v", err, s)
		}
	})
}
