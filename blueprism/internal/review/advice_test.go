package review_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/testenv"
)

func advise(t testing.TB, exports *model.Exports, options review.Options) review.Report {
	t.Helper()
	options.Advice = true
	report, err := review.Run(exports, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// afterComplete puts a stage into the Main Page's flow. The parts are its type and children.
func afterComplete(kind, children string, more ...string) []string {
	stage := fmt.Sprintf(`<stage stageid="id-x" name="New" type="%s"><display x="0" y="240"/><onsuccess>id-corner</onsuccess>%s</stage>`, kind, children)
	return append(edits(`<onsuccess>id-corner<`, `<onsuccess>id-x<`), append(onMain(stage), more...)...)
}

func calls(expression string) string {
	return `<inputs><input type="text" name="Text" expr='` + expression + `'/></inputs><resource object="Other" action="Do"/>`
}

const (
	succeeds   = `<outputs><output type="flag" name="Success" stage="%s"/></outputs><resource object="Other" action="Do"/>`
	flagAndAll = `<stage stageid="id-ok" name="OK" type="Data"><datatype>flag</datatype><private/></stage>` +
		`<stage stageid="id-all" name="All" type="Collection"><datatype>collection</datatype><private/></stage><stage stageid="id-queue"`
)

// adviceCases are like ruleCases, for the advisory rules and a rules file.
var adviceCases = []struct {
	name   string
	edits  []string
	policy string
	want   string
}{
	{name: "the sample"},
	{name: "a password is logged", edits: edits(`<loginhibit onsuccess="true" /><display x="0" y="30" />`, `<display x="0" y="30" />`), want: "warning logged-secret Look Up"},
	{name: "a failure ends quietly", edits: edits(`<onsuccess>id-fail<`, `<onsuccess>id-end<`),
		want: "warning locked-item Get Next; warning unreachable Fail Item; warning swallowed-exception Catch"},
	{name: "a slip in a type", edits: edits(`type="System Exception"`, `type="Sysstem Exception"`), want: "warning exception-typo No Form"},
	{name: "a type of the team's", edits: edits(`type="System Exception"`, `type="Depot Exception"`)},
	{name: "a type that is not allowed", policy: `{"exceptionTypes": ["Business Exception"]}`, want: "warning exception-type No Form"},
	{name: "a collection with no rows", edits: afterComplete("Action", calls(`[All.Code]`), `<stage stageid="id-queue"`, flagAndAll),
		want: "warning unused-data OK; warning no-current-row New"},
	{name: "Success not stored", edits: afterComplete("Action", fmt.Sprintf(succeeds, "")), want: "warning ignored-success New"},
	{name: "Success not read", edits: afterComplete("Action", fmt.Sprintf(succeeds, "OK"), `<stage stageid="id-queue"`, flagAndAll),
		want: "warning unused-data All; warning ignored-success New"},
	{name: "Success read", edits: afterComplete("Action", fmt.Sprintf(succeeds, "OK"), `<stage stageid="id-queue"`, flagAndAll, `[Item ID] &lt;&gt; &quot;&quot;`, `[Item ID] &lt;&gt; &quot;&quot; AND [OK]`),
		want: "warning unused-data All"},
	{name: "SQL from text", edits: afterComplete("Action", calls(`"SELECT * FROM t WHERE c = " &amp; [Parcel.Code]`)), want: "warning sql-injection New"},
	{name: "SQL with quotes doubled", edits: afterComplete("Action", calls(`"SELECT * FROM t WHERE c = " &amp; Replace([Parcel.Code], "a", "b")`))},
	{name: "a sentence like SQL", edits: afterComplete("Action", calls(`"Select a row from " &amp; [Parcel.Code]`))},
	{name: "a share", edits: afterComplete("Action", calls(`"\\files\in\" &amp; [Parcel.Code]`)), want: "warning hard-coded-value New"},
	{name: "a mail address", edits: afterComplete("Action", calls(`"ops@example.com"`)), want: "warning hard-coded-value New"},
	{name: "a date format and a file's name", edits: afterComplete("Action", calls(`"hh:mm" &amp; "out.csv"`))},
	{name: "a breakpoint", edits: edits(`<onsuccess>id-corner</onsuccess>`, `<onsuccess>id-corner</onsuccess><breakpoint/>`), want: "warning breakpoint Complete"},
	{name: "default names", edits: edits(`name="Count"`, `name="Calc1"`, `name="Retry?"`, `name="Decision2"`), want: "warning default-name Decision2"},
	{name: "another credential", edits: edits(`id="id-login" name="Depot"`, `id="id-login" name="Yard"`), want: "warning not-shipped Get Login; warning unused-resource"},
	{name: "a naming pattern", policy: "\uFEFF" + `{"naming": {"process": "^FIN ", "object": "Site$"}}`, want: "warning naming"},
	{name: "a severity", edits: edits(`name="Count"`, `name="Calc1"`), policy: `{"severities": {"Default-Name": "Error"}}`, want: "error default-name Calc1"},
}

func TestAdvice(t *testing.T) {
	for _, c := range adviceCases {
		var options review.Options
		if c.policy != "" {
			var err error
			if options.Policy, err = review.ReadPolicy(strings.NewReader(c.policy)); err != nil {
				t.Fatal(err)
			}
		}
		report := advise(t, modeltest.Exports(t, modeltest.Edit(t, c.edits...)), options)
		if got := summarize(report); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s\n%+v", c.name, got, c.want, report.Findings)
		}
	}
}

func TestBadRulesFilesSayWhy(t *testing.T) {
	for source, want := range map[string]string{
		``:                                       "a rules file is JSON",
		`{"name": {}}`:                           `unknown field "name"`,
		`{} {}`:                                  "text follows",
		`{"naming": {"robot": "x"}}`:             "process, object",
		`{"naming": {"page": "("}}`:              "naming.page",
		`{"severities": {"sleep": "off"}}`:       "fixed-sleep",
		`{"severities": {"breakpoint": "loud"}}`: "error, warning or off",
	} {
		if _, err := review.ReadPolicy(strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestFaultsMetInRealWork(t *testing.T) {
	for file, want := range map[string]string{
		"webapi.bprelease":             "error call-mismatch No such action",
		"missing-credential.bprelease": "warning not-shipped Get; warning not-shipped Mail Server; warning unused-resource; warning unused-resource",
		"internal-typo.bprelease":      "error unknown-data Add Row; error call-mismatch Mark; error call-mismatch Next; warning call-mismatch Mark; warning no-current-row Set",
		"swallowed.bprelease":          "warning swallowed-exception Recover",
		"keep-locked.bprelease":        "warning locked-item Mark Exception",
		"action-in-recovery.bprelease": "warning locked-item Get Next Item",
		"unpublished-draft.bprelease":  "warning missing-link Start; warning unreachable",
		"round-one-argument.bpprocess": "",
		"exception-typo.bprelease":     "warning exception-typo Throw",
		"no-current-row.bprelease":     "warning no-current-row Set",
		"poll-interval.bprelease":      "",
		"spaced.bpprocess":             "warning plain-secret Tight; warning plain-secret Spaced; warning plain-secret Oracle",
	} {
		set, err := loader.Load(t.Context(), filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		if got := summarize(advise(t, set.Exports, review.Options{Skip: []string{"unused-data", "hard-coded-value"}})); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", file, got, want)
		}
	}
}

func TestVendorObjectsAreLeftOutUnlessAskedFor(t *testing.T) {
	set, err := loader.Load(t.Context(), testenv.Corpus(t, "blueprism", "vbos"))
	if err != nil {
		t.Fatal(err)
	}
	if report := advise(t, set.Exports, review.Options{}); len(report.Findings) > 0 || len(report.LeftOut) != len(set.Definitions) {
		t.Errorf("left out %q, and found %s", report.LeftOut, summarize(report))
	}
	if report := advise(t, set.Exports, review.Options{Vendor: true}); report.Warnings == 0 || len(report.LeftOut) > 0 {
		t.Errorf("asked for them, and got %+v", report)
	}
}

func TestBaselineAcceptsOldFindingsAndSeesANewSubject(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	old := edits(`Trim([Code])`, `Trim([Cod])`, `name="Count"`, `name="Calc1"`, `name="Retry?"`, `name="Decision1"`)
	since := func(source string) string {
		report, _, err := advise(t, modeltest.Exports(t, source), review.Options{}).Since(path)
		if err != nil {
			t.Fatal(err)
		}
		return summarize(report)
	}
	for _, step := range []struct{ name, source, want string }{
		{"the first run", modeltest.Edit(t, old...), "error unknown-data Look Up; warning default-name Decision1"},
		{"moved lines and new ids", modeltest.NewIDs(strings.ReplaceAll(modeltest.Edit(t, old...), "\n", "\n\n"), 1), ""},
		{"one subject fixed", modeltest.Edit(t, old[:4]...), ""},
		{"one more subject", modeltest.Edit(t, append(old, `name="Look Up"`, `name="Action1"`)[2:]...), "warning default-name Action1"},
	} {
		if got := since(step.source); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}
