package edit_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/blueprism/internal/edit"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/xref"
)

// apply takes edits as the members of a JSON array.
func apply(t testing.TB, exports *model.Exports, edits string) (*edit.Result, error) {
	t.Helper()
	var sources []json.RawMessage
	if err := json.Unmarshal([]byte("["+edits+"]"), &sources); err != nil {
		t.Fatalf("%s: %v", edits, err)
	}
	decoded, err := edit.Decode(sources)
	if err != nil {
		return nil, err
	}
	return edit.Apply(t.Context(), xref.New(exports), decoded, nil)
}

func mustApply(t testing.TB, source, edits string) (string, *edit.Result) {
	t.Helper()
	result, err := apply(t, modeltest.Exports(t, source), edits)
	if err != nil {
		t.Fatalf("%s: %v", edits, err)
	}
	return string(result.After.Exports.Documents[0].Bytes()), result
}

func pairs(oldAndNew ...string) []string { return oldAndNew }

// Each edit must give the very bytes that replacing some text in the sample does.
func TestEditsChangeExactlyTheseBytes(t *testing.T) {
	for edits, replacements := range map[string][]string{
		`{"op":"set_timeout","stage":"form shown","value":45}`:                                          pairs(`<timeout>20<`, `<timeout>45<`),
		`{"op":"set_timeout","stage":"Time Out","value":"10 * 2"}`:                                      pairs(`<timeout>20<`, `<timeout>10 * 2<`),
		`{"op":"set_expression","stage":"Retry?","value":"[Tries] <= 2"}`:                               pairs(`[Tries] &lt; [Limit]`, `[Tries] &lt;= 2`),
		`{"op":"set_expression","stage":"Type","value":"\"<é>\n\""}`:                                    pairs(`expr="[Reference]"`, `expr="&quot;&lt;é&gt;&#xA;&quot;"`),
		`{"op":"set_expression","stage":"Form Shown","value":false}`:                                    pairs(`reply="True"`, `reply="False"`),
		`{"op":"set_input","stage":"id-w-look","name":"reference","value":{"expr":"[Code]"}}`:           pairs(`Trim([Code])`, `[Code]`),
		`{"op":"set_input","stage":"Get Next","input":"Tag Filter","value":"\"+new\""}`:                 pairs(`expr="[Queue]" />`, `expr="[Queue]" /><input type="text" name="Tag Filter" friendlyname="Tag Filter" expr="&quot;+new&quot;" />`),
		`{"op":"set_initial_value","page":"Work Item","name":"Limit","value":5}`:                        pairs(`<initialvalue>3<`, `<initialvalue>5<`),
		`{"op":"set_initial_value","page":"Work Item","stage":"State","value":" a "}`:                   pairs(`y="90" /><datatype>text</datatype><initialvalue /><private /></stage>`+"\n"+` <stage stageid="id-w-tries"`, `y="90" /><datatype>text</datatype><initialvalue xml:space="preserve"> a </initialvalue><private /></stage>`+"\n"+` <stage stageid="id-w-tries"`),
		`{"op":"set_initial_value","name":"Parcel","value":[{"Code":"P1"}]}`:                            pairs(`</collectioninfo>`, `</collectioninfo><initialvalue><row><field name="Code" type="text" value="P1" /></row></initialvalue>`),
		`{"op":"set_logging","stage":"Complete","value":"errors_only"}`:                                 pairs(`name="Complete" type="Action">`, `name="Complete" type="Action"><loginhibit onsuccess="true" />`),
		`{"op":"set_logging","stage":"Look Up","value":"Disabled"}`:                                     pairs(`<loginhibit onsuccess="true" /><display x="0" y="30" />`, `<loginhibit /><display x="0" y="30" />`),
		`{"op":"set_selector","element":"Go","value":"//a[@id=\"go\"]"}`:                                pairs(`//button[@name='go']`, `//a[@id=&quot;go&quot;]`),
		`{"op":"set_selector","stage":"Click","name":"wXPath","value":"//a"}`:                           pairs(`//button[@name='go']`, `//a`),
		`{"op":"set_selector","stage":"Go","value":"//a"}`:                                              pairs(`//button[@name='go']`, `//a`),
		`{"op":"set_selector","name":"Search / Go","attribute":"wX","value":7,"only":true}`:             pairs(`name="wX"><ProcessValue datatype="number" value="40"`, `name="wX" inuse="True"><ProcessValue datatype="number" value="7"`, `name="wXPath" inuse="True"`, `name="wXPath"`),
		`{"op":"set_selector","element":"Field","value":"//input[@id='c']"}`:                            pairs(`@name='code'`, `@id='c'`),
		`{"op":"set_selector","element":"Field","value":"id(\"c\")"}`:                                   pairs(`"//input[@name='code']"`, `"id(""c"")"`),
		`{"op":"set_selector","element":"Field","value":"[name='c']"}`:                                  pairs(`"//input[@name='code']"`, `"[name='c']"`),
		`{"op":"set_selector","element":"Field","value":"Trim([Reference])"}`:                           pairs(`"//input[@name='code']"`, `Trim([Reference])`),
		`{"op":"rename_data","name":"Parcel","to":"Case & Co"}`:                                         pairs(`name="Parcel" type`, `name="Case &amp; Co" type`, `stage="Parcel"`, `stage="Case &amp; Co"`, `[Parcel.Code]`, `[Case &amp; Co.Code]`),
		`{"op":"rename_data","name":"Code","to":"Ref"}`:                                                 pairs(`name="Code" type="Data"`, `name="Ref" type="Data"`, `stage="Code"`, `stage="Ref"`, `Trim([Code])`, `Trim([Ref])`),
		`{"op":"rename_data","name":"Queue","to":"Inbox"}`:                                              pairs(`name="Queue" type="Data"`, `name="Inbox" type="Data"`, `[Queue]`, `[Inbox]`, `id="Queue" name="Queue"`, `id="Inbox" name="Inbox"`),
		`{"op":"rename_page","page":"Find","to":"Search"}`:                                              pairs(`<name>Find<`, `<name>Search<`, `action="Find"`, `action="Search"`),
		`{"op":"rename_page","name":"Attach","to":"Connect"}`:                                           pairs(`<name>Attach<`, `<name>Connect<`, `name="Attach" type`, `name="Connect" type`),
		`{"op":"rename_element","name":"Go","to":"A"},{"op":"rename_element","name":"A","to":"Submit"}`: pairs(`<element name="Go">`, `<element name="Submit">`),
		`{"op":"remove_stage","stage":"anchor1"}`: pairs(`<onsuccess>id-corner<`, `<onsuccess>id-next<`,
			"\n "+`<stage stageid="id-corner" name="anchor1" type="Anchor"><display x="-210" y="180" w="10" h="10" /><onsuccess>id-next</onsuccess></stage>`, ``),
		`{"op":"extract_variable","stage":"Limit"}`: pairs(`<initialvalue>3</initialvalue>`, `<initialvalue /><exposure>Environment</exposure>`, `count="6"`, `count="7"`,
			"\n<credential", "\n"+`<environment-variable id="Limit" name="Limit" type="number" value="3" xmlns="http://www.blueprism.co.uk/product/environment-variable"><description /></environment-variable>`+"\n<credential"),
	} {
		want := modeltest.Edit(t, replacements...)
		if got, _ := mustApply(t, modeltest.Parcels, edits); got != want {
			t.Errorf("%s (-want +got):\n%s", edits, cmp.Diff(want, got))
		}
	}
}

func TestEncodingAndLineEndsSurvive(t *testing.T) {
	wide := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const edits = `{"op":"add_retry","stage":"Click"},{"op":"extract_variable","stage":"Get Login","name":"Lögin"}`
	plain, _ := mustApply(t, modeltest.Parcels, edits)
	for name, save := range map[string]func(string) string{
		"UTF-16":       wide,
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":           func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	} {
		if got, _ := mustApply(t, save(modeltest.Parcels), edits); got != save(plain) {
			t.Errorf("%s gives other bytes", name)
		}
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for edits, want := range map[string]string{
		``:                     "want 1 to 500",
		`3`:                    "edits[0]: want an object",
		`{"op":"delete"}`:      "want one of set_timeout",
		`{"op":"set_timeout"}`: "stage: missing; the form is set_timeout(stage, value)",
		`{"op":"add_retry","stage":"Click","steps":[]}`:                                                                                       "steps: unknown key",
		`{"op":"add_retry","stage":4}`:                                                                                                        "stage: a JSON number is the wrong type",
		`{"op":"set_logging","stage":"End","value":"off"}`:                                                                                    `"id-w-end: End on Track Parcels / Work Item at 0,105"`,
		`{"op":"set_logging","stage":"Clik","value":"off"}`:                                                                                   `there is no "Clik"`,
		`{"op":"set_logging","stage":"Click","value":"some"}`:                                                                                 "enabled, errors only or disabled",
		`{"op":"set_timeout","stage":"Click","value":1}`:                                                                                      "this needs a wait",
		`{"op":"set_timeout","stage":"Form Shown","value":-1}`:                                                                                "not below 0",
		`{"op":"set_expression","stage":"Count","value":"1 +"}`:                                                                               "bad-expression",
		`{"op":"set_expression","stage":"Count","value":"[Nothing]"}`:                                                                         "unknown-data at Track Parcels / Work Item / Count",
		`{"op":"set_input","stage":"Look Up","value":"1"}`:                                                                                    `"1: input Reference" "2: input Password"`,
		`{"op":"set_input","stage":"Look Up","name":"Ref","value":"1"}`:                                                                       "none of that name",
		`{"op":"set_input","stage":"Look Up","name":"Password","value":"hunter2"}`:                                                            "bad-expression",
		`{"op":"set_initial_value","name":"Limit","value":"three"}`:                                                                           "want a number",
		`{"op":"set_initial_value","name":"Key","value":"hunter2"}`:                                                                           "belongs in a credential",
		`{"op":"set_initial_value","name":"Parcel","value":[{"Cod":"x"}]}`:                                                                    `no field "Cod"`,
		`{"op":"set_selector","element":"Go","attribute":"wId","value":"x"}`:                                                                  `"wX" "wXPath"`,
		`{"op":"rename_data","name":"Tries","to":"limit"}`:                                                                                    `"Limit" on the page "Main Page"`,
		`{"op":"rename_data","name":"Tries","to":"a.b"}`:                                                                                      "cannot hold",
		`{"op":"rename_data","name":"Parcel.Code","to":"Ref"}`:                                                                                "field cannot be renamed",
		`{"op":"rename_data","name":"Tries","to":"a\u0001b"}`:                                                                                 "control character",
		`{"op":"set_initial_value","name":"Parcel","value":[{"Code":"a\u000b"}]}`:                                                             "control character",
		`{"op":"extract_variable","stage":"Look Up","name":"N"}`:                                                                              "have no literal",
		`{"op":"extract_variable","definition":"Track Parcels","name":"N","value":3}`:                                                         "a data item that holds it",
		`{"op":"rename_page","page":"Find","to":"attach"}`:                                                                                    "already has a page",
		`{"op":"rename_page","page":"Main Page","to":"Top"}`:                                                                                  "gives \"Main Page\" its name",
		`{"op":"remove_stage","stage":"Limit"}`:                                                                                               "unknown-data",
		`{"op":"remove_stage","stage":"Got One?"}`:                                                                                            `branch: name one of ["yes" "no"]`,
		`{"op":"remove_stage","stage":"No Form"}`:                                                                                             "missing-link",
		`{"op":"add_retry","stage":"Fail Item"}`:                                                                                              "during recovery",
		`{"op":"add_retry","stage":"Click","value":1}`:                                                                                        "from 2 to 100",
		`{"op":"add_retry","stage":"Click","through":"Type"}`:                                                                                 "no links lead there",
		`{"op":"insert_steps","stage":"Click","steps":[{"do":"click","element":"Stop"}]}`:                                                     "steps[0].element",
		`{"op":"insert_steps","stage":"Count","steps":[{"do":"code"}]}`:                                                                       "steps[0].do",
		`{"op":"extract_variable","stage":"Get Login","name":"Queue"}`:                                                                        "exists, with another value",
		`{"op":"extract_variable","stage":"Tries"}`:                                                                                           "can only be read",
		`{"op":"set_timeout","stage":"Form Shown","value":1},{"op":"add_retry","stage":"?"}`:                                                  "edits[1] (add_retry)",
		`{"op":"set_input","stage":"Look Up","name":"Password","value":"\"hunter2\""},{"op":"extract_variable","stage":"Look Up","name":"P"}`: "it is a secret",
	} {
		_, err := apply(t, modeltest.Exports(t, modeltest.Parcels), edits)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", edits, err, want)
		}
	}
}

func TestRenamingKeepsOldErrorsAndWarnsOfStrings(t *testing.T) {
	source := modeltest.Edit(t, `Trim([Code])`, `&quot;[Parcel] Parcels&quot; &amp; [Gone]`,
		`<input type="text" name="Item ID" expr="[Item ID]" /></inputs><onsuccess>id-corner</onsuccess><resource object="Blueprism.Automate.clsWorkQueuesActions" action="Mark Completed" />`,
		`<input type="text" name="Collection Name" expr="&quot;Parcel&quot;" /></inputs><onsuccess>id-corner</onsuccess><resource object="Blueprism.AutomateProcessCore.clsCollectionActions" action="Add Row" />`)
	got, result := mustApply(t, source, `{"op":"rename_data","name":"Parcel","to":"Case"},{"op":"rename_page","page":"Work Item","to":"Work"}`)
	if !strings.Contains(got, `expr="&quot;Case&quot;"`) || !strings.Contains(got, `[Parcel] Parcels`) || len(result.Gained)+len(result.Lost) > 0 {
		t.Errorf("gained %+v and lost %+v in\n%s", result.Gained, result.Lost, got)
	}
	if warnings := fmt.Sprint(result.Warnings); !strings.Contains(warnings, "/ Complete holds") || !strings.Contains(warnings, "check Track Parcels / Work Item / Look Up") {
		t.Error(warnings)
	}
}

func TestDoubtfulEditsWarn(t *testing.T) {
	source := modeltest.Edit(t, `<initialvalue>3<`, `<initialvalue>7<`, `Trim([Code])`, `7`)
	for edits, want := range map[string]string{
		`{"op":"set_timeout","stage":"Form Shown","value":""}`:                        "has no timeout",
		`{"op":"set_selector","element":"Go","value":"//a["}`:                         "not valid XPath",
		`{"op":"extract_variable","definition":"Track Parcels","name":"N","value":7}`: "Limit has the same value",
	} {
		_, result := mustApply(t, source, edits)
		if got := fmt.Sprint(result.Warnings); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", edits, got, want)
		}
	}
}

func TestFindingsGainedAndLost(t *testing.T) {
	source := modeltest.Edit(t, `//button`, `/HTML/BODY/button`)
	_, result := mustApply(t, source, `{"op":"set_selector","element":"Go","value":"//button"},{"op":"set_logging","stage":"Look Up","value":"enabled"}`)
	if len(result.Gained) != 1 || result.Gained[0].Rule != "logged-secret" || len(result.Lost) != 1 || result.Lost[0].Rule != "absolute-xpath" {
		t.Errorf("gained %+v, lost %+v", result.Gained, result.Lost)
	}
}

func TestBrowserStepsUseTheModelsOwnElements(t *testing.T) {
	got, result := mustApply(t, modeltest.Parcels, `{"op":"insert_steps","stage":"Click","steps":[
		{"do":"read","element":"Field","with":{"wXPath":"//p"},"into":"Message"},{"do":"call","page":"Attach"}]}`)
	after := modeltest.Exports(t, got)
	read, err := after.FindStage("", "Find", "Read Field (//p)", nil)
	if err != nil {
		t.Fatal(err)
	}
	step := read.Steps[0]
	if step.Element != "id-field" || step.Parameters[0].Expression != `"//p"` || read.Exits()[0].To.CalledPage().ID != "id-attach" || len(result.Gained) > 0 {
		t.Errorf("got %+v, and gained %+v", step, result.Gained)
	}
	checkLayout(t, modeltest.Exports(t, modeltest.Parcels).Definitions[1], after.Definitions[1])
}

// FuzzEdits gives any JSON to the editor. What it accepts must parse again.
func FuzzEdits(f *testing.F) {
	f.Add(`{"op":"add_retry","stage":"Form Shown","through":"Click"}`)
	f.Add(`{"op":"remove_stage","stage":"State","page":"Attach","branch":"otherwise"}`)
	f.Add(`{"op":"extract_variable","definition":"Depot Site","name":"N","value":20}`)
	f.Fuzz(func(t *testing.T, source string) {
		if !json.Valid([]byte(source)) {
			return
		}
		if result, err := apply(t, modeltest.Exports(t, modeltest.Parcels), source); err == nil {
			modeltest.Exports(t, string(result.After.Exports.Documents[0].Bytes()))
		}
	})
}

// worked runs the sample's Main Page on two queue items. The action Find fails as often as given, for each item.
func worked(t *testing.T, source, exceptionType string, failures int) string {
	t.Helper()
	exports := modeltest.Exports(t, source)
	var trace []string
	items, left := 0, 0
	result, err := rehearsal.Run(t.Context(), rehearsal.Session{
		Exports: exports, Page: exports.Definitions[0].Pages[0], AutoStub: true,
		Hook: func(call rehearsal.Call) *rehearsal.Answer {
			switch call.Stage.Action {
			case "Get Next Item":
				items++
				left = failures
				if items > 2 {
					return &rehearsal.Answer{Outputs: rehearsal.Values{"Item ID": expr.TextOf("")}}
				}
				return &rehearsal.Answer{Outputs: rehearsal.Values{"Item ID": expr.TextOf("id")}}
			case "Find":
				trace = append(trace, "find")
				left--
				if left >= 0 {
					return &rehearsal.Answer{Exception: &rehearsal.Exception{Type: exceptionType, Detail: "down"}}
				}
			case "Mark Completed":
				trace = append(trace, "done")
			case "Mark Exception":
				trace = append(trace, "failed:"+call.Inputs["Exception Reason"].String())
			case "":
				return nil
			}
			return &rehearsal.Answer{}
		},
	})
	if err != nil || result.Failure != nil {
		t.Fatalf("%v, %+v", err, result)
	}
	return strings.Join(trace, " ")
}

// The witness is a run of the edited file.
func TestARetryIsBoundedAndKeepsTheOldHandler(t *testing.T) {
	// Without its own retry, the page Work Item passes a failure up to the Main Page's block.
	once := modeltest.Edit(t, `[Tries] &lt; [Limit]`, `False`, `[Parcel.Code]`, `&quot;P1&quot;`)
	onMain, _ := mustApply(t, once, `{"op":"add_retry","stage":"id-call"}`)
	rethrowing, _ := mustApply(t, once, `{"op":"remove_stage","stage":"id-w-catch"},{"op":"remove_stage","stage":"Try"},{"op":"add_retry","stage":"Look Up"}`)
	for _, source := range []string{onMain, rethrowing} {
		for _, c := range []struct {
			exceptionType string
			failures      int
			want          string
		}{
			{exceptionType: "System Exception", failures: 0, want: "find done"},
			{exceptionType: "System Exception", failures: 2, want: "find find find done"},
			{exceptionType: "System Exception", failures: 9, want: "find find find failed:down"},
			{exceptionType: "Business Exception", failures: 9, want: "find failed:down"},
		} {
			if got := worked(t, source, c.exceptionType, c.failures); got != c.want+" "+c.want {
				t.Errorf("%d of %s: got %q, want %q for each item", c.failures, c.exceptionType, got, c.want)
			}
		}
	}
}

func TestAFullBlockGrowsOrMakesRoom(t *testing.T) {
	const steps = `{"op":"insert_steps","stage":"id-w-look","steps":[{"do":"calculate","expression":"1","into":"Tries"},{"do":"calculate","expression":"2","into":"Tries"}]}`
	var walls strings.Builder
	for i, place := range []string{`x="60" y="-10" w="400" h="10"`, `x="60" y="70" w="400" h="10"`, `x="-55" y="30" w="10" h="60"`, `x="175" y="30" w="10" h="60"`} {
		fmt.Fprintf(&walls, `<stage stageid="wall%d" name="Wall" type="Note"><subsheetid>id-work</subsheetid><display %s/></stage>`, i, place)
	}
	const last = `<stage stageid="id-w-tries"`
	for source, moves := range map[string]bool{modeltest.Parcels: false, modeltest.Edit(t, last, walls.String()+last): true} {
		got, result := mustApply(t, source, steps)
		before, after := modeltest.Exports(t, source).Definitions[0], modeltest.Exports(t, got).Definitions[0]
		checkLayout(t, before, after)
		for _, stage := range after.Stages {
			if before.Stage(stage.ID) == nil && stage.Block != after.Stage("id-w-block") {
				t.Errorf("%q is outside the block", stage.Name)
			}
		}
		if warned := len(result.Warnings) > 0; warned != moves {
			t.Errorf("warnings: %q", result.Warnings)
		}
	}
}

func TestAPageThatNothingReachesMayKeepItsErrorsButGainsNone(t *testing.T) {
	faulty := modeltest.Edit(t, `Trim([Code])`, `[Gone]`)
	uncalled, _ := mustApply(t, faulty, `{"op":"remove_stage","stage":"id-call"}`)
	for _, edits := range []string{
		`{"op":"set_expression","stage":"Count","value":"[Missing]"}`,
		`{"op":"insert_steps","stage":"Get Next","steps":[{"do":"call","page":"Work Item"}]}`,
	} {
		if _, err := apply(t, modeltest.Exports(t, uncalled), edits); err == nil || !strings.Contains(err.Error(), "unknown-data") {
			t.Errorf("%s: got %v", edits, err)
		}
	}
}

func TestBranches(t *testing.T) {
	const step = `"steps":[{"do":"calculate","name":"New","expression":"1","into":"N"}]`
	for edits, want := range map[string]string{
		`{"op":"insert_steps","stage":"Got One?","branch":"No",` + step + `}`:        `Got One?, link no: End > Calculation "New"`,
		`{"op":"insert_steps","stage":"Form Shown",` + step + `}`:                    `Form Shown, link when: Write "Type" > Calculation "New"`,
		`{"op":"insert_steps","stage":"Form Shown","branch":"timeout",` + step + `}`: `Form Shown, link timeout: Exception "No Form" > Calculation "New"`,
		`{"op":"remove_stage","stage":"Retry?","branch":"no"}`:                       `Recover, link: Decision "Retry?" > Exception "Give Up"`,
		`{"op":"remove_stage","stage":"Otherwise","branch":"otherwise"}`:             `Connected?, link: Choice "State" > Navigate "Launch"`,
	} {
		_, result := mustApply(t, modeltest.Parcels, edits)
		var links []string
		for _, c := range result.Changes {
			if strings.HasPrefix(c.What, "link") {
				links = append(links, fmt.Sprintf("%s, %s: %s > %s", c.Stage, c.What, c.Before, c.After))
			}
		}
		if got := strings.Join(links, "; "); got != want {
			t.Errorf("%s: got %s, want %s", edits, got, want)
		}
	}
}
