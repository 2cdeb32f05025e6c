package sessionlog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/testenv"
)

// orders is a process whose Submit stage calls the action Fill of an object.
func orders(t testing.TB, more ...*model.Definition) *model.Exports {
	t.Helper()
	field := model.Step{Element: guid(90), Action: "WebCheckExists", Parameters: []model.ElementParameter{{Name: "wXPath", Expression: `"//input[@name='" & [Label] & "']"`}}}
	process := &model.Definition{ID: guid(80), Name: "Orders", Pages: []*model.Page{{Stages: []*model.Stage{
		{ID: guid(1), Name: "Start", Type: model.Start},
		{ID: guid(2), Name: "Submit", Type: model.Action, Object: "Shop", Action: "Fill", Inputs: []model.Parameter{{Name: "Label", Type: "text", Expression: `"Total"`}}},
		{ID: guid(3), Name: "Recover", Type: model.Recover},
		{ID: guid(4), Name: "Resume", Type: model.Resume},
		{ID: guid(5), Name: "Re-throw", Type: model.Exception, Throw: &model.Throw{Rethrow: true}},
		{ID: guid(6), Name: "Add, then round", Type: model.Calculation, Assignments: []model.Assignment{{Expression: "1", Item: "Sum"}}},
		{ID: guid(7), Name: "End", Type: model.End},
		{ID: guid(9), Name: "Give up", Type: model.Exception, Throw: &model.Throw{Rethrow: true}},
	}}}}
	object := &model.Definition{ID: guid(81), Name: "Shop", Object: true,
		Application: &model.Application{Type: "BrowserAttach", Root: &model.Element{ID: guid(89), Name: "Shop", Type: "Application", Children: []*model.Element{
			{ID: guid(90), Name: "Field", Type: "WebTextEdit", Attributes: []model.Attribute{{Name: "wXPath", Comparison: model.Dynamic, InUse: true}, {Name: "wId", Value: "unused"}}},
			{ID: guid(91), Name: "Save", Type: "WebButton", Attributes: []model.Attribute{{Name: "wId", Value: "save*", Comparison: "Wildcard", InUse: true}}},
		}}},
		Pages: []*model.Page{{}, {ID: guid(70), Name: "Fill", Published: true, Stages: []*model.Stage{
			{ID: guid(11), Name: "Start", Type: model.Start, Inputs: []model.Parameter{{Name: "Label", Type: "text", Item: "Label"}}},
			{ID: guid(12), Name: "Wait", Type: model.WaitStart, Group: guid(60), Timeout: "5", Choices: []model.Choice{{Name: "There", Expression: "True", Condition: field}}},
			{ID: guid(13), Name: "Time Out", Type: model.WaitEnd, Group: guid(60), OnSuccess: guid(14)},
			{ID: guid(14), Name: "Gone", Type: model.Exception, Throw: &model.Throw{Type: "System Exception", Detail: `"no field"`}},
			{ID: guid(15), Name: "Click", Type: model.Navigate, Steps: []model.Step{field, {Element: guid(91), Action: "WebClick"}}},
			{ID: guid(16), Name: "End", Type: model.End},
			{ID: guid(17), Name: "Label", Type: model.Data, Item: &model.Item{DataType: "text", Private: true}},
		}}, {ID: guid(71), Name: "Clean Up", CleanUp: true, Stages: []*model.Stage{
			{ID: guid(21), Name: "Start", Type: model.Start},
			{ID: guid(22), Name: "Close", Type: model.Navigate},
			{ID: guid(23), Name: "End", Type: model.End},
		}}},
	}
	document, err := model.Parse(model.EncodeRelease(&model.Release{Definitions: append([]*model.Definition{process, object}, more...)}))
	if err != nil {
		t.Fatal(err)
	}
	return model.NewExports(document)
}

// script makes a row a second from each "[Page/]Stage[=Result]".
func script(exports *model.Exports, lines ...string) (rows []Row) {
	for i, line := range lines {
		place, result, _ := strings.Cut(line, "=")
		page := exports.Definitions[0].Pages[0]
		if name, stage, inObject := strings.Cut(place, "/"); inObject {
			page, place = exports.Definitions[1].PageNamed(name), stage
		}
		stage := page.Stages[slices.IndexFunc(page.Stages, func(s *model.Stage) bool { return s.Name == place })]
		rows = append(rows, Row{Time: time.Date(2026, 1, 31, 9, 0, i, 0, time.UTC), StageID: stage.ID, StageName: stage.Name, Result: result})
	}
	return rows
}

const noField = "=ERROR: System Exception : no field"

var (
	timesOut = []string{"Submit", "Fill/Start", "Fill/Wait=(2) Time Out", "Fill/Gone" + noField, "Submit" + noField}
	succeeds = []string{"Submit", "Fill/Start", "Fill/Wait=(1) There", "Fill/Click", "Fill/End"}
	cleansUp = []string{"Clean Up/Start", "Clean Up/Close", "Clean Up/End"}
)

func lines(parts ...any) (all []string) {
	for _, part := range parts {
		if many, ok := part.([]string); ok {
			all = append(all, many...)
		} else {
			all = append(all, part.(string))
		}
	}
	return all
}

func TestOriginAndHandling(t *testing.T) {
	exports := orders(t)
	const badSum = "Add, then round=ERROR: Internal : bad sum"
	for name, c := range map[string]struct {
		lines       []string
		verdict     Ending
		row, others int
	}{
		"the last row is not the failure":      {lines("Start", timesOut, cleansUp), Failed, 5, 0},
		"a handled error does not fail":        {lines("Start", timesOut, "Recover", "Resume", succeeds, "End", cleansUp), Completed, 0, 1},
		"an earlier error is not the cause":    {lines("Start", timesOut, "Recover", "Resume", badSum, cleansUp), Failed, 9, 1},
		"a re-throw is not the origin":         {lines("Start", timesOut, "Recover", succeeds, "Re-throw"+noField, cleansUp), Failed, 5, 0},
		"the last retry is the origin":         {lines("Start", timesOut, "Recover", "Resume", timesOut, "Recover", "Re-throw"+noField), Failed, 12, 1},
		"only errors are logged":               {lines("Fill/Gone"+noField, "Submit"+noField, "Fill/Gone"+noField, "Submit"+noField, "Re-throw"+noField), Failed, 3, 1},
		"clean-up fails afterwards":            {lines("Start", timesOut, "Clean Up/Start", "Clean Up/Close=ERROR: Internal : closed"), Failed, 5, 1},
		"the main Start is not logged":         {lines(succeeds, timesOut, cleansUp), Failed, 9, 0},
		"only objects and errors are logged":   {lines("Fill/Start", "Fill/End", succeeds[1:], timesOut[1:], cleansUp), Failed, 9, 0},
		"an object's End is not the process's": {lines(succeeds), Unfinished, 0, 0},
		"a re-throw by another name":           {lines("Start", timesOut, "Recover", "Give up"+noField, cleansUp), Failed, 5, 0},
		"still running":                        {lines("Start", timesOut, "Recover", "Resume", succeeds), Unfinished, 0, 1},
		"a value that looks like an error":     {lines("Start", "Add, then round=ERROR: try later", "End"), Completed, 0, 0},
	} {
		for _, index := range []*Index{NewIndex(exports), NewIndex(nil)} {
			known := len(index.byID) > 0
			if !known && strings.HasPrefix(name, "a value") {
				continue
			}
			t.Run(fmt.Sprintf("%s, exports %v", name, known), func(t *testing.T) {
				log, err := Parse(Format(guid(99), script(exports, c.lines...)), index.Name, "")
				if err != nil {
					t.Fatal(err)
				}
				got, row := Explain(log, index, Options{}), 0
				if got.Failure != nil {
					row = got.Failure.Row
				}
				if got.Verdict != c.verdict || row != c.row || got.OtherErrorCount != c.others {
					t.Errorf("got %s at row %d with %d others, want %s at %d with %d", got.Verdict, row, got.OtherErrorCount, c.verdict, c.row, c.others)
				}
			})
		}
	}
}

func explainScript(t *testing.T, all ...any) Explanation {
	exports := orders(t)
	return Explain(&Log{Rows: script(exports, lines(all...)...)}, NewIndex(exports), Options{})
}

func TestFailureIsExplainedDownToTheSelector(t *testing.T) {
	want := &Incident{
		Place: Place{Object: "Shop", Page: "Fill", Stage: "Gone"}, StageType: "Exception", StageID: guid(14),
		Type: "System Exception", Detail: "no field", Handled: new(false), Row: 5, At: "2026-01-31 09:00:04", Wait: "Wait",
		Elements:  []Element{{"Field", "WebCheckExists", "wXPath=//input[@name='Total']"}},
		CallChain: []string{"Orders / Main Page / Submit"},
	}
	if diff := cmp.Diff(want, explainScript(t, "Start", timesOut, cleansUp).Failure); diff != "" {
		t.Error(diff)
	}
}

func TestEngineErrorPicksItsStep(t *testing.T) {
	const failed = "=ERROR: Internal : Failed to perform step 2 in Navigate Stage 'Click' on page 'Fill' - no match"
	want := []Element{{"Save", "WebClick", "wId=save* (Wildcard)"}}
	logged := explainScript(t, "Start", "Submit", "Fill/Start", "Fill/Click"+failed, "Submit"+failed).Failure
	unlogged := explainScript(t, "Start", "Submit", "Submit"+failed).Failure
	if diff := cmp.Diff([][]Element{want, want}, [][]Element{logged.Elements, unlogged.Elements}); diff != "" {
		t.Error(diff)
	}
	if unlogged.Stage != "Submit" || *unlogged.Inside != logged.Place {
		t.Errorf("with the object's logging off: %v, inside %v", unlogged.Place, unlogged.Inside)
	}
}

func TestAnErrorInRecoveryNamesWhatItHides(t *testing.T) {
	failure := explainScript(t, "Start", timesOut, "Recover", "Add, then round=ERROR: Internal : bad sum").Failure
	if failure.Stage != "Add, then round" || !strings.Contains(failure.During, "no field at Shop / Fill / Gone") {
		t.Errorf("got %+v", failure)
	}
}

func TestALogThatStopsShortSaysSo(t *testing.T) {
	for want, log := range map[string][]string{"covers this exception": lines("Start", timesOut), "reaching the main page": {"Fill/Gone" + noField}} {
		if got := explainScript(t, log); got.Failure.Stage != "Gone" || !strings.Contains(strings.Join(got.Notes, " "), want) {
			t.Errorf("want a note with %q, got %+v", want, got)
		}
	}
}

func TestALogThatOpensOnSomePagesEnd(t *testing.T) {
	log := &Log{Rows: []Row{{StageName: "End"}, {StageName: "Submit"}}}
	if got := Explain(log, NewIndex(orders(t)), Options{}); got.Verdict != Unfinished {
		t.Errorf("got %+v", got)
	}
}

func TestCopiesAreToldApartOrListed(t *testing.T) {
	copied := &model.Definition{ID: guid(82), Name: "A Copy", Pages: []*model.Page{{Stages: []*model.Stage{
		{ID: guid(1), Name: "Start", Type: model.Start},
		{ID: guid(6), Name: "Add, then round", Type: model.Calculation},
	}}}}
	exports := orders(t, copied)
	const badSum = "Add, then round=ERROR: Internal : bad sum"
	if got := Explain(&Log{Rows: script(exports, lines("Start", succeeds, badSum)...)}, NewIndex(exports), Options{}).Failure; got.Process != "Orders" {
		t.Errorf("only Orders has every stage of the log, but got %+v", got)
	}
	if got := Explain(&Log{Rows: script(exports, "Start", badSum)}, NewIndex(exports), Options{}).Failure; got.Process != "" || len(got.Candidates) != 2 {
		t.Errorf("both processes fit, but got %+v", got)
	}
}

func TestViewerLogWithoutIDs(t *testing.T) {
	exports := orders(t)
	text := "StageName,Result\n"
	for _, row := range script(exports, lines("Start", timesOut, cleansUp)...) {
		text += row.StageName + "," + row.Result + "\n"
	}
	log, err := Parse(text, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	got := Explain(log, NewIndex(exports), Options{})
	if got.Verdict != Failed || got.Failure.String() != "Shop / Fill / Gone" || got.Failure.Elements[0].Name != "Field" {
		t.Errorf("got %+v", got)
	}
}

func TestRealCaptures(t *testing.T) {
	explain := func(file string) Explanation {
		text, err := ReadFile(testenv.Corpus(t, "blueprism", "samples", file))
		if err != nil {
			t.Fatal(err)
		}
		log, err := Parse(text, nil, "")
		if err != nil {
			t.Fatal(err)
		}
		return Explain(log, NewIndex(nil), Options{})
	}
	if got := explain("getlog-browser.txt"); got.Verdict != Completed || got.Failure != nil || *got.Timing.Seconds != 6 {
		t.Errorf("browser: %+v", got)
	}
	got := explain("getlog-failed.txt")
	f, slowest := got.Failure, got.Timing.Slowest
	if got.Verdict != Failed || f.Row != 9 || f.Type != "System Exception" || f.Wait == "" || len(f.CallChain) != 1 || slowest[0].Seconds != 63 || slowest[1].Seconds != 31 {
		t.Errorf("failed: %+v, %+v", f, slowest)
	}
}

func longLog(exports *model.Exports, rows int) string {
	round := script(exports, lines(succeeds, timesOut, "Recover", "Resume")...)
	all := script(exports, "Start")
	for len(all) < rows {
		all = append(all, round...)
		all[len(all)-3].Result += fmt.Sprint(len(all))
		all[len(all)-4].Result += fmt.Sprint(len(all))
	}
	return Format(guid(99), all)
}

func TestExplanationOfALongLogIsBounded(t *testing.T) {
	exports := orders(t)
	log, _ := Parse(longLog(exports, 12_000), nil, "")
	got := Explain(log, NewIndex(exports), Options{})
	encoded, _ := json.Marshal(got)
	if got.OtherErrorCount != 1000 || len(got.OtherErrors) != maxOtherErrors || len(encoded) > 10_000 {
		t.Errorf("%d errors, %d shown, %d bytes", got.OtherErrorCount, len(got.OtherErrors), len(encoded))
	}
}

func BenchmarkExplain(b *testing.B) {
	exports := orders(b)
	for _, rows := range []int{10_000, 100_000} {
		text, index := longLog(exports, rows), NewIndex(exports)
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				log, _ := Parse(text, index.Name, "")
				Explain(log, index, Options{})
			}
		})
	}
}
