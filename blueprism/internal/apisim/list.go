package apisim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPage = 10
	largestPage = 1000
	// tokenPrefix encodes as "+/+/", which a client must escape.
	tokenPrefix = "\xfb\xff\xbf"
)

// column is a field to filter or sort by. It has a text or a number, which for a
// time is its Unix nanoseconds.
type column[T any] struct {
	// filter and sort are its names in those two uses, which differ. Either may be empty.
	filter, sort string
	text         func(T) string
	number       func(T) int64
	// enum takes a list of values, and no operator.
	enum bool
}

// table is a paged list. Its rows are made on demand, since a log can have millions.
type table[T any] struct {
	length int
	row    func(i int) T
	// stored is the sort name of the order that the rows already have, if any.
	stored  string
	columns []column[T]
}

func tableOf[T any](rows []T, columns ...column[T]) table[T] {
	return table[T]{length: len(rows), row: func(i int) T { return rows[i] }, columns: columns}
}

func nanoseconds[M Moment | ItemMoment](m M) int64 {
	if time.Time(m).IsZero() {
		return 0
	}
	return time.Time(m).UnixNano()
}

// invalid is the body of a 400.
type invalid struct {
	InvalidField string `json:"invalidField"`
	Message      string `json:"message"`
}

func (t table[T]) serve(c call) {
	query := c.request.URL.Query()
	refuse := func(field string) {
		reply(c.writer, http.StatusBadRequest, invalid{InvalidField: field, Message: "The value is not valid"})
	}
	size, err := strconv.Atoi(cmp.Or(query.Get("itemsPerPage"), strconv.Itoa(defaultPage)))
	if err != nil || size < 1 || size > largestPage {
		refuse("itemsPerPage")
		return
	}
	size = min(size, cmp.Or(c.MaxPage, size))
	token := query.Get("pagingToken")
	position, ok := positionOf(token)
	if !ok {
		refuse("pagingToken")
		return
	}
	order, ok := t.order(query.Get("sortBy"))
	if !ok {
		refuse("sortBy")
		return
	}
	if c.IgnoreSort {
		order, _ = t.order("")
	}
	if c.IgnoreFilters {
		clear(query)
	}
	var tests []func(T) bool
	for name := range query {
		test, ok := t.test(name, query.Get(name))
		if !ok {
			refuse(name)
			return
		}
		tests = append(tests, test)
	}
	page := struct {
		Items       []T     `json:"items"`
		PagingToken *string `json:"pagingToken"`
	}{Items: []T{}}
	for ; position < t.length; position++ {
		row := t.row(order(position))
		if slices.ContainsFunc(tests, func(test func(T) bool) bool { return !test(row) }) {
			continue
		}
		if len(page.Items) == size {
			page.PagingToken = new(base64.StdEncoding.EncodeToString(fmt.Append([]byte(tokenPrefix), position)))
			break
		}
		page.Items = append(page.Items, row)
	}
	if c.RepeatToken && token != "" {
		page.PagingToken = &token
	}
	reply(c.writer, http.StatusOK, page)
}

func positionOf(token string) (position int, ok bool) {
	if token == "" {
		return 0, true
	}
	decoded, decodeErr := base64.StdEncoding.DecodeString(token)
	position, err := strconv.Atoi(strings.TrimPrefix(string(decoded), tokenPrefix))
	return position, decodeErr == nil && err == nil && position >= 0
}

// order maps a position in the sorted list to a row's index.
func (t table[T]) order(sortBy string) (index func(position int) int, ok bool) {
	if sortBy == "" {
		return func(position int) int { return position }, true
	}
	name, descending := strings.CutSuffix(sortBy, "Desc")
	name = strings.TrimSuffix(name, "Asc")
	at := slices.IndexFunc(t.columns, func(c column[T]) bool { return c.sort == name })
	if at < 0 || name == "" {
		return nil, false
	}
	ascending := func(position int) int { return position }
	if name != t.stored {
		indexes, keys := make([]int, t.length), make([]int64, t.length)
		for i := range indexes {
			indexes[i] = i
			keys[i] = t.columns[at].number(t.row(i))
		}
		slices.SortFunc(indexes, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
		ascending = func(position int) int { return indexes[position] }
	}
	if descending {
		return func(position int) int { return ascending(t.length - 1 - position) }, true
	}
	return ascending, true
}

// test returns the filter that a parameter stands for. An unknown one passes every row.
func (t table[T]) test(parameter, value string) (passes func(T) bool, ok bool) {
	name, operator, _ := strings.Cut(strings.TrimSuffix(parameter, "]"), "[")
	at := slices.IndexFunc(t.columns, func(c column[T]) bool { return c.filter == name && c.enum == (operator == "") })
	if at < 0 {
		return func(T) bool { return true }, true
	}
	c := t.columns[at]
	switch {
	case c.enum:
		allowed := strings.Split(value, ",")
		return func(row T) bool { return slices.Contains(allowed, c.text(row)) }, true
	case c.text != nil && operator == "eq":
		return func(row T) bool { return strings.EqualFold(c.text(row), value) }, true
	case c.text != nil && operator == "strtw":
		return func(row T) bool {
			text := c.text(row)
			return strings.EqualFold(text[:min(len(text), len(value))], value)
		}, true
	case c.text != nil:
		return func(T) bool { return true }, true
	}
	bound, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		var moment time.Time
		moment, err = time.Parse(time.RFC3339, value)
		bound = moment.UnixNano()
	}
	return func(row T) bool {
		// As in SQL, a null passes no comparison.
		switch n := c.number(row); operator {
		case "eq":
			return n == bound
		case "gte":
			return n != 0 && n >= bound
		case "lte":
			return n != 0 && n <= bound
		}
		return true
	}, err == nil
}
