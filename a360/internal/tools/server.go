// Package tools declares the MCP tools, and which of them each package offers.
package tools

import (
	"errors"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/debugwindow"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/operate"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/tool"
)

// longJob is the deadline of a tool that may read hundreds of pages or bots.
const longJob = 15 * time.Minute

// Server holds what the tools work on.
type Server struct {
	Estate *estate.Estate
	Writes gate.Writes
	Window debugwindow.Window

	indexes  index.Cache
	deployer operate.Deployer
	// now, if set, is the clock of check_health.
	now func() time.Time
}

// Close ends the sessions that the tools opened.
func (s *Server) Close() error { return errors.Join(s.Estate.Close(), s.Window.Close()) }

// Package returns the tools of a package. Their declarations are sent to the
// model on every turn, so each package has a budget in bytes, which tests hold.
func (s *Server) Package(name string) []tool.Tool {
	all := slices.Concat(
		s.executionTools(),
		s.auditTools(),
		[]tool.Tool{s.botActionsTool(), s.diagnoseTool(), s.healthTool(), s.triageTool(), s.reviewTool(), s.diffTool(), s.findTool(), s.pastedTool()},
		s.queueTools(),
		s.writeTools(),
		s.inspectTools(),
		s.windowTools(),
	)
	if name == "full" {
		return all
	}
	offered := packages()[name]
	return slices.DeleteFunc(all, func(t tool.Tool) bool { return !slices.Contains(offered, t.Name) })
}

func packages() map[string][]string {
	with := func(base []string, more ...string) []string { return slices.Concat(base, more) }
	core := []string{"list_executions", "get_execution", "get_bot_actions"}
	logRead := with(core, "list_audit_events", "correlate_failure")
	diagnose := with(logRead, "diagnose_execution")
	browserRead := with(diagnose, "inspect_console", "inspect_network", "screenshot_debug", "get_computed_style")
	return map[string][]string{
		"core":         core,
		"bot_read":     with(core, "review_bot", "diff_bot"),
		"log_read":     logRead,
		"diagnose":     diagnose,
		"ops":          with(diagnose, "review_bot", "diff_bot", "find_bots", "diagnose_error", "check_health", "triage_failures", "list_queues", "list_work_items"),
		"browser_read": browserRead,
		"browser":      with(browserRead, "open_debug_window", "close_debug_window"),
	}
}
