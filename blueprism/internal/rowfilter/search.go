package rowfilter

import (
	"errors"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// search is how DataTable.Select runs a filter. It sorts the rows by the columns
// that the filter names. In a chain of ANDs it then finds the first and the last
// match by bisection. That gives the rows that a scan gives, unless a text column
// is compared with a number: then the index is in the wrong order, and rows are
// missed or added. Spreadsheets arrive as text, so robots meet this.
type search struct {
	*evaluator
	// columns are those that the filter names, in the table's order.
	columns []int
	// bounds has the comparisons of each column with a constant.
	bounds map[int][]bound
	terms  []term
}

// term is one operand of the chain of ANDs.
type term struct {
	node *node
	// bounded is the column of which the term is a bound, or -1.
	bounded int
}

// bound is a comparison that has its column on the left.
type bound struct {
	op       string
	constant any
}

var mirrored = map[string]string{"=": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

func planSearch(root *node, e *evaluator) *search {
	s := &search{evaluator: e, bounds: map[int][]bound{}}
	s.nameColumns(root)
	slices.Sort(s.columns)
	if root.op == opGroup || !s.add(root) || len(s.bounds) == 0 {
		s.bounds = nil
		s.terms = []term{{node: root, bounded: -1}}
	}
	return s
}

func (s *search) nameColumns(n *node) {
	if n.op == opColumn && !slices.Contains(s.columns, n.column) {
		s.columns = append(s.columns, n.column)
	}
	for _, child := range n.operands {
		s.nameColumns(child)
	}
}

// add takes a filter apart into terms. It returns false at an OR, which rules out bisection.
func (s *search) add(n *node) bool {
	switch n.op {
	case "or":
		return false
	case "and":
		return s.add(n.operands[0]) && s.add(n.operands[1])
	case opGroup:
		return s.add(n.operands[0])
	}
	if mirrored[n.op] != "" {
		left, right, op := n.operands[0], n.operands[1], n.op
		if left.op == opConstant {
			left, right, op = right, left, mirrored[op]
		}
		if left.op == opColumn && right.op == opConstant && right.value != nil {
			s.bounds[left.column] = slices.Insert(s.bounds[left.column], 0, bound{op: op, constant: right.value})
			s.terms = append(s.terms, term{node: n, bounded: left.column})
			return true
		}
	}
	s.terms = append(s.terms, term{node: n, bounded: -1})
	return true
}

func (s *search) misordered() bool {
	for column, bounds := range s.bounds {
		notText := slices.ContainsFunc(bounds, func(b bound) bool { return kindOf(b.constant) != kindString })
		if notText && s.table.Fields[column].Type == expr.Text {
			return true
		}
	}
	return false
}

func (s *search) run() (*expr.Table, error) {
	var fields []sortField
	for _, column := range s.columns {
		fields = append(fields, sortField{column: column})
	}
	bisected := s.bisectedColumns()
	matches, err := bisect(sortRows(s.table, fields), func(row []expr.Value) (int, error) {
		return s.position(s.columns[:bisected], row)
	})
	if err != nil {
		return nil, err
	}
	selected := expr.NewTable(s.table.Fields...)
	for _, entry := range matches {
		holds, err := s.scan(s.columns[:bisected], entry.row)
		if err != nil {
			return nil, err
		}
		if holds {
			selected.Append(entry.row...)
		}
	}
	return selected, nil
}

// scan tests a row for the terms that bisection by some columns has not settled.
func (s *search) scan(bisected []int, row []expr.Value) (bool, error) {
	for _, term := range s.terms {
		if slices.Contains(bisected, term.bounded) {
			continue
		}
		holds, err := s.holds(term.node, row)
		if !holds {
			return false, err
		}
	}
	return true, nil
}

// bisectedColumns counts the leading columns that have bounds, up to the first
// that is not tested for equality.
func (s *search) bisectedColumns() int {
	for i, column := range s.columns {
		if len(s.bounds[column]) == 0 {
			return i
		}
		if !slices.ContainsFunc(s.bounds[column], func(b bound) bool { return b.op == "=" }) {
			return i + 1
		}
	}
	return len(s.columns)
}

// position says whether a row lies before (-1), among (0) or after (1) the matches.
func (s *search) position(columns []int, row []expr.Value) (int, error) {
	for _, column := range columns {
		for _, b := range s.bounds[column] {
			sign, err := s.compare(b.op, operand(row[column]), b.constant)
			switch {
			case err != nil:
				return 0, err
			case satisfies(b.op, sign):
			case b.op == "=":
				return sign, nil
			case b.op[0] == '>':
				return -1, nil
			default:
				return 1, nil
			}
		}
	}
	return 0, nil
}

func bisect(entries []indexEntry, position func(row []expr.Value) (int, error)) ([]indexEntry, error) {
	// edge finds the first match from low on, or the last.
	edge := func(low int, last bool) (match int, err error) {
		match = -1
		for high := len(entries) - 1; low <= high; {
			middle := (low + high) / 2
			sign, err := position(entries[middle].row)
			if err != nil {
				return -1, err
			}
			if sign == 0 {
				match = middle
			}
			if sign < 0 || sign == 0 && last {
				low = middle + 1
			} else {
				high = middle - 1
			}
		}
		return match, nil
	}
	first, err := edge(0, false)
	if first < 0 {
		return nil, err
	}
	last, err := edge(first, true)
	switch {
	case err != nil:
		return nil, err
	case last < first:
		return nil, errors.New("the search of a text column for a number failed: Min must be less than or equal to max in a Range object")
	}
	return entries[first : last+1], nil
}
