package estate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// asOf says which version of each bot is wanted. Its zero value is the present one.
type asOf struct {
	at time.Time
	// labelled asks for the version that had the production label at that time.
	labelled bool
}

// labelledFile returns the version of a bot that a labelled run used. now is the
// bot as it is, or nil if that cannot be read. The result is nil for a bot
// without a label, of which the latest version ran.
func (b *Bots) labelledFile(ctx context.Context, id, name string, now *bot.File, at time.Time) *bot.File {
	number := b.labelAt(ctx, id, now, at)
	switch {
	case number == 0 && now != nil && now.Version == 0:
		return otherVersion(now, fmt.Sprintf("the run used the labelled version of %s, and the repository does not say which that is", now.Name))
	case number == 0:
		return nil
	case now != nil && now.Version == number:
		return now
	}
	f := &bot.File{ID: id, Name: name, Version: number, Archived: true}
	if now != nil {
		f.Name, f.Path = now.Name, now.Path
	}
	err := b.readRelease(ctx, f)
	switch {
	case err == nil:
		return f
	case now == nil:
		return nil
	}
	return otherVersion(now, fmt.Sprintf("the run used version %d of %s, which has the PRODUCTION label, but version %d was read: %v", number, now.Name, now.Version, err))
}

func otherVersion(f *bot.File, why string) *bot.File {
	other := *f
	other.OtherVersion = why
	return &other
}

// labelAt returns the version that most likely had the label at a time, or 0:
// the first seen with it since, unless that was saved too late.
func (b *Bots) labelAt(ctx context.Context, id string, now *bot.File, at time.Time) (number int) {
	labels, _ := b.estate.Archive.Labels(ctx, id) // without the archive, the present label must do
	if entry := b.entries[id]; entry.Latest > 0 || entry.Production > 0 {
		labels = append(labels, archive.Label{Number: int(entry.Production), LastSeen: time.Now()})
	}
	for _, label := range labels {
		savedLater := now != nil && label.Number == now.Version && now.Modified.After(at)
		if savedLater && number > 0 {
			break
		}
		number = label.Number
		if !label.LastSeen.Before(at) {
			break
		}
	}
	return number
}

// readRelease fills in the content of f's Version, from the archive or by an export.
func (b *Bots) readRelease(ctx context.Context, f *bot.File) (err error) {
	f.Hash, _ = b.estate.Archive.Release(ctx, f.ID, f.Version) // an unusable archive holds nothing
	if f.Hash != "" {
		if b.parsed[f.Hash] == nil {
			b.parsed[f.Hash], err = b.estate.Archive.Bot(ctx, f.Hash)
		}
		f.Bot = b.parsed[f.Hash]
		return err
	}
	if !b.estate.ExportVersions {
		return errors.New("the archive lacks the one that ran; A360_EXPORT_VERSIONS=1 would export it")
	}
	if b.down != nil || f.Path == "" {
		return cmp.Or(b.down, errors.New("its path is unknown"))
	}
	content, err := b.estate.exports.once(ctx, b.estate, f)
	if err != nil {
		return fmt.Errorf("export it: %w", err)
	}
	f.Hash = archive.Hash(content)
	f.Bot, err = bot.Parse(content)
	return err
}

// exports keeps each version from being exported twice, as an export leaves traces.
type exports struct {
	mu   sync.Mutex
	done map[release]exported
}

type release struct {
	fileID string
	number int
}

type exported struct {
	content []byte
	err     error
	at      time.Time
}

// once exports a version and archives it. It repeats a failure for a while.
func (x *exports) once(ctx context.Context, e *Estate, f *bot.File) ([]byte, error) {
	const retryAfter = time.Hour
	x.mu.Lock()
	defer x.mu.Unlock()
	key := release{fileID: f.ID, number: f.Version}
	if earlier, tried := x.done[key]; tried && (earlier.err == nil || time.Since(earlier.at) < retryAfter) {
		return earlier.content, earlier.err
	}
	content, err := e.Room.ExportVersion(ctx, f.ID, f.Version)
	if err == nil {
		content, err = bot.FromExport(ctx, content, f.Path)
	}
	if err == nil {
		if saveErr := e.Archive.AddRelease(ctx, f.ID, f.Version, content); saveErr != nil {
			e.Log.Warn("an exported version was not recorded", "error", saveErr)
		}
	}
	if x.done == nil {
		x.done = map[release]exported{}
	}
	x.done[key] = exported{content: content, err: err, at: time.Now()}
	return content, err
}

// recordRelease notes the Control Room's numbers for a bot that was just read.
func (b *Bots) recordRelease(ctx context.Context, entry controlroom.File, content []byte) error {
	id := string(entry.ID)
	if entry.Production > 0 {
		if err := b.estate.Archive.AddLabel(ctx, id, archive.Label{Number: int(entry.Production), LastSeen: time.Now()}); err != nil {
			return err
		}
	}
	if entry.Latest <= 0 {
		return nil
	}
	known, err := b.estate.Archive.Release(ctx, id, int(entry.Latest))
	if err != nil || known == archive.Hash(content) {
		return err
	}
	return b.estate.Archive.AddRelease(ctx, id, int(entry.Latest), content)
}

// Entry returns what the repository lists of a bot, with its version numbers.
func (b *Bots) Entry(ctx context.Context, fileID string) (controlroom.File, error) {
	entry := b.describe(ctx, fileID, "")
	if entry.Modified.IsZero() && entry.Latest == 0 {
		return entry, cmp.Or(b.down, b.unlisted, errors.New("the repository does not list the bot, so its versions are unknown"))
	}
	return entry, nil
}

// ToRun returns a bot as a deployment would run it now, with or without the label.
func (b *Bots) ToRun(ctx context.Context, fileID string, labelled bool) (*bot.File, error) {
	now, err := b.File(ctx, fileID)
	if err != nil || !labelled {
		return now, err
	}
	return cmp.Or(b.labelledFile(ctx, fileID, now.Name, now, time.Now()), now), nil
}
