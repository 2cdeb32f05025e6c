package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/mcptest"
)

// save saves what was just done, and returns the file.
func (s *stage) save(name, path string, vars mcptest.Args) string {
	s.t.Helper()
	s.Text("save_playbook", mcptest.Args{"name": name, "start_url": s.site + path, "vars": vars})
	content, err := os.ReadFile(s.file(name))
	if err != nil {
		s.t.Fatal(err)
	}
	if regexp.MustCompile(`"(ref=)?e\d+"`).Match(content) {
		s.t.Errorf("a ref was saved: %s", content)
	}
	return string(content)
}

// recordOn records on a page whose address is then the variable url, and
// makes the first click give up soon.
func (s *stage) recordOn(name, path string, vars mcptest.Args, task func()) {
	s.do("navigate", "url", s.site+path)
	task()
	vars["url"] = s.site + path
	file := strings.Replace(s.save(name, path, vars), `"click",`, `"click", "seconds": 0.3,`, 1)
	if err := os.WriteFile(s.file(name), []byte(file), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func TestFiftyReplaysOnAShufflingPage(t *testing.T) {
	t.Parallel()
	s, site := newStage(t), testsite.NewOrders(t)
	site.Record(t, s.Client)
	s.Fails("run_playbook", mcptest.Args{"name": "order"}, "missing variable customer")
	for n := range 50 {
		customer := `O'Brien "` + strings.Repeat("京", n) + `"`
		s.play("order", mcptest.Args{"customer": customer}, "Thank you, "+customer, "Repaired step")
		site.WantOrder(t, n+2, customer)
	}
	s.holds(s.Text("list_playbooks", nil), `"success_count":50,"fail_count":0`)
}

func TestRecordedPlaybooks(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.sub("every action", testEveryActionIsRecorded)
	s.sub("repair", testRepair)
	s.sub("rows", testRows)
	s.sub("headings", testHeadings)
	s.sub("wizard", testWizard)
	s.sub("typed password", testTypedPassword)
	s.sub("instance", testRecordingOnAnInstance)
}

func testEveryActionIsRecorded(s *stage) {
	scan := filepath.Join(s.t.TempDir(), "scan.txt")
	if err := os.WriteFile(scan, nil, 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.do("navigate", "url", s.site+"/everything")
	s.do("navigate", "url", s.site+"/form")
	s.do("history", "action", "back")
	s.do("hover", "target", s.refs(`button "Menu"`)[0])
	s.do("click", "target", s.refs(`button "Item"`)[0], "mode", "double")
	s.do("click", "target", "text=Item", "mode", "right")
	s.do("drag", "target", "text=Card", "to", "section")
	s.do("press_key", "selector", s.refs(`textbox "Search"`)[0], "key", "x")
	s.do("type_text", "text", "{{yz}}")
	s.do("press_key", "key", "Enter")
	s.do("attach_file", "selector", "[type=file]", "path", scan)
	s.do("click", "target", "text=Ask")
	s.do("handle_dialog", "accept", true, "text", "late")
	s.do("click", "target", "text=Terms")
	s.do("tabs", "action", "select", "tab", s.popup())
	s.do("click", "target", "text=Agree")
	s.do("tabs", "action", "close")
	s.do("click", "x", 10, "y", 310)
	s.do("wait_for", "target", s.refs(`button "Go"`)[1])
	s.do("click", "target", s.refs(`button "Go"`)[1])
	s.do("click", "target", s.refs(`button "Go"`)[0])
	s.do("scroll")
	s.do("run_js", "script", "log('script')")
	s.do("screenshot", "target", s.refs(`button "Ask"`)[0])
	const want = "hover;double;right;drop;search x{{yz}};scan.txt;prompt late;agreed;point;frame;top;script;"
	s.holds(s.do("get_text"), want)
	s.holds(s.save("all", "/everything", nil), `"name": "Corner"`)
	for range 2 {
		s.play("all", mcptest.Args{}, want)
	}
}

func (s *stage) popup() (tab int) {
	for range 600 {
		if match := regexp.MustCompile(`Tab (\d+): \S+/popup`).FindStringSubmatch(s.do("tabs")); match != nil {
			tab, _ = strconv.Atoi(match[1])
			return tab
		}
		time.Sleep(50 * time.Millisecond)
	}
	s.t.Fatalf("no popup among %s", s.do("tabs"))
	return 0
}

func testRepair(s *stage) {
	s.recordOn("save", "/form?button=a", mcptest.Args{}, func() { s.do("click", "target", "#a") })
	on := func(query string) mcptest.Args { return mcptest.Args{"url": s.site + "/form?" + query} }
	if reply := s.play("save", on("button=b&button=a"), "[a]"); strings.Contains(reply, "Repaired") {
		s.t.Errorf("nothing had moved: %s", reply)
	}
	s.play("save", on("button=b"), "[b]", `Repaired step 1 (click): #a matches nothing, so button "Save" was found by role and name`)
	s.holds(s.lastRun("save").Trace[1].Repair, "#a matches nothing")
	for query, want := range map[string]string{
		"button=b&button=c":     "ambiguous: 2 candidates",
		"button=a&label=Delete": `#a now matches button "Delete"`,
	} {
		s.Fails("run_playbook", mcptest.Args{"name": "save", "vars": on(query)}, "Step 1 (click)", want)
		s.holds(s.do("run_js", "script", "'clicked:' + out.textContent + '.'"), "clicked:.")
	}

	s.recordOn("save", "/form?button=a&label=Cart+(1)", mcptest.Args{}, func() { s.do("click", "target", "#a") })
	s.play("save", on("button=a&label=Cart+(2)"), "[a]", `now matches button "Cart (2)"`)
}

func testRows(s *stage) {
	s.recordOn("delete", "/rows?row=Ann&row=Bob", mcptest.Args{"who": "Bob"}, func() { s.do("click", "target", s.refs(`button "Delete"`)[1]) })
	on := func(query, who string) mcptest.Args {
		return mcptest.Args{"url": s.site + "/rows?" + query, "who": who}
	}
	s.play("delete", on("row=Bob&row=Bobby&row=Ann", "Bob"), "Deleted Bob\n")
	s.play("delete", on("row=Bob&row=Cy", "Cy"), "Deleted Cy")
	s.play("delete", on(strings.Repeat("row=Ann&", 300)+"row=O'Dea", "O'Dea"), "Deleted O'Dea")
	s.Fails("run_playbook", mcptest.Args{"name": "delete", "vars": on("row=Ann", "Bob")}, `no button "Delete" within "Bob" appeared`)

	for _, kind := range []string{"row", "card"} {
		s.recordOn("delete", "/rows?"+kind+"=Ann&"+kind+"=Bob", mcptest.Args{}, func() { s.do("click", "target", s.refs(`button "Delete"`)[0]) })
		s.play("delete", on(kind+"=Mary+Ann&"+kind+"=Ann", ""), "Deleted Ann", "Repaired")
		s.Fails("run_playbook", mcptest.Args{"name": "delete", "vars": on(kind+"=Mary+Ann", "")}, `no button "Delete" within "Ann`)
	}
}

func testHeadings(s *stage) {
	record := func(vars mcptest.Args) {
		s.recordOn("ship", "/addresses?section=Billing&section=Shipping", vars, func() {
			s.do("fill", "target", "#city1", "text", "Oslo")
			s.do("fill", "target", "#code1", "text", "0150")
		})
	}
	swapped := s.site + "/addresses?section=Shipping&section=Billing"
	record(mcptest.Args{})
	s.play("ship", mcptest.Args{"url": swapped}, "Shipping to Oslo, Shipping 0150", `#city1 now matches textbox "City" within "City" under "Billing"`)
	record(mcptest.Args{"kind": "Shipping"})
	s.play("ship", mcptest.Args{"url": swapped, "kind": "Billing"}, "Billing to Oslo, Billing 0150")
	s.Fails("click", mcptest.Args{"profile": "127.0.0.1", "target": `role=textbox[name="City"]`}, `under "Shipping"`, `under "Billing"`)
}

func testWizard(s *stage) {
	s.do("navigate", "url", s.site+"/wizard")
	first := s.refs(`button "Next"`)[0]
	s.do("click", "target", first)
	s.do("wait_for", "target", first, "gone", true)
	s.do("click", "target", "text=Next")
	s.do("wait_for", "text", "Finished")
	s.save("wizard", "/wizard", nil)
	s.play("wizard", nil, "Finished")

	// Without the wait, the second click must not settle for the first button.
	s.write("wizard", "/wizard", `[{"action": "navigate"},
		{"action": "click", "target": "#next1", "role": "button", "name": "Next"},
		{"action": "click", "target": "#next2", "role": "button", "name": "Next"},
		{"action": "wait_for", "text": "Finished"}]`)
	s.play("wizard", nil, "Finished")
}

func testTypedPassword(s *stage) {
	s.do("navigate", "url", s.site+"/password")
	s.do("fill", "target", "[type=password]", "text", "first-pin")
	s.do("click", "target", "text=Send")
	if file := s.save("pin", "/password", nil); strings.Contains(file, "first-pin") {
		s.t.Errorf("the password was saved: %s", file)
	}
	reply := s.play("pin", mcptest.Args{"password": "second-pin"}, "of 10 bytes")
	if strings.Contains(reply+s.Text("playbook_run_list", mcptest.Args{"name": "pin"}), "second-pin") {
		s.t.Errorf("the password is in the ledger or in %s", reply)
	}
}

func testRecordingOnAnInstance(s *stage) {
	var instance struct {
		ID string `json:"instance_id"`
	}
	s.JSON("spawn_instance", mcptest.Args{"url": s.site + "/form?button=i", "clone_from_profile": "work"}, &instance)
	s.Text("instance_click", mcptest.Args{"instance_id": instance.ID, "target": "#i"})
	s.Text("close_instance", mcptest.Args{"instance_id": instance.ID})
	s.Text("save_playbook", mcptest.Args{"name": "cloned", "profile": instance.ID})
	s.play("cloned", nil, "[i]", "Profile: work")
}
