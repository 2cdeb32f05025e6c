package bot

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Attribute is a named argument. A condition's terms chain through Next, and a
// bracket through Group.
type Attribute struct {
	Name       string      `json:"name"`
	Value      *Value      `json:"value"`
	Attributes []Attribute `json:"attributes"`
	ReturnTo   *Value      `json:"returnTo"`
	Operator   string      `json:"operator"`
	Next       *Attribute  `json:"operatorAttribute"`
	Group      *Attribute  `json:"groupAttribute"`
}

// Value is a literal, an expression or a reference. Some files fill every key
// with an empty value, so only a non-empty field means anything. Recorder blobs
// have no field here, and are never held.
type Value struct {
	Type       string `json:"type"`
	String     string `json:"string"`
	Expression string `json:"expression"`
	Number     Scalar `json:"number"`
	Boolean    Flag   `json:"boolean"`
	Self       Flag   `json:"taskbotSelf"`

	Variable  string   `json:"variableName"`
	Variables []string `json:"variableMapNames"`
	Package   string   `json:"packageName"`
	Condition string   `json:"conditionalName"`
	Iterator  string   `json:"iteratorName"`

	List       []*Value    `json:"list"`
	Dictionary []Entry     `json:"dictionary"`
	Credential *Credential `json:"credential"`
	Object     *UIObject   `json:"uiObject"`
	InWindow   *Value      `json:"uiObjectWindow"`
	Window     *Window     `json:"window"`
	// Form is the file of a form.
	Form *Value `json:"file"`

	Session       *Value `json:"sessionName"`
	SessionTarget string `json:"sessionTarget"`
	BotFile       *Value `json:"taskbotFile"`
	BotInput      *Value `json:"taskbotInput"`

	// Other holds the remaining keys, such as a table's rows, for comparison only.
	Other jsontext.Value `json:",embed"` //nolint:staticcheck // the option is newer than the check
}

// Entry is one key of a dictionary.
type Entry struct {
	Key   string `json:"key"`
	Value *Value `json:"value"`
}

// Credential names a secret in the Credential Vault.
type Credential struct {
	Locker    string `json:"lockerName"`
	Name      string `json:"name"`
	Attribute string `json:"attributeName"`
}

// Window is a recorded window. It is found by its title, or by a pattern for it.
type Window struct {
	Name    string `json:"name"`
	Pattern *Value `json:"nameRegex"`
	Preset  string `json:"presetType"`
	// Program is the path of the executable that showed it.
	Program string `json:"path"`
}

// UIObject is a recorded control.
type UIObject struct {
	Control    string `json:"controlType"`
	Technology string `json:"technologyType"`
	Criteria   map[string]struct {
		Enabled Flag   `json:"enabled"`
		Value   *Value `json:"value"`
	} `json:"criteria"`
}

// Flag is a boolean that files also write as a string.
type Flag bool

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (f *Flag) UnmarshalJSON(raw []byte) error {
	*f = Flag(bytes.EqualFold(bytes.Trim(raw, `"`), []byte("true")))
	return nil
}

// Scalar is a number or version that files write with or without quotes.
type Scalar string

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Scalar) UnmarshalJSON(raw []byte) error {
	if len(raw) < 100 && !bytes.ContainsAny(raw[:1], "n{[") {
		*s = Scalar(bytes.Trim(raw, `"`))
	}
	return nil
}

// Text is the expression or the literal. A nil value has none.
func (v *Value) Text() string {
	switch {
	case v == nil:
		return ""
	case v.Variable != "" && v.Package != "":
		return "$" + v.Package + ":" + v.Variable + "$"
	case v.Variable != "":
		return "$" + v.Variable + "$"
	}
	return cmp.Or(v.Expression, v.String, string(v.Number), v.Session.Text())
}

// Path is [Value.Text] without the file: or repository: scheme and its escapes.
func (v *Value) Path() string {
	text := v.Text()
	rest, ok := strings.CutPrefix(text, "repository:///")
	if !ok {
		if rest, ok = strings.CutPrefix(text, "file://"); !ok {
			return text
		}
		// A drive or a variable follows the third slash; a Unix path begins with it.
		if len(rest) > 2 && rest[0] == '/' && (rest[2] == ':' || strings.ContainsAny(rest[1:2], `$/\`)) {
			rest = rest[1:]
		}
	}
	if unescaped, err := url.PathUnescape(rest); err == nil {
		return unescaped
	}
	return strings.ReplaceAll(rest, "%20", " ")
}

// PathKey is the form in which two spellings of one Windows or repository path
// are equal.
func PathKey(path string) string {
	parts := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' || r == '\\' })
	return strings.ReplaceAll(strings.Join(parts, "/"), `"`, "")
}

// BaseName is the last part of a path with either separator.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// Walk visits the value and all inside it. name is the attribute's or the
// dictionary key's.
func (v *Value) Walk(name string, visit func(name string, v *Value)) {
	if v == nil {
		return
	}
	visit(name, v)
	for _, inner := range [...]*Value{v.InWindow, v.Session, v.BotFile, v.BotInput, v.Form} {
		inner.Walk(name, visit)
	}
	for _, item := range v.List {
		item.Walk(name, visit)
	}
	for _, entry := range v.Dictionary {
		entry.Value.Walk(entry.Key, visit)
	}
	if v.Object != nil {
		for _, key := range slices.Sorted(maps.Keys(v.Object.Criteria)) {
			if criterion := v.Object.Criteria[key]; criterion.Enabled {
				criterion.Value.Walk(key, visit)
			}
		}
	}
}

func (at *Attribute) walk(visit func(*Attribute)) {
	for ; at != nil; at = at.Next {
		visit(at)
		for i := range at.Attributes {
			at.Attributes[i].walk(visit)
		}
		at.Group.walk(visit)
	}
}

// EachAttribute visits the action's attributes at every depth.
func (a *Action) EachAttribute(visit func(*Attribute)) {
	for i := range a.Attributes {
		a.Attributes[i].walk(visit)
	}
}

// EachValue visits every value that the action takes in.
func (a *Action) EachValue(visit func(name string, v *Value)) {
	a.EachAttribute(func(at *Attribute) { at.Value.Walk(at.Name, visit) })
}

// Arg returns the first attribute's value, at any depth, that has one of the
// names, or nil.
func (a *Action) Arg(names ...string) (found *Value) {
	a.EachAttribute(func(at *Attribute) {
		if found == nil && slices.Contains(names, at.Name) {
			found = at.Value
		}
	})
	return found
}

// Enabled reports whether a boolean argument is on.
func (a *Action) Enabled(name string) bool {
	v := a.Arg(name)
	return v != nil && bool(v.Boolean)
}

// Reads lists the variables and packages that the action's arguments refer to.
func (a *Action) Reads() (refs []Ref) {
	a.EachValue(func(_ string, v *Value) {
		refs = AppendRefs(refs, v.Expression)
		if v.Variable != "" || v.Package != "" {
			refs = append(refs, Ref{Package: v.Package, Name: v.Variable})
		}
		for _, name := range v.Variables {
			refs = append(refs, Ref{Name: name})
		}
	})
	return refs
}

// Sets lists the variables that the action assigns.
func (a *Action) Sets() (names []string) {
	collect := func(_ string, v *Value) {
		if v.Variable != "" && v.Package == "" {
			names = append(names, v.Variable)
		} else if refs := AppendRefs(nil, v.Expression); len(refs) > 0 && refs[0].IsVariable() && v != a.ReturnTo.sessionName() {
			names = append(names, refs[0].Name)
		}
	}
	a.ReturnTo.Walk("", collect)
	for _, key := range slices.Sorted(maps.Keys(a.Returns)) {
		returned := a.Returns[key]
		returned.Walk("", collect)
	}
	a.EachAttribute(func(at *Attribute) { at.ReturnTo.Walk("", collect) })
	// These change their first argument in place.
	if a.Is("Dictionary", "put", "remove") || a.Is("List", "addItem", "set", "remove", "clear") {
		a.Arg("sourceMap", "sourceList").Walk("", collect)
	}
	return names
}

func (v *Value) sessionName() *Value {
	if v == nil {
		return nil
	}
	return v.Session
}

// Call is the target of a TaskBot/runTask, or of a process's bot step.
type Call struct {
	// Path is in the repository. It is empty when the bot is chosen at run time
	// or calls itself.
	Path   string
	Self   bool
	Inputs []Entry
}

// Call returns what the action calls, and whether it is a call at all.
func (a *Action) Call() (Call, bool) {
	if !a.Is("TaskBot", "runTask") && !a.Is("HBCWorkflow", "BotStep") {
		return Call{}, false
	}
	var call Call
	if target := a.Arg("taskbot", "stepInput"); target != nil {
		call.Self = bool(target.Self || target.BotFile != nil && target.BotFile.Self)
		if !call.Self && target.BotFile != nil && target.BotFile.Expression == "" {
			call.Path = target.BotFile.Path()
		}
		if target.BotInput != nil {
			call.Inputs = target.BotInput.Dictionary
		}
	}
	return call, true
}

// Credentials lists the vault entries that the bot names.
func (b *Bot) Credentials() (used []Credential) {
	collect := func(_ string, v *Value) {
		if v.Credential != nil && v.Credential.Name != "" {
			used = append(used, *v.Credential)
		}
	}
	for _, v := range b.Variables {
		v.Default.Walk("", collect)
	}
	for _, a := range b.Lines {
		if !a.Off {
			a.EachValue(collect)
		}
	}
	return used
}
