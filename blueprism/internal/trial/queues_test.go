package trial

import (
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
)

func TestAQueueListsRowsOrWholeItems(t *testing.T) {
	queues := &rehearsal.Queues{}
	given := Members{"Q": []byte(`[{"Code":"A"}, {"data":{"Code":"B"},"tags":["Urgent"]}, {"data":"C","status":"D"}]`)}
	if err := (valueReader{}).fillQueues(queues, nil, given); err != nil {
		t.Fatal(err)
	}
	items := queues.Items("Q")
	for i, want := range []string{"A", "B", "C"} {
		if got := items[i].Data.Row(0)[0].Encode(); got != want {
			t.Errorf("the data of item %d starts with %q, want %q", i+1, got, want)
		}
	}
	if len(items[1].Tags) != 1 || items[2].Status != "" {
		t.Errorf("got the tags %q and the status %q", items[1].Tags, items[2].Status)
	}
}
