package login

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/mask"
)

//go:embed guard.js
var guardScript string

// distinctLength is the length from which a password in a page's text is taken
// for an echo of ours. A shorter one, such as "admin", may be an ordinary word.
const distinctLength = 9

// Config is the guard's setting.
type Config struct {
	Level string `env:"AUTOPILOT_SECRET_GUARD" default:"standard" enum:"standard,strict" help:"Scripts on a page that holds a filled password: standard withholds their results, strict refuses them and turns reveal_credentials off"`
}

// Guard keeps passwords from the ways out that masking cannot close.
type Guard struct {
	strict  bool
	dataDir string
	secrets *mask.Masker

	// filled knows the passwords that went into pages, and distinct the long ones.
	filled, distinct mask.Masker
	hasFilled        atomic.Bool
}

// NewGuard returns a guard whose audit file is in dataDir.
func NewGuard(config Config, dataDir string, secrets *mask.Masker) *Guard {
	return &Guard{strict: config.Level == "strict", dataDir: dataDir, secrets: secrets}
}

func refuseStrictly(what, next string) error {
	return fmt.Errorf("%w: with AUTOPILOT_SECRET_GUARD=strict, %s; %s", gate.ErrRefused, what, next)
}

// CheckReveal refuses to reveal at the strict level, or without a reason.
func (g *Guard) CheckReveal(reason string) error {
	if g.strict {
		return refuseStrictly("reveal_credentials is off", "use fill_login")
	}
	if strings.TrimSpace(reason) == "" {
		return fmt.Errorf("%w: reason is blank; say why fill_login will not do, for the audit record", gate.ErrRefused)
	}
	return nil
}

// AuditReveal records that an item's password is about to be handed out.
func (g *Guard) AuditReveal(item vault.Item, reason string) error {
	return g.audit(record{Event: "reveal_credentials", ItemID: item.ID, ItemName: item.Name, Reason: reason})
}

// CheckUpdate refuses, at the strict level, to point a stored password at
// another address, where fill_login would then deliver it.
func (g *Guard) CheckUpdate(change vault.Fields) error {
	if g.strict && change.URL != "" && change.Password == "" {
		return refuseStrictly("a login's url changes only along with its password", "the user can change it in Bitwarden")
	}
	return nil
}

// Script judges a caller's script before it runs on a page. It reports whether
// the script's value and error text must be withheld.
func (g *Guard) Script(ctx context.Context, p *page.Page, script string) (withhold bool, err error) {
	if !g.strict && !g.hasFilled.Load() {
		return false, nil
	}
	// A script can reach into the tabs that its own has opened, or was opened by.
	frames, err := p.AllFrames(ctx)
	if err != nil {
		return false, err
	}
	held, err := g.holdsPassword(ctx, frames)
	if err != nil {
		return false, err
	}
	entry := record{Event: "run_js", Outcome: "result withheld", URL: p.URL(), Script: script}
	if held && g.strict {
		entry.Outcome = "refused"
		return false, errors.Join(
			refuseStrictly("no script runs while a filled password is in the page", "go on with click or press_key, or load another page first"),
			g.audit(entry))
	}
	if held {
		if err := g.audit(entry); err != nil {
			return false, err
		}
	}
	if held || g.strict {
		for _, frame := range frames {
			if err := frame.Eval(ctx, guardScript, nil, "noteScript", held); err != nil && !errors.Is(err, page.ErrStale) {
				return false, err
			}
		}
	}
	return held, nil
}

func (g *Guard) holdsPassword(ctx context.Context, frames []*page.Frame) (bool, error) {
	if !g.hasFilled.Load() {
		return false, nil
	}
	for _, frame := range frames {
		var seen struct {
			Filled, Holding bool
			Values, Text    string
		}
		if err := frame.Eval(ctx, guardScript, &seen, "look"); err != nil && !errors.Is(err, page.ErrStale) {
			return false, err
		}
		// A page's own code may keep a password long after its field has gone.
		if seen.Holding || seen.Filled && g.strict || g.filled.Contains(seen.Values) || g.distinct.Contains(seen.Text) {
			return true, nil
		}
	}
	return false, nil
}

// checkUnscripted refuses, at the strict level, a page in which a caller's
// script may be lying in wait.
func (g *Guard) checkUnscripted(ctx context.Context, p *page.Page) error {
	if !g.strict {
		return nil
	}
	frames, err := p.AllFrames(ctx)
	if err != nil {
		return err
	}
	for _, frame := range frames {
		var scripted bool
		if err := frame.Eval(ctx, guardScript, &scripted, "isScripted"); err != nil && !errors.Is(err, page.ErrStale) {
			return err
		}
		if scripted {
			return refuseStrictly("a login is not filled where a script has run", "navigate to the login page afresh, close other tabs, and call fill_login first")
		}
	}
	return nil
}

// watch is called before a password goes into a field.
func (g *Guard) watch(ctx context.Context, into field, password string) error {
	g.remember(password)
	return into.frame.Eval(ctx, guardScript, nil, "watch", into.Ref)
}

// remember is called before a password goes to a site.
func (g *Guard) remember(password string) {
	g.filled.Add(password)
	if utf8.RuneCountInString(password) >= distinctLength {
		g.distinct.Add(password)
	}
	g.hasFilled.Store(true)
}
