package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
)

// refAfter returns the first ref that follows a text in the snapshot, once that shows it.
func (s *stage) refAfter(text string) string {
	s.t.Helper()
	pattern := regexp.MustCompile(regexp.QuoteMeta(text) + `.*?\[ref=(e\d+)`)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		outline := s.do("snapshot")
		if match := pattern.FindStringSubmatch(outline); match != nil {
			return match[1]
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("no %s in:\n%s", text, outline)
		}
	}
}

// fillForm takes, in turn, a text of the snapshot and the value for the ref that follows it.
func (s *stage) fillForm(pairs ...any) {
	s.t.Helper()
	var fields []mcptest.Args
	for i := 0; i < len(pairs); i += 2 {
		fields = append(fields, mcptest.Args{"target": s.refAfter(pairs[i].(string)), "value": pairs[i+1]})
	}
	s.do("fill_form", "fields", fields)
}

func (s *stage) clickOn(text string) string {
	s.t.Helper()
	return s.do("click", "target", s.refAfter(text))
}

func (s *stage) tempFile(name string) string {
	path := filepath.Join(s.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

const yamlFile = "steps:\n  - run: [a, b]\n    env: {\"x\": 1}\n\nname: é # done\n"

// TestKitsFromTheSnapshotAlone does each task with refs only, and then replays its recording.
func TestKitsFromTheSnapshotAlone(t *testing.T) {
	kits := testapp.Kits(t)
	s := newStage(t, "AUTOPILOT_REPLY=changes")
	s.site = kits.URL
	code, _ := json.Marshal(yamlFile)
	for _, task := range []struct {
		page string
		work func(*stage)
		want []string
	}{
		{"antd", func(s *stage) {
			s.fillForm("Title", "Taxi", "Category", "Hotel", "Cost centre", "Centre 17", "Date", "2031-02-03", "Amount", 120.5,
				"Billable", true, `radio "Card`, "Cash", `button "Choose receipt`, s.tempFile("taxi.txt"))
			s.clickOn(`button "Submit`)
			s.clickOn("EXP-3 |")
			s.clickOn(`button "OK`)
		}, []string{
			`{"title":"Taxi","category":"id2","centre":"id17","date":"` + time.Date(2031, 2, 3, 0, 0, 0, 0, time.Local).UTC().Format("2006-01-02T15:04:05.000Z") +
				`","amount":120.5,"billable":true,"pay":"Cash","receipt":"taxi.txt"}`,
			`{"reject":"EXP-3"}`,
		}},
		{"ui5", func(s *stage) {
			s.fillForm(`textbox "Material`, "Bolt", `combobox "Plant`, "Osaka", `combobox "Supplier`, "Acme", `combobox "Regions`, []string{"North", "South"},
				`textbox "Delivery`, "2031-02-03", `spinbutton "Quantity`, 7, "Urgent", true)
			s.do("select_option", "target", s.refAfter(`combobox "Regions`), "value", "South", "also", []string{"East"})
			s.clickOn(`button "Save`)
			found := s.do("scroll", "target", s.refAfter("grid"), "until", "PR-150")
			s.do("click", "target", regexp.MustCompile(`PR-150.*Release" \[ref=(e\d+)`).FindStringSubmatch(found)[1])
		}, []string{
			`{"material":"Bolt","plant":"osaka","supplier":"acme","regions":["south","east"],"date":"2031-02-03","qty":7,"urgent":true}`,
			`{"release":"PR-150"}`,
		}},
		{"grid", func(s *stage) {
			s.holds(s.do("snapshot"), " of 500 rows]")
			s.fillForm("| 39", 55)
			s.do("select_option", "target", regexp.MustCompile(`PO-1004.*New \[ref=(e\d+)`).FindStringSubmatch(s.do("snapshot"))[1], "value", "Held")
			found := s.do("scroll", "target", s.refAfter("grid"), "until", "PO-1400")
			s.do("click", "target", regexp.MustCompile(`PO-1400.*Cancel" \[ref=(e\d+)`).FindStringSubmatch(found)[1])
		}, []string{`{"edit":"PO-1003","field":"qty","value":55}`, `{"edit":"PO-1004","field":"state","value":"Held"}`, `{"cancel":"PO-1400"}`}},
		{"editors", func(s *stage) {
			s.fillForm(`textbox "Rich Text`, "Dear <Ada>,\nThanks", `textbox "Editor content`, yamlFile)
			s.clickOn(`button "Save`)
		}, []string{`{"letter":"<p>Dear &lt;Ada&gt;,<br>Thanks</p>","code":` + string(code) + "}"}},
	} {
		s.sub(task.page, func(s *stage) {
			saves := func(what string, work func()) {
				before := len(kits.Saved())
				work()
				if diff := cmp.Diff(task.want, kits.Saved()[before:]); diff != "" {
					s.t.Fatalf("%s saved (-want +got):\n%s", what, diff)
				}
			}
			path := "/kits/" + task.page + ".html"
			saves("the task", func() {
				s.do("navigate", "url", s.site+path)
				task.work(s)
			})
			s.save(task.page, path, nil)
			saves("the replay", func() { s.play(task.page, mcptest.Args{}) })
		})
	}
}

func TestGiteaFromTheSnapshotAlone(t *testing.T) {
	gitea := testapp.Gitea(t)
	s := newStage(t, "AUTOPILOT_REPLY=changes")
	s.do("navigate", "url", gitea.URL+"/user/login")
	s.fillForm(`textbox "Username`, testapp.Username, `textbox "Password`, testapp.Password)
	s.clickOn(`button "Sign In`)

	s.do("navigate", "url", gitea.URL+"/clerk/desk/_new/main/")
	s.fillForm("Name your file", "ci.yaml", "Editor content", yamlFile)
	s.clickOn(`button "Commit Changes`)
	if got := gitea.API(t, "GET", "repos/clerk/desk/raw/ci.yaml", ""); got != yamlFile {
		t.Errorf("the commit has %q", got)
	}

	list := func(title string) string {
		return regexp.MustCompile(`combobox \[ref=(e\d+)\].* = "` + title).FindStringSubmatch(s.do("snapshot"))[1]
	}
	s.do("navigate", "url", gitea.URL+"/clerk/desk/issues/7")
	s.do("select_option", "target", list("Labels"), "value", "billing-eu", "also", []string{"hardware"})
	s.do("wait_for", "text", "added the")
	s.do("select_option", "target", list("Labels"), "value", "billing")
	s.do("select_option", "target", list("Milestone"), "value", "Q1")
	got := gitea.SQL(t, `select l.name, m.name from issue i join issue_label il on il.issue_id = i.id join label l on l.id = il.label_id
		join milestone m on m.id = i.milestone_id where i.name = 'Ticket 7'`)
	if strings.Join(got, ";") != "billing|Q1" {
		t.Errorf("the issue has %q", got)
	}
}

func TestGesturesAreRecorded(t *testing.T) {
	t.Parallel()
	s, site := newStage(t), testsite.New(t)
	s.site = site.URL
	site.Page("/desk", `<form method=post action=/done><p id=line onclick="clicks.value = event.detail + ':' + event.shiftKey">Line</p><input id=clicks name=clicks readonly>
		<canvas id=pad onmouseup="stroke.value = event.offsetX"></canvas><input id=stroke name=stroke readonly>
		<div id=pane style="height:60px;overflow:auto" onscroll="depth.value = scrollTop > 500"><p style="margin-top:900px">Deep</p></div><input id=depth name=depth readonly>
		<label>Scans <input type=file name=scan multiple></label><label>Who <input name=who></label><label><input type=checkbox name=ok>Agreed</label>
		<input aria-label=Kind id=kind name=kind role=combobox readonly onclick="kinds.hidden = false">
		<div id=kinds hidden onclick="kind.value = event.target.textContent; hidden = true"><div>Travel</div><div>Hotel</div></div><button>Send</button></form>`)
	site.Page("/done", "Done")
	s.do("navigate", "url", site.URL+"/desk")
	s.do("click", "target", "#line", "mode", "triple", "modifiers", []string{"Shift"})
	s.do("drag", "target", "#pad", "to", s.refAfter("canvas"), "x", 5, "y", 5, "to_x", 90, "to_y", 20)
	s.do("scroll", "target", s.refAfter("pane"), "until", "Deep")
	s.do("attach_file", "selector", s.refAfter("Scans"), "paths", []string{s.tempFile("a.txt"), s.tempFile("b.txt")})
	s.fillForm("Who", "Ada", "Agreed", true, "Kind", "Hotel")
	s.do("save_pdf", "name", "proof")
	s.clickOn(`button "Send`)
	s.holds(s.save("desk", "/desk", mcptest.Args{"who": "Ada", "kind": "Hotel"}), `"version": 2`)
	s.play("desk", mcptest.Args{"who": "Bo", "kind": "Travel"}, "proof (2).pdf")
	if got := site.Requests("/done")[1].PostForm.Encode(); got != "clicks=3%3Atrue&depth=true&kind=Travel&ok=on&scan=a.txt&scan=b.txt&stroke=90&who=Bo" {
		t.Errorf("the replay sent %s", got)
	}
}
