package generator

import (
	"cmp"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
)

func queueOf(name string, fields []plan.Field) *artifact.Queue {
	queue := &artifact.Queue{Name: name}
	for _, f := range fields {
		queue.Fields = append(queue.Fields, artifact.Field{Name: f.Name, Type: string(f.Type)})
	}
	return queue
}

func (d *definition) queueName() string {
	return ref(d.global("Queue Name", expr.Text, d.artifact.Queue.Name, "The work queue."))
}

// Seed generates a process that adds items to a queue in one batch.
func Seed(source []byte, options Options) (*artifact.Artifact, error) {
	seed, err := plan.ReadSeed(source)
	if err != nil {
		return nil, err
	}
	b := newBuild(artifact.QueueSeed, options, nil)
	b.artifact.Queue = queueOf(seed.QueueName, seed.Fields)
	items := plan.Item{Name: "Items", Type: expr.Collection, Description: "The items to add.", Fields: seed.Fields}
	for _, item := range seed.Items {
		items.Rows = append(items.Rows, item)
		b.artifact.Queue.Keys = append(b.artifact.Queue.Keys, item[artifact.KeyField].Text)
	}
	size := strconv.Itoa(len(seed.Items))

	p := b.newDefinition(seed.Name, "Adds one batch of items to the queue "+seed.QueueName+", unless it already has any of their keys.", "items").first
	p.declare(&p.locals, items)
	// A queue takes a key twice without complaint, and its case would be worked twice.
	p.forEach("For Each Item", items.Name, func() {
		key, queued := ref(items.Name+"."+artifact.KeyField), p.local("Already Queued", expr.Flag, "Whether the queue has this key, in any state.")
		p.callInternal("Is Item In Queue", catalog.WorkQueues, "Is Item In Queue", bindings{
			"Queue Name": p.queueName(), "Key": key,
			"Include Pending": "True", "Include Deferred": "True", "Include Completed": "True", "Include Terminated": "True",
		}, bindings{"Result": queued})
		p.decide("Already Queued?", ref(queued), func() {
			p.raise("Duplicate Key", plan.BusinessException, `"Nothing was added, because the queue already has the key " & `+key)
		}, nil)
	})
	added, count := p.local("Item IDs", expr.Collection, "One row for each item that was added."), p.local("Count", expr.Number, "How many were added.")
	// A blank or zero Batch Size throws on 7.5.1.
	p.callInternal("Add To Queue", catalog.WorkQueues, "Add To Queue",
		bindings{"Queue Name": p.queueName(), "Data": ref(items.Name), "Batch Size": size}, bindings{"Item IDs": added})
	p.callInternal("Count Added Items", catalog.Collections, "Count Rows", bindings{"Collection Name": expr.Quote(added)}, bindings{"Count": count})
	p.report(artifact.OutputSeeded, expr.Number, ref(count), &size)
	p.finish()
	return b.finish()
}

// The items of a consumer's tally, which have the names of its outputs.
const (
	stopReason = artifact.OutputStopReason
	completed  = artifact.OutputCompleted
	business   = artifact.OutputBusinessExceptions
	system     = artifact.OutputSystemExceptions

	noAvailableItem = "NoAvailableItem"
	itemsTaken      = "([" + completed + "] + [" + business + "] + [" + system + "])"
)

func tally() []plan.Item {
	return []plan.Item{
		{Name: stopReason, Type: expr.Text, Description: "NoAvailableItem, ItemLimit, SystemExceptionLimit or StopRequested."},
		{Name: completed, Type: expr.Number, Description: "Items that were completed."},
		{Name: business, Type: expr.Number, Description: "Items that broke a business rule."},
		{Name: system, Type: expr.Number, Description: "Items that failed for any other reason."},
	}
}

// consumer builds the process that works a queue.
type consumer struct {
	*definition
	plan *plan.Consumer
}

// QueueWork generates the objects and the process that works a queue with them.
func QueueWork(source []byte, options Options) (*artifact.Artifact, error) {
	work, err := plan.ReadQueueWork(source, options.Catalog)
	if err != nil {
		return nil, err
	}
	b, planned := newBuild(artifact.QueueConsumer, options, work.Objects), &work.Consumer
	b.artifact.Queue = queueOf(planned.QueueName, planned.Fields)
	description := cmp.Or(planned.Description, "Works the queue "+planned.QueueName+" one item at a time, and never retries one.")
	c := consumer{b.newDefinition(planned.Name, description, "consumer", planned.Pages), planned}

	main, taken := c.first, bindings{}
	for _, item := range tally() {
		main.declare(&main.locals, item)
		taken[item.Name] = item.Name
	}
	run := func() {
		shared := c.sharedPage("Work Queue", "Takes items until none is available or a limit is reached, and finalises each before the next.", c.workQueue)
		main.callShared(shared.sheet.Name, shared, nil, taken)
	}
	if planned.Cleanup == nil {
		run()
	} else {
		main.closingAfter("Work", run, c.closeDown)
	}
	c.reportOutcome(work)
	for i := range planned.Pages {
		c.plannedPage(&planned.Pages[i], nil)
	}
	main.finish()
	return b.finish()
}

func (c consumer) reportOutcome(work *plan.QueueWork) {
	p := c.first
	outcome := p.local(artifact.OutputOutcome, expr.Text, "How the run ended, in a word.")
	set := func(value string) func() {
		return func() { p.calculate("Outcome Is "+value, outcome, expr.Quote(value)) }
	}
	p.decide("Stopped Early?", ref(stopReason)+" <> "+expr.Quote(noAvailableItem), set("Stopped"), func() {
		p.decide("Nothing Taken?", itemsTaken+" = 0", set(noAvailableItem), func() {
			p.decide("All Completed?", itemsTaken+" = "+ref(completed), set("Completed"), set("CompletedWithExceptions"))
		})
	})
	p.report(artifact.OutputOutcome, expr.Text, ref(outcome), &work.ExpectedOutcome)
	p.report(stopReason, expr.Text, ref(stopReason), nil)
	count := func(name string, expected *int) {
		var text *string
		if expected != nil {
			text = new(strconv.Itoa(*expected))
		}
		p.report(name, expr.Number, ref(name), text)
	}
	count(completed, work.ExpectedCounts.Completed)
	count(business, work.ExpectedCounts.BusinessExceptions)
	count(system, work.ExpectedCounts.SystemExceptions)
}

func (c consumer) workQueue(p *page) {
	for _, item := range tally() {
		p.output(item.Name, item)
	}
	const streak, itemID = "System Exceptions in a Row", "Item ID"
	p.local(streak, expr.Number, "Any other ending resets it.")
	p.local(itemID, expr.Text, "Blank when no item is available now: the queue may also be paused, or its items deferred or locked.")
	// Fields are left undefined, since a mismatch would fail Get Next Item after it has locked the item.
	p.local(plan.ItemCollection, expr.Collection, "The current item's fields.")
	maxItems := c.global("Item Limit", expr.Number, strconv.Itoa(c.plan.MaxItems), "The most items that one run takes.")
	maxStreak := c.global("System Exception Limit", expr.Number, strconv.Itoa(c.plan.ConsecutiveSystemExceptionLimit), "So many in a row end the run.")

	stopIf := func(question, condition, reason string) {
		p.decide(question, condition, func() {
			p.calculate("Stop for "+reason, stopReason, expr.Quote(reason))
			p.end()
		}, nil)
	}
	plusOne := func(item string) model.Assignment {
		return model.Assignment{Item: item, Expression: ref(item) + " + 1"}
	}
	endStreak := model.Assignment{Item: streak, Expression: "0"}

	p.repeat(func() {
		stopIf("Too Many System Exceptions?", ref(streak)+" >= "+ref(maxStreak), "SystemExceptionLimit")
		stopIf("Item Limit Reached?", itemsTaken+" >= "+ref(maxItems), "ItemLimit")
		stopIf("Stop Requested?", "IsStopRequested()", "StopRequested")
		// Starting first means that an application that is down costs no item.
		c.startUp(p)
		p.callInternal("Get Next Item", catalog.WorkQueues, "Get Next Item",
			bindings{"Queue Name": c.queueName()}, bindings{"Item ID": itemID, "Data": plan.ItemCollection})
		stopIf("No Item Available?", ref(itemID)+` = ""`, noAvailableItem)

		p.guard("Work One Item", func() { p.call(c.plan.Call.Callee.Name, &c.plan.Call, nil) }, func() {
			p.callShared("Mark Item As Completed", c.markCompleted(), bindings{itemID: ref(itemID)}, nil)
			p.calculateAll("Count Completed Item", plusOne(completed), endStreak)
		}, func() {
			kind, reason := p.local("Exception Type", expr.Text, "Of the current item."), p.local("Exception Reason", expr.Text, "Of the current item.")
			p.calculateAll("Keep Exception", model.Assignment{Item: kind, Expression: "ExceptionType()"}, model.Assignment{Item: reason, Expression: exceptionSummary})
			p.resume()
			p.callShared("Mark Item As Exception", c.markException(), bindings{itemID: ref(itemID), "Reason": ref(reason)}, nil)
			p.decide("Business Exception?", "Lower("+ref(kind)+`) = "business exception"`, func() {
				p.calculateAll("Count Business Exception", plusOne(business), endStreak)
			}, func() {
				p.calculateAll("Count System Exception", plusOne(system), plusOne(streak))
				// The application's state is unknown, so the next item gets a fresh one.
				c.closeDown(p)
			})
		})
	})
}

func (c consumer) started() string {
	return c.global("Application Started", expr.Flag, "False", "Whether Close Down has anything to close.")
}

func (c consumer) startUp(p *page) {
	if c.plan.Launch == nil && c.plan.Cleanup == nil {
		return
	}
	shared := c.sharedPage("Start Up", "Starts the application, unless it is running.", func(p *page) {
		p.decide("Already Started?", ref(c.started()), nil, func() {
			// Set first, since a launch that fails may still have opened a window.
			p.calculate("Note Start", c.started(), "True")
			if launch := c.plan.Launch; launch != nil {
				p.call(launch.Callee.Name, launch, nil)
			}
		})
	})
	p.callShared(shared.sheet.Name, shared, nil, nil)
}

func (c consumer) closeDown(p *page) {
	cleanup := c.plan.Cleanup
	if cleanup == nil {
		return
	}
	shared := c.sharedPage("Close Down", "Closes the application, if it was started. A failure here ends the run.", func(p *page) {
		p.decide("Started?", ref(c.started()), func() {
			p.call(cleanup.Callee.Name, cleanup, nil)
			p.calculate("Note Close", c.started(), "False")
		}, nil)
	})
	p.callShared(shared.sheet.Name, shared, nil, nil)
}

func (c consumer) markCompleted() *page {
	return c.sharedPage("Mark Item As Completed", "Completes the item. A failure here ends the run.", func(p *page) {
		p.finalise("The work was done, but the item could not be marked as completed; do not repeat it", func() {
			p.callInternal("Mark Completed", catalog.WorkQueues, "Mark Completed", bindings{"Item ID": "[Item ID]"}, nil)
		})
	})
}

func (c consumer) markException() *page {
	return c.sharedPage("Mark Item As Exception", "Fails the item, with no retry. A failure here ends the run.", func(p *page) {
		p.finalise("The item failed, and its reason could not be recorded; see the session log", func() {
			p.failItem("Mark Exception", ref(p.input(plan.Item{Name: "Reason", Type: expr.Text, Description: "The exception's type and detail."})))
		})
	})
}

// finalise releases the item as an exception if marking it fails. Unlocking it
// instead would offer it to the next run, which would submit it again.
func (p *page) finalise(fallback string, mark func()) {
	p.input(plan.Item{Name: "Item ID", Type: expr.Text, Description: "The locked item."})
	p.guard("Finalise", mark, nil, func() {
		p.failItem("Release Item", expr.Quote(fallback))
		p.rethrow()
	})
}

func (p *page) failItem(name, reason string) {
	// A blank Retry would retry.
	p.callInternal(name, catalog.WorkQueues, "Mark Exception",
		bindings{"Item ID": "[Item ID]", "Exception Reason": reason, "Retry": "False", "Keep Locked": "False"}, nil)
}
