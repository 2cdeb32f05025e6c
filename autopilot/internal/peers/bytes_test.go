package peers_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/peers"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testapp"
)

// field is a value for the element whose line of a snapshot matches a pattern.
type field struct {
	// kind is "textbox", "checkbox" or "combobox" for a native field. For a list that
	// the page draws, it is "list", "search" if typing narrows that, or "covered
	// list" if only the element around it takes a click.
	kind, pattern, value string
}

// assistant stands for a model that knows only what the replies have told it. It
// reads the page only when the element or the text that it needs was in no reply.
type assistant struct {
	t      testing.TB
	client *mcptest.Client
	// ours is set for autopilot, and not for Playwright MCP.
	ours bool
	// known is the replies since the page was loaded, and hasRead whether one showed all of it.
	known        string
	hasRead      bool
	address      string
	calls, bytes int
}

var pageAddress = regexp.MustCompile(`(?:Current|Page) URL: (\S+)`)

func (a *assistant) call(tool string, given args) {
	a.t.Helper()
	if a.ours {
		given["profile"] = "127.0.0.1"
	} else {
		tool = "browser_" + tool
	}
	reply := a.client.Text(tool, given)
	if testing.Verbose() {
		a.t.Logf("%s %v: %d bytes\n%s", tool, given, len(reply), reply)
	}
	a.calls++
	a.bytes += len(reply)
	if match := pageAddress.FindStringSubmatch(reply); match != nil && match[1] != a.address {
		a.address, a.known, a.hasRead = match[1], "", false
	}
	a.known += reply + "\n"
}

// find returns the last match of a pattern. Playwright MCP takes a snapshot of a
// new page, and after that uses its search, which costs fewer bytes.
func (a *assistant) find(pattern, words string) []string {
	a.t.Helper()
	for range 3 {
		if matches := regexp.MustCompile(pattern).FindAllStringSubmatch(a.known, -1); matches != nil {
			return matches[len(matches)-1]
		}
		switch {
		case a.ours:
			a.call("snapshot", args{"query": words})
		case a.hasRead:
			a.call("find", args{"text": words})
		default:
			a.call("snapshot", args{})
			a.hasRead = true
		}
	}
	a.t.Fatalf("no %s in:\n%s", pattern, a.known)
	return nil
}

var lastWords = regexp.MustCompile(`[\w -]+`)

func (a *assistant) ref(pattern string) string {
	a.t.Helper()
	words := lastWords.FindAllString(pattern, -1)
	return a.find(pattern+`.*?\[ref=(\w+)`, words[len(words)-1])[1]
}

// see makes sure of an outcome, as a model would before it reports one.
func (a *assistant) see(text string) {
	a.t.Helper()
	a.hasRead = true
	a.find(regexp.QuoteMeta(text), text)
}

// open waits for an application that draws itself late, and counts that for neither server.
func (a *assistant) open(url, ready string) {
	a.call("navigate", args{"url": url})
	if ready == "" || strings.Contains(a.known, ready) {
		return
	}
	calls := a.calls
	a.call("wait_for", args{"text": ready})
	a.calls = calls
}

func (a *assistant) click(pattern string) {
	a.t.Helper()
	a.call("click", args{"target": a.ref(pattern)})
}

// fill uses one call for as many fields as the server can set in one.
func (a *assistant) fill(fields ...field) {
	a.t.Helper()
	var together []args
	var lists []field
	for _, f := range fields {
		switch {
		case a.ours:
			together = append(together, args{"target": a.ref(f.pattern), "value": f.value})
		case strings.HasSuffix(f.kind, "list") || f.kind == "search":
			lists = append(lists, f)
		default:
			together = append(together, args{"target": a.ref(f.pattern), "value": f.value, "type": f.kind, "name": "field"})
		}
	}
	a.call("fill_form", args{"fields": together})
	for _, f := range lists {
		a.pick(f)
	}
}

// pick is Playwright MCP's way with a list that the page draws: open it, perhaps
// type into what then has the focus, find the option, and click it.
func (a *assistant) pick(f field) {
	a.t.Helper()
	opener := a.ref(f.pattern)
	if f.kind == "covered list" {
		opener = a.find(`\[ref=(\w+)\].*:\n.*`+f.pattern, f.value)[1]
	}
	a.call("click", args{"target": opener})
	if f.kind == "search" {
		a.call("type", args{"target": "*:focus", "text": f.value})
	}
	a.call("click", args{"target": a.find(`(?:option|generic|treeitem) "`+f.value+`".*\[ref=(\w+)`, f.value)[1]})
}

type task struct {
	name string
	work func(*assistant)
	// stored reads the effect from the application, which must then give want.
	stored func() string
	want   string
}

func tasks(b *testing.B) []task {
	django, kits := testapp.Django(b), testapp.Kits(b)
	lastSaved := func() string {
		saved := kits.Saved()
		return saved[len(saved)-1]
	}
	return []task{{
		name: "Django: log in, add an invoice",
		work: func(a *assistant) {
			a.open(django.URL+"/admin/office/invoice/add/", "")
			a.fill(field{"textbox", `textbox "Username`, testapp.Username}, field{"textbox", `textbox "Password`, testapp.Password})
			a.click(`button "Log in`)
			a.fill(field{"textbox", `textbox "Number`, "NEW-1"}, field{"textbox", `textbox "Due`, "2031-02-03"}, field{"textbox", `spinbutton "Amount`, "120.5"},
				field{"combobox", `combobox "Status`, "Paid"}, field{"checkbox", `checkbox "Urgent`, "true"}, field{"list", `Customer:"?\n(?:.*\n.*aria-hidden.*\n)?.*combobox`, "Birch Ltd"})
			a.click(`button "Save"`)
			a.see("added successfully")
		},
		stored: func() string {
			return django.SQL(b, "select c.name, due, amount, status, urgent from office_invoice i join office_customer c on c.id = customer_id where number = 'NEW-1'")[0]
		},
		want: "Birch Ltd|2031-02-03|120.5|paid|1",
	}, {
		name: "Django: search, edit",
		work: func(a *assistant) {
			a.open(django.URL+"/admin/office/invoice/", "")
			a.search(`textbox "Search`, "INV-137")
			a.click(`link "INV-137"`)
			a.fill(field{"textbox", `textbox "Note`, "disputed"})
			a.click(`button "Save"`)
			a.see("changed successfully")
		},
		stored: func() string { return django.SQL(b, "select number from office_invoice where note = 'disputed'")[0] },
		want:   "INV-137",
	}, {
		name: "Ant Design form",
		work: func(a *assistant) {
			a.open(kits.URL+"/kits/antd.html", "Submit")
			a.fill(field{"textbox", `textbox "\* Title`, "Taxi"}, field{"textbox", `spinbutton "Amount`, "120.5"}, field{"checkbox", `checkbox "Billable`, "true"},
				field{"list", `combobox "Category`, "Hotel"}, field{"search", `combobox "Cost centre`, "Centre 170"})
			a.click(`button "Submit`)
			a.see("Saved")
		},
		stored: lastSaved,
		want:   `{"title":"Taxi","category":"id2","centre":"id170","amount":120.5,"billable":true}`,
	}, {
		name: "UI5 form",
		work: func(a *assistant) {
			a.open(kits.URL+"/kits/ui5.html", "PR-104")
			a.fill(field{"textbox", `textbox "Material`, "Bolt"}, field{"textbox", `textbox "Delivery`, "03.02.2031"}, field{"checkbox", `checkbox "Urgent`, "true"},
				field{"covered list", `combobox "Plant`, "Osaka"}, field{"search", `combobox "Supplier`, "Birch"})
			a.click(`button "Save`)
			a.see("Saved")
		},
		stored: lastSaved,
		want:   `"supplier":"birch"`,
	}, {
		name: "ag-grid: edit a cell",
		work: func(a *assistant) {
			a.open(kits.URL+"/kits/grid.html", "PO-1003")
			a.editCell("39", "55")
		},
		stored: lastSaved,
		want:   `{"edit":"PO-1003","field":"qty","value":55}`,
	}}
}

func (a *assistant) search(pattern, text string) {
	if !a.ours {
		a.call("type", args{"target": a.ref(pattern), "text": text, "submit": true})
		return
	}
	a.call("fill", args{"target": a.ref(pattern), "text": text})
	a.call("press_key", args{"key": "Enter"})
}

func (a *assistant) editCell(old, text string) {
	cell := a.find(`(?:\| |gridcell ")`+old+`"? \[ref=(\w+)`, old)[1]
	if a.ours {
		a.call("fill", args{"target": cell, "text": text})
		return
	}
	a.call("click", args{"target": cell, "doubleClick": true})
	a.call("type", args{"target": "*:focus", "text": text, "submit": true})
}

// BenchmarkReplyBytes does five tasks with autopilot and with Playwright MCP, each
// on fresh applications, and compares the calls and the bytes of their replies' text.
func BenchmarkReplyBytes(b *testing.B) {
	kit := peers.Installed(b)
	b.Setenv("RPA_MCP_E2E", "1") // for the kits
	type cost struct{ calls, bytes int }
	var names []string
	measure := func(ours bool) (costs []cost) {
		cmd := kit.Playwright(b, "--timeout-action", "60000")
		if ours {
			cmd = kit.Autopilot(b)
			cmd.Env = append(cmd.Env, "AUTOPILOT_REPLY=changes")
		}
		client := mcptest.Start(b, cmd)
		names = nil
		var total cost
		for _, task := range tasks(b) {
			a := &assistant{t: b, client: client, ours: ours}
			task.work(a)
			for deadline := time.Now().Add(10 * time.Second); !strings.Contains(task.stored(), task.want); time.Sleep(100 * time.Millisecond) {
				if time.Now().After(deadline) {
					b.Fatalf("%s stored %s, want %s", task.name, task.stored(), task.want)
				}
			}
			names = append(names, task.name)
			costs = append(costs, cost{calls: a.calls, bytes: a.bytes})
			total = cost{calls: total.calls + a.calls, bytes: total.bytes + a.bytes}
		}
		names = append(names, "all five")
		return append(costs, total)
	}
	ours, theirs := measure(true), measure(false)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer table.Flush()
	fmt.Fprintln(table, "\n\tautopilot calls\tbytes\tplaywright calls\tbytes\tratio\t")
	var ratio float64
	for i, name := range names {
		ratio = float64(ours[i].bytes) / float64(theirs[i].bytes)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.2f\t\n", name, ours[i].calls, ours[i].bytes, theirs[i].calls, theirs[i].bytes, ratio)
	}
	b.ReportMetric(ratio, "bytes-ratio")
	b.ReportMetric(0, "ns/op")
}
