// Package bottest makes bots for tests, from a short notation or from the corpus.
package bottest

import (
	_ "embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/shared/testenv"
)

// Folder is the repository path under which the bots lie.
const Folder = "Automation Anywhere/Bots/"

type object = map[string]any

// JSON turns an outline into a bot's JSON. Each line is an action, indented by
// tabs, with arguments set apart by " | ":
//
//	If/if when=File.fileExists | sourceFilePath=file://$path$
//		TaskBot/runTask calls=Child | input=$path$
//	If/else
//		#String/assign sourceString=a disabled line -> result
//	ErrorHandler/catch -> message, line
//	var path input
//	var greeting = hello
//	var count NUMBER output
//	package String 5.1
//
// A uid is derived from the action's text, unless a leading "@uid " gives one.
func JSON(outline string) []byte {
	root, uses := object{"children": []any{}}, map[string]int{}
	variables, packages, open := []any{}, []any{}, []object{root}
	margin := -1
	for line := range strings.Lines(outline) {
		text := strings.TrimSpace(line)
		switch words := strings.Fields(text); {
		case text == "":
		case words[0] == "var":
			variables = append(variables, variable(text))
		case words[0] == "package":
			packages = append(packages, object{"name": words[1], "version": words[2]})
		default:
			indent := len(line) - len(strings.TrimLeft(line, "\t"))
			if margin < 0 {
				margin = indent
			}
			open = open[:indent-margin+1]
			uses[text]++
			open = append(open, attach(open[len(open)-1], node(text, uses[text])))
		}
	}
	content, err := json.Marshal(object{"nodes": root["children"], "variables": variables, "packages": packages})
	if err != nil {
		panic(err)
	}
	return content
}

func variable(text string) object {
	declaration, initial, _ := strings.Cut(text, " = ")
	words := strings.Fields(declaration)
	v := object{"name": words[1], "type": "STRING", "defaultValue": value(initial)}
	for _, word := range words[2:] {
		if word == "input" || word == "output" {
			v[word] = true
		} else {
			v["type"] = word
		}
	}
	return v
}

func attach(parent, child object) object {
	list := "children"
	if strings.Contains(" else elseIf catch finally ", fmt.Sprint(" ", child["commandName"], " ")) {
		siblings := parent[list].([]any)
		parent, list = siblings[len(siblings)-1].(object), "branches"
	}
	parent[list] = append(parent[list].([]any), child)
	return child
}

func node(text string, repeat int) object {
	n := object{"uid": fmt.Sprint(text, repeat), "children": []any{}, "branches": []any{}}
	if strings.HasPrefix(text, "@") {
		n["uid"], text, _ = strings.Cut(text, " ")
	}
	text, n["disabled"] = strings.CutPrefix(text, "#")
	text, result, sets := strings.Cut(text, " -> ")
	if message, line, both := strings.Cut(result, ", "); both {
		n["returns"] = object{
			"errorMessage":    object{"type": "VARIABLE", "variableName": message},
			"errorLineNumber": object{"type": "VARIABLE", "variableName": line},
		}
	} else if sets {
		n["returnTo"] = object{"type": "VARIABLE", "variableName": result}
	}
	name, arguments, _ := strings.Cut(text, " ")
	n["packageName"], n["commandName"], _ = strings.Cut(name, "/")
	n["attributes"] = attributes(strings.Split(arguments, " | "))
	return n
}

func attributes(arguments []string) (list []any) {
	for i, argument := range arguments {
		switch name, text, _ := strings.Cut(argument, "="); name {
		case "":
		case "when":
			pkg, condition, _ := strings.Cut(text, ".")
			return append(list, object{"name": "condition", "attributes": attributes(arguments[i+1:]),
				"value": object{"type": "CONDITIONAL", "packageName": pkg, "conditionalName": condition}})
		case "calls":
			var inputs []any
			for _, input := range arguments[i+1:] {
				key, given, _ := strings.Cut(input, "=")
				inputs = append(inputs, object{"key": key, "value": value(given)})
			}
			target := value("repository:///" + strings.ReplaceAll(Folder+text, " ", "%20"))
			return append(list, object{"name": "taskbot", "value": object{"type": "TASKBOT", "taskbotFile": target, "taskbotInput": object{"dictionary": inputs}}})
		default:
			list = append(list, object{"name": name, "value": value(text)})
		}
	}
	return list
}

func value(text string) object {
	kind, field := "STRING", "string"
	if text == "true" || text == "false" {
		return object{"type": "BOOLEAN", "boolean": text == "true"}
	}
	if strings.HasPrefix(text, "file:") || strings.HasPrefix(text, "repository:") {
		kind = "FILE"
	}
	if strings.Contains(text, "$") {
		field = "expression"
	}
	return object{"type": kind, field: text}
}

// Parse parses an outline.
func Parse(t testing.TB, outline string) *bot.Bot {
	t.Helper()
	b, err := bot.Parse(JSON(outline))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// Set makes bots from names and outlines in turn.
func Set(t testing.TB, namesAndOutlines ...string) *bot.Set {
	t.Helper()
	set := &bot.Set{}
	for i := 0; i < len(namesAndOutlines); i += 2 {
		name := namesAndOutlines[i]
		set.Add(&bot.File{ID: fmt.Sprint(i/2 + 1), Name: bot.BaseName(name), Path: Folder + name, Bot: Parse(t, namesAndOutlines[i+1])})
	}
	return set
}

// Corpus reads one of the real bots.
func Corpus(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(testenv.Corpus(t, "a360", "corpus"), name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

//go:embed testdata/corpus_counts.csv
var corpusCounts string

// Expected returns the corpus's rows, counted without our parser: file, lines,
// tries, calls, and nodes that are themselves flagged as disabled.
func Expected(t testing.TB) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(corpusCounts)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("read the counts: %d rows, %v", len(rows), err)
	}
	return rows[1:]
}
