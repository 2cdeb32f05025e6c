package rowfilter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// Select is DataTable.Select: it returns the rows for which a filter holds. They
// come sorted by the columns that the filter names, taken in the table's order.
// A blank filter holds for all.
func Select(table *expr.Table, filter string, locale *expr.Locale) (*expr.Table, error) {
	if strings.TrimSpace(filter) == "" {
		return table.Clone(), nil
	}
	root, err := parse(filter, table)
	if err != nil {
		return nil, err
	}
	s := planSearch(root, newEvaluator(table, locale))
	if s.misordered() {
		locale.Warn("the filter %.120q compares a text field with a number, which .NET searches in the order of text and can get wrong; use CONVERT", filter)
	}
	return s.run()
}

// Compute returns an expression's value for each row, as a column of that type holds it.
func Compute(table *expr.Table, source string, as expr.Type, locale *expr.Locale) ([]expr.Value, error) {
	root, err := parse(source, table)
	if err != nil {
		return nil, err
	}
	e := newEvaluator(table, locale)
	var cells []expr.Value
	for _, row := range table.All() {
		value, err := e.eval(root, row)
		if err == nil && value != nil {
			value, err = e.convert(value, kindOf(operand(expr.Zero(as))))
		}
		if err != nil {
			return nil, err
		}
		cells = append(cells, cellOf(value, as))
	}
	return cells, nil
}

func cellOf(value any, as expr.Type) expr.Value {
	switch v := value.(type) {
	case string:
		return expr.TextOf(v)
	case bool:
		return expr.FlagOf(v)
	case decimal.Decimal:
		return expr.NumberOf(v)
	case time.Duration:
		return expr.TimeSpanOf(v)
	case time.Time:
		return expr.DateTimeOf(v)
	}
	return expr.Zero(as)
}

type sortField struct {
	column     int
	descending bool
}

// Sort is DataView.Sort, for an order such as "Region, [Net Total] DESC". Rows
// that tie keep their order.
func Sort(table *expr.Table, by string) (*expr.Table, error) {
	var fields []sortField
	for name := range strings.SplitSeq(by, ",") {
		name, descending := cutDirection(strings.TrimSpace(name))
		if inner, opens := strings.CutPrefix(name, "["); opens {
			if !strings.HasSuffix(inner, "]") {
				return nil, errors.New(by + " isn't a valid sort string")
			}
			name = strings.TrimSuffix(inner, "]")
		}
		column := table.Column(name)
		if column < 0 {
			return nil, fmt.Errorf("cannot find column %s", name)
		}
		fields = append(fields, sortField{column: column, descending: descending})
	}
	sorted := expr.NewTable(table.Fields...)
	for _, entry := range sortRows(table, fields) {
		sorted.Append(entry.row...)
	}
	return sorted, nil
}

func cutDirection(text string) (name string, descending bool) {
	i := strings.LastIndexByte(text, ' ')
	direction := strings.ToUpper(text[i+1:])
	if i < 0 || direction != "ASC" && direction != "DESC" {
		return text, false
	}
	return strings.TrimSpace(text[:i]), direction == "DESC"
}

// indexEntry is a row with its place in the table, and the values that it sorts by.
type indexEntry struct {
	index int
	row   []expr.Value
	keys  []any
}

func sortRows(table *expr.Table, fields []sortField) []indexEntry {
	entries := make([]indexEntry, 0, table.Len())
	for i, row := range table.All() {
		keys := make([]any, len(fields))
		for k, field := range fields {
			keys[k] = operand(row[field.column])
			if text, isText := keys[k].(string); isText {
				keys[k] = sortText(text)
			}
		}
		entries = append(entries, indexEntry{index: i, row: row, keys: keys})
	}
	slices.SortFunc(entries, func(a, b indexEntry) int {
		for k, field := range fields {
			sign := order(a.keys[k], b.keys[k])
			if field.descending {
				sign = -sign
			}
			if sign != 0 {
				return sign
			}
		}
		return a.index - b.index
	})
	return entries
}
