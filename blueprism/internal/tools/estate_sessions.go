package tools

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/health"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/timespan"
	"example.com/rpa-mcp.git/shared/tool"
)

const defaultEstateRows = 20

type sessionsArgs struct {
	Status   string `json:"status,omitempty" jsonschema:"Such as Terminated,Stopped"`
	Process  string `json:"process,omitempty"`
	Resource string `json:"resource,omitempty"`
	Since    string `json:"since,omitempty"`
	Until    string `json:"until,omitempty"`
	Limit    int    `json:"limit,omitempty" min:"0"`
	Offset   int    `json:"offset,omitempty" min:"0"`
}

type sessionList struct {
	Summary string `json:"summary"`
	// Total and ByStatus are given only when every matching session was read.
	Total      *int                      `json:"total,omitempty"`
	ByStatus   map[restapi.State]int     `json:"byStatus,omitempty"`
	Sessions   columnar.Rows[sessionRow] `json:"sessions,omitempty"`
	NotChecked []string                  `json:"notChecked,omitempty"`
	More       string                    `json:"more,omitempty"`
}

type sessionRow struct {
	SessionID   string        `json:"sessionId"`
	Number      int64         `json:"number"`
	Process     string        `json:"process"`
	Resource    string        `json:"resource"`
	Status      restapi.State `json:"status"`
	Started     string        `json:"started,omitempty"`
	Ended       string        `json:"ended,omitempty"`
	LatestStage string        `json:"latestStage,omitempty"`
	// StageStarted is given for a live session, whose stage may hang.
	StageStarted string `json:"stageStarted,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

func (s *Server) describeSession(session restapi.Session, mask func(string) string) sessionRow {
	row := sessionRow{
		SessionID:   session.ID,
		Number:      session.Number,
		Process:     s.estateText(session.Process, maxName),
		Resource:    s.estateText(session.Resource, maxName),
		Status:      session.Status,
		Started:     timeText(session.Start.Time),
		Ended:       timeText(session.End.Time),
		LatestStage: s.estateText(session.LatestStage, maxName),
		Reason:      s.estateText(mask(health.Reason(session)), maxReason),
	}
	if session.Status.Live() {
		row.StageStarted = timeText(session.StageStarted.Time)
	}
	return row
}

func (s *Server) sessions(ctx context.Context, in sessionsArgs) (sessionList, error) {
	span, err := timespan.Parse(in.Since, in.Until, time.Now())
	if err != nil {
		return sessionList{}, err
	}
	states, err := statesOf("status", in.Status, restapi.SessionStates)
	if err != nil {
		return sessionList{}, err
	}
	paging := tool.Paging{Offset: in.Offset, Noun: "sessions", MaxRows: cmp.Or(in.Limit, defaultEstateRows)}
	found, err := s.Estate.API.Sessions(ctx, restapi.SessionFilter{
		Span: span, States: states, Process: in.Process, Resource: in.Resource,
		// One more than the page shows whether another follows.
		Limit: in.Offset + paging.MaxRows + 1,
	})
	if err != nil {
		return sessionList{}, err
	}
	list := summarizeSessions(found)
	if found.More {
		paging.More = "at least %d more sessions; call again with offset=%d"
	}
	return tool.Page(found.Rows, paging, func(sessions []restapi.Session, notice string) sessionList {
		page := list
		page.More = notice
		for _, session := range sessions {
			page.Sessions = append(page.Sessions, s.describeSession(session, s.Estate.API.Mask))
		}
		return page
	}), nil
}

func summarizeSessions(found restapi.List[restapi.Session]) sessionList {
	count := phrase.Plural(len(found.Rows), "session")
	switch {
	case found.Incomplete != "":
		return sessionList{Summary: fmt.Sprintf("At least %s.", count), NotChecked: []string{found.Incomplete}}
	case found.More:
		return sessionList{Summary: fmt.Sprintf("At least %s; pass since to count them.", count)}
	}
	list := sessionList{Summary: count + ".", Total: new(len(found.Rows)), ByStatus: map[restapi.State]int{}}
	if len(found.Rows) == 0 {
		list.Summary = "None of the sessions that the account may see matches. A name must be whole, or end in *."
	}
	for _, session := range found.Rows {
		list.ByStatus[session.Status]++
	}
	return list
}
