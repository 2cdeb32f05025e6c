package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/store"
)

// Version is a state of a bot that was seen. A bot may have had others in between.
type Version struct {
	FileID string
	// Number counts a bot's versions in this archive, from 1.
	Number           int
	Hash, Name, Path string
	// Since is when the bot was saved so or, if that is unknown, first seen so.
	Since time.Time
	// Dated is false when Since is only the first sight of the bot, and no sign of a change.
	Dated bool
	// LastSeen is the last time at which it is known to have been current.
	LastSeen time.Time
}

const selectVersions = `SELECT file_id, number, hash, name, path, since, dated, last_seen FROM versions `

func (v *Version) fields() []any {
	return []any{&v.FileID, &v.Number, &v.Hash, &v.Name, &v.Path, millis{&v.Since}, &v.Dated, millis{&v.LastSeen}}
}

// Hash identifies content.
func Hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// AddVersion records that a bot has this content now. f.Hash is the content's.
func (a *Archive) AddVersion(ctx context.Context, f *bot.File, content []byte, now time.Time) (v Version, isNew bool, err error) {
	err = a.db.Update(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, selectVersions+`WHERE file_id = ? ORDER BY number DESC LIMIT 1`, f.ID).Scan(v.fields()...)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		saved := !f.Modified.IsZero() && f.Modified.Before(now)
		if isNew = v.Hash != f.Hash; isNew {
			// A time that did not advance says nothing about the new content.
			saved = saved && f.Modified.Truncate(time.Millisecond).After(v.Since)
			v.FileID, v.Number, v.Hash, v.Since = f.ID, v.Number+1, f.Hash, now
			if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO contents VALUES (?, ?)`, f.Hash, content); err != nil {
				return err
			}
		}
		if saved && (isNew || v.Number == 1 && f.Modified.Before(v.Since)) {
			v.Since = f.Modified
		}
		v.Dated = v.Dated || saved || v.Number > 1
		v.Name, v.Path, v.LastSeen = cmp.Or(f.Name, v.Name), cmp.Or(f.Path, v.Path), now
		_, err = tx.ExecContext(ctx, `REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			v.FileID, v.Number, v.Hash, v.Name, v.Path, v.Since.UnixMilli(), v.Dated, v.LastSeen.UnixMilli())
		return err
	})
	return v, isNew, err
}

// Versions lists a bot's versions, oldest first.
func (a *Archive) Versions(ctx context.Context, fileID string) ([]Version, error) {
	return store.Rows(ctx, a.db, (*Version).fields, selectVersions+`WHERE file_id = ? ORDER BY number`, fileID)
}

// FileAt returns the id of the bot last seen at a repository path, or "".
func (a *Archive) FileAt(ctx context.Context, path string) (string, error) {
	versions, err := store.Rows(ctx, a.db, (*Version).fields, selectVersions+`WHERE name = ? COLLATE NOCASE ORDER BY last_seen DESC`, bot.BaseName(path))
	for _, v := range versions {
		if bot.PathKey(v.Path) == bot.PathKey(path) {
			return v.FileID, nil
		}
	}
	return "", err
}

func (a *Archive) content(ctx context.Context, hash string) ([]byte, error) {
	contents, err := store.Rows(ctx, a.db, store.Column[[]byte], `SELECT content FROM contents WHERE hash = ?`, hash)
	if len(contents) == 0 {
		return nil, cmp.Or(err, errors.New("the local archive does not hold this version of the bot"))
	}
	return contents[0], nil
}

// Bot parses the content with a hash.
func (a *Archive) Bot(ctx context.Context, hash string) (*bot.Bot, error) {
	content, err := a.content(ctx, hash)
	if err != nil {
		return nil, err
	}
	return bot.Parse(content)
}

// Export writes the content with a hash to a private file, and returns its path.
func (a *Archive) Export(ctx context.Context, hash string) (string, error) {
	content, err := a.content(ctx, hash)
	if err != nil {
		return "", err
	}
	path := filepath.Join(a.dir, "bots", hash[:16]+".json")
	return path, store.WriteFile(path, content)
}

// BotsDue lists the ids and names of bots that ran and have not been read since.
func (a *Archive) BotsDue(ctx context.Context) ([]bot.File, error) {
	return store.Rows(ctx, a.db, func(f *bot.File) []any { return []any{&f.ID, &f.Name} }, `SELECT file_id, name FROM bots_due ORDER BY file_id`)
}

// BotDone takes a bot off [Archive.BotsDue].
func (a *Archive) BotDone(ctx context.Context, fileID string) error {
	return a.db.Exec(ctx, `DELETE FROM bots_due WHERE file_id = ?`, fileID)
}

// Snapshot is the bots that a run used, as they were when it was first diagnosed.
type Snapshot struct {
	// Bots has the run's own bot first.
	Bots *bot.Set
	// Complete is false when a bot could not be read, and is worth another try.
	Complete bool
}

// SaveSnapshot stores a finished run with its bots, whose content
// [Archive.AddVersion] already holds. It ignores an unfinished run, and keeps a
// complete snapshot as it is.
func (a *Archive) SaveSnapshot(ctx context.Context, run controlroom.Execution, s Snapshot) error {
	if !run.Status.Finished() {
		return nil
	}
	files, err := json.Marshal(s.Bots.Files)
	if err != nil {
		return err
	}
	return a.db.Update(ctx, func(tx *sql.Tx) error {
		if _, err := putRuns(ctx, tx, run); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO snapshots VALUES (?, ?, ?) ON CONFLICT (execution_id)
			DO UPDATE SET files = excluded.files, complete = excluded.complete WHERE NOT complete`, string(run.ID), string(files), s.Complete)
		return err
	})
}

// Snapshot returns a run's snapshot, or nil.
func (a *Archive) Snapshot(ctx context.Context, executionID string) (*Snapshot, error) {
	type row struct {
		files    []*bot.File
		complete bool
	}
	rows, err := store.Rows(ctx, a.db, func(r *row) []any { return []any{store.JSON(&r.files), &r.complete} },
		`SELECT files, complete FROM snapshots WHERE execution_id = ?`, executionID)
	if len(rows) == 0 {
		return nil, err
	}
	s := &Snapshot{Bots: &bot.Set{}, Complete: rows[0].complete}
	for _, f := range rows[0].files {
		if f.Hash != "" {
			if f.Bot, err = a.Bot(ctx, f.Hash); err != nil {
				return nil, err
			}
		}
		s.Bots.Add(f)
	}
	return s, nil
}
