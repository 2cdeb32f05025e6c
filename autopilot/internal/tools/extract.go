package tools

import (
	"context"
	"errors"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/tool"
)

// latest keeps the last long result of each profile, so that an offset pages
// through it and does not turn the pages, or run the script, again.
type latest[T any] struct{ byProfile sync.Map }

type kept[T any] struct {
	request any
	result  T
}

// put keeps a result until the profile's browser closes.
func (l *latest[T]) put(s *profile.Session, request any, result T) {
	if _, replaced := l.byProfile.Swap(s.Page, kept[T]{request: request, result: result}); !replaced {
		browser := s.Page
		context.AfterFunc(browser.Life(), func() { l.byProfile.Delete(browser) })
	}
}

// get returns the kept result if it answers this request.
func (l *latest[T]) get(s *profile.Session, request any) (result T, found bool) {
	value, _ := l.byProfile.Load(s.Page)
	last, found := value.(kept[T])
	return last.result, found && last.request == request
}

type extractTableArgs struct {
	Target  string `json:"target,omitempty" max:"2000"`
	Next    string `json:"next,omitempty" max:"2000"`
	MaxRows int    `json:"max_rows,omitempty" min:"0" max:"200000"`
	Path    string `json:"path,omitempty" path:"true"`
	Offset  int    `json:"offset,omitempty" min:"0"`
}

func (b *Browser) extractTable(ctx context.Context, s *profile.Session, in extractTableArgs) (tool.Reply, error) {
	query := page.TableQuery{Target: in.Target, Next: in.Next, MaxRows: in.MaxRows}
	table, found := b.tables.get(s, query)
	if in.Offset > 0 && !found && in.Next != "" {
		return tool.Reply{}, errors.New("offset continues the last extract_table, which had other arguments; go to the first page, and call without offset")
	}
	if in.Offset == 0 || !found {
		var read page.Table
		var err error
		if read, table, err = playbook.ExtractTable(ctx, s.Page, b.Files, query, in.Path); err != nil {
			return tool.Reply{}, err
		}
		b.tables.put(s, query, table)
		b.record(s, playbook.TableStep(read.Query, in.Path))
	}
	if table.Path != "" && in.Offset == 0 {
		table.Data = nil
		return tool.Encode(table)
	}
	paging := tool.Paging{
		Offset: in.Offset, Noun: "rows", MaxBytes: replyBudget,
		More: "%d more rows; call again with offset=%d, or give path to write them all",
	}
	return tool.Encode(tool.Page(table.Data, paging, func(rows [][]string, notice string) playbook.TableData {
		table.Data, table.More = rows, notice
		return table
	}))
}

type scriptArgs struct {
	Script string `json:"script"`
	Offset int    `json:"offset,omitempty" min:"0"`
}

// runJS keeps the value in a block of its own, so that it can be parsed.
func (b *Browser) runJS(ctx context.Context, s *profile.Session, in scriptArgs) (tool.Reply, error) {
	before := s.URL()
	text, found := b.scripts.get(s, in.Script)
	if in.Offset == 0 || !found {
		value, err := s.RunScript(ctx, in.Script)
		if err != nil {
			return tool.Reply{}, err
		}
		b.record(s, playbook.Step{Action: "run_js", Script: in.Script})
		text = value.String()
		b.scripts.put(s, in.Script, text)
	}
	effects := strings.Join(s.Events().Lines(), "\n")
	if s.URL() != before {
		effects = strings.TrimSpace(b.status(s, "") + "\n" + effects)
	}
	budget := replyBudget - min(len(effects), replyBudget/2)
	// A limit in characters just under the budget keeps excerpt from ending at a line break.
	text = excerpt(page.Reading{Text: b.Mask(text)}, in.Offset, budget-1, budget, "the script does not run again if you pass it with")
	reply := tool.Reply{Blocks: []tool.Block{{Text: text}}}
	if effects != "" {
		reply.Blocks = append(reply.Blocks, tool.Block{Text: effects})
	}
	return reply, nil
}
