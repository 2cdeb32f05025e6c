package cli

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/setting"
	"example.com/rpa-mcp.git/shared/tool"
)

type testConfig struct {
	Greeting string `env:"X_GREETING" default:"hello" example:"hi" help:"What to say"`
	Key      string `env:"X_KEY" secret:"true" example:"key" title:"Key" help:"The key"`
	Port     int    `env:"X_PORT" help:"The port"`
	Loud     bool   `env:"X_LOUD" title:"Shout" help:"Whether to shout"`
	Book     string `env:"X_BOOK" path:"directory" title:"Guest book" help:"Where names go"`
}

func greeter(greeting string) []tool.Tool {
	type args struct {
		Name string `json:"name" jsonschema:"Who | what" max:"20"`
	}
	return []tool.Tool{tool.Read("greet", "Greets.", func(_ context.Context, in args) (string, error) { return greeting + " " + in.Name, nil })}
}

func testApp() App[testConfig] {
	var format string
	return App[testConfig]{
		Name: "x", Summary: "Greets.", Prefix: "X_",
		Open: func(_ context.Context, env Env[testConfig]) (Service, error) {
			return Service{Tools: greeter(env.Config.Greeting), Close: func() error { fmt.Fprint(env.Stderr, "closed"); return nil }}, nil
		},
		Doctor: func(_ context.Context, env Env[testConfig]) []Check {
			key := Check{Name: "key", Detail: "set", Fix: "set X_KEY"}
			if env.Config.Key == "" {
				key.Err = errors.New("missing")
			}
			return []Check{key, {Name: "browser", Err: errors.New("none"), Optional: true}}
		},
		Commands: []Command[testConfig]{{
			Name: "show", Args: "FILE...", Summary: "Show files",
			Flags: func(fs *flag.FlagSet) { fs.StringVar(&format, "format", "text", "How to print") },
			Run: func(_ context.Context, env Env[testConfig], args []string) error {
				fmt.Fprint(env.Stdout, format, args)
				return nil
			},
		}},
	}
}

func run(t *testing.T, key, stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errOut strings.Builder
	getenv := func(name string) string { return map[string]string{"X_KEY": key}[name] }
	status = testApp().Run(t.Context(), args, Process{getenv, strings.NewReader(stdin), &out, &errOut})
	return status, out.String(), errOut.String()
}

func TestCommandLine(t *testing.T) {
	for _, test := range []struct {
		args, key, stdin string
		status           int
		want             string
	}{
		{args: `call greet {"name":"a"}`, want: "hello a\nclosed"},
		{args: `--greeting yo call greet {"name":"a"}`, want: "yo a"},
		{args: `call greet - --greeting=yo`, stdin: "\ufeff{\r\n\"name\": \"b\"}\r\n", want: "yo b"},
		{args: `call greet`, status: 1, want: "argument name: missing"},
		{args: `call greet {name}`, status: 1, want: "not JSON"},
		{args: `call wave`, status: 1, want: "the tools are greet"},
		{args: `config cursor`, want: "example values of X_GREETING."},
		{args: `call`, want: "greet  Greets\n"},
		{args: `call greet --help`, want: "name  string, required  Who | what; at most 20 characters"},
		{args: `call --help greet`, want: "Usage: x-mcp call greet"},
		{args: `call greet --help --port many`, status: 2, want: "X_PORT"},
		{args: `help show`, want: "--format"},
		{args: `call --help`, want: "Usage: x-mcp call"},
		{args: `call greet name=C:\new\ü --greeting yo`, want: `yo C:\new\ü`},
		{args: `call greet '{name:a}'`, status: 1, want: "the shell took their quotes away; write name=value"},
		{args: `call greet {"name":"C:\new"}`, status: 1, want: `must be written \\`},
		{args: `show "a" C:\b"`, want: `text[a C:\b]`},
		{args: `show cli_t*.go`, want: "text[cli_test.go]"},
		{args: `--loud=treu call greet name=a`, want: `counts as false" setting=X_LOUD`},
		{args: `doctor --loud=treu`, key: "k", want: `warn  X_LOUD: "treu" is neither true nor false`},
		{args: `show a --format json b -- --c`, want: "json[a b --c]"},
		{args: `show --help`, want: "--format"},
		{args: `--help`, want: "X_HTTP_TOKEN\n"},
		{args: `--version`, want: "x-mcp "},
		{args: `dance`, status: 2, want: `unknown command "dance"`},
		{args: `--port many`, status: 2, want: "setting X_PORT"},
		{args: `--http 0`, status: 1, want: "X_HTTP_TOKEN"},
		{args: `doctor`, status: 1, want: "FAIL  key: missing\n      fix: set X_KEY"},
		{args: `doctor`, key: "k", want: "ok    key: set\nwarn  browser: none\nReady."},
		{args: `config emacs`, status: 2, want: "claude-code"},
	} {
		status, stdout, stderr := run(t, test.key, test.stdin, strings.Fields(test.args)...)
		if status != test.status || !strings.Contains(stdout+stderr, test.want) {
			t.Errorf("%s: status %d, want %d with %q:\n%s%s", test.args, status, test.status, test.want, stdout, stderr)
		}
	}
}

func TestConfigIsValidAndHoldsNoSecret(t *testing.T) {
	for _, name := range append(clientNames(), "mcpb") {
		status, stdout, stderr := run(t, "hunter2", "", "config", name)
		var parsed map[string]any
		err := json.Unmarshal([]byte(stdout), &parsed)
		if name == "codex" {
			err = toml.Unmarshal([]byte(stdout), &parsed)
		}
		if status != 0 || err != nil || strings.Contains(stdout+stderr, "hunter2") || !strings.Contains(stdout, "X_KEY") {
			t.Errorf("%s: status %d, %v:\n%s%s", name, status, err, stdout, stderr)
		}
	}
}

func TestConfigRefersToTheSecretsInUse(t *testing.T) {
	var config struct {
		Key      string `env:"X_KEY" secret:"true" example:"key"`
		Password string `env:"X_PASSWORD" secret:"true"`
	}
	for given, want := range map[string]string{"": "X_KEY", "X_KEY": "X_KEY", "X_PASSWORD": "X_PASSWORD"} {
		config.Key, config.Password = "", ""
		set := setting.Bind(&config, "X_")
		if err := set.Load(func(name string) string { return map[string]string{given: "hunter2"}[name] }); err != nil {
			t.Fatal(err)
		}
		if env := clients()[0].entry("x", []string{"x-mcp"}, set.All).env; len(env) != 1 || env[want] != "${"+want+"}" {
			t.Errorf("with %q set, the entry has %v", given, env)
		}
	}
}

func TestConfigWithWindowsPath(t *testing.T) {
	var out strings.Builder
	for _, c := range clients() {
		fmt.Fprintf(&out, "-- %s --\n", c.name)
		e := c.entry("x", []string{`C:\Users\née d'Arc\x-mcp.exe`}, setting.Bind(&testConfig{}, "X_").All)
		if err := c.write(&out, e); err != nil {
			t.Fatal(err)
		}
		for _, system := range []string{"windows", "linux"} {
			if c.addCommand != nil {
				line, _ := shellLine(c.addCommand(e), system)
				fmt.Fprintf(&out, "%s: %s\n", system, line)
			}
		}
	}
	mcptest.Golden(t, "testdata/config.golden", out.String())
}

func TestReference(t *testing.T) {
	mcptest.Golden(t, "testdata/reference.golden", testApp().Reference(greeter("")))
}
