package tools

import (
	"cmp"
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
	Log               string `json:"log,omitempty" path:"true" jsonschema:"File or text: /getlog output or log-viewer CSV"`
	SessionID         string `json:"session_id,omitempty" jsonschema:"In place of log: read it from the API"`
	Path              string `json:"path,omitempty" path:"true" jsonschema:"The exports that ran"`
	DateOrder         string `json:"dateOrder,omitempty" enum:"dmy,mdy"`
	IncludeParameters bool   `json:"include_parameters,omitempty"`
}

func (s *Server) explainTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("bp_explain_log", "Where a session failed: origin, call chain, selector, handled errors, and where the time went.", s.explainLog).
			WithTimeout(estateLimit).WithTitle("Explain log"),
	}
}

type logExplanation struct {
	sessionlog.Explanation
	SessionID string `json:"sessionId,omitempty"`
	Rows      int    `json:"rows"`
	// The rest come only from the API.
	Session           *sessionRow       `json:"session,omitempty"`
	StartupParameters map[string]string `json:"startupParameters,omitempty"`
	StageParameters   map[string]string `json:"stageParameters,omitempty"`
	NotChecked        []string          `json:"notChecked,omitempty"`
	Next              string            `json:"next,omitempty"`
}

func (s *Server) explainLog(ctx context.Context, in explainLogArgs) (logExplanation, error) {
	explain := s.explainText
	switch {
	case in.SessionID != "" && in.Log != "":
		return logExplanation{}, errors.New("pass either log or session_id, not both")
	case in.SessionID != "" && s.Estate == nil:
		return logExplanation{}, errors.New("session_id needs the REST API: set BP_API_URL, BP_AUTH_URL, BP_CLIENT_ID and BP_CLIENT_SECRET, or pass a saved log as log")
	case in.SessionID != "":
		explain = s.explainSession
		in.Path = cmp.Or(in.Path, s.SampleExports)
	case in.Log == "":
		return logExplanation{}, errors.New("log: the log is empty; pass a file or its text, or session_id")
	}
	var exports *model.Exports
	if in.Path != "" {
		set, err := s.readExports(ctx, "path", in.Path)
		if err != nil {
			return logExplanation{}, err
		}
		exports = set.Exports
	}
	whole, err := explain(ctx, in, sessionlog.NewIndex(exports))
	if err != nil {
		return logExplanation{}, err
	}
	if exports != nil && len(exports.Unreadable) > 0 {
		whole.Notes = append(whole.Notes, fmt.Sprintf("%d exports could not be read, such as %v", len(exports.Unreadable), exports.Unreadable[0].Err))
	}
	return tool.Fit(len(whole.OtherErrors), tool.MaxText, func(n int) logExplanation {
		result := whole
		result.OtherErrors = whole.OtherErrors[:n]
		return result
	}), nil
}

func (s *Server) explainText(_ context.Context, in explainLogArgs, index *sessionlog.Index) (logExplanation, error) {
	text, err := logText(in.Log)
	if err != nil {
		return logExplanation{}, fmt.Errorf("log: %w", err)
	}
	log, err := sessionlog.Parse(text, index.Name, sessionlog.DateOrder(in.DateOrder))
	if err != nil {
		return logExplanation{}, fmt.Errorf("log: %w", err)
	}
	explanation := sessionlog.Explain(log, index, sessionlog.Options{Mask: s.BluePrism.Mask()})
	if strings.Contains(text, "\uFFFD") {
		explanation.Notes = append(explanation.Notes, "The log is not UTF-8, so letters outside ASCII are lost; save it as UTF-8 to keep them.")
	}
	return logExplanation{Explanation: explanation, SessionID: log.SessionID, Rows: len(log.Rows)}, nil
}

func (s *Server) explainSession(ctx context.Context, in explainLogArgs, index *sessionlog.Index) (logExplanation, error) {
	found, err := s.Estate.Explain(ctx, in.SessionID, index, in.IncludeParameters)
	if err != nil {
		return logExplanation{}, err
	}
	result := logExplanation{
		Explanation:       found.Explanation,
		SessionID:         found.Session.ID,
		Rows:              found.Rows,
		Session:           new(s.describeSession(found.Session, found.Mask)),
		StartupParameters: s.showValues(found.Startup),
		StageParameters:   s.showValues(found.Stage),
		NotChecked:        found.Gaps,
	}
	if found.Verdict == sessionlog.Completed {
		result.Next = "bp_queue_items session_id=" + found.Session.ID + " shows what became of its items"
	}
	return result, nil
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
