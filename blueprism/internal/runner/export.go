package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/csvtable"
	"example.com/rpa-mcp.git/shared/store"
)

// QueueCounts is how many of a queue's items are in each state.
type QueueCounts struct {
	Pending   int `json:"pending"`
	Locked    int `json:"locked"`
	Completed int `json:"completed"`
	Exception int `json:"exception"`
}

func (c QueueCounts) String() string {
	return fmt.Sprintf("%d items: %d completed, %d exception, %d locked, %d pending",
		c.Pending+c.Locked+c.Completed+c.Exception, c.Completed, c.Exception, c.Locked, c.Pending)
}

// ExportQueue saves a queue's CSV, as Blue Prism wrote it, to a new file, and
// counts its items. The queue is left as it is.
func (r *Runner) ExportQueue(ctx context.Context, name, path string) (QueueCounts, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return QueueCounts{}, fmt.Errorf("%s already exists; name another file", path)
	}
	// In an empty folder, a file proves that this export wrote it.
	scratch, err := os.MkdirTemp("", "blueprism-queue-")
	if err != nil {
		return QueueCounts{}, err
	}
	defer os.RemoveAll(scratch)
	exported := filepath.Join(scratch, "queue.csv")
	if err := r.Bridge.ExportQueue(ctx, name, exported); err != nil {
		return QueueCounts{}, err
	}
	data, err := os.ReadFile(exported)
	if err != nil {
		return QueueCounts{}, err
	}
	if err := store.WriteFile(path, data); err != nil {
		return QueueCounts{}, err
	}
	text, err := sessionlog.ReadFile(path)
	if err != nil {
		return QueueCounts{}, err
	}
	counts, err := countQueue(text)
	if err != nil {
		return counts, fmt.Errorf("%s was saved, but its items cannot be counted: %w", path, err)
	}
	return counts, nil
}

// countQueue goes by which of the columns Completed, Exception and Locked is
// filled. Status is free text, and Attempt is 1 on an untouched item.
func countQueue(text string) (counts QueueCounts, err error) {
	table, found := csvtable.Find(text, func(t *csvtable.Table) bool {
		return t.Has("completed") && t.Has("exception") && t.Has("locked")
	})
	if !found {
		return counts, errors.New("no header row has the columns Locked, Completed and Exception")
	}
	err = table.Each(func(record csvtable.Record) error {
		switch {
		case record.Cell("completed") != "":
			counts.Completed++
		case record.Cell("exception") != "":
			counts.Exception++
		case record.Cell("locked") != "":
			counts.Locked++
		default:
			counts.Pending++
		}
		return nil
	})
	return counts, err
}
