package generator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

func queueOf(planned plan.Queue) *artifact.Queue {
	queue := &artifact.Queue{Name: planned.QueueName, Retries: planned.MaxAttempts - 1}
	for _, f := range planned.Fields {
		queue.Fields = append(queue.Fields, artifact.Field{Name: f.Name, Type: string(f.Type)})
	}
	return queue
}

func (d *definition) queueName() string {
	return ref(d.global("Queue Name", expr.Text, d.artifact.Queue.Name, "The work queue."))
}

// currentItem names the global item by which a consumer's own pages reach the locked item.
func (d *definition) currentItem() string {
	return d.global("Current Item ID", expr.Text, "", "The item that is being worked.")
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
		{Name: system, Type: expr.Number, Description: "Attempts that failed for any other reason."},
	}
}

// consumer builds the process that works a queue.
type consumer struct {
	*definition
	plan *plan.Consumer
}

// QueueWork generates the objects and the process that works a queue with them.
func QueueWork(source []byte, options Options) (*artifact.Artifact, error) {
	work, err := plan.ReadQueueWork(source, options.installation())
	if err != nil {
		return nil, err
	}
	b, planned := newBuild(artifact.QueueConsumer, options, work.Common, work.Objects), &work.Consumer
	b.artifact.Queue = queueOf(planned.Queue)
	description := cmp.Or(planned.Description, "Works the queue "+planned.QueueName+" one item at a time.")
	d := b.newDefinition(planned.Name, description, "consumer", planned.Pages, loaderPages(planned.Load))
	c := consumer{definition: d, plan: planned}

	main, taken := c.first, bindings{}
	for _, item := range tally() {
		main.declare(&main.locals, item)
		taken[item.Name] = item.Name
	}
	run := func() {
		if planned.Load != nil && planned.Load.Drives {
			c.startUp(main)
		}
		if planned.Load != nil {
			main.load(planned.Load, planned.Queue)
		}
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
	d.finish()
	return b.finish()
}

func (c consumer) reportOutcome(work *plan.QueueWork) {
	p := c.first
	const description = "How the run ended, in a word."
	outcome := p.local(artifact.OutputOutcome, expr.Text, description)
	shared := c.sharedPage("Name Outcome", "Sums up the run.", func(p *page) {
		for _, item := range tally() {
			p.input(item)
		}
		result := p.output(artifact.OutputOutcome, p.fresh(artifact.OutputOutcome, expr.Text, description))
		set := func(value string) func() {
			return func() { p.calculate("Outcome Is "+value, result, expr.Quote(value)) }
		}
		p.decide("Stopped Early?", ref(stopReason)+" <> "+expr.Quote(noAvailableItem), set("Stopped"), func() {
			p.decide("Nothing Taken?", itemsTaken+" = 0", set(noAvailableItem), func() {
				p.decide("All Completed?", itemsTaken+" = "+ref(completed), set("Completed"), set("CompletedWithExceptions"))
			})
		})
	})
	given := bindings{}
	for _, item := range tally() {
		given[item.Name] = ref(item.Name)
	}
	p.callShared(shared.sheet.Name, shared, given, bindings{artifact.OutputOutcome: outcome})

	var expected *string
	if work.ExpectedOutcome != "" {
		expected = &work.ExpectedOutcome
	}
	p.report(artifact.OutputOutcome, expr.Text, ref(outcome), expected)
	p.report(stopReason, expr.Text, ref(stopReason), nil)
	p.reportCount(completed, completed, work.ExpectedCounts.Completed)
	p.reportCount(business, business, work.ExpectedCounts.BusinessExceptions)
	p.reportCount(system, system, work.ExpectedCounts.SystemExceptions)
	if c.plan.Load != nil {
		p.reportLoad(c.plan.Load)
	}
}

// nextItem locks an item. It keeps the status and the attempts only if the plan's call reads them.
func (c consumer) nextItem(p *page) {
	given := bindings{"Queue Name": c.queueName()}
	if c.plan.TagFilter != "" {
		given["Tag Filter"] = expr.Quote(c.plan.TagFilter)
	}
	taken := bindings{"Item ID": plan.ItemID, "Data": plan.ItemCollection}
	for _, input := range slices.Sorted(maps.Values(sources(c.plan.Call.Inputs))) {
		for span := range xref.Spans(input) {
			switch {
			case span.Literal:
			case span.Text == plan.ItemStatus:
				taken["Status"] = p.local(plan.ItemStatus, expr.Text, "As the loader or an earlier attempt left it.")
			case span.Text == plan.ItemAttempts:
				taken["Attempts"] = p.local(plan.ItemAttempts, expr.Number, "As the queue counts them.")
			}
		}
	}
	p.callInternal("Get Next Item", catalog.WorkQueues, "Get Next Item", given, taken)
}

func (c consumer) workQueue(p *page) {
	for _, item := range tally() {
		p.output(item.Name, item)
	}
	const streak, itemID = "System Exceptions in a Row", plan.ItemID
	p.local(streak, expr.Number, "Any other ending resets it.")
	p.local(itemID, expr.Text, "Blank when no item is available now: the queue may also be paused, or its items deferred or locked.")
	// Fields are left undefined, since a mismatch would fail Get Next Item after it has locked the item.
	p.local(plan.ItemCollection, expr.Collection, "The current item's fields.")
	kind, reason := p.local("Exception Type", expr.Text, "Of the last item that failed."), p.local("Exception Reason", expr.Text, "Of the last item that failed.")
	isBusiness := "Lower(" + ref(kind) + `) = "business exception"`
	maxItems := c.global("Item Limit", expr.Number, strconv.Itoa(c.plan.MaxItems), "The most items that one run takes.")
	maxStreak := c.global("System Exception Limit", expr.Number, strconv.Itoa(c.plan.ConsecutiveSystemExceptionLimit), "So many in a row end the run.")

	stopIf := func(question, condition, reason string) {
		p.decide(question, condition, func() {
			p.calculate("Stop for "+reason, stopReason, expr.Quote(reason))
			p.end()
		}, nil)
	}
	endStreak := model.Assignment{Item: streak, Expression: "0"}

	p.repeat(func() {
		const question = "Too Many System Exceptions?"
		atLimit := ref(streak) + " >= " + ref(maxStreak)
		if c.plan.TerminateAtLimit {
			p.decide(question, atLimit, func() {
				p.raise("System Exception Limit", plan.SystemException, ref(streak)+` & " system exceptions in a row ended the run. The last: " & `+ref(reason))
			}, nil)
		} else {
			stopIf(question, atLimit, "SystemExceptionLimit")
		}
		stopIf("Item Limit Reached?", itemsTaken+" >= "+ref(maxItems), "ItemLimit")
		stopIf("Stop Requested?", "IsStopRequested()", "StopRequested")
		// Starting first means that an application that is down costs no item.
		c.startUp(p)
		c.nextItem(p)
		stopIf("No Item Available?", ref(itemID)+` = ""`, noAvailableItem)
		if c.plan.MarksItem {
			p.calculate("Note Current Item", c.currentItem(), ref(itemID))
		}

		p.guard("Work One Item", func() { p.call(c.plan.Call.Callee.Name, &c.plan.Call, nil) }, func() {
			p.callShared("Mark Item As Completed", c.markCompleted(), bindings{itemID: ref(itemID)}, nil)
			p.calculateAll("Count Completed Item", plusOne(completed), endStreak)
		}, func() {
			p.calculateAll("Keep Exception", model.Assignment{Item: kind, Expression: "ExceptionType()"}, model.Assignment{Item: reason, Expression: exceptionSummary})
			p.resume()
			p.callShared("Mark Item As Exception", c.markException(), bindings{itemID: ref(itemID), "Reason": ref(reason), "Is Business": isBusiness}, nil)
			p.decide("Business Exception?", isBusiness, func() {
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
	return c.sharedPage("Mark Item As Exception", "Fails the item. Only a system exception is ever retried. A failure here ends the run.", func(p *page) {
		p.finalise("The item failed, and its reason could not be recorded; see the session log", func() {
			reason := ref(p.input(plan.Item{Name: "Reason", Type: expr.Text, Description: "The exception's type and detail."}))
			if c.plan.MaxAttempts == 1 && !c.plan.TagExceptions {
				p.failItem("Mark Exception", reason, false)
				return
			}
			fail := func(kind string, retry bool) func() {
				return func() {
					if c.plan.TagExceptions {
						p.callInternal("Tag "+kind, catalog.WorkQueues, "Tag Item", bindings{"Item ID": "[Item ID]", "Tag": expr.Quote(kind)}, nil)
					}
					p.failItem("Mark "+kind, reason, retry)
				}
			}
			isBusiness := p.input(plan.Item{Name: "Is Business", Type: expr.Flag, Description: "Whether the item broke a business rule."})
			p.decide("Business Exception?", ref(isBusiness), fail(plan.BusinessException, false), fail(plan.SystemException, c.plan.MaxAttempts > 1))
		})
	})
}

// finalise releases the item as an exception if marking it fails. Unlocking it
// instead would offer it to the next run, which would submit it again.
func (p *page) finalise(fallback string, mark func()) {
	p.input(plan.Item{Name: "Item ID", Type: expr.Text, Description: "The locked item."})
	p.guard("Finalise", mark, nil, func() {
		p.failItem("Release Item", expr.Quote(fallback), false)
		p.rethrow()
	})
}

func (p *page) failItem(name, reason string, retry bool) {
	// A blank Retry would retry.
	p.callInternal(name, catalog.WorkQueues, "Mark Exception",
		bindings{"Item ID": "[Item ID]", "Exception Reason": reason, "Retry": expr.FlagOf(retry).Encode(), "Keep Locked": "False"}, nil)
}
