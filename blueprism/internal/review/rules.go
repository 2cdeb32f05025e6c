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
	ruleCount
)

var rules = [ruleCount]Rule{
	unreadableFile:   {"unreadable-file", Error, "An export in the folder cannot be parsed", "Export the file again"},
	duplicateID:      {"duplicate-id", Error, "Two stages, pages, elements or definitions share an id", "Delete one of them and make it again"},
	missingPage:      {"missing-page", Error, "A stage calls, or lies on, a page that does not exist", "Restore the page, or point the stage at another"},
	danglingLink:     {"dangling-link", Error, "A link leads to no stage that can run on its page", "Draw the link again"},
	missingLink:      {"missing-link", Error, "An exit has no link", "Link it to the next stage or an End"},
	badExpression:    {"bad-expression", Error, "An expression does not parse, calls a function wrongly, or decides without a flag", "Correct the expression"},
	unknownData:      {"unknown-data", Error, "A data item or collection field does not exist", "Add it, or correct the name"},
	hiddenData:       {"hidden-data", Error, "A data item is private to another page", "Pass it as a parameter, or make it global"},
	callMismatch:     {"call-mismatch", Error, "A call disagrees with a callee that is in the files", "Refresh the stage and map its parameters again"},
	missingElement:   {"missing-element", Error, "A step uses an element that the application model lacks", "Choose an element of the model"},
	missingParameter: {"missing-dynamic-parameter", Error, "A step gives no value for a dynamic attribute of its element", "Set it in the step's Params"},
	wrongStep:        {"wrong-step", Error, "The element or the stage does not offer the step", "Choose a step that the element offers"},
	outsideRecovery:  {"outside-recovery", Error, "A Resume or a re-throw is reached with no exception in recovery", "Reach it only from a Recover, before any Resume"},

	plainSecret:      {"plain-secret", Warning, "A password or key is stored in the export", "Get it from a credential, and change the exposed secret"},
	lockedItem:       {"locked-item", Warning, "A queue item can be left without being marked, deferred or unlocked", "Mark the item on every path, with a Recover for failures"},
	unboundedRetry:   {"unbounded-retry", Warning, "A failure or timeout is retried with no limit", "Count the attempts and throw at a limit"},
	incompleteStage:  {"incomplete-stage", Warning, "A stage has a blank where it needs a value", "Fill it in, or delete it"},
	typeMismatch:     {"type-mismatch", Warning, "A value may not convert to the type that is needed", "Convert the value, or change the type"},
	readOnlyData:     {"read-only-data", Warning, "A stage stores into an environment variable", "Store into another data item"},
	clashingData:     {"clashing-data", Warning, "Two data items that one page sees share a name", "Rename one"},
	idleRecover:      {"idle-recover", Warning, "A Recover has nothing to catch, or shares its block with another", "Put one Recover in a block around the stages that it protects"},
	missingResume:    {"missing-resume", Warning, "Recovery rejoins the normal flow without a Resume", "Pass through a Resume first"},
	timeoutContinues: {"timeout-continues", Warning, "A wait carries on after its timeout as if it had succeeded", "Throw a System Exception on the timeout"},
	noWait:           {"no-wait", Warning, "An action uses an element before waiting for any", "Wait for an element first"},
	noAttach:         {"no-attach", Warning, "An action uses the application without attaching to it", "Call an Attach page first"},
	fixedSleep:       {"fixed-sleep", Warning, "A stage pauses for a fixed time", "Wait for a condition instead"},
	absoluteXPath:    {"absolute-xpath", Warning, "A selector spells the whole path from the page's root", "Match by label, id or name"},
	unreachable:      {"unreachable", Warning, "Nothing leads to a stage, or calls a page", "Link it or delete it"},
	unusedData:       {"unused-data", Warning, "No stage uses a data item", "Delete it"},
}

// Rules lists every rule.
func Rules() []Rule { return slices.Clone(rules[:]) }

// skipped resolves the names of the rules that are switched off.
func skipped(names []string) (off [ruleCount]bool, err error) {
	for _, name := range names {
		id := slices.IndexFunc(rules[:], func(r Rule) bool { return strings.EqualFold(r.Name, strings.TrimSpace(name)) })
		if id < 0 {
			var all []string
			for _, rule := range rules {
				all = append(all, rule.Name)
			}
			return off, fmt.Errorf("no rule is named %q; the rules are %s", name, strings.Join(all, ", "))
		}
		off[id] = true
	}
	return off, nil
}
