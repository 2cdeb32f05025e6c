package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Run is an execution. CurrentBot is FileName unless set.
type Run struct {
	ID, FileID, FileName, Status string
	Start, End                   time.Time
	// Message is the only place where a list shows why a run failed.
	Message, ErrorCode  string
	CurrentBot, Command string
	Line, TotalLines    int
	Device, User        string
	DeploymentID        string
	// Created is Start unless set. Updated is the last report of progress.
	Created, Updated time.Time
	// Activity is BOT and Initiation SCHEDULED unless set.
	Activity, Initiation string
	// Schedule is the id of the schedule that started the run, or 0.
	Schedule int
	Label    string
	// Outputs are strings, numbers or booleans. No list shows them.
	Outputs map[string]any
}

func (run *Run) created() time.Time { return cmp.Or(run.Created, run.Start) }

// FilterRunsByStartOnly refuses filters on a run's other times, which the vendor does not document.
func (r *Room) FilterRunsByStartOnly() {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.runs.times, "endDateTime")
	delete(r.runs.times, "createdOn")
	r.runs.lastQuery = ""
}

// CutRunLists makes lists of runs count every match, and send only the first few.
func (r *Room) CutRunLists(rows int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs.runsDry, r.runs.dryFrom = true, rows
}

// LagListing keeps the runs of new deployments out of every list until catchUp is called.
func (r *Room) LagListing() (catchUp func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unlisted = []Run{}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs.put(r.unlisted...)
		r.unlisted = nil
	}
}

// AddRuns adds runs, in place of those with the same ids.
func (r *Room) AddRuns(runs ...Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs.put(runs...)
}

type runRow struct {
	ID           string `json:"id"`
	DeploymentID string `json:"deploymentId"`
	AutomationID string `json:"automationId"`
	ActivityType string `json:"activityType"`
	Initiation   string `json:"initiationType"`
	FileID       string `json:"fileId"`
	FileName     string `json:"fileName"`
	CurrentBot   string `json:"currentBotName"`
	Line         int    `json:"currentLine"`
	TotalLines   int    `json:"totalLines"`
	Command      string `json:"command"`
	Status       string `json:"status"`
	Message      string `json:"message"`
	Error        struct {
		Message    string `json:"message"`
		Details    string `json:"details"`
		Correction string `json:"correctiveAction"`
		Code       string `json:"code"`
	} `json:"error"`
	UserID  string `json:"userId"`
	User    string `json:"userName"`
	Device  string `json:"deviceName"`
	Start   string `json:"startDateTime,omitempty"`
	End     string `json:"endDateTime"`
	Created string `json:"createdOn"`
	Updated string `json:"modifiedOn"`
	Label   string `json:"botLabel"`
	Outputs object `json:"botOutVariables,omitempty"`
}

func (run *Run) row() runRow {
	row := runRow{
		ID: run.ID, DeploymentID: run.DeploymentID, AutomationID: strconv.Itoa(run.Schedule), Label: run.Label,
		ActivityType: cmp.Or(run.Activity, "BOT"), Initiation: cmp.Or(run.Initiation, "SCHEDULED"),
		FileID: run.FileID, FileName: run.FileName, CurrentBot: cmp.Or(run.CurrentBot, run.FileName),
		Line: run.Line, TotalLines: run.TotalLines, Command: run.Command, Status: run.Status, Message: run.Message,
		UserID: "21", User: run.User, Device: run.Device,
		End: stamp(run.End), Created: stamp(run.created()), Updated: stamp(cmp.Or(run.Updated, run.End, run.created())),
	}
	if !run.Start.IsZero() {
		row.Start = stamp(run.Start)
	}
	row.Error.Code = run.ErrorCode
	return row
}

func runTable() table[Run] {
	id := func(r *Run) string { return r.ID }
	return table[Run]{
		id: id, failLength: 10_000, encode: func(r *Run) any { return r.row() },
		texts: map[string]func(*Run) string{
			"id":           id,
			"status":       func(r *Run) string { return r.Status },
			"fileId":       func(r *Run) string { return r.FileID },
			"fileName":     func(r *Run) string { return r.FileName },
			"deploymentId": func(r *Run) string { return r.DeploymentID },
		},
		times: map[string]func(*Run) time.Time{
			"startDateTime": func(r *Run) time.Time { return r.Start },
			"endDateTime":   func(r *Run) time.Time { return r.End },
			"createdOn":     (*Run).created,
		},
	}
}

func (r *Room) execution(req *http.Request) any {
	run := r.runs.byID[req.PathValue("id")]
	if run == nil {
		return failure{http.StatusBadRequest, "activity.execution.not.found", "No such execution"}
	}
	row := run.row()
	if head, rest, split := strings.Cut(run.Message, "This may"); split {
		details, correction, _ := strings.Cut(rest, "To continue")
		row.Error.Message, row.Error.Details, row.Error.Correction = head, "This may"+details, "To continue"+correction
	}
	values := object{}
	for name, value := range run.Outputs {
		values[name] = typed(value)
	}
	row.Outputs = object{"values": values}
	return row
}

// typed writes an output: every scalar as a string, and the unused members empty.
func typed(value any) object {
	member := "string"
	switch value.(type) {
	case bool:
		member = "boolean"
	case int:
		member = "number"
	}
	padded := object{"type": strings.ToUpper(member), "string": "", "number": "", "boolean": "", "list": "", "dictionary": "", "table": ""}
	padded[member] = fmt.Sprint(value)
	return padded
}

func (r *Room) manage(req *http.Request) any {
	var in map[string]struct {
		IDs []string `json:"execution_ids"`
	}
	if err := json.NewDecoder(req.Body).Decode(&in); err != nil || len(in) != 1 {
		return badRequest("Give exactly one action")
	}
	sent, refused := []string{}, []object{}
	for action, target := range in {
		move, known := map[string]struct {
			from []string
			to   string
		}{
			"stop_executions":   {[]string{"QUEUED", "PENDING_EXECUTION", "DEPLOYED", "RUNNING", "UPDATE", "RUN_PAUSED"}, "RUN_ABORTED"},
			"pause_executions":  {[]string{"RUNNING", "UPDATE"}, "RUN_PAUSED"},
			"resume_executions": {[]string{"RUN_PAUSED"}, "UPDATE"},
		}[action]
		if !known {
			return badRequest("Unknown action")
		}
		for _, id := range target.IDs {
			run := r.runs.byID[id]
			if run == nil || !slices.Contains(move.from, run.Status) {
				refused = append(refused, object{"execution_id": id, "error_response": object{"code": "activity.invalid.state", "message": "The execution is not in a state that allows this"}})
				continue
			}
			if run.Status = move.to; move.to == "RUN_ABORTED" {
				run.End = time.Now()
			}
			r.runs.put(*run)
			sent = append(sent, id)
		}
	}
	return object{"requests_sent_to_device": sent, "manage_action_errors": refused}
}

// deploy queues a run for each user. Nothing ever starts them.
func (r *Room) deploy(req *http.Request) any {
	var in struct {
		BotID             int
		BotLabel          string
		BotInput          map[string]struct{ Type string }
		UnattendedRequest struct {
			RunAsUserIDs, PoolIDs []int
			DeviceUsageType       string
		}
	}
	if err := json.NewDecoder(req.Body).Decode(&in); err != nil || len(in.UnattendedRequest.RunAsUserIDs) == 0 {
		return badRequest("botId and runAsUserIds must be numbers")
	}
	if usesPools := in.UnattendedRequest.DeviceUsageType != "RUN_ONLY_ON_DEFAULT_DEVICE"; usesPools && len(in.UnattendedRequest.PoolIDs) == 0 {
		return badRequest("This device usage needs poolIds")
	}
	for _, input := range in.BotInput {
		if input.Type == "" {
			return badRequest("Each input needs a type")
		}
	}
	bot := r.bots.byID[strconv.Itoa(in.BotID)]
	if bot == nil {
		return errNoFile
	}
	deployment := fmt.Sprintf("deployment-%d", len(r.requests))
	for _, user := range in.UnattendedRequest.RunAsUserIDs {
		run := Run{
			ID: fmt.Sprintf("%s_%d", deployment, user), DeploymentID: deployment, FileID: bot.ID, FileName: bot.name(),
			Status: "QUEUED", Initiation: "API", Label: in.BotLabel, Created: time.Now(),
		}
		if r.unlisted != nil {
			r.unlisted = append(r.unlisted, run)
		} else {
			r.runs.put(run)
		}
	}
	return object{"deploymentId": deployment}
}
