package generator

import (
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

// Seed generates a process that adds items to a queue in one batch.
func Seed(source []byte, options Options) (*artifact.Artifact, error) {
	seed, err := plan.ReadSeed(source, options.installation())
	if err != nil {
		return nil, err
	}
	b := newBuild(artifact.QueueSeed, options, seed.Common, nil)
	b.artifact.Queue = queueOf(seed.Queue)
	var d *definition
	if seed.Load != nil {
		d = b.newDefinition(seed.Name, "Adds the items that the queue "+seed.QueueName+" does not have yet.", "load", loaderPages(seed.Load))
		d.first.load(seed.Load, seed.Queue)
		d.first.reportLoad(seed.Load)
	} else {
		d = b.newDefinition(seed.Name, "Adds one batch of items to the queue "+seed.QueueName+", unless it already has any of their keys.", "items")
		d.first.addItems(seed)
	}
	d.finish()
	return b.finish()
}

// addItems adds the items that a plan spells out.
func (p *page) addItems(seed *plan.Seed) {
	items := plan.Item{Name: "Items", Type: expr.Collection, Description: "The items to add.", Fields: seed.Fields}
	for _, item := range seed.Items {
		items.Rows = append(items.Rows, item)
		p.artifact.Queue.Keys = append(p.artifact.Queue.Keys, item[seed.KeyField].Text)
	}
	p.declare(&p.locals, items)
	p.forEach("For Each Item", items.Name, func() {
		key := ref(items.Name + "." + seed.KeyField)
		p.onQueued(key, func() {
			p.raise("Duplicate Key", plan.BusinessException, `"Nothing was added, because the queue already has the key " & `+key)
		}, nil)
	})
	count := p.local("Count", expr.Number, "How many were added.")
	p.addToQueue(bindings{"Data": ref(items.Name), "Batch Size": strconv.Itoa(len(seed.Items))}, count)
	p.reportCount(artifact.OutputSeeded, count, new(len(seed.Items)))
}

// onQueued branches on whether the queue has a key. A queue takes a key twice
// without complaint, and its case would be worked twice.
func (p *page) onQueued(key string, queued, absent func()) {
	found := p.local("Key Found", expr.Flag, "Whether the queue has this key, in any state.")
	p.callInternal("Is Item In Queue", catalog.WorkQueues, "Is Item In Queue", bindings{
		"Queue Name": p.queueName(), "Key": key,
		"Include Pending": "True", "Include Deferred": "True", "Include Completed": "True", "Include Terminated": "True",
	}, bindings{"Result": found})
	p.decide("Already Queued?", ref(found), queued, absent)
}

// addToQueue stores how many items the queue took in count. Batch Size must be
// given: a blank or zero throws on 7.5.1.
func (p *page) addToQueue(given bindings, count string) {
	added := p.local("Item IDs", expr.Collection, "One row for each item that was added.")
	given["Queue Name"] = p.queueName()
	p.callInternal("Add To Queue", catalog.WorkQueues, "Add To Queue", given, bindings{"Item IDs": added})
	p.countRows("Count Added Items", added, count)
}

func (p *page) countRows(name, collection, count string) {
	p.callInternal(name, catalog.Collections, "Count Rows", bindings{"Collection Name": expr.Quote(collection)}, bindings{"Count": count})
}

func loaderPages(loader *plan.Loader) []plan.Page {
	if loader == nil {
		return nil
	}
	return []plan.Page{loader.Page}
}

const (
	seededDescription  = "Items that were added."
	skippedDescription = "Rows whose key the queue already had."
)

func (p *page) loadCounts() (seeded, skipped string) {
	return p.local(artifact.OutputSeeded, expr.Number, seededDescription), p.local(artifact.OutputAlreadyQueued, expr.Number, skippedDescription)
}

// load calls the page that runs a loader.
func (p *page) load(loader *plan.Loader, queue plan.Queue) {
	shared := p.sharedPage("Populate Queue", "Finds the rows, checks them all, and then adds those whose key is new.", func(p *page) {
		p.origin = loader.Page.Path
		p.declarePlanned(&loader.Page)
		p.steps(loader.Steps)
		p.addNewRows(loader, queue)
	})
	seeded, skipped := p.loadCounts()
	p.callShared(shared.sheet.Name, shared, nil, bindings{artifact.OutputSeeded: seeded, artifact.OutputAlreadyQueued: skipped})
}

func (p *page) reportLoad(loader *plan.Loader) {
	seeded, skipped := p.loadCounts()
	p.reportCount(artifact.OutputSeeded, seeded, loader.ExpectedCount)
	p.reportCount(artifact.OutputAlreadyQueued, skipped, nil)
}

// addNewRows adds nothing unless every row is sound, so a corrected source can simply be loaded again.
func (p *page) addNewRows(loader *plan.Loader, queue plan.Queue) {
	seeded := p.output(artifact.OutputSeeded, p.fresh(artifact.OutputSeeded, expr.Number, seededDescription))
	skipped := p.output(artifact.OutputAlreadyQueued, p.fresh(artifact.OutputAlreadyQueued, expr.Number, skippedDescription))
	items := p.fresh("New Items", expr.Collection, "The rows to add, in the queue's types.")
	items.Fields = queue.Fields
	p.declare(&p.locals, items)
	row := p.local("Row Number", expr.Number, "From 1, without any heading.")
	key := p.local("Key", expr.Text, "Of the current row.")
	seen := p.local("Keys Seen", expr.Text, "Each in lower case, between line breaks.")

	cell := func(field string) string { return ref(loader.Collection + "." + field) }
	refuse := func(name, problem string) func() {
		return func() {
			p.raise(name, plan.BusinessException, `"Nothing was added, because data row " & `+ref(row)+" & "+problem)
		}
	}
	values := bindings{}
	for _, f := range queue.Fields {
		values[f.Name] = cell(f.Name)
	}
	values[queue.KeyField] = ref(key)
	addRow := func() {
		p.guard("Convert Row", func() { p.addRow("Add New Item", items.Name, values) }, nil,
			refuse("Wrong Value", `" does not fit the queue's fields: " & ExceptionDetail()`))
	}
	checkKey := func() {
		p.decide("No Key?", ref(key)+` = ""`, refuse("No Key", expr.Quote(" has no "+queue.KeyField)), nil)
		longest := strconv.Itoa(plan.MaxKey)
		p.decide("Key Too Long?", "Len("+ref(key)+") > "+longest, refuse("Long Key", expr.Quote(" has a key of more than "+longest+" characters")), nil)
		entry := "NewLine() & Lower(" + ref(key) + ") & NewLine()"
		p.decide("Key Repeated?", "InStr("+ref(seen)+", "+entry+") > 0", refuse("Repeated Key", `" repeats the key " & `+ref(key)), nil)
		p.calculate("Note Key", seen, ref(seen)+" & ("+entry+")")
		p.onQueued(ref(key), func() { p.count("Count Queued Row", skipped) }, addRow)
	}
	content := []string{ref(key)}
	for _, field := range loader.TextFields {
		content = append(content, cell(field))
	}

	// The rows may be many, and personal.
	p.log = "errors"
	p.forEach("For Each Row of "+loader.Collection, loader.Collection, func() {
		p.calculateAll("Take Key", plusOne(row), model.Assignment{Item: key, Expression: "Trim(" + cell(queue.KeyField) + ` & "")`})
		if len(loader.TextFields) < len(queue.Fields) {
			// Only text shows that it is blank.
			checkKey()
			return
		}
		p.decide("Row Filled?", "Trim("+strings.Join(content, " & ")+`) <> ""`, checkKey, nil)
	})
	p.log = ""

	size := p.local("New Item Count", expr.Number, "How many rows are to be added.")
	p.countRows("Count New Items", items.Name, size)
	given := bindings{"Data": ref(items.Name), "Batch Size": ref(size), "Priority": strconv.Itoa(loader.Priority)}
	if loader.Status != "" {
		given["Status"] = expr.Quote(loader.Status)
	}
	if len(loader.Tags) > 0 {
		given["Tags"] = expr.Quote(strings.Join(loader.Tags, ";"))
	}
	p.decide("Anything New?", ref(size)+" > 0", func() { p.addToQueue(given, seeded) }, nil)
}
