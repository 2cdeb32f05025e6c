package catalog

import (
	"strings"
	"sync"
)

// The class names of the internal business objects.
const (
	WorkQueues  = "Blueprism.Automate.clsWorkQueuesActions"
	Collections = "Blueprism.AutomateProcessCore.clsCollectionActions"
	Credentials = "Blueprism.Automate.clsCredentialsActions"
	Locks       = "BluePrism.AutomateAppCore.clsEnvironmentLockingBusinessObject"
)

// Internal finds an internal business object by its class, in any letter case.
func Internal(class string) (Object, bool) {
	return find(sharedInternalObjects(), func(o Object) bool { return strings.EqualFold(o.Class, class) })
}

var sharedInternalObjects = sync.OnceValue(internalObjects)

func action(name, inputs, outputs string) Action {
	return Action{Name: name, Inputs: parameters(inputs), Outputs: parameters(outputs), Evidence: Seen}
}

// recalled is an action that no export was seen to call.
func recalled(name, inputs, outputs string) Action {
	a := action(name, inputs, outputs)
	a.Evidence = Guess
	return a
}

func (a Action) noting(trap string) Action {
	a.Note = trap
	return a
}

func internalObjects() []Object {
	return []Object{
		{WorkQueues, "Work Queues", workQueueActions()},
		{Collections, "Collections", []Action{
			action("Add Row", "!Collection Name", ""),
			action("Remove Row", "!Collection Name", ""),
			action("Remove All Rows", "!Collection Name", ""),
			action("Count Rows", "!Collection Name", "Count:number"),
			action("Count Columns", "!Collection Name", "Count:number"),
			recalled("Copy Rows", "Collection Name, Start Row:number, End Row:number", "Result:collection"),
		}},
		{Credentials, "Credentials", []Action{
			action("Get", "!Credentials Name", "Username, Password:password, Expiry Date:date, Status"),
			action("Get Property", "!Credentials Name, !Property Name", "Property Value:password"),
			recalled("Set", "Credentials Name, Username, Password:password, Expiry Date:date", ""),
			recalled("Set Property", "Credentials Name, Property Name, Property Value:password", ""),
			recalled("Mark As Invalid", "Credentials Name", ""),
			recalled("List", "Status", "Credentials List:collection"),
			recalled("Generate Password", "", "Password:password"),
			recalled("Generate And Set", "Credentials Name, Username", "Password:password"),
		}},
		{Locks, "Environment Locking", []Action{
			action("Acquire Lock", "!Name, Timeout:timespan, Preferred Token, Comment", "Token"),
			action("Release Lock", "Name, !Token, Comment, All Sessions:flag, Keep Environment Lock:flag", ""),
			recalled("Query Lock", "Name", "Lock Held:flag, Comment"),
		}},
	}
}

func workQueueActions() []Action {
	const (
		item     = "Item ID, Data:collection, Status, Attempts:number"
		finished = "!Queue Name, Start Date:datetime, End Date:datetime, Key Filter, Tag Filter, Maximum Rows:number"
	)
	return []Action{
		action("Add To Queue",
			"!Queue Name, !Data:collection, Defer Until:datetime, Priority:number, Tags, Status, Batch Size:number, SLA:timespan, SLA Deadline:datetime",
			"Item IDs:collection").noting("Batch Size 0 throws on 7.5.1. Keys are not deduplicated."),
		action("Get Next Item", "!Queue Name, Key Filter, Tag Filter, Sort Order", item).
			noting("A blank Item ID means nothing is available now; items may still be deferred or locked, or the queue paused."),
		action("Get Item By ID", "!Queue Name, !Item ID", item),
		action("Mark Completed", "!Item ID", ""),
		action("Mark Exception", "!Item ID, !Exception Reason, Retry:flag, Keep Locked:flag", "New Item ID").
			noting("A blank Retry retries."),
		action("Delete Item", "!Item ID", ""),
		action("Defer", "!Item ID, !Until:datetime", ""),
		action("Update Status", "!Item ID, Status", "").noting("Status is free text, unrelated to completion."),
		action("Set Data", "!Item ID, !Data:collection", ""),
		action("Tag Item", "!Item ID, !Tag", "").noting("A tag cannot begin with + or -."),
		action("Untag Item", "!Item ID, !Tag", ""),
		action("Unlock Item", "!Item ID", "Unlocked:flag"),
		action("Is Item In Queue",
			"!Queue Name, !Key, Include Pending:flag, Include Deferred:flag, Include Completed:flag, Include Terminated:flag",
			"Result:flag, Item IDs:collection"),
		action("Get Pending Items", "!Queue Name, Key Filter, Tag Filter, Maximum:number, Skip:number", "Pending Items:collection"),
		action("Get Locked Items", "!Queue Name, Key Filter, Tags", "Locked Items:collection"),
		action("Get Completed Items", finished, "Completed Items:collection"),
		action("Get Exception Items", finished+", Resource Name", "Exception Items:collection"),
		action("Get Item Data", "!Item ID",
			"Key, Priority:number, Status, Attempts:number, Worktime:timespan, Attempt Worktime:timespan, "+
				"Loaded DateTime:datetime, Deferred DateTime:datetime, Completed DateTime:datetime, Exception DateTime:datetime, "+
				"Exception Reason, Tags, Data:collection, SLA:timespan, SLA Deadline:datetime"),
		recalled("Set Priority", "Item ID, Priority:number", ""),
		recalled("Copy Item To Queue", "Item ID, Queue Name, Defer Until:datetime, Priority:number, Tags, Status", "New Item ID"),
		recalled("Delete Processed Items", "Queue Name, Date Threshold:date", ""),
		recalled("Get Report Data", "Queue Name", "Item IDs:collection, Item Count:number"),
		recalled("Get Transaction Data", "Queue Name", ""),
	}
}
