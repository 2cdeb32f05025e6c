package sessionlog_test

import (
	"math/rand/v2"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// Of a long log, the REST API is asked only for its end and its earlier ERROR rows.
func TestTheEndOfALogAgreesWithTheInterpreter(t *testing.T) {
	var failures, wrongWithoutExports int
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 8))
		document, err := model.Parse(model.EncodeDefinition(randomProcess(random, func() model.Logging { return model.LogAlways })))
		if err != nil {
			t.Fatal(err)
		}
		var rows []sessionlog.Row
		result, err := rehearsal.Run(t.Context(), rehearsal.Session{
			Definitions: document.Definitions, Process: "Random", Log: func(row sessionlog.Row) { rows = append(rows, row) },
		})
		if err != nil {
			t.Fatal(err)
		}
		if result.Failure == nil {
			continue
		}
		failures++
		log, cut := &sessionlog.Log{Partial: true}, random.IntN(len(rows))
		for i, row := range rows {
			stage := document.Definitions[0].Stage(row.StageID)
			if _, failed := row.Exception(); stage != nil && (failed || i >= cut) {
				row.Viewer = &sessionlog.ViewerColumns{StageType: string(stage.Type), Process: "Random", Page: stage.Page.Name}
				log.Rows = append(log.Rows, row)
			}
		}
		origin := func(exports *model.Exports) string {
			return sessionlog.Explain(log, sessionlog.NewIndex(exports), sessionlog.Options{Ending: sessionlog.Failed}).Failure.Stage
		}
		if got := origin(model.NewExports(document)); got != result.Failure.Stage.Name {
			t.Fatalf("seed %d: got %s, want %s\n%s", seed, got, result.Failure.Stage.Name, sessionlog.Format("", log.Rows))
		}
		if origin(nil) != result.Failure.Stage.Name {
			wrongWithoutExports++
		}
	}
	// Without exports, a re-throw looks like any Exception stage that has the same text.
	t.Logf("without exports, %d of %d origins are wrong", wrongWithoutExports, failures)
	if failures < 200 || wrongWithoutExports > failures/25 {
		t.Errorf("without exports, %d of %d origins are wrong", wrongWithoutExports, failures)
	}
}
