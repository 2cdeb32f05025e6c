package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

type capabilitiesArgs struct {
	Topic      string `json:"topic,omitempty" enum:"plan,seed,consumer,loader,edit"`
	ArtifactID string `json:"artifactId,omitempty" jsonschema:"Gives its plan, to revise"`
}

type capabilities struct {
	Workflow     string   `json:"workflow"`
	BrowserSteps []string `json:"browserSteps"`
	LogicSteps   []string `json:"logicSteps"`
	Rules        []string `json:"rules"`
	Limits       string   `json:"limits"`
	Catalog      string   `json:"catalog"`
	Next         string   `json:"next"`
}

type planGuide struct {
	Tool    string          `json:"tool"`
	Schema  *plan.Schema    `json:"schema,omitempty"`
	Example json.RawMessage `json:"example"`
}

func (s *Server) capabilities(ctx context.Context, in capabilitiesArgs) (any, error) {
	if in.ArtifactID != "" {
		return s.storedPlan(in.ArtifactID)
	}
	switch in.Topic {
	case "plan":
		return guide("bp_prepare", plan.SchemaOf[plan.Automation](), "request.json")
	case "edit":
		return guideToEdits(), nil
	case "seed":
		return guide("bp_prepare_queue_seed", plan.SchemaOf[plan.Seed](), "queue/seed.json")
	case "loader":
		return guide("bp_prepare_queue_consumer", nil, "queue/payments.json")
	case "consumer":
		return guide("bp_prepare_queue_consumer", plan.SchemaOf[plan.QueueWork](), "queue/consumer.json")
	}
	overview := capabilities{
		Workflow: "scan_open and scan_verify, bp_prepare, bp_validate, bp_rehearse, bp_deploy, bp_start, bp_inspect. " +
			"For a queue: bp_create_queue, then run a seed, then a consumer.",
		Rules: []string{
			`A step is {"do": verb, ...}. Browser steps go in objects; logic steps go anywhere.`,
			"Write one lifecycle object (url; actions that launch and close) and one object per screen (windowTitle).",
			"Attaching, a bounded wait before each element step, and closing on both paths are generated. After a click, wait for what it leads to.",
			"An empty or hidden element exists too. To wait for a message, test its text: //p[@role='status'][normalize-space(.)].",
			`A value is a literal, never evaluated, or {"expr": "[Item]"}. The keys if and expression hold expressions directly.`,
			`Expressions: [Item], [Collection.Field], "text" with "" for a quote, & + - * / = <> < >, AND, OR. No Not: write = False.`,
			"For similar fields use one element with a $Variable, such as //label[normalize-space(.)=$Label]/following-sibling::input.",
			"Start the names of objects, processes and queues with 'BPDEV ', keep them to the robot's code page, and give a changed version a new name.",
			"Passwords come only from a credential step. There is no XML or Code stage.",
			"A call may name a standard object such as MS Excel VBO, Work Queues, Collections, or an object in the files that exports names. bp_catalog with object gives the signatures.",
			"Put paths and addresses in environment, or in an object's urlVariable. Set production for a process with no test stages.",
			"A seed's or a consumer's load fills the queue from a collection at run time. Set terminateAtLimit on a consumer, so that an outage ends Terminated.",
			"Each artifact publishes one process; a trial licence allows 15, so rehearse first.",
		},
		Limits: fmt.Sprintf("A plan: 1 MiB, 50 objects, %d elements, %d steps, nested %d deep. A wait: 120 s. A seed: 1000 items, or any number by load.",
			plan.MaxElements, plan.MaxSteps, plan.MaxNesting),
		Catalog: s.catalog(ctx).Source,
		Next:    "Call again with topic=plan, seed or consumer for the schema and an example; topic=loader is a production consumer that loads a workbook; topic=edit is for changing existing exports with bp_edit.",
	}
	for _, form := range plan.Forms() {
		if form.ObjectOnly {
			overview.BrowserSteps = append(overview.BrowserSteps, form.Summary())
		} else {
			overview.LogicSteps = append(overview.LogicSteps, form.Summary())
		}
	}
	return overview, nil
}

type storedPlan struct {
	Tool string `json:"tool"`
	// Plan is left out when it does not fit in a reply.
	Plan json.RawMessage `json:"plan,omitempty"`
	File string          `json:"file"`
	Next string          `json:"next"`
}

func (s *Server) storedPlan(id string) (storedPlan, error) {
	a, err := s.Artifacts.Load(id)
	if err != nil {
		return storedPlan{}, err
	}
	if !json.Valid(a.Plan.Content) {
		return storedPlan{}, fmt.Errorf("artifact %s has no readable plan, as those from before plans were kept do not; change its release with bp_edit: %s", id, a.Release.Path)
	}
	reply := storedPlan{Tool: a.Kind.Tool(), File: a.Plan.Path, Next: "Change the plan and pass it to the tool. Give what was already deployed a new name."}
	const otherFields = 2000
	if len(a.Plan.Content) > tool.MaxText-otherFields {
		reply.Next = "The plan is too long for a reply, so read the file. " + reply.Next
	} else {
		reply.Plan = a.Plan.Content
	}
	return reply, nil
}

func guide(name string, schema *plan.Schema, example string) (planGuide, error) {
	content, err := examples.FS.ReadFile(example)
	return planGuide{Tool: name, Schema: schema, Example: content}, err
}

type catalogArgs struct {
	ElementType     string `json:"elementType,omitempty" jsonschema:"Application is the root"`
	ApplicationKind string `json:"applicationKind,omitempty" enum:"BrowserLaunch,BrowserAttach"`
	Object          string `json:"object,omitempty" jsonschema:"A standard object, for its actions"`
}

type catalogOverview struct {
	Source       string                    `json:"source"`
	Complete     bool                      `json:"complete"`
	Evidence     string                    `json:"evidence"`
	Application  catalogEntry              `json:"application"`
	ElementTypes columnar.Rows[catalogRow] `json:"elementTypes"`
	Attributes   columnar.Rows[catalogRow] `json:"attributes"`
	Actions      columnar.Rows[catalogRow] `json:"internalActions"`
}

type catalogEntry struct {
	ID         string                    `json:"id"`
	DataType   string                    `json:"dataType,omitempty"`
	Parameters []string                  `json:"parameters,omitempty"`
	Operations columnar.Rows[catalogRow] `json:"operations"`
}

// catalogRow is a type, attribute, operation or action. Each leaves out the columns that it lacks.
type catalogRow struct {
	Object      string           `json:"object,omitempty"`
	ID          string           `json:"id"`
	Stage       catalog.Kind     `json:"stage,omitempty"`
	Arguments   string           `json:"arguments,omitempty"`
	Gives       string           `json:"gives,omitempty"`
	DataType    string           `json:"dataType,omitempty"`
	Evidence    catalog.Evidence `json:"evidence"`
	RanNatively bool             `json:"ranNatively,omitempty"`
	Note        string           `json:"note,omitempty"`
}

func (s *Server) describeCatalog(ctx context.Context, in catalogArgs) (any, error) {
	if in.Object != "" {
		return standardActions(in.Object)
	}
	known := s.catalog(ctx)
	app, _ := known.Application(cmp.Or(in.ApplicationKind, catalog.BrowserLaunch))
	root := catalogEntry{ID: app.ID, Parameters: app.Parameters, Operations: operationRows(app.Root)}
	if strings.EqualFold(in.ElementType, catalog.Root) {
		return root, nil
	}
	overview := catalogOverview{
		Source: known.Source, Complete: known.Complete, Application: root,
		Evidence: "installed: read from Blue Prism; seen: in real exports; vendor: documented; reported: run by others on 7.5.1; guess: inferred",
	}
	names := []string{catalog.Root}
	for _, t := range known.ElementTypes {
		if strings.EqualFold(t.ID, in.ElementType) {
			return catalogEntry{ID: t.ID, DataType: t.DataType, Operations: operationRows(t)}, nil
		}
		names = append(names, t.ID)
		overview.ElementTypes = append(overview.ElementTypes, catalogRow{ID: t.ID, DataType: t.DataType, Evidence: t.Evidence})
	}
	if in.ElementType != "" {
		slices.Sort(names)
		return nil, fmt.Errorf("argument elementType: want one of %s", strings.Join(names, ", "))
	}
	for _, a := range known.Attributes {
		overview.Attributes = append(overview.Attributes, catalogRow{ID: a.Name, DataType: a.Type, Evidence: a.Evidence})
	}
	for _, object := range known.Objects {
		for _, a := range object.Actions {
			overview.Actions = append(overview.Actions, catalogRow{
				Object: object.Name, ID: a.Name, Arguments: parameterList(a.Inputs), Gives: parameterList(a.Outputs), Evidence: a.Evidence, Note: a.Note,
			})
		}
	}
	return overview, nil
}

// standardActions gives each action as "Name(inputs) -> outputs".
func standardActions(name string) (string, error) {
	object, found := catalog.Standard(name)
	if !found {
		var names []string
		for _, standard := range catalog.StandardObjects() {
			names = append(names, standard.Name)
		}
		return "", fmt.Errorf("argument object: want one of %s; for another, use bp_outline on its export", strings.Join(names, ", "))
	}
	var lines []string
	for _, action := range object.Actions {
		line := action.Name + "(" + parameterList(action.Inputs) + ")"
		if len(action.Outputs) > 0 {
			line += " -> " + parameterList(action.Outputs)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), nil
}

func operationRows(t catalog.ElementType) (rows columnar.Rows[catalogRow]) {
	for _, o := range t.Operations {
		row := catalogRow{
			ID: o.ID, Stage: o.Kind, Arguments: parameterList(o.Arguments), Gives: cmp.Or(o.Returns, parameterList(o.Outputs)),
			Evidence: o.Evidence, RanNatively: o.RanNatively,
		}
		if o.ArgumentsUnknown {
			row.Arguments = "unknown"
		}
		rows = append(rows, row)
	}
	return rows
}

// parameterList writes "Name, Other:number", leaving out the type text.
func parameterList(parameters []catalog.Parameter) string {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = strings.TrimSuffix(p.Name+":"+p.Type, ":text")
	}
	return strings.Join(list, ", ")
}
