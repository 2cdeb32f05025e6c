package batch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/sheet"
	"example.com/rpa-mcp.git/shared/phrase"
)

// input is a sheet whose columns have been matched to a playbook's variables.
type input struct {
	*sheet.Table
	// columnOf gives the column of each variable that the sheet fills.
	columnOf map[string]int
	// shared is the variables that are the same in every row.
	shared playbook.Vars
	// keyColumns are the columns of the key, and wholeRow says that none was chosen.
	keyColumns []int
	wholeRow   bool
}

// readInput reads a sheet, and refuses one that could not be worked to its end.
func readInput(path, sheetName, key string, needs []string, shared playbook.Vars) (*input, error) {
	wanted := slices.DeleteFunc(slices.Clone(needs), func(name string) bool {
		_, given := shared[name]
		return given
	})
	table, err := sheet.Read(path, sheetName, wanted)
	if err != nil {
		return nil, err
	}
	dropResults(table)
	in := &input{Table: table, columnOf: map[string]int{}, shared: shared}
	err = in.matchColumns(needs)
	if err == nil {
		err = in.chooseKey(key)
	}
	if err == nil {
		err = in.checkRows()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

func (in *input) matchColumns(needs []string) error {
	var missing []string
	for _, name := range needs {
		_, given := in.shared[name]
		index, err := in.Column(name)
		switch absent := errors.Is(err, sheet.ErrNoColumn); {
		case absent && given:
		case absent:
			missing = append(missing, name)
		case err != nil:
			return err
		case given:
			return fmt.Errorf("%s is both a column and a variable that was passed; leave one out", name)
		default:
			in.columnOf[name] = index
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing column %s; its columns are %s. Add or rename a column, or pass one value for all rows as a variable",
			strings.Join(missing, ", "), in.Heading())
	}
	if len(in.columnOf) == 0 {
		return errors.New("no column fills a variable of the playbook, so every row would do the same; save the playbook with vars")
	}
	return nil
}

// chooseKey takes a column's name, several with commas between them, or none.
func (in *input) chooseKey(key string) error {
	if strings.TrimSpace(key) == "" {
		in.wholeRow = true
		for i := range in.Columns {
			in.keyColumns = append(in.keyColumns, i)
		}
		return nil
	}
	names := []string{key}
	if _, err := in.Column(key); err != nil {
		names = strings.Split(key, ",")
	}
	for _, name := range names {
		index, err := in.Column(strings.TrimSpace(name))
		if err != nil {
			return fmt.Errorf("key: %w; its columns are %s", err, in.Heading())
		}
		in.keyColumns = append(in.keyColumns, index)
	}
	return nil
}

// cellError is what a spreadsheet shows for a formula that failed, or writes to a
// CSV file for a long number, whose last digits are then lost.
var cellError = regexp.MustCompile(`^(#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)|\d[.,]\d{1,5}E\+(1[1-9]|2\d))$`)

var totalWord = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal):?$`)

// isTotal spots a row that has a word for a total, no other text, and gaps in the columns that are used.
func isTotal(row sheet.Row, used []int) bool {
	words := slices.DeleteFunc(slices.Clone(row.Cells), func(cell string) bool { return !strings.ContainsFunc(cell, unicode.IsLetter) })
	return len(words) == 1 && totalWord.MatchString(words[0]) && slices.ContainsFunc(used, func(i int) bool { return row.Cells[i] == "" })
}

var (
	bracketed = regexp.MustCompile(`^[(\[].*[)\]]$`)
	numeric   = regexp.MustCompile(`^\P{L}*\d\P{L}*$`)
)

// hasUnitsRow spots a first row that explains the columns, as "EUR" or "yyyy-mm-dd"
// does: it has no digit, and words only in brackets or above numbers and dates.
func (in *input) hasUnitsRow() bool {
	first, rest := in.Rows[0], in.Rows[1:]
	aboveNumbers := false
	for i, cell := range first.Cells {
		switch {
		case cell == "":
		case strings.ContainsFunc(cell, unicode.IsDigit):
			return false
		case len(rest) > 0 && !slices.ContainsFunc(rest, func(row sheet.Row) bool { return row.Cells[i] != "" && !numeric.MatchString(row.Cells[i]) }):
			aboveNumbers = aboveNumbers || rest[0].Cells[i] != ""
		case !bracketed.MatchString(cell):
			return false
		}
	}
	return aboveNumbers && len(first.Cells) > 1
}

// hasFootnote spots a last row such as "Exported on 31 January": one cell, wordier
// than any above it, under rows that all have several.
func (in *input) hasFootnote() bool {
	above, last := in.Rows[:len(in.Rows)-1], in.Rows[len(in.Rows)-1]
	isLone := func(row sheet.Row) bool {
		return !slices.ContainsFunc(row.Cells[1:], func(cell string) bool { return cell != "" })
	}
	words := len(strings.Fields(last.Cells[0]))
	isLike := func(row sheet.Row) bool { return isLone(row) || len(strings.Fields(row.Cells[0]))+1 >= words }
	return len(above) > 0 && isLone(last) && !slices.ContainsFunc(above, isLike)
}

func (in *input) checkRows() error {
	if len(in.Rows) == 0 {
		return errors.New("it has no rows under its header")
	}
	used := slices.Sorted(maps.Values(in.columnOf))
	var faults []string
	if in.hasUnitsRow() {
		faults = append(faults, fmt.Sprintf("row %d gives units or formats, not a record", in.Rows[0].Number))
	}
	if in.hasFootnote() {
		faults = append(faults, fmt.Sprintf("row %d is a note, not a record", in.Rows[len(in.Rows)-1].Number))
	}
	firstWith := make(map[[sha256.Size]byte]int, len(in.Rows))
	for _, row := range in.Rows {
		if at := slices.IndexFunc(used, func(i int) bool { return cellError.MatchString(row.Cells[i]) }); at >= 0 {
			faults = append(faults, fmt.Sprintf("row %d has %s in %s, which is a spreadsheet's error or a number that it shortened",
				row.Number, row.Cells[used[at]], in.Columns[used[at]]))
		}
		if isTotal(row, used) {
			faults = append(faults, fmt.Sprintf("row %d is a total, not a record", row.Number))
		}
		hash := in.digest(row, in.keyColumns)
		first, repeated := firstWith[hash]
		switch {
		case !in.wholeRow && slices.ContainsFunc(in.keyColumns, func(i int) bool { return row.Cells[i] == "" }):
			faults = append(faults, fmt.Sprintf("row %d has a blank key", row.Number))
		case repeated && in.wholeRow:
			faults = append(faults, fmt.Sprintf("row %d repeats row %d, and with no key the whole row is the key", row.Number, first))
		case repeated:
			faults = append(faults, fmt.Sprintf("row %d repeats the key %q of row %d", row.Number, phrase.Clip(in.label(row), 60), first))
		default:
			firstWith[hash] = row.Number
		}
	}
	const shown = 5
	if len(faults) > shown {
		faults = append(faults[:shown], fmt.Sprintf("and %d more", len(faults)-shown))
	}
	if len(faults) > 0 {
		return fmt.Errorf("%s; correct the file", strings.Join(faults, "; "))
	}
	return nil
}

// digest hashes some of a row's cells, whatever the order and spelling of their
// columns. Empty cells do not count, so an empty column can be added.
func (in *input) digest(row sheet.Row, columns []int) [sha256.Size]byte {
	var pairs []string
	for _, i := range columns {
		if row.Cells[i] != "" {
			pairs = append(pairs, fmt.Sprintf("%s=%q", sheet.Name(in.Columns[i]), row.Cells[i]))
		}
	}
	slices.Sort(pairs)
	return sha256.Sum256([]byte(strings.Join(pairs, ",")))
}

// label is the key's cells, or the start of its hash if it is the whole row.
func (in *input) label(row sheet.Row) string {
	if in.wholeRow {
		hash := in.digest(row, in.keyColumns)
		return fmt.Sprintf("%x", hash[:5])
	}
	var cells []string
	for _, i := range in.keyColumns {
		cells = append(cells, row.Cells[i])
	}
	return strings.Join(cells, ",")
}

// keyOf is the function that [ledger.Ledger.Enrol] takes.
func (in *input) keyOf(index int, names []string) (ledger.RowKey, bool) {
	columns := in.keyColumns
	if names != nil {
		columns = nil
		for i, column := range in.Columns {
			if slices.Contains(names, sheet.Name(column)) {
				columns = append(columns, i)
			}
		}
	}
	row := in.Rows[index]
	key := ledger.RowKey{Hash: fmt.Sprintf("%x", in.digest(row, columns)), Label: in.label(row)}
	for _, i := range columns {
		key.Columns = append(key.Columns, sheet.Name(in.Columns[i]))
	}
	slices.Sort(key.Columns)
	return key, len(columns) >= len(names)
}

// vars gives a row's variables.
func (in *input) vars(index int) playbook.Vars {
	vars := playbook.Vars{}
	maps.Copy(vars, in.shared)
	for name, column := range in.columnOf {
		vars[name] = in.Rows[index].Cells[column]
	}
	return vars
}

// fingerprint tells whether a row's values have changed since it was entered.
// It leaves secrets out, since a short one could be guessed from a hash.
func (in *input) fingerprint(index int) string {
	vars := in.vars(index)
	maps.DeleteFunc(vars, func(name, _ string) bool { return playbook.HoldsSecret(name) })
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", vars)))
}
