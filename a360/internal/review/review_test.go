package review_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/bot"
	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/review"
)

// Each outline holds the fault beside the nearest thing that is not one.
func TestRules(t *testing.T) {
	const child = "File/deleteFiles\nvar path input\nvar private"
	cases := map[string]struct {
		outline string
		lines   []int
	}{
		"plain-text-secret": {`
			Email/emailConnect securedPassword=Tr0ub4dor
			#Database/connect connectionURL=Server=db;Pwd=Tr0ub4dor
			Database/connect connectionURL=Server=db;Pwd=$secret$
			MessageBox/messageBox content=Password: incorrect
			String/assign sourceString=Tr0ub4dor -> apiKey
			String/assign sourceString=C:\keys -> passwordFile
			String/assign sourceString=MyPassword1 -> text
			Database/connect connectionURL=jdbc:oracle:thin:scott/Tr0ub4dor@db
			Rest/restGet uri=https://bob:Tr0ub4dor@host/a
			Rest/restGet uri=https://bob:$secret$@host:8080/a@b
			Rest/restGet header=Bearer Tr0ub4dor
			Comment/Comment comment=Uses bearer authentication
			Python/openScript script=connect(password = "hunter")
			Keystrokes/Keystrokes stringToType=Tr0ub4dor![ENTER]
			Keystrokes/Keystrokes stringToType=Bob1@example.com[TAB]
			Recorder/capture uiObject=password | passwordtextAction=SETTEXT | valueCV=$secret$
			Recorder/capture uiObject=password | value=[CTRL DOWN]a[CTRL UP][ENTER]
			Recorder/capture uiObject=password | passwordtextAction=SETTEXT | valueCV=Tr0ub4dor`, []int{1, 2, 5, 7, 8, 9, 11, 13, 14, 18}},
		"number-in-text": {`
			String/assign sourceString=Count is $N$
			String/assign sourceString=Count is $n.Number:toString$ of $list[$n$]$, $$n$$
			Comment/Comment comment=Counts $n$
			File/deleteFiles filePath=file:///C:/$n$.txt
			var n NUMBER`, []int{1, 4}},
		"session-version": {`
			Excel_MS/OpenSpreadsheet session=Shared
			TaskBot/runTask calls=Borrower
			TaskBot/runTask calls=Taker | book=$book$
			TaskBot/runTask calls=Loner
			package Excel_MS 6.1`, []int{2, 3}},
		"undefined-variable": {"String/assign sourceString=$KNOWN$ $System:Date$ $@global$\nString/assign sourceString=$typo$\n#String/assign -> off\nvar known", []int{2}},
		"unused-variable":    {"String/assign sourceString=$used$\nvar used\nvar spare\nvar given input", []int{0}},
		"unlisted-package":   {"String/assign\nString/assign sourceString=$n.Number:toString$\npackage String 1", []int{2}},
		"closed-session":     {"Database/connect session=db\nDatabase/sqlQuery session=DB\nDatabase/disconnect session=db\nDatabase/sqlQuery session=db", []int{4}},
		"unopened-session":   {"Excel_MS/OpenSpreadsheet session=a\nExcel_MS/SetCell session=a\nExcel_MS/SetCell session=b", []int{3}},
		"unclosed-session":   {"Database/connect session=a\nDatabase/connect session=b\nDatabase/disconnect session=a", []int{2}},
		"endless-loop": {`
			Loop/loop.commands.start loopType=WHILE | when=Boolean.booleanVariable | variable=$busy$
				Delay/delay
			Loop/loop.commands.start loopType=WHILE | when=Boolean.booleanVariable | variable=$busy$
				Boolean/assign -> busy
			Loop/loop.commands.start loopType=WHILE | when=Boolean.booleanVariable | variable=$other$
				Loop/loop.commands.break
			Loop/loop.commands.start loopType=WHILE | when=File.fileNotExists | sourceFilePath=file://$path$
				Delay/delay`, []int{1}},
		"sub-bot-input": {"TaskBot/runTask calls=Child | PATH=a\nTaskBot/runTask calls=Child | private=a\nTaskBot/runTask calls=Child | path=true\nTaskBot/runTask calls=Absent | x=a", []int{2, 3}},
		"swallowed-error": {`
			ErrorHandler/try
			ErrorHandler/catch -> unread
				Comment/Comment
			ErrorHandler/try
			ErrorHandler/catch -> problem
			LogToFile/logToFile logContent=$problem$`, []int{2}},
		"try-without-catch": {`
			ErrorHandler/try
			ErrorHandler/finally
			ErrorHandler/try
			#ErrorHandler/catch
			ErrorHandler/try
				ErrorHandler/try
				ErrorHandler/catch
			ErrorHandler/finally`, []int{1, 3}},
		"continue-on-error":  {"TaskBot/runTask continueOnError=true | calls=Child\nTaskBot/runTask continueOnError=false | calls=Child\nTaskBot/runTask continueOnError=true | repeatOption=DO_NOT_REPEAT | calls=Child", []int{1}},
		"unprotected-action": {"Recorder/capture\nString/assign\nErrorHandler/try\n\tTaskBot/runTask calls=Child\nErrorHandler/catch\n\tFile/deleteFiles", []int{1}},
		"message-box":        {"MessageBox/messageBox\nMessageBox/messageBox closeMsgBox=true\n#MessageBox/messageBox", []int{1}},
		"unchecked-path": {`
			File/copyFiles sourceFilePath=file:///C:/a.txt
			File/copyFiles sourceFilePath=file:///C:/*.txt
			If/if when=File.fileExists | sourceFilePath=file:///c:/A.txt
				File/copyFiles sourceFilePath=file:///C:/a.txt`, []int{1}},
		"fixed-delay":    {"Delay/delay\nLoop/loop.commands.start loopType=WHILE | when=Window.windowNotExists\n\tDelay/delay", []int{1}},
		"unread-sub-bot": {"TaskBot/runTask calls=Child\nTaskBot/runTask calls=Hidden\nTaskBot/runTask calls=Absent", []int{2}},
		"unreadable":     {"Delay/delay", []int{0}},
	}
	for _, rule := range review.Rules() {
		c, tested := cases[rule.ID]
		if !tested {
			t.Fatalf("no case for %s", rule.ID)
		}
		set := bottest.Set(t, "Main", c.outline, "Child", child, "Hidden", child,
			"Borrower", "Excel_MS/SetCell session=Shared\npackage Excel_MS 5.0",
			"Taker", "Excel_MS/SetCell session=$book$\nvar book SESSION input\npackage Excel_MS 5.0",
			"Loner", "ErrorHandler/try\n\tExcel_MS/OpenSpreadsheet session=Shared\nErrorHandler/catch\npackage Excel_MS 5.0")
		set.Files[2].Bot = nil
		if rule.ID == "unreadable" {
			set.Files[0].Bot = nil
		}
		var lines []int
		for _, finding := range review.Review(set) {
			for _, hit := range finding.Hits {
				if finding.Rule == rule && (finding.File == set.Files[0] || finding.File == set.Files[1] && rule.ID == "unprotected-action") {
					lines = append(lines, hit.Line)
				}
				if strings.Contains(hit.Subject, "Tr0ub4dor") {
					t.Errorf("%s echoes a secret", finding.Rule.ID)
				}
			}
		}
		if diff := cmp.Diff(c.lines, lines); diff != "" {
			t.Errorf("%s: %s", rule.ID, diff)
		}
	}
}

func TestSoundBotsHaveNoErrors(t *testing.T) {
	const (
		closed = "Database/connect session=db\nDatabase/disconnect session=db\n"
		always = "Loop/loop.commands.start loopType=WHILE | when=Boolean.booleanVariable | variable=true\n"
	)
	for name, outline := range map[string]string{
		"words about secrets": "var sPasswordColumn = Column B\nvar sTokenDelimiter = ;;\nvar sCredentialAttribute = password\nvar sPassFail = Failed\n" +
			"var sPasswordError\nString/assign sourceString=The password was refused -> sPasswordError",
		"placeholders":             "var sPassword = ********\nvar sToken = <token>\nvar sApiKey = null",
		"a user name":              "Recorder/capture uiObject=https://example.com/login?token=1 | value=jsmith",
		"a second close in an If":  closed + "If/if\n\tDatabase/disconnect session=db",
		"a second close in a try":  closed + "ErrorHandler/try\n\tDatabase/disconnect session=db\nErrorHandler/catch",
		"a use in a finally":       "Database/connect session=db\nErrorHandler/try\n\tDatabase/disconnect session=db\nErrorHandler/finally\n\tIf/if\n\t\tDatabase/sqlQuery session=db",
		"opened again by a name":   closed + "Database/connect session=$name$\nDatabase/sqlQuery session=db\nvar name",
		"opened again by a callee": closed + "TaskBot/runTask calls=Opener\nDatabase/sqlQuery session=db",
		"a loop until an error":    "ErrorHandler/try\n\t" + always + "\t\tRecorder/capture\nErrorHandler/catch",
	} {
		for _, finding := range review.Review(bottest.Set(t, "Main", outline, "Opener", "Database/connect session=db")) {
			if finding.Rule.Severity == review.Error {
				t.Errorf("%s: %s %v", name, finding.Rule.ID, finding.Hits)
			}
		}
	}
}

func TestSecretsUnderLongerNames(t *testing.T) {
	for _, name := range []string{"sAccountPassword", "sSecurityToken", "sErrorMailPassword"} {
		if found := review.Secrets(bottest.Parse(t, "var "+name+" = Tr0ub4dor")); len(found) != 1 || found[0].Doubtful {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

// The action in question is the one whose uid is @here.
func TestMissing(t *testing.T) {
	const open = "@here Excel_MS/OpenSpreadsheet filePath=file://$path$"
	const exists, absent = "If/if when=File.fileExists | sourceFilePath=file://$path$\n", "If/if when=File.fileNotExists | sourceFilePath=file://$path$\n"
	for name, c := range map[string]struct{ outline, want string }{
		"no check":           {open, "no existence check on $path$"},
		"inside the check":   {exists + "\t" + open, ""},
		"in the wrong arm":   {exists + "If/else\n\t" + open, "no existence check"},
		"check that leaves":  {absent + "\tErrorHandler/throw\n" + open, ""},
		"check that logs":    {absent + "\tLogToFile/logToFile\n" + open, "line 1 checks it, but"},
		"disabled check":     {"#" + absent + "\tErrorHandler/throw\n" + open, "no existence check on"},
		"another path":       {strings.Replace(exists, "path$", "other$", 1) + "\t" + open, "no existence check on"},
		"path set again":     {absent + "\tErrorHandler/throw\nString/assign -> path\n" + open, "no existence check on"},
		"folder created":     {"Folder/createFolder folderPath=C:\\logs\n@here LogToFile/logToFile filePath=file:///C:/logs/a.txt", ""},
		"no wait":            {"Browser/launchWebsite\nDelay/delay\n@here Recorder/capture", "since line 1 (Browser/launchWebsite); line 2 is only a fixed delay"},
		"waited":             {"Browser/launchWebsite\nWait/waitForWindow\n@here Recorder/capture", ""},
		"waited too early":   {"Wait/waitForWindow\nRecorder/capture buttonAction=CLICK\n@here Recorder/capture", "since line 2"},
		"never opened":       {"#Database/connect session=db\n@here Database/sqlQuery session=db", "never opened before this line: line 1, which would, is disabled"},
		"already closed":     {"Database/connect session=db\nDatabase/disconnect session=db\n@here Database/sqlQuery session=db", "already closed, at line 2"},
		"opened under an If": {"If/if\n\tDatabase/connect session=db\n@here Database/sqlQuery session=db", "does not always run"},
		"closed by the loop": {"Database/connect session=db\nLoop/loop.commands.start\n\t@here Database/sqlQuery session=db\n\tDatabase/disconnect session=db", "second round"},
		"open":               {"Database/connect session=db\n@here Database/sqlQuery session=db", ""},
	} {
		b := bottest.Parse(t, c.outline)
		here := b.Lines[slices.IndexFunc(b.Lines, func(a *bot.Action) bool { return a.UID == "@here" })]
		gaps := review.NewFlow(b).Missing(here)
		if got := gaps.Check + gaps.Wait + gaps.Session; !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Every error in these bots was read against the bot, and is a true one.
func TestCorpusErrors(t *testing.T) {
	var got []string
	for _, row := range bottest.Expected(t) {
		b, err := bot.Parse(bottest.Corpus(t, row[0]))
		if err != nil {
			t.Fatal(err)
		}
		set := &bot.Set{}
		set.Add(&bot.File{Name: row[0], Bot: b})
		for _, finding := range review.Review(set) {
			if finding.Rule.Severity == review.Error {
				got = append(got, fmt.Sprint(row[0], " ", finding.Rule.ID, " ", finding.Hits))
			}
		}
	}
	want := []string{
		"run_fails_line12.json plain-text-secret [{0 default of vCred}]",
		"vault_parent.json plain-text-secret [{3 sourceString of String/assign}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSoundPatternsAreNoFindings(t *testing.T) {
	for rule, outline := range map[string]string{
		"endless-loop": `
			If/if
				Loop/loop.commands.start loopType=WHILE | when=Boolean.booleanVariable | variable=$done$
					Boolean/assign -> done
			If/else
				Comment/Comment`,
		"unopened-session": `
			Loop/loop.commands.start loopType=ITERATOR
				If/if
					Excel_MS/OpenSpreadsheet session=Out
				If/else
					Excel_MS/SetCell session=Out
				If/if
					Database/sqlQuery session=db
				Database/connect session=db`,
	} {
		for _, finding := range review.Review(bottest.Set(t, "Main", outline)) {
			if finding.Rule.ID == rule {
				t.Errorf("%s: %v", rule, finding.Hits)
			}
		}
	}
}

// These files have the shapes in which real bots were misjudged.
func TestReportedCases(t *testing.T) {
	for file, want := range map[string]string{
		"secret-vault-password.json":  "",
		"secret-enter-key.json":       "",
		"secret-literal-valueCV.json": "plain-text-secret [{1 valueCV of Recorder/capture}]",
		"loop-flag.json":              "",
		"unopened-first-pass.json":    "",
		"number-in-text.json":         "number-in-text [{1 n}]",
		"stray":                       "",
	} {
		set, err := bot.Load(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, finding := range review.Skip(review.Review(set), []string{"unprotected-action"}) {
			got += fmt.Sprint(finding.Rule.ID, " ", finding.Hits)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
