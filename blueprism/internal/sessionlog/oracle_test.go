package sessionlog_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// randomProcess has pages that call later pages, throw one of two texts, and recover
// by resuming, by re-throwing or not at all.
func randomProcess(random *rand.Rand, logging func() model.Logging) *model.Definition {
	const pages = 5
	id := func(page, n int) string { return fmt.Sprintf("%08x-0000-4000-8000-%012x", page+1, n) }
	process := &model.Definition{Name: "Random"}
	for p := range pages {
		page := &model.Page{Name: fmt.Sprint("Page ", p)}
		if p > 0 {
			page.ID = id(p, 999)
		}
		add := func(stage model.Stage) {
			n := len(page.Stages)
			stage.ID, stage.Name, stage.Logging = id(p, n), fmt.Sprint(stage.Type, " ", p, "-", n), logging()
			if stage.Type != model.End && stage.Type != model.Exception {
				stage.OnSuccess = id(p, n+1)
			}
			page.Stages = append(page.Stages, &stage)
		}
		calls := func(most int) {
			for n := random.IntN(most + 1); n > 0 && p+1 < pages; n-- {
				add(model.Stage{Type: model.SubSheet, Callee: id(p+1+random.IntN(pages-p-1), 999)})
			}
		}
		add(model.Stage{Type: model.Start})
		calls(3)
		if random.IntN(3) == 0 {
			add(model.Stage{Type: model.Exception, Throw: &model.Throw{Type: "System Exception", Detail: fmt.Sprintf(`"fault %d"`, random.IntN(2))}})
		} else {
			add(model.Stage{Type: model.End})
		}
		if recovery := random.IntN(3); recovery > 0 {
			add(model.Stage{Type: model.Recover})
			calls(1)
			if recovery == 1 {
				add(model.Stage{Type: model.Resume})
				add(model.Stage{Type: model.End})
			} else {
				add(model.Stage{Type: model.Exception, Throw: &model.Throw{Rethrow: true}})
			}
		}
		process.Pages = append(process.Pages, page)
	}
	return process
}

// The interpreter knows where each exception arose; the explanation has only its log.
func TestExplanationAgreesWithTheInterpreter(t *testing.T) {
	for name, levels := range map[string][]model.Logging{
		"all logged": {model.LogAlways}, "errors only": {model.LogErrors}, "mixed": {model.LogAlways, model.LogErrors},
	} {
		t.Run(name, func(t *testing.T) {
			failures := 0
			for seed := range uint64(1000) {
				random := rand.New(rand.NewPCG(seed, 7))
				document, err := model.Parse(model.EncodeDefinition(randomProcess(random, func() model.Logging { return levels[random.IntN(len(levels))] })))
				if err != nil {
					t.Fatal(err)
				}
				log := &sessionlog.Log{}
				result, err := rehearsal.Run(t.Context(), rehearsal.Session{
					Definitions: document.Definitions, Process: "Random", Log: func(row sessionlog.Row) { log.Rows = append(log.Rows, row) },
				})
				if err != nil {
					t.Fatal(err)
				}
				got := sessionlog.Explain(log, sessionlog.NewIndex(model.NewExports(document)), sessionlog.Options{})
				if result.Failure == nil {
					if got.Verdict == sessionlog.Failed || name == "all logged" && got.Verdict != sessionlog.Completed {
						t.Fatalf("seed %d completed, but: %s\n%s", seed, got.Summary, sessionlog.Format("", log.Rows))
					}
					continue
				}
				failures++
				want := []string{string(sessionlog.Failed), result.Failure.Stage.Name}
				for _, caller := range result.Failure.Callers {
					want = append(want, "Random / "+caller.Page.Name+" / "+caller.Name)
				}
				found := []string{string(got.Verdict)}
				if got.Failure != nil {
					found = append(append(found, got.Failure.Stage), got.Failure.CallChain...)
				}
				if diff := cmp.Diff(want, found); diff != "" {
					t.Fatalf("seed %d:\n%s\n%s", seed, diff, sessionlog.Format("", log.Rows))
				}
			}
			if failures < 200 {
				t.Errorf("only %d of the processes failed", failures)
			}
		})
	}
}
