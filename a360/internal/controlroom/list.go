package controlroom

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// UnknownTotal is the count of a list that was not read to its end, when the
// Control Room did not count it.
const UnknownTotal = -1

// AddToTotal adds to a count that may be [UnknownTotal].
func AddToTotal(total, more int) int {
	if total == UnknownTotal {
		return total
	}
	return total + more
}

// filter is a leaf, or a compound of operands. A nil filter matches all.
type filter struct {
	Operator string    `json:"operator"`
	Field    string    `json:"field,omitempty"`
	Value    string    `json:"value,omitempty"`
	Operands []*filter `json:"operands,omitempty"`
}

// leaf is nil for an empty value.
func leaf(operator, field, value string) *filter {
	if value == "" {
		return nil
	}
	return &filter{Operator: operator, Field: field, Value: value}
}

func compound(operator string, operands ...*filter) *filter {
	switch operands = slices.DeleteFunc(operands, func(f *filter) bool { return f == nil }); len(operands) {
	case 0:
		return nil
	case 1:
		return operands[0]
	}
	return &filter{Operator: operator, Operands: operands}
}

// oneOf stands in for the "in" operator that the grammar lacks.
func oneOf[T ~string](field string, values []T) *filter {
	operands := make([]*filter, len(values))
	for i, value := range values {
		operands[i] = leaf("eq", field, string(value))
	}
	return compound("or", operands...)
}

// filter uses gt and lt, the only time operators in the vendor's examples, a
// millisecond outside the window.
func (w Window) filter(field string) *filter {
	bound := func(operator string, at time.Time, margin time.Duration) *filter {
		if at.IsZero() {
			return nil
		}
		return leaf(operator, field, at.Add(margin).UTC().Format("2006-01-02T15:04:05.000Z"))
	}
	return compound("and", bound("gt", w.Since, -time.Millisecond), bound("lt", w.Until, time.Millisecond))
}

type order struct {
	Field     string `json:"field"`
	Direction string `json:"direction"`
}

// sortBy orders by each field in turn, descending unless told otherwise.
func sortBy(ascending bool, fields ...string) (orders []order) {
	direction := "desc"
	if ascending {
		direction = "asc"
	}
	for _, field := range fields {
		orders = append(orders, order{field, direction})
	}
	return orders
}

type listBody struct {
	Filter *filter `json:"filter,omitempty"`
	Sort   []order `json:"sort,omitempty"`
	Page   struct {
		Offset int `json:"offset"`
		Length int `json:"length"`
	} `json:"page"`
}

// Page is a part of a list. The zero value is all of it.
type Page struct {
	Offset int
	// Limit is the most rows to visit, unless it is 0.
	Limit int
}

// endpoint is a list, with the most rows to ask of it at once.
type endpoint struct {
	path, permission string
	pageLength       int
}

// listing is one walk through a list.
type listing struct {
	endpoint
	Page
	filter *filter
	sort   []order
}

type record interface{ key() ID }

// ErrShortList is a list that ended before the count that came with it.
var ErrShortList = errors.New("the Control Room's list ended early")

var errStuck = errors.New("the Control Room keeps sending the same rows whatever the offset; narrow the request, then run a360-mcp doctor")

// walk visits a list's rows once each, a page at a time, until visit returns
// false. It returns the number of matches.
func walk[T record](ctx context.Context, c *Client, l listing, visit func(T, int) bool) (int, error) {
	body := listBody{Filter: l.filter, Sort: l.sort}
	body.Page.Offset = l.Offset
	total, seen, visited := UnknownTotal, map[ID]bool{}, 0
	for stale := 0; stale < 5; stale++ {
		body.Page.Length = l.pageLength
		if l.Limit > 0 {
			body.Page.Length = min(l.pageLength, l.Limit-visited)
		}
		rows, matches, err := readPage[T](ctx, c, l.endpoint, body)
		if err != nil {
			return total, err
		}
		lost := total - matches
		total = matches
		if lost > 0 && matches != UnknownTotal && body.Page.Offset > l.Offset {
			// Rows that left the list pulled unread ones in front of our offset.
			body.Page.Offset = max(l.Offset, body.Page.Offset-lost)
			stale--
			continue
		}
		for _, row := range rows {
			if id := row.key(); id != "" && seen[id] {
				continue
			}
			seen[row.key()], stale = true, -1
			visited++
			if !visit(row, total) || visited == l.Limit {
				return total, nil
			}
		}
		// A page may be shorter than asked, so only the count or an empty page ends the list.
		body.Page.Offset += len(rows)
		if len(rows) == 0 && body.Page.Offset < total {
			return total, fmt.Errorf("%w: it counts %d, and sent nothing after the first %d; try again", ErrShortList, total, body.Page.Offset)
		}
		if len(rows) == 0 || total != UnknownTotal && body.Page.Offset >= total {
			return total, nil
		}
	}
	return total, errStuck
}

func readPage[T any](ctx context.Context, c *Client, e endpoint, body listBody) ([]T, int, error) {
	var reply struct {
		Page *struct {
			// Not "total", which ignores the filter.
			Matches *Count `json:"totalFilter"`
		} `json:"page"`
		List []T `json:"list"`
	}
	if err := c.read(ctx, request{post: true, path: e.path, body: body, permission: e.permission}, &reply); err != nil {
		return nil, 0, err
	}
	switch {
	case reply.Page == nil && reply.List == nil:
		return nil, 0, &Error{problem: "the Control Room's reply holds no list", next: "run a360-mcp doctor"}
	case reply.Page == nil || reply.Page.Matches == nil:
		return reply.List, UnknownTotal, nil
	}
	return reply.List, int(*reply.Page.Matches), nil
}

// walkOrSift walks exact. If the Control Room refuses that request's fields, it
// walks the wider listing and applies keep, and exact's page, itself. A nil keep
// says that both have the same rows.
func walkOrSift[T record](ctx context.Context, c *Client, exact, wider listing, keep func(T) bool, visit func(T, int) bool) (int, error) {
	started := false
	total, err := walk(ctx, c, exact, func(row T, total int) bool {
		started = true
		return visit(row, total)
	})
	if started || statusOf(err) != http.StatusBadRequest {
		return total, err
	}
	if keep == nil {
		wider.Page = exact.Page
		return walk(ctx, c, wider, visit)
	}
	kept, more := 0, true
	_, err = walk(ctx, c, wider, func(row T, _ int) bool {
		if keep(row) {
			kept++
			if kept > exact.Offset {
				more = visit(row, UnknownTotal) && kept != exact.Offset+exact.Limit
			}
		}
		return more
	})
	if !more || err != nil {
		return UnknownTotal, err
	}
	return kept, nil
}

// collect returns a visitor that appends each row to rows.
func collect[T any](rows *[]T) func(T, int) bool {
	return func(row T, _ int) bool {
		*rows = append(*rows, row)
		return true
	}
}

// readAll returns every row of a list, by id where the Control Room sorts by it.
func readAll[T record](ctx context.Context, c *Client, e endpoint) (rows []T, err error) {
	byID := listing{endpoint: e, sort: sortBy(true, "id")}
	_, err = walkOrSift(ctx, c, byID, listing{endpoint: e}, nil, collect(&rows))
	return rows, err
}
