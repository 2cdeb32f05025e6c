package playbook

import (
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/autopilot/internal/fileserver"
	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/sheet"
)

// TableResult is the kind of an extract_table step's result.
const TableResult = "table"

// Extraction is the fields of extract_table, beside Target and Path.
type Extraction struct {
	Next    string `json:"next,omitempty"`
	MaxRows number `json:"max_rows,omitempty"`
}

// TableStep returns the step that repeats an extraction.
func TableStep(query page.TableQuery, path string) Step {
	step := Step{Action: "extract_table", Path: path}
	step.Target, step.Next = query.Target, query.Next
	if query.MaxRows > 0 {
		step.MaxRows = numberOf(query.MaxRows)
	}
	return step
}

// TableData is an extracted table as a reply and a variable hold it.
type TableData struct {
	// Total counts the rows that were read.
	Total int `json:"total"`
	// Partial says why those are not all the rows.
	Partial string `json:"partial,omitempty"`
	Note    string `json:"note,omitempty"`
	// Pages is set if there were several.
	Pages int `json:"pages,omitempty"`
	// Path is the file that the rows were written to.
	Path    string     `json:"path,omitempty"`
	Columns []string   `json:"columns"`
	Data    [][]string `json:"data,omitzero"`
	Footer  [][]string `json:"footer,omitempty"`
	// More says how to get the rows that a reply has no room for.
	More string `json:"more,omitempty"`
}

// ExtractTable reads a table and, given a path, writes it there.
func ExtractTable(ctx context.Context, p *page.Page, files fileserver.Policy, query page.TableQuery, path string) (page.Table, TableData, error) {
	if path != "" {
		resolved, err := files.ResolveOutput(path)
		if err != nil {
			return page.Table{}, TableData{}, err
		}
		if err := sheet.CheckPath(resolved); err != nil {
			return page.Table{}, TableData{}, err
		}
		path = resolved
	}
	table, err := p.ExtractTable(ctx, query)
	if err != nil {
		return table, TableData{}, err
	}
	data := TableData{
		Total: len(table.Data), Partial: table.Partial, Note: table.Note, Path: path,
		Columns: table.Columns, Data: table.Data, Footer: table.Footer,
	}
	if table.Pages > 1 {
		data.Pages = table.Pages
	}
	if path != "" {
		err = sheet.Write(path, table.Columns, sheet.RowsOf(table.Data))
	}
	return table, data, err
}

// extractTable fails when it could not read rows that it was asked for, since no
// one reads a replay's notes before its next step uses the table.
func (r *replay) extractTable(ctx context.Context, s Step) (Result, error) {
	query := page.TableQuery{Target: s.selector(), Next: s.Next, MaxRows: int(s.MaxRows.or(0))}
	if err := r.awaitReadable(ctx, s); err != nil {
		return Result{}, err
	}
	table, data, err := ExtractTable(ctx, r.page, r.Files, query, s.Path)
	if err != nil {
		return Result{}, err
	}
	if table.Interrupted {
		return Result{}, fmt.Errorf("only %d rows were read: %s", data.Total, data.Partial)
	}
	if data.Path != "" && s.Store == "" {
		data.Data = nil
	}
	text, err := marshal(data)
	return Result{Type: TableResult, Text: string(text)}, err
}

// awaitReadable waits for a target that has no role, which locate would pass on unseen.
func (r *replay) awaitReadable(ctx context.Context, s Step) error {
	if s.Role != "" || s.selector() == "" {
		return nil
	}
	return r.page.Wait(ctx, page.Condition{Target: s.selector(), Timeout: r.patience})
}

// extractValue reads one element's text, or a field's value.
func (r *replay) extractValue(ctx context.Context, s Step) (Result, error) {
	// The element will not come if the site has refused the submit before it.
	if err := r.settleAttempt(ctx, false); err != nil {
		return Result{}, err
	}
	if err := r.awaitReadable(ctx, s); err != nil {
		return Result{}, err
	}
	target, err := r.locate(ctx, s.Locator)
	if err != nil {
		return Result{}, err
	}
	text, err := r.page.TextOf(ctx, target)
	return Result{Type: TextResult, Text: text}, err
}

func (r *replay) runScript(ctx context.Context, s Step) (Result, error) {
	value, err := r.page.RunScript(ctx, s.Script)
	if err == nil && value.Withheld && s.Store != "" {
		err = errors.New("its value is withheld while a filled secret is in the page, so it cannot be stored")
	}
	return Result{Type: ScriptResult, Text: value.String(), Empty: value.JSON == nil || string(value.JSON) == "null"}, err
}
