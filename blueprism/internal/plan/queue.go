package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

const (
	// MaxKey bounds the characters of a queue item's key, and of its status.
	MaxKey = 255
	// maxTestItems bounds the items that a process with test stages takes in one run.
	maxTestItems = 1000
)

// ReadSeed reads the arguments of bp_prepare_queue_seed. The result's Fields are
// complete, and start with the key. Its error is [Faults].
func ReadSeed(source []byte, in Installation) (*Seed, error) {
	var seed Seed
	c := newChecker(source, &seed, in)
	c.checkCommon(&seed.Common, nil)
	c.claimArgument(c.definitions, seed.Name, "name")
	c.checkQueue(&seed.Queue, "")
	switch {
	case seed.Load != nil && len(seed.Items) > 0:
		c.fault("load", "give either items or load")
	case seed.Load != nil:
		c.checkLoader(&owner{}, seed.Load, seed.Fields, "load")
	case len(seed.Items) > 0:
		c.checkItems(&seed)
	default:
		c.fault("items", "missing; give items, or load to find them at run time")
	}
	c.checkVariablesUsed(&seed.Common)
	return result(&seed, c)
}

func (c *checker) checkItems(seed *Seed) {
	seed.Fields = c.withFieldsOf(seed.Items[0], seed.Fields, "items[0]")
	types, keys := newUsage(Item{Fields: seed.Fields}).fields, map[string]int{}
	for i, item := range seed.Items {
		path := index("items", i)
		c.checkRow(item, types, path)
		key, given := item[seed.KeyField]
		first, repeated := keys[strings.ToLower(key.Text)]
		switch path = member(path, seed.KeyField); {
		case !given:
		case key.Text == "" || key.Text != strings.TrimSpace(key.Text) || len([]rune(key.Text)) > MaxKey:
			c.fault(path, "want a key of 1 to %d characters that neither starts nor ends with a space", MaxKey)
		case repeated:
			c.fault(path, "repeats the key of items[%d], ignoring letter case; a queue would take both and the case would be worked twice", first)
		default:
			keys[strings.ToLower(key.Text)] = i
		}
	}
}

// checkQueue also puts the key first among the fields.
func (c *checker) checkQueue(queue *Queue, path string) {
	c.claimArgument(nameSet{}, queue.QueueName, member(path, "queueName"))
	queue.KeyField = cmp.Or(queue.KeyField, artifact.KeyField)
	c.claimItem(nameSet{}, queue.KeyField, member(path, "keyField"))
	path = member(path, "fields")
	c.checkFields(queue.Fields, path)
	key := Field{Name: queue.KeyField, Type: expr.Text}
	all := []Field{key}
	for i, f := range queue.Fields {
		if !strings.EqualFold(f.Name, key.Name) {
			all = append(all, f)
		} else if f != key {
			c.fault(index(path, i), "the key field is always %s, of type text", key.Name)
		}
	}
	queue.Fields = all
}

// checkLoader returns what the loader's steps do.
func (c *checker) checkLoader(o *owner, loader *Loader, fields []Field, path string) *flow {
	if loader == nil {
		return &flow{}
	}
	loader.Page = Page{Data: loader.Data, Steps: loader.Steps}
	c.flows[&loader.Page] = &flow{page: &loader.Page}
	s := c.newScope(o, &loader.Page, path)
	s.checkBody()
	for i, tag := range loader.Tags {
		c.checkTag(tag, index(path+".tags", i))
	}
	if rows := s.collection(loader.Collection, path+".collection"); rows != nil {
		rows.read = true
		for _, f := range fields {
			_, dataType, found := s.lookup(loader.Collection + "." + f.Name)
			if !found {
				c.choose(path+".collection", maps.Keys(rows.fields), "lacks the queue's field %q", f.Name)
			}
			s.checkFit(dataType, f.Type, path+".collection")
			if dataType == expr.Unknown || dataType == expr.Text {
				loader.TextFields = append(loader.TextFields, f.Name)
			}
		}
	}
	s.finish()
	loading := c.follow(s.flow)
	loader.Drives = loading.drives
	return loading
}

// withFieldsOf adds the fields that only an item shows, with the types of its values.
func (c *checker) withFieldsOf(item QueueItem, fields []Field, path string) []Field {
	taken := nameSet{}
	for _, f := range fields {
		taken[strings.ToLower(f.Name)] = true
	}
	for _, name := range slices.Sorted(maps.Keys(item)) {
		// A known field in another letter case is left for the row's check to name.
		if !taken[strings.ToLower(name)] {
			c.claimItem(taken, name, member(path, name))
			fields = append(fields, Field{name, item[name].Type})
		}
	}
	return fields
}

// ReadQueueWork reads the arguments of bp_prepare_queue_consumer. The consumer's
// Fields start with the key. Its error is [Faults].
func ReadQueueWork(source []byte, in Installation) (*QueueWork, error) {
	var work QueueWork
	c := newChecker(source, &work, in)
	c.checkCommon(&work.Common, work.Objects)
	c.checkObjects(work.Objects)
	c.checkConsumer(&work.Consumer)
	if work.ExpectedOutcome == "" && !work.Production {
		c.fault("expectedOutcome", "missing; give it, or set production for a process with no test stages")
	}
	if work.Consumer.MaxItems > maxTestItems && !work.Production {
		c.fault("consumer.maxItems", "want 1 to %d, or set production", maxTestItems)
	}
	c.checkCounts(work.ExpectedCounts, work.Consumer.MaxItems)
	c.checkVariablesUsed(&work.Common)
	return result(&work, c)
}

func (c *checker) checkConsumer(consumer *Consumer) {
	const path = "consumer"
	o := &owner{worksQueue: true}
	c.process(o, consumer.Name, consumer.Pages, path)
	c.checkQueue(&consumer.Queue, path)
	c.bindFields(o, consumer)

	current := []Item{
		{Name: ItemCollection, Type: expr.Collection, Fields: consumer.Fields},
		{Name: ItemID, Type: expr.Text},
		{Name: ItemStatus, Type: expr.Text},
		{Name: ItemAttempts, Type: expr.Number},
	}
	working := c.checkCall(o, &consumer.Call, current, path+".call")
	consumer.MarksItem = working.marksItem
	beforeItems := func(f *flow, path string) {
		working.launches = with(working.launches, f.launches)
		c.checkNoItem(f, path)
	}
	beforeItems(c.checkCall(o, consumer.Launch, nil, path+".launch"), path+".launch")
	beforeItems(c.checkLoader(o, consumer.Load, consumer.Fields, path+".load"), path+".load")
	c.checkCleanup(o, working, consumer.Cleanup, path)
	c.checkReached(consumer.Pages, path+".pages")
}

// checkNoItem is for the parts of a consumer that run while no item is locked.
func (c *checker) checkNoItem(f *flow, path string) {
	if f.marksItem {
		c.fault(path, "leads to a setStatus or a tag step, but has no current item; only call has one")
	}
}

// bindFields passes each field to the input of the same name, unless the plan gives that input.
func (c *checker) bindFields(o *owner, consumer *Consumer) {
	call := &consumer.Call
	callee := o.pages[call.Page]
	if call.Page == "" {
		callee = c.actionsOf(call.Object)[call.Action]
	}
	if callee == nil {
		return
	}
	if call.Inputs == nil {
		call.Inputs = map[string]Value{}
	}
	fields := newUsage(Item{Fields: consumer.Fields}).fields
	for _, input := range callee.Inputs {
		_, given := call.Inputs[input.Name]
		if _, isField := fields[input.Name]; isField && !given {
			call.Inputs[input.Name] = Value{Source: "[" + ItemCollection + "." + input.Name + "]"}
		}
	}
}

func (c *checker) checkCounts(counts Counts, maxItems int) {
	total := 0
	for _, count := range []*int{counts.Completed, counts.BusinessExceptions, counts.SystemExceptions} {
		if count != nil {
			total += *count
		}
	}
	if total > maxItems && !c.unreadable["consumer"] && !c.unreadable["consumer.maxItems"] {
		c.fault("expectedCounts", "add up to %d, but consumer.maxItems ends the run after %d items", total, maxItems)
	}
}
