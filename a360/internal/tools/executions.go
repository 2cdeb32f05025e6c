package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
	"example.com/rpa-mcp.git/a360/internal/investigate"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

// maxName bounds a name from the Control Room in a result.
const maxName = 120

func (s *Server) executionTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("list_executions", "Runs, newest first.", s.listExecutions).WithTitle("Runs").WithTimeout(longJob),
		tool.Read("get_execution", "Status and error of a run.", s.getExecution).WithTitle("Run").WithTimeout(longJob),
	}
}

type listExecutionsArgs struct {
	Status string `json:"status,omitempty" jsonschema:"failed, running, completed"`
	Bot    string `json:"bot,omitempty" jsonschema:"Name or id"`
	windowArgs
	pageArgs
}

type executionList struct {
	listed
	Executions columnar.Rows[executionRow] `json:"executions,omitempty"`
}

type executionRow struct {
	ID      controlroom.ID     `json:"execution_id"`
	Status  controlroom.Status `json:"status"`
	Bot     string             `json:"bot,omitempty"`
	FileID  controlroom.ID     `json:"file_id,omitempty"`
	Type    string             `json:"type,omitempty"`
	Started string             `json:"started,omitempty"`
	Seconds int                `json:"seconds,omitempty"`
	Device  string             `json:"device,omitempty"`
	Message string             `json:"message,omitempty"`
}

func (s *Server) listExecutions(ctx context.Context, in listExecutionsArgs) (_ executionList, err error) {
	q := controlroom.Query{Bot: strings.TrimSpace(in.Bot), Page: in.page(20)}
	if q.Statuses, err = controlroom.ParseStatuses(in.Status); err != nil {
		return executionList{}, fmt.Errorf("argument status: %w", err)
	}
	if q.Window, err = in.window(time.Now()); err != nil {
		return executionList{}, err
	}
	// A failure belongs to the time when it ended, as in a triage.
	q.Times = controlroom.ByStartOrCreation
	if len(q.Statuses) > 0 && !slices.ContainsFunc(q.Statuses, func(status controlroom.Status) bool { return !status.Failed() }) {
		q.Times = controlroom.ByAnyTime
	}
	var rows []executionRow
	seen, err := s.Estate.Executions(ctx, q, func(run controlroom.Execution, _ int) bool {
		rows = append(rows, rowOf(run, 200))
		return true
	})
	if err != nil {
		return executionList{}, fmt.Errorf("list executions: %w", err)
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) executionList {
		list := executionList{describePage("run", q.Page, n, len(rows), seen.Total), rows[:n]}
		list.coverage = describeCoverage(seen)
		return list
	}), nil
}

func rowOf(run controlroom.Execution, maxMessage int) executionRow {
	row := executionRow{
		ID: run.ID, Status: run.Status, Bot: phrase.Compact(run.FileName, maxName), FileID: run.FileID,
		Started: stamp(run.Began()), Seconds: int(run.Ended().Sub(run.Began()).Seconds()),
		Device: phrase.Compact(run.DeviceName, maxName), Message: phrase.Compact(run.Text(), maxMessage),
	}
	if !run.IsBot() {
		row.Type = run.ActivityType
	} else if run.FromEditor() {
		row.Type = "editor run"
	}
	return row
}

type executionArgs struct {
	ID string `json:"execution_id" max:"200"`
}

// execution returns the run that the arguments name.
func (s *Server) execution(ctx context.Context, in executionArgs) (estate.Run, error) {
	id, err := requireID("execution_id", in.ID, "list_executions")
	if err != nil {
		return estate.Run{}, err
	}
	return s.Estate.Execution(ctx, id)
}

// requireID trims an id, as it is often pasted.
func requireID(argument, id, from string) (string, error) {
	if id = strings.TrimSpace(id); id == "" {
		return "", tool.Hint(errors.New("argument "+argument+": empty"), "take one from "+from)
	}
	return id, nil
}

type executionDetail struct {
	Verdict string `json:"verdict"`
	executionRow
	ErrorCode   controlroom.ID    `json:"error_code,omitempty"`
	CurrentBot  string            `json:"current_bot,omitempty"`
	CurrentLine controlroom.Count `json:"current_line,omitempty"`
	TotalLines  controlroom.Count `json:"total_lines,omitempty"`
	Command     string            `json:"command,omitempty"`
	Ended       string            `json:"ended,omitempty"`
	User        string            `json:"user,omitempty"`
	UserID      controlroom.ID    `json:"user_id,omitempty"`
	StartedBy   string            `json:"started_by,omitempty"`
	Queue       string            `json:"queue,omitempty"`
	QueueID     controlroom.ID    `json:"queue_id,omitempty"`
	ParentID    controlroom.ID    `json:"parent_execution_id,omitempty"`
	Label       string            `json:"label,omitempty"`
	// Outputs are masked, by the names of the output variables.
	Outputs         map[string]string `json:"outputs,omitempty"`
	OutputsNote     string            `json:"outputs_note,omitempty"`
	Source          string            `json:"source,omitempty"`
	OriginalExpired bool              `json:"original_expired,omitempty"`
}

func (s *Server) getExecution(ctx context.Context, in executionArgs) (executionDetail, error) {
	run, err := s.execution(ctx, in)
	if err != nil {
		return executionDetail{}, err
	}
	detail := executionDetail{
		executionRow: rowOf(run.Execution, 2000), ErrorCode: run.Error.Code,
		CurrentLine: run.CurrentLine, TotalLines: run.TotalLines, Command: phrase.Compact(run.Command, maxName),
		Ended: run.End.String(), User: phrase.Compact(run.UserName, maxName), UserID: run.UserID, StartedBy: run.InitiationType,
		Queue: phrase.Compact(run.QueueName, maxName), ParentID: run.ParentID, OriginalExpired: run.Expired, Label: phrase.Compact(run.BotLabel, maxName),
	}
	detail.Verdict = cmp.Or(detail.Bot, "The run") + " " + run.Status.Outcome() + "."
	if run.CurrentBotName != run.FileName {
		detail.CurrentBot = phrase.Compact(run.CurrentBotName, maxName)
	}
	if run.QueueID != "0" {
		detail.QueueID = run.QueueID
	}
	if run.Stored {
		detail.Source = "local archive"
	}
	outputs, err := s.Estate.Outputs(ctx, run)
	if err != nil {
		detail.OutputsNote = fmt.Sprintf("not read: %v", err)
	}
	detail.show(outputs)
	return detail, nil
}

// show adds the first outputs, and one that reports an error wherever it stands.
func (d *executionDetail) show(outputs []controlroom.Output) {
	const (
		maxBytes = 6000
		maxText  = 500
	)
	shown := investigate.MaskOutputs(outputs)
	left := len(shown)
	if output, reports := investigate.ErrorOutput(outputs); reports {
		d.Verdict += fmt.Sprintf(" Its output %s reports an error.", phrase.Compact(output.Name, maxName))
		shown = slices.Insert(shown, 0, output)
	}
	d.Outputs = map[string]string{}
	size := 0
	for _, output := range shown {
		name, text := phrase.Compact(output.Name, maxName), phrase.Compact(output.Text, maxText)
		size += len(name) + len(text) + len(`"":"",`)
		if size > maxBytes {
			d.OutputsNote = fmt.Sprintf("%d more are not shown", left-len(d.Outputs))
			return
		}
		d.Outputs[name] = text
	}
}
