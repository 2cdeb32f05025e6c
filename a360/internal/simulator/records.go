package simulator

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var errNoFile = failure{http.StatusNotFound, "repository.file.not.found", "The file was not found"}

// Bot is a file of the repository.
type Bot struct {
	ID string
	// Path is such as "Automation Anywhere/Bots/Finance/Invoices".
	Path     string
	Content  []byte
	Modified time.Time
}

// AddBots adds bots, in place of those with the same ids.
func (r *Room) AddBots(bots ...Bot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bots.put(bots...)
}

// RemoveBot deletes a bot.
func (r *Room) RemoveBot(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bots.remove(func(b *Bot) bool { return b.ID == id })
}

func (b *Bot) windowsPath() string { return strings.ReplaceAll(b.Path, "/", `\`) }

func (b *Bot) name() string { return path.Base(strings.ReplaceAll(b.Path, `\`, "/")) }

func (b *Bot) entry() object {
	return object{"id": b.ID, "name": b.name(), "path": b.windowsPath(), "type": "application/vnd.aa.taskbot"}
}

func botTable() table[Bot] {
	id := func(b *Bot) string { return b.ID }
	return table[Bot]{
		id: id, texts: map[string]func(*Bot) string{"id": id, "name": (*Bot).name, "path": (*Bot).windowsPath},
		encode: func(b *Bot) any {
			entry := b.entry()
			entry["lastModified"], entry["workspaceType"], entry["size"] = stamp(b.Modified), "PUBLIC", strconv.Itoa(len(b.Content))
			return entry
		},
	}
}

func (r *Room) content(req *http.Request) any {
	if b := r.bots.byID[req.PathValue("id")]; b != nil {
		return b.Content
	}
	return errNoFile
}

var reference = regexp.MustCompile(`"repository:///([^"]+)"`)

func (r *Room) dependencies(req *http.Request) any {
	found := []*Bot{r.bots.byID[req.PathValue("id")]}
	if found[0] == nil {
		return errNoFile
	}
	var entries []object
	for i := 0; i < len(found); i++ {
		entries = append(entries, found[i].entry())
		for _, match := range reference.FindAllSubmatch(found[i].Content, -1) {
			target, _ := url.PathUnescape(string(match[1])) // a bad escape matches no bot
			for _, b := range r.bots.rows {
				if strings.EqualFold(b.windowsPath(), strings.ReplaceAll(target, "/", `\`)) && !slices.Contains(found, b) {
					found = append(found, b)
				}
			}
		}
	}
	return object{"dependencies": entries}
}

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
