package simulator

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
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
	// Earlier holds the versions before Content, from version 1 on.
	Earlier [][]byte
	// Production is the version that has the label, or 0.
	Production int
	// Private marks a checked-out copy, which shares the public bot's path.
	Private bool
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

const taskBot = "application/vnd.aa.taskbot"

// thinRow is a row of /file/list, which says neither a file's type nor its workspace.
func (b *Bot) thinRow() object {
	production := "null"
	if b.Production > 0 {
		production = strconv.Itoa(b.Production)
	}
	return object{
		"id": b.ID, "name": b.name(), "path": b.windowsPath(), "directory": false, "size": strconv.Itoa(len(b.Content)),
		"lastModified": stamp(b.Modified), "latestVersion": strconv.Itoa(len(b.Earlier) + 1), "productionVersion": production,
	}
}

func botTable() table[Bot] {
	id := func(b *Bot) string { return b.ID }
	return table[Bot]{
		id: id, texts: map[string]func(*Bot) string{"id": id, "name": (*Bot).name, "path": (*Bot).windowsPath},
		encode: func(b *Bot) any { return b.thinRow() },
	}
}

// publicFiles lists the public workspace, in rich rows.
func (r *Room) publicFiles(req *http.Request) any {
	public := botTable()
	public.encode = func(b *Bot) any {
		row := b.thinRow()
		delete(row, "directory")
		row["folder"], row["type"], row["workspaceType"] = false, taskBot, "PUBLIC"
		return row
	}
	public.rows = slices.DeleteFunc(slices.Clone(r.bots.rows), func(b *Bot) bool { return b.Private })
	return public.list(req)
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
		caller := found[i]
		entries = append(entries, object{"id": caller.ID, "name": caller.name(), "path": caller.windowsPath(), "type": taskBot})
		for _, match := range reference.FindAllSubmatch(caller.Content, -1) {
			target, _ := url.PathUnescape(string(match[1])) // a bad escape matches no bot
			for _, b := range r.bots.rows {
				atPath := strings.EqualFold(b.windowsPath(), strings.ReplaceAll(target, "/", `\`))
				if atPath && b.Private == caller.Private && !slices.Contains(found, b) {
					found = append(found, b)
				}
			}
		}
	}
	return object{"dependencies": entries}
}

// export is a zip that is ready at the second look.
type export struct {
	zip   []byte
	looks int
}

// exportVersion leaves the traces that a real export does.
func (r *Room) exportVersion(req *http.Request) any {
	var in struct {
		Name  string
		Files []struct{ ID, Version int }
	}
	if err := json.NewDecoder(req.Body).Decode(&in); err != nil || in.Name == "" || len(in.Files) == 0 {
		return badRequest("Give a name and files")
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, file := range in.Files {
		b := r.bots.byID[strconv.Itoa(file.ID)]
		if b == nil || b.Private || file.Version < 1 || file.Version > len(b.Earlier)+1 {
			return errNoFile
		}
		versions := append(slices.Clone(b.Earlier), b.Content)
		// Writes to memory cannot fail.
		entry, _ := writer.Create(b.windowsPath())
		_, _ = entry.Write(versions[file.Version-1])
	}
	_ = writer.Close()
	id := fmt.Sprint("export-", len(r.exports)+1)
	r.exports[id] = &export{zip: packed.Bytes()}
	r.runs.put(Run{ID: id, FileName: in.Name, Status: "COMPLETED", Activity: "BLM_EXPORT", Initiation: "EXPORT", Start: time.Now(), End: time.Now()})
	r.events.put(Event{ID: id, At: time.Now(), Type: "EXPORT_BOT_FILES_API", Object: in.Name, User: Username, Status: "Successful"})
	return object{"requestId": id}
}

func (r *Room) exportStatus(req *http.Request) any {
	id := req.PathValue("id")
	e := r.exports[id]
	if e == nil {
		return errNoFile
	}
	e.looks++
	if e.looks == 1 {
		return object{"requestId": id, "type": "EXPORT", "status": "IN_PROGRESS"}
	}
	return object{"requestId": id, "type": "EXPORT", "status": "COMPLETED", "downloadFileId": id}
}

func (r *Room) download(req *http.Request) any {
	if e := r.exports[req.PathValue("id")]; e != nil && e.looks > 1 {
		return e.zip
	}
	return errNoFile
}
