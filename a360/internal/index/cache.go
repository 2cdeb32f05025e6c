package index

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/estate"
)

// keptPaths is how many exports and folders stay indexed.
const keptPaths = 3

// Progress reports how many bots have been read. A total of 0 is unknown.
type Progress func(done, total int, what string)

// Cache keeps the indexes of one account and of the last few paths, and checks on
// each use that they are current. Its zero value is ready, and safe for concurrent use.
type Cache struct {
	diskTurn turn
	// disk has the most recently used first.
	disk []diskIndex

	roomTurn turn
	room     map[string]roomBot
}

// Index returns the index of a bot's file, an export or a folder. For an empty path
// it returns that of the Control Room.
func (c *Cache) Index(ctx context.Context, e *estate.Estate, path string, progress Progress) (*Index, error) {
	if path == "" {
		return c.roomIndex(ctx, e, progress)
	}
	return c.pathIndex(ctx, path, progress)
}

// turn is a mutex whose wait can be cancelled.
type turn struct {
	once  sync.Once
	taken chan struct{}
}

func (t *turn) take(ctx context.Context) error {
	t.once.Do(func() { t.taken = make(chan struct{}, 1) })
	select {
	case t.taken <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turn) end() { <-t.taken }

type diskIndex struct {
	root   string
	stamps []stamp
	index  *Index
}

func (c *Cache) pathIndex(ctx context.Context, path string, progress Progress) (*Index, error) {
	if err := c.diskTurn.take(ctx); err != nil {
		return nil, err
	}
	defer c.diskTurn.end()
	root := absolute(path)
	if i := slices.IndexFunc(c.disk, func(d diskIndex) bool { return d.root == root }); i >= 0 {
		kept := c.disk[i]
		c.disk = slices.Delete(c.disk, i, i+1)
		if areCurrent(kept.stamps) {
			c.disk = slices.Insert(c.disk, 0, kept)
			return kept.index, nil
		}
	}
	// The stamps come first, so that a change during the reading is noticed next time.
	stamps, complete := stampTree(ctx, path)
	x, err := scan(ctx, path, progress)
	if err != nil {
		return nil, err
	}
	// A single bot is quick to read, and brings sub-bots from outside its path.
	if complete && x.given == nil {
		c.disk = slices.Insert(c.disk[:min(len(c.disk), keptPaths-1)], 0, diskIndex{root: root, stamps: stamps, index: x})
	}
	return x, nil
}

func scan(ctx context.Context, path string, progress Progress) (*Index, error) {
	var bots []*Bot
	shared := texts{}
	_, err := bot.Scan(ctx, path, func(f *bot.File) {
		b := &Bot{File: f}
		if f.Bot != nil {
			b.Facts = shared.extract(f.Bot)
			f.Bot = nil
		}
		bots = append(bots, b)
		progress(len(bots), 0, "reading bots")
	})
	if err != nil {
		return nil, err
	}
	return build(bots, path, func() reader { return &bot.Rereader{} }), nil
}

// RepositoryOf returns the "Automation Anywhere" folder above a file, or "".
func RepositoryOf(path string) string {
	path = absolute(path)
	at := strings.LastIndex(path, "/"+repositoryRoot)
	if at < 0 {
		return ""
	}
	return filepath.FromSlash(path[:at+len(repositoryRoot)])
}

func absolute(path string) string {
	if path == "" {
		return ""
	}
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	return filepath.ToSlash(path)
}

// stamp changes with a file's content, or with the list of a folder's files.
type stamp struct {
	path           string
	size, modified int64
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	return stamp{path: path, size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// stampTree stamps a file, or a folder and all in it that could be or hold a bot.
func stampTree(ctx context.Context, root string) (stamps []stamp, complete bool) {
	// Past this, bot.Scan refuses the folder anyway.
	const maxEntries = 1_000_000
	first, err := stampOf(root)
	if err != nil {
		return nil, false
	}
	stamps = []stamp{first}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return stamps, err == nil
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(inside string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || ctx.Err() != nil || len(stamps) > maxEntries:
			return fs.ErrInvalid
		case inside == ".":
			return nil
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && (!entry.Type().IsRegular() || isCompanion(entry.Name())):
			return nil
		}
		s, err := stampOf(filepath.Join(root, inside))
		stamps = append(stamps, s)
		return err
	})
	return stamps, err == nil
}

// isCompanion reports the files that come with every bot.
func isCompanion(name string) bool {
	return name == "dependencies.json" || hasSuffix(name, ".png", ".jar")
}

func areCurrent(stamps []stamp) bool {
	return !slices.ContainsFunc(stamps, func(old stamp) bool {
		now, err := stampOf(old.path)
		return err != nil || now != old
	})
}
