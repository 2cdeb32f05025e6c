package review

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/phrase"
)

// pathCheck is an action that tests for a path, lists it or creates it.
type pathCheck struct {
	action *bot.Action
	// tests is false for one that creates; absent is true for "does not exist".
	tests, absent bool
}

func (f *Flow) indexPaths(a *bot.Action) {
	add := func(path *bot.Value, check pathCheck) {
		if key := f.pathKey(path); key != "" {
			f.checks[key] = append(f.checks[key], check)
		}
	}
	a.EachAttribute(func(at *bot.Attribute) {
		if at.Value == nil || at.Value.Package != "File" && at.Value.Package != "Folder" {
			return
		}
		path := (&bot.Action{Attributes: at.Attributes}).Arg("sourceFilePath", "folderPath", "filePath")
		if name := at.Value.Condition; strings.Contains(name, "Exists") {
			add(path, pathCheck{a, true, strings.Contains(name, "Not")})
		}
	})
	if a.Is("Folder", "createFolder") || writesFile(a) {
		add(a.Arg("folderPath", "filePath"), pathCheck{action: a})
	}
}

// pathKey spells a path one way, putting in each variable that only ever holds
// its default.
func (f *Flow) pathKey(path *bot.Value) string {
	if path == nil || path.Expression == "" && path.Variable == "" {
		return bot.PathKey(path.Path())
	}
	var b strings.Builder
	bot.Split(path.Path(), func(part string, isRef bool) {
		name := strings.ToLower(strings.Trim(part, "$"))
		if v := f.variables[name]; isRef && !bool(v.Input) && len(f.setters[name]) == 0 && v.Default.Path() != "" {
			part = v.Default.Path()
		}
		b.WriteString(part)
	})
	return bot.PathKey(b.String())
}

// Spell writes a path as it is at an action, putting in each variable whose
// default or last assignment is plain text.
func (f *Flow) Spell(path *bot.Value, a *bot.Action) string {
	const maxAssignments = 4
	return f.spell(path, a, maxAssignments)
}

func (f *Flow) spell(path *bot.Value, a *bot.Action, assignments int) string {
	if path == nil || path.Expression == "" && path.Variable == "" {
		return path.Path()
	}
	const maxLength = 1000
	var b strings.Builder
	bot.Split(path.Path(), func(part string, isRef bool) {
		name := strings.ToLower(strings.Trim(part, "$"))
		v, declared := f.variables[name]
		setter := f.LastSet(name, a)
		switch {
		case !isRef || assignments == 0 || b.Len() > maxLength || holdsSecret(name) || v.Type == "CREDENTIAL":
		case setter != nil && setter.Is("String", "assign"):
			part = f.spell(setter.Arg("sourceString"), setter, assignments-1)
		case setter == nil && declared && !bool(v.Input) && v.Default.Path() != "":
			part = v.Default.Path()
		}
		b.WriteString(part)
	})
	return b.String()
}

// PathOf returns the file or folder that an action works on, or nil.
func PathOf(a *bot.Action) *bot.Value {
	return a.Arg("sourceFilePath", "filePath", "sourceFolderPath", "folderPath")
}

func writesFile(a *bot.Action) bool {
	return a.Is("LogToFile") || a.Is("Screen") || a.Is("File", "createFile") || a.Is("Excel_MS", "CreateSpreadsheet") ||
		a.Is("DataTable", "writeToFile") || a.Is("XML", "saveXML")
}

// neededPath returns the file or folder that must exist for the action to work.
func neededPath(a *bot.Action) *bot.Value {
	if a.Is("If") || a.Is("Wait") || a.Is("Folder", "createFolder") || a.Is("Application") || a.Is("Loop") && a.Arg("iterator") == nil {
		return nil
	}
	path := PathOf(a)
	if path.Text() == "" || strings.HasPrefix(path.Text(), "repository:") || strings.Contains(path.Path(), "*") {
		return nil
	}
	return path
}

func (f *Flow) missingCheck(a *bot.Action) string {
	path := neededPath(a)
	if path == nil {
		return ""
	}
	key, subject := f.pathKey(path), phrase.Compact(redact.Message(path.Path()), 100)
	keys := []string{key}
	if writesFile(a) {
		subject = "the folder of " + subject
		keys = append(keys, key[:max(0, strings.LastIndex(key, "/"))])
	}
	gap := "no existence check on " + subject
	for _, key := range keys {
		for _, check := range before(f.checks[key], func(c pathCheck) int { return c.action.Line }, a) {
			if excludes(check.action, a) || f.reassigned(path, check.action, a) {
				continue
			}
			if f.guards(check, a) {
				return ""
			}
			if check.tests {
				gap = fmt.Sprintf("no existence check guards %s: line %d checks it, but this line still runs when it is missing", subject, check.action.Line)
			}
		}
	}
	if f.comesFromListing(path, a) {
		return ""
	}
	return gap
}

// reassigned reports whether the path may differ between the check and its use.
func (f *Flow) reassigned(path *bot.Value, check, a *bot.Action) bool {
	return slices.ContainsFunc(bot.AppendRefs(nil, path.Text()), func(ref bot.Ref) bool {
		setter := f.LastSet(ref.Name, a)
		return ref.IsVariable() && setter != nil && setter.Line > check.Line && !check.Encloses(setter)
	})
}

// comesFromListing reports a path built from a loop over a folder's files.
func (f *Flow) comesFromListing(path *bot.Value, a *bot.Action) bool {
	return slices.ContainsFunc(bot.AppendRefs(nil, path.Text()), func(ref bot.Ref) bool {
		setter := f.LastSet(ref.Name, a)
		return setter != nil && setter.Is("Loop") && setter.Encloses(a) && setter.Arg("folderPath") != nil
	})
}

func (f *Flow) guards(check pathCheck, a *bot.Action) bool {
	test := check.action
	if !check.tests || !test.Is("If") {
		return alwaysBefore(test, a)
	}
	whole := test
	if test.IsBranch {
		whole = test.Parent
	}
	if a.Line <= whole.End {
		return test.Encloses(a) != check.absent
	}
	// After the If, it guards only if the arm for a missing path deals with it.
	missing := f.bot.Lines[test.BodyEnd:whole.End]
	if check.absent {
		missing = f.bot.Body(test)
	}
	return alwaysBefore(whole, a) && slices.ContainsFunc(missing[:min(len(missing), 4*lookBack)], func(arm *bot.Action) bool {
		return !arm.Off && (leaves(arm) || arm.Is("File") || arm.Is("Folder") || arm.Is("Wait") || arm.Is("TaskBot") || arm.Is("Excel_MS", "CreateSpreadsheet"))
	})
}

// leaves reports an action after which the next line does not run.
func leaves(a *bot.Action) bool {
	return a.Is("ErrorHandler", "throw") || a.Is("TaskBot", "stopTask") || a.Is("Loop", "loop.commands.break", "loop.commands.continue")
}
