// Package auth shares one session token among concurrent callers, for services
// that revoke the old token when they issue a new one.
package auth

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

// ErrRejected is what a caller wraps when the service refused the token.
var ErrRejected = errors.New("token rejected")

// Token is a credential and how long it lives from now. A Life of 0 is unknown:
// such a token is used until it is rejected.
type Token struct {
	Value string
	Life  time.Duration
}

// Issuer is the service's side. Its functions must bound their own time: they
// outlive a cancelled caller, since others may be waiting for the same token.
type Issuer struct {
	Login func(context.Context) (Token, error)
	// Refresh may be nil. When it fails, Login is tried.
	Refresh func(ctx context.Context, token string) (Token, error)
}

// Source is the auth mutex: any number of callers use the token together, and a
// login or refresh runs alone, once the requests that it would break have ended.
type Source struct {
	issuer  Issuer
	inUse   *semaphore.Weighted
	renewal singleflight.Group

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

const exclusive = math.MaxInt32

// NewSource does no I/O; the first caller logs in.
func NewSource(issuer Issuer) *Source {
	return &Source{issuer: issuer, inUse: semaphore.NewWeighted(exclusive)}
}

// Do calls use with a live token. If use returns [ErrRejected], it logs in anew
// and calls it once more. use must not call the Source.
func (s *Source) Do(ctx context.Context, use func(token string) error) error {
	err := s.Once(ctx, use)
	if rejected := (rejection{}); errors.As(err, &rejected) {
		return s.Once(ctx, use)
	}
	return err
}

// rejection marks a token refused in use. A refused login is not repeated, as
// that locks accounts.
type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

// Once is [Source.Do] without the second attempt, for writes.
func (s *Source) Once(ctx context.Context, use func(token string) error) error {
	token, err := s.acquire(ctx)
	if err != nil {
		return err
	}
	defer s.inUse.Release(1)
	if err = use(token); errors.Is(err, ErrRejected) {
		s.Forget()
		return rejection{err}
	}
	return err
}

// Forget drops the token and returns it, for logging out. It is empty when
// nobody is logged in.
func (s *Source) Forget() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := s.token
	s.token = ""
	return token
}

// acquire returns a token, and holds off renewals until inUse is released.
func (s *Source) acquire(ctx context.Context) (string, error) {
	for {
		if _, due := s.current(); due {
			select {
			case result := <-s.renewal.DoChan("", func() (any, error) { return nil, s.renew(context.WithoutCancel(ctx)) }):
				if result.Err != nil {
					return "", result.Err
				}
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
		if err := s.inUse.Acquire(ctx, 1); err != nil {
			return "", err
		}
		if token, _ := s.current(); token != "" {
			return token, nil
		}
		s.inUse.Release(1) // another caller saw it rejected meanwhile
	}
}

func (s *Source) current() (token string, due bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.token, s.token == "" || !s.renewAt.IsZero() && !time.Now().Before(s.renewAt)
}

func (s *Source) renew(ctx context.Context) error {
	if _, due := s.current(); !due {
		return nil
	}
	if err := s.inUse.Acquire(ctx, exclusive); err != nil {
		return err
	}
	defer s.inUse.Release(exclusive)
	token, err := s.issue(ctx, s.Forget())
	if err != nil {
		return err
	}
	if token.Value == "" {
		return errors.New("the login reply holds no token")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token, s.renewAt = token.Value, time.Time{}
	if token.Life > 0 {
		// Round(0) uses the wall clock, which keeps counting while a laptop sleeps.
		s.renewAt = time.Now().Round(0).Add(token.Life - min(token.Life/4, 2*time.Minute))
	}
	return nil
}

func (s *Source) issue(ctx context.Context, old string) (Token, error) {
	if old != "" && s.issuer.Refresh != nil {
		if token, err := s.issuer.Refresh(ctx, old); err == nil {
			return token, nil
		}
	}
	return s.issuer.Login(ctx)
}
