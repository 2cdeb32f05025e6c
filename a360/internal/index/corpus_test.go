package index

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bottest"
)

// rawLine is a line of a bot as plain JSON. Line 0 is all that lies outside the actions.
type rawLine struct {
	bot    string
	number int
	json   map[string]any
}

// rawLines numbers a bot's lines without package bot.
func rawLines(t *testing.T, path string, content []byte) []rawLine {
	var root map[string]any
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &root); err != nil {
		t.Fatal(err)
	}
	lines := []rawLine{{bot: path, json: root}}
	var descend func(parent map[string]any, key string)
	descend = func(parent map[string]any, key string) {
		nodes, _ := parent[key].([]any)
		delete(parent, key)
		for _, node := range nodes {
			action := node.(map[string]any)
			lines = append(lines, rawLine{bot: path, number: len(lines), json: action})
			descend(action, "children")
			descend(action, "branches")
		}
	}
	descend(root, "nodes")
	return lines
}

// eachObject visits each object in decoded JSON, but for the criteria that are switched off.
func eachObject(value any, visit func(object map[string]any)) {
	switch v := value.(type) {
	case map[string]any:
		if v["enabled"] == false {
			return
		}
		visit(v)
		for _, inner := range v {
			eachObject(inner, visit)
		}
	case []any:
		for _, inner := range v {
			eachObject(inner, visit)
		}
	}
}

// texts returns the values of some keys in the objects that pass a test.
func (l rawLine) texts(keep func(map[string]any) bool, keys ...string) (texts []string) {
	eachObject(l.json, func(object map[string]any) {
		for _, key := range keys {
			if text, _ := object[key].(string); text != "" && (keep == nil || keep(object)) {
				if unescaped, err := url.PathUnescape(text); err == nil && strings.Contains(text, "://") {
					text = unescaped
				}
				texts = append(texts, text)
			}
		}
	})
	return texts
}

func matching(pattern string, texts []string) (found []string) {
	for _, text := range texts {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
	}
	return found
}

// Each kind is searched for everything that a walk of the raw JSON finds of that kind.
func TestSearchesAgreeWithAWalkOfTheCorpus(t *testing.T) {
	root := t.TempDir()
	var lines []rawLine
	for path, content := range bottest.CorpusBots(t) {
		bottest.WriteBot(t, root, path, content)
		lines = append(lines, rawLines(t, path, content)...)
	}
	// The corpus has no global value.
	withGlobal := bottest.JSON("String/assign sourceString=$@Region$ and $d{$@Unit$}$")
	bottest.WriteBot(t, root, bottest.Folder+"Globals", withGlobal)
	lines = append(lines, rawLines(t, bottest.Folder+"Globals", withGlobal)...)
	x := indexOf(t, new(Cache), root)

	literals := func(l rawLine) []string { return l.texts(nil, "string", "expression") }
	has := func(key string) func(map[string]any) bool {
		return func(object map[string]any) bool { return object[key] != nil }
	}
	for _, c := range []struct {
		kind Kind
		walk func(rawLine) []string
		// queries replace what the walk finds, and byBot compares without lines.
		queries []string
		byBot   bool
	}{
		{kind: Name, byBot: true, walk: func(l rawLine) []string { return []string{l.bot[strings.LastIndex(l.bot, "/")+1:]} }},
		{kind: Package, byBot: true, walk: func(l rawLine) (found []string) {
			listed, _ := l.json["packages"].([]any)
			for _, p := range listed {
				found = append(found, fmt.Sprint(p.(map[string]any)["name"], " ", p.(map[string]any)["version"]))
			}
			return found
		}},
		{kind: SubBot, walk: func(l rawLine) []string {
			if l.json["commandName"] != "runTask" && l.json["commandName"] != "BotStep" {
				return nil
			}
			var targets []string
			eachObject(l.json, func(object map[string]any) {
				if file, ok := object["taskbotFile"].(map[string]any); ok {
					targets = append(targets, rawLine{json: file}.texts(nil, "string")...)
				}
			})
			return matching(`([^/]+)$`, targets)
		}},
		{kind: Credential, byBot: true, walk: func(l rawLine) []string { return l.texts(has("lockerName"), "lockerName", "name") }},
		{kind: Global, walk: func(l rawLine) []string { return matching(`\$@(\w+)`, l.texts(nil, "expression")) }},
		{kind: Queue, walk: func(l rawLine) []string { return l.texts(nil, "workItemTemplateName") }},
		{kind: Action, walk: func(l rawLine) []string {
			if l.number == 0 {
				return nil
			}
			return []string{fmt.Sprint(l.json["packageName"], "/", l.json["commandName"])}
		}},
		{kind: URL, walk: func(l rawLine) []string { return matching(`((?:https?://|www\.)[\w.-]+)`, literals(l)) }},
		{kind: File, queries: []string{".xlsx", ".log", `c:\temp`, "RosettaTest/"}, walk: func(l rawLine) []string {
			if l.json["commandName"] == "Comment" {
				return nil
			}
			return matching(`^((?:file|repository)://.*|[A-Z]:\\.*|.*\.(?:xlsx|log))$`, literals(l))
		}},
		{kind: Text, queries: []string{"select count", "doesn't exist", "設定ファイル", "쇼핑", "$System:AATaskName", "error line"}, walk: func(l rawLine) []string {
			return slices.Concat(literals(l), l.texts(has("input"), "description"), l.texts(has("presetType"), "name"))
		}},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			place := func(bot string, line int) string {
				bot = strings.ToLower(bot) // on Windows, Common and COMMON are one folder
				if c.byBot {
					return bot
				}
				return fmt.Sprint(bot, ":", line)
			}
			said := map[string][]string{}
			queries := c.queries
			for _, l := range lines {
				for _, text := range c.walk(l) {
					said[place(l.bot, l.number)] = append(said[place(l.bot, l.number)], text)
					if c.queries == nil {
						queries = append(queries, text)
					}
				}
			}
			if len(queries) == 0 {
				t.Fatal("the walk found nothing to search for")
			}
			simple := strings.NewReplacer(`\`, "/")
			for _, query := range sortedSet(queries) {
				var want, got []string
				for at, texts := range said {
					if strings.Contains(simple.Replace(strings.ToLower(strings.Join(texts, "\n"))), simple.Replace(strings.ToLower(query))) {
						want = append(want, at)
					}
				}
				for _, hit := range x.Search(c.kind, query).Hits {
					got = append(got, place(hit.Bot.Path, hit.Line))
				}
				if diff := cmp.Diff(sortedSet(want), sortedSet(got)); diff != "" || len(want) == 0 {
					t.Errorf("%q (-walk +search):\n%s", query, diff)
				}
			}
		})
	}
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
