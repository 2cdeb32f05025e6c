package debugwindow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/devtools"
)

// session is a running browser, attached to its one tab.
type session struct {
	process *chrome.Browser
	conn    *devtools.Conn
	target  proto.TargetTargetID
	id      string
	log     *recorder
	// detached is set when a person closes the tab.
	detached atomic.Bool
}

// attach starts recording the tab that a browser opened with.
func attach(ctx context.Context, process *chrome.Browser, home string) (*session, error) {
	s := &session{process: process, log: &recorder{home: home}}
	s.conn = devtools.Connect(process, s.handle)
	browser := s.conn.Client(ctx, "")
	var err error
	s.target, err = firstTab(browser)
	if err != nil {
		return nil, err
	}
	attached, err := proto.TargetAttachToTarget{TargetID: s.target, Flatten: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	s.id = string(attached.SessionID)
	for _, enable := range []devtools.Request{proto.PageEnable{}, proto.NetworkEnable{}, proto.RuntimeEnable{}, proto.LogEnable{}} {
		if err := s.conn.Call(ctx, s.id, enable, nil); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func firstTab(browser devtools.Client) (proto.TargetTargetID, error) {
	targets, err := proto.TargetGetTargets{}.Call(browser)
	if err != nil {
		return "", err
	}
	isTab := func(t *proto.TargetTargetInfo) bool { return t.Type == proto.TargetTargetInfoTypePage }
	if i := slices.IndexFunc(targets.TargetInfos, isTab); i >= 0 {
		return targets.TargetInfos[i].TargetID, nil
	}
	created, err := proto.TargetCreateTarget{URL: "about:blank"}.Call(browser)
	if err != nil {
		return "", err
	}
	return created.TargetID, nil
}

func (s *session) handle(e *devtools.Event) {
	if e.Method == "Target.detachedFromTarget" {
		s.detached.Store(true)
	}
	s.log.record(e)
}

// alive is false once a person has closed the tab or the browser.
func (s *session) alive() bool {
	return s.conn.Life().Err() == nil && !s.detached.Load()
}

const waitForLoad = `() => document.readyState === 'complete' || new Promise(done => addEventListener('load', () => done(true)))`

// load shows an address, and waits for its load event.
func (s *session) load(ctx context.Context, address string) error {
	reply, err := proto.PageNavigate{URL: address}.Call(s.conn.Client(ctx, s.id))
	if err != nil {
		return fmt.Errorf("load the page: %w", err)
	}
	if reply.ErrorText != "" {
		return fmt.Errorf("load the page: %s", reply.ErrorText)
	}
	// A page that redirects while loading fails this wait, and is still worth showing.
	if err := s.eval(ctx, new(bool), waitForLoad); err != nil && ctx.Err() != nil {
		return fmt.Errorf("the window is open, but the page is still loading: %w", err)
	}
	return nil
}

// eval calls a JavaScript function in the page, and decodes what it returns.
func (s *session) eval(ctx context.Context, result any, function string, arguments ...any) error {
	values, err := json.Marshal(append([]any{}, arguments...))
	if err != nil {
		return err
	}
	var reply struct {
		Result           remoteObject
		ExceptionDetails *struct{}
	}
	call := proto.RuntimeEvaluate{Expression: fmt.Sprintf("(%s)(...%s)", function, values), ReturnByValue: true, AwaitPromise: true}
	if err := s.conn.Call(ctx, s.id, call, &reply); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return errors.New("the page's script failed")
	}
	return json.Unmarshal(reply.Result.Value, result)
}
