package page

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tableView is what a table draws at one moment.
type tableView struct {
	// Headings are by column key. Cards have none: their keys are their names.
	Headings map[string]string
	Rows     []tableRow
	Footer   []tableRow
	Cards    bool
	// MatchedCards means that the target selects the cards themselves.
	MatchedCards bool
	// Total and Width are the rows and columns that the table says it has, or 0.
	Total, Width int
	Busy         bool
	// HiddenColumns are the headings that are in the markup but not drawn.
	HiddenColumns []string
	// Document differs from one loaded document to the next.
	Document float64
	// Scrolled and Pane are the position and the height of what scrolls the rows.
	Scrolled, Pane float64
}

type tableRow struct {
	Cells []tableCell
	// Index is the row's aria-rowindex, or 0.
	Index int
	// Identity is a record's id in the markup, if it has one.
	Identity string
	// Spans means that one cell covers the row, as "Loading" or "No results" does.
	Spans bool
	// Top is measured from the start of what scrolls.
	Top, Height float64
}

type tableCell struct{ Column, Text, Link string }

// equal disregards a card's markup, which changes under the pointer.
func (r tableRow) equal(other tableRow) bool {
	return r.Identity == other.Identity && slices.EqualFunc(r.Cells, other.Cells, func(a, b tableCell) bool {
		return a.Text == b.Text && a.Link == b.Link && cardName(a.Column) == cardName(b.Column)
	})
}

var saysLoading = regexp.MustCompile(`(?i)^(loading( row| data| more)?( ?(…|\.\.\.))?|…|\.\.\.)$`)

// isPlaceholder reports whether the row says nothing but that its values are to come.
func (r tableRow) isPlaceholder() bool {
	isValue := func(c tableCell) bool { return c.Link != "" || c.Text != "" && !saysLoading.MatchString(c.Text) }
	return !slices.ContainsFunc(r.Cells, isValue) && !r.isBlank()
}

func (r tableRow) isBlank() bool {
	return !slices.ContainsFunc(r.Cells, func(c tableCell) bool { return c.Text != "" || c.Link != "" })
}

// lacks reports whether the row has no cell under a named column. A row of one
// cell is a group's heading, and lacks nothing.
func (r tableRow) lacks(headings map[string]string) bool {
	for key, name := range headings {
		if name != "" && len(r.Cells) > 1 && !slices.ContainsFunc(r.Cells, func(c tableCell) bool { return c.Column == key }) {
			return true
		}
	}
	return false
}

// isIdentified reports whether an equal row must be the same record.
func (r tableRow) isIdentified() bool {
	return r.Identity != "" || slices.ContainsFunc(r.Cells, func(c tableCell) bool { return c.Link != "" })
}

func sameRows(a, b []tableRow) bool { return slices.EqualFunc(a, b, tableRow.equal) }

// sameRecords reports whether two views differ only as live values do: of the
// cells that tell a row from the others, most are as they were.
func sameRecords(a, b []tableRow) bool {
	if len(a) != len(b) || len(a) < 3 {
		return false
	}
	counts := map[tableCell]int{}
	for _, row := range a {
		for _, cell := range row.Cells {
			counts[cell]++
		}
	}
	var kept, changed int
	for i, row := range a {
		if row.Identity != b[i].Identity || len(row.Cells) != len(b[i].Cells) {
			return false
		}
		for c, cell := range row.Cells {
			switch {
			case cell.Link != b[i].Cells[c].Link:
				return false
			case cell.Text != b[i].Cells[c].Text:
				changed++
			case counts[cell] == 1:
				kept++
			}
		}
	}
	return kept > changed
}

// isIndexed reports whether each row has an index of its own.
func (v *tableView) isIndexed() bool {
	for i, row := range v.Rows {
		if row.Index == 0 || i > 0 && row.Index <= v.Rows[i-1].Index {
			return false
		}
	}
	return len(v.Rows) > 0
}

// hasData is false while a table shows nothing, or only a message.
func (v *tableView) hasData() bool { return slices.ContainsFunc(v.Rows, tableRow.isRecord) }

func (r tableRow) isRecord() bool { return !r.Spans && !r.isBlank() && !r.isPlaceholder() }

// records counts the rows that are neither empty nor a message.
func (v *tableView) records() (count int) {
	for _, row := range v.Rows {
		if row.isRecord() {
			count++
		}
	}
	return count
}

// awaitsRows reports whether placeholders are drawn. A single one may be a line of
// text, or mark the end of a list that grows.
func (v *tableView) awaitsRows() bool { return countPlaceholders(v.Rows) > 1 }

func countPlaceholders(rows []tableRow) (count int) {
	for _, row := range rows {
		if row.isPlaceholder() {
			count++
		}
	}
	return count
}

// reach is how far down the last record is drawn.
func (v *tableView) reach() float64 {
	for _, row := range slices.Backward(v.Rows) {
		if row.isRecord() {
			return row.Top
		}
	}
	return 0
}

// message is the text of the first row that spans the table.
func (v *tableView) message() string {
	if at := slices.IndexFunc(v.Rows, func(r tableRow) bool { return r.Spans }); at >= 0 {
		return v.Rows[at].Cells[0].Text
	}
	return ""
}

// joinIndexed puts a view's rows among those seen so far, by index. A row keeps
// the cells of columns that are no longer drawn.
func joinIndexed(seen, view []tableRow) []tableRow {
	for _, row := range view {
		at, found := slices.BinarySearchFunc(seen, row.Index, func(r tableRow, index int) int { return cmp.Compare(r.Index, index) })
		switch {
		case !found:
			seen = slices.Insert(seen, at, row)
		case !row.isBlank():
			undrawn := slices.DeleteFunc(slices.Clone(seen[at].Cells), func(old tableCell) bool {
				return slices.ContainsFunc(row.Cells, func(c tableCell) bool { return c.Column == old.Column })
			})
			row.Cells = slices.Concat(undrawn, row.Cells)
			seen[at] = row
		}
	}
	return seen
}

// joinScrolled adds the rows that scrolling brought, where rows have no index.
// The overlap is found by content, and where equal rows allow several, by position.
// It reports whether rows may have been passed over.
func joinScrolled(seen, view []tableRow) (joined []tableRow, gap bool) {
	if len(seen) == 0 || len(view) == 0 {
		return append(seen, view...), false
	}
	last := seen[len(seen)-1]
	expected := 0
	for expected < len(view) && view[expected].Top < last.Top+last.Height/2 {
		expected++
	}
	distance := func(n int) int { return max(n-expected, expected-n) }
	overlap := 0
	for n := 1; n <= min(len(seen), len(view)); n++ {
		if (overlap == 0 || distance(n) < distance(overlap)) && sameRows(seen[len(seen)-n:], view[:n]) {
			overlap = n
		}
	}
	if overlap == 0 {
		// Values that change while we read leave only the positions to go by.
		overlap = expected
		gap = expected == 0 && view[0].Top > last.Top+1.5*last.Height
	}
	if overlap > 0 {
		seen[len(seen)-1].Top = view[overlap-1].Top
	}
	return append(seen, view[overlap:]...), gap
}

// newOnPage returns the rows of a page that the page before did not have. Rows
// come again after "load more", and when new records push the list along. One
// equal row with no identity may be a record of its own, and is kept.
func newOnPage(before, page []tableRow) []tableRow {
	for n := min(len(before), len(page)); n > 0; n-- {
		repeated := page[:n]
		if !sameRows(before[len(before)-n:], repeated) {
			continue
		}
		varied := slices.ContainsFunc(repeated, func(r tableRow) bool { return !r.equal(repeated[0]) })
		grew := n == len(before) && len(page) > n
		if varied || grew || repeated[0].isIdentified() {
			return page[n:]
		}
	}
	return page
}

// cardName is the name in the key of a card's field, without the markup that follows it.
func cardName(key string) string {
	name, _, _ := strings.Cut(key, "\n")
	return name
}

// mergeNamesakes gives one key to fields of one name that no card has together:
// they are one field, styled by its value.
func mergeNamesakes(rows []tableRow) {
	var keys []string
	holders := map[string][]int{}
	for i, row := range rows {
		for _, cell := range row.Cells {
			if holders[cell.Column] == nil {
				keys = append(keys, cell.Column)
			}
			holders[cell.Column] = append(holders[cell.Column], i)
		}
	}
	type column struct {
		key    string
		filled map[int]bool
	}
	byName := map[string][]column{}
	merged := map[string]string{}
	for _, key := range keys {
		name := cardName(key)
		at := slices.IndexFunc(byName[name], func(c column) bool {
			return !slices.ContainsFunc(holders[key], func(row int) bool { return c.filled[row] })
		})
		if at < 0 {
			at = len(byName[name])
			byName[name] = append(byName[name], column{key: key, filled: map[int]bool{}})
		}
		merged[key] = byName[name][at].key
		for _, row := range holders[key] {
			byName[name][at].filled[row] = true
		}
	}
	for _, row := range rows {
		for i, cell := range row.Cells {
			row.Cells[i].Column = merged[cell.Column]
		}
	}
}

// tabulate lays rows out under columns. A column with links gets a second one, at
// the end, for their addresses. A column with no name and no value is left out.
func tabulate(headings map[string]string, cards bool, rows, footer []tableRow, mask func(string) string) Table {
	if cards {
		mergeNamesakes(rows)
	}
	var keys []string
	filled, linked := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		for _, cell := range row.Cells {
			if !filled[cell.Column] && cell.Text+cell.Link != "" {
				keys = append(keys, cell.Column)
				filled[cell.Column] = true
			}
			linked[cell.Column] = linked[cell.Column] || cell.Link != ""
		}
	}
	if !cards {
		for key, name := range headings {
			if name != "" {
				filled[key] = true
			}
		}
		number := func(key string) int {
			n, _ := strconv.Atoi(key) // the script numbers a table's columns
			return n
		}
		keys = slices.SortedFunc(maps.Keys(filled), func(a, b string) int { return cmp.Compare(number(a), number(b)) })
	}

	table := Table{Columns: []string{}}
	addColumn := func(name string) int {
		unique := mask(name)
		for n := 2; slices.Contains(table.Columns, unique); n++ {
			unique = fmt.Sprintf("%s %d", mask(name), n)
		}
		table.Columns = append(table.Columns, unique)
		return len(table.Columns) - 1
	}
	textAt, linkAt := map[string]int{}, map[string]int{}
	for i, key := range keys {
		name := cmp.Or(headings[key], fmt.Sprintf("column %d", i+1))
		if cards {
			name = cardName(key)
		}
		textAt[key] = addColumn(name)
	}
	for _, key := range keys {
		if linked[key] {
			linkAt[key] = addColumn(table.Columns[textAt[key]] + " link")
		}
	}
	layOut := func(rows []tableRow) [][]string {
		data := make([][]string, len(rows))
		for i, row := range rows {
			data[i] = make([]string, len(table.Columns))
			for _, cell := range row.Cells {
				if at, ok := textAt[cell.Column]; ok {
					data[i][at] = mask(cell.Text)
				}
				if at, ok := linkAt[cell.Column]; ok {
					data[i][at] = mask(cell.Link)
				}
			}
		}
		return data
	}
	table.Data, table.Footer = layOut(rows), layOut(footer)
	return table
}
