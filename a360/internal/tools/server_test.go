package tools

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

type args = mcptest.Args

// connect serves every tool on a room, with writes off.
func connect(t testing.TB, room *roomtest.Room) *mcptest.Client {
	return connectWith(t, room, gate.Writes{})
}

func connectWith(t testing.TB, room *roomtest.Room, writes gate.Writes) *mcptest.Client {
	writes.Setting = "A360_ALLOW_WRITES"
	s := &Server{Estate: room.Estate(), Writes: writes}
	return mcptest.Connect(t, &tool.Server{Tools: s.Package("full")})
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in: %s", part, text)
		}
	}
}

func TestPackagesKeepTheirBudgets(t *testing.T) {
	budgets := map[string]int{"core": 1000, "bot_read": 2100, "log_read": 2050, "diagnose": 2400, "ops": 6500, "browser_read": 4000, "browser": 4500, "full": 9500}
	for name, budget := range budgets {
		t.Run(name, func(t *testing.T) {
			tools := (&Server{}).Package(name)
			mcptest.Connect(t, &tool.Server{Tools: tools}).GoldenList("testdata/"+name+".golden", budget)
			if name != "full" && len(tools) != len(packages()[name]) {
				t.Errorf("%d tools are declared of %v", len(tools), packages()[name])
			}
			if name != "full" && slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Name == "deploy_bot" || t.Name == "manage_execution" }) {
				t.Error("a write to the Control Room is offered outside full")
			}
		})
	}
}

func TestCallsNameTheMissingSettings(t *testing.T) {
	room := roomtest.Start(t)
	room.Config = controlroom.Config{Username: "someone"}
	c := connect(t, room)
	for name, arguments := range map[string]args{
		"list_executions": {}, "list_audit_events": {}, "list_queues": {}, "triage_failures": {},
		"get_execution": {"execution_id": "a"}, "correlate_failure": {"execution_id": "a"}, "diagnose_execution": {"execution_id": "a"},
		"get_bot_actions": {"file_id": "1"}, "list_work_items": {"queue_id": "1"},
	} {
		if text := c.Fails(name, arguments, "A360_CONTROL_ROOM_URL", "A360_API_KEY"); strings.Contains(text, "A360_USERNAME") {
			t.Errorf("%s asks for a setting that is there: %s", name, text)
		}
	}
}

func TestFiftyParallelCallsShareOneRefresh(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	room.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.Path, "/token") {
			time.Sleep(50 * time.Millisecond) // so that the other calls pile up behind it
		}
		return false
	})
	room.SetTokenClaim(50 * time.Millisecond)
	c := connect(t, room)
	var first executionList
	c.JSON("list_executions", args{"status": "failed"}, &first)
	room.SetTokenClaim(0)
	time.Sleep(50 * time.Millisecond)
	refreshes := room.Requests("/authentication/token")

	var calls sync.WaitGroup
	for i := range 50 {
		calls.Go(func() {
			name, arguments := "list_executions", args{"offset": i}
			if i%2 == 0 {
				name, arguments = "diagnose_execution", args{"execution_id": first.Executions[i%len(first.Executions)].ID}
			}
			reply, err := c.Call(t.Context(), name, arguments)
			if text := reply.Text(); err != nil || reply.IsError || strings.Contains(text, "HTTP") || strings.Contains(text, "no snapshot") {
				t.Errorf("%s: %v %s", name, err, text)
			}
		})
	}
	calls.Wait()
	equal(t, "logins and refreshes", fmt.Sprint(room.Requests("/authentication"), room.Requests("/authentication/token")-refreshes), "1 1")
}
