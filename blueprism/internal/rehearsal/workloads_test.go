package rehearsal

import (
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

func input(name, expression string) model.Parameter {
	return model.Parameter{Name: name, Expression: expression}
}

func giving(stage *model.Stage, output, item string) *model.Stage {
	stage.Outputs = append(stage.Outputs, model.Parameter{Name: output, Item: item})
	return stage
}

func onRows(verb string) *model.Stage {
	return action(verb, catalog.Collections, verb, input("Collection Name", `"Rows"`))
}

// repeat runs some stages [Count] times, counting in [I].
func repeat(name string, body ...*model.Stage) []*model.Stage {
	return slices.Concat(
		[]*model.Stage{calculate(name+" Reset", "I", "0"), {Type: model.Anchor, Name: name}},
		body,
		[]*model.Stage{
			calculate(name+" Count", "I", "[I] + 1"),
			{Type: model.Decision, Name: name + " More?", Expression: "[I] < [Count]", OnTrue: name, OnFalse: name + " Done"},
			{Type: model.Anchor, Name: name + " Done"},
		},
	)
}

func eachRow(body ...*model.Stage) []*model.Stage {
	return slices.Concat([]*model.Stage{{Type: model.LoopStart, Group: "g", LoopData: "Rows"}}, body, []*model.Stage{{Type: model.LoopEnd, Group: "g"}})
}

func workloads() map[string][]*model.Stage {
	fill := func(then ...*model.Stage) []*model.Stage {
		return append(repeat("Fill", onRows("Add Row"), calculate("Number", "Rows.N", "[I]")), then...)
	}
	cell := []model.Parameter{input("Collection", "[Rows]"), input("Row Index", "[I]"), input("Field Name", `"N"`)}
	queue := input("Queue Name", `"Work"`)
	return map[string][]*model.Stage{
		"count":  repeat("Idle"),
		"text":   fill(eachRow(calculate("Join", "Text", "[Text] & "+expr.Quote(strings.Repeat("x", 100))))...),
		"remove": fill(eachRow(onRows("Remove Row"))...),
		"fields": fill(repeat("Edit",
			giving(action("Read", catalog.CollectionManipulation, "Read Collection Field", cell...), "Value Read", "Text"),
			giving(action("Set", catalog.CollectionManipulation, "Set Collection Field", append(cell, input("New Value", "[Text] + 1"))...), "Updated Collection", "Rows"),
		)...),
		"filter": fill(
			giving(action("Filter", catalog.CollectionManipulation, "Filter Collection", input("Collection In", "[Rows]"), input("Filter", `"N > 1"`)), "Collection Out", "Rows"),
			giving(action("Sort", catalog.CollectionManipulation, "Sort Collection", input("Collection", "[Rows]"), input("Sort Field", `"N"`), input("Ascending Order", "False")), "Sorted Collection", "Rows"),
		),
		"queue": append(fill(action("Load", catalog.WorkQueues, "Add To Queue", queue, input("Data", "[Rows]"))), repeat("Work",
			giving(action("Next", catalog.WorkQueues, "Get Next Item", queue), "Item ID", "Text"),
			action("Complete", catalog.WorkQueues, "Mark Completed", input("Item ID", "[Text]")),
		)...),
		"excel": fill(
			action("Write", catalog.Excel, "Write Collection", input("Collection", "[Rows]"), input("Cell Reference", `"A1"`), input("Include Column Names", "True")),
			action("Save", catalog.Excel, "Save Workbook As", input("Filename", `"C:\Rows.xlsx"`)),
			action("Close", catalog.Excel, "Close Instance"),
			action("Open", catalog.Excel, "Open Workbook", input("File name", `"C:\Rows.xlsx"`)),
			giving(action("Read", catalog.Excel, "Get Worksheet As Collection"), "Data", "Rows"),
		),
	}
}

// Workloads returns processes that do a job for as many rows as their input Count says.
func Workloads(t testing.TB) map[string]*model.Exports {
	all := map[string]*model.Exports{}
	for name, job := range workloads() {
		start := &model.Stage{Type: model.Start, Inputs: []model.Parameter{{Name: "Count", Type: "number", Item: "Count"}}}
		items := []*model.Stage{start, data("Count", "number", ""), data("I", "number", ""), data("Text", "text", ""), numbers("Rows")}
		main := page("main", slices.Concat(items, job, []*model.Stage{end("Text")})...)
		all[name] = model.NewExports(&model.Document{Definitions: parse(t, process(main))})
	}
	return all
}
