package apisim

import (
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

// firstLogID keeps a row's id apart from its number.
const firstLogID = 5_000_000

func (c call) notFound(what string) { reply(c.writer, http.StatusNotFound, what+" not found") }

func withSession(serve func(call, *Session)) func(call) {
	return func(c call) {
		at := slices.IndexFunc(c.estate.Sessions, func(s *Session) bool { return s.SessionID == c.request.PathValue("session") })
		if at < 0 {
			c.notFound("Session")
			return
		}
		serve(c, c.estate.Sessions[at])
	}
}

func withQueue(serve func(call, *Queue)) func(call) {
	return func(c call) {
		at := slices.IndexFunc(c.estate.Queues, func(q *Queue) bool { return q.ID == c.request.PathValue("queue") })
		if at < 0 {
			c.notFound("Queue")
			return
		}
		serve(c, c.estate.Queues[at])
	}
}

func (c call) sessions() {
	tableOf(c.estate.Sessions, []column[*Session]{
		{filter: "processName", text: func(s *Session) string { return s.ProcessName }},
		{filter: "resourceName", text: func(s *Session) string { return s.ResourceName }},
		{filter: "status", enum: true, text: func(s *Session) string { return s.Status }},
		{filter: "sessionNumber", sort: "SessionNumber", number: func(s *Session) int64 { return int64(s.SessionNumber) }},
		{filter: "startTime", sort: "StartTime", number: func(s *Session) int64 { return nanoseconds(s.StartTime) }},
		{filter: "endTime", sort: "EndTime", number: func(s *Session) int64 { return nanoseconds(s.EndTime) }},
	}...).serve(c)
}

func (c call) session(s *Session) { reply(c.writer, http.StatusOK, s) }

func (c call) startupParameters(s *Session) {
	reply(c.writer, http.StatusOK, struct {
		Parameters map[string]Value `json:"parameters"`
	}{Parameters: s.Parameters})
}

// logTable spreads the rows evenly from the session's start to its latest stage.
func logTable(s *Session) table[LogRow] {
	// ends[i] is the number of rows up to Log[i], with their repeats.
	ends := make([]int, len(s.Log))
	length := 0
	for i, row := range s.Log {
		length += 1 + row.Repeats
		ends[i] = length
	}
	start := time.Time(s.StartTime)
	step := time.Time(s.StageStarted).Sub(start) / time.Duration(max(1, length))
	return table[LogRow]{
		length: length,
		stored: "LogNumber",
		row: func(i int) LogRow {
			row := s.Log[sort.SearchInts(ends, i+1)]
			row.LogNumber = i + 1
			row.LogID = firstLogID + row.LogNumber
			row.ResourceStartTime = Moment(start.Add(time.Duration(i) * step))
			return row
		},
		columns: []column[LogRow]{
			{filter: "logNumber", sort: "LogNumber", number: func(r LogRow) int64 { return int64(r.LogNumber) }},
			{filter: "result", text: func(r LogRow) string { return r.Result }},
			{filter: "stageType", enum: true, text: func(r LogRow) string { return r.StageType }},
		},
	}
}

func (c call) log(s *Session) { logTable(s).serve(c) }

// stageParameters gives every call the session's own parameters as its inputs.
func (c call) stageParameters(s *Session) {
	log := logTable(s)
	id, _ := strconv.Atoi(c.request.PathValue("log"))
	number := id - firstLogID
	if number < 1 || number > log.length || !log.row(number-1).HasParameters {
		c.notFound("Log")
		return
	}
	reply(c.writer, http.StatusOK, struct {
		Inputs  map[string]Value `json:"inputs"`
		Outputs map[string]Value `json:"outputs"`
	}{Inputs: s.Parameters, Outputs: map[string]Value{}})
}

func (c call) resources() {
	rows := c.estate.Resources
	if !c.IgnoreFilters {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r Resource) bool { return slices.Contains(r.Attributes, "Retired") })
	}
	tableOf(rows).serve(c)
}

func (c call) scheduleLogs() {
	tableOf(c.estate.ScheduleLogs, []column[ScheduleLog]{
		{filter: "scheduleLogStatus", enum: true, text: func(l ScheduleLog) string { return strings.ToUpper(l.Status[:1]) + l.Status[1:] }},
		{filter: "startTime", number: func(l ScheduleLog) int64 { return nanoseconds(l.StartTime) }},
		{filter: "endTime", number: func(l ScheduleLog) int64 { return nanoseconds(l.EndTime) }},
	}...).serve(c)
}

// queues counts attempts, and counts deferred items as pending.
func (c call) queues() {
	type row struct {
		ID                   string `json:"id"`
		Name                 string `json:"name"`
		Status               string `json:"status"`
		PendingItemCount     int    `json:"pendingItemCount"`
		LockedItemCount      int    `json:"lockedItemCount"`
		CompletedItemCount   int    `json:"completedItemCount"`
		ExceptionedItemCount int    `json:"exceptionedItemCount"`
		TotalItemCount       int    `json:"totalItemCount"`
	}
	var rows []row
	for _, q := range c.estate.Queues {
		counts := map[string]int{}
		for _, item := range q.Items {
			counts[item.State]++
		}
		rows = append(rows, row{
			ID: q.ID, Name: q.Name, Status: q.Status, TotalItemCount: len(q.Items),
			PendingItemCount: counts["Pending"] + counts["Deferred"], LockedItemCount: counts["Locked"],
			CompletedItemCount: counts["Completed"], ExceptionedItemCount: counts["Exceptioned"],
		})
	}
	tableOf(rows).serve(c)
}

func (c call) items(q *Queue) {
	tableOf(q.Items, []column[Item]{
		{filter: "state", enum: true, text: func(i Item) string { return i.State }},
		{filter: "keyValue", text: func(i Item) string { return i.KeyValue }},
		{filter: "loadedDate", sort: "Loaded", number: func(i Item) int64 { return nanoseconds(i.LoadedDate) }},
		{filter: "lastUpdated", sort: "LastUpdated", number: func(i Item) int64 { return nanoseconds(i.LastUpdated) }},
	}...).serve(c)
}

func (c call) item(q *Queue) {
	for _, item := range slices.Backward(q.Items) {
		if item.ID == c.request.PathValue("item") {
			reply(c.writer, http.StatusOK, struct {
				Item
				Data Collection `json:"data"`
			}{Item: item, Data: item.Data})
			return
		}
	}
	c.notFound("Item")
}
