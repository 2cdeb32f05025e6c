package estate

import (
	"context"
	"slices"
	"time"

	"example.com/rpa-mcp.git/a360/internal/archive"
	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

// History is a bot before and after a run. A version is nil when the archive
// lacks it or it is the same as the one that ran.
type History struct {
	// Good is the bot as of the last good run, which began at GoodAt.
	Good   *bot.Bot
	GoodAt time.Time
	Latest *bot.Bot
}

// Around returns the history of a bot that a run used. It asks the Control Room
// only when the archive has an older version.
func (b *Bots) Around(ctx context.Context, run controlroom.Execution, ran *bot.File) (h History, err error) {
	versions, err := b.estate.Archive.Versions(ctx, ran.ID)
	differs := func(v archive.Version) bool { return v.Hash != ran.Hash }
	if err != nil || ran.Bot == nil || !slices.ContainsFunc(versions, differs) {
		return h, err
	}
	if latest := versions[len(versions)-1]; differs(latest) {
		if h.Latest, err = b.estate.Archive.Bot(ctx, latest.Hash); err != nil {
			return h, err
		}
	}
	// The archive dates the latest version, which says nothing of what a labelled run used.
	if run.Labelled() || !slices.ContainsFunc(versions, func(v archive.Version) bool { return differs(v) && v.Since.Before(run.Began()) }) {
		return h, nil
	}
	good, err := b.estate.LastGood(ctx, string(run.FileID), run.Began())
	if good == nil {
		return h, err
	}
	if v, held := VersionAt(versions, good.Began()); held && differs(v) {
		h.GoodAt = good.Began()
		h.Good, err = b.estate.Archive.Bot(ctx, v.Hash)
	}
	return h, err
}

// FileOrLast is [Bots.File], or the last archived version of a bot that cannot be read.
func (b *Bots) FileOrLast(ctx context.Context, fileID string) (*bot.File, error) {
	f, err := b.File(ctx, fileID)
	if err != nil && b.down != nil {
		if versions, _ := b.estate.Archive.Versions(ctx, fileID); len(versions) > 0 {
			return b.Version(ctx, versions[len(versions)-1])
		}
	}
	return f, err
}

// RunsBefore returns up to limit of a bot's last runs before a time, and its last
// good run if that is older still. It returns those that could be read.
func (e *Estate) RunsBefore(ctx context.Context, fileID string, before time.Time, limit int) (runs []controlroom.Execution) {
	if !controlroom.IsNumeric(fileID) {
		return nil
	}
	q := controlroom.Query{Bot: fileID}
	q.Until, q.Limit = before.Add(-time.Millisecond), limit
	_, err := e.Executions(ctx, q, func(run controlroom.Execution, _ int) bool {
		runs = append(runs, run)
		return true
	})
	if len(runs) == limit && !slices.ContainsFunc(runs, func(run controlroom.Execution) bool { return run.Status == controlroom.Completed }) {
		var good *controlroom.Execution
		if good, err = e.LastGood(ctx, fileID, before); good != nil {
			runs = append(runs, *good)
		}
	}
	if err != nil {
		e.Log.Warn("earlier runs were not read", "error", err)
	}
	return runs
}
