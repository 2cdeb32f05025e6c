package model_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestCorpusCountsAndBytes(t *testing.T) {
	folder := testenv.Corpus(t, "blueprism", "corpus")
	// These were counted without our parser.
	rows, err := csv.NewReader(bytes.NewReader(readFile(t, "testdata/corpus_counts.csv"))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, want := range rows[1:] {
		data := readFile(t, filepath.Join(folder, want[0]))
		doc := parse(t, string(data))
		kinds := map[string]int{}
		var pages, stages, expressions int
		for _, def := range doc.Definitions {
			kinds[def.Kind()]++
			pages += len(def.Pages)
			stages += len(def.Stages)
			for _, stage := range def.Stages {
				expressions += len(stage.Expressions())
			}
		}
		if got := fmt.Sprint([]any{want[0], kinds["process"], kinds["object"], pages, stages, expressions}); got != fmt.Sprint(want) {
			t.Errorf("got %s, want %s", got, want)
		}
		if !bytes.Equal(doc.Bytes(), data) {
			t.Errorf("%s is not written back byte for byte", want[0])
		}
	}
}

// Whatever the views hold, the encoder must write so that it reads back the same.
func TestCorpusSurvivesEncoding(t *testing.T) {
	for _, def := range modeltest.Corpus(t).Definitions {
		if len(def.Stages) > 130 {
			continue // The large ones repeat the same kinds of stage, and are slow to compare.
		}
		def.Published = false
		for _, stage := range def.Stages {
			if stage.Item != nil && stage.Item.DataType == "password" {
				stage.Item.Initial = ""
			}
		}
		again := parse(t, string(model.EncodeDefinition(def))).Definitions[0]
		if diff := cmp.Diff(def, again, authored); diff != "" {
			t.Errorf("%s (-read +encoded):\n%s", def.Name, diff)
		}
	}
}

// authored compares what an author fills in, and not what parsing derives.
var authored = cmp.Options{
	cmpopts.IgnoreUnexported(model.Definition{}, model.Page{}, model.Stage{}, model.Application{}),
	cmpopts.IgnoreFields(model.Definition{}, "Stages", "Node"),
	cmpopts.IgnoreFields(model.Page{}, "Definition", "Start", "Info"),
	cmpopts.IgnoreFields(model.Stage{}, "Page", "Block", "Partner", "Node", "Index", "Breakpoint"),
	cmpopts.IgnoreFields(model.Application{}, "Elements"),
	cmpopts.IgnoreFields(model.Element{}, "Parent", "Node"),
	cmpopts.IgnoreFields(model.Variable{}, "Line"),
	cmpopts.IgnoreFields(model.Credential{}, "Line"),
	cmpopts.SortSlices(func(a, b *model.Stage) bool { return a.ID < b.ID }),
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parse(t testing.TB, source string) *model.Document {
	t.Helper()
	doc, err := model.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}
