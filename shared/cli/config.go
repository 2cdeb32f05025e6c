package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/setting"
)

// npmScope stands in until the packages have a public home.
const npmScope = "@rpa-mcp/"

// entry is what starts a server.
type entry struct {
	name    string
	command []string
	env     map[string]string
	// secrets and examples name the variables that the user has yet to supply.
	secrets, examples []string
	// inherited names the variables of the system that the server reads.
	inherited []string
}

// printConfig prints the entry alone on stdout, so that it can be redirected,
// and the advice on stderr.
func (in *invocation[C]) printConfig(_ context.Context, env Env[C], args []string) error {
	if len(args) == 0 {
		return unknownClient()
	}
	if args[0] == "mcpb" {
		return in.printBundleManifest(env.Stdout, args[1:])
	}
	c, ok := findClient(args[0])
	if !ok || len(args) > 1 {
		return unknownClient()
	}
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return fmt.Errorf("find this program's path: %w", err)
	}
	e := c.entry(in.Name, launchCommand(in.Name, binary, runtime.GOOS), in.settingsForEntry())
	e.inherited = slices.Concat(systemVariables(), in.Inherits)
	if err := c.write(env.Stdout, e); err != nil {
		return err
	}
	c.advise(env.Stderr, e)
	if strings.Contains(binary, "go-build") {
		fmt.Fprintln(env.Stderr, "This path is a temporary one from go run: go install the server, then run config again.")
	}
	return nil
}

func unknownClient() error {
	return fmt.Errorf("CLIENT is one of %s\n%w", strings.Join(clientNames(), ", "), ErrUsage)
}

// systemVariables are those that the proxy, a visible browser and the state folder depend on.
func systemVariables() []string {
	return []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_DATA_HOME",
	}
}

// launchCommand avoids the path of a binary in npx's cache, which does not last.
func launchCommand(server, binary, system string) []string {
	if !strings.Contains(strings.ReplaceAll(binary, `\`, "/"), "/_npx/") {
		return []string{binary}
	}
	command := []string{"npx", "-y", npmScope + server}
	if system == "windows" {
		// npx is a batch file there, which some clients cannot start by themselves.
		return append([]string{"cmd", "/c"}, command...)
	}
	return command
}

// settingsForEntry leaves out what the user need not supply: the values that the
// app adds by itself, from a file, and with --demo every example.
func (in *invocation[C]) settingsForEntry() []*setting.Setting {
	isDemo := slices.ContainsFunc(in.own.All, func(s *setting.Setting) bool { return s.Flag == "demo" && !s.IsZero() })
	hasAddedSecret := slices.ContainsFunc(in.added, func(s *setting.Setting) bool { return s.Secret })
	var settings []*setting.Setting
	for _, s := range in.own.All {
		// The file's own name stays, or the client would not find it again.
		if slices.Contains(in.added, s) && s.Flag != "env-file" {
			continue
		}
		kept := *s
		if isDemo || s.Secret && hasAddedSecret {
			kept.Example = ""
		}
		settings = append(settings, &kept)
	}
	return settings
}

// entry holds the settings that the user has given, and an example for each
// usual one that they have not. A secret is only ever a reference.
func (c client) entry(name string, command []string, settings []*setting.Setting) entry {
	e := entry{name: name, command: command, env: map[string]string{}}
	// The user's secret may stand in for the usual one, as a password for a key.
	hasSecret := slices.ContainsFunc(settings, func(s *setting.Setting) bool { return s.Secret && !s.IsZero() })
	for _, s := range settings {
		switch {
		case s.Secret && (!s.IsZero() || s.Example != "" && !hasSecret):
			e.secrets = append(e.secrets, s.Name)
			e.env[s.Name] = strings.ReplaceAll(c.reference, "%s", s.Name)
		case s.Given != "":
			e.env[s.Name] = s.Portable()
		case s.Recommended != "":
			e.env[s.Name] = s.Recommended
		case s.Example != "" && !s.Secret:
			e.examples = append(e.examples, s.Name)
			e.env[s.Name] = s.Example
		}
	}
	return e
}

func (e entry) withoutSecrets() entry {
	e.env = maps.Clone(e.env)
	for _, name := range e.secrets {
		delete(e.env, name)
	}
	return e
}

func (c client) advise(w io.Writer, e entry) {
	fmt.Fprintf(w, "Merge this into %s.\n", c.where)
	if c.addCommand != nil {
		if line, ok := shellLine(c.addCommand(e), runtime.GOOS); ok {
			fmt.Fprintf(w, "Or run: %s\n", line)
		}
	}
	if c.name == "codex" {
		fmt.Fprintln(w, "That command cannot set env_vars or tool_timeout_sec: copy those two lines into the file afterwards.")
	}
	if e.examples != nil {
		fmt.Fprintf(w, "Check the example values of %s.\n", strings.Join(e.examples, ", "))
	}
	secrets := strings.Join(e.secrets, ", ")
	switch {
	case secrets == "":
	case c.reference == "":
		fmt.Fprintf(w, "Fill in %s there.\n", secrets)
	case c.reference == askedByClient:
		fmt.Fprintf(w, "The client asks for %s when it first starts the server.\n", secrets)
	default:
		fmt.Fprintf(w, "Set %s in the environment that starts the client.\n", secrets)
	}
	fmt.Fprintf(w, "Then %s-mcp doctor %s checks the entry.\n", e.name, c.name)
}

var plainWord = regexp.MustCompile(`^[\w/=:.-]+$`)

// shellLine quotes a command for PowerShell on Windows, and elsewhere for sh.
// Windows PowerShell cannot pass a word that holds a double quote.
func shellLine(words []string, system string) (line string, ok bool) {
	var quoted []string
	for _, word := range words {
		switch {
		case system == "windows" && strings.Contains(word, `"`):
			return "", false
		case system == "windows" && word == "--":
			word = "'--'" // a bare one never reaches a client that is a PowerShell script
		case plainWord.MatchString(word):
		case system == "windows":
			word = "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
		default:
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " "), true
}
