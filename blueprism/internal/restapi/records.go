package restapi

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Time is a moment from the API, in UTC. It is zero for "never", which the API
// writes as null or as the year 1.
type Time struct{ time.Time }

// UnmarshalJSON takes a time without an offset for UTC.
func (t *Time) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil || text == "" {
		return err
	}
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		parsed, err = time.Parse("2006-01-02T15:04:05", text)
	}
	if err != nil {
		return &json.UnmarshalTypeError{Value: "string", Type: reflect.TypeFor[Time]()}
	}
	if parsed.Year() > 1 {
		t.Time = parsed.UTC()
	}
	return nil
}

// State is the status of a session, resource, queue, item or schedule run.
type State string

// The states that callers tell apart.
const (
	Pending         State = "Pending"
	Running         State = "Running"
	Warning         State = "Warning"
	Stopping        State = "Stopping"
	Stopped         State = "Stopped"
	Completed       State = "Completed"
	Terminated      State = "Terminated"
	Locked          State = "Locked"
	Deferred        State = "Deferred"
	Exceptioned     State = "Exceptioned"
	PartExceptioned State = "PartExceptioned"
	Offline         State = "Offline"
	Missing         State = "Missing"
	Paused          State = "Paused"
)

var (
	liveStates = []State{Pending, Running, Warning, Stopping}
	// SessionStates are the documented states of a session.
	SessionStates = []State{Pending, Running, Warning, Stopping, Stopped, Completed, Terminated}
	// ItemStates are the documented states of a queue item.
	ItemStates = []State{Pending, Locked, Deferred, Completed, Exceptioned}
)

// UnmarshalText capitalises the state, which schedule logs write as "partExceptioned".
func (s *State) UnmarshalText(text []byte) error {
	first := min(1, len(text))
	*s = State(strings.ToUpper(string(text[:first])) + string(text[first:]))
	return nil
}

// Live reports whether a session in this state has yet to end.
func (s State) Live() bool { return slices.Contains(liveStates, s) }

// Session is one run of a process.
type Session struct {
	ID               string `json:"sessionId"`
	Number           int64  `json:"sessionNumber"`
	Process          string `json:"processName"`
	Resource         string `json:"resourceName"`
	Status           State  `json:"status"`
	Start            Time   `json:"startTime"`
	End              Time   `json:"endTime"`
	LatestStage      string `json:"latestStage"`
	StageStarted     Time   `json:"stageStarted"`
	ExceptionType    string `json:"exceptionType"`
	ExceptionMessage string `json:"exceptionMessage"`
	// TerminationReason is None, ProcessError, InternalError or empty.
	TerminationReason string `json:"terminationReason"`
}

// LastSeen is the latest time in the session's record.
func (s Session) LastSeen() time.Time { return latest(s.Start, s.StageStarted, s.End) }

// LogRow is one stage's entry in a session's log.
type LogRow struct {
	ID            int64  `json:"logId"`
	Number        int64  `json:"logNumber"`
	StageID       string `json:"stageId"`
	StageName     string `json:"stageName"`
	StageType     string `json:"stageType"`
	Process       string `json:"processName"`
	Page          string `json:"pageName"`
	Object        string `json:"objectName"`
	Action        string `json:"actionName"`
	Result        string `json:"result"`
	ResultType    string `json:"resultType"`
	Start         Time   `json:"resourceStartTime"`
	End           Time   `json:"resourceEndTime"`
	HasParameters bool   `json:"hasParameters"`
}

// Resource is a machine that runs sessions.
type Resource struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Status     State    `json:"displayStatus"`
	Attributes []string `json:"attributes"`
	Type       string   `json:"resourceType"`
}

// ScheduleRun is one run of a schedule. It names no session and no reason.
type ScheduleRun struct {
	ID       int64  `json:"scheduleLogId"`
	Schedule string `json:"scheduleName"`
	Status   State  `json:"status"`
	Start    Time   `json:"startTime"`
	End      Time   `json:"endTime"`
}

// Queue is a work queue, with the API's own counts of its whole content.
type Queue struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Status      State  `json:"status"`
	Pending     int    `json:"pendingItemCount"`
	Locked      int    `json:"lockedItemCount"`
	Completed   int    `json:"completedItemCount"`
	Exceptioned int    `json:"exceptionedItemCount"`
}

// Item is one attempt at a case. The attempts of a case share their ID.
type Item struct {
	ID    string `json:"id"`
	Ident int64  `json:"ident"`
	Key   string `json:"keyValue"`
	State State  `json:"state"`
	// Status is free text that the process sets.
	Status      string `json:"status"`
	Attempt     int    `json:"attemptNumber"`
	Loaded      Time   `json:"loadedDate"`
	Deferred    Time   `json:"deferredDate"`
	Locked      Time   `json:"lockedDate"`
	Completed   Time   `json:"completedDate"`
	Exceptioned Time   `json:"exceptionedDate"`
	Updated     Time   `json:"lastUpdated"`
	Reason      string `json:"exceptionReason"`
	Resource    string `json:"resource"`
	SessionID   string `json:"sessionId"`
}

// Changed is when the attempt last changed.
func (i Item) Changed() time.Time {
	return latest(i.Updated, i.Loaded, i.Locked, i.Completed, i.Exceptioned)
}

// Licence is what the licence allows, and how much is in use. A nil limit is unlimited.
type Licence struct {
	SessionsLimit  *int `json:"concurrentSessionsLimit"`
	SessionsUsed   *int `json:"concurrentSessionsUsed"`
	ProcessesLimit *int `json:"publishedProcessesLimit"`
	ProcessesUsed  *int `json:"publishedProcessesUsed"`
	ResourcesLimit *int `json:"runtimeResourcesLimit"`
	ResourcesUsed  *int `json:"runtimeResourcesUsed"`
}

func latest(times ...Time) time.Time {
	return slices.MaxFunc(times, func(a, b Time) int { return a.Compare(b.Time) }).Time
}

// identity tells a row from every other of its list.
type identity struct {
	id      string
	number  int64
	attempt int
}

// record is a row of a list.
type record interface{ identity() identity }

func (s Session) identity() identity { return identity{id: s.ID} }
func (r LogRow) identity() identity {
	return identity{id: strconv.FormatInt(r.ID, 10), number: r.Number}
}
func (r Resource) identity() identity    { return identity{id: r.ID + r.Name} }
func (r ScheduleRun) identity() identity { return identity{id: r.Schedule, number: r.ID} }
func (q Queue) identity() identity       { return identity{id: q.ID} }
func (i Item) identity() identity        { return identity{id: i.ID, number: i.Ident, attempt: i.Attempt} }
