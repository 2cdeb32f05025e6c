package tools_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/shared/testapp"
)

// wantColumns extracts a whole table, and compares some of its columns with their source.
func (d driver) wantColumns(given args, want []string) {
	d.t.Helper()
	table := d.table(given)
	var chosen []int
	for name := range strings.SplitSeq(want[0], "|") {
		at := slices.Index(table.Columns, name)
		if at < 0 {
			d.t.Fatalf("no column %q in %q", name, table.Columns)
		}
		chosen = append(chosen, at)
	}
	got := []string{want[0]}
	for _, row := range table.Data {
		var cells []string
		for _, at := range chosen {
			cells = append(cells, row[at])
		}
		got = append(got, strings.Join(cells, "|"))
	}
	if diff := cmp.Diff(want, got); diff != "" || table.Partial != "" {
		d.t.Errorf("partial: %q\n%s", table.Partial, diff)
	}
}

func TestExtractTableFromDjango(t *testing.T) {
	t.Parallel()
	d := newRig(t).drive(t, "127.0.0.1")
	app := testapp.Django(t)
	list := app.URL + "/admin/office/invoice/"
	testsite.LogInToDjango(d.Client, list)
	d.do("extract_table", nil, `"total":25,"partial":"only this page was read`)

	want := append([]string{"Number|Customer|Note|Amount|Urgent|Status|Number link"}, app.SQL(t, `
		SELECT number, name, note, printf('%.2f', amount), iif(urgent, 'True', 'False'), 'Open', '`+list+`' || i.id || '/change/'
			|| iif(i.id > 225, '', '?_changelist_filters=p%3D' || (1 + (250 - i.id) / 25))
		FROM office_invoice i JOIN office_customer c ON c.id = customer_id ORDER BY i.id DESC`)...)
	if len(want) != 251 {
		t.Fatalf("the database has %d invoices", len(want)-1)
	}
	for _, next := range []string{".paginator .this-page + a", ".paginator"} {
		d.do("navigate", args{"url": list})
		d.wantColumns(args{"target": "#result_list", "next": next}, want)
	}
	d.do("navigate", args{"url": list + "?p=9"})
	d.do("extract_table", args{"next": ".paginator"}, `"total":50,"partial":"reading began at page 9`)
}

func TestExtractTableFromKits(t *testing.T) {
	t.Parallel()
	kits := testapp.Kits(t)
	r := newRig(t)
	orders := numberedLines("Order|Vendor|Qty", 500, func(i int) string { return fmt.Sprintf("PO-%d|Vendor %d|%d", 1000+i, i*7%50, i*13%97) })
	r.run(t, "ag-grid", func(_ *testing.T, d driver) {
		d.do("navigate", args{"url": kits.URL + "/kits/grid.html"})
		d.wantColumns(nil, orders)
		// It is now scrolled to its end.
		d.wantColumns(args{"target": "#g"}, orders)
	})
	r.run(t, "ag-grid with undrawn columns and pages", func(_ *testing.T, d driver) {
		d.do("navigate", args{"url": kits.URL + "/kits/grid.html"})
		d.do("run_js", args{"script": `api.updateGridOptions({pagination: true, paginationPageSize: 50, rowData: rowData.slice(0, 120), columnDefs: [
			{field: "order", pinned: "left"}, {field: "vendor"}, ...Array.from({length: 15}, (_, i) => ({headerName: "C" + i, field: "state"})), {field: "qty"}]})`})
		d.wantColumns(args{"next": `role=button[name="Next Page"]`}, orders[:121])
	})
	r.run(t, "UI5", func(_ *testing.T, d driver) {
		d.do("navigate", args{"url": kits.URL + "/kits/ui5.html"})
		d.do("wait_for", args{"text": "PR-100"})
		d.wantColumns(nil, numberedLines("No|Buyer", 200, func(i int) string { return fmt.Sprintf("PR-%d|Buyer %d", 100+i, i%9) }))
	})
	r.run(t, "Ant Design", func(_ *testing.T, d driver) {
		d.do("navigate", args{"url": kits.URL + "/kits/antd.html"})
		d.wantColumns(args{"next": ".ant-pagination-next"}, numberedLines("No|Sum", 45, func(i int) string { return fmt.Sprintf("EXP-%d|%d", i+1, i*11) }))
	})
}
