package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

type runTools struct{ ledger *ledger.Ledger }

type listRunsArgs struct {
	Name    string        `json:"name,omitempty"`
	Success successFilter `json:"success,omitempty" type:"string,boolean"`
	Limit   int           `json:"limit,omitempty" min:"0"`
	Offset  int           `json:"offset,omitempty" min:"0"`
}

// successFilter is true or false, bare or as a string; "" is neither.
type successFilter struct{ want *bool }

func (f *successFilter) UnmarshalJSON(data []byte) error {
	switch text := strings.ToLower(strings.Trim(string(data), `" `)); text {
	case "true", "false":
		f.want = new(text == "true")
	case "":
	default:
		return errors.New(`want "true", "false" or ""`)
	}
	return nil
}

// list gives traces to as many of the newest runs as there is room for, once
// every run has its place.
func (r runTools) list(ctx context.Context, in listRunsArgs) (tool.Reply, error) {
	const defaultLimit, moreThanFit = 20, 200
	limit := min(cmp.Or(in.Limit, defaultLimit), moreThanFit)
	brief, err := r.ledger.List(ctx, ledger.Filter{Name: in.Name, Success: in.Success.want}, limit, in.Offset)
	if err != nil {
		return tool.Reply{}, err
	}
	runs := tool.Fit(len(brief), roomBeforeNotice, func(n int) []ledger.Run { return brief[:n] })
	if len(runs) < len(brief) {
		return withNotice(runs, fmt.Sprintf("more runs follow; pass offset=%d", in.Offset+len(runs)))
	}
	for i := range runs {
		traced := slices.Clone(runs)
		if traced[i], err = r.ledger.Get(ctx, runs[i].ID); err != nil {
			break // pruned meanwhile
		}
		if text, err := json.Marshal(traced); err != nil || len(text) > roomBeforeNotice {
			break
		}
		runs = traced
	}
	return tool.Encode(runs)
}

type getRunArgs struct {
	RunID  string `json:"run_id"`
	Entry  *int   `json:"entry,omitempty" min:"0" jsonschema:"Whole result of this step_trace index"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

func (r runTools) get(ctx context.Context, in getRunArgs) (tool.Reply, error) {
	run, err := r.ledger.Get(ctx, in.RunID)
	if err != nil {
		reply, err := tool.Encode(struct {
			Error string `json:"error"`
		}{err.Error()})
		reply.IsError = true
		return reply, err
	}
	if in.Entry != nil {
		return r.result(ctx, in)
	}
	steps := run.Trace
	paging := tool.Paging{Offset: in.Offset, Noun: "steps", MaxBytes: roomBeforeNotice, More: "%d more steps; pass offset=%d"}
	run = tool.Page(steps, paging, func(shown []ledger.Step, _ string) ledger.Run {
		run.Trace = shown
		return run
	})
	return withNotice(run, paging.Notice(len(run.Trace), len(steps)))
}

func (r runTools) result(ctx context.Context, in getRunArgs) (tool.Reply, error) {
	whole, err := r.ledger.Result(ctx, in.RunID, *in.Entry)
	if err != nil {
		return tool.Reply{}, err
	}
	text, left := phrase.FirstBytes(strings.ToValidUTF8(whole[min(in.Offset, len(whole)):], ""), roomBeforeNotice)
	paging := tool.Paging{Offset: in.Offset, Noun: "bytes", More: "%d more bytes; pass offset=%d"}
	if notice := paging.Notice(len(whole)-left-in.Offset, len(whole)); notice != "" {
		text += "\n[" + notice + "]"
	}
	return tool.Encode(text)
}
