package plan

import (
	"maps"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

const maxKey = 255

var keyField = Field{Name: artifact.KeyField, Type: expr.Text}

// ReadSeed reads the arguments of bp_prepare_queue_seed. The result's Fields are
// complete, and start with the key. Its error is [Faults].
func ReadSeed(source []byte) (*Seed, error) {
	var seed Seed
	c := newChecker(source, &seed, nil)
	c.claimArgument(nameSet{}, seed.Name, "name")
	c.claimArgument(nameSet{}, seed.QueueName, "queueName")
	seed.Fields = c.withKey(seed.Fields, "fields")
	if len(seed.Items) > 0 {
		seed.Fields = c.withFieldsOf(seed.Items[0], seed.Fields, "items[0]")
	}
	types, keys := newUsage(Item{Fields: seed.Fields}).fields, map[string]int{}
	for i, item := range seed.Items {
		path := index("items", i)
		c.checkRow(item, types, path)
		key, given := item[keyField.Name]
		first, repeated := keys[strings.ToLower(key.Text)]
		switch path = member(path, keyField.Name); {
		case !given:
		case key.Text == "" || key.Text != strings.TrimSpace(key.Text) || len([]rune(key.Text)) > maxKey:
			c.fault(path, "want a key of 1 to %d characters that neither starts nor ends with a space", maxKey)
		case repeated:
			c.fault(path, "repeats the key of items[%d], ignoring letter case; a queue would take both and the case would be worked twice", first)
		default:
			keys[strings.ToLower(key.Text)] = i
		}
	}
	return result(&seed, c)
}

// withKey checks a queue item's fields, and puts the key first.
func (c *checker) withKey(fields []Field, path string) []Field {
	c.checkFields(fields, path)
	all := []Field{keyField}
	for i, f := range fields {
		if !strings.EqualFold(f.Name, keyField.Name) {
			all = append(all, f)
		} else if f != keyField {
			c.fault(index(path, i), "the key field is always %s, of type text", keyField.Name)
		}
	}
	return all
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
func ReadQueueWork(source []byte, known *catalog.Catalog) (*QueueWork, error) {
	const path = "consumer"
	var work QueueWork
	c := newChecker(source, &work, known)
	c.checkObjects(work.Objects)

	consumer := &work.Consumer
	o := c.process(consumer.Name, consumer.Pages, path)
	c.claimArgument(nameSet{}, consumer.QueueName, path+".queueName")
	consumer.Fields = c.withKey(consumer.Fields, path+".fields")
	c.bindFields(o, consumer)

	item := Item{Name: ItemCollection, Type: expr.Collection, Fields: consumer.Fields}
	running := c.checkCall(o, &consumer.Call, []Item{item}, path+".call")
	running.launches = with(running.launches, c.checkCall(o, consumer.Launch, nil, path+".launch").launches)
	c.checkCleanup(o, running, consumer.Cleanup, path)
	c.checkReached(consumer.Pages, path+".pages")
	c.checkCounts(work.ExpectedCounts, consumer.MaxItems)
	return result(&work, c)
}

// bindFields passes each field to the input of the same name, unless the plan gives that input.
func (c *checker) bindFields(o *owner, consumer *Consumer) {
	call := &consumer.Call
	callee := o.pages[call.Page]
	if call.Page == "" {
		callee = c.actions[call.Object][call.Action]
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
