package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"reflect"
	"strings"

	"example.com/rpa-mcp.git/autopilot/internal/batch"
	"example.com/rpa-mcp.git/autopilot/internal/ledger"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/tools"
	"example.com/rpa-mcp.git/shared/cli"
)

// openPlaybooks comes after the vault, whose logins a playbook fills.
func (s *service) openPlaybooks() {
	s.recorder = playbook.NewRecorder(s.secrets)
	s.player = &playbook.Player{
		Timeout: s.config.Playbooks.Timeout, Store: playbook.NewStore(s.dataDir),
		Ledger:   ledger.New(s.dataDir, s.config.Playbooks.KeepRuns, s.secrets.Mask),
		Profiles: s.profiles, Filler: s.filler, Files: s.policy, Secrets: s.secrets,
	}
	s.batches = &batch.Runner{
		Config: s.config.Batches, Player: s.player, MaxWorkers: s.config.Browser.MaxBrowsers,
		CallBudget: min(s.config.ToolTimeout*5/6, s.config.Playbooks.Timeout),
	}
	s.closers = append(s.closers, s.player.Ledger.Close)
}

// runFlags is the command line of run.
type runFlags struct {
	request playbook.Request
	rows    batch.Request
	// given and fromEnv hold NAME=VALUE and NAME=VARIABLE.
	given, fromEnv []string
}

func runCommand() cli.Command[config] {
	var flags runFlags
	return cli.Command[config]{
		Name: "run", Args: "NAME", Summary: "Replay a playbook with no model, once or for each row of a sheet; exit 1 if it fails or a row is not done",
		Flags: flags.define,
		Run: func(ctx context.Context, env env, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one playbook; %w", cli.ErrUsage)
			}
			vars, err := flags.vars(env.Getenv)
			if err != nil {
				return fmt.Errorf("%w; %w", err, cli.ErrUsage)
			}
			flags.request.Name, flags.request.Vars = args[0], vars
			if reflect.ValueOf(flags.rows).IsZero() {
				return runPlaybook(ctx, env, flags.request)
			}
			rows, err := flags.rowsRequest()
			if err != nil {
				return fmt.Errorf("%w; %w", err, cli.ErrUsage)
			}
			return runRows(ctx, env, rows)
		},
	}
}

func (f *runFlags) rowsRequest() (batch.Request, error) {
	rows := f.rows
	if rows.Rows == "" {
		return rows, errors.New("--key, --out, --sheet, --batch, --retry, --limit, --workers and --pause need --rows")
	}
	if f.request.From != nil || f.request.Resend {
		return rows, errors.New("--from-step and --resend are for a single run; with --rows, the same command continues")
	}
	rows.Batch.Playbook, rows.Vars, rows.Profile = f.request.Name, f.request.Vars, f.request.Profile
	return rows, nil
}

func (f *runFlags) define(fs *flag.FlagSet) {
	// The pairs are checked later, because the flag package would print a bad one.
	collect := func(pairs *[]string) func(string) error {
		return func(pair string) error {
			*pairs = append(*pairs, pair)
			return nil
		}
	}
	fs.Func("var", "A variable, as NAME=VALUE; may be repeated", collect(&f.given))
	fs.Func("var-env", "A variable read from the environment, as NAME=VARIABLE; may be repeated", collect(&f.fromEnv))
	fs.Func("from-step", "The step to start at", func(step string) error { return f.request.From.UnmarshalJSON([]byte(step)) })
	fs.BoolVar(&f.request.Resend, "resend", false, "Run even if an earlier run with these values may have sent its submit")
	fs.StringVar(&f.request.Profile, "profile", "", "The profile to use in place of the playbook's")
	defineRowFlags(fs, &f.rows)
}

// vars is nil if none was given, which leaves placeholders as text.
func (f *runFlags) vars(getenv func(string) string) (playbook.Vars, error) {
	if len(f.given)+len(f.fromEnv) == 0 {
		return nil, nil
	}
	vars := playbook.Vars{}
	for _, pair := range f.given {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, errors.New("write --var NAME=VALUE")
		}
		vars[name] = value
	}
	for _, pair := range f.fromEnv {
		name, variable, _ := strings.Cut(pair, "=")
		if vars[name] = getenv(variable); name == "" || vars[name] == "" {
			return nil, fmt.Errorf("--var-env %s: write NAME=VARIABLE, and set that variable in the environment", name)
		}
	}
	return vars, nil
}

// runPlaybook prints results whole, since no model is paying for them.
func runPlaybook(ctx context.Context, env env, request playbook.Request) (err error) {
	s, err := open(env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	report := s.player.Run(ctx, request)
	reply := tools.RunReply(report, math.MaxInt)
	if _, err := fmt.Fprintln(env.Stdout, s.secrets.Mask(reply.Text())); err != nil {
		return err
	}
	if reply.IsError {
		// Cron mails standard error even when the output goes to a file.
		return errors.New(report.Failure)
	}
	return nil
}
