package cli

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// client is how one MCP client wants a server declared.
type client struct {
	name string
	// where tells a person which file takes the entry.
	where string
	// files are where doctor looks for the entry. ~ is the home folder, and
	// <config> the system's folder for applications' settings.
	files []string
	// reference is the format that makes the client supply a secret. Without one,
	// the user types secrets into the file.
	reference string
	write     func(w io.Writer, e entry) error
	// addCommand, if the client has one, is the command that adds the entry.
	addCommand func(e entry) []string
}

func clients() []client {
	return []client{
		{
			name: "claude-code", where: ".mcp.json in your project",
			files:     []string{".mcp.json", "~/.claude.json"},
			reference: "${%s}", write: writeServers, addCommand: addToClaude,
		},
		{
			name: "claude-desktop", where: "claude_desktop_config.json (Settings, Developer, Edit Config)",
			files: []string{"<config>/Claude/claude_desktop_config.json"},
			write: writeServers,
		},
		{
			name: "cursor", where: ".cursor/mcp.json in your project or home folder",
			files:     []string{".cursor/mcp.json", "~/.cursor/mcp.json"},
			reference: "${env:%s}", write: writeServers,
		},
		{
			name: "vscode", where: ".vscode/mcp.json in your project",
			files:     []string{".vscode/mcp.json", "<config>/Code/User/mcp.json"},
			reference: askedByClient, write: writeVSCode, addCommand: addToVSCode,
		},
		{
			name: "codex", where: ".codex/config.toml in your home folder (a project's own counts only once the project is trusted)",
			files:     []string{".codex/config.toml", "~/.codex/config.toml"},
			reference: "${%s}", write: writeCodex, addCommand: addToCodex,
		},
		{
			name: "opencode", where: "opencode.json in your project",
			files:     []string{"opencode.json", "opencode.jsonc", "~/.config/opencode/opencode.json"},
			reference: "{env:%s}", write: writeOpenCode,
		},
		{
			name: "antigravity", where: ".agents/mcp_config.json in your project",
			files:     []string{".agents/mcp_config.json"},
			reference: "${%s}", write: writeServers,
		},
		{
			name: "gemini", where: ".gemini/settings.json in your home folder or project",
			files:     []string{".gemini/settings.json", "~/.gemini/settings.json"},
			reference: "${%s}", write: writeServers, addCommand: addToGemini,
		},
		{
			name: "windsurf", where: ".codeium/windsurf/mcp_config.json in your home folder",
			files:     []string{"~/.codeium/windsurf/mcp_config.json"},
			reference: "${env:%s}", write: writeServers,
		},
	}
}

// askedByClient makes VS Code ask for a secret once, and keep it itself.
const askedByClient = "${input:%s}"

func clientNames() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}

func findClient(name string) (client, bool) {
	for _, c := range clients() {
		if strings.EqualFold(c.name, name) {
			return c, true
		}
	}
	return client{}, false
}

// stdioServer is the entry that most clients share.
type stdioServer struct {
	Name    string            `json:"name,omitempty"`
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

func (e entry) stdio() stdioServer {
	return stdioServer{Command: e.command[0], Args: e.command[1:], Env: e.env}
}

func writeServers(w io.Writer, e entry) error {
	return writeJSON(w, map[string]map[string]stdioServer{"mcpServers": {e.name: e.stdio()}})
}

type vsCodeInput struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password"`
}

func vsCodeInputs(e entry) []vsCodeInput {
	var inputs []vsCodeInput
	for _, name := range e.secrets {
		inputs = append(inputs, vsCodeInput{Type: "promptString", ID: name, Description: name + " for " + e.name, Password: true})
	}
	return inputs
}

func writeVSCode(w io.Writer, e entry) error {
	type file struct {
		Inputs  []vsCodeInput          `json:"inputs,omitempty"`
		Servers map[string]stdioServer `json:"servers"`
	}
	server := e.stdio()
	server.Type = "stdio"
	return writeJSON(w, file{Inputs: vsCodeInputs(e), Servers: map[string]stdioServer{e.name: server}})
}

func writeOpenCode(w io.Writer, e entry) error {
	type server struct {
		Type        string            `json:"type"`
		Command     []string          `json:"command"`
		Enabled     bool              `json:"enabled"`
		Environment map[string]string `json:"environment,omitempty"`
	}
	declared := server{Type: "local", Command: e.command, Enabled: true, Environment: e.env}
	return writeJSON(w, map[string]map[string]server{"mcp": {e.name: declared}})
}

// writeCodex lists in env_vars all that the server must inherit, since Codex
// expands no references and passes on almost nothing by itself.
func writeCodex(w io.Writer, e entry) error {
	// Codex gives a call one minute. Our longest, a triage or a playbook, stop by themselves before this.
	const toolTimeoutSeconds = 1200
	type server struct {
		Command     string            `toml:"command"`
		Args        []string          `toml:"args,omitempty"`
		ToolTimeout int               `toml:"tool_timeout_sec"`
		EnvVars     []string          `toml:"env_vars"`
		Env         map[string]string `toml:"env,omitempty"`
	}
	declared := server{
		Command:     e.command[0],
		Args:        e.command[1:],
		ToolTimeout: toolTimeoutSeconds,
		EnvVars:     slices.Concat(e.secrets, e.inherited),
		Env:         e.withoutSecrets().env,
	}
	var text strings.Builder
	enc := toml.NewEncoder(&text)
	enc.Indent = ""
	if err := enc.Encode(map[string]map[string]server{"mcp_servers": {e.name: declared}}); err != nil {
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

func addToClaude(e entry) []string {
	return slices.Concat([]string{"claude", "mcp", "add", e.name}, e.envFlags(), []string{"--"}, e.command)
}

func addToCodex(e entry) []string {
	return slices.Concat([]string{"codex", "mcp", "add", e.name}, e.withoutSecrets().envFlags(), []string{"--"}, e.command)
}

func addToGemini(e entry) []string {
	words := slices.Concat([]string{"gemini", "mcp", "add"}, e.envFlags(), []string{e.name, e.command[0]})
	if len(e.command) > 1 {
		words = slices.Concat(words, []string{"--"}, e.command[1:])
	}
	return words
}

func addToVSCode(e entry) []string {
	type definition struct {
		stdioServer
		Inputs []vsCodeInput `json:"inputs,omitempty"`
	}
	server := e.stdio()
	server.Name = e.name
	text, _ := json.Marshal(definition{stdioServer: server, Inputs: vsCodeInputs(e)}) // it holds only strings
	return []string{"code", "--add-mcp", string(text)}
}

func (e entry) envFlags() []string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(e.env)) {
		flags = append(flags, "--env", name+"="+e.env[name])
	}
	return flags
}
