package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/debugwindow"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/tool"
)

func (s *Server) inspectTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("inspect_console", "The debug window's latest console messages.", s.inspectConsole),
		tool.Read("inspect_network", "The debug window's latest requests.", s.inspectNetwork),
		tool.Read("screenshot_debug", "Picture of the debug window.", s.screenshotDebug),
		tool.Read("get_computed_style", "CSS of an element in the debug window.", s.getComputedStyle),
	}
}

func (s *Server) windowTools() []tool.Tool {
	return []tool.Tool{
		tool.Write("open_debug_window", "Open a Control Room page for the user to drive. Signing in takes a session slot.",
			func(in openWindowArgs) error {
				return s.Writes.Check(gate.Confirm("opening the debug window", "approve", in.Approve))
			}, s.openDebugWindow),
		tool.Write("close_debug_window", "Close the debug window.",
			func(in closeWindowArgs) error {
				return s.Writes.Check(gate.Confirm("closing the debug window", "approve", in.Approve))
			}, s.closeDebugWindow),
	}
}

type openWindowArgs struct {
	URL     string `json:"url,omitempty" max:"4096"`
	Approve bool   `json:"approve,omitempty"`
}

type closeWindowArgs struct {
	Approve bool `json:"approve,omitempty"`
}

type openedWindow struct {
	Verdict string `json:"verdict"`
	debugwindow.Page
}

func (s *Server) openDebugWindow(ctx context.Context, in openWindowArgs) (openedWindow, error) {
	config := s.Estate.Room.Config()
	if config.URL == "" {
		return openedWindow{}, config.Missing()
	}
	page, err := s.Window.Open(ctx, config.BaseURL()+"/", in.URL)
	if !s.Window.Visible {
		return openedWindow{"The page is open, but unseen: this machine has no display, so nobody can sign in.", page}, err
	}
	return openedWindow{"The window is open. Ask the user to sign in and bring the problem about, then inspect it.", page}, err
}

func (s *Server) closeDebugWindow(context.Context, closeWindowArgs) (string, error) {
	if !s.Window.IsOpen() {
		return "No debug window was open.", s.Window.Close()
	}
	return "The debug window is closed. A login made in it holds its session slot until it expires.", s.Window.Close()
}

type inspectArgs struct {
	Contains   string `json:"contains,omitempty" max:"500"`
	ErrorsOnly bool   `json:"errors_only,omitempty"`
	Limit      int    `json:"limit,omitempty" min:"0" max:"500"`
}

type inspection[T any] struct {
	Verdict string           `json:"verdict"`
	Entries columnar.Rows[T] `json:"entries,omitempty"`
}

func (s *Server) inspectConsole(ctx context.Context, in inspectArgs) (inspection[debugwindow.Message], error) {
	messages, dropped, err := s.Window.Console(ctx)
	return inspect(messages, dropped, in, func(m debugwindow.Message) (string, bool) { return m.Text, m.Level == "error" }), windowHint(err)
}

func (s *Server) inspectNetwork(ctx context.Context, in inspectArgs) (inspection[debugwindow.Request], error) {
	requests, dropped, err := s.Window.Network(ctx)
	return inspect(requests, dropped, in, func(r debugwindow.Request) (string, bool) { return r.URL, r.Failed() }), windowHint(err)
}

// inspect keeps the latest entries that match, oldest first.
func inspect[T any](entries []T, dropped int, in inspectArgs, read func(T) (text string, failed bool)) inspection[T] {
	entries = slices.DeleteFunc(entries, func(entry T) bool {
		text, failed := read(entry)
		return in.ErrorsOnly && !failed || !strings.Contains(strings.ToLower(text), strings.ToLower(in.Contains))
	})
	if in.Limit == 0 {
		in.Limit = 50
	}
	return tool.Fit(min(len(entries), in.Limit), tool.MaxText, func(n int) inspection[T] {
		verdict := fmt.Sprintf("The latest %d of %d.", n, len(entries))
		if n < len(entries) {
			verdict += " Raise limit, or narrow with contains or errors_only."
		}
		if dropped > 0 {
			verdict += fmt.Sprintf(" %d older ones were dropped: the last %d are kept.", dropped, debugwindow.MaxEntries)
		}
		return inspection[T]{verdict, entries[len(entries)-n:]}
	})
}

func (s *Server) screenshotDebug(ctx context.Context, _ struct{}) (tool.Reply, error) {
	image, page, err := s.Window.Screenshot(ctx)
	if err != nil {
		return tool.Reply{}, windowHint(err)
	}
	reply, err := tool.Encode(page)
	reply.Blocks = append(reply.Blocks, tool.Block{Image: image, MIMEType: "image/png"})
	return reply, err
}

type styleArgs struct {
	Selector   string   `json:"selector" min:"1" max:"2000"`
	Properties []string `json:"properties,omitempty" max:"50"`
}

func (s *Server) getComputedStyle(ctx context.Context, in styleArgs) (debugwindow.Style, error) {
	style, err := s.Window.Style(ctx, in.Selector, in.Properties)
	return style, windowHint(err)
}

func windowHint(err error) error {
	if errors.Is(err, debugwindow.ErrClosed) {
		return tool.Hint(err, "call open_debug_window, which is in the browser and full packages")
	}
	return err
}
