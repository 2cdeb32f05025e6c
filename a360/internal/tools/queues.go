package tools

import (
	"context"
	"errors"
	"fmt"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/tool"
)

func (s *Server) queueTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("list_queues", "WLM queues, with waiting and failed counts.", s.listQueues).WithTimeout(longJob),
		tool.Read("list_work_items", "A queue's items, each with its execution_id.", s.listWorkItems).WithTimeout(longJob),
	}
}

type queueList struct {
	listed
	Queues columnar.Rows[queueRow] `json:"queues,omitempty"`
}

// queueRow's counts are absent when they are unknown.
type queueRow struct {
	ID      controlroom.ID `json:"queue_id"`
	Name    string         `json:"name"`
	Status  string         `json:"status,omitempty"`
	Items   *int           `json:"items,omitempty"`
	Waiting *int           `json:"waiting,omitempty"`
	Failed  *int           `json:"failed,omitempty"`
}

func (s *Server) listQueues(ctx context.Context, in pageArgs) (queueList, error) {
	page := in.page(20)
	page.Limit = min(page.Limit, 100) // each queue costs three requests
	queues, total, err := s.Estate.Room.Queues(ctx, page)
	if err != nil {
		return queueList{}, fmt.Errorf("list queues: %w", err)
	}
	var (
		rows      []queueRow
		uncounted error
	)
	for i, queue := range queues {
		tool.Progress(ctx, i, len(queues), "counting work items")
		row := queueRow{ID: queue.ID, Name: phrase.Compact(queue.Name, maxName), Status: queue.Status}
		if !errors.Is(uncounted, controlroom.ErrUnavailable) {
			if err := s.countItems(ctx, &row); err != nil {
				uncounted = err
			}
		}
		rows = append(rows, row)
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) queueList {
		list := queueList{describePage("queue", page, n, len(rows), total), rows[:n]}
		failing := 0
		for _, row := range list.Queues {
			if row.Failed != nil && *row.Failed > 0 {
				failing++
			}
		}
		if failing > 0 {
			list.Verdict += fmt.Sprintf(" %d with failed items: see list_work_items with status=failed.", failing)
		}
		if uncounted != nil {
			list.Partial = fmt.Sprintf("some queues were not counted: %v", uncounted)
		}
		return list
	}), nil
}

func (s *Server) countItems(ctx context.Context, row *queueRow) error {
	for word, into := range map[string]**int{"all": &row.Items, "waiting": &row.Waiting, "failed": &row.Failed} {
		total, err := s.Estate.Room.CountWorkItems(ctx, string(row.ID), word)
		if err != nil {
			return err
		}
		if total != controlroom.UnknownTotal {
			*into = &total
		}
	}
	return nil
}

type listWorkItemsArgs struct {
	QueueID string `json:"queue_id" max:"200"`
	Status  string `json:"status,omitempty" jsonschema:"failed, waiting, completed" max:"40"`
	pageArgs
}

type workItemList struct {
	listed
	Items columnar.Rows[workItemRow] `json:"work_items,omitempty"`
}

type workItemRow struct {
	ID          controlroom.ID    `json:"id"`
	Status      string            `json:"status"`
	ExecutionID controlroom.ID    `json:"execution_id,omitempty"`
	Error       string            `json:"error,omitempty"`
	Result      string            `json:"result,omitempty"`
	Retries     controlroom.Count `json:"retries,omitempty"`
	Ended       string            `json:"ended,omitempty"`
}

func (s *Server) listWorkItems(ctx context.Context, in listWorkItemsArgs) (workItemList, error) {
	id, err := requireID("queue_id", in.QueueID, "list_queues")
	if err != nil {
		return workItemList{}, err
	}
	statuses, err := controlroom.ParseItemStatuses(in.Status)
	if err != nil {
		return workItemList{}, fmt.Errorf("argument status: %w", err)
	}
	page := in.page(20)
	items, total, err := s.Estate.Room.WorkItems(ctx, id, statuses, page)
	if err != nil {
		return workItemList{}, fmt.Errorf("list work items: %w", err)
	}
	rows := make([]workItemRow, len(items))
	for i, item := range items {
		rows[i] = workItemRow{
			ID: item.ID, Status: item.Status, Retries: item.Retries, Ended: item.End.String(),
			Error: phrase.Compact(redact.Message(item.Error), 200), Result: phrase.Compact(redact.Message(item.Result), 100),
		}
		if item.ExecutionID != "0" {
			rows[i].ExecutionID = item.ExecutionID
		}
	}
	return tool.Fit(len(rows), tool.MaxText, func(n int) workItemList {
		return workItemList{describePage("work item", page, n, len(rows), total), rows[:n]}
	}), nil
}
