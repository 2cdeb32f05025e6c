// Package index answers questions about a whole estate of bots, on disk or in a
// Control Room. It keeps only the [Fact]s of each bot, with secrets masked, and
// reads a bot again when more is needed.
package index

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/outline"
	"example.com/rpa-mcp.git/shared/phrase"
)

// Kind is what a fact is about.
type Kind string

const (
	Name       Kind = "name"
	Package    Kind = "package"
	SubBot     Kind = "sub_bot"
	Credential Kind = "credential"
	Global     Kind = "global"
	Queue      Kind = "queue"
	Action     Kind = "action"
	File       Kind = "file"
	URL        Kind = "url"
	Text       Kind = "text"
)

// Kinds lists the kinds, the most specific first.
func Kinds() []Kind {
	return []Kind{Name, Package, SubBot, Credential, Global, Queue, Action, File, URL, Text}
}

// Fact is one thing that a bot says.
type Fact struct {
	Text string
	// Where places a fact that is on no line, or says more of a package's use.
	Where    string
	Line     int
	Disabled bool
	// Dynamic marks a bot, queue, file or address that a variable gives at run time.
	Dynamic bool

	// key is Text as it is searched.
	key string
}

// Facts is all that the index keeps of a bot's content. It never changes.
type Facts struct {
	Lines      int
	HasTrigger bool
	byKind     map[Kind][]Fact
}

// Of returns the facts of a kind, by line.
func (f *Facts) Of(kind Kind) []Fact {
	if f == nil {
		return nil
	}
	return f.byKind[kind]
}

// fold makes the case and the kind of slash unimportant.
func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), `\`, "/") }

// texts shares the texts that bots repeat, and their folded forms, among the facts of
// one estate. It is not safe for concurrent use.
type texts map[string]sharedText

type sharedText struct{ text, key string }

func (t texts) share(text string) sharedText {
	const mostKept = 50_000
	shared, known := t[text]
	if !known {
		if len(t) == mostKept {
			clear(t)
		}
		shared = sharedText{text: text, key: fold(text)}
		t[text] = shared
	}
	return shared
}

// extract gathers the facts of a bot.
func (t texts) extract(b *bot.Bot) *Facts {
	e := extractor{
		facts: &Facts{Lines: len(b.Lines), byKind: map[Kind][]Fact{
			Action:  make([]Fact, 0, len(b.Lines)),
			Package: make([]Fact, 0, len(b.Packages)),
			Text:    make([]Fact, 0, 3*len(b.Lines)+len(b.Variables)),
		}},
		reader: outline.Read(b),
		texts:  t,
	}
	if b.WorkItemTemplate != "" {
		e.place = Fact{Where: "work item template"}
		e.add(Queue, b.WorkItemTemplate)
	}
	for _, v := range b.Variables {
		e.place = Fact{Where: t.share(inVariable + v.Name).text}
		e.add(Text, v.Name)
		e.add(Text, e.reader.Prose(v.Description))
		e.walk(outline.DefaultName(v), v.Default)
	}
	for _, a := range slices.Concat(b.Triggers, b.Lines) {
		e.extractAction(a)
	}
	e.extractPackages(b.Packages)
	e.followCredentials(b)
	e.facts.byKind[Text] = slices.Clone(e.facts.byKind[Text]) // without the spare capacity
	return e.facts
}

type extractor struct {
	facts  *Facts
	reader *outline.Reader
	// action is being read, at place. It is nil while variables are.
	action *bot.Action
	place  Fact
	uses   []packageUse
	refs   []bot.Ref
	texts  texts
}

// packageUse counts the lines that use a package. First is an enabled one, if any is.
type packageUse struct {
	name   string
	first  Fact
	lines  int
	last   *bot.Action
	listed bool
}

func (e *extractor) add(kind Kind, text string) { e.addDynamic(kind, text, false) }

func (e *extractor) addDynamic(kind Kind, text string, dynamic bool) {
	if text == "" {
		return
	}
	facts := e.facts.byKind[kind]
	fact := e.place
	fact.Dynamic = dynamic
	if n := len(facts); n > 0 && facts[n-1].Text == text && facts[n-1].Line == fact.Line && facts[n-1].Where == fact.Where {
		return
	}
	shared := e.texts.share(text)
	fact.Text = shared.text
	fact.key = shared.key
	e.facts.byKind[kind] = append(facts, fact)
}

func (e *extractor) extractAction(a *bot.Action) {
	e.action = a
	e.place = Fact{Line: a.Line, Disabled: a.Off}
	if a.Line == 0 {
		e.place.Where = "trigger"
		e.facts.HasTrigger = e.facts.HasTrigger || !a.Off
	}
	e.add(Action, a.Name())
	e.use(a.Package)
	switch call, isCall := a.Call(); {
	case !isCall:
	case call.Self:
		e.add(SubBot, Itself)
	case call.Path != "":
		e.add(SubBot, call.Path)
	default:
		e.addDynamic(SubBot, e.chosenBy(a), true)
	}
	a.EachAttribute(func(at *bot.Attribute) { e.walk(at.Name, at.Value) })
	for _, result := range e.reader.Results(a) {
		e.add(Text, result)
	}
}

// inVariable starts the Where of a fact in a variable.
const inVariable = "variable "

// Itself is the text of a [SubBot] fact for a bot that calls itself.
const Itself = "(itself)"

// chosenBy is the expression that gives a call its bot.
func (e *extractor) chosenBy(a *bot.Action) string {
	if target := a.Arg("taskbot", "stepInput"); target != nil && target.BotFile.Text() != "" {
		return e.reader.Text(a, "taskbot", target.BotFile)
	}
	return "(no bot is named)"
}

// walk is [bot.Value.Walk] for values that need different care: a called bot is no
// file, and a control's criteria can hold a captured page.
func (e *extractor) walk(name string, v *bot.Value) {
	if v == nil {
		return
	}
	e.extractValue(name, v)
	for _, inner := range [...]*bot.Value{v.InWindow, v.Session, v.BotInput, v.Form} {
		e.walk(name, inner)
	}
	if v.BotFile != nil {
		e.extractReferences(v.BotFile)
		e.add(Text, e.reader.Text(e.action, name, v.BotFile))
	}
	for _, item := range v.List {
		e.walk(name, item)
	}
	for _, entry := range v.Dictionary {
		e.add(Text, entry.Key)
		e.walk(outline.EntryName(name, entry.Key), entry.Value)
	}
	if v.Object != nil {
		e.extractCriteria(v.Object)
	}
}

func (e *extractor) extractCriteria(object *bot.UIObject) {
	var keys []string
	for key, criterion := range object.Criteria {
		if criterion.Enabled && criterion.Value != nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		v := object.Criteria[key].Value
		e.extractReferences(v)
		text := e.reader.Criterion(key, v)
		e.add(Text, text)
		e.extractAddresses(text)
	}
}

func (e *extractor) extractValue(name string, v *bot.Value) {
	e.extractReferences(v)
	switch {
	case v.Credential != nil && v.Credential.Name != "":
		e.add(Credential, outline.CredentialName(*v.Credential))
	case v.Type == "WINDOW" && v.Window != nil:
		e.add(Text, e.reader.Prose(strings.Trim(v.Window.Label(), `"`)))
	case v.Type == "TABLE" && v.Expression == "", v.Type == "RECORD" && v.Expression == "":
		e.add(Text, e.reader.Data(name, v))
	}
	text := e.reader.Text(e.action, name, v)
	if text == "" {
		return
	}
	if e.action != nil && outline.IsTyped(e.action, name) {
		// Nothing tells a typed password from other text, so only the variables are kept.
		for _, ref := range e.refs {
			e.add(Text, "$"+ref.Name+"$")
		}
		return
	}
	e.add(Text, text)
	if e.action != nil && e.action.IsNote() {
		return
	}
	dynamic := len(e.refs) > 0
	lowerName := e.texts.share(name).key
	switch {
	case v.Type == "NUMBER":
	case e.extractAddresses(text):
	case namesAddress(lowerName):
		e.addDynamic(URL, text, dynamic)
	case v.Type == "FILE" || namesFile(lowerName) || strings.HasPrefix(text, `\\`) || isPath(e.texts.share(text).key):
		e.addDynamic(File, text, dynamic)
	case strings.Contains(lowerName, "queue") && !isOption(lowerName):
		e.addDynamic(Queue, text, dynamic)
	}
}

// extractReferences leaves the value's references in e.refs.
func (e *extractor) extractReferences(v *bot.Value) {
	e.refs = bot.AppendRefs(e.refs[:0], v.Expression)
	if v.Variable != "" {
		e.refs = append(e.refs, bot.Ref{Name: v.Variable})
	}
	e.use(v.Package)
	for _, ref := range e.refs {
		e.use(ref.Package)
		if ref.Global {
			e.add(Global, ref.Name)
		}
	}
}

var address = regexp.MustCompile(`(?i)(?:(?:https?|s?ftps?|wss?)://|\bwww\.)[^\s"'<>]+`)

// extractAddresses adds the web addresses in a text, and reports whether the text starts with one.
func (e *extractor) extractAddresses(text string) (starts bool) {
	if !strings.Contains(text, "://") && !strings.Contains(text, "www.") {
		return false
	}
	for _, found := range address.FindAllString(text, -1) {
		e.addDynamic(URL, found, strings.Contains(found, "$"))
		starts = starts || strings.HasPrefix(text, found)
	}
	return starts
}

func hasSuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func isOption(name string) bool {
	return hasSuffix(name, "option", "type", "mode", "selection", "status")
}

func namesAddress(name string) bool {
	return hasSuffix(name, "url", "uri") && name != "connectionurl"
}

func namesFile(name string) bool {
	return hasSuffix(name, "path", "folder", "filename", "directory") && !hasSuffix(name, "xpath", "jsonpath", "xmlpath")
}

// isPath reports folded text that starts as a Windows path does, or ends with a usual kind of file.
func isPath(text string) bool {
	if len(text) < 4 || strings.Contains(text, "\n") {
		return false
	}
	onDrive := text[1] == ':' && text[2] == '/'
	switch path.Ext(text) {
	case ".xlsx", ".xlsm", ".xls", ".csv", ".txt", ".xml", ".json", ".pdf", ".docx", ".zip", ".log":
		return true
	}
	return onDrive
}

// followCredentials places a credential that a variable holds on the first line that reads it.
func (e *extractor) followCredentials(b *bot.Bot) {
	facts := e.facts.byKind[Credential]
	for i := range facts {
		name, isVariable := strings.CutPrefix(facts[i].Where, inVariable)
		if !isVariable {
			continue
		}
		isRead := func(ref bot.Ref) bool { return strings.EqualFold(ref.Name, name) }
		if at := slices.IndexFunc(b.Lines, func(a *bot.Action) bool { return !a.Off && slices.ContainsFunc(a.Reads(), isRead) }); at >= 0 {
			facts[i].Line = at + 1
		}
	}
}

func (e *extractor) use(name string) {
	if name == "" {
		return
	}
	i := slices.IndexFunc(e.uses, func(u packageUse) bool { return strings.EqualFold(u.name, name) })
	if i < 0 {
		i = len(e.uses)
		e.uses = append(e.uses, packageUse{name: name, first: e.place})
	}
	use := &e.uses[i]
	if use.first.Line == 0 && e.place.Line > 0 || use.first.Disabled && !e.place.Disabled {
		use.first = e.place
	}
	if use.last != e.action {
		use.lines++
		use.last = e.action
	}
}

// extractPackages adds one fact for each package that is listed or used, at its first use.
func (e *extractor) extractPackages(listed []bot.Package) {
	for _, p := range listed {
		e.place = Fact{Where: "listed, but not used"}
		if i := slices.IndexFunc(e.uses, func(u packageUse) bool { return strings.EqualFold(u.name, p.Name) }); i >= 0 {
			e.place = e.uses[i].place()
			e.uses[i].listed = true
		}
		e.add(Package, strings.TrimSpace(p.Name+" "+string(p.Version)))
	}
	for _, use := range e.uses {
		if !use.listed {
			e.place = use.place()
			e.add(Package, use.name)
		}
	}
}

func (u packageUse) place() Fact {
	place := u.first
	if u.lines > 1 {
		place.Where = "first of " + phrase.Plural(u.lines, "line")
	}
	return place
}
