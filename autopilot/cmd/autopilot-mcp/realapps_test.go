package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/testapp"
	"example.com/rpa-mcp.git/shared/testenv"
)

// appTask is a task on a real application. It is recorded once, and replayed with other values.
type appTask struct {
	name, path string
	vars       values
	record     func(s *stage)
	replays    []appReplay
}

// appReplay is one set of values. Exactly one of change and refusal is set.
type appReplay struct {
	vars values
	// change is all that the application's data gains and loses, with + or - before each line.
	change string
	// refusal is words of the failure. The data must stay as it is.
	refusal string
}

func does(vars values, change string) appReplay { return appReplay{vars: vars, change: change} }
func fails(vars values, words string) appReplay { return appReplay{vars: vars, refusal: words} }

// runTasks compares each reply with the change in the application's data.
func runTasks(s *stage, data func(testing.TB) []string, tasks []appTask) {
	for _, task := range tasks {
		s.sub(task.name, func(s *stage) {
			s.do("navigate", "url", s.site+task.path)
			task.record(s)
			saved := s.holds(s.Text("save_playbook", values{"name": task.name, "start_url": s.site + task.path, "vars": task.vars}), "Check: ")
			s.t.Log(saved)
			for _, replay := range task.replays {
				before := data(s.t)
				reply := s.Reply("run_playbook", values{"name": task.name, "vars": replay.vars})
				verdict := reply.Blocks[0].Text
				if change := difference(before, data(s.t)); change != replay.change {
					s.t.Errorf("%v changed %q, want %q\n%s", replay.vars, change, replay.change, verdict)
				}
				if reply.IsError != (replay.refusal != "") || !strings.Contains(verdict, replay.refusal) || strings.Contains(verdict, "Outcome: unknown") {
					s.t.Errorf("%v: want the refusal %q, got:\n%s", replay.vars, replay.refusal, verdict)
				}
			}
		})
	}
}

func difference(before, after []string) string {
	var lines []string
	rest := slices.Clone(after)
	for _, line := range before {
		if at := slices.Index(rest, line); at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		} else {
			lines = append(lines, "-"+line)
		}
	}
	for _, line := range rest {
		lines = append(lines, "+"+line)
	}
	return strings.Join(lines, " ")
}

func (s *stage) fill(target, text string) { s.do("fill", "target", target, "text", text) }
func (s *stage) click(target string)      { s.do("click", "target", target) }
func (s *stage) choose(target, value string) {
	s.do("select_option", "target", target, "value", value)
}

const (
	invoices = "/admin/office/invoice/"
	// noRecord is part of the failure for a record that is not there.
	noRecord = "as the whole of"
)

// startDjango returns a stage that is logged in, and a reader of the application's data and exports.
func startDjango(t *testing.T) (*stage, func(testing.TB) []string) {
	app, s := testapp.Django(t), newStage(t)
	s.site = app.URL
	s.do("navigate", "url", app.URL+"/admin/")
	s.fill("#id_username", testapp.Username)
	s.fill("#id_password", testapp.Password)
	s.click("[type=submit]")
	return s, func(t testing.TB) []string {
		lines := app.SQL(t, `SELECT 'invoice ' || number || ' ' || name FROM office_invoice JOIN office_customer c ON c.id = customer_id
			UNION ALL SELECT number || ' amount ' || amount FROM office_invoice
			UNION ALL SELECT number || ' ' || status FROM office_invoice WHERE status != 'open'
			UNION ALL SELECT number || ' urgent' FROM office_invoice WHERE urgent
			UNION ALL SELECT number || ' scan ' || scan FROM office_invoice WHERE scan != ''
			UNION ALL SELECT number || ' has ' || qty || ' ' || item FROM office_line JOIN office_invoice i ON i.id = invoice_id
			UNION ALL SELECT number || ' tag ' || name FROM office_invoice_tags JOIN office_invoice i ON i.id = invoice_id JOIN office_tag t ON t.id = tag_id
			UNION ALL SELECT 'payment ' || number || ' ' || due || ' ' || amount FROM office_payment
			UNION ALL SELECT 'customer ' || name FROM office_customer`)
		exports, _ := filepath.Glob(filepath.Join(s.dataDir, "downloads", "*", "*.csv"))
		for _, export := range exports {
			content, _ := os.ReadFile(export) // an unreadable one is a wrong one
			lines = append(lines, "export "+strings.TrimSpace(string(content)))
		}
		return lines
	}
}

func (s *stage) searchAdmin(text string) {
	s.fill("#searchbar", text)
	s.do("press_key", "key", "Enter")
}

func TestTasksOnDjango(t *testing.T) {
	t.Parallel()
	s, data := startDjango(t)
	invoice := func(n, customer, due, amount string) values {
		return values{"n": n, "customer": customer, "due": due, "amount": amount}
	}
	runTasks(s, data, []appTask{
		{
			name: "add an invoice", path: invoices + "add/", vars: invoice("NEW-10", "Birch Ltd", "2027-03-04", "12.50"),
			record: func(s *stage) {
				s.fill("#id_number", "NEW-10")
				s.choose("#id_customer", "Birch Ltd")
				s.fill("#id_due", "2027-03-04")
				s.fill("#id_amount", "12.50")
				s.click("[name=_save]")
			},
			replays: []appReplay{
				does(invoice("NEW-1", "Acme", "2027-05-06", "7"), "+invoice NEW-1 Acme +NEW-1 amount 7"),
				fails(invoice("NEW-2", "Acme Hold", "2027-05-06", "7"), "Acme Hold"),
				fails(invoice("INV-7", "Acme", "2027-05-06", "7"), "Number: Invoice with this Number already exists."),
				fails(invoice("NEW-3", "Acme", "2027-02-30", "7"), "Enter a valid date."),
				fails(invoice("NEW-4-with-too-long-a-number", "Acme", "2027-05-06", "7"), "did not keep a value"),
			},
		},
		{
			name: "search and set a status", path: invoices, vars: values{"n": "INV-137", "status": "Paid"},
			record: func(s *stage) {
				s.searchAdmin("INV-137")
				s.choose("#id_form-0-status", "Paid")
				s.click("[name=_save]")
			},
			replays: []appReplay{
				does(values{"n": "INV-13", "status": "Paid"}, "+INV-13 paid"),
				does(values{"n": "INV-250", "status": "Void"}, "+INV-250 void"),
				fails(values{"n": "NV-24", "status": "Paid"}, noRecord),
				does(values{"n": "INV-249", "status": "Paid"}, "+INV-249 paid"),
				does(values{"n": "INV-24", "status": "Void"}, "+INV-24 void"),
			},
		},
	})
}

func TestMoreTasksOnDjango(t *testing.T) {
	testenv.E2E(t)
	s, data := startDjango(t)
	scan := sampleFile(t, "scan.txt", "first")
	number := func(n string) values { return values{"n": n} }
	payment := func(n, due, amount string) values { return values{"n": n, "due": due, "amount": amount} }
	full := func(n, customer, status, quantity string) values {
		return values{"n": n, "customer": customer, "status": status, "quantity": quantity}
	}
	s.sub("select all, of one more", func(s *stage) {
		s.do("navigate", "url", s.site+invoices)
		s.click("#action-toggle")
		s.click("text=Select all 250")
		s.do("wait_for", "text", "selected")
		s.Text("save_playbook", values{"name": "all", "start_url": s.site + invoices})
		s.edit("all", "Select all 250", "Select all 249")
		s.play("all", nil, "All 250 selected")
	})
	bulk := func(s *stage, search, action string) {
		s.searchAdmin(search)
		s.click(".action-select")
		s.choose("[name=action]", action)
		s.click("[name=index]")
	}
	runTasks(s, data, []appTask{
		{
			name: "add a payment", path: "/admin/office/payment/add/", vars: payment("PAY-10", "2027-03-04", "12.50"),
			record: func(s *stage) {
				s.fill("#id_number", "PAY-10")
				s.fill("#id_payee", "Acme")
				s.fill("#id_due", "2027-03-04")
				s.fill("#id_amount", "12.50")
				s.click("[name=_addanother]")
			},
			replays: []appReplay{
				does(payment("PAY-1", "2027-01-02", "3"), "+payment PAY-1 2027-01-02 3"),
				does(payment(`"Q" <1> *`, "01/02/2027", "0.5"), `+payment "Q" <1> * 2027-01-02 0.5`),
				fails(payment("", "2027-01-02", "3"), "This field is required."),
				fails(payment("PAY-2", "soon", "3"), "Enter a valid date."),
				fails(payment("PAY-3", "2027-01-02", "3.141"), "2 decimal places"),
			},
		},
		{
			name: "add an invoice with a line", path: invoices + "add/", vars: full("FULL-10", "Birch Ltd", "Paid", "4"),
			record: func(s *stage) {
				s.fill("#id_number", "FULL-10")
				s.choose("#id_customer", "Birch Ltd")
				s.fill("#id_due", "2027-03-04")
				s.fill("#id_amount", "10")
				s.choose("#id_status", "Paid")
				s.choose("#id_tags_from", "Rush")
				s.click("#id_tags_add_link")
				s.fill("#id_line_set-0-item", "Bolts")
				s.fill("#id_line_set-0-qty", "4")
				s.click("[name=_save]")
			},
			replays: []appReplay{
				does(full("FULL-1", "Acme", "Void", "2"), "+invoice FULL-1 Acme +FULL-1 amount 10 +FULL-1 void +FULL-1 has 2 Bolts +FULL-1 tag Rush"),
				does(full("FULL-2", "Client 6", "Open", "30"), "+invoice FULL-2 Client 6 +FULL-2 amount 10 +FULL-2 has 30 Bolts +FULL-2 tag Rush"),
				fails(full("FULL-3", "Nobody", "Open", "1"), "Nobody"),
				fails(full("FULL-3", "Acme", "Pa", "1"), "Outcome: rejected"),
				fails(full("FULL-1", "Acme", "Open", "1"), "already exists"),
				fails(full("FULL-3", "Acme", "Open", ""), "This field is required."),
			},
		},
		{
			name: "search and edit", path: invoices, vars: values{"n": "INV-137", "amount": "99"},
			record: func(s *stage) {
				s.searchAdmin("INV-137")
				s.click("#result_list tbody a")
				s.fill("#id_amount", "99")
				s.click("text=Urgent")
				s.click("[name=_save]")
			},
			replays: []appReplay{
				does(values{"n": "INV-13", "amount": "1"}, "-INV-13 amount 97.5 +INV-13 amount 1 +INV-13 urgent"),
				does(values{"n": "INV-12", "amount": "2"}, "-INV-12 amount 90 +INV-12 amount 2"),
				fails(values{"n": "INV-999", "amount": "3"}, noRecord),
				fails(values{"n": "NV-250", "amount": "3"}, noRecord),
				fails(values{"n": "INV-14", "amount": "12345678901"}, "no more than 9 digits"),
			},
		},
		{
			name: "upload", path: invoices, vars: values{"n": "INV-140", "file": scan},
			record: func(s *stage) {
				s.searchAdmin("INV-140")
				s.click("#result_list tbody a")
				s.do("attach_file", "selector", "#id_scan", "path", scan)
				s.click("[name=_continue]")
			},
			replays: []appReplay{
				does(values{"n": "INV-14", "file": sampleFile(t, "a.txt", "a")}, "+INV-14 scan a.txt"),
				does(values{"n": "INV-141", "file": sampleFile(t, "b.txt", "b")}, "+INV-141 scan b.txt"),
				fails(values{"n": "INV-1410", "file": scan}, noRecord),
				fails(values{"n": "INV-15", "file": sampleFile(t, "empty.txt", "")}, "The submitted file is empty."),
				fails(values{"n": "INV-15", "file": scan + ".none"}, "scan.txt.none"),
			},
		},
		{
			name: "export", path: invoices, vars: number("INV-150"),
			record: func(s *stage) { bulk(s, "INV-150", "Export") },
			replays: []appReplay{
				does(number("INV-15"), "+export INV-15,112.50"),
				does(number("INV-16"), "+export INV-16,120.00"),
				does(number("INV-200"), "+export INV-200,1500.00"),
				fails(number("INV-0"), noRecord),
				fails(number("Birch"), noRecord),
			},
		},
		{
			name: "delete by a bulk action", path: invoices, vars: number("INV-170"),
			record: func(s *stage) {
				bulk(s, "INV-170", "delete_selected")
				s.click("[type=submit]")
			},
			replays: []appReplay{
				does(number("INV-17"), "-invoice INV-17 Client 14 -INV-17 amount 127.5"),
				fails(number("INV-17"), noRecord),
				fails(number("INV-170"), noRecord),
				does(number("INV-172"), "-invoice INV-172 Client 41 -INV-172 amount 1290"),
				fails(number("17"), noRecord),
			},
		},
		{
			name: "rename a customer", path: "/admin/office/customer/", vars: values{"old": "Cedar GmbH", "new": "Cedar AG"},
			record: func(s *stage) {
				s.click("text=Cedar GmbH")
				s.fill("#id_name", "Cedar AG")
				s.do("press_key", "key", "Enter")
			},
			replays: []appReplay{
				does(values{"old": "Client 60", "new": "Zeta"}, "-invoice INV-63 Client 60 -invoice INV-127 Client 60 -invoice INV-191 Client 60 -customer Client 60 "+
					"+invoice INV-63 Zeta +invoice INV-127 Zeta +invoice INV-191 Zeta +customer Zeta"),
				fails(values{"old": "Birch", "new": "Beech"}, noRecord),
				fails(values{"old": "Client 60", "new": "Eta"}, noRecord),
				fails(values{"old": "Acme", "new": ""}, "This field is required."),
				fails(values{"old": "Acme", "new": strings.Repeat("x", 81)}, "did not keep a value"),
			},
		},
	})
}

func TestTasksOnGitea(t *testing.T) {
	app := testapp.Gitea(t)
	s := newStage(t)
	s.site = app.URL
	s.do("navigate", "url", app.URL+"/user/login")
	s.fill("#user_name", testapp.Username)
	s.fill("#password", testapp.Password)
	s.do("press_key", "key", "Enter")
	data := func(t testing.TB) []string {
		return app.SQL(t, `SELECT name || iif(is_closed, ' closed', ' open') FROM issue
			UNION ALL SELECT i.name || ' has ' || a.name FROM attachment a JOIN issue i ON i.id = a.issue_id
			UNION ALL SELECT 'label ' || name FROM label UNION ALL SELECT 'milestone ' || name FROM milestone`)
	}
	note := sampleFile(t, "note.txt", "first")
	title := func(text string) values { return values{"title": text} }
	closes := func(name string) appReplay { return does(title(name), fmt.Sprintf("-%s open +%[1]s closed", name)) }
	runTasks(s, data, []appTask{
		{
			name: "close by title", path: "/clerk/desk/issues", vars: title("Ticket 45"),
			record: func(s *stage) {
				s.fill("[name=q]", "Ticket 45")
				s.do("press_key", "key", "Enter")
				s.click(`text="Ticket 45"`)
				s.click("#status-button")
			},
			replays: []appReplay{closes("Ticket 44"), closes("Ticket 31"), fails(title("Ticket 44"), "Ticket 44"), fails(title("Ticket"), "Ticket"), fails(title("Ticket 99"), "Ticket 99")},
		},
		{
			name: "open an issue with a file", path: "/clerk/desk/issues/new", vars: values{"title": "Printer jam", "file": note},
			record: func(s *stage) {
				s.fill("#issue_title", "Printer jam")
				s.do("attach_file", "selector", "input[type=file]", "path", note)
				s.click("text=Create Issue")
			},
			replays: []appReplay{
				does(values{"title": "Printer", "file": sampleFile(t, "a.txt", "a")}, "+Printer open +Printer has a.txt"),
				does(values{"title": "Café <b> 12", "file": sampleFile(t, "b.txt", "b")}, "+Café <b> 12 open +Café <b> 12 has b.txt"),
				fails(values{"title": "", "file": note}, "the browser did not send the form"),
				fails(values{"title": "Program", "file": sampleFile(t, "c.exe", "c")}, "accepts only"),
				fails(values{"title": "Nothing", "file": note + ".none"}, "note.txt.none"),
			},
		},
		{
			name: "delete a label", path: "/clerk/desk/labels", vars: values{"label": "hardware"},
			record: func(s *stage) {
				s.click(`li:has-text("hardware") >> text=Delete`)
				s.click(".modal:visible .ok.button")
			},
			replays: []appReplay{
				fails(values{"label": "bill"}, noRecord),
				does(values{"label": "billing"}, "-label billing"),
				fails(values{"label": "billing"}, noRecord),
				fails(values{"label": "hardware"}, noRecord),
				does(values{"label": "billing-eu"}, "-label billing-eu"),
			},
		},
	})
}

func TestTasksOnWidgetKits(t *testing.T) {
	kits := testapp.Kits(t)
	// UI5 loads hundreds of modules, which takes a busy machine a long time.
	s := newStage(t, "BROWSER_TIMEOUT=120000", "AUTOPILOT_TOOL_TIMEOUT_SECONDS=180")
	s.site = kits.URL
	record := func(n string) values { return values{"n": n} }
	expense := func(title, amount string) values { return values{"title": title, "amount": amount} }
	inRow := func(s *stage, text, button string) string {
		return s.refsIn(s.do("snapshot", "query", text), button)[0]
	}
	s.sub("a ref into a row that scrolling reuses", func(s *stage) {
		s.do("navigate", "url", s.site+"/kits/ui5.html")
		s.do("wait_for", "text", "PR-101")
		release := inRow(s, "PR-101", `Release"`)
		s.do("scroll", "target", release)
		s.do("wait_for", "text", "PR-101", "gone", true)
		s.Fails("click", values{"profile": "127.0.0.1", "target": release}, "stale")
	})
	runTasks(s, func(testing.TB) []string { return kits.Saved() }, []appTask{
		{
			name: "a form of Ant Design", path: "/kits/antd.html", vars: values{"title": "Taxi", "amount": "12.50"},
			record: func(s *stage) {
				s.fill("#title", "Taxi")
				s.fill("#amount", "12.50")
				s.click("text=Submit")
			},
			replays: []appReplay{
				does(expense("Tax", "7"), `+{"title":"Tax","amount":7}`),
				does(expense("Hotel", "5000"), `+{"title":"Hotel","amount":5000}`),
				fails(expense("Yacht", "7000"), `holds "5000.00"`),
				fails(expense("Lunch", "plenty"), "did not keep a value"),
				fails(expense("", "1"), "Title: "),
			},
		},
		{
			name: "a date of Ant Design", path: "/kits/antd.html", vars: values{"day": "2027-03-04"},
			record: func(s *stage) {
				s.fill("#title", "Taxi")
				s.fill("#date", "2027-03-04")
				s.click("text=Submit")
			},
			replays: []appReplay{fails(values{"day": "2027-02-30"}, "2027-02-30"), fails(values{"day": "soon"}, "Outcome: rejected")},
		},
		{
			name: "a form of UI5", path: "/kits/ui5.html", vars: values{"day": "04.03.2027", "quantity": "12"},
			record: func(s *stage) {
				s.do("wait_for", "text", "Delivery")
				s.fill(`role=textbox[name="Delivery"]`, "04.03.2027")
				s.fill("role=spinbutton", "12")
				s.click(`role=button[name="Save"]`)
			},
			replays: []appReplay{
				does(values{"day": "05.06.2027", "quantity": "1"}, `+{"date":"2027-06-05","qty":1}`),
				does(values{"day": "31.12.2027", "quantity": "120"}, `+{"date":"2027-12-31","qty":120}`),
				fails(values{"day": "05.06.2027", "quantity": "1.5"}, "1.5"),
				fails(values{"day": "05.06.2027", "quantity": "many"}, "many"),
				fails(values{"day": "05.06.2027", "quantity": ""}, "Quantity"),
			},
		},
		{
			name: "a row of Ant Design", path: "/kits/antd.html", vars: record("EXP-3"),
			record: func(s *stage) {
				s.click(`tr:has-text("EXP-3") >> text=Reject`)
				s.click("text=OK")
			},
			replays: []appReplay{
				does(record("EXP-1"), `+{"reject":"EXP-1"}`), does(record("EXP-10"), `+{"reject":"EXP-10"}`),
				fails(record("EXP-"), noRecord), fails(record("EXP-99"), noRecord), fails(record("Person 1"), noRecord),
			},
		},
		{
			name: "a row of UI5", path: "/kits/ui5.html", vars: record("PR-103"),
			record: func(s *stage) {
				s.do("wait_for", "text", "Release")
				s.click(inRow(s, "PR-103", `Release"`))
			},
			replays: []appReplay{
				does(record("PR-100"), `+{"release":"PR-100"}`), does(record("PR-104"), `+{"release":"PR-104"}`),
				fails(record("PR-10"), noRecord), fails(record("PR-999"), noRecord), fails(record("Buyer 1"), noRecord),
			},
		},
		{
			name: "a row of ag-grid", path: "/kits/grid.html", vars: record("PO-1002"),
			record: func(s *stage) {
				s.do("wait_for", "text", "Cancel")
				s.click(inRow(s, "PO-1002", `button "Cancel"`))
			},
			replays: []appReplay{
				does(record("PO-1000"), `+{"cancel":"PO-1000"}`), does(record("PO-1007"), `+{"cancel":"PO-1007"}`),
				fails(record("PO-100"), noRecord), fails(record("PO-9999"), noRecord), fails(record("Vendor 7"), noRecord),
			},
		},
	})
}
