package profile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
	"example.com/rpa-mcp.git/shared/store"
)

// Attend opens an address in a visible window on a lasting profile, calls opened,
// and returns once the person has closed the window or ctx has ended.
func Attend(ctx context.Context, config Config, dataDir, name, address string, log *slog.Logger, opened func()) error {
	if config.RemoteURL != "" {
		return errors.New("a remote browser has no window here; unset AUTOPILOT_CDP_URL, or log in with fill_login")
	}
	config.Headless = false
	m := New(config, dataDir, func(text string) string { return text }, log)
	m.attended = true
	err := m.Use(ctx, name, func(ctx context.Context, s *Session) error {
		if err := s.Navigate(ctx, address); err != nil {
			return err
		}
		opened()
		if err := s.AwaitLastTab(ctx); ctx.Err() == nil {
			return err
		}
		return nil
	})
	if errors.Is(err, errHeld) {
		err = fmt.Errorf("%w %s; stop that server, or wait for its browser to close", err, name)
	}
	return errors.Join(err, m.Close())
}

// Probe starts or reaches the browser, with a throwaway profile, and returns its version.
func (c Config) Probe(ctx context.Context) (version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "autopilot-doctor-")
	if err != nil {
		return "", err
	}
	defer func() { _ = store.RemoveAll(dir) }() // it holds nothing of the user's
	connection, err := c.connect(ctx, dir)
	if err != nil {
		return "", err
	}
	var result proto.BrowserGetVersionResult
	err = devtools.Connect(connection, nil).Call(ctx, "", proto.BrowserGetVersion{}, &result)
	return result.Product, errors.Join(err, connection.Close())
}
