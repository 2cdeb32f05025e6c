package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/gate"
	"example.com/rpa-mcp.git/shared/tool"
)

const (
	// nativeLimit covers a wait for another writer and several slow AutomateC commands.
	nativeLimit = 15 * time.Minute
	// maxInputBytes keeps the inputs, escaped, within a Windows command line.
	maxInputBytes = 16 << 10
)

type artifactArgs struct {
	ArtifactID string `json:"artifactId"`
}

type startArgs struct {
	ArtifactID string          `json:"artifactId"`
	RequestKey string          `json:"requestKey" min:"1" max:"200"`
	Inputs     json.RawMessage `json:"inputs,omitempty" type:"object"`
}

type stopArgs struct {
	RunID string `json:"runId"`
}

type listRunsArgs struct {
	RequestKey string `json:"requestKey,omitempty"`
	Cursor     int    `json:"cursor,omitempty" min:"0"`
	Limit      int    `json:"limit,omitempty" min:"0" max:"200"`
}

type createQueueArgs struct {
	Name        string `json:"name" min:"1" max:"255"`
	KeyField    string `json:"keyField,omitempty" jsonschema:"Default CaseKey"`
	MaxAttempts int    `json:"maxAttempts,omitempty" min:"1" max:"10" jsonschema:"Default 1"`
}

func (s *Server) runTools() []tool.Tool {
	tools := []tool.Tool{
		tool.Write("bp_deploy", "Validate, import and publish an artifact on an idle runtime. Never overwrites a name. A repeat retries only the publication.", writes[artifactArgs](s), s.deploy).WithTitle("Deploy"),
		tool.Write("bp_start", "Launch a deployed artifact at most once: the same requestKey always gives the same run. Never retry an unknown launch.", writes[startArgs](s), s.start).WithTitle("Start run"),
		tool.Read("bp_inspect", "A run's verdict, assertions, failure and log. Only verdict success is success.", s.inspect).WithTitle("Inspect run"),
		tool.Write("bp_request_stop", "Ask a run to stop. An acknowledgement is not a stop.", writes[stopArgs](s), s.requestStop).WithTitle("Request stop"),
		tool.Read("bp_list_runs", "Earlier runs, deployments and queues, and what blocks writes.", s.listRuns).WithTitle("List runs"),
		tool.Write("bp_create_queue", "Create a work queue, which takes one seed of fixed items.", writes[createQueueArgs](s), s.createQueue).WithTitle("Create queue"),
		tool.Write("bp_unpublish", "Free the licence slot that bp_deploy took.", writes[artifactArgs](s), s.unpublish).WithTitle("Unpublish"),
	}
	for i := range tools {
		tools[i] = tools[i].WithTimeout(nativeLimit)
	}
	return tools
}

// Runner returns the runner that the tools use.
func (s *Server) Runner() *runner.Runner {
	s.wireRunner.Do(func() {
		s.runner.Dir, s.runner.Bridge, s.runner.Artifacts, s.runner.Validate = s.StateDir, &s.BluePrism, s.Artifacts, s.checkDeployable
	})
	return &s.runner
}

func (s *Server) checkWrites() error {
	return gate.Writes{Allowed: s.AllowWrites, Setting: "BP_ALLOW_WRITES"}.Check()
}

// writes is the gate of a tool whose arguments need no confirmation.
func writes[In any](s *Server) func(In) error {
	return func(In) error { return s.checkWrites() }
}

type deployment struct {
	State       runner.DeploymentState       `json:"state"`
	ArtifactID  string                       `json:"artifactId"`
	Process     string                       `json:"process"`
	Imports     columnar.Rows[runner.Import] `json:"imports,omitempty"`
	Publication runner.Step                  `json:"publication,omitempty"`
	Reason      string                       `json:"reason,omitempty"`
	Next        string                       `json:"next,omitempty"`
}

func describeDeployment(d runner.Deployment) deployment {
	return deployment{d.State(), d.ArtifactID, d.Process, d.Imports, d.Publication, d.Reason, d.Next()}
}

func (s *Server) deploy(ctx context.Context, in artifactArgs) (tool.Reply, error) {
	d, err := s.Runner().Deploy(ctx, in.ArtifactID)
	if err != nil {
		return tool.Reply{}, err
	}
	reply, err := tool.Encode(describeDeployment(d))
	reply.IsError = d.State() != runner.Deployed
	return reply, err
}

func (s *Server) unpublish(ctx context.Context, in artifactArgs) (deployment, error) {
	d, err := s.Runner().Unpublish(ctx, in.ArtifactID)
	return deployment{State: d.State(), ArtifactID: d.ArtifactID, Process: d.Process, Next: d.Next()}, err
}

type launch struct {
	State runner.State `json:"state"`
	RunID string       `json:"runId"`
	// Launch is started, rejected or unknown, whatever became of the session since.
	Launch    string `json:"launch"`
	Repeated  bool   `json:"repeated,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Next      string `json:"next,omitempty"`
}

func (s *Server) start(ctx context.Context, in startArgs) (launch, error) {
	if err := s.BluePrism.Settings.Missing(); err != nil {
		return launch{}, err
	}
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return launch{}, err
	}
	inputs, err := startParameters(a, in.Inputs)
	if err != nil {
		return launch{}, err
	}
	run, repeated, err := s.Runner().Start(ctx, runner.Request{Artifact: a, Key: in.RequestKey, Inputs: inputs})
	result := launch{run.State, run.ID, "started", repeated, run.SessionID, run.Reason, run.Next()}
	if run.SessionID == "" {
		result.Launch = string(run.State)
	}
	return result, err
}

func startParameters(a *artifact.Artifact, raw json.RawMessage) ([]bridge.Parameter, error) {
	if len(raw) > maxInputBytes {
		return nil, fmt.Errorf("inputs has %d bytes, over the %d that a command line can carry; pass large data through a queue", len(raw), maxInputBytes)
	}
	values, err := trial.Inputs(a, raw)
	if err != nil {
		return nil, err
	}
	var parameters []bridge.Parameter
	for _, input := range a.Inputs {
		value, given := values[input.Name]
		if !given {
			continue
		}
		if strings.ContainsFunc(value.Encode(), isForbiddenInXML) {
			return nil, fmt.Errorf("inputs.%s holds a control character, which XML cannot carry; remove it", input.Name)
		}
		parameters = append(parameters, bridge.Parameter{Name: input.Name, Type: input.Type, Value: value.Encode()})
	}
	return parameters, nil
}

func isForbiddenInXML(r rune) bool {
	return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xFFFE || r == 0xFFFF
}

type stopRequest struct {
	Stop   runner.StopState `json:"stop"`
	RunID  string           `json:"runId"`
	Reason string           `json:"reason,omitempty"`
	Next   string           `json:"next"`
}

func (s *Server) requestStop(ctx context.Context, in stopArgs) (stopRequest, error) {
	run, err := s.Runner().RequestStop(ctx, in.RunID)
	return stopRequest{run.Stop, run.ID, run.Reason,
		"this is not a stop: the process goes on until it checks the request, which is not sent again; call bp_inspect with wait_seconds"}, err
}

func (s *Server) createQueue(ctx context.Context, in createQueueArgs) (runner.Queue, error) {
	return s.Runner().CreateQueue(ctx, in.Name, runner.QueueOptions{KeyField: in.KeyField, MaxAttempts: in.MaxAttempts})
}

type runList struct {
	Total       int                         `json:"total"`
	BlockedBy   []string                    `json:"writesBlockedBy,omitempty"`
	Runs        columnar.Rows[listedRun]    `json:"runs,omitempty"`
	Deployments columnar.Rows[deployment]   `json:"deployments,omitempty"`
	Queues      columnar.Rows[runner.Queue] `json:"queues,omitempty"`
	More        string                      `json:"more,omitempty"`
	Note        string                      `json:"note,omitempty"`
}

type listedRun struct {
	RunID      string         `json:"runId"`
	Verdict    runner.Verdict `json:"verdict"`
	State      runner.State   `json:"state"`
	RequestKey string         `json:"requestKey"`
	ArtifactID string         `json:"artifactId"`
	Process    string         `json:"process"`
	Created    string         `json:"created"`
	Reconciled string         `json:"reconciled,omitempty"`
}

// listRuns pages runs, deployments and queues by one cursor.
func (s *Server) listRuns(ctx context.Context, in listRunsArgs) (runList, error) {
	limit := cmp.Or(in.Limit, 20)
	history, err := s.Runner().History(ctx, in.RequestKey, in.Cursor, limit)
	if err != nil {
		return runList{}, err
	}
	if in.RequestKey != "" {
		history.Deployments, history.Queues = nil, nil
	}
	paging := tool.Paging{Offset: in.Cursor, Noun: "entries", More: "%d older: pass cursor %d"}
	total := max(history.Total, len(history.Deployments), len(history.Queues))
	return tool.Fit(limit, tool.MaxText, func(n int) runList {
		list := runList{Total: history.Total, Queues: tool.Window(history.Queues, in.Cursor, n)}
		for _, run := range history.Blockers {
			list.BlockedBy = append(list.BlockedBy, run.ID)
		}
		for _, r := range tool.Window(history.Runs, 0, n) {
			list.Runs = append(list.Runs, listedRun{r.ID, r.Verdict(), r.State, r.RequestKey, r.ArtifactID, r.Process, r.Created, r.Reconciled})
			list.Note = "verdicts are as last seen; bp_inspect asks Blue Prism"
		}
		for _, d := range tool.Window(history.Deployments, in.Cursor, n) {
			list.Deployments = append(list.Deployments, deployment{State: d.State(), ArtifactID: d.ArtifactID, Process: d.Process})
		}
		list.More = paging.Notice(n, total)
		return list
	}), nil
}
