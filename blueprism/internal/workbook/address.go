package workbook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Address is a cell. Both parts count from 1.
type Address struct{ Column, Row int }

// Valid reports whether a sheet has the cell.
func (a Address) Valid() bool {
	return a.Column >= 1 && a.Column <= excelize.MaxColumns && a.Row >= 1 && a.Row <= excelize.TotalRows
}

// Offset returns the cell so many columns to the right and rows down.
func (a Address) Offset(columns, rows int) Address {
	return Address{Column: a.Column + columns, Row: a.Row + rows}
}

// String is such as B7, and blank for a cell that no sheet has.
func (a Address) String() string {
	name, _ := excelize.CoordinatesToCellName(a.Column, a.Row)
	return name
}

// Range is a rectangle of cells. The zero value has none.
type Range struct{ From, To Address }

// ParseRange reads a reference such as B7 or $A$1:C9.
func ParseRange(reference string) (Range, error) {
	var r Range
	for corner := range strings.SplitSeq(reference, ":") {
		column, row, err := excelize.CellNameToCoordinates(strings.TrimSpace(corner))
		if err != nil {
			return Range{}, fmt.Errorf("%.40q is not a cell reference such as A1 or A1:C9", reference)
		}
		r = r.including(Address{Column: column, Row: row})
	}
	return r, nil
}

func (r Range) including(a Address) Range {
	if r == (Range{}) {
		return Range{From: a, To: a}
	}
	return Range{
		From: Address{Column: min(r.From.Column, a.Column), Row: min(r.From.Row, a.Row)},
		To:   Address{Column: max(r.To.Column, a.Column), Row: max(r.To.Row, a.Row)},
	}
}

func (r Range) contains(a Address) bool { return r.including(a) == r }

// Each visits the cells, row by row, until visit fails.
func (r Range) Each(visit func(Address) error) error {
	if (r.To.Row-r.From.Row+1)*(r.To.Column-r.From.Column+1) > MaxCells {
		return fmt.Errorf("the range %s:%s, which has more than %d cells: %w", r.From, r.To, MaxCells, errors.ErrUnsupported)
	}
	for row := max(r.From.Row, 1); row <= r.To.Row; row++ {
		for column := r.From.Column; column <= r.To.Column; column++ {
			if err := visit(Address{Column: column, Row: row}); err != nil {
				return err
			}
		}
	}
	return nil
}
