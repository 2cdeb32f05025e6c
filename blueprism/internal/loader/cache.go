package loader

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A cache keeps the two paths that were used last, which a diff needs, and
// earlier ones while it stays within these bounds. It drops a path that lies idle.
const (
	minPaths    = 2
	maxPaths    = 8
	cachedBytes = 64 << 20
	idleTime    = 10 * time.Minute
)

// Cache loads paths, and parses again only the files that have changed. The
// zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu sync.Mutex
	// entries has the most recently used first.
	entries []*entry
}

type entry struct {
	path string
	// turn admits one load at a time, so that calls which arrive together parse once. It guards set.
	turn chan struct{}
	set  *Set
	// bytes and expiry are guarded by the cache's lock.
	bytes  int64
	expiry *time.Timer
}

// Load is like the function [Load]. It returns the same set for as long as the files hold the same bytes.
func (c *Cache) Load(ctx context.Context, path string) (*Set, error) {
	e := c.use(path)
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	set, err := load(ctx, []string{path}, e.set)
	if err != nil {
		if e.set == nil {
			c.drop(e)
		}
		return nil, err
	}
	e.set = set
	c.trim(e, set.bytes)
	return set, nil
}

// Clear forgets all that was loaded.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		e.expiry.Stop()
	}
	c.entries = nil
}

// use finds or adds a path's entry, and moves it to the front.
func (c *Cache) use(path string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	var e *entry
	if i := slices.IndexFunc(c.entries, func(other *entry) bool { return other.path == path }); i >= 0 {
		e = c.entries[i]
		e.expiry.Reset(idleTime)
		c.entries = slices.Delete(c.entries, i, i+1)
	} else {
		e = &entry{path: path, turn: make(chan struct{}, 1)}
		e.expiry = time.AfterFunc(idleTime, func() { c.drop(e) })
	}
	c.entries = slices.Insert(c.entries, 0, e)
	return e
}

func (c *Cache) drop(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.expiry.Stop()
	c.entries = slices.DeleteFunc(c.entries, func(other *entry) bool { return other == e })
}

// trim records an entry's size, and drops the entries that no longer fit.
func (c *Cache) trim(loaded *entry, bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	loaded.bytes = bytes
	var total int64
	for i, e := range c.entries {
		total += e.bytes
		if i < minPaths || i < maxPaths && total <= cachedBytes {
			continue
		}
		for _, dropped := range c.entries[i:] {
			dropped.expiry.Stop()
		}
		c.entries = slices.Delete(c.entries, i, len(c.entries))
		return
	}
}
