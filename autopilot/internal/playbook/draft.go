package playbook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/shared/mask"
)

// longestGap bounds the pause that a recording keeps before a step that cannot
// wait on the page.
const longestGap = 2 * time.Second

// Draft is a playbook made from a recording.
type Draft struct {
	Playbook Playbook
	// Source is the profile or instance that was recorded.
	Source string
	// Actions counts those taken, and Earlier those of the same task before them.
	Actions, Earlier int
	// Warnings say what a replay will not be able to check.
	Warnings []string
}

// Draft fills in a playbook with what was just done on its Profile, or on the
// profile of its StartURL. That is the last actions if last is set, else all
// since StartURL was last opened, else all since the last save or run. The
// chosen values become variables, as do secrets.
func (r *Recorder) Draft(book Playbook, chosen Vars, last int) (Draft, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	source, err := r.source(book)
	if err != nil {
		return Draft{}, err
	}
	rec := r.recordings[source]
	first, err := rec.start(book.StartURL, last)
	if err != nil {
		return Draft{}, err
	}
	entries := rec.entries[first:]
	if err := checkStart(book.StartURL, entries); err != nil {
		return Draft{}, err
	}
	steps, err := stepsOf(entries)
	if err == nil {
		steps, err = withoutRefusedTries(steps)
	}
	if err != nil {
		return Draft{}, err
	}
	var login []Step
	if _, end := markLogin(steps); end == 0 {
		login = earlierLogin(rec.entries[:first], steps[0].URL)
	}
	warnings := slices.Concat(bindRecords(steps, taskVars(steps, login, chosen)), addChecks(steps, chosen))
	addChecks(login, chosen)
	all := slices.Concat(steps, login)
	if err := r.addVariables(all, chosen, rec.typedPasswords(), &book); err != nil {
		return Draft{}, err
	}
	steps, login = all[:len(steps)], all[len(steps):]
	if err := checkSelectors(steps, chosen); err != nil {
		return Draft{}, err
	}
	if book.StartURL == "" {
		book.StartURL = withoutQuery(cmp.Or(entries[0].opens(), entries[0].urlBefore))
	}
	if own, _ := profile.NameFor(book.StartURL); own == rec.profile {
		book.Profile = ""
	} else {
		book.Profile = rec.profile
	}
	if book.Steps, err = marshalSteps(steps); err != nil {
		return Draft{}, err
	}
	if book.LoginSteps, err = marshalSteps(login); err != nil {
		return Draft{}, err
	}
	rec.lastSaved = first
	return Draft{Playbook: book, Source: source, Actions: len(entries), Earlier: max(0, first-max(0, rec.task)), Warnings: warnings}, nil
}

func marshalSteps(steps []Step) (raws []json.RawMessage, err error) {
	for _, step := range steps {
		raw, err := marshal(step)
		if err != nil {
			return nil, err
		}
		raws = append(raws, raw)
	}
	return raws, nil
}

// Source names the profile or instance that [Recorder.Draft] would take actions from.
func (r *Recorder) Source(book Playbook) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.source(book)
}

// checkStart refuses a start_url on a site that the actions never were on.
func checkStart(startURL string, entries []entry) error {
	isThere := func(e entry) bool {
		isLeft := e.opens() != ""
		return sameSite(e.opens(), startURL) || sameSite(e.effect().URL, startURL) || !isLeft && sameSite(e.urlBefore, startURL)
	}
	if startURL == "" || slices.ContainsFunc(entries, isThere) {
		return nil
	}
	return fmt.Errorf("nothing was saved: the recorded actions began at %.200s, and never opened start_url's site; do the task there, or leave start_url out",
		withoutQuery(cmp.Or(entries[0].opens(), entries[0].urlBefore)))
}

// sameSite compares domains and ports.
func sameSite(a, b string) bool {
	site := func(address string) string {
		name, err := profile.NameFor(address)
		full, _, _ := page.ParseURL(address)
		parsed, parseErr := url.Parse(withoutQuery(full))
		if err != nil || parseErr != nil {
			return name
		}
		return name + ":" + parsed.Port()
	}
	return site(a) != "" && site(a) == site(b)
}

// earlierLogin gives the steps of the last login that was made before a task, if it led to the task's site.
func earlierLogin(entries []entry, taskURL string) []Step {
	steps := make([]Step, len(entries))
	for i := range entries {
		steps[i] = stepOf(entries[i:])
	}
	start, end := markLogin(steps)
	if end == 0 || !sameSite(steps[end-1].recorded.effect.URL, taskURL) {
		return nil
	}
	opening := Step{Action: "navigate", URL: steps[start].recorded.urlBefore}
	if start > 0 && steps[start-1].Action == "navigate" {
		opening.URL = steps[start-1].URL
	}
	isIdle := func(s Step) bool { return s.is(reads) }
	return append([]Step{opening}, slices.DeleteFunc(steps[start:end], isIdle)...)
}

// taskVars leaves out the variables that only a login enters, which name no record.
func taskVars(steps, login []Step, chosen Vars) Vars {
	inTask := usedIn(steps, chosen)
	vars := maps.Clone(chosen)
	for _, step := range slices.Concat(steps, login) {
		maps.DeleteFunc(vars, func(name, value string) bool { return step.IfLoggedOut && step.text() == value && !inTask[name] })
	}
	maps.DeleteFunc(vars, func(_, value string) bool { return squeeze(value) == "" })
	return vars
}

func (e entry) effect() page.Effect {
	if e.observation == nil {
		return page.Effect{}
	}
	return e.observation.Effect()
}

// stepOf is the step of the first entry. Of the entries of one call, the last has its effect.
func stepOf(entries []entry) Step {
	e := entries[0]
	step := e.step.clone()
	step.recorded = recorded{on: e.on, onto: e.onto, urlBefore: e.urlBefore, isPassword: e.password}
	if len(entries) == 1 || entries[1].observation != e.observation {
		step.recorded.effect = e.effect()
	}
	return step
}

// source names the recording that a playbook is to be made from.
func (r *Recorder) source(book Playbook) (string, error) {
	recorded := r.byAge()
	name := book.Profile
	if name == "" && book.StartURL != "" {
		name, _ = profile.NameFor(book.StartURL)
	}
	switch {
	case r.recordings[name] != nil:
		return name, nil
	case len(recorded) == 0:
		return "", errors.New("nothing has been recorded since the server started; do the task first, or give steps")
	case name == "" && len(recorded) == 1:
		return recorded[0], nil
	case name == "":
		return "", fmt.Errorf("pass profile, one of: %s", strings.Join(recorded, ", "))
	}
	return "", fmt.Errorf("nothing has been recorded on profile %.100q; pass profile, one of: %s", name, strings.Join(recorded, ", "))
}

// start is the index of the task's first entry.
func (rec *recording) start(startURL string, last int) (int, error) {
	if last > 0 {
		return max(0, len(rec.entries)-last), nil
	}
	task := rec.task
	if task >= 0 && !slices.ContainsFunc(rec.entries[task:], func(e entry) bool { return !e.reads() }) {
		// Nothing has been done since: this is a second try at saving the same task.
		task = rec.lastSaved
	}
	// Opening the page again only to read the outcome does not begin a new task.
	acted, earliest := false, -1
	for i := len(rec.entries) - 1; i >= max(0, task); i-- {
		e := rec.entries[i]
		if sameAddress(e.opens(), startURL) {
			if earliest = i; acted {
				return i, nil
			}
		}
		acted = acted || !e.step.is(reads|looksAround)
	}
	if earliest >= 0 && !acted {
		return earliest, nil
	}
	if task < 0 {
		return 0, fmt.Errorf("only the last %d actions are remembered, and the task began before them; pass last", len(rec.entries))
	}
	return task, nil
}

func sameAddress(a, b string) bool {
	a, _, errA := page.ParseURL(a)
	b, _, errB := page.ParseURL(b)
	return errA == nil && errB == nil && strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/")
}

// stepsOf returns steps that begin with a navigate.
func stepsOf(entries []entry) (steps []Step, err error) {
	if first := entries[0]; first.opens() == "" {
		opening := entry{step: Step{Action: "navigate", URL: first.urlBefore}, tabsBefore: first.tabsBefore}
		entries = append([]entry{opening}, entries...)
	}
	tabs := newTabOrder(entries[0].tabsBefore)
	entries = withoutGlances(entries)
	for i, e := range entries {
		step := stepOf(entries[i:])
		tabs.see(e.tabsBefore)
		tabs.see(e.tabsAfter)
		if e.tabID != 0 {
			if step.Tab = numberOf(tabs.numberOf(e.tabID)); step.Tab == "0" {
				return nil, fmt.Errorf("step %d (%s) uses a tab that was open before the task, which a replay would not have; pass last to take in its opening", i, step.Action)
			}
		}
		step.WaitAfter = recordedPause(entries[i:])
		steps = append(steps, step)
	}
	return steps, nil
}

// withoutGlances drops the screenshots that only guided the next action, and
// the reads that the next one repeats.
func withoutGlances(entries []entry) []entry {
	var kept []entry
	actsLater := false
	for _, e := range slices.Backward(entries) {
		repeated := e.reads() && len(kept) > 0 && kept[len(kept)-1].step.Action == e.step.Action
		if !repeated && (e.step.Action != "screenshot" || !actsLater) {
			kept = append(kept, e)
		}
		actsLater = actsLater || !e.reads()
	}
	slices.Reverse(kept)
	return kept
}

// recordedPause is the wait_after of the first entry. A step that cannot wait
// on the page gets the time that the page had when it was recorded.
func recordedPause(entries []entry) number {
	e := entries[0]
	var gap time.Duration
	if len(entries) > 1 {
		next := entries[1]
		if next.step.waitsOnState() {
			return ""
		}
		if !e.step.is(leavesPageStill) && !next.step.is(followsAtOnce) {
			gap = min(next.started.Sub(e.ended), longestGap).Truncate(100 * time.Millisecond)
		}
	}
	if gap == e.step.usualPause() {
		return ""
	}
	return numberOf(gap.Seconds())
}

// typedPasswords knows those typed at any time on a recording, which a site may have
// put in an address. A short one, such as "admin", may be an ordinary word there.
func (rec *recording) typedPasswords() *mask.Masker {
	const shortest = 9
	typed := new(mask.Masker)
	for _, e := range rec.entries {
		if text := e.step.text(); e.password && e.step.is(types) && len(text) >= shortest {
			typed.Add(text)
		}
	}
	return typed
}

// addVariables turns the chosen values and all secrets into variables, which it
// lists in the playbook.
func (r *Recorder) addVariables(steps []Step, chosen Vars, typed *mask.Masker, book *Playbook) error {
	all := Vars{}
	maps.Copy(all, chosen)
	unused := func(stem string) string {
		name := stem
		for n := 2; all[name] != ""; n++ {
			name = stem + strconv.Itoa(n)
		}
		return name
	}
	for _, step := range steps {
		password := step.text()
		if step.recorded.isPassword && step.is(types) && password != "" && !slices.Contains(slices.Collect(maps.Values(all)), password) {
			all[unused("password")] = password
		}
	}
	if err := parameterise(steps, all); err != nil {
		return err
	}
	holdsSecret := func(text string) bool { return r.secrets.Contains(text) || typed.Contains(text) }
	for i := range steps {
		step := &steps[i]
		if holdsSecret(step.SkipAt) {
			step.SkipAt = ""
		}
		if step.Checks != nil && holdsSecret(plainPattern(step.Checks.Message)) {
			step.Checks.Message = ""
		}
		if step.Checks != nil && holdsSecret(plainPattern(step.Checks.Despite)) {
			step.Checks.Despite = ""
		}
		for _, text := range []*string{step.Text, step.Value, &step.Script, &step.URL} {
			if text == nil || !holdsSecret(placeholder.ReplaceAllString(*text, " ")) {
				continue
			}
			name, filter := unused("secret"), ""
			if text == &step.URL {
				filter = "|url"
			}
			all[name] = mask.Placeholder
			*text = strings.ReplaceAll(typed.Mask(r.secrets.Mask(*text)), mask.Placeholder, "{{"+name+filter+"}}")
		}
	}
	book.Variables = append([]string{}, slices.Sorted(maps.Keys(all))...)
	return nil
}
