package simulator

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// Schedule is a row of the schedule list. Status is ACTIVE, Type DAILY and
// Zone UTC unless set.
type Schedule struct {
	ID                     int
	Name, FileID, FileName string
	Status, Type           string
	// At is HH:mm on the clock of Zone, and From and To are dates.
	At, Zone, From, To string
	// Interval counts days or weeks, and Days are such as MON.
	Interval    int
	Days        []string
	DateOfMonth int
	// Repeats marks several starts a day. The list does not say when.
	Repeats bool
	RunAs   int
	Next    time.Time
}

// AddSchedules adds schedules, in place of those with the same ids.
func (r *Room) AddSchedules(schedules ...Schedule) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.schedules.put(schedules...)
}

func scheduleTable() table[Schedule] {
	id := func(s *Schedule) string { return strconv.Itoa(s.ID) }
	return table[Schedule]{id: id, texts: map[string]func(*Schedule) string{"id": id}, encode: (*Schedule).row}
}

func (s *Schedule) row() any {
	row := object{
		"id": strconv.Itoa(s.ID), "activityName": s.Name, "fileId": json.Number(s.FileID), "fileName": s.FileName,
		"status": cmp.Or(s.Status, "ACTIVE"), "scheduleType": cmp.Or(s.Type, "DAILY"), "taskType": "TASK_BOT",
		"startTime": s.At, "timeZone": cmp.Or(s.Zone, "UTC"), "startDate": cmp.Or(s.From, "2020-01-01"), "endDate": s.To,
		"repeatEnabled": s.Repeats, "runAsUserIds": []string{strconv.Itoa(s.RunAs)}, "zonedNextRunDateTime": stamp(s.Next),
		// It moves at each firing, so it proves no edit.
		"updatedOn": stamp(time.Now()),
	}
	switch row["scheduleType"] {
	case "DAILY":
		row["dailyRecurrence"] = object{"interval": max(1, s.Interval)}
	case "WEEKLY":
		row["weeklyRecurrence"] = object{"interval": max(1, s.Interval), "daysOfWeek": s.Days}
	case "MONTHLY":
		months := []string{"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"}
		row["monthlyDateRecurrence"] = object{"dateOfMonth": s.DateOfMonth, "monthsOfYear": months}
	}
	return row
}

// Device is a machine. Status is CONNECTED unless set.
type Device struct {
	ID           int
	Name, Status string
	Pool         string
	// User is the id of the user whose default device it is, or 0.
	User int
	// Personal marks a device whose user has no unattended licence.
	Personal  bool
	Temporary bool
}

// AddDevices adds devices, in place of those with the same ids.
func (r *Room) AddDevices(devices ...Device) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.devices.put(devices...)
}

func deviceTable() table[Device] {
	id := func(d *Device) string { return strconv.Itoa(d.ID) }
	return table[Device]{id: id, texts: map[string]func(*Device) string{"id": id}, encode: (*Device).row}
}

func (d *Device) row() any {
	users := []object{}
	if d.User != 0 {
		users = append(users, object{"id": strconv.Itoa(d.User), "username": "user" + strconv.Itoa(d.User), "domain": ""})
	}
	row := object{
		"id": strconv.Itoa(d.ID), "hostName": d.Name, "status": cmp.Or(d.Status, "CONNECTED"), "type": "SINGLE_USER",
		"poolName": d.Pool, "defaultUsers": users, "lifespan": "PERSISTENT",
	}
	if d.Temporary {
		row["lifespan"] = "TEMPORARY"
	}
	return row
}

func (r *Room) runAsUsers(req *http.Request) any {
	id := func(d *Device) string { return strconv.Itoa(d.User) }
	users := table[Device]{id: id, texts: map[string]func(*Device) string{"id": id}, encode: func(d *Device) any {
		return object{"id": id(d), "username": "user" + id(d), "device": d.Name, "deviceId": strconv.Itoa(d.ID)}
	}}
	for _, d := range r.devices.rows {
		if d.User != 0 && !d.Personal {
			users.put(*d)
		}
	}
	return users.list(req)
}
