package tools

import (
	"net/http"
	"testing"
	"time"

	"example.com/rpa-mcp.git/a360/internal/roomtest"
	"example.com/rpa-mcp.git/a360/internal/simulator"
)

func TestQueuesLinkFailedItemsToRuns(t *testing.T) {
	room := roomtest.Start(t)
	room.AddSample(time.Now())
	room.AddQueue(simulator.Queue{ID: 12, Name: "Older release", Items: []simulator.WorkItem{{ID: 1, Status: "UNSUCCESSFUL"}, {ID: 2, Status: "STAGED"}, {ID: 3, Status: "SUCCESSFUL"}}})
	c := connect(t, room)
	wantText(t, c.Text("list_queues", args{}), "2 with failed items",
		`{"queue_id":"11","name":"Customer Updates","status":"IN_USE","items":5,"waiting":1,"failed":2}`, `"items":3,"waiting":1,"failed":1`)

	var failed workItemList
	c.JSON("list_work_items", args{"queue_id": "11", "status": "failed"}, &failed)
	equal(t, "verdict", failed.Verdict, "2 work items.")
	wantText(t, c.Text("get_execution", args{"execution_id": failed.Items[0].ExecutionID}), "Customer Sync failed", "Postcode")

	c.Fails("list_work_items", args{"queue_id": "99"}, "not found", "list_queues")
	c.Fails("list_work_items", args{"queue_id": "11", "status": "broken"}, "argument status")
	room.Answer(http.StatusForbidden, "", "/11/workitems/list")
	wantText(t, c.Text("list_queues", args{}), `"status":"IN_USE"},`, `"failed":1`, "View my queues")
}
