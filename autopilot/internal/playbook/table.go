package playbook

import (
	"context"
	"slices"
	"strings"
	"time"
)

// action is all that the package knows of one kind of step.
type action struct {
	name string
	run  runFunc
	// fields are the JSON names of the fields that it reads, beside commonFields,
	// separated by spaces, and added those that version 2 of the file format gave
	// it. Any other field of its step is ignored.
	fields, added string
	// since is the version of the file format that brought the action, if not the first.
	since int
	// complete reports whether a step has what the action requires, and needs says
	// what that is. Both are empty for an action that requires nothing.
	complete func(Step) bool
	needs    string
	// pause is how long the original project sleeps after it.
	pause  time.Duration
	traits trait
}

// runFunc performs a step whose variables have been filled in.
type runFunc func(*replay, context.Context, Step) (Result, error)

// trait is a fact about an action that recording or replaying depends on.
type trait uint

const (
	// reads marks an action that only reads the page. Of several in a row, a
	// recording keeps the last.
	reads trait = 1 << iota
	// looksAround marks one that moves about a site, and so is not yet a task.
	looksAround
	// leavesPageStill marks one after which a recording keeps no pause.
	leavesPageStill
	// followsAtOnce marks one before which a recording keeps no pause.
	followsAtOnce
	// waits marks one that waits for what it needs, even if it names no element.
	waits
	// types marks one whose text goes into a field, and may be a password.
	types
	// setsField marks one whose element is named by a label, never by its value.
	setsField
	// takesHidden marks one whose element need not be visible.
	takesHidden
	// keepsDialog marks one before which an open dialog is not dismissed.
	keepsDialog
	// branches marks one that runs other steps, and does nothing to the page itself.
	branches
	// submits marks one that may send something to the site: a click, a key, a script.
	submits
	// observes marks one that sends the page no input.
	observes
	// tests marks one that passes only if the action before it had its effect, and
	// decides one by which a playbook deals with any effect itself.
	tests
	decides
	// leaves marks one that gives up the page.
	leaves
)

const (
	commonFields  = "action description seconds wait_after "
	elementFields = "target selector role name within within_words under frame "
	// Version 2 added these to every action, and to every one that takes an element.
	addedCommonFields  = "checks unchecked if_logged_out skip_at "
	addedElementFields = "record name_like "
	typedFields        = "text value totp account "

	anElement = "a target, or role and name"
)

// actions is the table of every action. A new one is a row here, its function,
// and any new field in [Step].
func actions() []action {
	return []action{
		{name: "navigate", run: effect((*replay).navigate), fields: "url", pause: 2 * time.Second, traits: leaves | looksAround},
		{name: "back", run: effect((*replay).travel), traits: leaves},
		{name: "forward", run: effect((*replay).travel), traits: leaves},
		{name: "reload", run: effect((*replay).travel), added: "resend", traits: leaves | submits},
		{
			name: "click", run: effect((*replay).click), fields: elementFields + "x y", added: "modifiers checked", pause: time.Second, traits: submits,
			complete: Step.hasElementOrPoint, needs: anElement + ", or x and y",
		},
		{
			name: "double_click", run: effect((*replay).click), fields: elementFields + "x y", added: "modifiers", traits: submits,
			complete: Step.hasElementOrPoint, needs: anElement + ", or x and y",
		},
		{
			name: "triple_click", run: effect((*replay).click), fields: elementFields + "x y modifiers", since: newestVersion, traits: submits,
			complete: Step.hasElementOrPoint, needs: anElement + ", or x and y",
		},
		{
			name: "right_click", run: effect((*replay).click), fields: elementFields + "x y", added: "modifiers", traits: submits,
			complete: Step.hasElementOrPoint, needs: anElement + ", or x and y",
		},
		{
			name: "hover", run: effect((*replay).hover), fields: elementFields,
			complete: Step.isSet, needs: anElement,
		},
		{
			name: "drag", run: effect((*replay).drag), fields: elementFields + "to", added: "edge x y to_x to_y", traits: submits,
			complete: Step.hasBothEnds, needs: anElement + `, and the same in "to"; or points, as x, y, to_x and to_y`,
		},
		{
			name: "fill", run: effect((*replay).fill), fields: elementFields + typedFields, traits: types | setsField,
			complete: func(s Step) bool { return s.isSet() && s.hasText() },
			needs:    "text, and " + anElement,
		},
		{
			name: "select_option", run: effect((*replay).selectOption), fields: elementFields + "value values", traits: submits | setsField,
			complete: func(s Step) bool { return s.isSet() && (s.Value != nil || s.Values != nil) },
			needs:    "value, and " + anElement,
		},
		{
			name: "attach_file", run: effect((*replay).attach), fields: elementFields + "path", added: "paths", traits: submits | takesHidden,
			complete: func(s Step) bool { return s.isSet() && (s.Path != "" || len(s.Paths) > 0) },
			needs:    "path, and " + anElement,
		},
		{
			name: "type", run: effect((*replay).typeText), fields: elementFields + typedFields, traits: submits | types | followsAtOnce,
			complete: Step.hasText, needs: "text",
		},
		{name: "press_key", run: effect((*replay).press), fields: elementFields + "key", pause: time.Second / 2, traits: submits},
		{
			name: "scroll", run: effect((*replay).scroll), fields: "direction", added: elementFields + "until_shown",
			pause: time.Second / 2, traits: looksAround | followsAtOnce,
		},
		{name: "wait", run: effect((*replay).wait), traits: observes | keepsDialog},
		{
			name: "wait_for", run: effect((*replay).waitFor), fields: elementFields + "text value url gone",
			traits:   waits | tests | looksAround | leavesPageStill,
			complete: func(s Step) bool { return s.isSet() || s.text() != "" || s.URL != "" },
			needs:    "text, url or " + anElement,
		},
		{
			name: "handle_dialog", run: effect((*replay).answerDialog), fields: "accept text value", traits: submits | waits | keepsDialog,
			complete: func(s Step) bool { return s.Accept != nil },
			needs:    "accept, true or false",
		},
		{name: "new_tab", run: effect((*replay).newTab), traits: leavesPageStill},
		{name: "select_tab", run: effect((*replay).selectTab), fields: "tab", traits: waits},
		{name: "close_tab", run: effect((*replay).closeTab), fields: "tab", traits: leaves | leavesPageStill},
		{name: "fail", run: effect((*replay).fail), fields: "error", traits: observes},
		{name: "screenshot", run: (*replay).screenshot, fields: elementFields + "full_page", traits: reads | leavesPageStill},
		{name: "save_pdf", run: (*replay).savePDF, fields: "path", since: newestVersion, traits: observes | leavesPageStill},
		{name: "snapshot", run: (*replay).snapshot, fields: "query", added: "store", traits: observes},
		{name: "extract_text", run: (*replay).extractText, added: "store", traits: reads | leavesPageStill},
		{
			name: "extract_value", run: (*replay).extractValue, fields: elementFields + "store", since: 2, traits: observes | leavesPageStill,
			complete: Step.isSet, needs: anElement,
		},
		{name: "extract_table", run: (*replay).extractTable, fields: "target selector next max_rows path store", since: 2, traits: waits | leavesPageStill},
		{
			name: "run_js", run: (*replay).runScript, fields: "script", added: "store", traits: submits,
			complete: Step.hasScript, needs: "script",
		},
		{
			name: "assert_js", run: (*replay).assert, fields: "script expect error", traits: tests,
			complete: Step.hasScript, needs: "script",
		},
		{
			name: "fill_login", run: (*replay).fillLogin,
			fields: "url vault_item account username_selector password_selector password_mode skip_username submit skip_at",
		},
		{
			name: "detect_variant", run: (*replay).detectVariant, fields: "variants fallback_error", traits: decides,
			complete: Step.hasVariants, needs: "variants, each with a name and a selector",
		},
		{
			name: "when_variant", run: (*replay).whenVariant, fields: "name steps", traits: branches,
			complete: func(s Step) bool { return s.Name != "" },
			needs:    "name",
		},
		{
			name: "if", run: (*replay).choose, fields: conditionFields + "steps else", since: 2, traits: decides | branches,
			complete: Step.hasCondition, needs: aCondition,
		},
		{
			name: "for_each", run: (*replay).forEach, fields: "in as steps", since: 2, traits: branches,
			complete: func(s Step) bool { return s.In != "" },
			needs:    "in: an array, or a variable that holds one or an extracted table",
		},
		{
			name: "repeat", run: (*replay).repeat, fields: "times until steps", since: 2, traits: branches,
			complete: Step.isBoundedRepeat, needs: "times, at most 1000, and in any until " + aCondition,
		},
	}
}

// effect adapts the function of an action that has no result.
func effect(act func(*replay, context.Context, Step) error) runFunc {
	return func(r *replay, ctx context.Context, s Step) (Result, error) { return Result{}, act(r, ctx, s) }
}

func actionNamed(name string) (act action, known bool) {
	for _, act := range actions() {
		if act.name == name {
			return act, true
		}
	}
	return action{}, false
}

func actionNames() []string {
	var names []string
	for _, act := range actions() {
		names = append(names, act.name)
	}
	slices.Sort(names)
	return names
}

// fieldsOf names the fields that an action reads.
func fieldsOf(name string) []string {
	act, _ := actionNamed(name)
	fields := commonFields + addedCommonFields + act.fields + " " + act.added
	if strings.Contains(fields, elementFields) {
		fields += " " + addedElementFields
	}
	return strings.Fields(fields)
}

// is reports whether the step's action has any of the traits.
func (s Step) is(traits trait) bool {
	act, _ := actionNamed(s.Action)
	return act.traits&traits != 0
}

// isPassive reports whether the step leaves the page to the action before it.
func (s Step) isPassive() bool { return s.is(reads | observes | branches | tests | decides) }

func (s Step) hasElementOrPoint() bool { return s.isSet() || s.X != "" && s.Y != "" }

func (s Step) hasText() bool { return s.Text != nil || s.Value != nil || s.TOTP != "" }

func (s Step) hasScript() bool { return strings.TrimSpace(s.Script) != "" }

func (s Step) hasVariants() bool {
	incomplete := func(v Variant) bool { return v.Name == "" || v.Selector == "" }
	return len(s.Variants) > 0 && !slices.ContainsFunc(s.Variants, incomplete)
}
