package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type explainLogArgs struct {
	Log       string `json:"log" jsonschema:"File or text: /getlog output or log-viewer CSV"`
	Path      string `json:"path,omitempty" jsonschema:"The exports that ran"`
	DateOrder string `json:"dateOrder,omitempty" enum:"dmy,mdy"`
}

func (s *Server) explainTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("bp_explain_log", "Where a session failed: origin, call chain, selector, handled errors, and where the time went.", s.explainLog).WithTitle("Explain log"),
	}
}

type logExplanation struct {
	sessionlog.Explanation
	SessionID string `json:"sessionId,omitempty"`
	Rows      int    `json:"rows"`
}

func (s *Server) explainLog(ctx context.Context, in explainLogArgs) (logExplanation, error) {
	text, err := logText(in.Log)
	if err != nil {
		return logExplanation{}, fmt.Errorf("log: %w", err)
	}
	var exports *model.Exports
	if in.Path != "" {
		set, err := s.readExports(ctx, "path", in.Path)
		if err != nil {
			return logExplanation{}, err
		}
		exports = set.Exports
	}
	index := sessionlog.NewIndex(exports)
	log, err := sessionlog.Parse(text, index.Name, sessionlog.DateOrder(in.DateOrder))
	if err != nil {
		return logExplanation{}, fmt.Errorf("log: %w", err)
	}
	whole := sessionlog.Explain(log, index, sessionlog.Options{Mask: s.BluePrism.Mask()})
	if strings.Contains(text, "\uFFFD") {
		whole.Notes = append(whole.Notes, "The log is not UTF-8, so letters outside ASCII are lost; save it as UTF-8 to keep them.")
	}
	if exports != nil && len(exports.Unreadable) > 0 {
		whole.Notes = append(whole.Notes, fmt.Sprintf("%d exports could not be read, such as %v", len(exports.Unreadable), exports.Unreadable[0].Err))
	}
	return tool.Fit(len(whole.OtherErrors), tool.MaxText, func(n int) logExplanation {
		result := logExplanation{whole, log.SessionID, len(log.Rows)}
		result.OtherErrors = whole.OtherErrors[:n]
		return result
	}), nil
}

// logText takes an argument of one line for a path, unless only a log could read so.
func logText(argument string) (string, error) {
	if argument == "" || strings.ContainsAny(strings.TrimSpace(argument), "\r\n") {
		return argument, nil
	}
	text, err := sessionlog.ReadFile(strings.TrimSpace(argument))
	if err == nil {
		return text, nil
	}
	if _, notLog := sessionlog.ParseGetlog(argument, nil); notLog == nil {
		return argument, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no file is named %q; pass the log's path or its whole text", phrase.Line(argument, 300))
	}
	return "", err
}
