package vbo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rowfilter"
)

func collectionActions() map[string]func(*call) (Values, error) {
	return map[string]func(*call) (Values, error){
		"Add Fields To Collection":                  addFields,
		"Append Calculated Field":                   appendCalculatedField,
		"Append Field (Number)":                     appendField(expr.Number),
		"Append Field (Text)":                       appendField(expr.Text),
		"Append Rows to Collection":                 appendRows,
		"Collection Contains Field":                 containsField("Success"),
		"Collection Contains Value":                 containsValue,
		"Copy Rows":                                 copyRows,
		"Delete Column":                             deleteColumn,
		"Delete Field":                              deleteField,
		"Field Exists":                              containsField("Exists"),
		"Fill Blanks":                               fillBlanks,
		"Filter Collection":                         filterCollection,
		"Get Collection Fields":                     collectionFields,
		"Get Distinct Records":                      distinctRecords,
		"Get Matched Records":                       comparedRecords("Matched Records", true),
		"Get Union of Collections":                  union,
		"Get Unique Records":                        uniqueRecords,
		"Get Unmatched Records":                     comparedRecords("Unmatched Records", false),
		"Merge Collection":                          mergeCollections,
		"Read Collection Field":                     readField,
		"Remove dots from headers":                  removeDots,
		"Remove Empty Rows":                         removeEmptyRows,
		"Remove Null Rows":                          removeNullRows,
		"Rename Collection Fields":                  renameFields,
		"Rename Field":                              renameField,
		"Reverse Collection":                        reverseCollection,
		"Save Collection to CSV File":               saveCSV,
		"Set Collection Field":                      setField,
		"Set Column Names From Expected Collection": namesFromExpected,
		"Set Column Names From First Row":           namesFromFirstRow,
		"Sort Collection":                           sortCollection,
		"Split Collection":                          splitCollection,
		"Transpose Collection":                      transpose,
	}
}

func columnOf(table *expr.Table, name string) (int, error) {
	column := table.Column(name)
	if column < 0 {
		return 0, fmt.Errorf("the collection does not contain a field with the name '%s'", name)
	}
	return column, nil
}

// netType is the type that a Code stage sees, which tells fewer apart.
func netType(t expr.Type) expr.Type {
	switch t {
	case expr.Date, expr.Time:
		return expr.DateTime
	case expr.Password, expr.Unknown:
		return expr.Text
	}
	return t
}

// toString is a cell's ToString().
func (c *call) toString(cell expr.Value) string {
	c.secret = c.secret || cell.Type() == expr.Password
	return rowfilter.Text(cell, c.Locale.Formats())
}

// cellText is like toString, but writes a date or a time without its other half.
func (c *call) cellText(cell expr.Value) expr.Value {
	text := c.toString(cell)
	date, clock, _ := strings.Cut(text, " ")
	switch cell.Type() {
	case expr.Password:
		return cell
	case expr.Date:
		text = date
	case expr.Time:
		text = clock
	}
	return expr.TextOf(text)
}

// assign converts a value as a DataRow does when a field is set.
func (c *call) assign(value expr.Value, field expr.Field) (expr.Value, error) {
	if c.secret && field.Type == expr.Text {
		return expr.PasswordOf(value.Encode()), nil
	}
	converted, err := c.Locale.Cast(value, field.Type)
	if err != nil || value.Type() == expr.Text && value.Encode() == "" && netType(field.Type) != expr.Text {
		return converted, fmt.Errorf("couldn't store <%s> in the %s field %s", value, field.Type, field.Name)
	}
	return converted, nil
}

// keepRows returns the rows for which keep is true.
func keepRows(table *expr.Table, keep func(row []expr.Value) bool) *expr.Table {
	kept := expr.NewTable(table.Fields...)
	for _, row := range table.All() {
		if keep(row) {
			kept.Append(row...)
		}
	}
	return kept
}

// project returns a table of other fields, with the values of the fields that have their names.
func project(table *expr.Table, fields []expr.Field) *expr.Table {
	projected := expr.NewTable(fields...)
	projected.SingleRow = table.SingleRow
	columns := make([]int, len(fields))
	for i, field := range fields {
		columns[i] = table.Column(field.Name)
	}
	for _, cells := range table.All() {
		row := projected.BlankRow()
		for i, column := range columns {
			if column >= 0 {
				row[i] = cells[column]
			}
		}
		projected.Append(row...)
	}
	return projected
}

func filterCollection(c *call) (Values, error) {
	selected, err := rowfilter.Select(c.table("Collection In"), c.text("Filter"), c.Locale)
	return tableOutput("Collection Out", selected), err
}

func sortCollection(c *call) (Values, error) {
	direction := " DESC"
	if c.flagOr("Ascending Order", true) {
		direction = " ASC"
	}
	sorted, err := rowfilter.Sort(c.table("Collection"), c.text("Sort Field")+direction)
	return reported(tableOutput("Sorted Collection", sorted), err, "Message")
}

func reverseCollection(c *call) (Values, error) {
	table := c.table("Collection")
	if len(table.Fields) == 0 {
		return nil, errors.New("zero columns in collection")
	}
	reversed := expr.NewTable(table.Fields...)
	for i := table.Len() - 1; i >= 0; i-- {
		reversed.Append(table.Row(i)...)
	}
	return tableOutput("Reversed Collection", reversed), nil
}

func (c *call) addressedCell(table *expr.Table) (row, column int, err error) {
	row = c.whole("Row Index")
	if row < 0 || row >= table.Len() {
		return 0, 0, errors.New("the supplied row index falls outside of the valid range")
	}
	column, err = columnOf(table, c.text("Field Name"))
	return row, column, err
}

func readField(c *call) (Values, error) {
	table := c.table("Collection")
	row, column, err := c.addressedCell(table)
	if err != nil {
		return nil, err
	}
	return Values{"Value Read": c.cellText(table.Row(row)[column])}, nil
}

func setField(c *call) (Values, error) {
	table := c.table("Collection")
	row, column, err := c.addressedCell(table)
	if err != nil {
		return nil, err
	}
	value, err := c.assign(expr.TextOf(c.text("New Value")), table.Fields[column])
	table.Set(row, column, value)
	return tableOutput("Updated Collection", table), err
}

func copyRows(c *call) (Values, error) {
	table := c.table("Source Collection")
	start, count := c.whole("Start Row"), c.whole("Number of Rows to Copy")
	switch {
	case start < 0:
		return nil, throw(systemException, "Start Row must be at least zero.")
	case start >= table.Len():
		return nil, throw(systemException, "Start Row %d points beyond the end of the collection.", start)
	case start+count > table.Len():
		return nil, throw(systemException, "%d rows from row %d extend beyond the end of the collection.", count, start)
	}
	copied := expr.NewTable(table.Fields...)
	for i := range count {
		copied.Append(table.Row(start + i)...)
	}
	return tableOutput("Output Collection", copied), nil
}

// align returns the second table with the fields of the first, which it must
// have in some order. A first table without fields takes anything.
func align(first, second *expr.Table) (*expr.Table, error) {
	if len(first.Fields) == 0 {
		return second, nil
	}
	if len(first.Fields) != len(second.Fields) {
		return nil, throw(systemException, "Field definitions do not match: one collection has %d, and the other %d.", len(first.Fields), len(second.Fields))
	}
	for _, field := range first.Fields {
		column := second.Column(field.Name)
		if column < 0 {
			return nil, throw(systemException, "Only one of the collections contains '%s'.", field.Name)
		}
		if netType(second.Fields[column].Type) != netType(field.Type) {
			return nil, throw(systemException, "The data types of '%s' do not match.", field.Name)
		}
	}
	return project(second, first.Fields), nil
}

func appendRows(c *call) (Values, error) {
	combined := c.table("Main Collection")
	added, err := align(combined, c.table("Collection to Append"))
	if err != nil {
		return nil, err
	}
	if len(combined.Fields) == 0 {
		return tableOutput("Combined Collection", added), nil
	}
	for _, row := range added.All() {
		combined.Append(row...)
	}
	return tableOutput("Combined Collection", combined), nil
}

// mergeCollections sets the second collection beside the first, whose rows it keeps.
func mergeCollections(c *call) (Values, error) {
	left, right := c.table("Collection 1"), c.table("Collection 2")
	merged := expr.NewTable(slices.Concat(left.Fields, right.Fields)...)
	if err := checkNames(merged.Names()); err != nil {
		return nil, err
	}
	for i, row := range left.All() {
		beside := right.Row(i)
		if beside == nil {
			beside = right.BlankRow()
		}
		merged.Append(slices.Concat(row, beside)...)
	}
	return tableOutput("Collection 3", merged), nil
}

func splitCollection(c *call) (Values, error) {
	source := c.table("Collection 1")
	outputs := Values{}
	for _, name := range []string{"Collection 2", "Collection 3"} {
		part := c.table(name + " Template")
		shares := slices.ContainsFunc(part.Fields, func(field expr.Field) bool { return source.Column(field.Name) >= 0 })
		switch {
		case part.Len() == 0:
			return nil, throw(systemException, "Template collection cannot be empty")
		case source.Len() == 0:
		case shares:
			var err error
			part, err = c.retype(project(source, part.Fields))
			if err != nil {
				return nil, err
			}
		default:
			part.Clear()
		}
		outputs[name] = expr.TableOf(part)
	}
	return outputs, nil
}

// retype converts each cell to the type of its field.
func (c *call) retype(table *expr.Table) (*expr.Table, error) {
	retyped := expr.NewTable(table.Fields...)
	for _, cells := range table.All() {
		row := table.BlankRow()
		for i, cell := range cells {
			var err error
			row[i], err = c.assign(cell, table.Fields[i])
			if err != nil {
				return nil, err
			}
		}
		retyped.Append(row...)
	}
	return retyped, nil
}

func transpose(c *call) (Values, error) {
	table := c.table("Collection")
	pairs := expr.TextTable("Name", "Value")
	for _, row := range table.All() {
		for i, cell := range row {
			pairs.Append(expr.TextOf(table.Fields[i].Name), c.cellText(cell))
		}
	}
	return tableOutput("Appended Collection", pairs), nil
}

// fillBlanks has nothing to do: a rehearsal's collections hold no database nulls.
func fillBlanks(c *call) (Values, error) { return tableOutput("No Blanks", c.table("Blanks")), nil }

func (c *call) isFilled(cell expr.Value) bool { return strings.TrimSpace(c.toString(cell)) != "" }

func removeEmptyRows(c *call) (Values, error) {
	kept := keepRows(c.table("Collection In"), func(row []expr.Value) bool { return slices.ContainsFunc(row, c.isFilled) })
	return tableOutput("Collection Out", kept), nil
}

func removeNullRows(c *call) (Values, error) {
	table := c.table("Input Collection")
	column, err := columnOf(table, c.text("Key Field"))
	if err != nil && table.Len() > 0 {
		return nil, throw("UtilityException", "Error occurred removing null rows: %v", err)
	}
	return tableOutput("Output Collection", keepRows(table, func(row []expr.Value) bool { return c.isFilled(row[column]) })), nil
}

func containsValue(c *call) (Values, error) {
	exact, pattern := strings.TrimSpace(c.text("Exact Value")), strings.TrimSpace(c.text("Regex"))
	if exact == "" && pattern == "" {
		return nil, nil
	}
	table := c.table("Collection")
	column, err := columnOf(table, c.text("Column Name"))
	if err != nil {
		return nil, err
	}
	groups := expr.NewTable(expr.Field{Name: "CollectionRowID", Type: expr.Number}, expr.Field{Name: "Group", Type: expr.Text})
	for i, row := range table.All() {
		text := c.cellText(row[column]).Encode()
		var found []string
		switch {
		case exact == "":
			found, err = c.firstMatch(pattern, text)
		case strings.EqualFold(text, exact):
			found = []string{text}
		}
		if err != nil {
			return nil, err
		}
		for _, group := range found {
			groups.Append(expr.IntOf(i), expr.TextOf(group))
		}
	}
	return Values{"Contains Search Term": expr.FlagOf(groups.Len() > 0), "Groups": expr.TableOf(groups)}, nil
}

// identity is the same for rows that hold the same values.
func identity(cells ...expr.Value) string {
	var key []byte
	for _, cell := range cells {
		key = strconv.AppendQuote(key, cell.Encode())
	}
	return string(key)
}

// firstOfEach returns a test that passes each distinct key once.
func firstOfEach() func(key string) bool {
	seen := map[string]bool{}
	return func(key string) bool {
		first := !seen[key]
		seen[key] = true
		return first
	}
}

func (c *call) keyedCollection() (table *expr.Table, column int, err error) {
	table = c.table("Input Collection")
	column, err = columnOf(table, c.text("Column Name"))
	if err != nil && table.Len() > 0 {
		return nil, 0, throw(systemException, "%v", err)
	}
	return table, column, nil
}

func distinctRecords(c *call) (Values, error) {
	table, column, err := c.keyedCollection()
	if err != nil {
		return nil, err
	}
	first := firstOfEach()
	return tableOutput("Distinct Records", keepRows(table, func(row []expr.Value) bool { return first(identity(row[column])) })), nil
}

func uniqueRecords(c *call) (Values, error) {
	table, column, err := c.keyedCollection()
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, row := range table.All() {
		counts[identity(row[column])]++
	}
	return tableOutput("Unique Records", keepRows(table, func(row []expr.Value) bool { return counts[identity(row[column])] == 1 })), nil
}

// comparedRecords keeps the distinct rows that another collection has, or lacks.
// Rows are compared by the position of their cells.
func comparedRecords(output string, matched bool) func(*call) (Values, error) {
	return func(c *call) (Values, error) {
		table, other := c.table("Main Collection"), c.table("Comparison Collection")
		if _, err := align(table, other); err != nil {
			return nil, err
		}
		present := map[string]bool{}
		for _, row := range other.All() {
			present[identity(row...)] = true
		}
		first := firstOfEach()
		return tableOutput(output, keepRows(table, func(row []expr.Value) bool {
			key := identity(row...)
			return present[key] == matched && first(key)
		})), nil
	}
}

func union(c *call) (Values, error) {
	all := c.table("Collection1")
	added, err := align(all, c.table("Collection2"))
	if err != nil {
		return nil, err
	}
	if len(all.Fields) == 0 {
		all = expr.NewTable(added.Fields...)
	}
	for _, row := range added.All() {
		all.Append(row...)
	}
	first := firstOfEach()
	return tableOutput("Union", keepRows(all, func(row []expr.Value) bool { return first(identity(row...)) })), nil
}

// saveCSV quotes nothing, like the vendor's.
func saveCSV(c *call) (Values, error) {
	path := c.text("CSVFilePath")
	if path == "" {
		return textOutput("ErrorMessage", "The file path is empty."), nil
	}
	text := c.delimited(c.table("CollectionData"), ",", c.flagOr("Include Column Headers", true), func(cell string) string { return cell })
	if err := c.Files.WriteFile(path, []byte(text)); err != nil {
		return reported(nil, fmt.Errorf("Error:%w", err), "ErrorMessage")
	}
	return textOutput("ErrorMessage", "No Error"), nil
}
