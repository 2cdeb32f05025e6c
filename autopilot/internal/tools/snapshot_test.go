package tools_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
)

var refNumber = regexp.MustCompile(`ref=e\d+`)

// outline checks the whole snapshot, with every ref written as "ref".
func (d driver) outline(want string) {
	d.t.Helper()
	_, got, _ := strings.Cut(d.do("snapshot", nil), "\n\n")
	if diff := cmp.Diff(want, refNumber.ReplaceAllString(got, "ref")); diff != "" {
		d.t.Errorf("snapshot (-want +got):\n%s", diff)
	}
}

const blocked = "\n[The rest of the page is blocked until this closes.]"

func TestSnapshotIsTrue(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	r.run(t, "a modal comes first, and hides what it blocks", func(t *testing.T, d driver) {
		d.open(testsite.Table(200) + `<button id=all onclick="ask.showModal()">Delete all</button><dialog id=ask>Really? <button onclick="ask.close()">No</button></dialog>`)
		d.click("#all", `+   button "No" [ref=`, "Page text:\nReally? No\n\nOrders")
		d.outline("dialog\n  text: Really?\n  button \"No\" [ref]" + blocked)
		lacks(t, d.do("snapshot", args{"query": "td a"}), "Order")
		head, _, _ := strings.Cut(d.click("text=No", "- dialog"), "Page text:")
		lacks(t, head, "Order")
	})

	r.run(t, "a veil blocks as a modal does", func(_ *testing.T, d driver) {
		d.open(`<button>Pay</button><div style="position:fixed;inset:0;background:#0008"></div>
			<div role=dialog aria-label=Cookies style="position:fixed;top:99px"><button>Accept</button></div><p role=alert style="position:fixed;bottom:0">Offline</p>`)
		d.outline("dialog \"Cookies\"\n  button \"Accept\" [ref]\nalert\n  text: Offline" + blocked)
		d.open(`<div style="position:fixed;inset:0"><button>Inside the application's frame</button></div>`)
		d.outline(`button "Inside the application's frame" [ref]`)
		d.open(`<button>Pay</button><div role=dialog aria-modal=true aria-label=Tip>Blocks nothing</div>`)
		d.outline("dialog \"Tip\"\n  text: Blocks nothing\nbutton \"Pay\" [ref]")
	})

	r.run(t, "what only dresses a field is left out", func(_ *testing.T, d driver) {
		d.open(`<div style="position:relative"><label id=name style="position:absolute">Client</label><div role=combobox aria-labelledby=name style="height:30px"></div>
			<fieldset aria-hidden=true style="position:absolute;inset:0"><legend>Client</legend></fieldset></div>
			<div class=gutter aria-hidden=true>1</div><div class="editor editor-focused notes" contenteditable>Hi</div>
			<p style="position:absolute;opacity:0;pointer-events:none">Upload failed</p>`)
		d.outline("combobox \"Client\" [ref]\ntextbox [ref] [\"editor notes\"] = \"Hi\"")
	})

	r.run(t, "a list that is marked twice is one", func(_ *testing.T, d driver) {
		d.open(`<div role=combobox><label for=keys>Client</label> <span>Acme</span><input id=keys role=combobox></div>`)
		d.outline(`combobox "Client" [ref] = "Acme"`)
	})

	r.run(t, "what is inert, folded or off screen is left out", func(_ *testing.T, d driver) {
		d.open(`<div style="height:0;overflow:hidden"><a href=#x>Folded</a><button style="position:fixed;top:99px">Escapes</button></div>
			<p inert><button>Inert</button></p><nav style="position:fixed;left:-400px;width:300px"><a href=#y>Drawer</a></nav>`)
		d.outline(`button "Escapes" [ref]`)
	})

	r.run(t, "whatever reacts has a ref and a hint", func(_ *testing.T, d driver) {
		d.open(`<style>i, span { display: inline-block; min-width: 16px; height: 16px } .like:hover, .mail, .mail i { cursor: pointer } .save::before { content: "Save" }</style>
			<div id=root style="height:300px"><p>Post <span class=like></span> <span id=more>+</span> <span class=knob tabindex=0></span></p>
			<div class=mail>From Ada <i title=Star></i> <i class=trash></i></div>
			<button><i class="fa fa-pencil"></i></button><button data-testid=remove><img src=bin.png></button><button class=save></button>
			<a href=/a/1>Details</a> <a href="?page=2">Next</a> <a href={other}/x>Away</a></div>
			<script>for (const el of [more, root]) el.addEventListener("click", () => document.title += el.id)</script>`)
		d.outline(`text: Post
clickable [ref] ["like"]
clickable "+" [ref] ["more"]
clickable [ref] ["knob"]
clickable [ref]
  text: From Ada
  clickable "Star" [ref]
  clickable [ref] ["trash"]
button [ref] ["fa-pencil"]
button [ref] ["remove bin.png"]
button "Save" [ref]
link "Details" [ref] -> /a/1
link "Next" [ref] -> ?page=2
link "Away" [ref] -> ` + d.site.Other + "/x")
		d.click(d.ref(`clickable "+"`))
		d.js("document.title", "moreroot")
	})

	r.run(t, "listeners in a frame leave it usable", func(_ *testing.T, d driver) {
		d.open(`<iframe srcdoc="<body contenteditable onclick=''>old"></iframe><p onclick="">Outer`)
		d.do("fill", args{"target": d.ref("textbox"), "text": "new"}, `= "new"`)
	})

	r.run(t, "names", func(_ *testing.T, d driver) {
		for html, name := range map[string]string{
			`<style>a::before { content: "Open " } a::after { content: "★" / "starred" }</style><a href=#>file</a>`:                    `link "Open file starred"`,
			`<label><input type=checkbox> Flash <input value=3> times every <select><option>day<option selected>week</select></label>`: `checkbox "Flash 3 times every week"`,
			`<button aria-labelledby=a></button><p id=a hidden>Hidden <span hidden>twice</span></p>`:                                   `button "Hidden twice"`,
			`<button aria-labelledby=a></button><p id=a>Shown <span hidden>not this</span></p>`:                                        `button "Shown"`,
			`<button id=b aria-label=Delete aria-labelledby="b f"></button><a id=f href=#>notes.txt</a>`:                               `button "Delete notes.txt"`,
			`<h1>Page <a href=#><img alt=one src=data:,></a></h1>`:                                                                     `link "one"`,
			`<label><input type=checkbox> Key <input type=password value=hunter2></label>`:                                             `checkbox "Key"`,
		} {
			d.open(html)
			d.do("snapshot", nil, name+" [ref=")
		}
		d.open(`<style>button::after { content: ":" }</style><button>Save</button>`)
		d.click(`role=button[name="Save"]`, `button "Save:"`)
	})

	r.run(t, "grid rows are whole and in order", func(_ *testing.T, d driver) {
		d.open(`<div role=grid aria-rowcount=501 style="display:flex"><div>
			<div role=row aria-rowindex=1><b role=columnheader>No</b></div><div role=row aria-rowindex=2><b role=gridcell>PO-1</b></div><div role=row aria-rowindex=3><b role=gridcell>PO-2</b></div></div>
			<div style="display:flex;flex-direction:column-reverse"><div role=row aria-rowindex=3><b role=gridcell tabindex=-1>Birch</b></div>
			<div role=row aria-rowindex=2><b role=gridcell>Acme</b></div><div role=row aria-rowindex=1><b role=columnheader>Vendor</b></div></div></div>`,
			"No\tVendor\nPO-1\tAcme\nPO-2\tBirch")
		d.outline("grid [ref] [2 of 500 rows]\n  row: No | Vendor\n  row: PO-1 | Acme\n  row: PO-2 | Birch [ref]")
	})

	r.run(t, "text has what is chosen, typed and ticked", func(t *testing.T, d driver) {
		lacks(t, d.open(`<table><tr><td>INV-1<td><select><option>Open<option selected>Paid</select><td><input value=120.50><td><input type=checkbox checked>
			<td><img alt=Overdue src=data:,><td><input type=password value=hunter2></table>`, "INV-1\tPaid\t120.50\t[x]\tOverdue"), "Open", "hunter2")
		d.fails("wait_for", args{"text": "120.50", "timeout_seconds": 0.01}, "did not appear")
	})

	r.run(t, "a lazy frame is named, and a turned one is clicked", func(_ *testing.T, d driver) {
		d.site.Page("/inner", `<button onclick="this.after('Pressed')">Go</button>`)
		d.open(`<div style="height:20000px">Top</div><iframe loading=lazy src=/inner></iframe>`, "a frame that loads once in view")
		d.do("scroll", args{"target": d.ref("iframe")}, "into view")
		d.do("wait_for", args{"text": "Go"})
		d.open(`<div style="scale:.8"><iframe style="margin:200px;transform:rotate(40deg)" src=/inner></iframe></div>`)
		d.click("button", "Pressed")
	})
}

func TestRepliesSayWhatChanged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const page = `<p>Standing text</p><p id=state>Draft</p><input id=urgent type=checkbox aria-label=Urgent><button id=idle>Idle</button><a href=/next>Next</a>
		<button id=send onclick="state.remove(); urgent.checked = true; this.insertAdjacentHTML('afterend', '<button onclick=this.remove()>Undo</button>')">Send</button>`
	r.site.Page("/next", `<button>Arrived</button>`)
	changes := "Changes:\n~ checkbox \"Urgent\" [ref] [checked]\n+ button \"Undo\" [ref]\n- text: Draft"

	r.run(t, "before the page's text", func(t *testing.T, d driver) {
		d.open(page)
		if got := refNumber.ReplaceAllString(d.click("#send"), "ref"); !strings.Contains(got, changes+"\n\nPage text:\nStanding text") {
			t.Errorf("click = %s", got)
		}
		lacks(t, d.click("text=Next", "Page text:\nArrived"), "Changes")
	})

	r.browser.ChangesOnly = true
	r.run(t, "alone", func(t *testing.T, d driver) {
		d.open(page, `button "Send" [ref=`)
		d.click("#idle", "No change on the page.")
		reply := d.click("#send")
		if !strings.HasSuffix(refNumber.ReplaceAllString(reply, "ref"), changes) {
			t.Errorf("click = %s", reply)
		}
		d.click(regexp.MustCompile(`"Undo" \[ref=(e\d+)`).FindStringSubmatch(reply)[1], `- button "Undo"`)
		d.click("text=Next", `button "Arrived" [ref=`)
	})

	r.run(t, "once a shadow root has faded", func(_ *testing.T, d driver) {
		d.open(`<p id=note>Draft</p><button onclick="fade()">Close</button><script>
			note.attachShadow({mode: "open"}).innerHTML = "<div><slot></slot></div>";
			const fade = () => note.shadowRoot.firstChild.animate({opacity: 0}, 250).finished.then(() => note.hidden = true)</script>`)
		d.click("text=Close", "- text: Draft")
	})

	r.run(t, "within a bound, and masked", func(t *testing.T, d driver) {
		d.secrets.Add("correct-horse")
		d.open(fmt.Sprintf(`<button onclick="this.outerHTML = '<p>correct-' + 'horse' + '<p>A line of text'.repeat(%d)">Go</button>`, 2000))
		reply := d.click("button", "[masked]", "more lines; call snapshot]")
		if len(reply) > 6000 {
			t.Errorf("the reply has %d bytes", len(reply))
		}
	})
}
