package tools_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/sheet"
)

// table calls extract_table, and follows its offsets to the end.
func (d driver) table(given args) playbook.TableData {
	d.t.Helper()
	var whole playbook.TableData
	for more := true; more; {
		var part playbook.TableData
		request := d.with(given)
		request["offset"] = len(whole.Data)
		if err := json.Unmarshal([]byte(d.Text("extract_table", request)), &part); err != nil {
			d.t.Fatal(err)
		}
		part.Data = append(whole.Data, part.Data...)
		whole, more = part, part.More != ""
	}
	return whole
}

// tableLines writes the header and each row with bars between the cells.
func tableLines(table playbook.TableData) []string {
	lines := []string{strings.Join(table.Columns, "|")}
	for _, row := range table.Data {
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

func numberedLines(header string, count int, line func(i int) string) []string {
	lines := []string{header}
	for i := range count {
		lines = append(lines, line(i))
	}
	return lines
}

// pagedPage shows rows R0 to R24, ten at a time. Its script defines go, which a click calls.
func pagedPage(controls, script string) string {
	return `<table><thead><tr><th>Id<tbody id=rows></table>` + controls + `<script>
		let at = 0;
		const draw = (from, to) => rows.innerHTML = Array.from({length: Math.min(to, 25) - from}, (_, i) => "<tr><td>R" + (from + i)).join("");
		draw(0, 10);` + script + `</script>`
}

func TestExtractTable(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const nextButton = `<button id=next onclick="go()">Next</button>`
	ids := func(count int) []string {
		return numberedLines("Id", count, func(i int) string { return fmt.Sprint("R", i) })
	}
	for _, c := range []struct {
		name, html string
		given      args
		want       []string
		partial    string
	}{
		{
			name: "spans",
			html: `<table><thead><tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Q1<th>Q2</thead>
				<tr><th rowspan=2>North<td>1<td>2<tr><td colspan=2>none<tr hidden><td>x<tr><th>South<td><td>4<tfoot><tr><td>Sum<td>1<td>6</table>`,
			want: []string{"Region|Sales / Q1|Sales / Q2", "North|1|2", "North|none|none", "South||4"},
		},
		{
			name: "fields, ticks and links",
			html: `<table><tr><th><input type=checkbox><th style="text-transform:uppercase">No<th>State<th>Qty<th>Paid<th hidden>Id<th>Key
				<tr><td><input type=checkbox checked><td><a href="https://shop.test/o/1">007</a><input type=hidden value=9><td><select><option>Open<option selected>Held</select>
				<td><input value=3><td><img alt=Yes><td hidden>1<td><input type=password value=hunter2></table>`,
			want: []string{"column 1|No|State|Qty|Paid|Key|No link", "true|007|Held|3|Yes|••••••|https://shop.test/o/1"},
		},
		{
			name: "inside a layout table, with a header apart",
			html: `<table><tr><td>Menu<td><div><div><table><tr><th>A<th>B</table></div><div><table><tr><td>1<td>2<tr><td>1<td>2</table></div></div></table>`,
			want: []string{"A|B", "1|2", "1|2"},
		},
		{
			name: "in a frame",
			html: `<iframe srcdoc="<table><tr><th>A<tr><td>1</table>"></iframe>`,
			want: []string{"A", "1"},
		},
		{
			name: "a message is no row",
			html: `<table><tr><th>A<th>B<tr><td colspan=2>No results</table>`,
			want: []string{"A|B"},
		},
		{
			name: "pinned cells, and a count that is not met",
			html: `<div role=grid aria-rowcount=500 style="display:flex"><div><div role=row aria-rowindex=1><span role=gridcell>PO-1</span></div>
				<div role=row aria-rowindex=2><span role=gridcell>PO-2</span></div></div><div style="position:relative;width:200px">
				<div role=row aria-rowindex=2 style="position:absolute;top:18px"><span role=gridcell>Birch</span></div>
				<div role=row aria-rowindex=1 style="position:absolute;top:0"><span role=gridcell>Acme</span></div></div></div>`,
			want:    []string{"column 1|column 2", "PO-1|Acme", "PO-2|Birch"},
			partial: "about 500 rows",
		},
		{
			name: "cards",
			html: `<nav><a href=/a>Home</a><a href=/b>Shop</a></nav><main><div class="card new"><h3><a href="https://shop.test/1">Lamp</a></h3><span class=price>9.50</span>
				<p><b>Stock:</b> 4</p></div><div class=card><h3>Desk</h3><span class=badge>Sale</span><span class=price>80</span><dl><dt>Stock<dd>0</dl></div></main>`,
			want: []string{"title|price|Stock|badge|title link", "Lamp|9.50|4||https://shop.test/1", "Desk|80|0|Sale|"},
		},
		{
			name:  "cards, with one on the last page",
			html:  `<div id=list><p class=c><i>a</i><i>1</i><p class=c><i>b</i><i>2</i></div><button onclick="list.innerHTML='<p class=c><i>c</i><i>3</i>';this.remove()">Next</button>`,
			given: args{"target": ".c", "next": "text=Next"},
			want:  []string{"text|text 2", "a|1", "b|2", "c|3"},
		},
		{
			name:  "pages that load late",
			html:  pagedPage(nextButton, `const go = () => { rows.innerHTML = ""; at += 10; next.disabled = at == 20; setTimeout(() => draw(at, at + 10), 600) }`),
			given: args{"next": "#next"}, want: ids(25),
		},
		{
			name:  "load more",
			html:  pagedPage(nextButton, `const go = () => { at += 10; draw(0, at + 10); next.hidden = at == 20 }`),
			given: args{"next": "#next"}, want: ids(25),
		},
		{
			name:  "pages that overlap and go round",
			html:  pagedPage(nextButton, `const go = () => { at = (at + 8) % 24; draw(at, at + 10) }`),
			given: args{"next": "#next"}, want: ids(25),
		},
		{
			name: "numbered pages",
			html: pagedPage(`<p id=pager></p>`, `const go = (n) => { draw(n * 10 - 10, n * 10);
				pager.innerHTML = [1, 2, 3].map(i => i == n ? "<b>" + i + "</b>" : "<a href=# onclick=go(" + i + ")>" + i + "</a>").join(" ") }; go(1)`),
			given: args{"next": `role=link[name="2"]`}, want: ids(25),
		},
		{
			name:  "next does nothing",
			html:  pagedPage(nextButton, `const go = () => {}`),
			given: args{"next": "#next"}, want: ids(10), partial: "brought no other rows",
		},
		{name: "next not given", html: pagedPage(nextButton, ""), want: ids(10), partial: `pass next="role=button[name=\"Next\"]"`},
		{
			name:  "max_rows",
			html:  pagedPage(nextButton, `const go = () => { at += 10; draw(at, at + 10) }`),
			given: args{"next": "#next", "max_rows": 12}, want: ids(12), partial: "max_rows=12",
		},
		{
			name: "a virtual list of equal rows with no index",
			html: `<div id=pane style="height:200px;overflow:auto"><div id=list style="height:2000px;position:relative"></div></div><script>
				const draw = () => list.innerHTML = Array.from({length: 11}, (_, i) => i + Math.floor(pane.scrollTop / 20)).filter(i => i < 100)
					.map(i => "<div class=row style='position:absolute;height:20px;top:" + i * 20 + "px'><span class=id>R" + Math.floor(i / 25) + "</span></div>").join("");
				pane.onscroll = draw; draw()</script>`,
			given: args{"target": ".row"},
			want:  numberedLines("id", 100, func(i int) string { return fmt.Sprint("R", i/25) }),
		},
		{
			name: "a list that grows at its end",
			html: `<style>td{height:100px}</style>` + pagedPage("", `onscroll = () => {
				if (scrollY + innerHeight >= document.body.scrollHeight - 20) setTimeout(() => draw(0, rows.rows.length + 10), 50) }`),
			want: ids(25),
		},
		{
			name:  "pages that come in parts, with next disabled meanwhile",
			html:  pagedPage(nextButton, `const go = () => { at += 10; draw(at, at + 2); next.disabled = true; setTimeout(() => { draw(at, at + 10); next.disabled = at == 20 }, 300) }`),
			given: args{"next": "#next"}, want: ids(25),
		},
		{
			name: "a list that says it is loading",
			html: `<style>td{height:100px}</style>` + pagedPage("<p id=sign hidden>Loading…</p>", `onscroll = () => {
				if (at++ == 0) { sign.hidden = false; setTimeout(() => { draw(0, 25); sign.textContent = "25 of 25 rows" }, 1600) } }`),
			want: ids(25),
		},
		{
			name:  "the next page is an error",
			html:  pagedPage(nextButton, `const go = () => rows.innerHTML = "<tr><td colspan=2>Could not load"; document.querySelector("th").colSpan = 2; rows.querySelectorAll("tr").forEach(r => r.insertCell())`),
			given: args{"next": "#next"}, partial: `says "Could not load"`,
			want: numberedLines("Id|Id 2", 10, func(i int) string { return fmt.Sprint("R", i, "|") }),
		},
		{
			name: "a live value is no new page",
			html: `<table><tr><th>Id<tbody id=rows></table>` + nextButton + `<script>
				const draw = (from) => rows.innerHTML = [0, 1, 2, 3].map(i => "<tr><td>R" + (from + i)).join(""); draw(0);
				const go = () => { rows.rows[3].cells[0].append("*"); setTimeout(() => { draw(4); next.remove() }, 600) }</script>`,
			given: args{"next": "#next"}, want: ids(8),
		},
		{
			name:  "placeholders are no rows",
			html:  pagedPage(nextButton, `const go = () => { at += 10; rows.innerHTML = "<tr><td>…".repeat(10); next.hidden = at == 20; setTimeout(() => draw(at, at + 10), 300) }`),
			given: args{"next": "#next"}, want: ids(25),
		},
		{name: "a pager in German", html: pagedPage(`<a href=#>Weiter »</a>`, ""), want: ids(10), partial: "Weiter"},
		{name: "a stated range", html: pagedPage(`<p>Zeige 1 bis 10 von 1.025 Einträgen`, ""), want: ids(10), partial: "1 bis 10 von 1.025"},
		{name: "a range that is met", html: pagedPage(`<p>1–10 of 10</p>`+nextButton, ""), want: ids(10)},
		{name: "a later page", html: pagedPage(`<p>21–30 of 30`, ""), want: ids(10), partial: "reading began"},
		{
			name: "next is spent too soon", html: pagedPage(`<p>Page 1 of 3</p><button disabled>Next</button>`, ""),
			given: args{"next": "text=Next"}, want: ids(10), partial: "Page 1 of 3",
		},
		{
			name: "a pager in a row, under a header of plain cells",
			html: `<table id=t></table><script>const go = (n) => t.innerHTML = "<tr><td><b>Id</b><td><b>Qty</b><tr><td>R" + n + "<td>1<tr><td colspan=2>Note " + n +
				" <a href=#>Show more</a><tr><td colspan=2>" + [1, 2].map(i => i == n ? "<span>" + i + "</span>" : "<a href=# onclick=go(" + i + ")>" + i + "</a>").join(" "); go(1)</script>`,
			given: args{"next": `role=link[name="2"]`},
			want:  []string{"Id|Qty", "R1|1", "Note 1 Show more|Note 1 Show more", "R2|1", "Note 2 Show more|Note 2 Show more"},
		},
		{
			name: "a header apart, with a copy and a row for measuring",
			html: `<div><table><thead><tr><th>A<th>B</table></div><div><table style="border-spacing:0"><thead><tr><th>A<th>B<tbody>
				<tr aria-hidden=true style="font-size:0"><td style="padding:0">A<td style="padding:0">B<tr><td>1<td>2</table></div>`,
			want: []string{"A|B", "1|2"},
		},
		{
			name: "a row that is level with the header",
			html: `<div role=grid><div><div role=row><span role=columnheader>A</span></div></div>
				<div style="margin-top:-20px"><div role=row><span role=gridcell>1</span></div><div role=row><span role=gridcell>2</span></div></div></div>
				<style>[role=row]{height:20px}</style>`,
			want: []string{"A", "1", "2"},
		},
		{
			name: "rows of plain elements",
			html: `<style>.r{display:flex}.r>*{width:90px}</style><div><div class="r head"><p>Id<p>Note<p>Qty</div>
				<div class=r><p>R1<p><p>4</div><div class=r><p>R2<p>late<p>5</div></div>`,
			want: []string{"Id|Note|Qty", "R1||4", "R2|late|5"},
		},
		{
			name: "plain elements under a table that is only a header",
			html: `<style>.r{display:flex}.r>*,th{width:90px}</style><div><table><tr><th>Id<th>Qty</table></div>
				<div><div><div class=r><p>R1<p>4</div><div class=r><p>R2<p>5</div></div></div>`,
			want: []string{"Id|Qty", "R1|4", "R2|5"},
		},
		{
			name: "pinned columns in tables of their own",
			html: `<style>.panes{display:flex}td,th{width:80px}</style><div class=panes><div><table><tr><th>Id</table></div><div><table><tr><th>Name<th>Qty</table></div></div>
				<div class=panes><div><table><tr><td>R1<tr><td>R2</table></div><div><table><tr><td>Acme<td>4<tr><td>Birch<td>5</table></div></div>`,
			want: []string{"Id|Name|Qty", "R1|Acme|4", "R2|Birch|5"},
		},
		{
			name: "sections are no cards",
			html: `<div class=box><h1>A long introduction to the shop</h1><blockquote>It goes on</blockquote></div>
				<div class=box><ul><li><b class="big item-name">Lamp</b><li><b class="big item-name">Desk</b></ul></div>`,
			want: []string{"item-name", "Lamp", "Desk"},
		},
		{
			name: "cards whose fields share a class",
			html: `<div class=card><div><p class="text gray">Lamp<p class="text bold">9</div><i class="state ok">In</i></div>
				<div class=card><div><p class="text red">Sale<p class="text gray">Desk<p class="text bold">80</div><i class="state bad">Out</i></div>`,
			want: []string{"text|text 2|state|text 3", "Lamp|9|In|", "Desk|80|Out|Sale"},
		},
		{
			name: "more than a reply holds",
			html: `<table><tr><th>Id</tr><tbody id=rows></table><script>rows.innerHTML = Array.from({length: 3000}, (_, i) => "<tr><td>R" + i).join("")</script>`,
			want: ids(3000),
		},
	} {
		r.run(t, c.name, func(t *testing.T, d driver) {
			d.open(c.html)
			got := d.table(c.given)
			if diff := cmp.Diff(c.want, tableLines(got)); diff != "" {
				t.Error(diff)
			}
			if got.Total != len(got.Data) || (got.Partial == "") != (c.partial == "") || !strings.Contains(got.Partial, c.partial) {
				t.Errorf("total %d of %d rows, partial %q, want %q", got.Total, len(got.Data), got.Partial, c.partial)
			}
		})
	}
	r.run(t, "refusals", func(_ *testing.T, d driver) {
		d.open(`<table id=a><tr><th>A<tr><td>1</table><table id=b><tr><th>B<tr><td>2</table>`)
		d.fails("extract_table", nil, "2 tables match", "#a (1 rows): A", "#b")
		d.fails("extract_table", args{"target": "#c"}, "nothing visible matches")
		d.fails("extract_table", args{"target": "#a", "path": "rows.txt"}, "must end in .csv or .xlsx")
		d.fails("extract_table", args{"target": "#a", "path": filepath.Join(r.dataDir, "rows.csv")}, "refused")
	})
	r.run(t, "to a file", func(t *testing.T, d driver) {
		d.open(`<table><tr><th>Code<th hidden>Cost<tr><td>007<tr><td>=1+1</table>`)
		path := filepath.Join(t.TempDir(), "rows.xlsx")
		d.do("extract_table", args{"path": path}, `"total":2`, "hides were not read: Cost")
		written, err := sheet.Read(path, "", []string{"code"})
		if err != nil || fmt.Sprint(written.Rows) != "[{2 [007]} {3 [=1+1]}]" {
			t.Errorf("got %v, %v", written, err)
		}
	})
	r.run(t, "run_js pages one value", func(t *testing.T, d driver) {
		d.open(`<script>runs = 0</script>`)
		const script = `runs++; return "ü\n".repeat(12000)`
		notice := regexp.MustCompile(`\n\[\d+ more characters; .* offset=(\d+)\]$`)
		whole := ""
		for offset := "0"; offset != ""; {
			reply := d.do("run_js", args{"script": script, "offset": json.Number(offset)})
			offset = ""
			if match := notice.FindStringSubmatch(reply); match != nil {
				reply, offset = strings.TrimSuffix(reply, match[0]), match[1]
			}
			whole += reply
		}
		if runs := d.do("run_js", args{"script": "runs"}); whole != strings.Repeat("ü\n", 12000) || runs != "1" {
			t.Errorf("got %d bytes from %s runs", len(whole), runs)
		}
	})
}
