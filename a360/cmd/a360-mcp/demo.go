package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"example.com/rpa-mcp.git/a360/internal/controlroom"
	"example.com/rpa-mcp.git/a360/internal/diagnose"
	"example.com/rpa-mcp.git/a360/internal/health"
	"example.com/rpa-mcp.git/a360/internal/simulator"
	"example.com/rpa-mcp.git/a360/internal/tools"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/columnar"
	"example.com/rpa-mcp.git/shared/tool"
)

// startDemo points the settings at a simulator and at a state folder that stop
// removes, so that sample data never mixes with an account's.
func startDemo(c *config) (stop func() error, err error) {
	dir, err := os.MkdirTemp("", "a360-demo-")
	if err != nil {
		return nil, err
	}
	room, err := simulator.Start()
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	room.AddSample(time.Now())
	c.StateDir = dir
	c.Room = controlroom.Config{URL: room.URL, Username: simulator.Username, APIKey: simulator.APIKey, Timeout: c.Room.Timeout}
	return func() error { return errors.Join(room.Close(), os.RemoveAll(dir)) }, nil
}

func demo(ctx context.Context, env cli.Env[config]) error {
	env.Config.Demo = true
	server, closeAll, err := newServer(env)
	if err != nil {
		return err
	}
	defer warnOnFailure(env, closeAll)
	client, err := (&tool.Server{Tools: server.Package("ops"), Log: env.Log}).Connect(ctx)
	if err != nil {
		return err
	}
	defer warnOnFailure(env, client.Close)

	t := tour{client, env.Stdout}
	fmt.Fprintln(t.out, "Sample data from a simulated Control Room. Each step is an MCP tool call.")
	if err := t.health(ctx); err != nil {
		return err
	}
	id, err := t.triage(ctx)
	if err == nil {
		err = t.diagnose(ctx, id)
	}
	if err == nil {
		err = t.correlate(ctx, id)
	}
	if err == nil {
		fmt.Fprintln(t.out, "\nTo ask your own assistant about these bots, give it this server with --demo.")
	}
	return err
}

// tour prints tool results for a person.
type tour struct {
	client *tool.Client
	out    io.Writer
}

func (t tour) call(ctx context.Context, question, name, argument, value string, result any) error {
	fmt.Fprintf(t.out, "\n%s\n> %s %s=%s\n\n", question, name, argument, value)
	return t.client.CallInto(ctx, name, map[string]string{argument: value}, result)
}

// field prints a label with its lines, unless there are none.
func (t tour) field(label string, lines ...string) {
	if text := strings.Join(lines, "\n"+strings.Repeat(" ", 14)); text != "" {
		fmt.Fprintf(t.out, "  %-12s%s\n", label, text)
	}
}

// health prints the trouble that no failed run shows.
func (t tour) health(ctx context.Context) error {
	var result tools.HealthReport
	if err := t.call(ctx, "What needs attention this morning?", "check_health", "since", "12h", &result); err != nil {
		return err
	}
	fmt.Fprintln(t.out, result.Verdict)
	for _, p := range result.Problems {
		if p.Kind != health.Failed {
			fmt.Fprintln(t.out, "  "+describeProblem(p))
		}
	}
	return nil
}

// triage returns a run of the largest group.
func (t tour) triage(ctx context.Context) (executionID string, err error) {
	var result struct {
		Verdict string
		Groups  columnar.Rows[struct {
			Bot         string `json:"bot"`
			Count       int    `json:"count"`
			Verdict     string `json:"verdict"`
			ExecutionID string `json:"execution_id"`
		}]
	}
	if err := t.call(ctx, "And what broke?", "triage_failures", "since", "12h", &result); err != nil {
		return "", err
	}
	if len(result.Groups) == 0 {
		return "", errors.New("the sample has no failures")
	}
	fmt.Fprintln(t.out, result.Verdict)
	for _, group := range result.Groups {
		fmt.Fprintf(t.out, "  %d x %s %s\n", group.Count, group.Bot, group.Verdict)
	}
	return result.Groups[0].ExecutionID, nil
}

func (t tour) diagnose(ctx context.Context, id string) error {
	var d diagnose.Diagnosis
	if err := t.call(ctx, "Why did the first of those fail?", "diagnose_execution", "execution_id", id, &d); err != nil {
		return err
	}
	var chain []string
	for _, step := range d.CallChain {
		chain = append(chain, fmt.Sprintf("%s line %d", step.Bot, step.Line))
	}
	fmt.Fprintln(t.out, d.Verdict)
	t.field("Confidence", d.Confidence)
	t.field("Call chain", strings.Join(chain, " > "))
	t.field("Lines", d.Context...)
	t.field("Missing", d.Missing...)
	t.field("Variables", d.Variables...)
	t.field("Fix", d.Fix)
	t.field("Also", d.Prescription)
	return nil
}

func (t tour) correlate(ctx context.Context, id string) error {
	var result struct {
		Verdict  string
		Suspects columnar.Rows[struct {
			Action string `json:"action"`
			Object string `json:"object"`
			Why    string `json:"why_suspect"`
		}]
	}
	if err := t.call(ctx, "What changed before it?", "correlate_failure", "execution_id", id, &result); err != nil {
		return err
	}
	fmt.Fprintln(t.out, result.Verdict)
	for _, s := range result.Suspects {
		fmt.Fprintf(t.out, "  %s %s: %s\n", s.Action, s.Object, s.Why)
	}
	return nil
}
