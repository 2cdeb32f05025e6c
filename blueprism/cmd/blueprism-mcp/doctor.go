package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/probe"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/cli"
)

// targetVersion is the release whose XML the generator writes.
const targetVersion = "7.5."

func doctor(ctx context.Context, env cli.Env[config]) []cli.Check {
	server, err := newServer(env)
	if err != nil {
		return []cli.Check{{Name: "settings", Err: err}}
	}
	defer server.Close()
	return append(examine(ctx, server), examineEstate(ctx, server, env.Config)...)
}

// examine fails a check of Blue Prism only for a user who has begun to set it
// up: reading exports and rehearsing need none.
func examine(ctx context.Context, server *tools.Server) []cli.Check {
	checks := []cli.Check{examineBrowser(ctx, server.ChromePath)}
	settings := server.BluePrism.Settings
	inUse := server.AllowWrites || settings.SSO || settings.User+settings.Password+settings.ResourceName+settings.AutomateCPath != ""
	missing := settings.Missing()
	checks = append(checks, cli.Check{
		Name: "settings", Detail: "complete; BP_ALLOW_WRITES is " + map[bool]string{true: "on", false: "off"}[server.AllowWrites],
		Err: missing, Optional: !inUse, Fix: "deploying and running need them; reviewing, generating and rehearsing do not",
	})
	if inUse {
		checks = append(checks, examineAutomateC(ctx, &server.BluePrism)...)
	}
	if missing == nil {
		checks = append(checks, examineListener(ctx, &server.BluePrism)...)
		checks = append(checks, examineRobot(server.RobotProfileDir)...)
		checks = append(checks, examineRuns(ctx, server))
	}
	if installed, err := server.Probe.Catalog(ctx); !errors.Is(err, probe.ErrAbsent) {
		check := cli.Check{Name: "probe", Err: err, Optional: true, Fix: "the built-in catalogue is used; set BP_INSTALL_DIR, or BP_PROBE_PATH=off"}
		if err == nil {
			check.Detail = fmt.Sprintf("%d web element types and %d attributes", len(installed.ElementTypes), len(installed.Attributes))
		}
		checks = append(checks, check)
	}
	return checks
}

// examineBrowser starts it, since a policy can forbid controlling one that is installed.
func examineBrowser(ctx context.Context, chromePath string) cli.Check {
	check := cli.Check{Name: "browser", Optional: true, Fix: "only scanning and rehearsal need it"}
	if check.Detail, check.Err = chrome.Find(chromePath); check.Err != nil {
		return check
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	started, err := browser.Start(ctx, browser.Options{Path: chromePath})
	if err == nil {
		err = started.Close()
	}
	check.Err = err
	return check
}

func examineAutomateC(ctx context.Context, client *bridge.Client) []cli.Check {
	version, err := client.Version(ctx)
	checks := []cli.Check{{Name: "AutomateC", Detail: client.Settings.AutomateC(), Err: err, Fix: "set BP_AUTOMATEC_PATH to AutomateC.exe"}}
	if err != nil {
		return checks
	}
	if !strings.HasPrefix(version, targetVersion) {
		err = fmt.Errorf("%s, but generated XML has the shape of %sx", version, targetVersion)
	}
	checks = append(checks, cli.Check{Name: "version", Detail: version, Err: err, Optional: true, Fix: "run blueprism-mcp qualify to see whether it works"})
	if client.Settings.Missing() != nil {
		return checks
	}
	names, err := client.Names(ctx)
	return append(checks, cli.Check{
		Name: "login", Detail: fmt.Sprintf("accepted; the database has %d processes and objects", len(names)), Err: err,
		Fix: "use an account that can sign in to Blue Prism, or BP_SSO=1",
	})
}

func examineListener(ctx context.Context, client *bridge.Client) []cli.Check {
	version, err := client.ListenerVersion(ctx)
	checks := []cli.Check{{Name: "listener", Detail: version, Err: err, Fix: "run Automate.exe /resourcepc on this machine, without TLS"}}
	if err != nil {
		return checks
	}
	runtime, err := client.Runtime(ctx)
	if err == nil {
		err = runtime.CheckIdle()
	}
	return append(checks,
		cli.Check{Name: "runtime", Detail: "idle", Err: err, Optional: true, Fix: "deploying and starting are refused until it is idle"},
		cli.Check{
			Name: "listener login", Detail: "accepted", Err: client.CheckListenerLogin(ctx), Optional: client.Settings.SSO,
			Fix: "check BP_USER and BP_PASSWORD; without outputs, assertions are judged from the log",
		})
}

func examineRobot(dir string) []cli.Check {
	const fix = "start the browser once with --user-data-dir=FOLDER, install Blue Prism's extension in it, and set BP_ROBOT_PROFILE_DIR to that folder"
	if dir == "" {
		return []cli.Check{{Name: "robot profile", Err: errors.New("not set, so robots share the user's own browser profile and its extension is not checked"), Optional: true, Fix: fix}}
	}
	if _, err := os.ReadDir(dir); err != nil {
		return []cli.Check{{Name: "robot profile", Err: err, Fix: fix}}
	}
	extension, err := bridge.Extension(dir)
	// An extension that a policy installs arrives only with the first launch.
	return []cli.Check{{Name: "robot profile", Detail: dir}, {Name: "extension", Detail: extension, Err: err, Optional: true, Fix: fix}}
}

func examineRuns(ctx context.Context, server *tools.Server) cli.Check {
	check := cli.Check{Name: "runs", Detail: "none blocks writes", Optional: true, Fix: "run blueprism-mcp reconcile"}
	if _, err := os.Stat(filepath.Join(server.StateDir, runner.DatabaseFile)); err != nil {
		return check
	}
	history, err := server.Runner().History(ctx, "", 0, 0)
	if err != nil {
		return cli.Check{Name: "runs", Err: err}
	}
	if len(history.Blockers) > 0 {
		check.Err = fmt.Errorf("%s (%s) blocks writes", history.Blockers[0].ID, history.Blockers[0].Verdict())
	}
	return check
}
