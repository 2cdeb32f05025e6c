// Package probe asks an installation's own libraries for their catalogue and
// their parser's verdict, through a small C# program that it compiles with the
// installation's compiler. It needs no database and no login.
package probe

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/store"
)

const timeout = 30 * time.Second

//go:embed probe.cs
var source []byte

// ErrAbsent means that there is no installation to probe, or that it is switched off.
var ErrAbsent = errors.New("there is no Blue Prism installation to probe")

var (
	acceptedLine = regexp.MustCompile(`(?m)^OK: `)
	invalidLine  = regexp.MustCompile(`(?m)^INVALID: `)
	stageIndex   = regexp.MustCompile(`stage-index=(\d+)`)
)

// Settings say where the probe and the installation are.
type Settings struct {
	InstallDir string `env:"BP_INSTALL_DIR" path:"directory" help:"Folder of Blue Prism's libraries, if not that of AutomateC"`
	Path       string `env:"BP_PROBE_PATH" path:"file" help:"A probe to run in place of the one compiled on first use, or off"`
	CatalogDir string `env:"BPDEV_CATALOG_DIR" path:"directory" flag:"catalog-dir" help:"Folder in which the probe saves catalog.json, and from which a machine without Blue Prism reads it"`
}

// Probe does no work before its first call. The zero value is absent.
type Probe struct {
	Settings
	// AutomateC is the path beside which the libraries are looked for.
	AutomateC string
	StateDir  string

	compileOnce sync.Once
	program     string
	compileErr  error

	catalogOnce sync.Once
	catalog     *catalog.Catalog
	catalogErr  error
}

func (p *Probe) installDir() string { return cmp.Or(p.InstallDir, filepath.Dir(p.AutomateC)) }

// Check returns the native parser's objection to a file, or "" if it has none.
// An error means that the file was not checked.
func (p *Probe) Check(ctx context.Context, path string) (objection string, err error) {
	output, err := p.run(ctx, "validate", path)
	switch {
	case invalidLine.MatchString(output):
		return oneLine(nameStages(output, path)), nil
	case err == nil && !acceptedLine.MatchString(output):
		return "", fmt.Errorf("the probe gave no verdict: %s", oneLine(output))
	}
	return "", err
}

// nameStages adds each stage's name to its position in the file.
func nameStages(output, path string) string {
	document, err := model.Load(path)
	if err != nil || len(document.Definitions) != 1 {
		return output
	}
	stages := document.Definitions[0].Stages
	return stageIndex.ReplaceAllStringFunc(output, func(field string) string {
		if i, err := strconv.Atoi(stageIndex.FindStringSubmatch(field)[1]); err == nil && i < len(stages) {
			return fmt.Sprintf("%s (%s)", field, stages[i].Name)
		}
		return field
	})
}

func (p *Probe) run(ctx context.Context, arguments ...string) (string, error) {
	program, err := p.prepare(ctx)
	if err != nil {
		return "", err
	}
	return p.execute(ctx, "", program, arguments...)
}

// prepare keeps its result, which one cancelled call must therefore not spoil.
func (p *Probe) prepare(ctx context.Context) (string, error) {
	p.compileOnce.Do(func() { p.program, p.compileErr = p.locate(context.WithoutCancel(ctx)) })
	return p.program, p.compileErr
}

func (p *Probe) locate(ctx context.Context) (string, error) {
	if strings.EqualFold(p.Path, "off") {
		return "", ErrAbsent
	}
	if p.Path != "" {
		return p.Path, nil
	}
	// A bare name for AutomateC must not make the working directory an installation.
	if p.InstallDir == "" && p.installDir() == "." {
		return "", ErrAbsent
	}
	if _, err := os.Stat(filepath.Join(p.installDir(), "AMI.dll")); err != nil {
		if p.InstallDir != "" {
			return "", fmt.Errorf("BP_INSTALL_DIR: %w", err)
		}
		return "", ErrAbsent
	}
	digest := sha256.Sum256(source)
	program := filepath.Join(p.StateDir, "probe", fmt.Sprintf("bpprobe-%x.exe", digest[:6]))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	return program, p.compile(ctx, program)
}

func (p *Probe) compile(ctx context.Context, program string) error {
	compiler, err := filepath.Abs(filepath.Join(p.installDir(), "roslyn", "csc.exe"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "blueprism-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.WriteFile(filepath.Join(scratch, "probe.cs"), source, 0o600); err != nil {
		return err
	}
	if _, err := p.execute(ctx, scratch, compiler, "-nologo", "-out:bpprobe.exe", "-r:System.Xml.dll", "probe.cs"); err != nil {
		return fmt.Errorf("compile the probe: %w", err)
	}
	built, err := os.ReadFile(filepath.Join(scratch, "bpprobe.exe"))
	if err != nil {
		return fmt.Errorf("compile the probe: %w", err)
	}
	return store.WriteFile(program, built)
}

// execute runs a .NET program through Mono where there is no .NET Framework.
func (p *Probe) execute(ctx context.Context, dir, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, arguments...)
	if runtime.GOOS != "windows" && strings.EqualFold(filepath.Ext(program), ".exe") {
		cmd = exec.CommandContext(ctx, "mono", append([]string{program}, arguments...)...)
	}
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(os.Environ(), "BP_INSTALL_DIR="+p.installDir(), "BP_PASSWORD=", "BP_CLIENT_SECRET=")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return string(output), fmt.Errorf("%s: %w: %s", filepath.Base(program), cmp.Or(ctx.Err(), err), oneLine(string(output)))
	}
	return string(output), nil
}

func oneLine(text string) string { return phrase.Line(strings.Join(strings.Fields(text), " "), 1000) }
