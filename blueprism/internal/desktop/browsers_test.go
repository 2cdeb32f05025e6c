package desktop

import (
	"errors"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// heldProfile fails to close so many times.
type heldProfile struct{ failures int }

func (p *heldProfile) Close() error {
	p.failures--
	if p.failures >= 0 {
		return errors.New("the file is in use")
	}
	return nil
}

func TestAHeldProfileIsTriedAgain(t *testing.T) {
	if err := closeWithRetries(&heldProfile{failures: 1}); err != nil {
		t.Errorf("a profile that is released: %v", err)
	}
	if closeWithRetries(&heldProfile{failures: 1 << 30}) == nil {
		t.Error("a profile that stays must be reported")
	}
}

func TestARemoteAddressIsRefusedBeforeABrowserStarts(t *testing.T) {
	d := NewBrowsers(browser.Options{Path: "no-such-browser", LoopbackOnly: true}, func(string) {})
	app := &model.Application{Root: &model.Element{}}
	op := &Operation{Action: "Launch", App: app, Element: app.Root, Arguments: map[string]string{"CommandLineParams": "https://desk.invalid"}}
	if _, err := d.Perform(t.Context(), op); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
