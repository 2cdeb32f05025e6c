package tools

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/tool"
)

func connectGenerator(t *testing.T) (client *mcptest.Client, stateDir string) {
	t.Helper()
	stateDir = t.TempDir()
	s := &Server{Catalog: catalog.Builtin(), Artifacts: artifact.NewStore(stateDir)}
	return mcptest.Connect(t, &tool.Server{Tools: s.generatorTools()}), stateDir
}

func exampleArguments(t *testing.T, name string, replacements ...string) json.RawMessage {
	t.Helper()
	content, err := examples.FS.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return json.RawMessage(strings.NewReplacer(replacements...).Replace(string(content)))
}

func TestEveryExamplePreparesAndValidates(t *testing.T) {
	client, _ := connectGenerator(t)
	toolOf := map[string]string{"queue/seed.json": "bp_prepare_queue_seed", "queue/consumer.json": "bp_prepare_queue_consumer", "queue/payments.json": "bp_prepare_queue_consumer"}
	names, _ := fs.Glob(examples.FS, "*.json")
	for _, name := range names {
		toolOf[name] = "bp_prepare"
	}
	for name, preparer := range toolOf {
		var first, again prepared
		client.JSON(preparer, exampleArguments(t, name), &first)
		client.JSON(preparer, exampleArguments(t, name), &again)
		if first.ArtifactID != again.ArtifactID || filepath.Ext(first.Files[len(first.Files)-1]) != ".bprelease" {
			t.Errorf("%s: got %+v, then %+v", name, first, again)
		}
		for _, path := range first.Files {
			if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
				t.Errorf("%s: %s: %v", name, path, err)
			}
		}
		var kept storedPlan
		client.JSON("bp_capabilities", mcptest.Args{"artifactId": first.ArtifactID}, &kept)
		client.JSON(kept.Tool, kept.Plan, &again)
		if again.ArtifactID != first.ArtifactID {
			t.Errorf("%s: its stored plan gives another artifact", name)
		}
		var result validation
		client.JSON("bp_validate", mcptest.Args{"artifactId": first.ArtifactID}, &result)
		if result.Verdict != "passed" || result.Errors+result.Warnings > 0 {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestAWrongPlanNamesEveryFaultAndWritesNothing(t *testing.T) {
	client, stateDir := connectGenerator(t)
	client.Fails("bp_prepare_queue_consumer",
		exampleArguments(t, "queue/consumer.json", `"CompletedWithExceptions"`, `"Done"`, `"maxItems": 100`, `"maxItems": 5000`, `"do": "click"`, `"do": "shake"`),
		"Faults: 3.", "expectedOutcome: ", "allowed: Completed, ", "consumer.maxItems: ", "objects[1].actions[0].steps[5].do: ", "topic=consumer")
	if entries, _ := os.ReadDir(stateDir); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

func TestThousandsOfFaultsStayBounded(t *testing.T) {
	client, _ := connectGenerator(t)
	many := strings.Repeat(`{"do": "shake"}, `, 3000)
	text := client.Fails("bp_prepare", exampleArguments(t, "request.json", `{"do": "close"}`, many+`{"do": "close"}`), "Faults: 3000.", "more, which the next call shows")
	if len(text) > tool.MaxText {
		t.Errorf("the reply has %d bytes", len(text))
	}
}

func TestValidateRefusesAnEditedOrUnknownArtifact(t *testing.T) {
	client, _ := connectGenerator(t)
	var result prepared
	client.JSON("bp_prepare_queue_seed", mcptest.Args{"name": "S", "queueName": "Q", "items": []string{"a", "b"}}, &result)
	if err := os.WriteFile(result.Files[0], []byte("<process/>"), 0o600); err != nil {
		t.Fatal(err)
	}
	client.Fails("bp_validate", mcptest.Args{"artifactId": result.ArtifactID}, "was changed", "prepare the same plan again")
	client.Fails("bp_validate", mcptest.Args{"artifactId": "../x"}, "no artifact has the id")
}

func TestCapabilitiesGiveASchemaAndAnExampleThatPrepares(t *testing.T) {
	client, _ := connectGenerator(t)
	var overview capabilities
	client.JSON("bp_capabilities", mcptest.Args{}, &overview)
	if steps := len(overview.BrowserSteps) + len(overview.LogicSteps); steps != 23 {
		t.Errorf("%d kinds of step", steps)
	}
	for _, topic := range []string{"plan", "seed", "consumer"} {
		// A guide that grew past the limit of a reply would be cut, and be no JSON.
		var got planGuide
		client.JSON("bp_capabilities", mcptest.Args{"topic": topic}, &got)
		if len(got.Schema.Required) == 0 {
			t.Errorf("%s: the schema requires %v", topic, got.Schema.Required)
		}
		client.Text(got.Tool, got.Example)
	}
}

func TestCatalog(t *testing.T) {
	client, _ := connectGenerator(t)
	for _, c := range []struct {
		arguments   mcptest.Args
		want, never string
	}{
		{mcptest.Args{}, "Batch Size 0 throws", "WebSelectListItem"},
		{mcptest.Args{"elementType": "weblist"}, `"WebSelectListItem","Navigate","itemindex:number, itemtext, itemvalue, trackingid"`, "Launch"},
		{mcptest.Args{"object": "ms excel vbo"}, "Create Instance(Enable Events:flag) -> handle:number", "Filter Collection"},
		{mcptest.Args{"elementType": "Application"}, `"WebIsConnected"`, `"IsConnected"`},
		{mcptest.Args{"applicationKind": "BrowserAttach"}, `"IsConnected"`, `"WebIsConnected"`},
	} {
		if text := client.Text("bp_catalog", c.arguments); !strings.Contains(text, c.want) || strings.Contains(text, c.never) {
			t.Errorf("%v gives %s", c.arguments, text)
		}
	}
	client.Fails("bp_catalog", mcptest.Args{"elementType": "Button"}, "WebButton")
}

func TestTheGeneratorsToolsStaySmall(t *testing.T) {
	client, _ := connectGenerator(t)
	list, err := client.List(t.Context())
	if err != nil || len(list) > 3800 {
		t.Errorf("%d bytes, %v", len(list), err)
	}
}
