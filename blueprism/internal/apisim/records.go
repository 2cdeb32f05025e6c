package apisim

import (
	"encoding/json"
	"time"
)

// zone is not UTC, so that a client must read offsets.
var zone = time.FixedZone("", 3600)

// Moment is a time that is null for "never".
type Moment time.Time

// MarshalJSON writes the time with an offset.
func (m Moment) MarshalJSON() ([]byte, error) {
	if time.Time(m).IsZero() {
		return []byte("null"), nil
	}
	return json.Marshal(time.Time(m).In(zone))
}

// ItemMoment is a queue item's time, which is the year 1 for "never".
type ItemMoment time.Time

// MarshalJSON writes the time with an offset.
func (m ItemMoment) MarshalJSON() ([]byte, error) {
	if time.Time(m).IsZero() {
		return []byte(`"0001-01-01T00:00:00Z"`), nil
	}
	return Moment(m).MarshalJSON()
}

// Estate is what the simulator serves. It must not change while it is served.
type Estate struct {
	Sessions     []*Session
	Resources    []Resource
	ScheduleLogs []ScheduleLog
	Queues       []*Queue
	Licence      Licence
}

// Value is a parameter, or a field of an item's data.
type Value struct {
	ValueType string `json:"valueType"`
	Value     any    `json:"value"`
}

// Collection is the value of a Collection, and an item's data.
type Collection struct {
	Rows []map[string]Value `json:"rows"`
}

// Session is a row of /sessions, with its parameters and log.
type Session struct {
	SessionID         string  `json:"sessionId"`
	SessionNumber     int     `json:"sessionNumber"`
	ProcessName       string  `json:"processName"`
	ResourceName      string  `json:"resourceName"`
	Username          string  `json:"username"`
	Status            string  `json:"status"`
	StartTime         Moment  `json:"startTime"`
	EndTime           Moment  `json:"endTime"`
	LatestStage       string  `json:"latestStage"`
	StageStarted      Moment  `json:"stageStarted"`
	ExceptionType     *string `json:"exceptionType"`
	ExceptionMessage  *string `json:"exceptionMessage"`
	TerminationReason *string `json:"terminationReason"`
	SessionSource     string  `json:"sessionSource"`

	Parameters map[string]Value `json:"-"`
	// Log needs no ids, numbers or times, which are filled in as it is served.
	Log []LogRow `json:"-"`
}

// LogRow is a row of /sessions/{id}/logs.
type LogRow struct {
	LogID             int    `json:"logId"`
	LogNumber         int    `json:"logNumber"`
	StageID           string `json:"stageId,omitempty"`
	StageName         string `json:"stageName"`
	StageType         string `json:"stageType"`
	ProcessName       string `json:"processName"`
	PageName          string `json:"pageName"`
	ObjectName        string `json:"objectName"`
	ActionName        string `json:"actionName"`
	Result            string `json:"result"`
	ResultType        string `json:"resultType"`
	ResourceStartTime Moment `json:"resourceStartTime"`
	ResourceEndTime   Moment `json:"resourceEndTime"`
	HasParameters     bool   `json:"hasParameters"`

	// Repeats serves the row so many more times, as a long loop logs it.
	Repeats int `json:"-"`
}

// Resource is a row of /resources.
type Resource struct {
	ID             string   `json:"id"`
	Name           string   `json:"name"`
	Attributes     []string `json:"attributes"`
	DatabaseStatus string   `json:"databaseStatus"`
	DisplayStatus  string   `json:"displayStatus"`
	ResourceType   string   `json:"resourceType"`
}

// ScheduleLog is a row of /scheduleLogs. Its status starts in lower case.
type ScheduleLog struct {
	ScheduleLogID int    `json:"scheduleLogId"`
	ScheduleName  string `json:"scheduleName"`
	StartTime     Moment `json:"startTime"`
	EndTime       Moment `json:"endTime"`
	Status        string `json:"status"`
	ServerName    string `json:"serverName"`
}

// Queue is a work queue. Each attempt at a case is an item of its own.
type Queue struct {
	ID, Name, Status string
	Items            []Item
}

// Item is a row of /workqueues/{id}/items.
type Item struct {
	ID              string     `json:"id"`
	Ident           int        `json:"ident"`
	KeyValue        string     `json:"keyValue"`
	State           string     `json:"state"`
	Status          string     `json:"status"`
	AttemptNumber   int        `json:"attemptNumber"`
	LoadedDate      ItemMoment `json:"loadedDate"`
	DeferredDate    ItemMoment `json:"deferredDate"`
	LockedDate      ItemMoment `json:"lockedDate"`
	CompletedDate   ItemMoment `json:"completedDate"`
	ExceptionedDate ItemMoment `json:"exceptionedDate"`
	LastUpdated     ItemMoment `json:"lastUpdated"`
	ExceptionReason string     `json:"exceptionReason"`
	Resource        string     `json:"resource"`
	SessionID       string     `json:"sessionId"`

	Data Collection `json:"-"`
}

// Licence is the reply of /dashboards/currentLimitsAndUsage. A nil limit is unlimited.
type Licence struct {
	PublishedProcessesLimit *int `json:"publishedProcessesLimit"`
	PublishedProcessesUsed  int  `json:"publishedProcessesUsed"`
	ConcurrentSessionsLimit *int `json:"concurrentSessionsLimit"`
	ConcurrentSessionsUsed  int  `json:"concurrentSessionsUsed"`
	RuntimeResourcesLimit   *int `json:"runtimeResourcesLimit"`
	RuntimeResourcesUsed    int  `json:"runtimeResourcesUsed"`
}
