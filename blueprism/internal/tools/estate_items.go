package tools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/estate"
	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/blueprism/internal/secret"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	// maxDataRows bounds a page with data, which costs a request for each case.
	maxDataRows = 10
	maxReasons  = 10
	maxQueues   = 40
)

type queueItemsArgs struct {
	Queue       string `json:"queue,omitempty"`
	State       string `json:"state,omitempty" enum:"Pending,Locked,Deferred,Completed,Exceptioned"`
	Key         string `json:"key,omitempty"`
	Reason      string `json:"reason,omitempty"`
	SessionID   string `json:"session_id,omitempty"`
	Since       string `json:"since,omitempty"`
	IncludeData bool   `json:"include_data,omitempty"`
	Limit       int    `json:"limit,omitempty" min:"0"`
	Offset      int    `json:"offset,omitempty" min:"0"`
}

type caseList struct {
	Summary    string                   `json:"summary"`
	Total      int                      `json:"total"`
	ByState    map[restapi.State]int    `json:"byState,omitempty"`
	ByQueue    map[string]int           `json:"byQueue,omitempty"`
	Reasons    columnar.Rows[reasonRow] `json:"reasons,omitempty"`
	Items      columnar.Rows[caseRow]   `json:"items,omitempty"`
	NotChecked []string                 `json:"notChecked,omitempty"`
	More       string                   `json:"more,omitempty"`
}

// reasonRow is a group of failed cases, with the latest as its example.
type reasonRow struct {
	Cases     int    `json:"cases"`
	Reason    string `json:"reason"`
	SessionID string `json:"sessionId,omitempty"`
}

type caseRow struct {
	Queue     string            `json:"queue,omitempty"`
	Key       string            `json:"key"`
	State     restapi.State     `json:"state"`
	Status    string            `json:"status,omitempty"`
	Attempts  int               `json:"attempts"`
	Updated   string            `json:"updated,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	SessionID string            `json:"sessionId,omitempty"`
	Data      map[string]string `json:"data,omitempty"`
}

func (s *Server) caseFilter(ctx context.Context, in queueItemsArgs) (estate.CaseFilter, error) {
	filter := estate.CaseFilter{Queue: in.Queue, State: restapi.State(in.State), Key: in.Key, Reason: in.Reason}
	span, err := timespan.Parse(in.Since, "", time.Now())
	if err != nil {
		return filter, err
	}
	filter.Since = span.Since
	if in.SessionID != "" {
		session, err := s.Estate.FindSession(ctx, in.SessionID)
		if err != nil {
			return filter, err
		}
		filter.SessionID = session.ID
		filter.Since = cmp.Or(filter.Since, session.Start.Time)
	}
	// A case that waits or is locked matters however long ago it last changed.
	unfinished := filter.State == restapi.Pending || filter.State == restapi.Locked || filter.State == restapi.Deferred
	if filter.Since.IsZero() && in.Queue == "" && in.Key == "" && !unfinished {
		filter.Since = time.Now().Add(-defaultPeriod)
	}
	return filter, nil
}

func (s *Server) queueItems(ctx context.Context, in queueItemsArgs) (caseList, error) {
	filter, err := s.caseFilter(ctx, in)
	if err != nil {
		return caseList{}, err
	}
	found, err := s.Estate.Cases(ctx, filter)
	if err != nil {
		return caseList{}, err
	}
	paging := tool.Paging{Offset: in.Offset, Noun: "cases", MaxRows: cmp.Or(in.Limit, defaultEstateRows)}
	// A reason may repeat a password from the data.
	passwords := mask.New(secret.Hidden)
	data := map[string]map[string]string{}
	if in.IncludeData {
		paging.MaxRows = min(paging.MaxRows, maxDataRows)
		for _, c := range tool.Window(found.Cases, in.Offset, paging.MaxRows) {
			values, err := s.Estate.API.ItemData(ctx, c.Queue.ID, c.ID)
			if err != nil {
				found.Gaps = append(found.Gaps, fmt.Sprintf("data of %.60q: %v", c.Key, err))
			}
			passwords.Add(values.Passwords...)
			data[c.ID] = s.showValues(values)
		}
	}
	show := func(text string, limit int) string { return s.estateText(passwords.Mask(text), limit) }
	list := summarizeCases(found, filter.Since, show)
	return tool.Page(found.Cases, paging, func(cases []estate.Case, notice string) caseList {
		page := list
		page.More = notice
		for _, c := range cases {
			row := caseRow{
				Key: show(c.Key, maxName), State: c.State, Status: show(c.Status, maxName), Attempts: c.Attempt,
				Updated: timeText(c.Changed()), Reason: show(c.Reason, maxReason), SessionID: c.SessionID, Data: data[c.ID],
			}
			if in.Queue == "" {
				row.Queue = show(c.Queue.Name, maxName)
			}
			page.Items = append(page.Items, row)
		}
		return page
	}), nil
}

func summarizeCases(found estate.Cases, since time.Time, show func(text string, limit int) string) caseList {
	list := caseList{Total: len(found.Cases), ByState: map[restapi.State]int{}, NotChecked: found.Gaps}
	list.Summary = phrase.Plural(len(found.Cases), "matching case") + " in " + phrase.Plural(len(found.Queues), "queue")
	if !since.IsZero() {
		list.Summary += ", changed since " + timeText(since)
	}
	list.Summary += "."
	if len(found.Gaps) > 0 {
		list.Summary += " Not everything could be read."
	}
	items := make([]restapi.Item, len(found.Cases))
	inQueue := map[string]int{}
	for i, c := range found.Cases {
		items[i] = c.Item
		list.ByState[c.State]++
		inQueue[c.Queue.ID]++
	}
	if len(found.Queues) > 1 {
		list.ByQueue = map[string]int{}
		for _, queue := range tool.Window(found.Queues, 0, maxQueues) {
			list.ByQueue[show(queue.Name, maxName/2)] = inQueue[queue.ID]
		}
		if len(found.Queues) > maxQueues {
			list.Summary += fmt.Sprintf(" byQueue has the first %d queues.", maxQueues)
		}
	}
	groups := health.GroupItems(items)
	for _, group := range tool.Window(groups, 0, maxReasons) {
		list.Reasons = append(list.Reasons, reasonRow{Cases: len(group), Reason: show(group[0].Reason, maxReason), SessionID: group[0].SessionID})
	}
	if len(groups) > maxReasons {
		list.Summary += fmt.Sprintf(" The %d commonest of %d reasons are shown; pass reason for the cases of any.", maxReasons, len(groups))
	}
	return list
}
