package estate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// maxBots bounds one set, far above the largest frameworks met.
const maxBots = 500

// Bots reads bots for one job, fetching each once and recording it in the
// archive. It is not safe for concurrent use.
type Bots struct {
	estate *Estate
	// entries is what the repository has said of files so far, by id.
	entries map[string]controlroom.File
	// asked holds the lookups already made.
	asked map[string]bool
	// dependencies holds the ids that each bot is listed to use, its own among them.
	dependencies map[string][]controlroom.ID
	fetched      map[string]fetched
	parsed       map[string]*bot.Bot
	// down is the failure that spares the Control Room further requests.
	down error
	// unlisted is the last failure to search the repository by name.
	unlisted error
	// added counts new versions, and unsaved is the last failure to record one.
	added   int
	unsaved error
}

type fetched struct {
	file *bot.File
	err  error
}

// Bots starts a job.
func (e *Estate) Bots() *Bots {
	return &Bots{
		estate: e, down: e.Room.Config().Missing(), entries: map[string]controlroom.File{},
		asked: map[string]bool{}, dependencies: map[string][]controlroom.ID{}, fetched: map[string]fetched{}, parsed: map[string]*bot.Bot{},
	}
}

// File returns a bot as it is now. Its Name, Path and Modified are empty when
// the repository cannot be listed.
func (b *Bots) File(ctx context.Context, fileID string) (*bot.File, error) {
	return b.file(ctx, fileID, "")
}

// Named is [Bots.File] for a bot whose name is known, which spares a lookup.
func (b *Bots) Named(ctx context.Context, fileID, name string) (*bot.File, error) {
	return b.file(ctx, fileID, name)
}

// Set returns a bot as it is now, then each bot that it calls, directly or not.
// A sub-bot that cannot be read is a file with a Problem.
func (b *Bots) Set(ctx context.Context, fileID string) (*bot.Set, error) {
	return b.set(ctx, fileID, "", asOf{})
}

// Ran is [Bots.Set] for the time of a run. Where a bot has changed since or is
// out of reach, it takes the version that the archive holds for that time, and
// marks it Archived. The set also has the bot that the run was last in, if that
// was chosen at run time.
func (b *Bots) Ran(ctx context.Context, run controlroom.Execution) (*bot.Set, error) {
	then := asOf{at: run.Began(), labelled: run.Labelled()}
	set, err := b.set(ctx, string(run.FileID), run.FileName, then)
	if err != nil {
		return nil, err
	}
	if name := bot.BaseName(run.CurrentBotName); name != "" && name != run.FileName && set.Named(name) == nil {
		b.lookUp(ctx, "name", name, b.estate.Room.FilesNamed)
		hasName := func(f controlroom.File) bool { return strings.EqualFold(f.Name, name) }
		entries := b.known(hasName)
		if len(entries) > 1 {
			b.markPublic(ctx, name)
			entries = b.known(func(f controlroom.File) bool { return hasName(f) && f.Workspace == "PUBLIC" })
		}
		if len(entries) == 1 {
			b.addWithCallees(ctx, set, b.subBot(ctx, string(entries[0].ID), entries[0].Path, then), then)
		}
	}
	return set, ctx.Err()
}

func (b *Bots) set(ctx context.Context, fileID, name string, at asOf) (*bot.Set, error) {
	root, err := b.fileAt(ctx, fileID, name, at)
	if err != nil {
		return nil, err
	}
	set := &bot.Set{}
	b.addWithCallees(ctx, set, root, at)
	return set, ctx.Err()
}

func (b *Bots) addWithCallees(ctx context.Context, set *bot.Set, first *bot.File, at asOf) {
	set.Add(first)
	for i := len(set.Files) - 1; i < len(set.Files); i++ {
		caller := set.Files[i]
		if caller.Bot == nil {
			continue
		}
		for _, action := range caller.Bot.Lines {
			call, _ := action.Call()
			if action.Off || call.Path == "" || set.ByPath(call.Path) != nil {
				continue
			}
			if len(set.Files) >= maxBots {
				set.Add(unread(call.Path, fmt.Errorf("not read: the limit is %d bots in one call tree", maxBots)))
			} else if id, err := b.idAt(ctx, call.Path, caller.ID); err != nil {
				set.Add(unread(call.Path, err))
			} else {
				set.Add(b.subBot(ctx, id, call.Path, at))
			}
		}
	}
}

func unread(path string, err error) *bot.File {
	return &bot.File{Name: bot.BaseName(path), Path: path, Problem: err.Error()}
}

func (b *Bots) subBot(ctx context.Context, id, path string, at asOf) *bot.File {
	f, err := b.fileAt(ctx, id, bot.BaseName(path), at)
	if err != nil {
		f = unread(path, err)
		f.ID = id
	}
	if bot.PathKey(f.Path) != bot.PathKey(path) { // it has moved since; the caller knows it by this path
		moved := *f
		moved.Path = path
		return &moved
	}
	return f
}

// fileAt returns a bot as it was at a time, as far as that is known, or as it
// is now for a zero time.
func (b *Bots) fileAt(ctx context.Context, id, name string, wanted asOf) (*bot.File, error) {
	now, err := b.file(ctx, id, name)
	at := wanted.at
	if at.IsZero() || b.estate.Room.Config().Missing() != nil {
		return now, err
	}
	if wanted.labelled {
		if f := b.labelledFile(ctx, id, name, now, at); f != nil {
			return f, nil
		}
	}
	versions, _ := b.estate.Archive.Versions(ctx, id) // without the archive, the present bot must do
	v, held := VersionAt(versions, at)
	if !held && err != nil && len(versions) > 0 {
		// If it is known to be later than the run, its Modified says so.
		v, held = versions[0], true
	}
	if !held || now != nil && now.Hash == v.Hash {
		return now, err
	}
	then, err := b.Version(ctx, v)
	if err == nil {
		then.Name = cmp.Or(then.Name, name)
	}
	return then, err
}

// VersionAt returns the last of a bot's versions to be saved by a time. Unless
// its LastSeen is later, another that was never seen may have replaced it by then.
func VersionAt(versions []archive.Version, at time.Time) (archive.Version, bool) {
	for _, v := range slices.Backward(versions) {
		if !v.Since.After(at) {
			return v, true
		}
	}
	return archive.Version{}, false
}

// Version reads a bot from the archive.
func (b *Bots) Version(ctx context.Context, v archive.Version) (_ *bot.File, err error) {
	if b.parsed[v.Hash] == nil {
		if b.parsed[v.Hash], err = b.estate.Archive.Bot(ctx, v.Hash); err != nil {
			return nil, err
		}
	}
	f := &bot.File{ID: v.FileID, Name: v.Name, Path: v.Path, Hash: v.Hash, Archived: true, Bot: b.parsed[v.Hash]}
	if v.Dated {
		f.Modified = v.Since
	}
	return f, nil
}

func (b *Bots) file(ctx context.Context, id, name string) (*bot.File, error) {
	result, done := b.fetched[id]
	if !done {
		result.file, result.err = b.fetch(ctx, id, name)
		b.fetched[id] = result
	}
	return result.file, result.err
}

func (b *Bots) fetch(ctx context.Context, id, name string) (*bot.File, error) {
	if b.down != nil {
		return nil, b.down
	}
	content, err := b.estate.Room.Content(ctx, id)
	if err != nil {
		b.note(err)
		return nil, fmt.Errorf("read bot %.40s: %w", id, err)
	}
	f := &bot.File{ID: id, Hash: archive.Hash(content)}
	if f.Bot, err = bot.Parse(content); err != nil {
		return nil, fmt.Errorf("read bot %.40s: %w", id, err)
	}
	b.parsed[f.Hash] = f.Bot
	entry := b.describe(ctx, id, name)
	f.Name, f.Path, f.Modified = cmp.Or(entry.Name, name), entry.Path, entry.Modified.Time
	f.Version = max(0, int(entry.Latest))

	v, isNew, err := b.estate.Archive.AddVersion(ctx, f, content, time.Now())
	if err == nil {
		err = b.recordRelease(ctx, entry, content)
	}
	if err != nil {
		b.unsaved = err
		b.estate.Log.Warn("a bot's version was not recorded", "error", err)
		return f, nil
	}
	if isNew {
		b.added++
	}
	if v.Number > 1 && v.Since.Sub(f.Modified) > time.Second { // we saw a change that the repository does not date
		f.Modified = v.Since
	}
	f.Name, f.Path = v.Name, v.Path
	return f, nil
}

func (b *Bots) note(err error) {
	if errors.Is(err, controlroom.ErrUnavailable) {
		b.down = err
	}
}

// describe finds a file's entry. No endpoint gives it by id, so it tries each
// way that may, until it has the time of the last change.
func (b *Bots) describe(ctx context.Context, id, name string) controlroom.File {
	room := b.estate.Room
	for _, try := range []func(){
		func() { b.lookUp(ctx, "name", name, room.FilesNamed) },
		func() { b.lookUp(ctx, "id", id, room.FilesWithID) },
		func() { b.lookUp(ctx, "dependencies", id, room.Dependencies) },
		func() { b.lookUp(ctx, "name", b.entries[id].Name, room.FilesNamed) },
	} {
		if b.entries[id].Modified.IsZero() {
			try()
		}
	}
	return b.entries[id]
}

// lookUp adds to the entries, once for each question. A failure only leaves
// them as they were, since an account may read bots that it cannot list.
func (b *Bots) lookUp(ctx context.Context, kind, key string, list func(context.Context, string) ([]controlroom.File, error)) {
	if key == "" || b.down != nil || b.asked[kind+" "+key] {
		return
	}
	b.asked[kind+" "+key] = true
	files, err := list(ctx, key)
	b.note(err)
	if kind == "name" {
		b.unlisted = err
	}
	for _, f := range files {
		if kind == "dependencies" {
			b.dependencies[key] = append(b.dependencies[key], f.ID)
		}
		if !f.IsFolder() && b.entries[string(f.ID)].Modified.IsZero() {
			b.entries[string(f.ID)] = f
		}
	}
}

// markPublic learns which of the files with a name are public.
func (b *Bots) markPublic(ctx context.Context, name string) {
	b.lookUp(ctx, "public", name, func(ctx context.Context, name string) ([]controlroom.File, error) {
		files, err := b.estate.Room.PublicFilesNamed(ctx, name)
		for _, f := range files {
			if !f.IsFolder() {
				f.Workspace = "PUBLIC"
				b.entries[string(f.ID)] = f
			}
		}
		return nil, err
	})
}

// known returns the entries that match, by id.
func (b *Bots) known(match func(controlroom.File) bool) (files []controlroom.File) {
	for _, f := range b.entries {
		if match(f) {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(x, y controlroom.File) int { return cmp.Compare(x.ID, y.ID) })
	return files
}

// idAt finds the bot that a caller means by a repository path.
func (b *Bots) idAt(ctx context.Context, path, callerID string) (string, error) {
	key, name := bot.PathKey(path), bot.BaseName(path)
	atPath := func(f controlroom.File) bool { return strings.EqualFold(f.Name, name) && bot.PathKey(f.Path) == key }
	b.lookUp(ctx, "name", name, b.estate.Room.FilesNamed)
	// A checked-out bot has a private copy at the same path, and a list may not say which is which.
	if named := b.known(atPath); len(named) != 1 || named[0].Workspace != "PUBLIC" {
		b.lookUp(ctx, "dependencies", callerID, b.estate.Room.Dependencies)
	}
	files := b.known(atPath)
	if at := slices.IndexFunc(files, func(f controlroom.File) bool { return slices.Contains(b.dependencies[callerID], f.ID) }); at >= 0 {
		return string(files[at].ID), nil
	}
	if len(files) > 1 {
		b.markPublic(ctx, name)
		files = b.known(atPath)
	}
	if files != nil {
		workspace := cmp.Or(b.entries[callerID].Workspace, "PUBLIC")
		same := slices.IndexFunc(files, func(f controlroom.File) bool { return f.Workspace == workspace })
		return string(files[max(0, same)].ID), nil
	}
	if id, _ := b.estate.Archive.FileAt(ctx, path); id != "" {
		return id, nil
	}
	if b.down == nil && b.unlisted != nil {
		return "", fmt.Errorf("the repository cannot be searched: %w", b.unlisted)
	}
	return "", cmp.Or(b.down, errors.New("not found in the repository: it was moved or deleted, or this account may not see its folder"))
}

// Snapshot returns the bots of a run from its snapshot. Without a complete one
// it reads them with [Bots.Ran] and, if the run has finished, stores both.
// The warning says when they could not be stored.
func (b *Bots) Snapshot(ctx context.Context, run controlroom.Execution) (set *bot.Set, warning string, err error) {
	stored, _ := b.estate.Archive.Snapshot(ctx, string(run.ID)) // saving reports an unusable archive
	// A snapshot without version numbers holds the latest version, whatever the run's label.
	unnumbered := stored != nil && run.Labelled() && len(stored.Bots.Files) > 0 && stored.Bots.Files[0].Version == 0
	if stored != nil && stored.Complete && !unnumbered {
		return stored.Bots, "", nil
	}
	set, err = b.Ran(ctx, run)
	if unnumbered && err == nil && set.Files[0].Version > 0 {
		stored = nil
	}
	if stored != nil && readable(stored.Bots) > 0 && (err != nil || exact(set) <= exact(stored.Bots) && readable(set) <= readable(stored.Bots)) {
		return stored.Bots, "", nil
	}
	// The run is worth keeping even without its bots.
	snapshot := archive.Snapshot{Bots: cmp.Or(set, &bot.Set{})}
	snapshot.Complete = err == nil && b.down == nil && exact(set) == len(set.Files)
	saveErr := b.unsaved
	if saveErr == nil {
		saveErr = b.estate.Archive.SaveSnapshot(ctx, run, snapshot)
	}
	if saveErr != nil {
		warning = fmt.Sprintf("no snapshot was stored: %v", saveErr)
	}
	return set, warning, err
}

func readable(set *bot.Set) (n int) {
	for _, f := range set.Files {
		if f.Bot != nil {
			n++
		}
	}
	return n
}

// exact counts the bots that were read in the version that ran.
func exact(set *bot.Set) (n int) {
	for _, f := range set.Files {
		if f.Bot != nil && f.OtherVersion == "" {
			n++
		}
	}
	return n
}
