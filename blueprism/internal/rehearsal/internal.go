package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

// collections is the internal object that works on the caller's collections, by name.
func (f *frame) collections(_ context.Context, action string, in Values) (Values, error) {
	if !slices.Contains([]string{"Count Rows", "Count Columns", "Add Row", "Remove Row", "Remove All Rows"}, action) {
		return nil, unsupported("the Collections action %s", action)
	}
	at, err := f.findCollection(in.text("Collection Name"))
	if err != nil {
		return nil, err
	}
	table := at.value.Table()
	switch action {
	case "Count Rows":
		return Values{"Count": expr.IntOf(table.Len())}, nil
	case "Count Columns":
		return Values{"Count": expr.IntOf(len(table.Fields))}, nil
	case "Add Row":
		if table.Len()*max(len(table.Fields), 1) >= maxCells {
			return nil, f.endlessLoop("a collection passed its limit of cells")
		}
		at.edit(func(table *expr.Table) {
			table.Append(table.BlankRow()...)
			at.cursor.moveTo(table.Len() - 1)
		})
	case "Remove Row":
		if err := at.cursor.check(table, in.text("Collection Name")); err != nil {
			return nil, err
		}
		at.edit(func(table *expr.Table) { table.Delete(at.cursor.row) })
		*at.cursor = cursor{row: at.cursor.row, removed: true}
	case "Remove All Rows":
		at.edit((*expr.Table).Clear)
		return nil, nil
	}
	f.progress()
	return nil, nil
}

// lock is the internal object for environment locks, which only this session holds.
func (f *frame) lock(ctx context.Context, action string, in Values) (Values, error) {
	name := strings.ToLower(in.text("Name"))
	token, held := f.locks[name]
	switch action {
	case "Acquire Lock":
		preferred := in.text("Preferred Token")
		timeout, bounded := in["Timeout"]
		switch {
		case name == "":
			return nil, errors.New("the lock needs a name")
		case !held:
			f.locks[name] = cmp.Or(preferred, uuid.NewString())
		case token == preferred:
		case !bounded:
			return nil, stopped("an endless wait for the lock '%s', which this session holds under another token", in.text("Name"))
		default:
			return Values{"Token": expr.TextOf("")}, f.sleep(ctx, timeout.Duration())
		}
		return Values{"Token": expr.TextOf(f.locks[name])}, nil
	case "Release Lock":
		maps.DeleteFunc(f.locks, func(other, token string) bool {
			return token == in.text("Token") && (name == "" || name == other)
		})
		return nil, nil
	}
	return nil, unsupported("the Environment Locking action %s", action)
}
