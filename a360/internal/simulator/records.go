package simulator

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

// Event is a row of the audit log. Status is Successful unless set.
type Event struct {
	ID                                      string
	At                                      time.Time
	Type, Object, Description, User, Status string
	// Stamp, if set, is sent in place of At.
	Stamp string
}

// AddEvents adds events, and numbers those without an id.
func (r *Room) AddEvents(events ...Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range events {
		r.lastEvent++
		e.ID, e.Status = cmp.Or(e.ID, strconv.Itoa(r.lastEvent)), cmp.Or(e.Status, "Successful")
		r.events.put(e)
	}
}

func eventTable() table[Event] {
	return table[Event]{
		id: func(e *Event) string { return e.ID }, maxLength: 400, maxMatches: 10_000,
		texts: map[string]func(*Event) string{"activityType": func(e *Event) string { return e.Type }, "status": func(e *Event) string { return e.Status }},
		times: map[string]func(*Event) time.Time{"createdOn": func(e *Event) time.Time { return e.At }},
		encode: func(e *Event) any {
			return object{
				"id": e.ID, "createdOn": cmp.Or(e.Stamp, stamp(e.At)), "activityType": e.Type, "objectName": e.Object,
				"eventDescription": e.Description, "userName": e.User, "status": e.Status, "source": "Control Room",
			}
		},
	}
}

// Queue is a workload queue. Its ids are numbers, unlike the others.
type Queue struct {
	ID    int
	Name  string
	Items []WorkItem
}

// WorkItem is an item of a [Queue].
type WorkItem struct {
	ID                         int
	Status, Error, ExecutionID string
	End                        time.Time
}

// AddQueue adds a queue with its items.
func (r *Room) AddQueue(q Queue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := func(w *WorkItem) string { return strconv.Itoa(w.ID) }
	items := &table[WorkItem]{
		id: id, failLength: 1000,
		texts: map[string]func(*WorkItem) string{"id": id, "status": func(w *WorkItem) string { return w.Status }},
		encode: func(w *WorkItem) any {
			return object{"id": w.ID, "queueId": q.ID, "status": w.Status, "error": w.Error, "jobExecutionId": w.ExecutionID, "endTime": stamp(w.End), "json": object{}}
		},
	}
	items.put(q.Items...)
	r.queues.put(q)
	r.items[strconv.Itoa(q.ID)] = items
}

func queueTable() table[Queue] {
	id := func(q *Queue) string { return strconv.Itoa(q.ID) }
	return table[Queue]{
		id: id, texts: map[string]func(*Queue) string{"id": id},
		encode: func(q *Queue) any { return object{"id": q.ID, "name": q.Name, "status": "IN_USE"} },
	}
}

func (r *Room) workItems(req *http.Request) any {
	if items := r.items[req.PathValue("id")]; items != nil {
		return items.list(req)
	}
	return failure{http.StatusNotFound, "", "Queue not found"}
}
