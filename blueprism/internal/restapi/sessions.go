package restapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/shared/timespan"
)

// SessionFilter chooses sessions. Its zero value chooses all.
type SessionFilter struct {
	// Span keeps the sessions that were pending or running at any time within it.
	timespan.Span
	States []State
	// Process and Resource are whole names in any case, or a start followed by *.
	Process, Resource string
	// Limit lets reading stop after so many of the newest, if Since is zero.
	Limit int
}

func (f SessionFilter) keep(s Session) bool {
	return (len(f.States) == 0 || slices.Contains(f.States, s.Status)) &&
		nameMatches(f.Process, s.Process) && nameMatches(f.Resource, s.Resource) &&
		(s.Status.Live() || !s.LastSeen().Before(f.Since)) &&
		(f.Until.IsZero() || !s.Start.After(f.Until))
}

func (f SessionFilter) listing(states []State) listing[Session] {
	query := url.Values{"sortBy": {"StartTimeDesc"}}
	setName(query, "processName", f.Process)
	setName(query, "resourceName", f.Resource)
	setTime(query, "startTime[lte]", f.Until)
	if len(states) > 0 {
		query.Set("status", joinStates(states))
	}
	return listing[Session]{from: sessionsEndpoint, query: query, keep: f.keep, rank: func(s Session) int64 { return rankOf(s.Start.Time) }}
}

// listings splits a span in three, since the API has no "or": the sessions that
// are live, those that started within it, and those that started before it and
// ended later. Live ones come first, so that one which ends meanwhile is not lost.
func (f SessionFilter) listings() []listing[Session] {
	if f.Since.IsZero() {
		newest := f.listing(f.States)
		newest.enough = func(kept []Session) bool { return f.Limit > 0 && len(kept) >= f.Limit }
		return []listing[Session]{newest}
	}
	live := liveStates
	if len(f.States) > 0 {
		live = slices.DeleteFunc(slices.Clone(f.States), func(s State) bool { return !s.Live() })
	}
	var listings []listing[Session]
	if len(live) > 0 {
		listings = append(listings, f.listing(live))
	}
	if len(live) == len(f.States) {
		return listings
	}
	started := f.listing(f.States)
	setTime(started.query, "startTime[gte]", f.Since)
	started.floor = rankOf(f.Since)

	// This one never stops early: rows in the order of their start can look sorted by their end.
	ended := f.listing(f.States)
	setTime(ended.query, "startTime[lte]", f.Since)
	setTime(ended.query, "endTime[gte]", f.Since)
	return append(listings, started, ended)
}

// Sessions lists sessions, newest first.
func (c *Client) Sessions(ctx context.Context, filter SessionFilter) (List[Session], error) {
	var all List[Session]
	byID := map[string]Session{}
	for _, l := range filter.listings() {
		part, err := l.read(ctx, c)
		if err != nil {
			return List[Session]{}, err
		}
		for _, s := range part.Rows {
			byID[s.ID] = s
		}
		all.More = all.More || part.More
		all.Incomplete = cmp.Or(all.Incomplete, part.Incomplete)
	}
	all.Rows = slices.SortedFunc(maps.Values(byID), func(a, b Session) int {
		return cmp.Or(b.Start.Compare(a.Start.Time), cmp.Compare(b.Number, a.Number), strings.Compare(a.ID, b.ID))
	})
	return all, nil
}

// Session reads the session with a UUID.
func (c *Client) Session(ctx context.Context, id string) (Session, error) {
	var session Session
	if err := c.get(ctx, sessionEndpoint.at(id), nil, &session); err != nil {
		return Session{}, err
	}
	if session.ID == "" {
		return Session{}, shapeError(sessionEndpoint, nil)
	}
	return session, nil
}

// SessionNumbered reads the session with the number that Control Room shows.
func (c *Client) SessionNumbered(ctx context.Context, number int64) (Session, error) {
	found, err := listing[Session]{
		from:  sessionsEndpoint,
		query: url.Values{"sessionNumber[eq]": {strconv.FormatInt(number, 10)}, "sortBy": {"SessionNumberDesc"}},
		keep:  func(s Session) bool { return s.Number == number },
		rank:  func(s Session) int64 { return s.Number },
		floor: number,
	}.read(ctx, c)
	if err != nil {
		return Session{}, err
	}
	if len(found.Rows) == 0 {
		return Session{}, fmt.Errorf("no session numbered %d was found; %s", number, cmp.Or(found.Incomplete, sessionEndpoint.ifMissing))
	}
	return found.Rows[0], nil
}

const (
	logPageSize = 500
	// maxLogRows bounds the rows read from an API that ignores the order asked for.
	maxLogRows = 50_000
)

// LogEnd reads a session's log backwards until enough holds for the rows so far.
// Both enough's rows and the result's are oldest first.
func (c *Client) LogEnd(ctx context.Context, sessionID string, enough func([]LogRow) bool) (List[LogRow], error) {
	l := logListing(sessionID)
	l.enough = func(kept []LogRow) bool { return enough(oldestFirst(kept)) }
	list, err := l.read(ctx, c)
	list.Rows = oldestFirst(list.Rows)
	return list, err
}

// LogErrors reads one page of the latest ERROR rows before a row, oldest first.
func (c *Client) LogErrors(ctx context.Context, sessionID string, before int64) (List[LogRow], error) {
	l := logListing(sessionID)
	l.query.Set("result[strtw]", "ERROR")
	l.query.Set("logNumber[lte]", strconv.FormatInt(before-1, 10))
	l.keep = func(row LogRow) bool { return row.Number < before && strings.HasPrefix(row.Result, "ERROR") }
	l.maxRows = 1
	list, err := l.read(ctx, c)
	list.Rows = oldestFirst(list.Rows)
	return list, err
}

func logListing(sessionID string) listing[LogRow] {
	return listing[LogRow]{
		from:     logEndpoint.at(sessionID),
		query:    url.Values{"sortBy": {"LogNumberDesc"}},
		pageSize: logPageSize,
		maxRows:  maxLogRows,
		rank:     func(row LogRow) int64 { return row.Number },
	}
}

func oldestFirst(rows []LogRow) []LogRow {
	return slices.SortedFunc(slices.Values(rows), func(a, b LogRow) int { return cmp.Compare(a.Number, b.Number) })
}

func setName(query url.Values, field, pattern string) {
	start, open := strings.CutSuffix(pattern, "*")
	switch {
	case start == "":
	case open:
		query.Set(field+"[strtw]", start)
	default:
		query.Set(field+"[eq]", pattern)
	}
}

func nameMatches(pattern, name string) bool {
	if start, open := strings.CutSuffix(pattern, "*"); open {
		return strings.HasPrefix(strings.ToLower(name), strings.ToLower(start))
	}
	return pattern == "" || strings.EqualFold(pattern, name)
}

func joinStates(states []State) string {
	names := make([]string, len(states))
	for i, state := range states {
		names[i] = string(state)
	}
	return strings.Join(names, ",")
}
