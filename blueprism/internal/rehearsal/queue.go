package rehearsal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/btree"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/scratch"
)

// ItemState is where a queue item stands.
type ItemState string

// The states of an item. A deferred one is pending.
const (
	ItemPending   ItemState = "Pending"
	ItemLocked    ItemState = "Locked"
	ItemCompleted ItemState = "Completed"
	ItemException ItemState = "Exception"
)

// Item is one attempt at a case.
type Item struct {
	ID, Key string
	State   ItemState
	// Status is free text, unrelated to State.
	Status            string
	Priority, Attempt int
	// Reason is that of its exception.
	Reason string
	Tags   []string
	// Data has one row. It is replaced, never changed.
	Data                       *expr.Table
	Loaded, Deferred, Finished time.Time
	// Deadline is that of its SLA, or zero.
	Deadline time.Time

	queue *queue
	// serial is its place in the order of loading.
	serial int
	// locked is when it was last taken. Worktime is the time for which this
	// attempt has been locked, and earlierWorktime that of those before it.
	locked                    time.Time
	worktime, earlierWorktime time.Duration
}

func (i *Item) clone() Item {
	clone := *i
	clone.Tags = slices.Clone(i.Tags)
	return clone
}

type queue struct {
	name, keyField string
	maxAttempts    int
	items          btree.Map[int, *Item]
	byKey          map[string][]*Item
	// A pending item is in due, by priority, or in deferred, by time.
	due, deferred *btree.BTreeG[*Item]
	// searched has, for a tag filter, a position in due before which none passes it.
	searched map[string]*Item
}

func workedBefore(a, b *Item) bool {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.serial-b.serial) < 0
}

func dueBefore(a, b *Item) bool { return cmp.Or(a.Deferred.Compare(b.Deferred), a.serial-b.serial) < 0 }

// change edits an item, and keeps the queue's indexes true.
func (i *Item) change(edit func()) {
	i.queue.due.Delete(i)
	i.queue.deferred.Delete(i)
	edit()
	if i.State == ItemPending {
		i.queue.deferred.Set(i)
	}
}

// setState also keeps the item's worktime.
func (i *Item) setState(state ItemState, now time.Time) {
	if i.State == ItemLocked {
		i.worktime += now.Sub(i.locked)
	}
	i.change(func() { i.State = state })
	switch state {
	case ItemLocked:
		i.locked = now
	case ItemCompleted, ItemException:
		i.Finished = now
	case ItemPending:
	}
}

// release moves the items whose time has come from deferred to due.
func (q *queue) release(now time.Time) {
	for {
		item, found := q.deferred.Min()
		if !found || item.Deferred.After(now) {
			return
		}
		q.deferred.Delete(item)
		q.due.Set(item)
		for filter, first := range q.searched {
			if workedBefore(item, first) {
				q.searched[filter] = item.position()
			}
		}
	}
}

// eachDue visits the items that can be worked now and pass the filters, in
// order, for as long as visit returns true.
func (q *queue) eachDue(now time.Time, key, tags string, visit func(*Item) bool) {
	const maxSearches = 16
	q.release(now)
	passes := tagFilter(tags)
	if key != "" {
		items := slices.Clone(q.byKey[key])
		slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(a.Priority, b.Priority) })
		for _, item := range items {
			if item.available(now) && passes(item) && !visit(item) {
				return
			}
		}
		return
	}
	start := q.searched[tags]
	if start == nil {
		start, _ = q.due.Min()
	}
	if start == nil {
		return
	}
	passed := false
	q.due.Ascend(start, func(item *Item) bool {
		if !passed {
			start = item
		}
		if !passes(item) {
			return true
		}
		passed = true
		return visit(item)
	})
	if len(q.searched) == maxSearches {
		clear(q.searched)
	}
	q.searched[tags] = start.position()
}

// position marks where an item now stands in the order of work.
func (i *Item) position() *Item { return &Item{Priority: i.Priority, serial: i.serial} }

func (i *Item) available(now time.Time) bool { return i.State == ItemPending && !i.Deferred.After(now) }

func splitTags(list string) (tags []string) {
	for tag := range strings.SplitSeq(list, ";") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// tagFilter compiles a filter such as "+urgent; -foreign; Card: *Visa*".
func tagFilter(filter string) func(*Item) bool {
	terms := splitTags(filter)
	matchers := make([]func(string) bool, len(terms))
	for i, term := range terms {
		matchers[i] = scratch.Matcher(strings.TrimSpace(strings.TrimLeft(term, "+-")))
	}
	return func(item *Item) bool {
		for i, term := range terms {
			if slices.ContainsFunc(item.Tags, matchers[i]) == strings.HasPrefix(term, "-") {
				return false
			}
		}
		return true
	}
}

// Queues is a set of work queues in memory. Sessions may share it, and its zero
// value is ready to use.
type Queues struct {
	// Clock is nil for the machine's.
	Clock *VirtualClock
	// Missing, if set, is told of a queue that does not exist, which is then
	// made with no key field and one attempt.
	Missing func(name string)

	mu     sync.Mutex
	queues map[string]*queue
	items  map[string]*Item
	serial int
}

// Create makes an empty queue, in place of any of that name.
func (q *Queues) Create(name, keyField string, maxAttempts int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.create(name, keyField, maxAttempts)
}

// Reuse gives a queue another number of attempts, and keeps its items. It reports
// false, and does nothing, unless the queue exists and has that key field.
func (q *Queues) Reuse(name, keyField string, maxAttempts int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	found := q.queues[strings.ToLower(name)]
	if found == nil || found.keyField != keyField {
		return false
	}
	found.maxAttempts = maxAttempts
	return true
}

func (q *Queues) create(name, keyField string, maxAttempts int) *queue {
	if q.queues == nil {
		q.queues = map[string]*queue{}
		q.items = map[string]*Item{}
	}
	if old := q.queues[strings.ToLower(name)]; old != nil {
		for _, item := range old.items.Values() {
			delete(q.items, item.ID)
		}
	}
	unlocked := btree.Options{NoLocks: true}
	created := &queue{
		name:        name,
		keyField:    keyField,
		maxAttempts: maxAttempts,
		byKey:       map[string][]*Item{},
		due:         btree.NewBTreeGOptions(workedBefore, unlocked),
		deferred:    btree.NewBTreeGOptions(dueBefore, unlocked),
		searched:    map[string]*Item{},
	}
	q.queues[strings.ToLower(name)] = created
	return created
}

// Names lists the queues, sorted.
func (q *Queues) Names() (names []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, found := range q.queues {
		names = append(names, found.name)
	}
	slices.Sort(names)
	return names
}

// Items returns a copy of a queue's items, oldest first, or nil.
func (q *Queues) Items(name string) (items []Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if found := q.queues[strings.ToLower(name)]; found != nil {
		for _, item := range found.items.Values() {
			items = append(items, item.clone())
		}
	}
	return items
}

// Add puts an item in a queue, in any state. It needs only Data.
func (q *Queues) Add(name string, item Item) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	to, err := q.named(name)
	if err != nil {
		return err
	}
	item.queue = to
	return q.enqueue(&item)
}

// enqueue checks an item, and gives it the key, id and times that it lacks.
func (q *Queues) enqueue(item *Item) error {
	to := item.queue
	key, err := to.keyOf(item.Data)
	if err := cmp.Or(err, checkStatus(item.Status), checkTags(item.Tags...)); err != nil {
		return err
	}
	if len(q.items) >= maxItems {
		return stopped("the queues hold %d items; look for an endless loop", maxItems)
	}
	q.serial++
	item.serial = q.serial
	item.ID = cmp.Or(item.ID, uuid.NewString())
	item.Key = cmp.Or(key, item.Key)
	item.Attempt = max(item.Attempt, 1)
	item.Loaded = q.Clock.Now()
	item.locked = item.Loaded
	to.items.Set(item.serial, item)
	to.byKey[item.Key] = append(to.byKey[item.Key], item)
	q.items[item.ID] = item
	item.setState(cmp.Or(item.State, ItemPending), item.Loaded)
	return nil
}
