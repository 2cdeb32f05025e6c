package review

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a finding must fail or merely deserves a look.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Rule is one kind of finding. A rule whose Severity is Error gives a warning
// where the fault rests on an assumption about Blue Prism.
type Rule struct {
	Name     string
	Severity Severity
	// Advisory rules judge design, and run only with [Options.Advice].
	Advisory bool
	// Summary says what the rule finds, and Fix what to do about it.
	Summary, Fix string
}

type ruleID int

// The rules, in the order in which their findings are listed.
const (
	unreadableFile ruleID = iota
	duplicateID
	missingPage
	danglingLink
	missingLink
	badExpression
	unknownData
	hiddenData
	callMismatch
	missingElement
	missingParameter
	wrongStep
	outsideRecovery

	plainSecret
	lockedItem
	unboundedRetry
	incompleteStage
	typeMismatch
	readOnlyData
	clashingData
	idleRecover
	missingResume
	timeoutContinues
	noWait
	noAttach
	fixedSleep
	absoluteXPath
	unreachable
	unusedData

	swallowedException
	exceptionTypo
	noCurrentRow
	ignoredSuccess
	sqlInjection
	loggedSecret
	notShipped
	unusedResource
	hardCoded
	breakpoint
	defaultName
	naming
	exceptionType
	ruleCount
)

var rules = [ruleCount]Rule{
	unreadableFile:   {Name: "unreadable-file", Severity: Error, Summary: "An export in the folder cannot be parsed", Fix: "Export the file again"},
	duplicateID:      {Name: "duplicate-id", Severity: Error, Summary: "Two stages, pages, elements or definitions share an id", Fix: "Delete one of them and make it again"},
	missingPage:      {Name: "missing-page", Severity: Error, Summary: "A stage calls, or lies on, a page that does not exist", Fix: "Restore the page, or point the stage at another"},
	danglingLink:     {Name: "dangling-link", Severity: Error, Summary: "A link leads to no stage that can run on its page", Fix: "Draw the link again"},
	missingLink:      {Name: "missing-link", Severity: Error, Summary: "An exit has no link", Fix: "Link it to the next stage or an End"},
	badExpression:    {Name: "bad-expression", Severity: Error, Summary: "An expression does not parse, calls a function wrongly, or decides without a flag", Fix: "Correct the expression"},
	unknownData:      {Name: "unknown-data", Severity: Error, Summary: "A data item or collection field does not exist", Fix: "Add it, or correct the name"},
	hiddenData:       {Name: "hidden-data", Severity: Error, Summary: "A data item is private to another page", Fix: "Pass it as a parameter, or make it global"},
	callMismatch:     {Name: "call-mismatch", Severity: Error, Summary: "A call disagrees with a callee that is in the files, or with an internal object", Fix: "Refresh the stage and map its parameters again"},
	missingElement:   {Name: "missing-element", Severity: Error, Summary: "A step uses an element that the application model lacks", Fix: "Choose an element of the model"},
	missingParameter: {Name: "missing-dynamic-parameter", Severity: Error, Summary: "A step gives no value for a dynamic attribute of its element", Fix: "Set it in the step's Params"},
	wrongStep:        {Name: "wrong-step", Severity: Error, Summary: "The element or the stage does not offer the step", Fix: "Choose a step that the element offers"},
	outsideRecovery:  {Name: "outside-recovery", Severity: Error, Summary: "A Resume or a re-throw is reached with no exception in recovery", Fix: "Reach it only from a Recover, before any Resume"},

	plainSecret:      {Name: "plain-secret", Severity: Warning, Summary: "A password or key is stored in the export", Fix: "Get it from a credential, and change the exposed secret"},
	lockedItem:       {Name: "locked-item", Severity: Warning, Summary: "A queue item can be left without being marked, deferred or unlocked", Fix: "Mark the item on every path, with a Recover for failures"},
	unboundedRetry:   {Name: "unbounded-retry", Severity: Warning, Summary: "A failure or timeout is retried with no limit", Fix: "Count the attempts and throw at a limit"},
	incompleteStage:  {Name: "incomplete-stage", Severity: Warning, Summary: "A stage has a blank where it needs a value", Fix: "Fill it in, or delete it"},
	typeMismatch:     {Name: "type-mismatch", Severity: Warning, Summary: "A value may not convert to the type that is needed", Fix: "Convert the value, or change the type"},
	readOnlyData:     {Name: "read-only-data", Severity: Warning, Summary: "A stage stores into an environment variable", Fix: "Store into another data item"},
	clashingData:     {Name: "clashing-data", Severity: Warning, Summary: "Two data items that one page sees share a name", Fix: "Rename one"},
	idleRecover:      {Name: "idle-recover", Severity: Warning, Summary: "A Recover has nothing to catch, or shares its block with another", Fix: "Put one Recover in a block around the stages that it protects"},
	missingResume:    {Name: "missing-resume", Severity: Warning, Summary: "Recovery rejoins the normal flow without a Resume", Fix: "Pass through a Resume first"},
	timeoutContinues: {Name: "timeout-continues", Severity: Warning, Summary: "A wait carries on after its timeout as if it had succeeded", Fix: "Throw a System Exception on the timeout"},
	noWait:           {Name: "no-wait", Severity: Warning, Summary: "An action uses an element before waiting for any", Fix: "Wait for an element first"},
	noAttach:         {Name: "no-attach", Severity: Warning, Summary: "An action uses the application without attaching to it", Fix: "Call an Attach page first"},
	fixedSleep:       {Name: "fixed-sleep", Severity: Warning, Summary: "A stage pauses for a fixed time", Fix: "Wait for a condition instead"},
	absoluteXPath:    {Name: "absolute-xpath", Severity: Warning, Summary: "A selector spells the whole path from the page's root", Fix: "Match by label, id or name"},
	unreachable:      {Name: "unreachable", Severity: Warning, Summary: "Nothing leads to a stage, or calls a page", Fix: "Link it or delete it"},
	unusedData:       {Name: "unused-data", Severity: Warning, Summary: "No stage uses a data item", Fix: "Delete it"},

	swallowedException: {Name: "swallowed-exception", Severity: Warning, Advisory: true, Summary: "A process catches a failure on its Main Page and ends as if it had succeeded", Fix: "Re-throw after cleaning up, so that the session ends Terminated"},
	exceptionTypo:      {Name: "exception-typo", Severity: Warning, Advisory: true, Summary: "An exception type is nearly another that is in use", Fix: "Spell both the same"},
	noCurrentRow:       {Name: "no-current-row", Severity: Warning, Advisory: true, Summary: "A field is used where its collection has no current row", Fix: "Add a row first, or use the field inside a loop over the collection"},
	ignoredSuccess:     {Name: "ignored-success", Severity: Warning, Advisory: true, Summary: "A call's Success output is never looked at", Fix: "Decide on it, and throw when it is False"},
	sqlInjection:       {Name: "sql-injection", Severity: Warning, Advisory: true, Summary: "SQL is joined together from text that changes", Fix: "Use parameters or a stored procedure, or at least double the quotes with Replace"},
	loggedSecret:       {Name: "logged-secret", Severity: Warning, Advisory: true, Summary: "A stage that handles a password has logging enabled", Fix: "Set its logging to disabled or errors only"},
	notShipped:         {Name: "not-shipped", Severity: Warning, Advisory: true, Summary: "A release uses a credential or an environment variable that it neither holds nor names in its notes", Fix: "Add it to the package, or make sure that each environment has it"},
	unusedResource:     {Name: "unused-resource", Severity: Warning, Advisory: true, Summary: "A release holds a credential or an environment variable that nothing in the files uses", Fix: "Remove it from the package, or correct the name that the stages use"},
	hardCoded:          {Name: "hard-coded-value", Severity: Warning, Advisory: true, Summary: "A path, an address or a host is spelled out", Fix: "Move it to an environment variable"},
	breakpoint:         {Name: "breakpoint", Severity: Warning, Advisory: true, Summary: "A breakpoint was left in", Fix: "Remove it"},
	defaultName:        {Name: "default-name", Severity: Warning, Advisory: true, Summary: "Stages keep the names that Studio gave them", Fix: "Name each for what it does"},
	naming:             {Name: "naming", Severity: Warning, Advisory: true, Summary: "A name does not match its pattern in the rules file", Fix: "Rename it"},
	exceptionType:      {Name: "exception-type", Severity: Warning, Advisory: true, Summary: "An exception type is not among those that the rules file allows", Fix: "Throw one of the allowed types"},
}

// Rules lists every rule.
func Rules() []Rule { return slices.Clone(rules[:]) }

// ruleNamed finds a rule by name, in any letter case.
func ruleNamed(name string) (ruleID, error) {
	names := make([]string, len(rules))
	for id, rule := range rules {
		if strings.EqualFold(rule.Name, strings.TrimSpace(name)) {
			return ruleID(id), nil
		}
		names[id] = rule.Name
	}
	return 0, fmt.Errorf("no rule is named %.80q; the rules are %s", name, strings.Join(names, ", "))
}
