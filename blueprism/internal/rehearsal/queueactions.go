package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// Call is the [Object] for the Work Queues class.
func (q *Queues) Call(_ context.Context, action string, in Values) (Values, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch action {
	case "Add To Queue", "Get Next Item", "Get Item By ID", "Is Item In Queue",
		"Get Pending Items", "Get Locked Items", "Get Completed Items", "Get Exception Items":
		found, err := q.named(in.text("Queue Name"))
		if err != nil {
			return nil, err
		}
		return q.onQueue(action, found, in)
	case "Mark Completed", "Mark Exception", "Defer", "Update Status", "Set Data",
		"Tag Item", "Untag Item", "Unlock Item", "Set Priority", "Delete Item", "Get Item Data":
		item := q.items[in.text("Item ID")]
		if item == nil {
			return nil, fmt.Errorf("there is no queue item %q", in.text("Item ID"))
		}
		return q.onItem(action, item, in)
	}
	return nil, unsupported("the Work Queues action %s", action)
}

func (q *Queues) named(name string) (*queue, error) {
	found := q.queues[strings.ToLower(name)]
	switch {
	case found != nil:
		return found, nil
	case q.Missing == nil || strings.TrimSpace(name) == "":
		return nil, fmt.Errorf("the queue %q does not exist", name)
	}
	q.Missing(name)
	return q.create(name, "", 1), nil
}

func (q *Queues) onQueue(action string, found *queue, in Values) (Values, error) {
	now := q.Clock.Now()
	switch action {
	case "Add To Queue":
		return q.add(found, in)
	case "Get Next Item":
		return take(found.next(now, in), now), nil
	case "Get Item By ID":
		item := q.items[in.text("Item ID")]
		if item == nil || item.queue != found || !item.available(now) {
			item = nil
		}
		return take(item, now), nil
	case "Is Item In Queue":
		return found.holds(now, in), nil
	case "Get Pending Items":
		return Values{"Pending Items": idTable(found.pending(now, in))}, nil
	case "Get Locked Items":
		return Values{"Locked Items": lockTable(found.inState(ItemLocked, in))}, nil
	case "Get Completed Items":
		return Values{"Completed Items": idTable(found.inState(ItemCompleted, in))}, nil
	}
	return Values{"Exception Items": idTable(found.inState(ItemException, in))}, nil
}

func (q *Queues) add(to *queue, in Values) (Values, error) {
	data := in["Data"].Table()
	if size, given := in["Batch Size"]; given && size.Int() < 1 {
		return nil, errors.New("the batch size must be at least 1")
	}
	if data == nil {
		return nil, errors.New("no data was given")
	}
	deadline := in["SLA Deadline"].Moment()
	if sla := in["SLA"].Duration(); deadline.IsZero() && sla > 0 {
		deadline = q.Clock.Now().Add(sla)
	}
	var added []*Item
	for _, row := range data.All() {
		item := &Item{
			Status:   in.text("Status"),
			Priority: in["Priority"].Int(),
			Tags:     splitTags(in.text("Tags")),
			Data:     expr.NewTable(data.Fields...),
			Deferred: in["Defer Until"].Moment(),
			Deadline: deadline,
			queue:    to,
		}
		item.Data.Append(row...)
		if err := q.enqueue(item); err != nil {
			return nil, err
		}
		added = append(added, item)
	}
	return Values{"Item IDs": idTable(added)}, nil
}

// keyOf returns the key in an item's data, which is blank if the queue has no key field.
func (q *queue) keyOf(data *expr.Table) (string, error) {
	if q.keyField == "" {
		return "", nil
	}
	column := data.Column(q.keyField)
	if column < 0 {
		return "", fmt.Errorf("the data lacks the queue's key field %s", q.keyField)
	}
	return data.Row(0)[column].String(), nil
}

func checkStatus(status string) error {
	const maxStatus = 255
	if length := utf8.RuneCountInString(status); length > maxStatus {
		return fmt.Errorf("a status may have %d characters, and this has %d", maxStatus, length)
	}
	return nil
}

func checkTags(tags ...string) error {
	for _, tag := range tags {
		switch {
		case tag == "":
			return errors.New("a tag cannot be blank")
		case tag[0] == '+' || tag[0] == '-':
			return errors.New("a tag cannot begin with + or -")
		case strings.Contains(tag, ";"):
			return errors.New("a tag cannot contain a semicolon")
		}
	}
	return nil
}

func idTable(items []*Item) expr.Value {
	table := expr.TextTable("Item ID")
	for _, item := range items {
		table.Append(expr.TextOf(item.ID))
	}
	return expr.TableOf(table)
}

func lockTable(items []*Item) expr.Value {
	table := expr.NewTable(expr.Field{Name: "Item ID", Type: expr.Text}, expr.Field{Name: "Locked", Type: expr.DateTime})
	for _, item := range items {
		table.Append(expr.TextOf(item.ID), expr.DateTimeOf(item.locked))
	}
	return expr.TableOf(table)
}

// next returns the item that is to be worked next, or nil.
func (q *queue) next(now time.Time, in Values) (best *Item) {
	order := strings.ToLower(in.text("Sort Order"))
	bySLA := strings.HasSuffix(order, "sla")
	q.eachDue(now, in.text("Key Filter"), in.text("Tag Filter"), func(item *Item) bool {
		switch {
		case best == nil:
			best = item
		case order != "sla" && item.Priority > best.Priority:
			return false
		case !item.Deadline.IsZero() && (best.Deadline.IsZero() || item.Deadline.Before(best.Deadline)):
			best = item
		}
		return bySLA
	})
	return best
}

// take locks an item, and describes it. For nil, the outputs are empty.
func take(item *Item, now time.Time) Values {
	if item == nil {
		item = &Item{Data: &expr.Table{}, Attempt: 1}
	} else {
		item.setState(ItemLocked, now)
	}
	return Values{
		"Item ID":  expr.TextOf(item.ID),
		"Data":     expr.TableOf(item.Data.Clone()),
		"Status":   expr.TextOf(item.Status),
		"Attempts": expr.IntOf(item.Attempt - 1),
	}
}

func (q *queue) pending(now time.Time, in Values) (items []*Item) {
	skip, most := max(in["Skip"].Int(), 0), in["Maximum"].Int()
	q.eachDue(now, in.text("Key Filter"), in.text("Tag Filter"), func(item *Item) bool {
		items = append(items, item)
		return most <= 0 || len(items) < skip+most
	})
	return items[min(skip, len(items)):]
}

func (q *queue) inState(state ItemState, in Values) (items []*Item) {
	candidates := q.byKey[in.text("Key Filter")]
	if in.text("Key Filter") == "" {
		candidates = q.items.Values()
	}
	passes := tagFilter(cmp.Or(in.text("Tag Filter"), in.text("Tags")))
	from, to := in["Start Date"].Moment(), in["End Date"].Moment()
	for _, item := range candidates {
		inPeriod := !item.Finished.Before(from) && (to.IsZero() || !item.Finished.After(to))
		if item.State == state && inPeriod && passes(item) {
			items = append(items, item)
		}
	}
	if most := in["Maximum Rows"].Int(); most > 0 {
		items = items[:min(most, len(items))]
	}
	return items
}

func (q *queue) holds(now time.Time, in Values) Values {
	var found []*Item
	for _, item := range q.byKey[in.text("Key")] {
		input := "Include Pending"
		switch {
		case item.State == ItemCompleted:
			input = "Include Completed"
		case item.State == ItemException:
			input = "Include Terminated"
		case item.Deferred.After(now):
			input = "Include Deferred"
		}
		if in.flag(input, true) {
			found = append(found, item)
		}
	}
	return Values{"Result": expr.FlagOf(len(found) > 0), "Item IDs": idTable(found)}
}

func (q *Queues) onItem(action string, item *Item, in Values) (Values, error) {
	locked := item.State == ItemLocked
	switch action {
	case "Get Item Data":
		return item.describe(), nil
	case "Tag Item", "Untag Item":
		return nil, item.setTag(strings.TrimSpace(in.text("Tag")), action == "Tag Item")
	case "Set Priority":
		item.change(func() { item.Priority = in["Priority"].Int() })
		return nil, nil
	case "Unlock Item":
		if locked {
			item.setState(ItemPending, q.Clock.Now())
		}
		return Values{"Unlocked": expr.FlagOf(locked)}, nil
	case "Delete Item":
		return nil, q.remove(item)
	}
	if !locked {
		return nil, fmt.Errorf("%s needs a locked item, and %s is %s", action, cmp.Or(item.Key, item.ID), item.State)
	}
	return q.onLockedItem(action, item, in)
}

func (q *Queues) onLockedItem(action string, item *Item, in Values) (Values, error) {
	switch action {
	case "Mark Completed":
		item.setState(ItemCompleted, q.Clock.Now())
	case "Mark Exception":
		return q.markException(item, in)
	case "Defer":
		item.Deferred = in["Until"].Moment()
		item.setState(ItemPending, q.Clock.Now())
	case "Update Status":
		if err := checkStatus(in.text("Status")); err != nil {
			return nil, err
		}
		item.Status = in.text("Status")
	case "Set Data":
		return nil, item.setData(in["Data"].Table())
	}
	return nil, nil
}

func (i *Item) setTag(tag string, present bool) error {
	if err := checkTags(tag); err != nil {
		return err
	}
	same := func(other string) bool { return strings.EqualFold(other, tag) }
	i.change(func() {
		switch {
		case !present:
			i.Tags = slices.DeleteFunc(i.Tags, same)
		case !slices.ContainsFunc(i.Tags, same):
			i.Tags = append(i.Tags, tag)
		}
	})
	return nil
}

func (i *Item) setData(data *expr.Table) error {
	if data == nil || data.Len() != 1 {
		return errors.New("an item's data must have one row")
	}
	// Data without the key field is accepted.
	key, _ := i.queue.keyOf(data)
	if key != "" && i.Key != "" && key != i.Key {
		return fmt.Errorf("the data has the key %q, which does not match the item's key %q", key, i.Key)
	}
	i.Data = data.Clone()
	return nil
}

func (q *Queues) remove(item *Item) error {
	if item.State == ItemLocked {
		return errors.New("a locked item cannot be deleted")
	}
	from := item.queue
	item.change(func() { item.State = "" })
	from.items.Delete(item.serial)
	from.byKey[item.Key] = slices.DeleteFunc(from.byKey[item.Key], func(other *Item) bool { return other == item })
	delete(q.items, item.ID)
	return nil
}

func (q *Queues) markException(item *Item, in Values) (Values, error) {
	item.setState(ItemException, q.Clock.Now())
	item.Reason = in["Exception Reason"].String()
	// A blank Retry retries.
	if !in.flag("Retry", true) || item.Attempt >= item.queue.maxAttempts {
		return Values{"New Item ID": expr.TextOf("")}, nil
	}
	retry := &Item{
		Key:             item.Key,
		Status:          item.Status,
		Priority:        item.Priority,
		Attempt:         item.Attempt + 1,
		Tags:            slices.Clone(item.Tags),
		Data:            item.Data,
		Deadline:        item.Deadline,
		queue:           item.queue,
		earlierWorktime: item.earlierWorktime + item.worktime,
	}
	if in.flag("Keep Locked", false) {
		retry.State = ItemLocked
	}
	err := q.enqueue(retry)
	return Values{"New Item ID": expr.TextOf(retry.ID)}, err
}

func (i *Item) describe() Values {
	finished := map[ItemState]time.Time{i.State: i.Finished}
	var sla time.Duration
	if !i.Deadline.IsZero() {
		sla = i.Deadline.Sub(i.Loaded)
	}
	return Values{
		"Key":                expr.TextOf(i.Key),
		"Priority":           expr.IntOf(i.Priority),
		"Status":             expr.TextOf(i.Status),
		"Attempts":           expr.IntOf(i.Attempt - 1),
		"Worktime":           expr.TimeSpanOf(i.earlierWorktime + i.worktime),
		"Attempt Worktime":   expr.TimeSpanOf(i.worktime),
		"Loaded DateTime":    expr.DateTimeOf(i.Loaded),
		"Deferred DateTime":  expr.DateTimeOf(i.Deferred),
		"Completed DateTime": expr.DateTimeOf(finished[ItemCompleted]),
		"Exception DateTime": expr.DateTimeOf(finished[ItemException]),
		"Exception Reason":   expr.TextOf(i.Reason),
		"Tags":               expr.TextOf(strings.Join(i.Tags, "; ")),
		"Data":               expr.TableOf(i.Data.Clone()),
		"SLA":                expr.TimeSpanOf(sla),
		"SLA Deadline":       expr.DateTimeOf(i.Deadline),
	}
}
