package diff_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
)

func compare(t *testing.T, before, after string) (lines []string) {
	t.Helper()
	changes, err := diff.Compare(t.Context(), modeltest.Exports(t, before), modeltest.Exports(t, after))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s %s %s%s, %s: %s > %s", c.Kind, c.Area, c.Stage, c.Element, c.What, c.Before, c.After))
	}
	return lines
}

func TestOneEditIsOneChange(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`[Tries] + 1`, `[Tries] + 2`, "changed logic Count, set [Tries]: [Tries] + 1 > [Tries] + 2"},
		{`<onfalse>id-end<`, `<onfalse>id-corner<`, `changed logic Got One?, link no: End > Action "Get Next"`},
		{`<timeout>20<`, `<timeout>5<`, "changed logic Form Shown, timeout: 20 > 5"},
		{`name="Count"`, `name="Add One"`, "renamed logic Add One, Calculation stage: Count > Add One"},
		{`<name>Attach<`, `<name>Connect<`, "renamed logic , page: Attach > Connect"},
		{`id="id-track" name="Track Parcels"`, `id="id-track" name="Track v2"`, "renamed logic , process: Track Parcels > Track v2"},
		{`published="True"`, `published="False"`, "changed logic , published: true > false"},
		{`result = word`, `result = "other"`, "changed logic Tidy, code, from line 2: (2 lines) > (2 lines)"},
		{`<display x="0" y="105" /><inputs>`, `<display x="-90" y="105" /><inputs>`, `changed logic Work Item, on error: Recover "Catch" > not caught on this page`},
		{`@name='go'`, `@id='go'`, "changed selector Search / Go, wXPath: //button[@name='go'] > //button[@id='go']"},
		{`<attribute name="wX">`, `<attribute name="wX" inuse="True">`, "added selector Search / Go, wX:  > 40"},
		{`<element name="Go">`, `<element name="Submit">`, "renamed selector Search / Submit, element: Go > Submit"},
		{`<initialvalue>3<`, `<initialvalue>4<`, "changed data Limit, initial: 3 > 4"},
		{`<initialvalueenc></`, `<initialvalueenc>hunter2</`, "added data Key, initial:  > ***"},
		{`expr="[Key]"`, `expr="&quot;hunter2&quot;"`, `changed logic Look Up, in Password: [Key] > "***"`},
		{`max-attempts="2"`, `max-attempts="5"`, "changed data , queue Parcel Enquiries: key field: Code; attempts: 2 > key field: Code; attempts: 5"},
		{`<onsuccess>id-w-resume</onsuccess>`, `<onsuccess>id-x</onsuccess><calculation expression="[Tries] + 1" stage="Tries" /></stage><stage stageid="id-x" name="Count" type="Alert"><subsheetid>id-work</subsheetid><onsuccess>id-w-resume</onsuccess>`,
			"changed logic Count, link: Resume > Alert \"Count\"\nadded logic Count, Alert stage:  > set [Tries]: [Tries] + 1"},
		{`value="40"`, `value="41"`, ""},
		{`<onsuccess>id-corner<`, `<onsuccess>id-next<`, ""},
		{`Tries three times.`, `Tries again.`, ""},
	} {
		edited := modeltest.Edit(t, c.old, c.new)
		for _, after := range []string{edited, modeltest.NewIDs(edited, 1)} {
			if got := strings.Join(compare(t, modeltest.Parcels, after), "\n"); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		}
	}
}

func TestALinkToANamesakeSaysWhichIsMeant(t *testing.T) {
	const queue = `<stage stageid="id-queue"`
	after := modeltest.Edit(t, `<onfalse>id-end<`, `<onfalse>id-x<`, queue, `<stage stageid="id-x" name="End" type="End"><display x="90" y="90" /></stage>`+queue)
	const want = `changed logic Got One?, link no: End at -120,30 > End at 90,90 in the block "Work"`
	if got := strings.Join(compare(t, modeltest.Parcels, after), "\n"); !strings.Contains(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSecretsAreHiddenOnBothSides(t *testing.T) {
	const key, box = `<datatype>password</datatype><initialvalueenc></initialvalueenc>`, `<attribute name="wX">`
	const passwordBox = `<attribute name="wInputType"><ProcessValue value="password" /></attribute>`
	nested := []string{`<field name="Code" type="text" />`, `<field name="Login" type="collection"><field name="Word" type="password" /></field>`}
	for name, edits := range map[string][]string{
		"text that becomes a password": {key, `<datatype>text</datatype><initialvalue>hunter2</initialvalue>`, `expr="[Key]"`, `expr=""`},
		"selector of a password box":   {box, passwordBox + `<attribute name="wValue" inuse="True"><ProcessValue value="hunter2" /></attribute>` + box},
		"wait on a password box":       {box, passwordBox + box, `reply="True"`, `reply="&quot;hunter2&quot;"`},
		"nested password field":        append(nested, `"[Tries] + 1" stage="Tries"`, `"&quot;hunter2&quot;" stage="Parcel.Login.Word"`, `</datatype><private /><collectioninfo>`, `</datatype><collectioninfo>`),
	} {
		got := strings.Join(compare(t, modeltest.Edit(t, edits...), modeltest.Parcels), "\n")
		if strings.Contains(got, "hunter2") || !strings.Contains(got, "***") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestPartsWithNoViewAreComparedUnseen(t *testing.T) {
	version := func(url, action, id string) string {
		return modeltest.Edit(t,
			`<work-queue `, `<webapiservice id="`+id+`" name="Maps"><configuration baseurl="`+url+`"><credential>`+id+`</credential></configuration></webapiservice><work-queue `,
			`type="Anchor">`, `type="Skill"><skill action="`+action+`" />`)
	}
	const id, newID = "0f8fad5b-d9cb-469f-a165-70867728950e", "7c9e6679-7425-40de-944b-e07fc1f90ae7"
	if got := compare(t, version("a", "Read", id), version("a", "Read", newID)); got != nil {
		t.Errorf("new ids gave %q", got)
	}
	want := []string{"changed logic anchor1, settings: (not shown) > (not shown)", "changed data , web API Maps: base URL: a > b"}
	if diff := cmp.Diff(want, compare(t, version("a", "Read", id), version("b", "Write", id))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	long := func(end string) string { return modeltest.Edit(t, `[Tries] + 1`, strings.Repeat("1 + ", 500)+end) }
	tail := "…" + strings.Repeat("1 + ", 10)
	if diff := cmp.Diff([]string{"changed logic Count, set [Tries]: " + tail + "7 > " + tail + "8"}, compare(t, long("7"), long("8"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Each real definition is saved again with new ids, moved, and with its stages in another order.
func TestCorpusIgnoresLayoutAndIDs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, def := range modeltest.Corpus(t).Definitions {
		before := string(model.EncodeDefinition(def))
		for _, page := range def.Pages {
			random.Shuffle(len(page.Stages), func(i, j int) { page.Stages[i], page.Stages[j] = page.Stages[j], page.Stages[i] })
			for _, stage := range page.Stages {
				stage.Display.X += 45
			}
		}
		if changes := compare(t, before, modeltest.NewIDs(string(model.EncodeDefinition(def)), 2)); len(changes) > 0 {
			t.Errorf("%s: %q", def.Name, changes)
		}
	}
}
