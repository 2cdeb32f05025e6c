package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Kind is the sort of failure.
type Kind string

const (
	FileMissing  Kind = "file_missing"
	FileLocked   Kind = "file_locked"
	UIObject     Kind = "ui_object"
	Credential   Kind = "credential"
	Device       Kind = "device"
	Package      Kind = "package"
	TypeOrKey    Kind = "type_or_key"
	Timeout      Kind = "timeout"
	Stopped      Kind = "stopped"
	AccessDenied Kind = "access_denied"
	BadValue     Kind = "bad_value"
	Session      Kind = "session"
	Database     Kind = "database"
	Network      Kind = "network"
	Script       Kind = "script"
	// Hung is for a live run: see [Live].
	Hung    Kind = "hung"
	Unknown Kind = "unknown"
)

type compiledRule struct {
	rule
	patterns        []*regexp.Regexp
	verbatimPattern *regexp.Regexp
}

// compiledRules waits for the first diagnosis, to keep start-up quick.
var compiledRules = sync.OnceValue(func() (all []compiledRule) {
	compiled := map[string]*regexp.Regexp{}
	for _, r := range rules() {
		c := compiledRule{rule: r}
		for _, words := range r.words {
			if compiled[words] == nil {
				compiled[words] = regexp.MustCompile(words)
			}
			c.patterns = append(c.patterns, compiled[words])
		}
		if r.verbatim != "" {
			c.verbatimPattern = regexp.MustCompile(r.verbatim)
		}
		all = append(all, c)
	}
	return all
})

// covers reports whether the rule is for an action, named as "Package/command".
func (r rule) covers(action string) bool {
	pkg, _, _ := strings.Cut(action, "/")
	names := func(name string) bool { return strings.EqualFold(name, action) || strings.EqualFold(name, pkg) }
	return (r.actions == nil || slices.ContainsFunc(r.actions, names)) && !slices.ContainsFunc(r.except, names)
}

func (r compiledRule) matches(words, verbatim string) bool {
	if r.verbatimPattern != nil {
		return r.verbatimPattern.MatchString(verbatim)
	}
	return !slices.ContainsFunc(r.patterns, func(p *regexp.Regexp) bool { return !p.MatchString(words) })
}

// classify decides by the run's status, then by the failing action, which may
// be unknown, and then by the words of the reason.
func classify(run controlroom.Execution, m message, action string) rule {
	switch {
	case run.Status == controlroom.TimedOut:
		return rule{kind: Timeout, fix: "The run passed its time limit at {line}. Look there for a dialog, an unbounded wait or a loop that does not end; raise the bot's timeout only if the work has grown."}
	case run.Status == controlroom.Aborted:
		return rule{kind: Stopped, fix: stoppedFix}
	case run.Status == controlroom.Unknown:
		return rule{kind: Device, fix: "The device lost its connection, and the bot may still be running: look at the device before you run it again."}
	case m.uncompiled:
		return rule{kind: Package, fix: packageFix}
	}
	usual := rule{kind: Unknown, fix: "Log the values that {line} reads, and call correlate_failure to see what changed before the run."}
	if run.Status == controlroom.DeployFailed {
		action, usual.fix = deployment, deviceFix
	}
	var worded []compiledRule
	for _, r := range compiledRules() {
		if !r.covers(action) {
			continue
		}
		if r.words == nil && r.verbatim == "" {
			usual = r.rule
			break
		}
		worded = append(worded, r)
	}
	// The first sentence says what happened. Later ones give advice, which names other causes too.
	words := plainWords.Replace(generalize(run, m.reason))
	texts := []string{words}
	if end := sentenceEnd.FindStringIndex(words); end != nil {
		texts = []string{words[:end[0]], words}
	}
	verbatim := phrase.ClipBytes(m.reason, maxWeighed)
	for _, text := range texts {
		for _, r := range worded {
			if r.matches(text, verbatim) || r.anySentence && r.matches(words, verbatim) {
				return r.rule
			}
		}
	}
	return usual
}

var (
	sentenceEnd = regexp.MustCompile(`\. |。`)
	// plainWords takes out the Control Room, which is no UI control, and Arabic's optional vowel marks.
	plainWords = strings.NewReplacer("control room", "#", "’", "'", "\u064b", "", "\u064e", "", "\u064f", "", "\u0650", "", "\u0651", "", "\u0652", "")
)

// actionName is an action's name for the rules. An If or a Loop fails as what it
// tests or walks does. One that only passes values on says nothing, and has none.
func actionName(a *bot.Action) string {
	if a.Is("If") || a.Is("Loop") {
		source := a.Arg("condition", "iterator")
		if source == nil || strings.HasSuffix(source.Condition, "Variable") {
			return ""
		}
		return source.Package + "/"
	}
	if a.Is("String", "assign") || a.Is("Number", "assignToNumber") || a.Is("Boolean", "assign") {
		return conversionIn(a)
	}
	return a.Name()
}

// conversionIn returns the action that an assignment's expression amounts to, or "".
func conversionIn(a *bot.Action) string {
	var converts, indexes bool
	a.EachValue(func(_ string, v *bot.Value) {
		bot.Split(v.Expression, func(text string, isRef bool) {
			converts = converts || isRef && strings.Contains(text, "String:toNumber")
			indexes = indexes || isRef && strings.ContainsAny(text, "[{")
		})
	})
	switch {
	case converts && !indexes:
		return "String/toNumber"
	case indexes && !converts:
		return "List/get"
	}
	return ""
}

// reportedAction names the action of a run whose bot is of no help, where its command is one package's alone.
func reportedAction(run controlroom.Execution, at location) string {
	if at.place != at.progress {
		return ""
	}
	packages := map[string]string{
		"logToFile": "LogToFile", "toNumber": "String", "subString": "String", "beforeAfter": "String", "capture": "Recorder",
		"sqlQuery": "Database", "exportToDataTable": "Database", "restGet": "Rest", "restPost": "Rest", "emailConnect": "Email",
		"OpenSpreadsheet": "Excel_MS", "OpenCSVTXT": "CsvTxt",
	}
	return packages[run.Command] + "/" + run.Command
}

// maxWeighed is how much of a reason decides its kind and its group.
const maxWeighed = 1000

// particular matches what differs between two runs that fail alike. The first
// group is kept: an error's number tells one cause from another.
var particular = regexp.MustCompile(`(\bora-\d+|\b(?:http|status|status code|error code):? \d{3}\b)|` +
	`\B'[^\n]*?'\B|"[^"\n]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|` +
	`\w+://\S+|(?:\b[a-z]:[\\/]|\\\\)(?:[^\\/\n:*?"<>|]*[\\/])*(?:[^\\/\n:*?"<>|,]*?\.\w{1,5}\b|\S*)|\B/\S+/\S*|` +
	`[\w.-]+\\\S+|[\pL\d_./-]+\.(?:xls[xmb]?|csv|txt|pdf|docx?|xml|json|zip|log|png|jpe?g|msg|eml|tmp)\b|` +
	`[\w.+-]*@[\w.-]+|[\w.:/-]*\d(?:[\w.,:/-]*\w)?|(?:[\w.-]*[_-]|\b)[a-f]{6,}\b`)

// spacedName matches a path's part that goes on in capitalised words, as in \Acme Corp.
var spacedName = regexp.MustCompile(`([\\/][^\s\\/]*[\pL\d])(?: [\p{Lu}\d][\pL\d_-]*)+`)

// generalize lowers a reason and takes out paths, quoted values, ids and hashes.
func generalize(run controlroom.Execution, reason string) string {
	reason = strings.ToLower(spacedName.ReplaceAllString(reason[:min(len(reason), maxWeighed)], "$1"))
	words := strings.Fields(particular.ReplaceAllString(reason, "${1}#"))
	for i, word := range words {
		if bare := strings.Trim(word, ".,:;()[]"); bare != "" && (strings.EqualFold(bare, run.DeviceName) || strings.EqualFold(bare, run.UserName)) {
			words[i] = strings.Replace(word, bare, "#", 1)
		}
	}
	return strings.Join(words, " ")
}
