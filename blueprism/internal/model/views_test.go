package model_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/model/modeltest"
)

func TestReleaseSurvivesEncoding(t *testing.T) {
	release := parse(t, modeltest.Parcels).Release
	want := &model.Release{
		Name: "Parcels", PackageID: 3, Created: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), Definitions: release.Definitions,
		Queues:      []model.Queue{{ID: "4", Name: "Parcel Enquiries", KeyField: "Code", MaxAttempts: 2}},
		Variables:   []model.Variable{{Name: "Queue", Type: "text", Value: "Parcel Enquiries"}},
		Credentials: []model.Credential{{ID: "id-login", Name: "Depot", Type: "General"}},
	}
	if diff := cmp.Diff(want, parse(t, string(model.EncodeRelease(release))).Release, authored); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEncodedTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"<", ">", "&", `"`, "'", "]]>", "&amp;", "&#x1F;", "\r", "\n", "\t", "\x1f", "\x00", " ", "é", "😀", "<!--"}
	for range 200 {
		text := ""
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		item := &model.Stage{ID: "a", Name: text, Type: model.Data, Item: &model.Item{DataType: "text", Initial: text}}
		def := parse(t, string(model.EncodeDefinition(&model.Definition{Pages: []*model.Page{{Stages: []*model.Stage{item}}}}))).Definitions[0]
		if got := def.Stages[0]; got.Name != text || got.Item.Initial != text {
			t.Fatalf("%q came back as %q and %q", text, got.Name, got.Item.Initial)
		}
	}
}

func TestFlowReadsInExecutionOrder(t *testing.T) {
	var got []string
	for _, stage := range parse(t, modeltest.Parcels).Definitions[0].Pages[0].Flow() {
		got = append(got, stage.Name)
	}
	want := []string{"Start", "Get Next", "Got One?", "Work Item", "Complete", "anchor1", "End", "Catch", "Fail Item", "Carry On"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestHandlerFollowsGeometry(t *testing.T) {
	def := parse(t, `<process bpversion="7">
		<stage stageid="outer" type="Block"><display x="-9000" y="-9000" w="18000" h="18000"/></stage>
		<stage stageid="inner" type="Block"><display x="0" y="0" w="600" h="100"/></stage>
		<stage stageid="bare" type="Block"><display x="0" y="200" w="100" h="100"/></stage>
		<stage stageid="near" type="Recover"><display x="10" y="10"/></stage>
		<stage stageid="wide" type="Recover"><display x="-500" y="10"/></stage>
		<stage stageid="page" type="Recover"><display x="9500" y="0"/></stage>
		<stage stageid="inside" type="Action"><displayx>590,5</displayx><displayy>50</displayy></stage>
		<stage stageid="overhanging" type="Action"><display x="610" y="50"/></stage>
		<stage stageid="unguarded" type="Action"><display x="50" y="250"/></stage>
	</process>`).Definitions[0]
	for stage, want := range map[string]string{"inside": "near", "overhanging": "wide", "unguarded": "page"} {
		if got := def.Pages[0].Handler(def.Stage(stage)).ID; got != want {
			t.Errorf("%s is caught by %s, want %s", stage, got, want)
		}
	}
}

func TestItemVisibility(t *testing.T) {
	def := parse(t, modeltest.Parcels).Definitions[0]
	work := def.PageNamed(" work  ITEM")
	for name, want := range map[string]*model.Stage{"Limit": def.Stage("id-limit"), "Code": def.Stage("id-w-code"), "Item ID": nil} {
		if got := work.Item(name); got != want {
			t.Errorf("[%s] is %v, want %v", name, got, want)
		}
	}
}
