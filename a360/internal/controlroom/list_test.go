package controlroom_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

// editLists passes the body of each list request through edit, which may answer instead.
func editLists(room *roomtest.Room, edit func(w http.ResponseWriter, body []byte) []byte) {
	room.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/list") {
			return false
		}
		body, _ := io.ReadAll(r.Body)
		body = edit(w, body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return body == nil
	})
}

func runIDs(t *testing.T, c *controlroom.Client, q controlroom.Query) (ids []string, total int) {
	t.Helper()
	total, err := c.Executions(t.Context(), q, func(run controlroom.Execution, _ int) bool {
		ids = append(ids, string(run.ID))
		return true
	})
	check(t, err)
	return ids, total
}

// While a list is read in short pages, retention deletes its oldest rows and new ones arrive.
func TestPagingLosesAndRepeatsNothing(t *testing.T) {
	length := regexp.MustCompile(`"length":\d+`)
	for seed := range uint64(20) {
		room, random := roomtest.Start(t), rand.New(rand.NewPCG(seed, 0))
		const lasting, doomed = 40, 20
		for i := range lasting + doomed {
			room.AddRuns(roomtest.Run(fmt.Sprint(i), "COMPLETED", time.Duration(i+1)*time.Hour))
		}
		oldestFirst, left := seed%2 == 0, lasting+doomed
		editLists(room, func(_ http.ResponseWriter, body []byte) []byte {
			if oldestFirst {
				left = max(lasting, left-random.IntN(4))
				room.Expire(roomtest.Ago(time.Duration(left)*time.Hour + 30*time.Minute))
			} else if random.IntN(2) == 0 {
				room.AddRuns(roomtest.Run(fmt.Sprint("new", random.Int()), "UPDATE", 0))
			}
			return length.ReplaceAll(body, fmt.Appendf(nil, `"length":%d`, 2+random.IntN(8)))
		})
		ids, _ := runIDs(t, room.Estate().Room, controlroom.Query{OldestFirst: oldestFirst})
		times := map[string]int{}
		for _, id := range ids {
			times[id]++
		}
		for i := range lasting {
			if n := times[fmt.Sprint(i)]; n != 1 {
				t.Fatalf("seed %d: run %d was visited %d times", seed, i, n)
			}
		}
	}
}

func TestPagingEndsWhenTheOffsetIsIgnored(t *testing.T) {
	room, c := start(t)
	room.Answer(http.StatusOK, `{"page":{"totalFilter":5000},"list":[{"id":"a"}]}`, "/list")
	_, err := c.Executions(t.Context(), controlroom.Query{}, func(controlroom.Execution, int) bool { return true })
	roomtest.WantError(t, err, "same rows")
}

func TestUndocumentedFieldsAreOptional(t *testing.T) {
	room, c := start(t)
	for i := range 6 {
		run := roomtest.Run(fmt.Sprint(i), "RUN_FAILED", time.Duration(i+2)*time.Hour)
		run.FileName = []string{"Payroll", "Other"}[i%2]
		room.AddRuns(run)
	}
	editLists(room, func(w http.ResponseWriter, body []byte) []byte {
		if bytes.Contains(body, []byte(`"fileName"`)) || bytes.Contains(body, []byte(`"id"`)) {
			w.WriteHeader(http.StatusBadRequest)
			return nil
		}
		return body
	})
	for want, page := range map[string]controlroom.Page{"[0 2 4] 3": {}, "[2] -1": {Offset: 1, Limit: 1}, "[4] 3": {Offset: 2, Limit: 5}} {
		if got := fmt.Sprint(runIDs(t, c, controlroom.Query{Bot: "PAY", Page: page})); got != want {
			t.Errorf("%+v: got %s, want %s", page, got, want)
		}
	}
	if got := fmt.Sprint(runIDs(t, c, controlroom.Query{Page: controlroom.Page{Offset: 1, Limit: 2}})); got != "[0 1] 7" {
		t.Errorf("without a name: got %s", got)
	}
}

func TestAuditLogIsReadPastItsCaps(t *testing.T) {
	room, c := start(t)
	const n = 10_900
	first := roomtest.Ago(roomtest.Day)
	for i := range n {
		room.AddEvents(simulator.Event{Type: "LOGIN", At: first.Add(time.Duration(i/7) * time.Second)})
	}
	for _, oldestFirst := range []bool{false, true} {
		visits, ids := 0, map[controlroom.ID]bool{}
		check(t, c.Events(t.Context(), controlroom.EventQuery{OldestFirst: oldestFirst}, func(e controlroom.Event) bool {
			visits++
			ids[e.ID] = true
			return true
		}))
		if visits != n || len(ids) != n {
			t.Errorf("%d visits to %d events, want %d", visits, len(ids), n)
		}
	}
}

func TestProbeComparesShapes(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	room.Answer(http.StatusOK, `{"page":{},"list":[{"id":4,"createdOn":1700000000,"activityType":"X","userName":"sam","sam@example.com":1,"extra":2}]}`, "/messages/list")
	for _, p := range room.Estate().Room.Probe(t.Context()) {
		var want []string
		if p.Name == "audit log" {
			want = []string{"page.totalFilter is missing", "createdOn is number, not time", "objectName is missing"}
			if fmt.Sprint(p.Others) != "[extra]" {
				t.Errorf("other fields: %v", p.Others)
			}
		}
		if diff := cmp.Diff(want, p.Mismatches); diff != "" || p.Err != nil || p.Unsampled {
			t.Errorf("%+v\n%s", p, diff)
		}
	}
}
