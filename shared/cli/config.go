package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"example.com/rpa-mcp.git/shared/setting"
)

// client is how one MCP client wants a server declared.
type client struct {
	name, file string
	// reference is the format that makes the client read a variable from its own
	// environment. Without one, the user types secrets into the file.
	reference string
	write     func(w io.Writer, e entry) error
}

// entry is what starts a server.
type entry struct {
	name, command string
	env           map[string]string
	// secrets and examples name the variables that the user has yet to supply.
	secrets, examples []string
}

func clients() []client {
	return []client{
		{"claude-code", ".mcp.json in your project", "${%s}", serversUnder("mcpServers", "")},
		{"claude-desktop", "claude_desktop_config.json (Settings, Developer, Edit Config)", "", serversUnder("mcpServers", "")},
		{"cursor", ".cursor/mcp.json in your project or home folder", "${env:%s}", serversUnder("mcpServers", "")},
		{"vscode", ".vscode/mcp.json in your project", "${env:%s}", serversUnder("servers", "stdio")},
		{"codex", ".codex/config.toml in your project or home folder", "${%s}", writeCodex},
		{"opencode", "opencode.json in your project", "{env:%s}", writeOpenCode},
		{"antigravity", ".agents/mcp_config.json in your project", "${%s}", serversUnder("mcpServers", "")},
	}
}

func clientNames() (names []string) {
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

// printConfig prints the entry alone on stdout, so that it can be redirected,
// and the advice on stderr.
func (in *invocation[C]) printConfig(_ context.Context, env Env[C], args []string) error {
	if len(args) == 1 && args[0] == "mcpb" {
		return writeJSON(env.Stdout, in.bundleManifest())
	}
	at := slices.IndexFunc(clients(), func(c client) bool { return len(args) == 1 && strings.EqualFold(c.name, args[0]) })
	if at < 0 {
		return fmt.Errorf("CLIENT is one of %s\n%w", strings.Join(clientNames(), ", "), ErrUsage)
	}
	c := clients()[at]
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return fmt.Errorf("find this program's path: %w", err)
	}
	e := c.entry(in.Name, binary, in.own.All)
	if err := c.write(env.Stdout, e); err != nil {
		return err
	}
	fmt.Fprintf(env.Stderr, "Merge this into %s.\n", c.file)
	if e.examples != nil {
		fmt.Fprintf(env.Stderr, "Check the example values of %s.\n", strings.Join(e.examples, ", "))
	}
	if secrets := strings.Join(e.secrets, ", "); secrets != "" && c.reference == "" {
		fmt.Fprintf(env.Stderr, "Fill in %s there.\n", secrets)
	} else if secrets != "" {
		fmt.Fprintf(env.Stderr, "Set %s in the environment that starts the client.\n", secrets)
	}
	if strings.Contains(binary, "go-build") {
		fmt.Fprintln(env.Stderr, "This path is a temporary one from go run: go install the server, then run config again.")
	}
	return nil
}

// entry holds the settings that the user has given, and an example for each
// usual one that they have not. A secret is only ever a reference.
func (c client) entry(name, binary string, settings []*setting.Setting) entry {
	e := entry{name: name, command: binary, env: map[string]string{}}
	// The user's secret may stand in for the usual one, as a password for a key.
	hasSecret := slices.ContainsFunc(settings, func(s *setting.Setting) bool { return s.Secret && !s.IsZero() })
	for _, s := range settings {
		switch {
		case s.Secret && (!s.IsZero() || s.Example != "" && !hasSecret):
			e.secrets = append(e.secrets, s.Name)
			e.env[s.Name] = strings.ReplaceAll(c.reference, "%s", s.Name)
		case s.Given != "":
			e.env[s.Name] = s.Given
		case s.Example != "" && !s.Secret:
			e.examples = append(e.examples, s.Name)
			e.env[s.Name] = s.Example
		}
	}
	return e
}

func serversUnder(key, transport string) func(io.Writer, entry) error {
	type server struct {
		Type    string            `json:"type,omitempty"`
		Command string            `json:"command"`
		Args    []string          `json:"args"`
		Env     map[string]string `json:"env,omitempty"`
	}
	return func(w io.Writer, e entry) error {
		return writeJSON(w, map[string]map[string]server{key: {e.name: {transport, e.command, []string{}, e.env}}})
	}
}

func writeOpenCode(w io.Writer, e entry) error {
	type server struct {
		Type        string            `json:"type"`
		Command     []string          `json:"command"`
		Enabled     bool              `json:"enabled"`
		Environment map[string]string `json:"environment,omitempty"`
	}
	return writeJSON(w, map[string]map[string]server{"mcp": {e.name: {"local", []string{e.command}, true, e.env}}})
}

// writeCodex names secrets in env_vars, since Codex expands no references.
func writeCodex(w io.Writer, e entry) error {
	type server struct {
		Command string            `toml:"command"`
		EnvVars []string          `toml:"env_vars,omitempty"`
		Env     map[string]string `toml:"env,omitempty"`
	}
	for _, name := range e.secrets {
		delete(e.env, name)
	}
	var text strings.Builder
	enc := toml.NewEncoder(&text)
	enc.Indent = ""
	if err := enc.Encode(map[string]map[string]server{"mcp_servers": {e.name: {e.command, e.secrets, e.env}}}); err != nil {
		return err
	}
	// TOML allows a table's header once, and the user may paste several servers.
	_, err := io.WriteString(w, strings.TrimPrefix(text.String(), "[mcp_servers]\n"))
	return err
}

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
