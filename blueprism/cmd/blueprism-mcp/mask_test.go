package main

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/shared/mask/masktest"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestARefusalThatRepeatsThePasswordIsMasked(t *testing.T) {
	t.Parallel()
	l := newLab(t, simulator.Options{Password: masktest.Password})
	s := l.serve()
	id := s.prepare("BPDEV A")
	masktest.Check(t, masktest.Spellings(), "***", func(text string) string {
		l.answer("/listprocesses", false, simulator.Reply{Text: "Error: refused " + text, Exit: 1})
		return s.Fails("bp_deploy", args{"artifactId": id}, "refused")
	})
}

func TestSecretsInAnExportAreFoundAndMasked(t *testing.T) {
	t.Parallel()
	s := newLab(t, simulator.Options{}).serve()
	masktest.Check(t, masktest.Recognisable(), "***", func(text string) string {
		path := modeltest.Write(t, t.TempDir(), "p.bpprocess", `<process name="P">
			<stage stageid="00000000-0000-0000-0000-000000000001" name="Setting" type="Data">
			<datatype>text</datatype><initialvalue>`+html.EscapeString(text)+`</initialvalue></stage></process>`)
		review := s.Text("bp_review", args{"path": path})
		holds(t, review, "initial value is a secret")
		return review + s.Text("bp_outline", args{"path": path, "definition": "P", "page": "Main Page"})
	})
}

// echoAddressPlan types a password into a form, and reads the address that the form was sent to.
const echoAddressPlan = `{
	"objects": [{"name": "BPDEV Echo", "url": "SITE",
		"elements": [{"name": "Box", "type": "WebTextEdit", "xpath": "//input"}, {"name": "Send", "type": "WebButton", "xpath": "//button"},
			{"name": "Echo", "type": "WebText", "xpath": "//p"}],
		"actions": [{"name": "Launch", "steps": [{"do": "launch", "element": "Box"}]}, {"name": "Close", "steps": [{"do": "close"}]},
			{"name": "Send", "inputs": [{"name": "Password", "type": "password"}], "outputs": [{"name": "Address", "type": "text"}],
				"steps": [{"do": "write", "element": "Box", "value": {"expr": "[Password]"}}, {"do": "click", "element": "Send"},
					{"do": "wait", "element": "Echo"}, {"do": "read", "element": "Echo", "into": "Address"}]}]}],
	"harness": {"name": "BPDEV Echo Process",
		"steps": [{"do": "credential", "credential": "Desk", "password": "Password"}, {"do": "call", "object": "BPDEV Echo", "action": "Launch"},
			{"do": "call", "object": "BPDEV Echo", "action": "Send", "inputs": {"Password": {"expr": "[Password]"}}, "outputs": {"Address": "Address"}}],
		"assertions": [{"name": "Address", "expression": "[Address]", "equals": "/"}],
		"cleanup": {"object": "BPDEV Echo", "action": "Close"}}}`

func TestARehearsalMasksAPasswordInAnAddress(t *testing.T) {
	t.Parallel()
	browser := testenv.Browser(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.RawQuery == "" {
			fmt.Fprint(w, `<form><input type="password" name="p"><button>Send</button></form>`)
			return
		}
		fmt.Fprintf(w, "<p>%s</p>", html.EscapeString(r.URL.String()))
	}))
	defer site.Close()
	s := newLab(t, simulator.Options{}).serve("CHROME_PATH=" + browser)
	var prepared reply
	s.JSON("bp_prepare", json.RawMessage(strings.ReplaceAll(echoAddressPlan, "SITE", site.URL)), &prepared)
	text := s.Text("bp_rehearse", args{"artifactId": prepared.ArtifactID, "credentials": args{"Desk": args{"username": "u", "password": "Winter!2026"}}})
	var report struct{ LogFile string }
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(report.LogFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, output := range []string{text, string(saved)} {
		if strings.Contains(output, "Winter") || !strings.Contains(output, "/?p=********") {
			t.Errorf("the password is not masked in %s", output)
		}
	}
}
