package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

const risky = `
	ErrorHandler/try
		Recorder/capture
		TaskBot/runTask calls=Child
		String/toNumber sourceString=$text$
	ErrorHandler/catch -> s, n
`

func TestSeesThroughARethrow(t *testing.T) {
	const (
		child  = "ErrorHandler/try\n\tFile/deleteFiles\nErrorHandler/catch -> s, n\n\tErrorHandler/throw message=Child [$n.Number:toString$] $s$"
		raise  = "ErrorHandler/throw message=$task$ - Error Line: $at$ - $what$\nvar at input\nvar what input"
		number = "Main:4 String/toNumber"
	)
	for name, c := range map[string]struct {
		handler, text string
		throw         int
		want, doubt   string
		kind          Kind
	}{
		"plain":      {handler: "\t\tErrorHandler/throw message=Line $n.Number:toString$: $s$", text: "Line 2: No window", throw: 6, want: "Main:2 Recorder/capture", kind: UIObject},
		"line last":  {handler: "\t\tErrorHandler/throw message=$s$（$n.Number:toString$行目）", text: "値 12 が不正（4行目）", throw: 6, want: number, kind: BadValue},
		"no wording": {handler: "\t\tErrorHandler/throw message=$n.Number:toString$ $s$", text: "4 Bad text 2", throw: 6, want: number, kind: BadValue},
		"our words":  {handler: "\t\tErrorHandler/throw message=There was a problem at line $n.Number:toString$: $s$", text: "There was a problem at line 4: Bad", throw: 6, want: number, kind: BadValue},
		"as a mark":  {handler: "\t\tErrorHandler/throw message=$System:AATaskName$ (line $n.Number:toString$): $s$", text: "Main (line 4): Bad", throw: 6, want: number, kind: BadValue},
		"through variables": {
			handler: "\t\tNumber/toString input=$n$ -> at\n\t\tString/assign sourceString=$System:Date$ #$at$ ($s$) -> all\n\tErrorHandler/throw message=Failed: $all$",
			text:    "Failed: 2026-03-02 #4.00 (Bad)", throw: 8, want: number, kind: BadValue,
		},
		"through a dictionary": {
			handler: "\t\tDictionary/put sourceMap=$d$ | key=At | stringVal=$n.Number:toString$\n\t\tDictionary/put sourceMap=$d$ | key=Why | stringVal=$s$\n\t\tErrorHandler/throw message=$d{At}$/$d{Why}$",
			text:    "4/Bad", throw: 8, want: number, kind: BadValue,
		},
		"twice": {
			handler: "\t\tErrorHandler/throw message=Line $n.Number:toString$: $s$", text: "Line 3: Child [2] Access is denied",
			throw: 6, want: "Main:3 > Child:2 File/deleteFiles", kind: AccessDenied,
		},
		"outside the try": {handler: "\t\tErrorHandler/throw message=Line $n.Number:toString$", text: "Line 44", throw: 6, want: "Main:6 ErrorHandler/throw", doubt: "line 44", kind: Unknown},
		"message alone":   {handler: "\t\tErrorHandler/throw message=$s$", text: "Row 4: the window was not found", throw: 6, want: "Main:6 ErrorHandler/throw", doubt: "passes on", kind: UIObject},
	} {
		bots := bottest.Set(t, "Main", risky+c.handler, "Child", child)
		text := fmt.Sprintf("There was a problem at line %d\n%s\nLocation: Main (line %[1]d)", c.throw, c.text)
		d := Diagnose(failed(run{Message: text, CurrentLine: controlroom.Count(c.throw), Command: "throw"}), bots)
		if where(d) != c.want || d.Kind != c.kind || !strings.Contains(d.ConfidenceReason, c.doubt) || (d.Confidence == "high") != (c.doubt == "") {
			t.Errorf("%s: got %s, %s (%s: %s)", name, where(d), d.Kind, d.Confidence, d.ConfidenceReason)
		}
	}

	bots := bottest.Set(t, "Main", risky+"\t\tTaskBot/runTask calls=Raise | at=$n.Number:toString$ | what=$s$", "Raise", raise)
	d := Diagnose(failed(run{Message: "Job 7 - Error Line: 4 - Bad\nLocation: Main (line 6) > Raise (line 1)"}), bots)
	if where(d) != number || d.Reason != "Bad" || d.Rethrown != "by the throw at line 1 of Raise" {
		t.Errorf("a sub-bot that throws for its caller: %+v", d)
	}
}

func TestFixedSentenceNamesTheLog(t *testing.T) {
	bots := bottest.Set(t, "Main", risky+"\t\tLogToFile/logToFile filePath=file://$logs$\\errors.txt\n\t\tErrorHandler/throw message=It went wrong\n\tvar logs = D:\\RPA")
	d := Diagnose(failed(run{Message: "There was a problem at line 7\nIt went wrong"}), bots)
	if !strings.Contains(d.Fix, `D:\RPA\errors.txt (line 6)`) || d.Prescription != "" {
		t.Errorf("got %+v", d)
	}
}

func TestTriageGroupsByTheCaughtLine(t *testing.T) {
	bots := bottest.Set(t, "Main", risky+"\t\tErrorHandler/throw message=Line $n.Number:toString$: $s$")
	tally := Tally{BotsOf: func(run) *bot.Set { return bots }}
	for i, line := range []int{2, 4, 2} {
		tally.Add(failed(run{Message: fmt.Sprintf("There was a problem at line 6\nLine %d: Item %d failed", line, 100+i)}))
	}
	groups, err := tally.Groups(func(int, int) error { return nil })
	if err != nil || len(groups) != 2 || groups[0].Count != 2 || groups[0].Diagnosis.Line != 2 || groups[1].Diagnosis.Line != 4 {
		t.Errorf("got %v, %v", groups, err)
	}
}

func TestPastedMessage(t *testing.T) {
	set := bottest.Set(t,
		"Orders", risky+"\t\tLogToFile/logToFile logContent=ERROR;$n.Number:toString$;$s$\n\t\tErrorHandler/throw message=The orders were not entered",
		"Rates", "Comment/Comment\nLogToFile/logToFile filePath=file:///C:/rates.txt",
		"Sales", "Comment/Comment\nLogToFile/logToFile filePath=file:///C:/sales.txt",
		"Short", "Delay/delay")
	for text, want := range map[string]string{
		"(04-03-2026 02:00) ERROR;4;Bad text":                                   "Orders:4 String/toNumber",
		"The orders were not entered":                                           "Orders:7 ErrorHandler/throw",
		"There was a problem at line 2\nThe file 'C:\\sales.txt' was not found": "Sales:2 LogToFile/logToFile",
		"Oops\nLocation: Rates (line 2)":                                        "Rates:2 LogToFile/logToFile",
		"Fehler in Zeile 2: Das Fenster wurde nicht gefunden":                   "Orders:2 Recorder/capture",
	} {
		candidates := Candidates(text, set)
		if len(candidates) == 0 || len(candidates) > 1 && candidates[0].Score == candidates[1].Score {
			t.Errorf("%q: no best among %+v", text, candidates)
		} else if got := where(Message(text, candidates[0].File, set)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

// This real bot turns the line into text in one action, and throws it in another.
func TestRealRethrow(t *testing.T) {
	bots := corpusBot(t, "lib_logtofile_elseif.json")
	lines := bots.Files[0].Bot.Lines
	log := lines[slices.IndexFunc(lines, func(a *bot.Action) bool { return a.Is("LogToFile") })]
	text := fmt.Sprintf("There was a problem at line 38\nBots/v2/Log - Error Line: %d - Acesso negado", log.Line)
	d := Diagnose(failed(run{Message: text, CurrentLine: 38, Command: "throw"}), bots)
	if d.Line != log.Line || d.Kind != AccessDenied || d.Confidence != "high" {
		t.Errorf("got %+v", d)
	}
}
