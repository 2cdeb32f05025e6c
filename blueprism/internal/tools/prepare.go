package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/generator"
	"example.com/rpa-mcp.git/blueprism/internal/plan"
	"example.com/rpa-mcp.git/blueprism/internal/review"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
	"example.com/rpa-mcp.git/shared/userpath"
)

// The arguments stay raw, so that the plan's own reader can report all faults together.
type (
	prepareArgs struct {
		Objects json.RawMessage `json:"objects,omitempty" type:"array"`
		Harness json.RawMessage `json:"harness" type:"object"`
		commonPlanArgs
	}
	prepareSeedArgs struct {
		Name        json.RawMessage `json:"name" type:"string" jsonschema:"Of the process"`
		QueueName   json.RawMessage `json:"queueName" type:"string"`
		Items       json.RawMessage `json:"items,omitempty" type:"array" jsonschema:"Objects with a unique key and any other fields"`
		Load        json.RawMessage `json:"load,omitempty" type:"object" jsonschema:"In place of items"`
		KeyField    json.RawMessage `json:"keyField,omitempty" type:"string" jsonschema:"Default CaseKey"`
		MaxAttempts json.RawMessage `json:"maxAttempts,omitempty" type:"integer"`
		Fields      json.RawMessage `json:"fields,omitempty" type:"array" jsonschema:"{name,type}, for dates and times"`
		commonPlanArgs
	}
	prepareConsumerArgs struct {
		Objects         json.RawMessage `json:"objects,omitempty" type:"array"`
		Consumer        json.RawMessage `json:"consumer" type:"object"`
		ExpectedOutcome json.RawMessage `json:"expectedOutcome,omitempty" type:"string" enum:"Completed,CompletedWithExceptions,NoAvailableItem,Stopped"`
		ExpectedCounts  json.RawMessage `json:"expectedCounts,omitempty" type:"object" jsonschema:"completed, businessExceptions, systemExceptions"`
		commonPlanArgs
	}
	commonPlanArgs struct {
		Exports     string          `json:"exports,omitempty"`
		Environment json.RawMessage `json:"environment,omitempty" type:"array"`
		Production  json.RawMessage `json:"production,omitempty" type:"boolean"`
	}
)

func (s *Server) generatorTools() []tool.Tool {
	return []tool.Tool{
		tool.Read("bp_capabilities", "Read before writing a plan: its steps, rules and limits. With topic, the full schema and an example.", s.capabilities).WithTitle("Plan schema").Offline(),
		tool.Read("bp_catalog", "Web element types, attributes and Work Queues actions, and how well each is known. With elementType, its operations.", s.describeCatalog).WithTitle("Element catalogue").Offline(),
		tool.Add("bp_prepare", "Generate objects and a harness process from a typed plan (bp_capabilities topic=plan). Gives artifactId and files, or every fault. Deploys nothing.", s.prepare).WithTitle("Prepare plan").Offline(),
		tool.Add("bp_prepare_queue_seed", "Generate a process that fills a work queue, from items or at run time (bp_capabilities topic=seed).", s.prepareSeed).WithTitle("Prepare queue seed").Offline(),
		tool.Add("bp_prepare_queue_consumer", "Generate objects and a process that works a queue (bp_capabilities topic=consumer).", s.prepareConsumer).WithTitle("Prepare queue consumer").Offline(),
		tool.Read("bp_validate", "Check that an artifact's files are unchanged, and review their XML offline.", s.validate).WithTitle("Validate").Offline(),
	}
}

type prepared struct {
	ArtifactID  string   `json:"artifactId"`
	Process     string   `json:"process"`
	Files       []string `json:"files"`
	Plan        string   `json:"plan"`
	Assertions  int      `json:"assertions"`
	Credentials []string `json:"credentials,omitempty"`
	// Variables and Callees must be in the installation before a run.
	Variables []string `json:"environmentVariables,omitempty"`
	Callees   []string `json:"needsObjects,omitempty"`
	Next      string   `json:"next"`
}

func (s *Server) prepare(ctx context.Context, in prepareArgs) (prepared, error) {
	return s.generate(ctx, in, in.Exports, "plan", generator.Automation)
}

func (s *Server) prepareSeed(ctx context.Context, in prepareSeedArgs) (prepared, error) {
	return s.generate(ctx, in, in.Exports, "seed", generator.Seed)
}

func (s *Server) prepareConsumer(ctx context.Context, in prepareConsumerArgs) (prepared, error) {
	return s.generate(ctx, in, in.Exports, "consumer", generator.QueueWork)
}

func (s *Server) generate(ctx context.Context, arguments any, exportsPath, topic string, generate generator.Func) (prepared, error) {
	source, err := json.Marshal(arguments)
	if err != nil {
		return prepared{}, fmt.Errorf("read the plan: %w", err)
	}
	options, err := s.generatorOptions(ctx, exportsPath)
	if err != nil {
		return prepared{}, err
	}
	a, err := generate(source, options)
	if faults, ok := errors.AsType[plan.Faults](err); ok {
		return prepared{}, wrongPlan(faults, topic)
	}
	if err != nil {
		return prepared{}, err
	}
	a.Plan.Content = source
	if err := s.Artifacts.Save(a); err != nil {
		return prepared{}, err
	}
	result := prepared{
		ArtifactID: a.ID, Process: a.Process.Name, Plan: a.Plan.Path, Assertions: len(a.Assertions), Credentials: a.Credentials,
		Next:      "bp_validate and bp_rehearse, then bp_deploy or import the .bprelease by hand",
		Variables: a.Variables, Callees: a.Callees,
	}
	if len(a.Variables) > 0 {
		result.Next += ". bp_deploy creates no environment variable: add them in Blue Prism first. The .bprelease holds them"
	}
	if a.Queue != nil {
		if queue := a.Queue.Model(); queue.KeyField != artifact.KeyField || queue.MaxAttempts > 1 {
			result.Next += fmt.Sprintf(". Give bp_create_queue keyField %q and maxAttempts %d", queue.KeyField, queue.MaxAttempts)
		}
	}
	for _, file := range a.Files() {
		result.Files = append(result.Files, file.Path)
	}
	return result, nil
}

func (s *Server) generatorOptions(ctx context.Context, exportsPath string) (generator.Options, error) {
	options := generator.Options{Catalog: s.catalog(ctx), ProfileDir: s.RobotProfileDir, CodePage: s.BluePrism.Settings.OutputEncoding}
	if exportsPath == "" {
		return options, nil
	}
	set, err := s.readExports(ctx, "exports", exportsPath)
	if err != nil {
		return options, err
	}
	options.Exports = set.Exports
	options.ExportsPath, err = filepath.Abs(userpath.Unquote(exportsPath))
	return options, err
}

func wrongPlan(faults plan.Faults, topic string) error {
	return errors.New(tool.Fit(len(faults), tool.MaxText, func(shown int) string {
		text := fmt.Sprintf("the plan is wrong, and nothing was prepared. Faults: %d. Fix them and call again; bp_capabilities with topic=%s gives the schema.\n%v",
			len(faults), topic, faults[:shown])
		if more := len(faults) - shown; more > 0 {
			text += fmt.Sprintf("\nand %d more, which the next call shows once these are fixed", more)
		}
		return text
	}))
}

type validation struct {
	Verdict  string                        `json:"verdict"`
	Errors   int                           `json:"errors"`
	Warnings int                           `json:"warnings"`
	Findings columnar.Rows[review.Finding] `json:"findings,omitempty"`
	More     string                        `json:"more,omitempty"`
	Checked  string                        `json:"checked"`
	Native   string                        `json:"native,omitempty"`
}

func (s *Server) validate(ctx context.Context, in artifactArgs) (validation, error) {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return validation{}, err
	}
	report, native, err := s.check(ctx, a)
	if err != nil {
		return validation{}, err
	}
	return tool.Fit(len(report.Findings), tool.MaxText, func(shown int) validation {
		result := validation{
			Verdict: report.Verdict(), Errors: report.Errors, Warnings: report.Warnings, Findings: report.Findings[:shown], Native: native,
			Checked: "checksums, XML, links, expressions, calls, steps, recovery and practice, offline. Studio's validator and the selectors were not tried.",
		}
		if more := len(report.Findings) - shown; more > 0 {
			result.More = fmt.Sprintf("%d more; page through them with bp_review of %s", more, a.Release.Path)
		}
		return result
	}), nil
}
