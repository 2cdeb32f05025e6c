package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"

	"example.com/rpa-mcp.git/shared/setting"
)

// manifest is the manifest.json of an .mcpb bundle, whose host asks the user
// for the settings that have a title, and keeps the secret ones itself.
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
		Launch     struct {
			Command string            `json:"command"`
			Env     map[string]string `json:"env"`
		} `json:"mcp_config"`
	} `json:"server"`
	Compatibility struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
	UserConfig map[string]question `json:"user_config"`
}

type question struct {
	Type        string `json:"type"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Sensitive   bool   `json:"sensitive,omitempty"`
	// Default is a string or a bool.
	Default any `json:"default"`
}

// printBundleManifest takes the bundle's system, as Go names it, or means this one.
func (in *invocation[C]) printBundleManifest(w io.Writer, args []string) error {
	system := cmp.Or(strings.Join(args, " "), runtime.GOOS)
	platform, ok := map[string]string{"windows": "win32", "darwin": "darwin", "linux": "linux"}[system]
	if !ok {
		return fmt.Errorf("a bundle is for windows, darwin or linux\n%w", ErrUsage)
	}
	m := manifest{
		ManifestVersion: "0.3",
		Name:            in.program(),
		Version:         "0.0.0",
		Description:     in.Summary,
		License:         "Apache-2.0",
		UserConfig:      map[string]question{},
	}
	if release, ok := strings.CutPrefix(Version(), "v"); ok {
		m.Version = release
	}
	m.Author.Name = "rpa-mcp maintainers"
	m.Compatibility.Platforms = []string{platform}
	m.Server.Type = "binary"
	m.Server.EntryPoint = in.program()
	if system == "windows" {
		m.Server.EntryPoint += ".exe"
	}
	m.Server.Launch.Command = "${__dirname}/" + m.Server.EntryPoint
	m.Server.Launch.Env = map[string]string{}
	for _, s := range in.own.All {
		switch {
		case s.Title != "":
			key := strings.ToLower(s.Name)
			m.UserConfig[key] = questionFor(s)
			m.Server.Launch.Env[s.Name] = "${user_config." + key + "}"
		case s.Recommended != "":
			m.Server.Launch.Env[s.Name] = s.Recommended
		}
	}
	return writeJSON(w, m)
}

func questionFor(s *setting.Setting) question {
	q := question{
		Type:        cmp.Or(s.Path, "string"),
		Title:       s.Title,
		Description: describe(s),
		Sensitive:   s.Secret,
		Default:     cmp.Or(s.Recommended, s.Default),
	}
	if s.IsSwitch() {
		q.Type = "boolean"
		q.Default = s.Default == "true"
	}
	return q
}
