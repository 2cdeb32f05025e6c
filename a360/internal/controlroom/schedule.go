package controlroom

import (
	"cmp"
	"context"
	"net/http"
)

const viewSchedules = `a permission to view or manage the schedules of the bots' folders`

func scheduleList() endpoint {
	return endpoint{path: "/v2/schedule/automations/list", permission: viewSchedules, pageLength: 200}
}

// Schedule starts a bot at set times. A run's AutomationID is its schedule's ID.
type Schedule struct {
	ID   ID     `json:"id"`
	Name string `json:"activityName"`
	// OldName is where the v1 list has the name. [Client.Schedules] copies it to Name.
	OldName  string `json:"name"`
	FileID   ID     `json:"fileId"`
	FileName string `json:"fileName"`
	RunAs    []ID   `json:"runAsUserIds"`
	Status   string `json:"status"`
	// TaskType is TASK_BOT or API_TASK for a bot.
	TaskType string `json:"taskType"`

	// Type is DAILY, WEEKLY or MONTHLY, or else the schedule runs once.
	Type  string `json:"scheduleType"`
	Daily struct {
		Interval Count `json:"interval"`
	} `json:"dailyRecurrence"`
	Weekly struct {
		Interval Count    `json:"interval"`
		Days     []string `json:"daysOfWeek"`
	} `json:"weeklyRecurrence"`
	MonthlyDate struct {
		Date   Count    `json:"dateOfMonth"`
		Months []string `json:"monthsOfYear"`
	} `json:"monthlyDateRecurrence"`
	MonthlyWeekday struct {
		Week   string   `json:"weekOfMonth"`
		Day    string   `json:"dayOfWeek"`
		Months []string `json:"monthsOfYear"`
	} `json:"monthlyWeekDayRecurrence"`

	// StartDate, EndDate and StartTime are on the clock of TimeZone, an IANA name.
	TimeZone  string `json:"timeZone"`
	StartDate string `json:"startDate"`
	EndDate   string `json:"endDate"`
	StartTime string `json:"startTime"`
	// Repeats is true for several starts a day. Only the v1 list says how, in Repeat.
	Repeats bool `json:"repeatEnabled"`
	Repeat  struct {
		Every   Count  `json:"runEvery"`
		Unit    string `json:"timeUnit"`
		EndTime string `json:"endTime"`
	} `json:"repeatOccurrence"`

	// Next is in UTC, despite the field's name.
	Next    Time `json:"zonedNextRunDateTime"`
	Created Time `json:"createdOn"`
}

func (s Schedule) key() ID { return s.ID }

// Active reports whether the schedule is meant to start runs.
func (s Schedule) Active() bool { return s.Status == "ACTIVE" || s.Status == "ACTIVE_WITH_ERROR" }

// Schedules lists the schedules that the account may see. Without the permission
// the list can be empty and no error: see [Access.SeesSchedules].
func (c *Client) Schedules(ctx context.Context) ([]Schedule, error) {
	list := scheduleList()
	schedules, err := readAll[Schedule](ctx, c, list)
	if statusOf(err) == http.StatusNotFound {
		list.path = "/v1/schedule/automations/list"
		schedules, err = readAll[Schedule](ctx, c, list)
	}
	for i, s := range schedules {
		schedules[i].Name = cmp.Or(s.Name, s.OldName)
	}
	return schedules, err
}
