package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/estate"
)

const (
	// retryRefused is how long a bot that the account may not read is left alone.
	retryRefused = 5 * time.Minute
	// maxOutages is how many bots in a row may go unanswered before the rest are left unread.
	maxOutages = 3
)

// roomBot is what is known of one file of the repository.
type roomBot struct {
	archive.Listed
	// facts is nil until the content has been parsed by this process.
	facts *Facts
	// refused is when the Control Room would not give the content. Such a file is not archived.
	refused time.Time
}

// roomIndex lists the repository, and fetches one at a time the bots that have
// changed. Each is archived as it arrives, so a cancelled pass is not lost.
func (c *Cache) roomIndex(ctx context.Context, e *estate.Estate, progress Progress) (*Index, error) {
	if err := e.Room.Config().Missing(); err != nil {
		return nil, fmt.Errorf("%w; or give path, to read bots from disk", err)
	}
	if err := c.roomTurn.take(ctx); err != nil {
		return nil, err
	}
	defer c.roomTurn.end()
	if c.room == nil {
		c.room = map[string]roomBot{}
	}
	p := roomPass{estate: e, known: c.room, texts: texts{}}
	p.readCatalog(ctx)
	files, err := p.list(ctx)
	if err != nil {
		return nil, err
	}
	var bots []*Bot
	for i, f := range files {
		known := p.refresh(ctx, f)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if known.Hash != "" || known.Problem != "" {
			file := &bot.File{ID: known.FileID, Name: f.Name, Path: f.Path, Modified: f.Modified.Time, Hash: known.Hash, Problem: known.Problem}
			bots = append(bots, &Bot{File: file, Facts: known.facts})
		}
		progress(i+1, len(files), "reading bots")
	}
	p.addSchedules(ctx, bots)
	x := build(bots, "", func() reader { return roomReader{e} })
	x.Notes = append(p.notes, x.Notes...)
	return x, ctx.Err()
}

// roomPass brings known up to date once.
type roomPass struct {
	estate *estate.Estate
	known  map[string]roomBot
	texts  texts
	notes  []string
	// outages counts the requests in a row that went unanswered, and outage is the last.
	outages int
	outage  error
}

func (p *roomPass) note(format string, values ...any) {
	if note := fmt.Sprintf(format, values...); !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// unarchived notes that the archive failed. The index then lasts only as long as the process.
func (p *roomPass) unarchived(err error) {
	if err != nil && len(p.notes) == 0 {
		p.note("the index was not kept: %v", err)
	}
}

// readCatalog takes in what this or another process has archived.
func (p *roomPass) readCatalog(ctx context.Context) {
	catalog, err := p.estate.Archive.Catalog(ctx)
	p.unarchived(err)
	for _, listed := range catalog {
		if known := p.known[listed.FileID]; known.Listed != listed && known.refused.IsZero() {
			p.known[listed.FileID] = roomBot{Listed: listed}
		}
	}
}

// list returns the files that may be bots. If the Control Room is out of reach,
// they are those of the last pass.
func (p *roomPass) list(ctx context.Context) ([]controlroom.File, error) {
	files, err := p.estate.Room.AllFiles(ctx)
	if errors.Is(err, controlroom.ErrUnavailable) && len(p.known) > 0 {
		p.outages = maxOutages
		p.outage = err
		p.note("these are the bots as they were last read, from the local archive: %v", err)
		for _, id := range slices.Sorted(maps.Keys(p.known)) {
			files = append(files, controlroom.File{ID: controlroom.ID(id), Name: p.known[id].Name, Path: p.known[id].Path})
		}
		return files, nil
	}
	if err != nil {
		return nil, fmt.Errorf("list the bots: %w", err)
	}
	files = withoutPrivateCopies(slices.DeleteFunc(files, func(f controlroom.File) bool { return !mayBeBot(f) }))
	if len(files) == 0 {
		p.note(`the repository lists no bots to this account, which needs "View my bots", and "View content" on their folders`)
	}
	gone := maps.Clone(p.known)
	for _, f := range files {
		delete(gone, string(f.ID))
	}
	if len(gone) > 0 {
		maps.DeleteFunc(p.known, func(id string, _ roomBot) bool { return gone[id].FileID != "" })
		p.unarchived(p.estate.Archive.DropFromCatalog(ctx, slices.Collect(maps.Keys(gone))))
	}
	return files, nil
}

// mayBeBot goes by the extension where the list gives no type.
func mayBeBot(f controlroom.File) bool {
	if f.Type != "" {
		return strings.Contains(f.Type, ".taskbot") || hasSuffix(f.Type, ".headlessbot", ".workflow")
	}
	return !hasSuffix(strings.ToLower(f.Name), ".png", ".jpg", ".jar", ".zip", ".dll", ".exe", ".xls", ".xlsx", ".xlsm", ".docx", ".pdf", ".csv", ".txt", ".xml")
}

// withoutPrivateCopies drops a checked-out copy of a public bot, which is not the one that runs.
func withoutPrivateCopies(files []controlroom.File) []controlroom.File {
	public := map[string]bool{}
	for _, f := range files {
		if f.Workspace == "PUBLIC" {
			public[f.Path] = true
		}
	}
	return slices.DeleteFunc(files, func(f controlroom.File) bool { return f.Workspace == "PRIVATE" && public[f.Path] })
}

// stampOfFile is empty if the list gives no sign of a file's changes.
func stampOfFile(f controlroom.File) string {
	if f.Modified.IsZero() && f.Latest == 0 {
		return ""
	}
	return fmt.Sprint(f.Modified.UnixNano(), " ", f.Latest, " ", f.Path)
}

// refresh returns a file as it is now, or as it last was if that cannot be had.
func (p *roomPass) refresh(ctx context.Context, f controlroom.File) roomBot {
	id := string(f.ID)
	known, isKnown := p.known[id]
	isCurrent := known.Stamp != "" && known.Stamp == stampOfFile(f) && (known.refused.IsZero() || time.Since(known.refused) < retryRefused)
	if isCurrent && p.parse(ctx, &known) {
		return known
	}
	if p.outages < maxOutages {
		fetched, err := p.fetch(ctx, f)
		if err == nil {
			p.outages = 0
			p.known[id] = fetched
			return fetched
		}
		p.outages++
		p.outage = err
	}
	if isKnown && p.parse(ctx, &known) {
		if stampOfFile(f) != "" {
			p.note("some bots have changed but could not be read again, so their last versions were searched")
		}
		return known
	}
	return roomBot{Listed: archive.Listed{FileID: id, Problem: p.outage.Error()}}
}

// parse gives an archived bot its facts, and reports whether the file needs nothing more.
func (p *roomPass) parse(ctx context.Context, known *roomBot) bool {
	if known.facts != nil || known.Hash == "" {
		return true
	}
	parsed, err := p.estate.Archive.Bot(ctx, known.Hash)
	if err != nil {
		return false
	}
	known.facts = p.texts.extract(parsed)
	p.known[known.FileID] = *known
	return true
}

// fetch fails only where another try may succeed.
func (p *roomPass) fetch(ctx context.Context, f controlroom.File) (roomBot, error) {
	fetched := roomBot{Listed: archive.Listed{FileID: string(f.ID), Name: f.Name, Path: f.Path, Stamp: stampOfFile(f)}}
	content, err := p.estate.Room.Content(ctx, fetched.FileID)
	if err != nil && (ctx.Err() != nil || errors.Is(err, controlroom.ErrUnavailable)) {
		return roomBot{}, err
	}
	if err != nil {
		fetched.Problem = err.Error()
		fetched.refused = time.Now()
		return fetched, nil
	}
	saving := context.WithoutCancel(ctx)
	parsed, err := bot.Parse(content)
	switch {
	case err == nil:
		fetched.facts = p.texts.extract(parsed)
		fetched.Hash = archive.Hash(content)
		version := &bot.File{ID: fetched.FileID, Name: f.Name, Path: f.Path, Modified: f.Modified.Time, Hash: fetched.Hash}
		if _, _, err := p.estate.Archive.AddVersion(saving, version, content, time.Now()); err != nil {
			p.unarchived(err)
			return fetched, nil
		}
	case f.Type != "" || !errors.Is(err, bot.ErrNotBot) && bytes.HasPrefix(content, []byte(`{"`)):
		fetched.Problem = err.Error()
	}
	p.unarchived(p.estate.Archive.AddToCatalog(saving, fetched.Listed))
	return fetched, nil
}

func (p *roomPass) addSchedules(ctx context.Context, bots []*Bot) {
	if p.outages >= maxOutages {
		p.note("schedules are unknown")
		return
	}
	schedules, err := p.estate.Room.Schedules(ctx)
	if err != nil {
		p.note("schedules are unknown: %v", err)
		return
	}
	if access, err := p.estate.Room.Access(ctx); err == nil && !access.SeesSchedules() && len(schedules) == 0 {
		p.note("schedules are unknown: this account may not view them")
	}
	names := map[string][]string{}
	for _, s := range schedules {
		switch id := string(s.FileID); {
		case s.Active():
			names[id] = append(names[id], s.Name)
		case s.Status != "DELETED" && s.Status != "COMPLETED":
			names[id] = append(names[id], s.Name+" (inactive)")
		}
	}
	for _, b := range bots {
		b.Schedules = names[b.File.ID]
	}
}

// roomReader reads bots from the archive, or from the Control Room if that failed to keep them.
type roomReader struct{ estate *estate.Estate }

func (r roomReader) Read(ctx context.Context, f *bot.File) (*bot.Bot, error) {
	if parsed, err := r.estate.Archive.Bot(ctx, f.Hash); err == nil {
		return parsed, nil
	}
	content, err := r.estate.Room.Content(ctx, f.ID)
	if err != nil {
		return nil, err
	}
	return bot.Parse(content)
}

func (roomReader) Close() error { return nil }
