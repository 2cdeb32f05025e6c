package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// table answers the list grammar over rows of one kind.
type table[T any] struct {
	id func(*T) string
	// texts and times are the fields that can be filtered and sorted.
	texts  map[string]func(*T) string
	times  map[string]func(*T) time.Time
	encode func(*T) any
	// A page is silently cut to maxLength, or fails past failLength. Matches
	// past maxMatches cannot be reached. 0 is no limit.
	maxLength, failLength, maxMatches int
	// Rows from offset dryFrom on are counted but never sent, if runsDry is set.
	runsDry bool
	dryFrom int

	rows []*T
	byID map[string]*T
	// matches answers lastQuery, so that a page costs only its own rows.
	lastQuery string
	matches   []*T
}

// put adds rows, in place of those with the same ids.
func (t *table[T]) put(rows ...T) {
	if t.byID == nil {
		t.byID = map[string]*T{}
	}
	for _, row := range rows {
		if old := t.byID[t.id(&row)]; old != nil {
			*old = row
		} else {
			t.rows, t.byID[t.id(&row)] = append(t.rows, &row), &row
		}
	}
	t.lastQuery = ""
}

func (t *table[T]) remove(gone func(*T) bool) {
	t.rows = slices.DeleteFunc(t.rows, func(row *T) bool {
		if gone(row) {
			delete(t.byID, t.id(row))
		}
		return gone(row)
	})
	t.lastQuery = ""
}

type filter struct {
	Operator, Field, Value string
	Operands               []filter
}

type selection struct {
	Filter filter
	Sort   []struct{ Field, Direction string }
}

func (t *table[T]) list(req *http.Request) any {
	var in struct {
		selection
		Page struct{ Offset, Length int }
	}
	if err := json.NewDecoder(req.Body).Decode(&in); err != nil {
		return badRequest(err.Error())
	}
	length := cmp.Or(in.Page.Length, 200)
	if in.Page.Offset < 0 || length < 0 || t.failLength > 0 && length > t.failLength {
		return badRequest("Invalid page")
	}
	if err := t.match(in.selection); err != nil {
		return badRequest(err.Error())
	}
	page := t.matches[min(in.Page.Offset, len(t.matches)):]
	if t.runsDry {
		page = page[:min(len(page), max(0, t.dryFrom-in.Page.Offset))]
	}
	list := []any{}
	for _, row := range page[:min(length, cmp.Or(t.maxLength, length), len(page))] {
		list = append(list, t.encode(row))
	}
	return object{"page": object{"offset": in.Page.Offset, "total": len(t.rows), "totalFilter": len(t.matches)}, "list": list}
}

func (t *table[T]) match(s selection) error {
	query := fmt.Sprintf("%q", s)
	if query == t.lastQuery {
		return nil
	}
	keep, err := t.compile(s.Filter)
	if err != nil {
		return err
	}
	var orders []func(a, b *T) int
	for _, by := range s.Sort {
		sign := map[string]int{"asc": 1, "desc": -1}[by.Direction]
		switch text, at := t.texts[by.Field], t.times[by.Field]; {
		case text != nil && sign != 0:
			orders = append(orders, func(a, b *T) int { return sign * compareText(text(a), text(b)) })
		case at != nil && sign != 0:
			orders = append(orders, func(a, b *T) int { return sign * at(a).Compare(at(b)) })
		default:
			return fmt.Errorf("cannot sort by %s %s", by.Field, by.Direction)
		}
	}
	matches := slices.DeleteFunc(slices.Clone(t.rows), func(row *T) bool { return !keep(row) })
	slices.SortFunc(matches, func(a, b *T) int {
		for _, order := range orders {
			if c := order(a, b); c != 0 {
				return c
			}
		}
		return compareText(t.id(b), t.id(a))
	})
	t.lastQuery, t.matches = query, matches[:min(len(matches), cmp.Or(t.maxMatches, len(matches)))]
	return nil
}

// compareText puts numeric ids in their order.
func compareText(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

func (t *table[T]) compile(f filter) (func(*T) bool, error) {
	switch f.Operator {
	case "", "NONE":
		return func(*T) bool { return true }, nil
	case "and", "or", "not":
		return t.compileCompound(f)
	}
	text, at := t.texts[f.Field], t.times[f.Field]
	accepted, known := map[string][]int{"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}[f.Operator]
	switch {
	case text != nil && f.Operator == "substring":
		return func(row *T) bool { return strings.Contains(strings.ToLower(text(row)), strings.ToLower(f.Value)) }, nil
	case text != nil && known:
		return func(row *T) bool { return slices.Contains(accepted, strings.Compare(text(row), f.Value)) }, nil
	case at != nil && known:
		bound, err := time.Parse(time.RFC3339, f.Value)
		return func(row *T) bool { return slices.Contains(accepted, at(row).Compare(bound)) }, err
	}
	return nil, fmt.Errorf("cannot filter on %s with %s", f.Field, f.Operator)
}

func (t *table[T]) compileCompound(f filter) (_ func(*T) bool, err error) {
	operands := make([]func(*T) bool, len(f.Operands))
	for i, operand := range f.Operands {
		if operands[i], err = t.compile(operand); err != nil {
			return nil, err
		}
	}
	// One false operand decides "and"; one true operand decides "or" and "not".
	decisive, result := f.Operator != "and", f.Operator == "or"
	return func(row *T) bool {
		for _, operand := range operands {
			if operand(row) == decisive {
				return result
			}
		}
		return !result
	}, nil
}
