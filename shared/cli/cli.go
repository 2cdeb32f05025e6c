// Package cli is the command line that every server has: serving, demo, call,
// doctor, config, --version and --help.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"example.com/rpa-mcp.git/shared/setting"
	"example.com/rpa-mcp.git/shared/tool"
	"example.com/rpa-mcp.git/shared/userpath"
)

// App describes a server whose settings are the struct C; see package setting.
type App[C any] struct {
	// Name is the server's, such as "a360". Its command is Name-mcp.
	Name string
	// Summary is one sentence for a person; Instructions are for the model.
	Summary, Instructions string
	// Prefix starts the server's variables, such as "A360_".
	Prefix string
	// Environment, if set, adds to the environment that settings are read from.
	Environment func(getenv func(string) string) (func(string) string, error)
	// Inherits names other programs' variables that a client must pass on.
	Inherits []string

	// Open wires the tools. It does no network, browser or database work, and
	// succeeds with settings missing.
	Open func(context.Context, Env[C]) (Service, error)
	Demo func(context.Context, Env[C]) error
	// Doctor checks the set-up and changes nothing.
	Doctor   func(context.Context, Env[C]) []Check
	Commands []Command[C]
	Prompts  []tool.Prompt
}

// Env is the loaded settings and the process around a command.
type Env[C any] struct {
	Config C
	Process
	// Log writes to Stderr.
	Log *slog.Logger
}

// Process is what a program gets from its operating system.
type Process struct {
	Getenv         func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Service is an opened server. Only Tools is required.
type Service struct {
	Tools []tool.Tool
	// Mask rewrites all text on its way to the client.
	Mask func(string) string
	// Log replaces [Env.Log] for the adapter's own messages.
	Log *slog.Logger
	// Close runs once the last call has ended. Clients kill a server about two
	// seconds after closing its input.
	Close func() error
}

// Command is a subcommand. Its flags and the settings' may stand anywhere
// among its arguments.
type Command[C any] struct {
	// Args shows the arguments in the help. If it is "FILE..." or "PATH...",
	// wildcards are expanded.
	Name, Args, Summary string
	// Flags, if set, defines the command's own flags.
	Flags func(*flag.FlagSet)
	Run   func(ctx context.Context, env Env[C], args []string) error
	// Hidden keeps a command that only the server itself runs out of the help.
	Hidden bool
}

var (
	// ErrFailed exits with status 1 and no message, from a command that has
	// already said what failed.
	ErrFailed = errors.New("failed")
	// ErrUsage, wrapped or bare, exits with status 2 and the command's usage.
	ErrUsage = errors.New("usage")
)

// Main runs the app as this process, until it ends or is signalled, and returns
// the exit status.
func (a App[C]) Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends a clean-up that is stuck.
	context.AfterFunc(ctx, stop)
	followLauncher(stop)
	// A client that vanished must fail our write, not kill us before clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return a.Run(ctx, os.Args[1:], Process{Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
}

// Run runs one command line. The status is 0, 1 for a failure, or 2 for a wrong
// command line or setting.
func (a App[C]) Run(ctx context.Context, args []string, p Process) int {
	in := a.invoke()
	if !slices.Contains(args, "call") {
		args = userpath.RepairCommandLine(args)
	}
	command, args, err := in.parse(args)
	in.showHelp = errors.Is(err, flag.ErrHelp)
	// A tool's help needs the settings, which decide what tools there are.
	isToolHelp := command.Name == "call" && len(args) > 0
	if in.showHelp && !isToolHelp {
		in.printHelp(p.Stdout, command)
		return 0
	}
	if err != nil && !in.showHelp {
		fmt.Fprintf(p.Stderr, "%s: %v; see %[1]s --help\n", a.program(), err)
		return 2
	}
	if in.showVersion {
		fmt.Fprintln(p.Stdout, a.program(), Version())
		return 0
	}
	args = command.asPaths(args)
	if command.Name == "doctor" && len(args) == 1 {
		p.Getenv, err = in.adoptEntry(args[0], p.Getenv)
	}
	if err == nil || in.showHelp {
		p.Getenv, err = in.load(p.Getenv)
	}
	if err != nil {
		fmt.Fprintf(p.Stderr, "%s: %v\n", a.program(), err)
		if command.Name == "doctor" {
			return 1
		}
		return 2
	}
	env := Env[C]{Config: in.config, Process: p, Log: slog.New(slog.NewTextHandler(p.Stderr, nil))}
	if command.Name != "doctor" {
		for _, warning := range in.settingWarnings() {
			env.Log.Warn(warning.Err.Error(), "setting", warning.Name)
		}
	}
	return a.exitStatus(command, command.Run(ctx, env, args), p.Stderr)
}

func (a App[C]) exitStatus(command Command[C], err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrUsage):
		fmt.Fprintf(stderr, "%v: %s\n", err, a.usage(command))
		return 2
	case !errors.Is(err, ErrFailed):
		fmt.Fprintf(stderr, "%s: %v\n", a.program(), err)
	}
	return 1
}

// asPaths does for a command's arguments what Windows shells leave undone.
func (c Command[C]) asPaths(args []string) []string {
	if c.Name == "call" {
		return args
	}
	for i, arg := range args {
		args[i] = userpath.Unquote(arg)
	}
	if c.Args == "FILE..." || c.Args == "PATH..." {
		return userpath.Expand(args)
	}
	return args
}

func (a App[C]) program() string { return a.Name + "-mcp" }

// invocation is the state of one command line.
type invocation[C any] struct {
	App[C]
	config                C
	http                  httpConfig
	own, common           *setting.Set
	showVersion, showHelp bool
	// added holds the settings that only [App.Environment] supplied.
	added []*setting.Setting
	// entryChecks is what doctor found in a client's file.
	entryChecks []Check
}

func (a App[C]) invoke() *invocation[C] {
	in := &invocation[C]{App: a}
	in.own = setting.Bind(&in.config, a.Prefix)
	in.common = setting.Bind(&in.http, "")
	for _, s := range in.common.All {
		s.Name = a.Prefix + s.Name
	}
	return in
}

func (in *invocation[C]) settings() []*setting.Setting {
	return slices.Concat(in.own.All, in.common.All)
}

func (in *invocation[C]) commands() []Command[C] {
	return append([]Command[C]{
		{Name: "demo", Summary: "Do the main job on sample data, with no account", Run: withoutArgs(in.Demo)},
		{Name: "call", Args: "[TOOL [NAME=VALUE|@FILE|JSON|-]...]", Summary: "Call one tool. Alone, it lists them; TOOL --help shows the arguments", Run: in.call},
		{Name: "doctor", Args: "[CLIENT|FILE]", Summary: "Check the set-up, or a client's entry, read-only, and say what to fix", Run: in.doctor},
		{Name: "config", Args: "CLIENT", Summary: "Print the entry for " + strings.Join(clientNames(), ", "), Run: in.printConfig},
	}, in.Commands...)
}

func withoutArgs[C any](run func(context.Context, Env[C]) error) func(context.Context, Env[C], []string) error {
	return func(ctx context.Context, env Env[C], args []string) error {
		if len(args) > 0 {
			return ErrUsage
		}
		return run(ctx, env)
	}
}

// parse finds the command and its arguments. With no name, the command serves.
func (in *invocation[C]) parse(args []string) (Command[C], []string, error) {
	command := Command[C]{Run: withoutArgs(in.serve)}
	fs := flag.NewFlagSet(in.program(), flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.BoolVar(&in.showVersion, "version", false, "")
	in.own.AddFlags(fs)
	in.common.AddFlags(fs)
	if err := fs.Parse(args); err != nil || fs.NArg() == 0 {
		return command, nil, err
	}
	if fs.Arg(0) == "help" {
		if fs.NArg() == 1 {
			return command, nil, flag.ErrHelp
		}
		flags := args[:len(args)-fs.NArg()]
		return in.parse(slices.Concat(flags, []string{fs.Arg(1), "--help"}, fs.Args()[2:]))
	}
	commands := in.commands()
	at := slices.IndexFunc(commands, func(c Command[C]) bool { return c.Name == fs.Arg(0) })
	if at < 0 {
		return command, nil, fmt.Errorf("unknown command %q", fs.Arg(0))
	}
	if command = commands[at]; command.Flags != nil {
		command.Flags(fs)
	}
	args, err := parseInterleaved(fs, fs.Args()[1:])
	return command, args, err
}

// parseInterleaved lets flags follow arguments, which package flag does not.
// It reads on past --help, and then returns [flag.ErrHelp].
func parseInterleaved(fs *flag.FlagSet, args []string) ([]string, error) {
	var plain []string
	var help error
	for {
		err := fs.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			help, args = err, fs.Args()
			continue
		}
		if err != nil || fs.NArg() == 0 {
			return plain, cmp.Or(help, err)
		}
		if parsed := len(args) - fs.NArg(); parsed > 0 && args[parsed-1] == "--" {
			return append(plain, fs.Args()...), help
		}
		plain, args = append(plain, fs.Arg(0)), fs.Args()[1:]
	}
}

func (in *invocation[C]) load(getenv func(string) string) (_ func(string) string, err error) {
	given := in.own.WithFlags(getenv)
	if in.Environment != nil {
		if getenv, err = in.Environment(given); err != nil {
			return nil, err
		}
		for _, s := range in.own.All {
			if given(s.Name) == "" && getenv(s.Name) != "" {
				in.added = append(in.added, s)
			}
		}
	}
	return getenv, errors.Join(in.own.Load(getenv), in.common.Load(getenv))
}

// version is set by the linker for release archives, which Go cannot stamp
// itself because each module has its own tags.
var version string

// Version is the release that this binary was built from, or "(devel)".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
