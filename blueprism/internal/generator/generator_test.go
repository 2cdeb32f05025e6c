package generator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/review"
)

var options = Options{Catalog: catalog.Builtin()}

func encode(t testing.TB, source any) []byte {
	t.Helper()
	encoded, err := json.Marshal(source)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func generate(t testing.TB, kind Func, source any) *artifact.Artifact {
	t.Helper()
	a, err := kind(encode(t, source), options)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// example decodes an example, for a test to change, and says what generates it.
func example(t testing.TB, name string) (Func, object) {
	t.Helper()
	content, err := examples.FS.ReadFile(name)
	var source object
	if err := errors.Join(err, json.Unmarshal(content, &source)); err != nil {
		t.Fatal(err)
	}
	switch {
	case source["consumer"] != nil:
		return QueueWork, source
	case source["items"] != nil:
		return Seed, source
	}
	return Automation, source
}

func generateExample(t testing.TB, name string) *artifact.Artifact {
	t.Helper()
	kind, source := example(t, name)
	return generate(t, kind, source)
}

// samples yields every example, and the plans of so many random seeds.
func samples(t *testing.T, seeds int) iter.Seq2[string, *artifact.Artifact] {
	return func(yield func(string, *artifact.Artifact) bool) {
		top, _ := fs.Glob(examples.FS, "*.json")
		queue, _ := fs.Glob(examples.FS, "queue/*.json")
		for _, name := range slices.Concat(top, queue) {
			if !yield(name, generateExample(t, name)) {
				return
			}
		}
		for seed := range uint64(seeds) {
			source, consumer := randomPlans(seed)
			kind := Automation
			if seed%3 == 0 {
				kind, source = QueueWork, consumer
			}
			if !yield(fmt.Sprint("seed ", seed), generate(t, kind, source)) {
				return
			}
		}
	}
}

func parse(t testing.TB, file artifact.File) *model.Document {
	t.Helper()
	document, err := model.Parse(file.Content)
	if err != nil {
		t.Fatalf("%s: %v", file.Name, err)
	}
	return document
}

func definitions(t testing.TB, a *artifact.Artifact) (all []*model.Definition) {
	t.Helper()
	for _, def := range a.Definitions() {
		all = append(all, parse(t, def.File).Definitions...)
	}
	return all
}

func TestGeneratedWorkIsCleanAndTidy(t *testing.T) {
	t.Parallel()
	for name, a := range samples(t, 18) {
		t.Run(name, func(t *testing.T) {
			release := parse(t, a.Release)
			report, err := review.Run(model.NewExports(release), review.Options{})
			if err != nil || len(report.Findings) > 0 || len(report.Dependencies) > 0 && len(a.Callees) == 0 {
				t.Errorf("review: %+v, %v", report, err)
			}
			checkIDsAreUnique(t, release)
			for _, def := range release.Definitions {
				for _, page := range def.Pages {
					checkLayout(t, page)
					checkMaintainable(t, page)
				}
			}
		})
	}
}

func checkMaintainable(t *testing.T, page *model.Page) {
	t.Helper()
	if page.Definition.Narrative == "" || page.ID != "" && page.Info.Narrative == "" {
		t.Errorf("%s / %s has no description", page.Definition.Name, page.Name)
	}
	for _, stage := range page.Stages {
		if stage.Name == "" || strings.ContainsFunc(stage.Name, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("stage name %q would not survive the log's code page", stage.Name)
		}
		if stage.Type != model.Anchor && stage.Logging == model.LogNever {
			t.Errorf("a failure of %q would not be logged", stage.Name)
		}
		if len(stage.Steps) > 0 && stage.Logging == model.LogAlways {
			t.Errorf("%q logs what it types or reads", stage.Name)
		}
		if stage.Type == model.Code {
			t.Errorf("%q is a Code stage", stage.Name)
		}
		if stage.Type == model.WaitStart && (stage.Timeout == "" || stage.Partner.Exits()[0].To.Type != model.Exception) {
			t.Errorf("%q is not bounded by an exception", stage.Name)
		}
	}
}

func TestTheSamePlanGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		source, _ := randomPlans(seed)
		var indented bytes.Buffer
		if err := json.Indent(&indented, encode(t, source), "", "\t"); err != nil {
			t.Fatal(err)
		}
		again, err := Automation(indented.Bytes(), options)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(generate(t, Automation, source), again, cmp.Comparer(bytes.Equal)); diff != "" {
			t.Errorf("seed %d:\n%.2000s", seed, diff)
		}
	}
}

func TestTheReleaseHoldsTheSingleFilesAndTheQueue(t *testing.T) {
	a := generateExample(t, "queue/consumer.json")
	release := parse(t, a.Release).Release
	if len(release.Definitions) != len(a.Definitions()) {
		t.Fatalf("%d definitions in the release", len(release.Definitions))
	}
	for i, single := range a.Definitions() {
		if !bytes.Equal(model.EncodeDefinition(release.Definitions[i]), model.EncodeDefinition(parse(t, single.File).Definitions[0])) {
			t.Errorf("%s differs in the release", single.Name)
		}
	}
	if q := release.Queues; len(q) != 1 || q[0].Name != "BPDEV Requests" || q[0].KeyField != "CaseKey" || q[0].MaxAttempts != 1 {
		t.Errorf("queues: %+v", q)
	}
}

func TestChangingTheHarnessLeavesTheObjectsAlone(t *testing.T) {
	_, source := example(t, "request.json")
	before := generate(t, Automation, source)
	source["harness"].(object)["name"] = "Another"
	after := generate(t, Automation, source)
	if diff := cmp.Diff(before.Objects, after.Objects, cmp.Comparer(bytes.Equal)); diff != "" || before.Process.ID == after.Process.ID {
		t.Errorf("process ids %s, %s; objects:\n%.1000s", before.Process.ID, after.Process.ID, diff)
	}
}

func TestFileNamesAreSafe(t *testing.T) {
	for _, name := range []string{`..\..\x`, "a/../../b", "CON", "what?*", "end.", strings.Repeat("n", 128)} {
		for _, file := range generate(t, Seed, object{"name": name, "queueName": "Q", "items": []string{"a"}}).Files() {
			if !filepath.IsLocal(file.Name) || strings.ContainsAny(file.Name, `/\*?:`) || len(file.Name) > 90 {
				t.Errorf("%q gives the file %q", name, file.Name)
			}
		}
	}
}

func TestSimilarFieldsShareOnePage(t *testing.T) {
	screen := definitions(t, generateExample(t, "contacts.json"))[1]
	var pages, calls []string
	for _, page := range screen.Pages {
		pages = append(pages, page.Name)
	}
	for _, stage := range screen.Action("Save Contact").Flow() {
		if callee := stage.CalledPage(); callee != nil {
			calls = append(calls, callee.Name)
		}
	}
	wantPages := []string{
		"Initialise", "Clean Up", "Save Contact", "Read Saved Contact",
		"Attach", "Write Field", "Locate Field", "Quote XPath Text", "Read Text of Saved Field", "Locate Saved Field",
	}
	wantCalls := append([]string{"Attach"}, slices.Repeat([]string{"Write Field"}, 7)...)
	if diff := cmp.Diff(wantPages, pages) + cmp.Diff(wantCalls, calls); diff != "" {
		t.Error(diff)
	}
}

func TestReviewFindingsBecomeFaultsOfThePlan(t *testing.T) {
	_, source := example(t, "request.json")
	harness := source["harness"].(object)
	harness["steps"] = append(harness["steps"].([]any), object{"do": "calculate", "expression": `"s3cret-value"`, "into": "API Key"})
	_, err := Automation(encode(t, source), options)
	faults, _ := errors.AsType[plan.Faults](err)
	if len(faults) != 1 || faults[0].Path != "harness.steps[2]" || !strings.Contains(faults[0].Problem, "credential step") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v", err)
	}
}

func TestValidateFindsACutLink(t *testing.T) {
	a := generateExample(t, "request.json")
	link := definitions(t, a)[0].Action("Launch").Start.OnSuccess
	file := &a.Objects[0].File
	file.Content = bytes.Replace(file.Content, []byte("<onsuccess>"+link+"</onsuccess>"), nil, 1)
	if report, err := Validate(a, options.Catalog); err != nil || report.Errors == 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

// slot is a place in a plan's JSON. An array's entries share its key.
type slot struct {
	key   string
	value any
	set   func(any)
}

func slotsOf(tree any, key string) (slots []slot) {
	switch tree := tree.(type) {
	case object:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			slots = append(append(slots, slot{key, tree[key], func(v any) { tree[key] = v }}), slotsOf(tree[key], key)...)
		}
	case []any:
		for i, entry := range tree {
			slots = append(append(slots, slot{key + "[]", entry, func(v any) { tree[i] = v }}), slotsOf(entry, key)...)
		}
	}
	return slots
}

// Parts that are moved between plans look right but seldom fit. The plan's own
// checks must refuse them, or the XML must be clean: none may be left to the review.
func TestSplicedPlansAreRefusedOrClean(t *testing.T) {
	t.Parallel()
	names := []string{"request.json", "orders.json", "sign-in.json", "queue/consumer.json"}
	r := &planner{Rand: rand.New(rand.NewPCG(1, 2))}
	for range 200 {
		kind, source := example(t, pick(r, names...))
		_, donor := example(t, pick(r, names...))
		target := pick(r, slotsOf(source, "")...)
		parts := slices.DeleteFunc(slotsOf(donor, ""), func(s slot) bool { return s.key != target.key })
		target.set(pick(r, append(parts, slot{})...).value)
		_, err := kind(encode(t, source), options)
		faults, _ := errors.AsType[plan.Faults](err)
		reviewed := slices.ContainsFunc(faults, func(f plan.Fault) bool {
			return strings.Contains(f.Problem, " / ") && !strings.Contains(f.Problem, secretRule)
		})
		if err != nil && faults == nil || reviewed {
			t.Errorf("with another %s: %v", target.key, err)
		}
	}
}

func FuzzAutomation(f *testing.F) {
	for _, name := range []string{"request.json", "orders.json", "sign-in.json", "queue/consumer.json", "queue/seed.json"} {
		_, source := example(f, name)
		f.Add(encode(f, source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		for _, kind := range []Func{Automation, Seed, QueueWork} {
			if _, err := kind(source, options); err != nil && !errors.As(err, new(plan.Faults)) {
				t.Errorf("an error that is not the plan's: %v", err)
			}
		}
	})
}
