package rehearsal

import (
	"fmt"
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
