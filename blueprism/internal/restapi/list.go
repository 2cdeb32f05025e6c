package restapi

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"
)

const (
	// pageSize is the largest that other clients report to work.
	pageSize = 1000
	// maxRows and maxPages bound one listing, whatever the API filters or ignores.
	maxRows  = 200_000
	maxPages = 2000
)

// List is the rows that matched a filter.
type List[T any] struct {
	Rows []T
	// More says that reading stopped at the caller's limit, before older rows.
	More bool
	// Incomplete says why rows may be missing, and is empty if none is.
	Incomplete string
}

// listing describes how to read a paged endpoint. The API silently ignores a
// parameter that it does not know, so neither its filter nor its order is trusted.
type listing[T record] struct {
	from  endpoint
	query url.Values
	// pageSize and maxRows replace the defaults, if set.
	pageSize, maxRows int
	// keep repeats the query's filter.
	keep func(T) bool
	// rank gives the value that the query sorts by, highest first, or 0 if a row
	// has none. Once the rows have proved that order, reading stops at the first
	// page that goes below floor, or after which enough holds.
	rank   func(T) int64
	floor  int64
	enough func(kept []T) bool
}

type page[T any] struct {
	Items *[]T   `json:"items"`
	Token string `json:"pagingToken"`
}

// read follows the paging tokens one after another.
func (l listing[T]) read(ctx context.Context, c *Client) (List[T], error) {
	var (
		list       List[T]
		order      descent
		seenRows   = map[identity]bool{}
		seenTokens = map[string]bool{}
		read, last int
	)
	l.query.Set("itemsPerPage", strconv.Itoa(cmp.Or(l.pageSize, pageSize)))
	for {
		var reply page[T]
		if err := c.get(ctx, l.from, l.query, &reply); err != nil {
			return list, err
		}
		if reply.Items == nil {
			return list, shapeError(l.from, nil)
		}
		rows := *reply.Items
		fresh := 0
		for _, row := range rows {
			// A row that is added meanwhile can push another onto two pages.
			if seenRows[row.identity()] {
				continue
			}
			seenRows[row.identity()] = true
			fresh++
			if l.rank != nil {
				order.add(l.rank(row))
			}
			if l.keep == nil || l.keep(row) {
				list.Rows = append(list.Rows, row)
			}
		}
		read += len(rows)
		switch {
		case reply.Token == "", order.proved() && order.last < l.floor:
			return list, nil
		case seenTokens[reply.Token]:
			// A last page, which is short and new, may keep the token that led to it.
			if fresh < len(rows) || len(rows) >= last {
				list.Incomplete = fmt.Sprintf("the API repeated a paging token after %d rows of %s", len(seenRows), l.from.what)
			}
			return list, nil
		case order.proved() && l.enough != nil && l.enough(list.Rows):
			list.More = true
			return list, nil
		case read >= cmp.Or(l.maxRows, maxRows), len(seenTokens) >= maxPages:
			list.Incomplete = fmt.Sprintf("only the first %d rows of %s were read", read, l.from.what)
			return list, nil
		}
		seenTokens[reply.Token] = true
		last = len(rows)
		l.query.Set("pagingToken", reply.Token)
	}
}

// descent watches whether a series of ranks falls.
type descent struct {
	last       int64
	fell, rose bool
}

func (d *descent) add(rank int64) {
	if rank == 0 {
		return
	}
	if d.last != 0 {
		d.fell = d.fell || rank < d.last
		d.rose = d.rose || rank > d.last
	}
	d.last = rank
}

func (d *descent) proved() bool { return d.fell && !d.rose }

// rankOf ranks a time, and gives 0 for the zero time.
func rankOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// setTime adds a filter on a time, unless that is zero.
func setTime(query url.Values, filter string, t time.Time) {
	if !t.IsZero() {
		query.Set(filter, t.UTC().Format(time.RFC3339))
	}
}
