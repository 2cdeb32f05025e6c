package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/batch"
	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// rowArgs are the arguments of run_playbook that work a sheet.
type rowArgs struct {
	File  string `json:"rows_file,omitempty" path:"true" jsonschema:"CSV or XLSX to run once per key column"`
	Key   string `json:"key,omitempty"`
	Out   string `json:"out,omitempty" path:"true"`
	Sheet string `json:"sheet,omitempty"`
	Batch string `json:"batch,omitempty" max:"200"`
	Retry bool   `json:"retry,omitempty"`
	Limit int    `json:"limit,omitempty" min:"0"`
}

type rowsReply struct {
	Verdict  string          `json:"verdict"`
	Total    int             `json:"total"`
	Done     int             `json:"done"`
	Rejected int             `json:"rejected"`
	Failed   int             `json:"failed"`
	Unknown  int             `json:"unknown"`
	Pending  int             `json:"pending"`
	Next     string          `json:"next,omitempty"`
	Error    string          `json:"error,omitempty"`
	Out      string          `json:"out,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
	Problems []batch.Problem `json:"problems,omitempty"`
}

// runRows is an error only if the batch could not go on. Rows that the site
// rejected are a result.
func (p playbookTools) runRows(ctx context.Context, in runPlaybookArgs) (_ tool.Reply, err error) {
	if in.Rows.File == "" {
		return tool.Reply{}, errors.New("key, out, sheet, batch, retry and limit need rows_file")
	}
	if in.FromStep != nil || in.Resend {
		return tool.Reply{}, errors.New("from_step and resend are for a single run; with rows_file, the same call continues")
	}
	request := batch.Request{
		Batch: ledger.Batch{Playbook: in.Name, Name: in.Rows.Batch}, Sheet: in.Rows.Sheet, Key: in.Rows.Key, Vars: in.Vars, Profile: in.Profile,
		Retry: in.Rows.Retry, Limit: in.Rows.Limit, Budget: p.batches.CallBudget,
		Progress: func(at batch.Progress) {
			tool.Progress(ctx, at.Finished, at.Due, fmt.Sprintf("%d of %d rows", at.Finished, at.Due))
		},
	}
	if request.Rows, err = p.player.Files.Resolve(in.Rows.File); err != nil {
		return tool.Reply{}, fmt.Errorf("rows_file: %w", err)
	}
	if in.Rows.Out != "" {
		if request.Out, err = p.player.Files.ResolveOutput(in.Rows.Out); err != nil {
			return tool.Reply{}, fmt.Errorf("out: %w", err)
		}
	}
	s, fault := p.batches.Run(ctx, request)
	if s.Total == 0 {
		return tool.Reply{}, fault
	}
	p.recorder.EndTask(p.player.Profiles.Canonical(s.Profile))
	advice := s.Advice(request.Batch, batch.Wording{Again: "Call again with the same arguments", Retry: "retry=true", Batch: "batch, a new name"})
	result := rowsReply{
		Verdict: s.Verdict(), Total: s.Total, Next: strings.Join(advice, " "), Out: s.Out, Notes: s.Notes,
		Done: s.Counts[ledger.RowDone], Rejected: s.Counts[ledger.RowRejected], Failed: s.Counts[ledger.RowFailed],
		Unknown: s.Counts[ledger.RowUnknown], Pending: s.Counts[ledger.RowPending],
	}
	if fault != nil {
		result.Error = fault.Error()
	}
	const shown = 10
	for _, problem := range s.Problems[:min(shown, len(s.Problems))] {
		problem.Key, problem.Message = phrase.ClipBytes(problem.Key, 200), phrase.ClipBytes(problem.Message, 600)
		result.Problems = append(result.Problems, problem)
	}
	reply, err := tool.Encode(result)
	reply.IsError = fault != nil || s.Stopped == batch.StopFailures
	return reply, err
}
