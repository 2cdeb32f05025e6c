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
		return withNotice(runs, fmt.Sprintf("[more runs follow; pass offset=%d]", in.Offset+len(runs)))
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
	rest := run.Trace[min(in.Offset, len(run.Trace)):]
	run = tool.Fit(len(rest), roomBeforeNotice, func(n int) ledger.Run {
		run.Trace = rest[:n]
		return run
	})
	if left := len(rest) - len(run.Trace); left > 0 {
		return withNotice(run, fmt.Sprintf("[%d more steps; pass offset=%d]", left, in.Offset+len(run.Trace)))
	}
	return tool.Encode(run)
}

func (r runTools) result(ctx context.Context, in getRunArgs) (tool.Reply, error) {
	whole, err := r.ledger.Result(ctx, in.RunID, *in.Entry)
	if err != nil {
		return tool.Reply{}, err
	}
	text, left := firstBytes(strings.ToValidUTF8(whole[min(in.Offset, len(whole)):], ""), roomBeforeNotice)
	if left > 0 {
		text += fmt.Sprintf("\n[%d more bytes; pass offset=%d]", left, len(whole)-left)
	}
	return tool.Encode(text)
}
