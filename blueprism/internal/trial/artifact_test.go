package trial

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/generator"
)

func TestACancelledRehearsalLeavesTheQueueAlone(t *testing.T) {
	seed := func(items string) *artifact.Artifact {
		a, err := generator.Seed([]byte(`{"name":"BPDEV Seed","queueName":"BPDEV Cases","items":`+items+`}`), generator.Options{Catalog: catalog.Builtin()})
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	var bench Bench
	setting := Setting{Dir: filepath.Join(t.TempDir(), "run")}
	if _, err := bench.Rehearse(t.Context(), seed(`["a","b"]`), nil, Case{}, setting); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, busy := range []bool{false, true} {
		if busy {
			bench.turn <- struct{}{}
		}
		_, err := bench.Rehearse(cancelled, seed(`["c"]`), nil, Case{}, setting)
		if items := bench.queues.Items("BPDEV Cases"); !errors.Is(err, context.Canceled) || len(items) != 2 {
			t.Errorf("with the queue busy %v: %v, and %d items", busy, err, len(items))
		}
	}
}
