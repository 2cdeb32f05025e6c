package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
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
	// Data has one row.
	Data                       *expr.Table
	Loaded, Deferred, Finished time.Time

	queue *queue
}

type queue struct {
	keyField    string
	maxAttempts int
	items       []*Item
}

// Queues is a set of work queues in memory. Sessions may share it, and its zero
// value is ready to use.
type Queues struct {
	mu     sync.Mutex
	queues map[string]*queue
	items  map[string]*Item
}

// Create makes an empty queue, in place of any of that name.
func (q *Queues) Create(name, keyField string, maxAttempts int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.queues == nil {
		q.queues, q.items = map[string]*queue{}, map[string]*Item{}
	}
	q.queues[strings.ToLower(name)] = &queue{keyField: keyField, maxAttempts: maxAttempts}
}

// Items returns a copy of a queue's items, oldest first, or nil.
func (q *Queues) Items(name string) (items []Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if found := q.queues[strings.ToLower(name)]; found != nil {
		for _, item := range found.items {
			items = append(items, item.clone())
		}
	}
	return items
}

func (i Item) clone() Item {
	i.Tags, i.Data = slices.Clone(i.Tags), i.Data.Clone()
	return i
}

// Call is the [Object] for the Work Queues class.
func (q *Queues) Call(_ context.Context, action string, in Values) (Values, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch action {
	case "Add To Queue", "Get Next Item", "Is Item In Queue":
		return q.onQueue(action, in)
	case "Mark Completed", "Mark Exception", "Defer", "Update Status", "Set Data", "Tag Item", "Untag Item", "Unlock Item":
		item := q.items[in.text("Item ID")]
		if item == nil {
			return nil, fmt.Errorf("there is no queue item %q", in.text("Item ID"))
		}
		return q.onItem(action, item, in)
	}
	return nil, unsupported("the Work Queues action %s", action)
}

func (q *Queues) onQueue(action string, in Values) (Values, error) {
	found := q.queues[strings.ToLower(in.text("Queue Name"))]
	switch {
	case found == nil:
		return nil, fmt.Errorf("the queue %q does not exist", in.text("Queue Name"))
	case action == "Add To Queue":
		return q.add(found, in)
	case action == "Get Next Item":
		return found.next(in), nil
	}
	return found.holds(in), nil
}

func (q *Queues) add(to *queue, in Values) (Values, error) {
	data := in["Data"].Table()
	if size, given := in["Batch Size"]; given && size.Int() < 1 {
		return nil, errors.New("the batch size must be at least 1")
	}
	if data == nil {
		return nil, errors.New("no data was given")
	}
	key := data.Column(to.keyField)
	if key < 0 && to.keyField != "" && len(data.Rows) > 0 {
		return nil, fmt.Errorf("the data lacks the queue's key field %s", to.keyField)
	}
	var added []*Item
	for _, row := range data.Rows {
		item := &Item{
			Status: in.text("Status"), Priority: in["Priority"].Int(), Tags: splitTags(in.text("Tags")),
			Data:     (&expr.Table{Fields: data.Fields, Rows: [][]expr.Value{row}}).Clone(),
			Deferred: in["Defer Until"].Moment(), queue: to,
		}
		if key >= 0 {
			item.Key = row[key].String()
		}
		added = append(added, q.enqueue(item))
	}
	return Values{"Item IDs": idTable(added)}, nil
}

// enqueue adds the next attempt at an item.
func (q *Queues) enqueue(item *Item) *Item {
	item.ID, item.State, item.Loaded = uuid.NewString(), ItemPending, time.Now()
	item.Attempt++
	item.queue.items = append(item.queue.items, item)
	q.items[item.ID] = item
	return item
}

func idTable(items []*Item) expr.Value {
	table := &expr.Table{Fields: []expr.Field{{Name: "Item ID", Type: expr.Text}}}
	for _, item := range items {
		table.AddRow()[0] = expr.TextOf(item.ID)
	}
	return expr.TableOf(table)
}

func splitTags(list string) (tags []string) {
	for tag := range strings.SplitSeq(list, ";") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// passes applies a filter such as "+urgent; -foreign".
func (i *Item) passes(tagFilter []string) bool {
	return !slices.ContainsFunc(tagFilter, func(term string) bool {
		return slices.Contains(i.Tags, strings.TrimLeft(term, "+-")) == strings.HasPrefix(term, "-")
	})
}

func (q *queue) next(in Values) Values {
	key, tagFilter, now := in.text("Key Filter"), splitTags(in.text("Tag Filter")), time.Now()
	var best *Item
	for _, item := range q.items {
		eligible := item.State == ItemPending && !item.Deferred.After(now) && cmp.Or(key, item.Key) == item.Key && item.passes(tagFilter)
		if eligible && (best == nil || item.Priority < best.Priority) {
			best = item
		}
	}
	if best == nil {
		best = &Item{Data: &expr.Table{}, Attempt: 1}
	}
	best.State = ItemLocked
	return Values{
		"Item ID":  expr.TextOf(best.ID),
		"Data":     expr.TableOf(best.Data.Clone()),
		"Status":   expr.TextOf(best.Status),
		"Attempts": expr.IntOf(best.Attempt - 1),
	}
}

func (q *queue) holds(in Values) Values {
	var found []*Item
	for _, item := range q.items {
		input := "Include Pending"
		switch {
		case item.State == ItemCompleted:
			input = "Include Completed"
		case item.State == ItemException:
			input = "Include Terminated"
		case item.Deferred.After(time.Now()):
			input = "Include Deferred"
		}
		if item.Key == in.text("Key") && in.flag(input, true) {
			found = append(found, item)
		}
	}
	return Values{"Result": expr.FlagOf(len(found) > 0), "Item IDs": idTable(found)}
}

func (q *Queues) onItem(action string, item *Item, in Values) (Values, error) {
	locked, tag := item.State == ItemLocked, in.text("Tag")
	switch {
	case action == "Tag Item" && strings.TrimLeft(tag, "+-") != tag:
		return nil, errors.New("a tag cannot begin with + or -")
	case action == "Tag Item":
		if !slices.Contains(item.Tags, tag) {
			item.Tags = append(item.Tags, tag)
		}
	case action == "Untag Item":
		item.Tags = slices.DeleteFunc(item.Tags, func(t string) bool { return t == tag })
	case action == "Unlock Item":
		if locked {
			item.State = ItemPending
		}
		return Values{"Unlocked": expr.FlagOf(locked)}, nil
	case !locked:
		return nil, fmt.Errorf("%s needs a locked item, and %s is %s", action, item.Key, item.State)
	case action == "Mark Completed":
		item.State, item.Finished = ItemCompleted, time.Now()
	case action == "Mark Exception":
		return q.markException(item, in), nil
	case action == "Defer":
		item.State, item.Deferred = ItemPending, in["Until"].Moment()
	case action == "Update Status":
		item.Status = in.text("Status")
	case in["Data"].Table() == nil || len(in["Data"].Table().Rows) != 1:
		return nil, errors.New("an item's data must have one row")
	default:
		item.Data = in["Data"].Table().Clone()
	}
	return nil, nil
}

func (q *Queues) markException(item *Item, in Values) Values {
	retryID := ""
	// A blank Retry retries.
	if in.flag("Retry", true) && item.Attempt < item.queue.maxAttempts {
		retry := q.enqueue(new(item.clone()))
		if retryID = retry.ID; in.flag("Keep Locked", false) {
			retry.State = ItemLocked
		}
	}
	item.State, item.Reason, item.Finished = ItemException, in["Exception Reason"].String(), time.Now()
	return Values{"New Item ID": expr.TextOf(retryID)}
}
