package diagnose

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/review"
)

type run = controlroom.Execution

var ranAt = time.Date(2026, 3, 4, 2, 0, 0, 0, time.UTC)

func failed(r run) run {
	r.FileID, r.FileName, r.Start.Time = "1", "Main", ranAt
	if r.Status == "" {
		r.Status = controlroom.RunFailed
	}
	return r
}

const (
	mainBot = `
		String/assign sourceString=C:\in\a.xlsx -> source
		ErrorHandler/try
			TaskBot/runTask calls=Load Sheet | path=$source$
		ErrorHandler/catch -> problem
			ErrorHandler/throw message=$problem$
		TaskBot/runTask calls=$chosen$
		LogToFile/logToFile filePath=file:///C:/logs/a.txt
		#Delay/delay
		var source`
	loadSheet = `
		Comment/Comment
		Excel_MS/OpenSpreadsheet filePath=file://$path$ | session=Book
		Excel_MS/SetCell session=Book
		TaskBot/runTask calls=Lib/Sheet
		var path input`
	sheet = "Delay/delay\nFile/deleteFiles"
)

func estate(t testing.TB) *bot.Set {
	return bottest.Set(t, "Main", mainBot, "Load Sheet", loadSheet, "Lib/Sheet", sheet)
}

// where writes a diagnosis as its chain of places and its action.
func where(d Diagnosis) (text string) {
	for _, step := range d.CallChain[:max(0, len(d.CallChain)-1)] {
		text += fmt.Sprintf("%s:%d > ", step.Bot, step.Line)
	}
	return strings.TrimSpace(fmt.Sprintf("%s%s:%d %s", text, d.Bot, d.Line, d.Action))
}

func TestPlace(t *testing.T) {
	at := func(line int) string { return fmt.Sprintf("There was a problem at line %d\nIt broke.\n", line) }
	const log, open, purge = "Main:7 LogToFile/logToFile", "Main:3 > Load Sheet:2 Excel_MS/OpenSpreadsheet", "Main:3 > Load Sheet:4 > Sheet:2 File/deleteFiles"
	for name, c := range map[string]struct {
		run run
		// doubt is a part of the reason for low confidence, or empty for high.
		want, doubt string
	}{
		"message":               {run{Message: at(7)}, log, ""},
		"error parts":           {run{Error: controlroom.RunError{Message: "There was a problem at line {0}", MessageValues: []controlroom.ID{"7"}}}, log, ""},
		"stale progress":        {run{Message: at(7), CurrentLine: 1, Command: "assign", TotalLines: 8}, log, ""},
		"German":                {run{Message: "Der Dateipfad wurde nicht gefunden.", CurrentLine: 7, Command: "logToFile"}, log, ""},
		"a line of a data file": {run{Message: "Bad value in line 2 of report (line 3)", CurrentLine: 7, TotalLines: 8}, log, ""},
		"a parser's line":       {run{Message: "XML parse error at line 1, column 5", CurrentLine: 7, Command: "logToFile"}, log, ""},
		"another opening":       {run{Message: "An error occurred at line 7: it broke", CurrentLine: 1}, log, ""},
		"a query's own opening": {run{Message: "ERROR at line 1:\nORA-00942", CurrentLine: 7, Command: "logToFile"}, log, ""},
		"a query's line":        {run{Message: at(3) + "ERROR at line 2: ORA-00942", CurrentLine: 3}, "Main:3 TaskBot/runTask", ""},
		"translated headline":   {run{Message: "Problem in Zeile 1\nKaputt", CurrentLine: 7, Command: "logToFile"}, log, "may mean line 1"},
		"progress alone":        {run{CurrentLine: 7}, log, "nothing confirms it"},
		"connection lost":       {run{Status: controlroom.Unknown, CurrentLine: 7, Command: "logToFile"}, log, "connection was lost"},
		"no line":               {run{Message: "It broke."}, "Main:0", "no line"},
		"out of range":          {run{Message: at(9)}, "Main:9", "out of range"},
		"other command":         {run{Message: at(7), CurrentLine: 7, Command: "throw"}, "Main:7", "nearest such command is on line 5"},
		"other length":          {run{Message: at(7), TotalLines: 9}, log, "totalLines is 9"},
		"disabled":              {run{Message: at(8)}, "Main:8 Delay/delay", "disabled"},
		"never started":         {run{Status: controlroom.DeployFailed, Message: "Auto-login failed", CurrentLine: 1}, "Main:0", ""},
		"not compiled":          {run{Status: controlroom.DeployFailed, Message: "Line 7: no action", Error: controlroom.RunError{Code: "deployment.compilation.failed"}}, log, ""},

		"parent first":             {run{Message: at(3) + "Location: Main (line 3) > Load Sheet (line 2)"}, open, ""},
		"child first":              {run{Message: at(2) + "Location: Load Sheet (line 2), Main (line 3)", Command: "runTask", TotalLines: 8}, open, ""},
		"child alone":              {run{Message: at(2) + "Failed in Load Sheet (line 2)"}, open, ""},
		"three deep":               {run{Message: "Location: Load Sheet (line 4)\nLocation: Sheet (line 2)\nLocation: Main (line 3)"}, purge, ""},
		"two headlines":            {run{Message: at(3) + at(2)}, open, ""},
		"child's headline":         {run{Message: at(2), CurrentBotName: "Load Sheet", CurrentLine: 2, TotalLines: 4}, open, ""},
		"parent's headline":        {run{Message: at(3), CurrentBotName: "Load Sheet", CurrentLine: 2, Command: "OpenSpreadsheet"}, open, ""},
		"parent's mark":            {run{Message: at(3) + "Location: Main (line 3)", CurrentBotName: "Sheet", CurrentLine: 2, Command: "deleteFiles"}, purge, ""},
		"progress in the child":    {run{Message: "壊れた", CurrentBotName: "Sheet", CurrentLine: 2, Command: "deleteFiles"}, purge, ""},
		"same line in both":        {run{Message: at(3), CurrentBotName: "Load Sheet", CurrentLine: 3, Command: "SetCell"}, "Main:3 > Load Sheet:3 Excel_MS/SetCell", ""},
		"either bot's line":        {run{Message: at(2), CurrentBotName: "Load Sheet", CurrentLine: 1}, open, "which bot"},
		"the call alone":           {run{Message: at(3), CurrentBotName: "Main", CurrentLine: 3}, "Main:3 TaskBot/runTask", ""},
		"chosen at run time":       {run{Message: "Location: Main (line 6) > Sheet (line 2)"}, "Main:6 > Sheet:2 File/deleteFiles", ""},
		"unknown child":            {run{Message: "Location: Main (line 6) > Old Sheet Loader (line 2)"}, "Main:6 > Old Sheet Loader:2", "cannot be read"},
		"name with a known end":    {run{Message: "Location: Main (line 6) > Old Sheet (line 2)"}, "Main:6 > Old Sheet:2", "cannot be read"},
		"child's line at the call": {run{Message: at(2), CurrentLine: 3, Command: "runTask", TotalLines: 8}, open, "which bot"},
		"beyond the child":         {run{Message: at(7), CurrentLine: 3, Command: "runTask", TotalLines: 8}, log, ""},
		"call has moved":           {run{Message: "Location: Main (line 1) > Load Sheet (line 2)"}, "Main:1 > Load Sheet:2 Excel_MS/OpenSpreadsheet", "not a call"},
	} {
		d := Diagnose(failed(c.run), estate(t))
		if where(d) != c.want || !strings.Contains(d.ConfidenceReason, c.doubt) || (d.Confidence == "high") != (c.doubt == "") {
			t.Errorf("%s: got %s (%s: %s), want %s (%s)", name, where(d), d.Confidence, d.ConfidenceReason, c.want, c.doubt)
		}
	}
}

func TestRenamedBotWithoutCalls(t *testing.T) {
	r := failed(run{Message: "Location: Old Name (line 2)", CurrentLine: 2, Command: "deleteFiles"})
	if got := where(Diagnose(r, bottest.Set(t, "Main", sheet))); got != "Main:2 File/deleteFiles" {
		t.Error(got)
	}
}

func TestWholeDiagnosis(t *testing.T) {
	d := Diagnose(failed(run{Message: "There was a problem at line 3\n This may be due to the following reason:\n\n    The file 'C:\\in\\a.xlsx' was not found.\n\n" +
		" To continue, edit the bot and fix the error. Then, try again.\nLocation: Main (line 3) > Load Sheet (line 2)\nCode: ba.bot.execution.error"}), estate(t))
	got := []any{d.Verdict, d.Kind, d.Protected, d.Context, d.CallChain[0], d.Missing, d.Variables, d.Prescription != ""}
	want := []any{
		`Load Sheet failed at line 2 (Excel_MS/OpenSpreadsheet): The file 'C:\in\a.xlsx' was not found.`, FileMissing, false,
		[]string{"1 Comment/Comment", "> 2 Excel_MS/OpenSpreadsheet filePath=$path$ session=Book", "3 Excel_MS/SetCell session=Book", "4 TaskBot/runTask taskbot=Sheet()"},
		Step{"Main", 3, "catch at line 4"},
		[]string{"no existence check on $path$"},
		[]string{"path: an input of the bot, passed by the caller's line 3 from source, there last set at line 1 (String/assign)"}, true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHiddenTry(t *testing.T) {
	bots := bottest.Set(t, "Main", `
		ErrorHandler/try
			Database/connect session=db
		ErrorHandler/catch
			Boolean/assign -> broken
		ErrorHandler/finally
			Database/disconnect session=db
		If/if when=Boolean.booleanVariable | variable=$broken$
			ErrorHandler/throw
		ErrorHandler/throw`)
	for line, hides := range map[int]bool{2: false, 4: true, 6: true, 8: true, 9: false} {
		got := Diagnose(failed(run{CurrentLine: controlroom.Count(line)}), bots).Hides
		if (got != nil) != hides || hides && (got.TryLine != 1 || got.Suspects[0] != "2 Database/connect") {
			t.Errorf("line %d hides %+v", line, got)
		}
	}
}

func TestChangedBot(t *testing.T) {
	bots, r := estate(t), failed(run{Message: "There was a problem at line 7"})
	bots.Files[0].Modified = ranAt.Add(time.Hour)
	if d := Diagnose(r, bots); d.Confidence != "low" || !strings.Contains(d.ConfidenceReason, "changed after the run") {
		t.Errorf("a newer bot: %+v", d)
	}

	bots = bottest.Set(t, "Main", "@a File/deleteFiles filePath=file:///C:/new.txt\npackage File 2")
	d := Diagnose(failed(run{Message: "There was a problem at line 1"}), bots)
	d.CompareWithGood(bottest.Parse(t, "@a File/deleteFiles filePath=file:///C:/old.txt\npackage File 1"), ranAt)
	d.CompareWithCurrent(bottest.Parse(t, "Delay/delay\n@a File/deleteFiles"))
	for _, want := range []string{"This line was changed since the last good run", "C:/old.txt", "File went from 1 to 2", "now line 2"} {
		if got := fmt.Sprint(d.Changed, d.Notes); !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestReasonHoldsNoSecret(t *testing.T) {
	bots := bottest.Set(t, "Main", "Email/emailConnect securedPassword=Tr0ub4dor")
	d := Diagnose(failed(run{Message: "Login with Tr0ub4dor was refused; Pwd=other1", CurrentLine: 1}), bots)
	if want := "Login with … was refused; Pwd=…"; d.Reason != want {
		t.Errorf("got %q", d.Reason)
	}
}

func corpusBot(t testing.TB, name string) *bot.Set {
	b, err := bot.Parse(bottest.Corpus(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return &bot.Set{Files: []*bot.File{{Name: "Main", Bot: b}}}
}

func TestRecordedFailures(t *testing.T) {
	for file, c := range map[string]struct {
		run       run
		want      string
		protected bool
	}{
		"run_fails_line12.json":      {run{Message: "There was a problem at line 12\nLocation: Main (line 12)", TotalLines: 14}, "Main:12 LogToFile/logToFile", false},
		"run_throws_line10.json":     {run{Message: "There was a problem at line 10", TotalLines: 18}, "Main:10 ErrorHandler/throw", true},
		"run_excel_header_cell.json": {run{CurrentLine: 4, Command: "SetCell"}, "Main:4 Excel_MS/SetCell", false},
	} {
		if d := Diagnose(failed(c.run), corpusBot(t, file)); where(d) != c.want || d.Protected != c.protected || d.Confidence != "high" {
			t.Errorf("%s: %+v", file, d)
		}
	}
}

func TestEveryCorpusLineFitsTwoKilobytes(t *testing.T) {
	const reason = `Unable to log the text to the file because the file path is not found. Verify the file path 'C:\Finance\Logs\invoices.txt' and try again.`
	largest, count := 0, 0
	for _, row := range bottest.Expected(t) {
		bots := corpusBot(t, row[0])
		for _, a := range bots.Files[0].Bot.Lines {
			d := Diagnose(failed(run{Message: fmt.Sprintf("There was a problem at line %d\n%s", a.Line, reason)}), bots)
			encoded, _ := json.Marshal(d)
			if largest, count = max(largest, len(encoded)), count+1; len(encoded) > 2000 || d.Action != a.Name() {
				t.Errorf("%s: %d bytes: %s", row[0], len(encoded), encoded)
			}
		}
	}
	t.Logf("the largest of %d diagnoses has %d bytes", count, largest)
}

// checkHonest fails when a diagnosis names an action that is not at its line.
func checkHonest(t *testing.T, r run, bots *bot.Set) {
	d := Diagnose(failed(r), bots)
	if d.Action != "" && d.File.Bot.At(d.Line).Name() != d.Action || d.Action == "" && d.Confidence != "low" {
		t.Fatalf("%+v gave %+v", r, d)
	}
}

func TestRandomMessages(t *testing.T) {
	random, bots := rand.New(rand.NewPCG(3, 4)), estate(t)
	bots.Files[2].Bot = bottest.Parse(t, "TaskBot/runTask calls=Main\nTaskBot/runTask calls=Lib/Sheet")
	names := []string{"Main", "Load Sheet", "Sheet", "Other", ""}
	for range 3000 {
		r := run{CurrentBotName: names[random.IntN(5)], CurrentLine: controlroom.Count(random.IntN(9))}
		for range random.IntN(5) {
			r.Message += []string{"problem at line %[2]d\n", "Location: %s (line %d) ", "%s (line %d)\n"}[random.IntN(3)]
			r.Message = strings.Split(fmt.Sprintf(r.Message, names[random.IntN(5)], random.IntN(9)), "%!")[0]
		}
		checkHonest(t, r, bots)
	}
}

func FuzzDiagnose(f *testing.F) {
	f.Add(bottest.JSON(mainBot), "There was a problem at line 3\nLocation: Main (line 3) > Load Sheet (line 2)", "Sheet", 2)
	f.Add(bottest.JSON(loadSheet), "", "", 3)
	f.Fuzz(func(t *testing.T, content []byte, text, current string, line int) {
		bots := estate(t)
		if b, err := bot.Parse(content); err == nil {
			bots.Files[0].Bot = b
			if changes := bot.Diff(b, b); len(changes.Actions) > 0 {
				t.Fatalf("a bot differs from itself: %+v", changes)
			}
		}
		review.Review(bots)
		checkHonest(t, run{Message: strings.ReplaceAll(text, "compilation", ""), CurrentBotName: current, CurrentLine: controlroom.Count(line)}, bots)
	})
}
