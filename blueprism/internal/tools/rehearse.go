package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/tool"
)

// rehearsalLimit is shorter than the deadline of the call, so that a rehearsal
// that is cut off can still be reported.
const rehearsalLimit = 15 * time.Minute

type rehearseArgs struct {
	ArtifactID string `json:"artifactId,omitempty"`
	SeedID     string `json:"seedArtifactId,omitempty" jsonschema:"Fills a consumer's queue first"`
	Path       string `json:"path,omitempty" path:"true" jsonschema:"Exports, in place of artifactId"`
	trial.Case
}

func (s *Server) rehearseTools() []tool.Tool {
	return []tool.Tool{
		tool.Write("bp_rehearse",
			"Run an artifact, or any export's process, action or page, with built-in standard objects, in-memory queues and a browser; no native proof. It really clicks and submits: sites off loopback need BP_ALLOW_WRITES.",
			s.gateRehearsal, s.rehearse).WithTitle("Rehearse").WithTimeout(rehearsalLimit + time.Minute),
	}
}

func (in rehearseArgs) check() error {
	switch {
	case (in.ArtifactID == "") == (in.Path == ""):
		return errors.New("give either artifactId, from bp_prepare, or the path of exports")
	case in.Path != "" && in.SeedID != "":
		return errors.New("seedArtifactId goes with artifactId; with path, give the items in queues")
	case in.Path == "" && (in.Definition != "" || in.Page != ""):
		return errors.New("definition and page go with path; to run one page of an artifact, give the path of its release")
	}
	return nil
}

// gateRehearsal refuses on the addresses that are known beforehand. The browser
// blocks those that only the run reveals.
func (s *Server) gateRehearsal(in rehearseArgs) error {
	if err := in.check(); err != nil || in.Path != "" || in.AutoStub {
		return err
	}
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
	ctx, cancel := context.WithTimeoutCause(ctx, rehearsalLimit, fmt.Errorf("a rehearsal may take %v", rehearsalLimit))
	defer cancel()
	setting := s.rehearsalSetting(ctx)
	run := rehearsalRun{dir: setting.Dir}
	var err error
	if in.Path != "" {
		run.outcome, err = s.rehearseExports(ctx, in, setting)
	} else {
		run.artifact, run.outcome, err = s.rehearseArtifact(ctx, in, setting)
	}
	if err != nil {
		return tool.Reply{}, err
	}
	return run.reply()
}

func (s *Server) rehearsalSetting(ctx context.Context) trial.Setting {
	return trial.Setting{
		Dir:         trial.NewFolder(filepath.Join(s.StateDir, "rehearsals")),
		Credentials: s.RehearsalCredentials,
		Browser:     browser.Options{Path: s.ChromePath, LoopbackOnly: !s.AllowWrites},
		Progress:    func(rows int, stage string) { tool.Progress(ctx, rows, 0, stage) },
	}
}

func (s *Server) rehearseExports(ctx context.Context, in rehearseArgs, setting trial.Setting) (*trial.Outcome, error) {
	set, err := s.readExports(ctx, "path", in.Path)
	if err != nil {
		return nil, err
	}
	return trial.Run(ctx, set.Exports, in.Case, setting)
}

func (s *Server) rehearseArtifact(ctx context.Context, in rehearseArgs, setting trial.Setting) (*artifact.Artifact, *trial.Outcome, error) {
	a, err := s.Artifacts.Load(in.ArtifactID)
	if err != nil {
		return nil, nil, err
	}
	seed, err := s.seedFor(a, in.SeedID)
	if err != nil {
		return nil, nil, err
	}
	outcome, err := s.bench.Rehearse(ctx, a, seed, in.Case, setting)
	return a, outcome, err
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
