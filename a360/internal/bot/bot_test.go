package bot_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
)

const nested = `
	ErrorHandler/try
		If/if when=File.fileExists | sourceFilePath=file:///C:/in/a%20b.xlsx
			Excel_MS/OpenSpreadsheet filePath=file://$dir$/a.xlsx | session=Book
		If/else
			#Step/step title=Old way
				Delay/delay
	ErrorHandler/catch -> problem
		TaskBot/runTask calls=Lib/Write log | text=$problem$
	ErrorHandler/finally
		Comment/Comment comment=admin / hunter2
	ErrorHandler/try
		Delay/delay
	#ErrorHandler/catch`

func listing(b *bot.Bot) (lines []string) {
	for _, a := range b.Lines {
		lines = append(lines, a.Listing())
	}
	return lines
}

func TestListingNumbersAsTheEditorDoes(t *testing.T) {
	want := []string{
		"1 ErrorHandler/try",
		"2  If/if fileExists(sourceFilePath=C:/in/a b.xlsx)",
		"3   Excel_MS/OpenSpreadsheet filePath=$dir$/a.xlsx session=Book",
		"4  If/else",
		"5   Step/step title=Old way (disabled)",
		"6    Delay/delay (disabled)",
		"7 ErrorHandler/catch -> problem",
		"8  TaskBot/runTask taskbot=Write log(text=$problem$)",
		"9 ErrorHandler/finally",
		"10  Comment/Comment",
		"11 ErrorHandler/try",
		"12  Delay/delay",
		"13 ErrorHandler/catch (disabled)",
	}
	if diff := cmp.Diff(want, listing(bottest.Parse(t, nested))); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAnEnabledCatchProtects(t *testing.T) {
	var protected []int
	for _, a := range bottest.Parse(t, nested).Lines {
		if a.Catch() != nil {
			protected = append(protected, a.Line)
		}
	}
	if diff := cmp.Diff([]int{2, 3, 4, 5, 6}, protected); diff != "" {
		t.Error(diff)
	}
}

func TestCorpus(t *testing.T) {
	for _, want := range bottest.Expected(t) {
		b, err := bot.Parse(bottest.Corpus(t, want[0]))
		if err != nil {
			t.Fatalf("%s: %v", want[0], err)
		}
		var tries, calls, disabled int
		for _, a := range b.Lines {
			if a.Is("ErrorHandler", "try") {
				tries++
			}
			if _, isCall := a.Call(); isCall && !b.IsProcess() {
				calls++
			}
			if a.Disabled {
				disabled++
			}
			if line := a.Listing(); len([]rune(line)) > 330 || strings.Contains(line, "NotARealPassword") {
				t.Errorf("%s shows too much: %s", want[0], line)
			}
		}
		if diff := cmp.Diff(want, strings.Fields(fmt.Sprintln(want[0], len(b.Lines), tries, calls, disabled))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSummaryShowsNoSecret(t *testing.T) {
	for _, action := range []string{
		"Database/connect connectionURL=Server=db;User=sa;Pwd=Tr0ub4dor",
		"Email/emailConnect securedPassword=Tr0ub4dor",
		"Keystrokes/Keystrokes stringToType=Tr0ub4dor[ENTER]",
		"Recorder/capture textboxAction=SETTEXT | value=Tr0ub4dor",
		"String/assign sourceString=Tr0ub4dor -> greeting",
		"Python/open script=login('Tr0ub4dor')",
		"Rest/restGet uri=https://bob:Tr0ub4dor@example.com/a?key=Tr0ub4dor",
		"TaskBot/runTask calls=Login | word=Tr0ub4dor",
		"MessageBox/messageBox content=The password is Tr0ub4dor",
		"If/if when=String.stringVariable | variable=$password$ | operator=EQ | value=Tr0ub4dor",
		`String/assign sourceString=$text.String:replace("Tr0ub4dor")$`,
		"Comment/Comment comment=Tr0ub4dor",
	} {
		if line := bottest.Parse(t, action).Lines[0].Listing(); strings.Contains(line, "Tr0ub") {
			t.Errorf("secret in %s", line)
		}
	}
}

func TestParseReadsFilesAsEditorsSaveThem(t *testing.T) {
	clean := bottest.JSON(nested)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)
	for name, content := range map[string][]byte{
		"BOM":    append([]byte("\uFEFF"), clean...),
		"UTF-16": wide,
		"CRLF":   append(bytes.ReplaceAll(clean, []byte(`{"`), []byte("{\r\n\"")), "\r\n"...),
		"padded": bytes.ReplaceAll(clean, []byte(`"type":"FILE"`), []byte(`"type":"FILE","boolean":"","number":"","list":"","variableName":""`)),
		"quoted": bytes.ReplaceAll(clean, []byte(`"disabled":true`), []byte(`"disabled":"true"`)),
	} {
		b, err := bot.Parse(content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(listing(bottest.Parse(t, nested)), listing(b)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	deep := func(levels int) string {
		return `{"nodes":[` + strings.Repeat(`{"packageName":"Step","children":[`, levels) + strings.Repeat("]}", levels+1)
	}
	for _, c := range []struct{ content, want string }{
		{"", "empty"},
		{"<html>", "not valid JSON"},
		{`{"nodes":[{"uid":"a"`, "truncated"},
		{`{"files":[]}`, "not a bot"},
		{`[1]`, "not a bot"},
		{`{"nodes":[null]}`, "line 1 is not an action"},
		{deep(300), "too deep"},
		{deep(50_000), "too deep"},
		{strings.Repeat(" ", bot.MaxBytes+1), "too large"},
	} {
		if _, err := bot.Parse([]byte(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %q", c.content, err, c.want)
		}
	}
}

// An outline is written in the editor's order, so its own line numbers are the answer.
func TestRandomBotsAreNumberedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var lines []string
		var write func(depth int)
		add := func(depth int, name string) {
			lines = append(lines, fmt.Sprintf("%s@%d %s", strings.Repeat("\t", depth), len(lines)+1, name))
		}
		write = func(depth int) {
			for range random.IntN(max(1, 5-depth)) + 1 - min(depth, 1) {
				shape := [][]string{{"Delay/delay"}, {"#Step/step"}, {"If/if", "If/elseIf", "If/else"}, {"ErrorHandler/try", "ErrorHandler/catch", "ErrorHandler/finally"}}[random.IntN(4)]
				for _, name := range shape[:1+random.IntN(len(shape))] {
					add(depth, name)
					write(depth + 1)
				}
			}
		}
		write(0)
		for i, a := range bottest.Parse(t, strings.Join(lines, "\n")).Lines {
			if a.UID != fmt.Sprint("@", a.Line) || a.Depth != strings.Count(lines[i], "\t") {
				t.Fatalf("%q is line %d at depth %d", lines[i], a.Line, a.Depth)
			}
		}
	}
}

func TestRefs(t *testing.T) {
	for expression, want := range map[string]string{
		`$a$ and $list[0]$`:           ":a :list",
		`$d{$k$}$ costs $$5`:          ":d :k",
		`$d{"a b}"}$`:                 ":d",
		`$n.Number:toString$`:         ":n Number:toString",
		`$System:AATaskName$$my-名前$`:  "System:AATaskName :my-名前",
		`$v.String:replace("$w$")$`:   ":v String:replace :w",
		`a lone $ sign, and $unended`: "",
	} {
		var got []string
		for _, ref := range bot.AppendRefs(nil, expression) {
			got = append(got, ref.Package+":"+ref.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`$d{$k$}$ and $v.Pkg:fn("a\"b")$ $$`)
	f.Fuzz(func(t *testing.T, expression string) {
		var joined strings.Builder
		bot.Split(expression, func(part string, _ bool) { joined.WriteString(part) })
		if strings.ReplaceAll(joined.String(), "$", "") != strings.ReplaceAll(expression, "$", "") {
			t.Errorf("%q came back as %q", expression, joined.String())
		}
	})
}

func TestDiffIgnoresMovedLines(t *testing.T) {
	before := bottest.Parse(t, `
		@a File/deleteFiles filePath=file:///C:/a.txt
		@b Delay/delay
		@c Email/emailConnect securedPassword=first-secret
		@d Step/step
		@e Screen/captureDesktop
		var kept
		var gone
		package File 1.0`)
	after := bottest.Parse(t, `
		@e Screen/captureDesktop
		@new Number/increment
		@a File/deleteFiles filePath=file:///C:/b.txt
		@b #Delay/delay
		@c Email/emailConnect securedPassword=second-secret
		var kept = other
		package File 2.0`)
	want := bot.Difference{
		Actions: []bot.Change{
			{Change: "added", Line: 2, Name: "Number/increment"},
			{Change: "changed", Line: 3, OldLine: 1, Name: "File/deleteFiles", Before: "filePath=C:/a.txt", After: "filePath=C:/b.txt", Detail: "differs in filePath"},
			{Change: "disabled", Line: 4, OldLine: 2, Name: "Delay/delay"},
			{Change: "changed", Line: 5, OldLine: 3, Name: "Email/emailConnect", Before: "securedPassword=…", After: "securedPassword=…", Detail: "differs in securedPassword"},
			{Change: "removed", OldLine: 4, Name: "Step/step"},
		},
		Variables: []bot.Change{
			{Change: "changed", Name: "kept", Detail: "differs in its default value, subtype or description"},
			{Change: "removed", Name: "gone", Before: "STRING"},
		},
		Packages: []bot.Change{{Change: "changed", Name: "File", Before: "1.0", After: "2.0"}},
	}
	if diff := cmp.Diff(want, bot.Diff(before, after)); diff != "" {
		t.Error(diff)
	}
}

func TestDiffSeesEveryKindOfValue(t *testing.T) {
	with := func(keys string) *bot.Bot {
		value := `{"type":"ANY",` + keys + `}`
		b, err := bot.Parse([]byte(`{"nodes":[{"uid":"a","packageName":"P","commandName":"c","attributes":[{"name":"x","value":` + value + `}]}],
			"variables":[{"name":"v","defaultValue":` + value + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	for _, c := range []struct {
		before, after string
		changes       int
	}{
		{`"region":{"x":{"number":"1"}}`, `"region":{"x":{"number":"2"}}`, 1},
		{`"table":{"rows":[{"values":[{"string":"a"}]}]}`, `"table":{"rows":[{"values":[{"string":"b"}]}]}`, 1},
		{`"formElementId":"Button1"`, `"formElementId":"Button2"`, 1},
		{`"formElementId":"a","exceptionName":"b"`, `"exceptionName":"b","record":{"values":[]},"formElementId":"a","x":""`, 0},
	} {
		if d := bot.Diff(with(c.before), with(c.after)); len(d.Actions) != c.changes || len(d.Variables) != c.changes {
			t.Errorf("%s to %s: %+v", c.before, c.after, d)
		}
	}
}
