package cli

import "strings"

// manifest is the manifest.json of an .mcpb bundle, whose host asks the user
// for each setting and keeps the secret ones itself.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          struct {
		Name string `json:"name"`
	} `json:"author"`
	License string `json:"license"`
	Server  struct {
		Type       string `json:"type"`
		EntryPoint string `json:"entry_point"`
		Launch     launch `json:"mcp_config"`
	} `json:"server"`
	UserConfig map[string]question `json:"user_config"`
}

type launch struct {
	Command   string            `json:"command"`
	Env       map[string]string `json:"env,omitempty"`
	Overrides map[string]launch `json:"platform_overrides,omitempty"`
}

type question struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Sensitive   bool   `json:"sensitive,omitempty"`
	Default     string `json:"default"`
}

func (in *invocation[C]) bundleManifest() manifest {
	m := manifest{
		ManifestVersion: "0.3", Name: in.program(), Version: "0.0.0", Description: in.Summary,
		License: "Apache-2.0", UserConfig: map[string]question{},
	}
	if release, ok := strings.CutPrefix(Version(), "v"); ok {
		m.Version = release
	}
	m.Author.Name = "rpa-mcp maintainers"
	command := "${__dirname}/" + in.program()
	m.Server.Type, m.Server.EntryPoint = "binary", in.program()
	m.Server.Launch = launch{command, map[string]string{}, map[string]launch{"win32": {Command: command + ".exe"}}}
	for _, s := range in.own.All {
		key := strings.ToLower(s.Name)
		m.UserConfig[key] = question{"string", s.Name, describe(s), s.Secret, s.Default}
		m.Server.Launch.Env[s.Name] = "${user_config." + key + "}"
	}
	return m
}
