package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
)

// clientFile has the members under which the clients keep their servers.
type clientFile struct {
	MCPServers map[string]savedEntry `json:"mcpServers"`
	Servers    map[string]savedEntry `json:"servers"`
	Codex      map[string]savedEntry `json:"-" toml:"mcp_servers"`
	// OpenCode has servers here, and Gemini other things.
	MCP map[string]json.RawMessage `json:"mcp" toml:"-"`
	// Projects is Claude Code's, by folder.
	Projects map[string]clientFile `json:"projects" toml:"-"`
}

// savedEntry is a server as a client's file holds it.
type savedEntry struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env" toml:"env"`
	EnvVars []string          `json:"-" toml:"env_vars"`

	file string
}

// findEntry returns the server's entry in a client's usual files, or in the file named.
func findEntry(clientOrFile, server string) (savedEntry, error) {
	paths := []string{clientOrFile}
	c, isClient := findClient(clientOrFile)
	if isClient {
		paths = c.paths()
	}
	for _, path := range paths {
		file, err := readClientFile(path)
		if isClient && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return savedEntry{}, fmt.Errorf("%w; name a client's file, or one of %s", err, strings.Join(clientNames(), ", "))
		}
		if found, ok := file.find(server); ok {
			found.file = path
			return found, nil
		}
	}
	return savedEntry{}, fmt.Errorf("%s has no entry in %s; %[1]s-mcp config prints one", server, strings.Join(paths, " or "))
}

func (c client) paths() []string {
	// Without these folders, the files in them are simply not found.
	home, _ := os.UserHomeDir()
	settings, _ := os.UserConfigDir()
	var paths []string
	for _, file := range c.files {
		paths = append(paths, filepath.FromSlash(strings.NewReplacer("~", home, "<config>", settings).Replace(file)))
	}
	return paths
}

func readClientFile(path string) (clientFile, error) {
	var file clientFile
	text, err := readTextFile(path, 64<<20)
	if err != nil {
		return file, err
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		err = toml.Unmarshal(text, &file)
	} else if text, err = hujson.Standardize(text); err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		return file, fmt.Errorf("%s is malformed: %s", path, withoutLiterals(err))
	}
	return file, nil
}

// withoutLiterals cuts a parser's message where it starts to quote the file, which may hold a secret.
func withoutLiterals(err error) string {
	message, _, _ := strings.Cut(err.Error(), `"`)
	message, _, found := strings.Cut(message, "invalid literal")
	if found {
		message += `a value is not valid JSON (each \ in a path must be written \\)`
	}
	return strings.TrimRight(message, ": (")
}

// find prefers the entry with the server's name to another that runs its program.
func (f clientFile) find(server string) (savedEntry, bool) {
	entries := map[string]savedEntry{}
	for name, raw := range f.MCP {
		var local struct {
			Command     []string          `json:"command"`
			Environment map[string]string `json:"environment"`
		}
		if json.Unmarshal(raw, &local) == nil && len(local.Command) > 0 {
			entries[name] = savedEntry{Command: local.Command[0], Args: local.Command[1:], Env: local.Environment}
		}
	}
	maps.Copy(entries, f.MCPServers)
	maps.Copy(entries, f.Servers)
	maps.Copy(entries, f.Codex)
	if here, err := os.Getwd(); err == nil {
		maps.Copy(entries, f.Projects[filepath.ToSlash(here)].MCPServers)
	}
	if named, ok := entries[server]; ok {
		return named, true
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entries[name].programAt(server) >= 0 {
			return entries[name], true
		}
	}
	return savedEntry{}, false
}

// programAt is the place of the server's program or npm package among the words of the command, or -1.
func (e savedEntry) programAt(server string) int {
	return slices.IndexFunc(append([]string{e.Command}, e.Args...), func(word string) bool {
		return strings.Contains(word, server+"-mcp") || strings.HasPrefix(word, npmScope+server)
	})
}

// flags returns the arguments that reach the server, past those of a launcher such as npx.
func (e savedEntry) flags(server string) []string {
	return e.Args[max(0, e.programAt(server)):]
}

// clientReference is ${NAME}, ${env:NAME}, ${input:NAME} or {env:NAME}.
var clientReference = regexp.MustCompile(`^\$?\{(?:env:|input:)?([\w-]+)\}$`)

// environment gives the server's settings as the entry has them. A setting that
// only this shell has would not reach the server, and so does not count.
func (e savedEntry) environment(shell func(string) string, isSetting func(string) bool) func(string) string {
	return func(name string) string {
		value, inEntry := e.Env[name]
		if match := clientReference.FindStringSubmatch(value); match != nil {
			return shell(match[1])
		}
		if inEntry || isSetting(name) && !slices.Contains(e.EnvVars, name) {
			return value
		}
		return shell(name)
	}
}

// unresolved names the variables that the entry refers to and this shell lacks.
func (e savedEntry) unresolved(shell func(string) string) []string {
	var names []string
	for _, value := range e.Env {
		if match := clientReference.FindStringSubmatch(value); match != nil && shell(match[1]) == "" {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return names
}
