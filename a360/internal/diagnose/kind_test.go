package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/bottest"
	"example.com/rpa-mcp.git/a360/internal/controlroom"
)

func kindOf(action, reason string) rule {
	r := failed(run{})
	if strings.HasPrefix(action, deployment) {
		r.Status = controlroom.DeployFailed
	}
	return classify(r, message{reason: reason}, action)
}

func TestEachRuleDecidesItsExample(t *testing.T) {
	example := regexp.MustCompile(`^(?:(\w+/\w*): )?(.+)$`)
	for _, r := range rules() {
		parts := example.FindStringSubmatch(r.example)
		if parts == nil || r.fix == "" {
			t.Fatalf("a rule lacks its example or its fix: %+v", r)
		}
		if got := kindOf(parts[1], parts[2]); got.example != r.example {
			t.Errorf("%q is decided by the %s rule for %q", r.example, got.kind, got.example)
		}
	}
}

func TestKindFromWordsAlone(t *testing.T) {
	for want, reasons := range map[Kind][]string{
		FileMissing: {
			`Unable to log the text to the file because the file path is not found. Verify the file path 'C:\timeout\credential.txt' and try again.`,
			`C:\Locked Files\window list.xlsx (The system cannot find the file specified)`,
			"The key file was not found", "The file path specified is invalid", "The Control Room path was not found",
			"The file was not found. Check that you have permission to read it.",
			"ファイル パスが見つからないため、ファイルにテキストを記録できません。", "파일 경로를 찾을 수 없으므로 텍스트를 파일에 기록할 수 없습니다.",
			"Der Text kann nicht in der Datei protokolliert werden, da der Dateipfad nicht gefunden wurde.",
		},
		FileLocked: {"The 'a.txt' file is opened in edit mode and is not available to log the data."},
		UIObject:   {"Unable to find TEXTBOX. Search Criteria did not match.", "Timed out: the object was not found"},
		Device:     {"The device RUNNER-7 is disconnected"},
		Package:    {"could not find the variable 'Date' in the package 'System'"},
		TypeOrKey:  {"Cannot assign value to 'n', expected 'NUMBER' received  'STRING'", "The key 'Postcode' was not found"},
		Session:    {"Excel session 'Default' does not exist"},
		Unknown:    {"The statement could not be saved", ""},
	} {
		for _, reason := range reasons {
			if got := kindOf("", reason); got.kind != want {
				t.Errorf("%s: got %s, as for %q; want %s", reason, got.kind, got.example, want)
			}
		}
	}
}

// The messages in the file are model-written and model-labelled, not the vendor's.
func TestKindInEveryLocale(t *testing.T) {
	content, err := os.ReadFile(filepath.Join("testdata", "messages.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var action string
	var want Kind
	locales := map[string]bool{}
	for line := range strings.Lines(string(content)) {
		first, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		switch {
		case first == "":
		case strings.Contains(first, "/"):
			action, want = first, Kind(text)
		default:
			locales[first] = true
			if got := kindOf(action, text); got.kind != want {
				t.Errorf("%s, %s: %s: got %s, as for %q; want %s", action, first, text, got.kind, got.example, want)
			}
		}
	}
	if len(locales) != 16 {
		t.Errorf("%d locales were tried", len(locales))
	}
}

func TestFixAndMissingBearOnTheFailure(t *testing.T) {
	bots := bottest.Set(t, "Main", `
		String/assign sourceString=C:\logs\a.txt -> path
		Excel_MS/GetSingleCell -> amount
		LogToFile/logToFile filePath=file://$path$ | logContent=$amount$
		String/toNumber sourceString=$amount$ -> total
		String/assign sourceString=$row{Postcode}$ -> code
		If/if when=Window.windowExists`)
	for _, c := range []struct {
		line         int
		reason       string
		kind         Kind
		fix, missing string
	}{
		{line: 3, reason: "The file path is not found", kind: FileMissing, fix: "$path$: set at line 1", missing: "no existence check"},
		{line: 3, reason: "Der Zugriff wurde verweigert", kind: AccessDenied, fix: "$path$: set at line 1"},
		{line: 3, reason: "O arquivo está aberto no modo de edição", kind: FileLocked, fix: "$path$: set at line 1"},
		{line: 3, reason: "Caractère non pris en charge par l'encodage", kind: BadValue, fix: "$amount$: set at line 2"},
		{line: 4, reason: "ไม่สำเร็จ", kind: BadValue, fix: "$amount$: set at line 2"},
		{line: 5, reason: "ไม่สำเร็จ", kind: TypeOrKey, fix: "$row$"},
		{line: 6, reason: "ไม่สำเร็จ", kind: UIObject},
	} {
		d := Diagnose(failed(run{Message: fmt.Sprintf("There was a problem at line %d\n%s", c.line, c.reason)}), bots)
		missing := strings.Join(d.Missing, "")
		if d.Kind != c.kind || !strings.Contains(d.Fix, c.fix) || !strings.Contains(missing, c.missing) || c.missing == "" && missing != "" {
			t.Errorf("line %d, %s: got %s, fix %q, missing %q", c.line, c.reason, d.Kind, d.Fix, missing)
		}
	}
}
