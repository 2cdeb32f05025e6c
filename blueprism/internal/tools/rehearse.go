package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/expr"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/tool"
)

// rehearsalLimit is shorter than the deadline of the call, so that a rehearsal
// that is cut off can still be reported.
const rehearsalLimit = 15 * time.Minute

type rehearseArgs struct {
	ArtifactID  string          `json:"artifactId"`
	Inputs      json.RawMessage `json:"inputs,omitempty" type:"object"`
	SeedID      string          `json:"seedArtifactId,omitempty" jsonschema:"Fills a consumer's queue first"`
	Credentials json.RawMessage `json:"credentials,omitempty" type:"object" jsonschema:"Test accounts: {name:{username,password}}"`
}

func (s *Server) rehearseTools() []tool.Tool {
	return []tool.Tool{
		tool.Write("bp_rehearse",
			"Run an artifact's XML in a browser with an in-memory queue, before deploying; no native proof. It really clicks and submits: sites off loopback need BP_ALLOW_WRITES.",
			s.gateRehearsal, s.rehearse).WithTitle("Rehearse").WithTimeout(rehearsalLimit + time.Minute),
	}
}

// gateRehearsal refuses on the addresses that are known beforehand. The browser
// blocks those that only the run reveals.
func (s *Server) gateRehearsal(in rehearseArgs) error {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return err
	}
	address, remote := trial.RemoteAddress(a)
	if !remote {
		return nil
	}
	if err := s.checkWrites(); err != nil {
		return fmt.Errorf("a rehearsal really clicks and submits, and %s is not on loopback: %w", address, err)
	}
	return nil
}

func (s *Server) rehearse(ctx context.Context, in rehearseArgs) (tool.Reply, error) {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return tool.Reply{}, err
	}
	inputs, inputsErr := trial.Inputs(a, in.Inputs)
	credentials, credentialsErr := trial.Credentials(a, in.Credentials, s.RehearsalCredentials)
	seed, seedErr := s.seedFor(a, in.SeedID)
	if err := errors.Join(inputsErr, credentialsErr, seedErr); err != nil {
		return tool.Reply{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, rehearsalLimit, fmt.Errorf("a rehearsal may take %v", rehearsalLimit))
	defer cancel()
	run := rehearsalRun{artifact: a, secrets: secretsOf(inputs, credentials)}
	run.outcome, err = s.bench.Rehearse(ctx, trial.Rehearsal{
		Artifact:    a,
		Seed:        seed,
		Inputs:      inputs,
		Credentials: credentials,
		Browser:     browser.Options{Path: s.ChromePath, LoopbackOnly: !s.AllowWrites},
		Progress:    func(rows int, stage string) { tool.Progress(ctx, rows, 0, stage) },
	})
	if err != nil {
		return tool.Reply{}, err
	}
	return run.reply(s.StateDir)
}

func (s *Server) seedFor(consumer *artifact.Artifact, id string) (*artifact.Artifact, error) {
	if id == "" {
		return nil, nil
	}
	seed, err := s.Artifacts.Load(id)
	if err != nil {
		return nil, fmt.Errorf("seedArtifactId: %w", err)
	}
	return seed, trial.CheckSeed(consumer, seed)
}

// secretsOf returns what takes the run's passwords out of text that a page gave back.
func secretsOf(inputs rehearsal.Values, credentials rehearsal.Credentials) *mask.Masker {
	var secrets []string
	for _, credential := range credentials {
		secrets = append(secrets, credential.Password)
	}
	for _, value := range inputs {
		if value.Type() == expr.Password {
			secrets = append(secrets, value.Encode())
		}
	}
	return mask.New(expr.PasswordOf("").String(), secrets...)
}
