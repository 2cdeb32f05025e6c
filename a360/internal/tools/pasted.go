package tools

import (
	"context"
	"fmt"
	"slices"

	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/index"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

const candidatesShown = 20

type pastedArgs struct {
	Message string `json:"message" min:"1" max:"200000"`
	Path    string `json:"path,omitempty" path:"true" max:"4096" jsonschema:"As for find_bots"`
	Bot     string `json:"bot,omitempty" max:"1000" jsonschema:"Name, if known"`
}

type pastedDiagnosis struct {
	diagnose.Diagnosis
	PossibleLines []string `json:"possible_lines,omitempty"`
	IdentifiedBy  string   `json:"identified_by,omitempty"`
	EntryBots     []string `json:"entry_bots,omitempty"`
}

// unplacedDiagnosis is what the words alone say, when no one bot fits them.
type unplacedDiagnosis struct {
	Verdict    string                      `json:"verdict"`
	Candidates columnar.Rows[candidateRow] `json:"candidates,omitempty"`
	Reason     string                      `json:"reason,omitempty"`
	Kind       diagnose.Kind               `json:"kind"`
	Fix        string                      `json:"fix"`
	Notes      []string                    `json:"notes,omitempty"`
}

type candidateRow struct {
	Bot    string `json:"bot"`
	Line   int    `json:"line,omitempty"`
	Action string `json:"action,omitempty"`
	Why    string `json:"why"`
}

func (s *Server) pastedTool() tool.Tool {
	return tool.Read("diagnose_error", "Diagnose a pasted error message or log line. Works out the bot, or lists candidates.", s.diagnoseError).WithTimeout(longJob)
}

func (s *Server) diagnoseError(ctx context.Context, in pastedArgs) (any, error) {
	if missing := s.Estate.Room.Config().Missing(); in.Path == "" && missing != nil {
		return unplaced(investigate.Words(in.Message), "No bots were read; give path to place the failure on its line.", nil), nil
	}
	x, err := s.index(ctx, in.Path)
	if err != nil {
		return nil, err
	}
	pasted, err := investigate.Message(ctx, x, in.Message, in.Bot)
	if err != nil {
		return nil, err
	}
	searched := phrase.Plural(len(x.Bots), "bot")
	switch {
	case pasted.Bot != nil:
		entries := slices.DeleteFunc(pasted.Bot.Entries(), func(b *index.Bot) bool { return b == pasted.Bot })
		var lines []string
		for _, place := range pasted.Lines {
			lines = append(lines, fmt.Sprint(place.Line, " ", place.Action))
		}
		return pastedDiagnosis{Diagnosis: pasted.Diagnosis, PossibleLines: index.FirstOf(lines, candidatesShown), IdentifiedBy: pasted.Why, EntryBots: index.Labels(entries, namesShown)}, nil
	case pasted.Stranger:
		return unplaced(pasted, fmt.Sprintf("The message names a bot that is not among the %s read. If it has been renamed, give it as bot.", searched), x.Notes), nil
	case len(pasted.Candidates) == 0:
		return unplaced(pasted, fmt.Sprintf("Nothing in the message points to one of the %s read. Give bot, and the text with its line number.", searched), x.Notes), nil
	}
	tied := len(slices.DeleteFunc(slices.Clone(pasted.Candidates), func(c investigate.Candidate) bool { return c.Score < pasted.Candidates[0].Score }))
	verdict := fmt.Sprintf("%d of %s fit the message equally well; they lead the candidates. Call again with one as bot.", tied, searched)
	return unplaced(pasted, verdict, x.Notes), nil
}

func unplaced(pasted investigate.Pasted, verdict string, notes []string) unplacedDiagnosis {
	d := pasted.Diagnosis
	result := unplacedDiagnosis{Verdict: verdict, Reason: d.Reason, Kind: d.Kind, Fix: d.Fix, Notes: notes}
	for _, c := range tool.Window(pasted.Candidates, 0, candidatesShown) {
		result.Candidates = append(result.Candidates, candidateRow{Bot: c.Bot.Label, Line: c.Line, Action: c.Action, Why: c.Why})
	}
	return result
}
