package expr_test

import (
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestEveryCorpusExpressionParses(t *testing.T) {
	exports, err := loader.Load(t.Context(), testenv.Corpus(t, "blueprism", "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for _, definition := range exports.Definitions {
		for _, stage := range definition.Stages {
			for _, source := range stage.Expressions() {
				count++
				parsed, err := expr.Parse(source)
				if err != nil {
					t.Errorf("%s, %s: %q: %v", definition.Name, stage.Name, source, err)
					continue
				}
				_, problems := parsed.Check(func(string) (expr.Type, bool) { return expr.Unknown, true })
				for _, problem := range problems {
					t.Errorf("%s, %s: %q: %s", definition.Name, stage.Name, source, problem.Message)
				}
			}
		}
	}
	// The sum of the corpus's own count of each file.
	if want := 2100; count != want {
		t.Errorf("found %d expressions, want %d", count, want)
	}
}
