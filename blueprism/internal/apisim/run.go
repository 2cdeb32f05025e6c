package apisim

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/generator"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/store"
)

// The sample estate's processes. All but ServiceDesk are one plan under four names.
const (
	Invoices    = "Invoice Posting"
	Payroll     = "Payroll Changes"
	Claims      = "Claims Intake"
	Suppliers   = "Supplier Onboarding"
	ServiceDesk = "Service Desk Requests"
)

var backOffice = []string{Invoices, Payroll, Claims, Suppliers}

//go:embed backoffice.json
var backOfficePlan string

func generate(plan string) (*artifact.Artifact, error) {
	return generator.Automation([]byte(plan), generator.Options{Catalog: catalog.Builtin()})
}

// serviceDeskPlan looks for a button that the site at address does not have.
func serviceDeskPlan(address string) (string, error) {
	plan, err := examples.FS.ReadFile("request.json")
	return strings.NewReplacer(
		"BPDEV Request - Harness", ServiceDesk, "BPDEV Request", "Service Desk",
		"'Submit'", "'Send'", `"timeout": 5`, `"timeout": 1`, "http://"+demosite.DefaultAddress, address,
	).Replace(string(plan)), err
}

// WriteExports saves the sample estate's processes in a folder, one release for each.
func WriteExports(dir string) error {
	plan, err := serviceDeskPlan("http://" + demosite.DefaultAddress)
	if err != nil {
		return err
	}
	plans := []string{plan}
	for _, name := range backOffice {
		plans = append(plans, strings.ReplaceAll(backOfficePlan, "PROCESS", name))
	}
	for _, plan := range plans {
		a, err := generate(plan)
		if err != nil {
			return err
		}
		if err := store.WriteFile(filepath.Join(dir, a.Release.Name), a.Release.Content); err != nil {
			return err
		}
	}
	return nil
}

// script returns a session of a plan's process, ready for the interpreter.
func script(plan string) (rehearsal.Session, error) {
	a, err := generate(plan)
	if err != nil {
		return rehearsal.Session{}, err
	}
	exports, err := a.Exports()
	if err != nil {
		return rehearsal.Session{}, err
	}
	return rehearsal.Session{Definitions: exports.Definitions, Process: a.Process.Name}, nil
}

// Run runs a process in our interpreter, and returns its ending and its log as the
// API gives them. The caller adds ids and times.
func Run(ctx context.Context, script rehearsal.Session) (Session, error) {
	stages := map[string]*model.Stage{}
	for _, definition := range script.Definitions {
		for _, stage := range definition.Stages {
			stages[stage.ID] = stage
		}
	}
	session := Session{ProcessName: script.Process, Status: "Completed", Parameters: map[string]Value{}}
	for name, value := range script.Inputs {
		session.Parameters[name] = Value{ValueType: "Text", Value: value.String()}
	}
	script.Log = func(row sessionlog.Row) {
		if stage := stages[row.StageID]; stage != nil {
			session.Log = append(session.Log, logRow(stage, row.Result))
			session.LatestStage = stage.Name
		}
	}
	result, err := rehearsal.Run(ctx, script)
	switch {
	case err != nil:
		return Session{}, err
	case result.Status == rehearsal.Failed:
		session.Status = "Terminated"
		session.TerminationReason = new("ProcessError")
		session.LatestStage = result.Failure.Stage.Name
		session.ExceptionType = &result.Failure.Type
		session.ExceptionMessage = &result.Failure.Detail
	case result.Status != rehearsal.Completed:
		return Session{}, fmt.Errorf("%s did not end: %w", script.Process, result.Failure)
	}
	return session, nil
}

func logRow(stage *model.Stage, result string) LogRow {
	row := LogRow{
		StageID: stage.ID, StageName: stage.Name, StageType: string(stage.Type), Result: result, ResultType: "Unknown",
		HasParameters: len(stage.Inputs) > 0,
	}
	if definition := stage.Page.Definition; definition.Object {
		row.ObjectName = definition.Name
		row.ActionName = stage.Page.Name
	} else {
		row.ProcessName = definition.Name
		row.PageName = stage.Page.Name
		// The API's description leaves this open, so the harder reading is served.
		row.ObjectName = stage.Object
		row.ActionName = stage.Action
	}
	return row
}
