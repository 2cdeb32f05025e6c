package controlroom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/redact"
)

// Retention is how long a cloud Control Room is known to keep executions and
// audit events.
const Retention = 90 * 24 * time.Hour

// Execution is one run, as the activity endpoints give it.
type Execution struct {
	ID           ID `json:"id"`
	DeploymentID ID `json:"deploymentId,omitempty"`
	// AutomationID is the run's schedule. It is "0" or empty for none.
	AutomationID   ID     `json:"automationId,omitempty"`
	AutomationName string `json:"automationName,omitempty"`
	ParentID       ID     `json:"parentId,omitempty"`
	// ActivityType is BOT for a bot; exports and processes are listed too.
	ActivityType   string `json:"activityType,omitempty"`
	InitiationType string `json:"initiationType,omitempty"`

	FileID   ID     `json:"fileId"`
	FileName string `json:"fileName"`
	BotLabel string `json:"botLabel,omitempty"`
	// CurrentBotName is the bot or sub-bot that CurrentLine, TotalLines and Command refer to.
	CurrentBotName string `json:"currentBotName,omitempty"`
	CurrentLine    Count  `json:"currentLine,omitempty"`
	TotalLines     Count  `json:"totalLines,omitempty"`
	Command        string `json:"command,omitempty"`

	Status Status `json:"status"`
	// Message and Error may hold secrets: show [Execution.Text].
	Message string   `json:"message,omitempty"`
	Error   RunError `json:"error,omitzero"`

	UserID     ID     `json:"userId,omitempty"`
	UserName   string `json:"userName,omitempty"`
	DeviceID   ID     `json:"deviceId,omitempty"`
	DeviceName string `json:"deviceName,omitempty"`
	QueueID    ID     `json:"queueId,omitempty"`
	QueueName  string `json:"queueName,omitempty"`

	Start   Time `json:"startDateTime"`
	End     Time `json:"endDateTime"`
	Created Time `json:"createdOn"`
	// Updated is the last change to the record: for a live run, its last report of progress.
	Updated Time `json:"modifiedOn,omitzero"`

	// Outputs come from [Client.Execution] only. They may hold secrets, and are never stored.
	Outputs []Output `json:"-"`
}

// RunError is a failure in three templates, each with its arguments. It is
// present but empty on success, and often on failure too.
type RunError struct {
	Code             ID     `json:"code,omitempty"`
	Message          string `json:"message,omitempty"`
	Details          string `json:"details,omitempty"`
	Correction       string `json:"correctiveAction,omitempty"`
	MessageValues    []ID   `json:"messageValues,omitempty"`
	DetailsValues    []ID   `json:"detailsValues,omitempty"`
	CorrectionValues []ID   `json:"correctiveActionValues,omitempty"`
}

// Text is what the run reported, with secrets masked: Message, and each part of
// Error that Message does not already hold.
func (e Execution) Text() string {
	text := strings.TrimSpace(e.Message)
	for _, part := range []string{
		fill(e.Error.Message, e.Error.MessageValues),
		fill(e.Error.Details, e.Error.DetailsValues),
		fill(e.Error.Correction, e.Error.CorrectionValues),
	} {
		if !strings.Contains(text, part) {
			text = strings.TrimSpace(text + "\n" + part)
		}
	}
	return redact.Message(text)
}

// fill puts arguments into a template's {0} or %s places.
func fill(template string, values []ID) string {
	for i, value := range values {
		if place := "{" + strconv.Itoa(i) + "}"; strings.Contains(template, place) {
			template = strings.ReplaceAll(template, place, string(value))
		} else {
			template = strings.Replace(template, "%s", string(value), 1)
		}
	}
	return strings.TrimSpace(template)
}

// Began is the start or, for a run that never started, when it was created or given up.
func (e Execution) Began() time.Time { return cmp.Or(e.Start.Time, e.Created.Time, e.End.Time) }

// Ended is the end, or [Execution.Began] for a run without one.
func (e Execution) Ended() time.Time { return cmp.Or(e.End.Time, e.Began()) }

// IsBot reports whether the row is the run of a bot, and not an export or a process.
func (e Execution) IsBot() bool {
	return slices.Contains([]string{"", "BOT", "API_TASK", "TASK_BOT", "TASK_API"}, e.ActivityType)
}

// FromEditor reports a run that a developer started while building the bot.
func (e Execution) FromEditor() bool {
	return slices.Contains([]string{"CREATOR", "DEBUG", "RECORDER"}, e.InitiationType)
}

// Labelled reports a run of the version with the [Production] label, and not of the latest.
func (e Execution) Labelled() bool { return strings.EqualFold(e.BotLabel, Production) }

// Window is a span of time that includes both ends. A zero end is open.
type Window struct{ Since, Until time.Time }

// Holds reports whether a time is inside the window.
func (w Window) Holds(at time.Time) bool {
	return !at.Before(w.Since) && (w.Until.IsZero() || !at.After(w.Until))
}

// Query selects executions, newest first. Its zero value selects all.
type Query struct {
	Window
	// Times says which of a run's times the window applies to.
	Times Times
	Page
	Statuses []Status
	// Bot is a file id, or a part of a bot's name in any case.
	Bot         string
	Deployment  string
	OldestFirst bool
}

// Times is a choice of a run's times.
type Times int

const (
	ByStart Times = iota
	// ByStartOrCreation adds the runs that have not started, or never did.
	ByStartOrCreation
	// ByAnyTime also adds the runs that began earlier and ended in the window.
	ByAnyTime
)

// Selects reports whether one of the run's chosen times is in the window.
func (q Query) Selects(run Execution) bool {
	holds := func(at Time) bool { return !at.IsZero() && q.Holds(at.Time) }
	return holds(run.Start) || q.Times != ByStart && holds(run.Created) || q.Times == ByAnyTime && holds(run.End)
}
