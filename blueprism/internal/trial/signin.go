package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/desktop"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

// keptOpen is a desktop whose browsers outlive a session, and its close steps.
type keptOpen struct{ *desktop.Browsers }

func (keptOpen) Close() []byte { return nil }

func (d keptOpen) Perform(ctx context.Context, op *desktop.Operation) (expr.Value, error) {
	if op.Action == "WebCloseApplication" {
		return expr.Value{}, nil
	}
	return d.Browsers.Perform(ctx, op)
}

// SignIn runs some of an artifact's actions in turn, or else its process, and
// returns the browser that they leave, which the caller must close. An action is
// named alone or as "Object / Action". The inputs go to the last.
func SignIn(ctx context.Context, a *artifact.Artifact, actions []string, inputs Members, setting Setting) (*browser.Browser, error) {
	if len(actions) == 0 && a.Kind != artifact.Harness {
		return nil, errors.New("this artifact's process works a queue; name the actions that launch and sign in")
	}
	exports, err := exportsOf(ctx, a)
	if err != nil {
		return nil, err
	}
	pages, err := signInPages(exports, a, actions)
	if err != nil {
		return nil, err
	}
	browsers := desktop.NewBrowsers(setting.Browser, func(string) {})
	defer browsers.Close()
	// Every page is checked before the first one runs.
	trials := make([]*trial, len(pages))
	for i, page := range pages {
		var c Case
		if i == len(pages)-1 {
			c.Inputs = inputs
		}
		var whole *artifact.Artifact
		if len(actions) == 0 {
			whole = a
		}
		if trials[i], err = prepare(exports, page, whole, c, setting); err != nil {
			return nil, err
		}
	}
	for _, t := range trials {
		t.session.Desktop = keptOpen{browsers}
		outcome, err := t.run(ctx, &rehearsal.Queues{}, filepath.Join(setting.Dir, "session.log"))
		if err != nil {
			return nil, err
		}
		if outcome.Verdict == Failed || outcome.Verdict == Unsupported {
			return nil, fmt.Errorf("the sign-in did not succeed, so nothing was scanned. %s: %s", t.session.Page.Name, outcome.Mask(outcome.Summary))
		}
	}
	b := browsers.Release()
	if b == nil {
		return nil, errors.New("no browser was launched; put the action that launches it first in actions")
	}
	return b, nil
}

func signInPages(exports *model.Exports, a *artifact.Artifact, actions []string) ([]*model.Page, error) {
	if len(actions) == 0 {
		page, err := exports.FindPage(a.Process.Name, "")
		return []*model.Page{page}, err
	}
	pages := make([]*model.Page, len(actions))
	for i, action := range actions {
		var found []*model.Page
		var names []string
		for _, definition := range exports.Definitions {
			for _, page := range definition.Pages[1:] {
				if page.CleanUp || definition.Object && !page.Published {
					continue
				}
				name := definition.Name + " / " + page.Name
				names = append(names, name)
				if strings.EqualFold(action, name) || strings.EqualFold(action, page.Name) {
					found = append(found, page)
				}
			}
		}
		if len(found) != 1 {
			const most = 40
			return nil, fmt.Errorf("actions: %q names %d actions; give one of %q", action, len(found), names[:min(len(names), most)])
		}
		pages[i] = found[0]
	}
	return pages, nil
}
