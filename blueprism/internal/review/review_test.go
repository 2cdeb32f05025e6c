package review_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

func run(t testing.TB, exports *model.Exports, skip ...string) review.Report {
	t.Helper()
	report, err := review.Run(exports, review.Options{Skip: skip})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func summarize(report review.Report) string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Stage)))
	}
	return strings.Join(lines, "; ")
}

func edits(oldAndNew ...string) []string { return oldAndNew }

// onMain adds stages to the sample's Main Page.
func onMain(stages string) []string {
	const at = `<stage stageid="id-limit"`
	return edits(at, stages+at)
}

const hunter = "hunter2-Zq"

// ruleCases each alter the sample in one way, and give every finding that must result.
var ruleCases = []struct {
	name  string
	edits []string
	want  string
}{
	{"the sample", nil, ""},

	{"cut exit", edits(`<onsuccess>id-corner</onsuccess>`, ``), "error missing-link Complete"},
	{"cut branch", edits(`<onfalse>id-end</onfalse>`, ``), "error missing-link Got One?"},
	{"cut timeout", edits(`<onsuccess>id-f-throw</onsuccess>`, ``), "error missing-link Time Out; warning unreachable No Form"},
	{"link to nothing", edits(`<onfalse>id-end<`, `<onfalse>id-gone<`), "error dangling-link Got One?"},
	{"link to another page", edits(`<onfalse>id-end<`, `<onfalse>id-w-end<`), "error dangling-link Got One?"},
	{"link to data", edits(`<onfalse>id-end<`, `<onfalse>id-limit<`), "error dangling-link Got One?"},
	{"link in upper case", edits(`<onfalse>id-end<`, `<onfalse>ID-END<`), ""},
	{"half a wait", edits(`id-f-throw</onsuccess><groupid>id-f-group`, `id-f-throw</onsuccess><groupid>id-other`), "error dangling-link Form Shown; warning unreachable No Form"},
	{"no Start", edits(`"id-o-start" name="Start" type="Start"`, `"id-o-start" name="Start" type="Note"`), "error missing-link"},
	{"abandoned stage", onMain(`<stage stageid="id-x" name="Draft" type="Decision"><decision expression=""/></stage>`), "warning bad-expression Draft; warning unreachable Draft"},
	{"free note", onMain(`<stage stageid="id-x" name="Remark" type="Note"/>`), ""},
	{"unknown type of stage", edits(`name="anchor1" type="Anchor"`, `name="anchor1" type="Skill"`), ""},

	{"stage id twice", edits(`stageid="id-w-info"`, `stageid="id-info"`), "error duplicate-id Work Item"},
	{"element id twice", edits(`<type>Application</type>`, `<element name="Twin"><id>id-go</id></element><type>Application</type>`), "error duplicate-id"},
	{"definition id twice", edits(`<object id="id-depot"`, `<object id="id-track"`), "error duplicate-id"},
	{"id shared between definitions", edits(`stageid="id-a-flag"`, `stageid="id-limit"`), ""},
	{"call of no page", edits(`<processid>id-work<`, `<processid>id-gone<`), "error missing-page Work Item; warning unreachable"},
	{"stray stage of a deleted page", onMain(`<stage stageid="id-x" name="Left" type="Note"><subsheetid>id-gone</subsheetid></stage>`), "warning missing-page Left"},
	{"global of a deleted page", append(onMain(`<stage stageid="id-x" name="Left" type="Data"><subsheetid>id-gone</subsheetid></stage>`), `Trim([Code])`, `[Left]`), "warning missing-page Left; warning unknown-data Look Up"},
	{"whole page lost", onMain(`<stage stageid="id-x" name="Left" type="Start"><subsheetid>id-gone</subsheetid></stage>`), "error missing-page Left"},

	{"syntax", edits(`[Tries] + 1`, `[Tries] +`), "error bad-expression Count"},
	{"mixed-case And", edits(`[Tries] &lt; [Limit]`, `[Tries] &lt; [Limit] And True`), "error bad-expression Retry?"},
	{"unknown function", edits(`Trim([Code])`, `Tidy([Code])`), "warning bad-expression Look Up"},
	{"decision on a number", edits(`[Tries] &lt; [Limit]`, `[Tries] - [Limit]`), "error bad-expression Retry?"},
	{"decision on text", edits(`expression="[Connected]"`, `expression="&quot;&quot; &amp; [Connected]"`), "warning bad-expression State"},
	{"True in German", edits(`reply="True"`, `reply="Wahr"`), "warning bad-expression Form Shown"},
	{"decimal comma in a timeout", edits(`<timeout>20<`, `<timeout>Round(0,5; 1)<`), "warning bad-expression Form Shown"},
	{"word for a timeout", edits(`<timeout>20<`, `<timeout>twenty<`), "error bad-expression Form Shown"},
	{"broken timeout with a semicolon", edits(`<timeout>20<`, `<timeout>20;;<`), "error bad-expression Form Shown"},
	{"ignored detail of a re-throw", edits(`detail="" usecurrent`, `detail="[Gone]" usecurrent`), "warning unknown-data Give Up"},
	{"unknown item", edits(`Trim([Code])`, `[Cod] &amp; [Cod]`), "error unknown-data Look Up"},
	{"unknown item that is read and stored in", edits(`"[Tries] + 1" stage="Tries"`, `"[Try] + 1" stage="Try"`), "error unknown-data Count; warning unbounded-retry Recover"},
	{"unknown store", edits(`name="Status" stage="State"`, `name="Status" stage="Stat"`), "error unknown-data Look Up; warning unused-data State"},
	{"other letter case", edits(`Trim([Code])`, `Trim([code])`), "warning unknown-data Look Up"},
	{"field of a scalar", edits(`Trim([Code])`, `[Code.First]`), "error unknown-data Look Up"},
	{"undefined field", edits(`[Parcel.Code]`, `[Parcel.Weight]`), "warning unknown-data Work Item"},
	{"undefined field of a collection that is never replaced", edits(`[Parcel.Code]`, `[Parcel.Weight]`, `name="Data" stage="Parcel"`, `name="Data" stage=""`), "error unknown-data Work Item"},
	{"field known at run time", edits(`<collectioninfo><field name="Code" type="text" /></collectioninfo>`, ``), ""},
	{"hidden item", edits(`Trim([Code])`, `[Item ID]`), "error hidden-data Look Up"},

	{"input that the page lacks", edits(`name="Code" expr=`, `name="Barcode" expr=`), "error call-mismatch Work Item"},
	{"stale blank input", edits(`expr="[Parcel.Code]" />`, `expr="[Parcel.Code]" /><input type="text" name="Old" expr="" />`), ""},
	{"input left out", edits(`<input type="password" name="Password" expr="[Key]" />`, ``), ""},
	{"output that the action lacks", edits(`name="Status" stage="State"`, `name="Result" stage="State"`), "error call-mismatch Look Up"},
	{"collection for text", edits(`type="text" name="Code" expr="[Parcel.Code]"`, `type="collection" name="Code" expr="[Parcel]"`), "error call-mismatch Work Item"},
	{"stale scalar type", edits(`type="text" name="Code" expr=`, `type="number" name="Code" expr=`), "warning call-mismatch Work Item"},
	{"no such action", edits(`action="Find"`, `action="Search"`), "error call-mismatch Look Up"},
	{"unpublished action", edits(`published="True"><name>Find`, `published="False"><name>Find`), "error call-mismatch Look Up; warning unreachable"},
	{"callee elsewhere", edits(`object="Depot Site"`, `object="Other Site"`), ""},

	{"missing element", edits(`<step><element id="id-go" />`, `<step><element id="id-gone" />`), "error missing-element Click"},
	{"model borrowed from elsewhere", edits(`<step><element id="id-go" />`, `<step><element id="id-gone" />`, `</appdef>`, `</appdef><parentobject>Lender</parentobject>`), ""},
	{"wait without its parameter", edits(`</ontrue><element id="id-go" />`, `</ontrue><element id="id-field" />`), "error missing-dynamic-parameter Form Shown"},
	{"blank parameter", edits(`"//input[@name='code']"`, ``), "warning missing-dynamic-parameter Type"},
	{"read in a Navigate", edits(`<id>WebClick</id>`, `<id>WebGetText</id>`), "error wrong-step Click"},
	{"list step on a button", edits(`<id>WebClick</id>`, `<id>WebSelectListItem</id>`), "error wrong-step Click"},
	{"list step on a general element", edits(`<id>WebClick</id>`, `<id>WebSelectListItem</id>`, `<type>WebButton`, `<type>WebElement`), "warning wrong-step Click"},
	{"click on the root", edits(`<step><element id="id-go" />`, `<step><element id="id-root" />`), "error wrong-step Click"},
	{"script on the root", edits(`<id>Launch</id>`, `<id>WebInjectJavascript</id>`), ""},
	{"step that we do not know", edits(`<id>WebClick</id>`, `<id>WebSubmit</id>`), "warning wrong-step Click"},
	{"step of the root that we do not know", edits(`<id>Launch</id>`, `<id>ActivateApp</id>`), ""},
	{"step of the root on a button", edits(`<id>WebClick</id>`, `<id>WebNavigateApplication</id>`), "error wrong-step Click"},
	{"read as a condition", edits(`<id>WebCheckExists</id>`, `<id>WebGetText</id>`), ""},
	{"the other model's IsConnected", edits(`WebIsConnected`, `IsConnected`), "error wrong-step Connected?"},
	{"IsConnected in 6.10", edits(`WebIsConnected`, `IsConnected`, `7.5.1.18099" narrative=""`, `6.10.1" narrative=""`), "warning wrong-step Connected?"},

	{"Resume in the normal flow", edits(`<onsuccess>id-corner<`, `<onsuccess>id-carry<`), "error outside-recovery Carry On"},
	{"re-throw after Resume", edits(`y="-30" /><onsuccess>id-w-look<`, `y="-30" /><onsuccess>id-w-throw<`), "error outside-recovery Give Up"},
	{"re-throw on a page called during recovery", edits(
		`<exception type="System Exception" detail="&quot;No form&quot;" />`, `<exception type="System Exception" detail="&quot;No form&quot;" /></stage><stage stageid="id-x" name="R" type="Recover"><subsheetid>id-find</subsheetid><onsuccess>id-y</onsuccess></stage><stage stageid="id-y" name="Call" type="SubSheet"><subsheetid>id-find</subsheetid><onsuccess>id-f-throw</onsuccess><processid>id-again</processid>`,
		`<stage stageid="id-o-end"`, `<subsheet subsheetid="id-again"><name>Again</name></subsheet><stage stageid="id-z" name="Start" type="Start"><subsheetid>id-again</subsheetid><onsuccess>id-zz</onsuccess></stage><stage stageid="id-zz" name="Up" type="Exception"><subsheetid>id-again</subsheetid><exception usecurrent="yes"/></stage><stage stageid="id-o-end"`), ""},
	{"re-throw on a page that both flows call", append(onMain(`<subsheet subsheetid="id-again"><name>Again</name></subsheet>
		<stage stageid="id-z" name="Start" type="Start"><subsheetid>id-again</subsheetid><onsuccess>id-zz</onsuccess></stage><stage stageid="id-zz" name="Up" type="Exception"><subsheetid>id-again</subsheetid><exception usecurrent="yes"/></stage>
		<stage stageid="id-x" name="Normally" type="SubSheet"><onsuccess>id-end</onsuccess><processid>id-again</processid></stage><stage stageid="id-y" name="Recovering" type="SubSheet"><onsuccess>id-carry</onsuccess><processid>id-again</processid></stage>`),
		`<onfalse>id-end<`, `<onfalse>id-x<`, `</inputs><onsuccess>id-carry<`, `</inputs><onsuccess>id-y<`), "error outside-recovery Up"},
	{"Resume on a page that nothing calls", onMain(`<subsheet subsheetid="id-spare"><name>Spare</name></subsheet>
		<stage stageid="id-x" name="Start" type="Start"><subsheetid>id-spare</subsheetid><onsuccess>id-y</onsuccess></stage><stage stageid="id-y" name="Resume" type="Resume"><subsheetid>id-spare</subsheetid><onsuccess>id-z</onsuccess></stage><stage stageid="id-z" name="End" type="End"><subsheetid>id-spare</subsheetid></stage>`),
		"warning outside-recovery Resume; warning unreachable"},
	{"Recover deleted", edits(`name="Catch" type="Recover"`, `name="Catch" type="Note"`), "warning outside-recovery Carry On; warning locked-item Get Next; warning unreachable Fail Item"},
	{"clean-up shared by both flows", edits(`stage="State" /></outputs><onsuccess>id-w-end<`, `stage="State" /></outputs><onsuccess>id-w-retry<`, `<ontrue>id-w-count<`, `<ontrue>id-w-end<`),
		"warning outside-recovery Give Up; warning unreachable Count"},
	{"no Resume", edits(`<onsuccess>id-w-resume<`, `<onsuccess>id-w-look<`), "warning missing-resume Look Up; warning unreachable Resume"},
	{"work moved out of its block", edits(`<display x="0" y="105" /><inputs>`, `<display x="-90" y="105" /><inputs>`), "warning locked-item Get Next; warning idle-recover Catch"},
	{"two Recovers in a block", onMain(`<stage stageid="id-x" name="Second" type="Recover"><display x="60" y="105"/><onsuccess>id-fail</onsuccess></stage>`), "warning idle-recover Second"},

	{"password's initial value", edits(`<initialvalueenc></initialvalueenc>`, `<initialvalueenc>`+hunter+`</initialvalueenc>`), "warning plain-secret Key"},
	{"literal password", edits(`expr="[Key]"`, `expr="&quot;`+hunter+`&quot;"`), "warning plain-secret Look Up"},
	{"unquoted password", edits(`expr="[Key]"`, `expr="`+hunter+`"`), "error bad-expression Look Up"},
	{"unquoted password in a test", edits(`[Tries] &lt; [Limit]`, `[Tries] &lt; [Limit] AND [Key] = `+hunter), "error bad-expression Retry?"},
	{"text stored on its way to a password", edits(`expr="[Key]"`, `expr="[State]"`, `"[Tries] + 1" stage="Tries"`, `"&quot;`+hunter+`&quot;" stage="State"`), "warning plain-secret Count; warning unbounded-retry Recover"},
	{"text passed as a password", edits(`expr="[Key]"`, `expr="[State]"`, `y="90" /><datatype>text</datatype><initialvalue /><private /></stage>
 <stage stageid="id-w-tries"`, `y="90" /><datatype>text</datatype><initialvalue>`+hunter+`</initialvalue></stage><stage stageid="id-w-tries"`), "warning plain-secret State"},
	{"connection string", edits(`Trim([Code])`, `&quot;Server=a;Password=`+hunter+`;&quot;`), "warning plain-secret Look Up"},
	{"secret in a URL", edits(`https://depot`, `https://me:`+hunter+`@depot`), "warning plain-secret"},
	{"secret variable", edits(`name="Queue" type="text" value="Parcel Enquiries"`, `name="API Key" type="text" value="`+hunter+`"`), "warning plain-secret"},
	{"item never completed", edits(`action="Mark Completed"`, `action="Update Status"`), "warning locked-item Get Next"},
	{"failed item not marked", edits(`action="Mark Exception"`, `action="Update Status"`), "warning locked-item Get Next"},
	{"test for an item reversed", edits(`<ontrue>id-call</ontrue><onfalse>id-end<`, `<ontrue>id-end</ontrue><onfalse>id-call<`), "warning locked-item Get Next"},
	{"counter never raised", edits(`<ontrue>id-w-count<`, `<ontrue>id-w-resume<`, `stage="Tries"`, `stage="State"`), "warning unbounded-retry Recover; warning unreachable Count"},
	{"limited Recover", edits(`stage="Tries"`, `stage="State"`, `<onsuccess>id-w-retry</onsuccess>`, `<onsuccess>id-w-retry</onsuccess><attempts>3</attempts>`), ""},
	{"timeout waits again", edits(`<onsuccess>id-f-throw<`, `<onsuccess>id-f-wait<`), "warning unbounded-retry Form Shown; warning unreachable No Form"},
	{"timeout carries on", edits(`<onsuccess>id-f-throw<`, `<onsuccess>id-f-type<`), "warning timeout-continues Form Shown; warning unreachable No Form"},
	{"sleep", edits(`<choices><choice reply`, `<choices/><unused><choice reply`, `</choices><timeout>`, `</unused><timeout>`, `<onsuccess>id-f-throw<`, `<onsuccess>id-f-type<`), "warning no-wait Type; warning fixed-sleep Form Shown; warning unreachable No Form"},
	{"no Attach", edits(`<onsuccess>id-f-attach<`, `<onsuccess>id-f-wait<`), "warning no-attach Form Shown; warning unreachable; warning unreachable Attach"},
	{"a dead branch", edits(`<onsuccess>id-f-click<`, `<onsuccess>id-f-end<`), "warning unreachable Click"},
	{"slip for an internal action", edits(`action="Mark Completed"`, `action="Mark Complete"`), "error call-mismatch Complete; warning locked-item Get Next"},
	{"unknown internal action", edits(`action="Get" `, `action="Rotate" `), "warning call-mismatch Get Login"},
	{"blank required input", edits(`expr="&quot;Depot&quot;"`, `expr=""`), "error call-mismatch Get Login"},
	{"retry kept locked", edits(`expr="ExceptionDetail()" />`, `expr="ExceptionDetail()" /><input type="flag" name="Keep Locked" expr="True" />`), "warning locked-item Fail Item"},
	{"absolute selector", edits(`//button[@name='go']`, `/HTML[1]/BODY[1]/BUTTON[2]`), "warning absolute-xpath"},
	{"absolute parameter", edits(`//input[@name='code']`, `/html/body/input`), "warning absolute-xpath Type"},
	{"stored nowhere", edits(`stage="Connected"`, `stage=""`), "warning incomplete-stage Connected?"},
	{"flag for a number", edits(`[Tries] + 1`, `[Tries] = 1`), "warning type-mismatch Count"},
	{"store in a variable", edits(`name="Item ID" stage="Item ID" />`, `name="Item ID" stage="Item ID" /><output type="text" name="Status" stage="Queue" />`), "warning read-only-data Get Next"},
	{"two items of one name", onMain(`<stage stageid="id-x" name="Queue" type="Data"><datatype>text</datatype><private/></stage>`), "warning clashing-data Queue"},
	{"unused item", onMain(`<stage stageid="id-x" name="Spare" type="Data"><datatype>text</datatype></stage>`), "warning unused-data Spare"},
	{"collection named in text", onMain(`<stage stageid="id-x" name="Depot" type="Collection"><datatype>collection</datatype></stage>`), ""},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		t.Run(c.name, func(t *testing.T) {
			report := run(t, modeltest.Exports(t, modeltest.Edit(t, c.edits...)))
			if got := summarize(report); got != c.want {
				t.Errorf("got  %s\nwant %s\n%+v", got, c.want, report.Findings)
			}
			if text := fmt.Sprint(report); strings.Contains(text, "hunter") {
				t.Errorf("a secret is repeated: %s", text)
			}
		})
	}
}

func TestEveryRuleIsDocumentedAndTested(t *testing.T) {
	page, err := os.ReadFile("../../../docs/blueprism/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	broken := model.NewExports()
	broken.Unreadable = []model.Unreadable{{Path: "a.xml", Err: io.ErrUnexpectedEOF}}
	tested := fmt.Sprint(ruleCases, adviceCases) + summarize(run(t, broken))
	for _, rule := range review.Rules() {
		row := fmt.Sprintf("\\| `%s` \\| %s \\| .+ \\| %s \\|", rule.Name, regexp.QuoteMeta(rule.Summary), regexp.QuoteMeta(rule.Fix))
		if !regexp.MustCompile(row).Match(page) {
			t.Errorf("rules.md lacks a row for %s with its summary, an example and its fix", rule.Name)
		}
		if !strings.Contains(tested, fmt.Sprintf("%s %s", rule.Severity, rule.Name)) {
			t.Errorf("no case gives %s %s", rule.Severity, rule.Name)
		}
	}
}

func TestFindingSaysWhereAndWhatToDo(t *testing.T) {
	got := run(t, modeltest.Exports(t, modeltest.Edit(t, `Trim([Code])`, `Trim([Code]`, `object="Depot Site"`, `object="Other Site"`)))
	want := review.Report{Errors: 1, Dependencies: []string{"Other Site"}, Findings: []review.Finding{{
		Severity: review.Error, Rule: "bad-expression", File: "file1", Line: 30, Definition: "Track Parcels", Page: "Work Item", Stage: "Look Up", StageID: "id-w-look",
		Message: `the input "Reference", at character 5: this ( has no closing )`, Fix: "Correct the expression",
	}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSkip(t *testing.T) {
	exports := modeltest.Exports(t, modeltest.Edit(t, `<onsuccess>id-f-throw</onsuccess>`, ``))
	if report := run(t, exports, " Missing-Link"); summarize(report) != "warning unreachable No Form" || report.Verdict() != "passed with warnings" {
		t.Errorf("got %s: %s", report.Verdict(), summarize(report))
	}
	if _, err := review.Run(exports, review.Options{Skip: []string{"links"}}); err == nil || !strings.Contains(err.Error(), "missing-link") {
		t.Errorf("an unknown rule gave %v", err)
	}
}

func TestCallsAcrossFiles(t *testing.T) {
	sample := modeltest.Exports(t, modeltest.Parcels).Definitions
	process, object := string(model.EncodeDefinition(sample[0])), string(model.EncodeDefinition(sample[1]))
	older := strings.Replace(object, "<name>Find<", "<name>Search<", 1)
	for want, files := range map[string][]string{
		"":                            {process, older, object},
		"error call-mismatch Look Up": {process, older},
	} {
		if got := summarize(run(t, modeltest.Exports(t, files...))); got != want {
			t.Errorf("%d files: got %q, want %q", len(files), got, want)
		}
	}
}

func TestCompleteCatalogRejectsUnknownSteps(t *testing.T) {
	complete := catalog.Builtin()
	complete.Complete = true
	report, err := review.Run(modeltest.Exports(t, modeltest.Edit(t, "WebClick", "WebSubmit")), review.Options{Catalog: complete})
	if got := summarize(report); err != nil || got != "error wrong-step Click" {
		t.Errorf("got %q, %v", got, err)
	}
}
