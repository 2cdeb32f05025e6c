package rehearsal

import (
	"cmp"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

// page links each stage to the next that runs, unless it has a link of its own.
// A stage's id is its name, and Start comes first unless one is given.
func page(name string, stages ...*model.Stage) *model.Page {
	if stages[0].Type != model.Start {
		stages = append([]*model.Stage{{Type: model.Start}}, stages...)
	}
	qualify := func(link *string) {
		if *link != "" {
			*link = name + "/" + *link
		}
	}
	var previous *model.Stage
	for _, stage := range stages {
		stage.Name = cmp.Or(stage.Name, string(stage.Type))
		stage.ID = stage.Name
		for _, link := range []*string{&stage.ID, &stage.OnSuccess, &stage.OnTrue, &stage.OnFalse} {
			qualify(link)
		}
		for i := range stage.Choices {
			qualify(&stage.Choices[i].OnTrue)
		}
		if !stage.Runs() {
			continue
		}
		if previous != nil && previous.OnSuccess == "" && stage.Type != model.Recover {
			previous.OnSuccess = stage.ID
		}
		previous = stage
	}
	return &model.Page{ID: name, Name: name, Published: true, Stages: stages}
}

func data(name, dataType, initial string) *model.Stage {
	return &model.Stage{Type: model.Data, Name: name, Item: &model.Item{DataType: dataType, Initial: initial}}
}

func collection(name string, fields []model.Field, rows ...model.Row) *model.Stage {
	return &model.Stage{Type: model.Collection, Name: name, Item: &model.Item{DataType: "collection", Fields: fields, Rows: rows}}
}

func calculate(name, item, expression string) *model.Stage {
	return &model.Stage{Type: model.Calculation, Name: name, Assignments: []model.Assignment{{Item: item, Expression: expression}}}
}

func throw(name, detail string) *model.Stage {
	return &model.Stage{Type: model.Exception, Name: name, Throw: &model.Throw{Type: "System Exception", Detail: detail, Rethrow: detail == ""}}
}

func action(name, object, action string, inputs ...model.Parameter) *model.Stage {
	return &model.Stage{Type: model.Action, Name: name, Object: object, Action: action, Inputs: inputs}
}

func callPage(name, callee string) *model.Stage {
	return &model.Stage{Type: model.SubSheet, Name: name, Callee: callee}
}

func plain(stageType model.StageType) *model.Stage { return &model.Stage{Type: stageType} }

func end(outputs ...string) *model.Stage {
	stage := plain(model.End)
	for _, name := range outputs {
		stage.Outputs = append(stage.Outputs, model.Parameter{Name: name, Type: "text", Item: name})
	}
	return stage
}

func process(pages ...*model.Page) *model.Definition {
	return &model.Definition{Name: "Process", Pages: pages}
}

// parse passes definitions through XML.
func parse(t testing.TB, definitions ...*model.Definition) (parsed []*model.Definition) {
	t.Helper()
	for _, definition := range definitions {
		definition.Pages[0].ID = ""
		document, err := model.Parse(model.EncodeDefinition(definition))
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, document.Definitions...)
	}
	return parsed
}

// run runs the first definition, and returns its log as "name,result" rows,
// without the opening one.
func run(t *testing.T, session Session, definitions ...*model.Definition) (result *Result, log []string) {
	t.Helper()
	session.Definitions, session.Process = parse(t, definitions...), definitions[0].Name
	session.Log = func(row sessionlog.Row) { log = append(log, row.StageName+","+row.Result) }
	result, err := Run(t.Context(), session)
	if err != nil {
		t.Fatal(err)
	}
	return result, log[1:]
}
