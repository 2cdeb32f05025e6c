package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/diff"
	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

type members = map[string]any

// trial is one random edit, with what must hold after it.
type trial struct {
	edit members
	// undo holds the keys that take the edit back. It is nil for an edit of the flow.
	undo members
	// touches reports whether a stage may change. Outside says that bytes outside the stages may.
	touches func(*model.Stage) bool
	outside bool
}

const awkward = "Zq <&> 'é"

func is(stage *model.Stage) func(*model.Stage) bool {
	return func(other *model.Stage) bool { return other == stage }
}

func setting(s *model.Stage, old, value any, more members) *trial {
	edit := members{"stage": s.ID, "value": value}
	maps.Copy(edit, more)
	return &trial{edit: edit, undo: members{"value": old}, touches: is(s)}
}

func mentions(s *model.Stage, text string) bool {
	return slices.ContainsFunc(s.Slots(), func(slot model.Slot) bool { return strings.Contains(slot.Value, text) })
}

func firstElement(s *model.Stage) *model.Element {
	for step := range s.Operations() {
		return s.Page.Definition.Application.Element(step.Element)
	}
	return nil
}

// An edit of the flow may change the links to its stage, blocks, and with a warning the places of others.
func flowTrial(s *model.Stage, edit members) *trial {
	edit["stage"] = s.ID
	return &trial{edit: edit, touches: func(other *model.Stage) bool {
		leadsThere := slices.ContainsFunc(other.Exits(), func(e model.Exit) bool { return e.To == s })
		return other == s || other == s.Block || leadsThere && edit["op"] != "insert_steps"
	}}
}

func isPlainWork(s *model.Stage) bool {
	return len(s.Exits()) == 1 && len(s.Steps)+len(s.Assignments)+len(s.Action)+len(s.Callee)+len(s.Code) > 0
}

// offers gives for each operation an edit at a stage, or nil if it has no place there.
var offers = map[string]func(s *model.Stage) *trial{
	"set_timeout": func(s *model.Stage) *trial {
		if s.Type != model.WaitStart {
			return nil
		}
		return setting(s, s.Timeout, 977, nil)
	},
	"set_expression": func(s *model.Stage) *trial {
		switch {
		case s.Type == model.Decision:
			return setting(s, s.Expression, `"`+awkward+`" <> ""`, nil)
		case len(s.Assignments) > 0:
			old := s.Assignments[0].Expression
			return setting(s, old, "(\n"+old+")", members{"index": 1})
		}
		return nil
	},
	"set_input": func(s *model.Stage) *trial {
		if s.Type == model.Start || len(s.Inputs) == 0 || s.Inputs[0].Type != "text" || s.Inputs[0].Name == "Collection Name" {
			return nil
		}
		return setting(s, s.Inputs[0].Expression, `"`+awkward+`"`, members{"name": s.Inputs[0].Name})
	},
	"set_initial_value": func(s *model.Stage) *trial {
		values := members{"text": " " + awkward + "\nend", "number": -97.5, "date": "2031-02-03", "datetime": "2031-02-03T04:05:06Z", "time": "04:05:06", "timespan": "9.04:05:06"}
		if s.Type != model.Data || values[s.Item.DataType] == nil {
			return nil
		}
		return setting(s, s.Item.Initial, values[s.Item.DataType], nil)
	},
	"set_logging": func(s *model.Stage) *trial {
		levels := []string{"enabled", "errors only", "disabled"}
		if !isPlainWork(s) {
			return nil
		}
		return setting(s, levels[s.Logging], levels[(int(s.Logging)+1+s.Index%2)%3], nil)
	},
	"set_selector": func(s *model.Stage) *trial {
		element := firstElement(s)
		if element == nil {
			return nil
		}
		for _, a := range element.Selector() {
			if a.DataType == "text" && !a.IsDynamic() {
				edit := members{"element": element.ID, "attribute": a.Name, "value": `//a[@b="` + awkward + `"]`}
				return &trial{edit: edit, undo: members{"value": a.Value}, touches: is(nil), outside: true}
			}
		}
		return nil
	},
	"rename_data": func(s *model.Stage) *trial {
		if s.Item == nil {
			return nil
		}
		touches := func(other *model.Stage) bool { return other.Name == s.Name || mentions(other, s.Name) }
		return &trial{edit: members{"stage": s.ID, "to": awkward}, undo: members{"to": s.Name}, touches: touches, outside: s.IsEnvironment()}
	},
	"rename_page": func(s *model.Stage) *trial {
		page := s.Page
		if s != page.Start || page.ID == "" || page.CleanUp {
			return nil
		}
		touches := func(other *model.Stage) bool {
			return other == page.Info || other.Callee == page.ID || other.Action == page.Name
		}
		return &trial{edit: members{"page": page.ID, "to": awkward}, undo: members{"to": page.Name}, touches: touches, outside: true}
	},
	"rename_element": func(s *model.Stage) *trial {
		element := firstElement(s)
		if element == nil {
			return nil
		}
		return &trial{edit: members{"element": element.ID, "to": awkward}, undo: members{"to": element.Name}, touches: is(nil), outside: true}
	},
	"insert_steps": func(s *model.Stage) *trial {
		if len(s.Exits()) != 1 || s.Type == model.WaitStart {
			return nil
		}
		steps := []members{{"do": "calculate", "expression": "1 + 1", "into": "Zq Sum"}}
		if s.Index%2 == 0 {
			steps = append(steps, members{"do": "decide", "if": "[Zq Sum] > 2", "then": []members{{"do": "raise", "type": "Business Exception", "detail": awkward}}},
				members{"do": "credential", "credential": "Zq", "username": "Zq User"})
		}
		fixed := func(e *model.Element) bool { return !slices.ContainsFunc(e.Attributes, model.Attribute.IsDynamic) }
		if element := firstElement(s); element != nil && element.Type == "WebButton" && fixed(element) && s.Page.Definition.SavedSince(6, 9) {
			steps = append(steps, members{"do": "click", "element": element.Path()})
		}
		return flowTrial(s, members{"op": "insert_steps", "steps": steps})
	},
	"remove_stage": func(s *model.Stage) *trial {
		if !isPlainWork(s) {
			return nil
		}
		return flowTrial(s, members{})
	},
	"add_retry": func(s *model.Stage) *trial {
		if !isPlainWork(s) || inRecovery(s) {
			return nil
		}
		return flowTrial(s, members{})
	},
	"extract_variable": func(s *model.Stage) *trial {
		if s.Throw == nil || !plainText.MatchString(s.Throw.Detail) {
			return nil
		}
		return &trial{edit: members{"stage": s.ID, "name": "Zq Detail"}, touches: is(s), outside: true}
	},
}

var (
	plainText      = regexp.MustCompile(`^"[^"]+"$`)
	rareInOldFiles = regexp.MustCompile(`exposure|usecurrent|subsheetid before (exception|resource)`)
)

func inRecovery(stage *model.Stage) bool {
	seen := map[*model.Stage]bool{nil: true}
	var leadsThere func(from *model.Stage) bool
	leadsThere = func(from *model.Stage) bool {
		if seen[from] || from.Type == model.Resume {
			return false
		}
		seen[from] = true
		return from == stage || slices.ContainsFunc(from.Exits(), func(e model.Exit) bool { return leadsThere(e.To) })
	}
	return slices.ContainsFunc(stage.Page.Stages, func(s *model.Stage) bool { return s.Type == model.Recover && leadsThere(s) })
}

// cut splits a file's text into its stages, and all the rest. It does not use the parser.
func cut(source string) (stages []string, rest string) {
	var others strings.Builder
	for {
		before, after, found := strings.Cut(source, "<stage ")
		if !found {
			return stages, others.String() + source
		}
		others.WriteString(strings.TrimRight(before, " \r\n"))
		stage, remainder, _ := strings.Cut(after, "</stage>")
		stages, source = append(stages, before[len(strings.TrimRight(before, " \r\n")):]+stage), remainder
	}
}

// differingTags counts the tags, each with the text after it, that only one of two texts has.
func differingTags(a, b string) int {
	count := map[string]int{}
	for tag := range strings.SplitSeq(a, "<") {
		count[tag]++
	}
	for tag := range strings.SplitSeq(b, "<") {
		count[tag]--
	}
	differing := 0
	for _, n := range count {
		differing += max(n, -n)
	}
	return differing
}

func checkBytes(t *testing.T, doc *model.Document, before, after string, c *trial, moved bool) {
	t.Helper()
	was, restWas := cut(before)
	is, restIs := cut(after)
	kept := map[string]bool{}
	for _, stage := range is {
		kept[stage] = true
	}
	i := 0
	for _, def := range doc.Definitions {
		for _, stage := range def.Stages {
			if !kept[was[i]] && !c.touches(stage) && !moved {
				t.Errorf("the bytes of %s have changed", stage.Place())
			}
			i++
		}
	}
	// A new variable is the most: three tags, and the count before and after.
	if differing := differingTags(restWas, restIs); differing > 7 || !c.outside && restWas != restIs {
		t.Errorf("%d tags outside the stages have changed", differing)
	}
	if strings.Contains(before, "\r\n") != strings.Contains(after, "\r\n") || strings.Count(before, "\r\n") == strings.Count(before, "\n") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
		t.Error("the line ends are mixed")
	}
}

// checkLayout wants new stages clear of all others, and each old one in the block that it was in, or in a new one.
func checkLayout(t *testing.T, before, after *model.Definition) {
	t.Helper()
	for _, stage := range after.Stages {
		old := before.Stage(stage.ID)
		if old != nil && old.Block != nil && (stage.Block == nil || stage.Block.ID != old.Block.ID && before.Stage(stage.Block.ID) != nil) {
			t.Errorf("%s has left its block", stage.Place())
		}
		if old != nil && old.Block == nil && stage.Block != nil && before.Stage(stage.Block.ID) != nil {
			t.Errorf("%s has entered a block", stage.Place())
		}
		if old != nil && old.Bounds() == stage.Bounds() {
			continue
		}
		for _, other := range stage.Page.Stages {
			otherOld := before.Stage(other.ID)
			overlapped := old != nil && otherOld != nil && old.Bounds().Overlaps(otherOld.Bounds())
			alike := (stage.Type == model.Block) == (other.Type == model.Block)
			if other != stage && alike && !overlapped && stage.Bounds().Overlaps(other.Bounds()) {
				t.Errorf("%s overlaps %q", stage.Place(), other.Name)
			}
		}
	}
}

// facts collects each element under its parent, each attribute on its element, and each pair of children in their order.
func facts(node *xmltree.Node, parent string, into map[string]bool) {
	into[parent+" > "+node.Name] = true
	for _, attr := range node.Attrs {
		into[node.Name+" @"+attr.Name] = true
	}
	for i, child := range node.Children {
		for _, earlier := range node.Children[:i] {
			if earlier.Name != child.Name {
				into[node.Name+": "+earlier.Name+" before "+child.Name] = true
			}
		}
		facts(child, node.Name, into)
	}
}

// era groups the versions of Studio that write stages alike.
func era(def *model.Definition) string {
	return fmt.Sprint("since 6.5: ", def.SavedSince(6, 5), ", since 6.6: ", def.SavedSince(6, 6))
}

func errorCount(t *testing.T, exports *model.Exports) int {
	t.Helper()
	report, err := review.Run(exports, review.Options{Vendor: true})
	if err != nil {
		t.Fatal(err)
	}
	return report.Errors
}

func TestRandomEditsOfRealFiles(t *testing.T) {
	corpus := modeltest.Corpus(t)
	thorough := os.Getenv("RPA_MCP_E2E") == "1"
	attested := map[string]map[string]bool{}
	for _, def := range corpus.Definitions {
		if attested[era(def)] == nil {
			attested[era(def)] = map[string]bool{}
		}
		for _, stage := range def.Stages {
			facts(stage.Node, "process", attested[era(def)])
		}
	}
	ran := map[string]int{}
	for i, doc := range corpus.Documents {
		random := rand.New(rand.NewPCG(18, uint64(i)))
		for _, op := range slices.Sorted(maps.Keys(offers)) {
			var trials []*trial
			var places []*model.Stage
			for _, def := range doc.Definitions {
				for _, stage := range def.Stages {
					if c := offers[op](stage); c != nil {
						c.edit["op"], c.edit["definition"] = op, def.Name
						trials, places = append(trials, c), append(places, stage)
					}
				}
			}
			// A quick run gives a large file only some of the operations.
			rounds := 1
			if thorough {
				rounds = 12
			} else if random.IntN(len(doc.Bytes())) > 60_000 {
				continue
			}
			for _, k := range random.Perm(len(trials))[:min(rounds, len(trials))] {
				ran[op]++
				t.Run(fmt.Sprintf("%s/%s/%d", filepath.Base(doc.Path), op, k), func(t *testing.T) {
					t.Parallel()
					checkTrial(t, doc, places[k], trials[k], attested[era(places[k].Page.Definition)])
				})
			}
		}
	}
	t.Log(ran)
	if len(ran) != len(offers) {
		t.Errorf("some operations found no place: %v", ran)
	}
}

func checkTrial(t *testing.T, doc *model.Document, place *model.Stage, c *trial, attested map[string]bool) {
	original := model.NewExports(doc)
	source, _ := json.Marshal(c.edit)
	result, err := apply(t, original, string(source))
	if err != nil {
		t.Fatalf("%s at %s: %v", source, place.Place(), err)
	}
	before, after := string(doc.Bytes()), string(result.After.Exports.Documents[0].Bytes())
	checkBytes(t, doc, before, after, c, strings.Contains(fmt.Sprint(result.Warnings), "had no room"))

	// From here on, the witness is the written file.
	written := modeltest.Exports(t, after)
	if got := errorCount(t, written); got > 0 {
		t.Errorf("it has %d errors", got)
	}
	changes, _ := diff.Compare(t.Context(), original, written)
	if len(changes) == 0 || len(changes) != len(result.Changes) {
		t.Errorf("the file has %d changes, and the reply %d", len(changes), len(result.Changes))
	}
	for _, change := range changes {
		if was := change.Was.Stage; was != nil && !c.touches(was) && !isLinkChange(change, c) {
			t.Errorf("the diff shows %+v", change)
		}
	}
	def := place.Page.Definition
	edited := written.Definitions[slices.Index(doc.Definitions, def)]
	checkLayout(t, def, edited)
	checkNewStages(t, def, edited, place, c, attested)
	if folder := os.Getenv("RPA_MCP_SCREENSHOTS"); folder != "" && c.undo == nil {
		name := strings.ReplaceAll(strings.TrimPrefix(t.Name(), "TestRandomEditsOfRealFiles/"), "/", "-")
		modeltest.Write(t, folder, name+"-before.svg", string(draw.Page(place.Page)))
		modeltest.Write(t, folder, name+"-after.svg", string(draw.Page(edited.Pages[slices.Index(def.Pages, place.Page)])))
	}
	if c.undo == nil {
		return
	}
	back := maps.Clone(c.edit)
	maps.Copy(back, c.undo)
	source, _ = json.Marshal(back)
	result, err = apply(t, written, string(source))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	if string(result.After.Exports.Documents[0].Bytes()) != before {
		t.Errorf("%s does not restore the file", source)
	}
}

// isLinkChange allows an edit of the flow to show at a stage whose link passes through anchors to the touched one.
func isLinkChange(change diff.Change, c *trial) bool {
	return c.undo == nil && strings.HasPrefix(change.What, "link")
}

func checkNewStages(t *testing.T, before, after *model.Definition, place *model.Stage, c *trial, attested map[string]bool) {
	t.Helper()
	written := map[string]bool{}
	for _, stage := range after.Stages {
		if before.Stage(stage.ID) != nil {
			continue
		}
		facts(stage.Node, "process", written)
		if c.edit["op"] == "insert_steps" && stage.Runs() && stage.Block != after.Stage(place.ID).Block {
			t.Errorf("%s is not in the block of %q", stage.Place(), place.Name)
		}
	}
	for fact := range written {
		// The few files from before 6.6 happen to have no variable, no re-throw, and no Exception or Action on a sub-page.
		unseen := !before.SavedSince(6, 6) && rareInOldFiles.MatchString(fact)
		if !attested[fact] && !unseen {
			t.Errorf("no real export of this version has %s", fact)
		}
	}
	if c.edit["op"] == "add_retry" {
		retried := after.Stage(place.ID)
		if handler := retried.Page.Handler(retried); handler == nil || before.Stage(handler.ID) != nil {
			t.Error("no new Recover catches the stage")
		}
	}
}
