package rehearsal

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/testenv"
)

const webPage = `<!doctype html><meta charset="utf-8"><title>Desk</title>
<input id=text oninput="echo.textContent = this.value"> <output id=echo></output> <input id=day type=date> <input id=secret type=password>
<input id=box type=checkbox> <select id=list><option>One<option value=2>Two</select>
<button id=caps style="text-transform: uppercase" onclick="setTimeout(() => this.after(Object.assign(document.createElement('b'), {id: 'late'}), 'x'), 200)">Start</button>
<button id=off disabled>Off</button> <button id=ask onclick="confirm('Sure?')">Ask</button> <p id=hidden hidden>Done</p> <p id=quiet role=status></p>
<table id=grid><tr><th>A<tr><td>1<td>2</table> <iframe srcdoc="<p id=framed>Inside</p>"></iframe> <a id=popup target=_blank href=/popup>More</a>`

// on is a stage with one step on the element that an XPath finds, or with none on the application.
func on(stageType model.StageType, xpath, action, value string, arguments ...model.Argument) *model.Stage {
	step := model.Step{Element: "root", Action: action, Arguments: arguments, Item: value, Expression: value}
	if xpath != "" {
		step.Element = "any"
		step.Parameters = []model.ElementParameter{{Name: "wXPath", Expression: expr.Quote(xpath), DataType: "text", Comparison: "Equal"}}
	}
	return &model.Stage{Type: stageType, Name: action + xpath + value, Steps: []model.Step{step}}
}

func waitFor(xpath, condition, expected, timeout string) []*model.Stage {
	name := "Wait " + xpath + expected
	choice := model.Choice{Name: "Met", OnTrue: name + " met", Expression: expected, Comparison: "Equal", Condition: on(model.Read, xpath, condition, "").Steps[0]}
	return []*model.Stage{
		{Type: model.WaitStart, Name: name, Group: name, Timeout: timeout, Choices: []model.Choice{choice}},
		{Type: model.WaitEnd, Name: name + " timeout", Group: name},
		throw(name+" failed", `"timed out"`),
		{Type: model.Anchor, Name: name + " met"},
	}
}

// runWeb launches webPage, then runs each list of stages as an action whose
// exception is handled. The log has the value of Seen after each.
func runWeb(t *testing.T, actions ...[]*model.Stage) (result *Result, seen []string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/": webPage, "/popup": "<!doctype html><p id=opened>Opened"}[r.URL.Path])
	}))
	defer server.Close()
	dynamic := []model.Attribute{{Name: "wXPath", DataType: "text", Comparison: model.Dynamic, InUse: true}}
	object := &model.Definition{Name: "Desk", Object: true, Application: &model.Application{
		Type:       catalog.BrowserLaunch,
		Parameters: []model.Argument{{Name: "CommandLineParams", Value: `--user-data-dir="C:\Robot Profile" ` + server.URL}},
		Root:       &model.Element{ID: "root", Name: "Desk", Type: catalog.Root, Children: []*model.Element{{ID: "any", Name: "Any", Type: "WebElement", Attributes: dynamic}}},
	}}
	object.Pages = []*model.Page{page("init", data("Seen", "text", ""), data("Secret", "password", ""), collection("Grid", nil), on(model.Navigate, "", "Launch", ""), end())}
	var calls []*model.Stage
	for i, stages := range actions {
		name := fmt.Sprint("action", i)
		stages = append(stages, calculate("Report", "Seen", "[Seen]"), calculate("Reset", "Seen", `""`), end(),
			plain(model.Recover), calculate("Explain", "Seen", "ExceptionDetail()"), &model.Stage{Type: model.Resume, OnSuccess: "Report"})
		object.Pages, calls = append(object.Pages, page(name, stages...)), append(calls, action(name, "Desk", name))
	}
	result, log := run(t, Session{Browser: browser.Options{Path: testenv.Browser(t), LoopbackOnly: true}}, process(page("main", append(calls, end())...)), object)
	for _, row := range log {
		if value, reported := strings.CutPrefix(row, "Report,"); reported {
			seen = append(seen, value)
		}
	}
	if len(seen) != len(actions) {
		t.Fatalf("got %s, %v after %q", result.Status, result.Failure, seen)
	}
	return result, seen
}

func TestWebSteps(t *testing.T) {
	type steps = []*model.Stage
	id := func(id string) string { return "//*[@id='" + id + "']" }
	click := func(name string) *model.Stage { return on(model.Navigate, id(name), "WebClick", "") }
	write := func(name, text string) *model.Stage { return on(model.Write, id(name), "WebWrite", expr.Quote(text)) }
	read := func(name, action string) *model.Stage { return on(model.Read, id(name), action, "Seen") }
	choose := func(text string) *model.Stage {
		return on(model.Navigate, id("list"), "WebSelectListItem", "", model.Argument{Name: "itemtext", Value: expr.Quote(text)})
	}
	const hostile = `é"'</b>${1}\`
	tests := []struct {
		steps steps
		want  string
	}{
		{steps{write("text", hostile), read("echo", "WebGetText")}, hostile},
		{steps{write("box", "True"), on(model.Write, id("box"), "WebWrite", "1 = 1"), read("box", "WebGetValue")}, "True"},
		{steps{choose("Two"), read("list", "WebGetValue")}, "2"},
		{steps{read("caps", "WebGetText")}, "START"},
		{steps{read("framed", "WebGetText")}, "Inside"},
		{steps{write("secret", "hunter2"), read("secret", "WebGetValue")}, "********"},
		{steps{on(model.Read, id("grid"), "WebGetTableItems", "Grid"), calculate("Cell", "Seen", `[Grid.Column1] & [Grid.Column2] & "."`)}, "A."},
		{append(waitFor(id("late"), "WebCheckExists", "False", "0"), click("caps"), calculate("Mark", "Seen", `"absent"`)), "absent"},
		{append(waitFor(id("late"), "WebCheckExists", "True", "30"), read("late", "WebGetId")), "late"},
		{append(waitFor(id("list"), "WebCheckValue", `"2"`, "0"), calculate("Mark", "Seen", `"equal"`)), "equal"},
		{waitFor(id("list"), "WebCheckValue", `"3"`, "0.1"), "timed out"},
		{steps{read("quiet", "WebGetText"), read("list", "WebGetText"), read("framed", "WebGetValue")}, "Inside"},
		{steps{click("ask"), write("day", "soon"), read("hidden", "WebGetId")}, "hidden"},
		{append(append(steps{click("popup")}, waitFor(id("opened"), "WebCheckExists", "True", "30")...), read("opened", "WebGetText")), "Opened"},

		{steps{click("none")}, "' on page 'action14' - no elements match the supplied query terms"},
		{steps{on(model.Navigate, "//button", "WebClick", "")}, "more than one element matched the query terms (3)"},
		{waitFor("//button[", "WebCheckExists", "True", "30"), "not valid XPath 1.0"},
		{steps{click("off")}, "the element is disabled"},
		{steps{choose("Three")}, "it has One, Two"},
		{steps{write("grid", "x")}, "cannot be written to"},
		{steps{on(model.Navigate, "", "WebNavigateApplication", "", model.Argument{Name: "newurl", Value: `"file:///"`})}, "https:// address"},
		{steps{on(model.Navigate, "", "Launch", "")}, "already connected to an application"},
		{steps{on(model.Navigate, "", "WebDetachApplication", ""), click("caps")}, "launch or attach first"},
		{steps{
			on(model.Navigate, "", "AttachApplication", "", model.Argument{Name: "WindowTitle", Value: `"De* - Google Chrome"`}),
			calculate("Keep", "Secret", `"hunter2"`), on(model.Write, id("text"), "WebWrite", "[Secret]"),
			on(model.Navigate, "", "WebCloseApplication", ""), on(model.Read, "", "WebIsConnected", "Seen"),
		}, "False"},
	}
	var actions []steps
	for _, test := range tests {
		actions = append(actions, test.steps)
	}
	result, seen := runWeb(t, actions...)
	for i, test := range tests {
		if !strings.HasSuffix(seen[i], test.want) {
			t.Errorf("action %d gave %q, want %q", i, seen[i], test.want)
		}
	}
	warnings := strings.Join(result.Warnings, "\n")
	for _, want := range []string{
		"dialog (confirm)", "refused the value's format", "id='hidden']): it was hidden", "no later screenshot",
		"id='quiet']): it was still empty", "id='list']): the text of a field", "id='framed']): it has no value",
	} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning says %q:\n%s", want, warnings)
		}
	}
	if timeout := result.Handled[0]; timeout.Element != "Any" || timeout.Selector != id("list") {
		t.Errorf("the timeout is put down to %+v", timeout)
	}
}
