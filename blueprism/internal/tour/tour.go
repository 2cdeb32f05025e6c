// Package tour takes the examples from a scan to a verified run, through the
// server's own tools. Against the simulator it is the demo, and against a real
// installation its qualification.
package tour

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/examples"
	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/shared/tool"
)

// Step is one thing that was tried.
type Step struct {
	Scenario string `json:"scenario"`
	Name     string `json:"step"`
	Passed   bool   `json:"passed"`
	// Detail is what was seen, or what went wrong.
	Detail  string  `json:"detail"`
	Seconds float64 `json:"seconds"`
	// Reply is that of the step's last tool call.
	Reply string `json:"reply,omitempty"`
}

// Tour holds what the scenarios share. Each scenario stops at its first failed step.
type Tour struct {
	Client *tool.Client
	Site   *demosite.Site
	// Prefix starts every name, in place of the examples' "BPDEV ".
	Prefix string
	// Rehearse adds a rehearsal before the form's deployment.
	Rehearse bool
	// CountQueue and Reconcile are no tools, because they are an operator's.
	CountQueue func(ctx context.Context, name string) (runner.QueueCounts, error)
	Reconcile  func(ctx context.Context, runID, evidence string) error
	// Deployed, if set, is called between each deployment and its start. Its error ends the scenario.
	Deployed func(ctx context.Context, process string) error
	// Report gets each step as it ends.
	Report func(Step)
}

// scenario is a series of steps that does nothing more after a failure.
type scenario struct {
	*Tour
	ctx   context.Context
	title string
	// prefix starts its names, and process is the one that it prepared last.
	prefix, process string
	reply           string
	err             error
}

func (t *Tour) begin(ctx context.Context, title string) *scenario {
	return &scenario{Tour: t, ctx: ctx, title: title, prefix: t.Prefix}
}

func (s *scenario) step(name string, try func() (detail string, err error)) {
	if s.err != nil {
		return
	}
	began := time.Now()
	s.reply = ""
	detail, err := try()
	if err != nil {
		detail, s.err = err.Error(), fmt.Errorf("%s: %s failed", s.title, name)
	}
	s.Report(Step{s.title, name, err == nil, detail, time.Since(began).Round(100 * time.Millisecond).Seconds(), s.reply})
}

// arguments has every argument that a tour passes.
type arguments struct {
	ArtifactID string `json:"artifactId,omitempty"`
	RequestKey string `json:"requestKey,omitempty"`
	RunID      string `json:"runId,omitempty"`
	Wait       int    `json:"wait_seconds,omitempty"`
	Name       string `json:"name,omitempty"`
	URL        string `json:"url,omitempty"`
}

// result has every field of a reply that a tour reads.
type result struct {
	Verdict, State, Summary, Reason, Process string
	ArtifactID, RunID                        string
	Files                                    []string
}

func (s *scenario) call(name string, in, out any) error {
	reply, err := s.Client.Call(s.ctx, name, in)
	if err != nil {
		return err
	}
	if s.reply = reply.Text(); reply.IsError {
		return errors.New(s.reply)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal([]byte(s.reply), out)
}

// plan is an example with this tour's site and names. Each edit is an old text and a new one.
func (s *scenario) plan(file string, edits ...string) (json.RawMessage, error) {
	content, err := examples.FS.ReadFile(file)
	edits = append(edits, "http://"+demosite.DefaultAddress, s.Site.URL, "BPDEV ", s.prefix)
	return json.RawMessage(strings.NewReplacer(edits...).Replace(string(content))), err
}

func (s *scenario) prepare(toolName, file string, edits ...string) (artifactID string) {
	return s.prepareChanged(toolName, file, nil, edits...)
}

// change replaces top-level keys of an example.
type change map[string]any

func (c change) apply(plan json.RawMessage) (change, error) {
	var changed change
	if err := json.Unmarshal(plan, &changed); err != nil {
		return nil, err
	}
	maps.Copy(changed, c)
	return changed, nil
}

func (s *scenario) prepareChanged(toolName, file string, keys change, edits ...string) (artifactID string) {
	var prepared result
	s.step(toolName, func() (string, error) {
		plan, err := s.plan(file, edits...)
		if err != nil {
			return "", err
		}
		changed, err := keys.apply(plan)
		if err != nil {
			return "", err
		}
		err = s.call(toolName, changed, &prepared)
		s.process = prepared.Process
		return fmt.Sprintf("%q, in %d files", prepared.Process, len(prepared.Files)), err
	})
	s.step("bp_validate", func() (string, error) {
		var checked struct{ Errors, Warnings int }
		err := s.call("bp_validate", arguments{ArtifactID: prepared.ArtifactID}, &checked)
		if err == nil && checked.Errors > 0 {
			err = errors.New(s.reply)
		}
		return fmt.Sprintf("%d errors, %d warnings", checked.Errors, checked.Warnings), err
	})
	return prepared.ArtifactID
}

func (s *scenario) rehearse(artifactID string) {
	if !s.Rehearse {
		return
	}
	s.step("bp_rehearse", func() (string, error) {
		var rehearsed result
		err := s.call("bp_rehearse", arguments{ArtifactID: artifactID}, &rehearsed)
		return rehearsed.judge("passed", err)
	})
}

func (r result) judge(want string, err error) (string, error) {
	detail := r.Verdict + ": " + r.Summary
	if err == nil && r.Verdict != want {
		err = errors.New(detail)
	}
	return detail, err
}

// run deploys an artifact, starts it twice with one key, and waits for a verdict.
func (s *scenario) run(artifactID string, want runner.Verdict) (seen result) {
	s.step("bp_deploy", func() (string, error) {
		return "imported and published", s.call("bp_deploy", arguments{ArtifactID: artifactID}, nil)
	})
	if s.Deployed != nil {
		s.step("a look in Studio", func() (string, error) { return "the operator went on", s.Deployed(s.ctx, s.process) })
	}
	var first, second result
	start := arguments{ArtifactID: artifactID, RequestKey: "tour-" + artifactID}
	s.step("bp_start", func() (string, error) {
		err := s.call("bp_start", start, &first)
		if err == nil && first.State != string(runner.Running) {
			err = fmt.Errorf("%s is %s: %s", first.RunID, first.State, first.Reason)
		}
		return first.RunID + " is running", err
	})
	s.step("bp_start again", func() (string, error) {
		err := s.call("bp_start", start, &second)
		if err == nil && second.RunID != first.RunID {
			err = fmt.Errorf("the same key gave another run, %s", second.RunID)
		}
		return "the same key gives the same run, and launches nothing", err
	})
	s.step("bp_inspect", func() (string, error) {
		// A new robot profile first fetches the extension, which can take minutes.
		const waits = 5
		seen.State = string(runner.Running)
		var err error
		for i := 0; i < waits && err == nil && seen.State == string(runner.Running); i++ {
			err = s.call("bp_inspect", arguments{RunID: first.RunID, Wait: 120}, &seen)
		}
		return seen.judge(string(want), err)
	})
	return seen
}

func (s *scenario) unpublish(artifactID string) {
	s.step("bp_unpublish", func() (string, error) {
		return "its licence slot is free again", s.call("bp_unpublish", arguments{ArtifactID: artifactID}, nil)
	})
}
