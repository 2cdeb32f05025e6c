package rehearsal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
)

func keyed(key string) expr.Value {
	table := expr.TextTable("Key")
	table.Append(expr.TextOf(key))
	return expr.TableOf(table)
}

func TestQueue(t *testing.T) {
	queues := new(Queues)
	queues.Create("Cases", "Key", 2)
	var taken expr.Value
	call := func(action string, in Values) (Values, error) {
		in["Queue Name"], in["Item ID"] = expr.TextOf("cases"), taken
		return queues.Call(t.Context(), action, in)
	}
	must := func(action string, in Values) Values {
		t.Helper()
		out, err := call(action, in)
		if err != nil {
			t.Fatalf("%s: %v", action, err)
		}
		return out
	}
	next := func(want string, filters Values) {
		t.Helper()
		out, got := must("Get Next Item", filters), ""
		if taken = out["Item ID"]; taken.Encode() != "" {
			got = fmt.Sprint(out["Data"].Table().Row(0)[0], " after ", out["Attempts"])
		}
		if got != want {
			t.Fatalf("took %q, want %q", got, want)
		}
	}
	must("Add To Queue", Values{"Data": keyed("later"), "Defer Until": expr.DateTimeOf(time.Now().Add(time.Hour))})
	must("Add To Queue", Values{"Data": keyed("low"), "Priority": expr.IntOf(5)})
	must("Add To Queue", Values{"Data": keyed("same"), "Tags": expr.TextOf("red; blue")})
	must("Add To Queue", Values{"Data": keyed("same")})

	next("low after 0", Values{"Key Filter": expr.TextOf("low")})
	must("Unlock Item", Values{})
	next("same after 0", Values{"Tag Filter": expr.TextOf("+red;-green")})
	must("Mark Exception", Values{})
	next("same after 0", Values{})
	must("Mark Exception", Values{"Retry": expr.FlagOf(false)})
	next("same after 1", Values{})
	must("Mark Exception", Values{})
	next("low after 0", Values{})
	must("Mark Completed", Values{})

	for says, attempt := range map[string]func() (Values, error){
		"needs a locked item": func() (Values, error) { return call("Mark Completed", Values{}) },
		"cannot begin":        func() (Values, error) { return call("Tag Item", Values{"Tag": expr.TextOf("-x")}) },
		"batch size": func() (Values, error) {
			return call("Add To Queue", Values{"Data": keyed("a"), "Batch Size": expr.IntOf(0)})
		},
		"does not exist": func() (Values, error) { return queues.Call(t.Context(), "Get Next Item", Values{}) },
	} {
		if _, err := attempt(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	next("", Values{})
	for include, want := range map[bool]int{true: 3, false: 0} {
		out := must("Is Item In Queue", Values{"Key": expr.TextOf("same"), "Include Terminated": expr.FlagOf(include)})
		if got := out["Item IDs"].Table().Len(); got != want || out["Result"].Bool() != include {
			t.Errorf("with terminated items %v: found %d, want %d", include, got, want)
		}
	}
}

// desk calls the actions of one queue, on the item that was taken last.
type desk struct {
	*Queues
	t     *testing.T
	taken expr.Value
}

func (d *desk) call(action string, pairs ...any) (Values, error) {
	in := Values{"Queue Name": expr.TextOf("Cases"), "Item ID": d.taken}
	for pair := range slices.Chunk(pairs, 2) {
		name := fmt.Sprint(pair[0])
		if value, isValue := pair[1].(expr.Value); isValue {
			in[name] = value
		} else {
			in[name] = expr.TextOf(fmt.Sprint(pair[1]))
		}
	}
	return d.Call(d.t.Context(), action, in)
}

func (d *desk) must(action string, pairs ...any) Values {
	d.t.Helper()
	out, err := d.call(action, pairs...)
	if err != nil {
		d.t.Fatalf("%s: %v", action, err)
	}
	return out
}

// next returns the key of the item that it takes, or "".
func (d *desk) next(pairs ...any) string {
	d.t.Helper()
	out := d.must("Get Next Item", pairs...)
	if out.text("Item ID") == "" {
		return ""
	}
	d.taken = out["Item ID"]
	return out["Data"].Table().Row(0)[0].Encode()
}

func newDesk(t *testing.T) *desk {
	d := &desk{Queues: &Queues{Clock: nineInBerlin()}, t: t}
	d.Create("Cases", "Key", 2)
	return d
}

func TestQueueActionsKeepTheirDescriptions(t *testing.T) {
	d := newDesk(t)
	d.must("Add To Queue", "Data", keyed("amex"), "Tags", "Card: Amex")
	d.must("Add To Queue", "Data", keyed("overdrawn"), "Tags", "Card: Visa; Balance: Overdrawn")
	d.must("Add To Queue", "Data", keyed("visa"), "Tags", "Card: Gold Visa Plus", "SLA", expr.TimeSpanOf(time.Hour))
	if got := d.next("Sort Order", "SLA"); got != "visa" {
		t.Errorf("by SLA: %q", got)
	}
	d.must("Unlock Item")
	if got := d.next("Tag Filter", "Card: *Visa*; -Balance: *"); got != "visa" {
		t.Errorf("by tags: %q", got)
	}
	for says, call := range map[string][]any{
		"semicolon":      {"Tag Item", "Tag", "a;b"},
		"cannot begin":   {"Untag Item", "Tag", "+a"},
		"255 characters": {"Update Status", "Status", strings.Repeat("é", 256)},
		"does not match": {"Set Data", "Data", keyed("other")},
		"a status may":   {"Add To Queue", "Data", keyed("a"), "Status", strings.Repeat("x", 256)},
		"locked item":    {"Delete Item"},
	} {
		if _, err := d.call(fmt.Sprint(call[0]), call[1:]...); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", call[0], err, says)
		}
	}
	d.must("Update Status", "Status", strings.Repeat("é", 255))
	d.must("Set Data", "Data", keyed("visa"))
	d.Clock.Advance(time.Minute)
	d.must("Defer", "Until", expr.DateTimeOf(d.Clock.Now().Add(time.Hour)))
	count := func(action, output string) int { return d.must(action)[output].Table().Len() }
	if id := d.must("Get Item By ID").text("Item ID"); id != "" || count("Get Pending Items", "Pending Items") != 2 {
		t.Errorf("a deferred item is available: %q", id)
	}
	d.Clock.Advance(time.Hour)
	d.must("Get Item By ID")
	locked := count("Get Locked Items", "Locked Items")
	d.must("Mark Completed")
	item := d.must("Get Item Data")
	got := fmt.Sprint(locked, count("Get Completed Items", "Completed Items"), item["Key"], item["Worktime"], item["Completed DateTime"], item["Exception DateTime"])
	if got != "1 1 visa 0.00:01:00 2026-03-02 09:01:00Z " {
		t.Errorf("got %q", got)
	}
}

// The indexes must give the item that a search of the whole queue gives.
func TestGetNextItemAgreesWithASearch(t *testing.T) {
	r, d := rand.New(rand.NewPCG(1, 1)), newDesk(t)
	tag := func() string { return []string{"a", "b", "c"}[r.IntN(3)] }
	later := func() expr.Value { return expr.DateTimeOf(d.Clock.Now().Add(time.Duration(r.IntN(5)-2) * time.Minute)) }
	for step := range 1500 {
		d.Clock.Advance(10 * time.Second)
		if r.IntN(2) == 0 {
			d.must("Add To Queue", "Data", keyed(fmt.Sprint(step)), "Tags", tag(), "Priority", expr.IntOf(r.IntN(3)), "Defer Until", later())
			continue
		}
		filter, want := tag(), Item{Priority: 99}
		items := d.Items("Cases")
		for _, item := range items {
			if item.available(d.Clock.Now()) && slices.Contains(item.Tags, filter) && item.Priority < want.Priority {
				want = item
			}
		}
		if got := d.next("Tag Filter", filter); got != want.Key {
			t.Fatalf("step %d: took %q, want %q", step, got, want.Key)
		}
		if want.Key != "" {
			d.must([]string{"Unlock Item", "Defer", "Mark Exception", "Mark Completed"}[r.IntN(4)], "Until", later())
			d.taken = expr.TextOf(items[r.IntN(len(items))].ID)
			d.must([]string{"Tag Item", "Set Priority"}[r.IntN(2)], "Tag", tag(), "Priority", expr.IntOf(r.IntN(3)))
		}
	}
}
