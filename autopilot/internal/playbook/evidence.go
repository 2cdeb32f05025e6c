package playbook

import (
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

// fewLines is the most new lines of plain text that can be taken for a page's answer.
// More are new content.
const fewLines = 3

// recorded is what a step met when it was recorded.
type recorded struct {
	on, onto   *page.Element
	urlBefore  string
	isPassword bool
	effect     page.Effect
}

// refusedWhenRecorded gives the words with which a recorded submit was turned down, if it was.
func refusedWhenRecorded(step Step) string {
	effect := step.recorded.effect
	submit, sent := effect.Submit()
	objections := keep(Checks{}.objections(effect), func(m page.Message) bool {
		// A site may show the success of a deletion in red.
		return m.Kind == page.InvalidMessage || sent && (m.Field != "" || soundsLikeRefusal(m))
	})
	isConfirmed := slices.ContainsFunc(news(effect), func(m page.Message) bool { return m.Field == "" && soundsLikeSuccess(m) && !soundsLikeRefusal(m) })
	switch {
	case !effect.Pressed || isConfirmed && sent && submit.Status != 0 && submit.Status < http.StatusBadRequest:
		return ""
	case len(objections) > 0:
		return wordsOf(objections)
	case sent && !submit.Foreign && submit.Status >= http.StatusBadRequest:
		return submit.String()
	case submit.Refused && !submit.Foreign && !slices.ContainsFunc(effect.Messages, isGoodNews):
		return submit.String()
	}
	return ""
}

// withoutRefusedTries drops each submit that was turned down and then made again,
// since with other values both could succeed. It fails on one that never went through.
func withoutRefusedTries(steps []Step) ([]Step, error) {
	var kept []Step
	for i, step := range steps {
		words := refusedWhenRecorded(step)
		isRetried := slices.ContainsFunc(steps[i+1:], func(later Step) bool {
			isSame := later.Action == step.Action && reflect.DeepEqual(later.Locator, step.Locator)
			// Enter and a click on the form's button do the same.
			isOtherWay := (later.Action == "press_key") != (step.Action == "press_key") && len(later.recorded.effect.Sends) > 0
			return later.is(submits) && (isSame || isOtherWay)
		})
		switch {
		case words == "":
			kept = append(kept, step)
		case !isRetried && isLastAction(steps, i):
			return nil, fmt.Errorf("step %d (%s) was refused when it was recorded (%.300s), so a replay has no success to check for; correct the values, submit again and then save", i, step.Action, words)
		case !isRetried:
			kept = append(kept, step)
		}
	}
	return kept, nil
}

// isLastAction reports whether only reading and looking around follow a step.
func isLastAction(steps []Step, i int) bool {
	return !slices.ContainsFunc(steps[i+1:], func(later Step) bool {
		return !later.isPassive() && !later.is(looksAround|leavesPageStill) && later.Action != "run_js"
	})
}

// addChecks gives each recorded step that submitted something the evidence of its
// success. It warns where it found too little.
func addChecks(steps []Step, vars Vars) (warnings []string) {
	g := generaliser{vars: vars}
	background := backgroundRequests(steps)
	for i := range steps {
		step := &steps[i]
		g.notePast(*step)
		effect := step.recorded.effect
		effect.Sends = slices.DeleteFunc(slices.Clone(effect.Sends), func(send page.Send) bool {
			return !send.Document && background[send.Method+pathOf(send.URL)]
		})
		warnings = append(warnings, step.allowChanges(i)...)
		// Keys that went to no field were the page's own.
		step.Unchecked = step.Unchecked || step.Action == "type" && step.recorded.on == nil && step.TOTP == ""
		isLast := isLastAction(steps, i)
		checks := g.checksOf(*step, effect, isLast)
		switch {
		case checks == Checks{} && isLast && step.is(submits) && step.Action != "run_js" && step.Checked == nil:
			warnings = append(warnings, fmt.Sprintf("step %d (%s) has no check: it sent nothing and no message appeared. If it saves something, add a wait_for step for its result", i, step.Action))
		case checks.Request != "" && checks.Message == "" && checks.LeadsTo == "" && !checks.Download && !checks.Closes && !step.IfLoggedOut:
			warnings = append(warnings, fmt.Sprintf("step %d (%s) has no check of a message, since none appeared; only its request and the page's errors are checked", i, step.Action))
		}
		if checks.Despite != "" {
			warnings = append(warnings, fmt.Sprintf("step %d (%s) led to a page with the error %.200q, which a replay will pass over; if that was a refusal, record the task again", i, step.Action, plainPattern(checks.Despite)))
		}
		if checks == (Checks{}) {
			continue
		}
		step.Checks = &checks
		if checks.Message != "" || checks.LeadsTo != "" || checks.Download {
			step.WaitAfter = ""
		}
	}
	return warnings
}

// backgroundRequests finds those that a page makes whatever is done, such as a heartbeat.
func backgroundRequests(steps []Step) map[string]bool {
	background := map[string]bool{}
	for _, step := range steps {
		for _, send := range step.recorded.effect.Sends {
			if !step.is(submits) {
				background[send.Method+pathOf(send.URL)] = true
			}
		}
	}
	return background
}

// allowChanges spares a replay the changes to filled fields that are the page's way of
// working, such as a field that empties into a list, or a suggestion that is picked.
func (s *Step) allowChanges(index int) (warnings []string) {
	for _, change := range s.recorded.effect.Changes {
		isTaken := change.Kept == "" || strings.Contains(strings.ToLower(change.Kept), strings.ToLower(change.Typed)) && !numberOrDate.MatchString(change.Typed)
		isOwn := s.is(types) && change.Typed == s.text()
		if isTaken || !isOwn && !numberOrDate.MatchString(change.Kept) {
			s.Unchecked = true
			warnings = append(warnings, fmt.Sprintf("step %d (%s) changed what a filled field held, so a replay does not check the fields there", index, s.Action))
		} else if !change.Secret {
			warnings = append(warnings, fmt.Sprintf("at step %d the page changed %.60q to %.60q; a replay fails when it does that", index, change.Typed, change.Kept))
		}
	}
	return slices.Compact(warnings)
}

// generaliser turns what one run of a task met into what any run of it will meet.
type generaliser struct {
	vars Vars
	// data are the texts of the records that the task has acted on, and the names of its files.
	data []string
}

func (g *generaliser) notePast(step Step) {
	for _, path := range append([]string{step.Path}, step.Paths...) {
		if path != "" {
			g.data = append(g.data, filepath.Base(path))
		}
	}
	if e := step.recorded.on; e != nil && e.Record.Repeated {
		for _, cell := range e.Record.Cells {
			if utf8.RuneCountInString(cell.Text) >= distinctLength && isData(cell.Text) {
				g.data = append(g.data, cell.Text)
			}
		}
		slices.SortStableFunc(g.data, func(a, b string) int { return len(b) - len(a) })
	}
}

func (g generaliser) checksOf(step Step, effect page.Effect, isLast bool) (checks Checks) {
	submit, sent := effect.Submit()
	if !step.is(submits) && !submit.Document || step.Action == "fill_login" {
		return checks
	}
	// A link that acts asks first, or leads straight back to its page.
	isBack := effect.Redirected && pathOf(effect.URL) == pathOf(step.recorded.urlBefore)
	isActingLink := !sent && effect.NewDocument && isLast && (isBack || step.Action == "handle_dialog")
	message := answerIn(effect, sent || isActingLink, isLast)
	// A list may post a search, and any page may post to a tracker.
	isIncidental := !submit.Document && (submit.Foreign && message == "" || step.is(setsField)) && !isLast
	if sent && isIncidental || submit.Failure != "" || submit.Foreign && submit.Abandoned || submit.Status >= http.StatusBadRequest {
		return checks
	}
	if sent {
		checks.Request = submit.Method + " " + g.path(submit.URL)
		checks.Status = submit.Status
		checks.AnyJSON = submit.Refused
	}
	if step.IfLoggedOut {
		return checks // where a login leads depends on where it was asked for
	}
	if sent && pathOf(effect.URL) != pathOf(step.recorded.urlBefore) {
		checks.LeadsTo = g.path(effect.URL)
	}
	if sent || step.Action != "run_js" {
		checks.Message = g.message(message)
	}
	checks.Download = effect.Downloads > 0
	shown := checks
	shown.Message = escapePattern(message)
	if standing := keep(shown.objections(effect), isBanner); submit.Status/100 == 3 && len(standing) > 0 {
		checks.Despite = g.message(standing[0].Text)
	}
	if (sent || isActingLink) && checks.Message == "" && !checks.Download {
		checks.Closes = step.Action == "click" && effect.Closed && !effect.NewDocument && checks.LeadsTo == ""
		checks.Silent = len(Checks{Silent: true}.surprises(effect, g.vars.values())) == 0 && !slices.ContainsFunc(news(effect), isBanner)
	}
	return checks
}

// answerIn picks the message that says that an action has succeeded, if there is one.
func answerIn(effect page.Effect, sent, isLast bool) string {
	fresh := keep(effect.Messages, func(m page.Message) bool {
		return (!m.Carried || m.Kind == page.SuccessMessage && sent) && m.Field == "" && !progressWords.MatchString(m.Text) && !pagerLine.MatchString(m.Text)
	})
	plain := keep(fresh, ofKind(page.PlainText))
	isSuccess := func(m page.Message) bool { return successWords.MatchString(m.Text) }
	choices := [][]page.Message{keep(keep(fresh, ofKind(page.SuccessMessage)), isBanner)}
	if sent || !effect.NewDocument {
		choices = append(choices, keep(keep(fresh, isBanner), isSuccess))
	}
	if sent || isLast && !effect.NewDocument {
		choices = append(choices, keep(keep(fresh, ofKind(page.SuccessMessage)), isSuccess))
	}
	if len(plain) <= fewLines && (sent || isLast && !effect.NewDocument) {
		choices = append(choices, keep(plain, isSuccess))
	}
	// After a redirect, the lines of the next page are its content.
	if submit, _ := effect.Submit(); sent && submit.Status/100 != 3 && !effect.Redirected && submit.Status != 0 && len(fresh) <= fewLines {
		choices = append(choices, keep(fresh, isBanner), plain)
	}
	// Its only notice is a flash message, in whatever language.
	notices := keep(fresh, func(m page.Message) bool { return m.Kind == page.NoticeMessage && !m.Minor })
	if sent && effect.NewDocument && len(notices) == 1 {
		choices = append(choices, notices)
	}
	for _, choice := range choices {
		// A toast's title or time may be the same whatever it has to say.
		main := keep(choice, func(m page.Message) bool { return !m.Minor })
		if len(main) > 0 {
			return main[len(main)-1].Text
		}
		if len(choice) > 0 {
			return slices.MaxFunc(choice, func(a, b page.Message) int { return len(a.Text) - len(b.Text) }).Text
		}
	}
	return ""
}

func isBanner(m page.Message) bool { return m.Banner }

var (
	quotation = regexp.MustCompile(`[“„"«‘「『]([^“”„"«»‘’「」『』]+)[”“"»’」』]`)
	// calendarWords are the parts of a date or a time that are not digits.
	calendarWords = regexp.MustCompile(`\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b\.?|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\b|[ap]\.m\.|[AP]M\b)`)
	// count is a number of things. A word follows it.
	count = regexp.MustCompile(`(?:^| |\p{Lo})([1-9]\d*)(?: \pL|[件個个条건])`)
	// numerical leaves out the scripts that put no space between words, which have no case.
	numerical = regexp.MustCompile(`[\p{Lu}\p{Ll}\d_-]*\d(?:[\p{Lu}\p{Ll}\d_-]|[.,:/]\d)*`)
)

// message keeps a message's wording and its variables, and frees the rest: quotations,
// the values of records, numbers and dates.
func (g generaliser) message(text string) string {
	var general pieces
	from := 0
	text = squeeze(text)
	for _, m := range quotation.FindAllStringSubmatchIndex(text, -1) {
		quoted := piecesOf(text[m[2]:m[3]]).withVariables(g.distinctVars())
		for i, part := range quoted {
			if !part.done && part.text != "" {
				quoted[i] = piece{text: "*", done: true}
			}
		}
		general = append(append(general, piece{text: text[from:m[2]]}), quoted...)
		from = m[3]
	}
	general = append(general, piece{text: text[from:]}).withVariables(g.distinctVars())
	for _, value := range slices.Concat(g.data, g.vars.values()) {
		if !hasDigit.MatchString(value) || utf8.RuneCountInString(value) >= distinctLength {
			general = general.replaceWords(value, "*")
		}
	}
	if hasDigit.MatchString(text) {
		general = general.replaceMatches(calendarWords, "*")
	}
	pattern := general.replaceMatches(count, anyCount).replaceMatches(numerical, "*").String()
	if !strings.ContainsFunc(strings.ReplaceAll(pattern, anyCount, ""), unicode.IsLetter) {
		return ""
	}
	return pattern
}

func (g generaliser) distinctVars() Vars {
	distinct := Vars{}
	for name, value := range g.vars {
		if utf8.RuneCountInString(value) >= distinctLength && !HoldsSecret(name) {
			distinct[name] = value
		}
	}
	return distinct
}

// path frees the segments that hold a number, or are made from a variable or a record.
func (g generaliser) path(address string) string {
	segments := strings.Split(pathOf(address), "/")
	values := slices.Concat(g.data, g.vars.values())
	for i, segment := range segments {
		isMadeFrom := func(value string) bool {
			return slug(segment) == slug(value) || len(slug(value)) >= distinctLength && strings.Contains(slug(segment), slug(value))
		}
		if segment != "" && (hasDigit.MatchString(segment) || slices.ContainsFunc(values, isMadeFrom)) {
			segments[i] = "*"
		} else {
			segments[i] = escapePattern(segment)
		}
	}
	return strings.Join(segments, "/")
}

// slug keeps what an address keeps of a title: its letters and digits, in lower case.
func slug(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
