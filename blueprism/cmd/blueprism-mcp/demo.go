package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/blueprism/internal/probe"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/simulator"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/blueprism/internal/tour"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/tool"
)

// demo uses none of the user's settings but the browser, and leaves nothing behind.
func demo(ctx context.Context, env cli.Env[config]) error {
	dir, err := os.MkdirTemp("", "blueprism-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	account := simulator.Options{User: "demo", Password: rand.Text(), Resource: "DEMO-ROBOT", ChromePath: env.Config.ChromePath}
	installation, err := simulator.Start(account)
	if err != nil {
		return err
	}
	defer installation.Close()
	env.Config = config{AllowWrites: true, DataDir: dir, ChromePath: account.ChromePath, Probe: probe.Settings{Path: "off"}, BluePrism: bridge.Settings{
		User: account.User, Password: account.Password, ResourceName: account.Resource, AutomateCPath: self, OutputEncoding: "windows-1252",
		ListenerPort: installation.Port(), CommandTimeout: time.Minute, ListenerTimeout: time.Minute,
	}}
	server, err := newServer(env)
	if err != nil {
		return err
	}
	defer server.Close()
	server.BluePrism.Env = []string{installation.Env()}
	disconnect, err := connectEstate(ctx, server, config{Demo: true})
	if err != nil {
		return err
	}
	defer func() { _ = disconnect() }() // only a temporary folder can be left

	fmt.Fprintln(env.Stdout, "Sample data: a built-in site, and a SIMULATED Blue Prism and REST API that run the generated XML. Nothing here is native proof.")
	_, noBrowser := chrome.Find(account.ChromePath)
	return onTour(ctx, server, func(t *tour.Tour) error {
		t.Prefix, t.Rehearse, t.Report = "BPDEV ", true, stepPrinter(env.Stdout)
		if err := showNight(ctx, env.Stdout, t.Client); err != nil {
			return err
		}
		if noBrowser != nil {
			err := t.Seed(ctx)
			fmt.Fprintf(env.Stdout, "\nSkipped the scan, the rehearsals and the browser runs: %v\nTo see them, install Chrome, Edge or Chromium, or set CHROME_PATH.\n", noBrowser)
			return err
		}
		if err := inTurn(ctx, t.Scan, t.Form, t.Queue, t.Failure); err != nil {
			return err
		}
		fmt.Fprintln(env.Stdout, "\nNext: blueprism-mcp review FILE on your own exports, or blueprism-mcp doctor where Blue Prism is installed.")
		return nil
	})
}

// onTour starts the demo site and a client of the server for as long as travel takes.
func onTour(ctx context.Context, server *tools.Server, travel func(*tour.Tour) error) error {
	site, err := demosite.Start("127.0.0.1:0")
	if err != nil {
		return err
	}
	defer site.Close()
	client, err := (&tool.Server{Name: "blueprism", Tools: server.Tools(), Log: server.Log}).Connect(ctx)
	if err != nil {
		return err
	}
	countQueue := func(ctx context.Context, name string) (runner.QueueCounts, error) {
		return server.Runner().ExportQueue(ctx, name, filepath.Join(server.StateDir, "queues", name+".csv"))
	}
	reconcile := func(ctx context.Context, runID, evidence string) error {
		_, err := server.Runner().Reconcile(ctx, runID, "", evidence)
		return err
	}
	return errors.Join(travel(&tour.Tour{Client: client, Site: site, CountQueue: countQueue, Reconcile: reconcile}), client.Close())
}

func inTurn(ctx context.Context, scenarios ...func(context.Context) error) error {
	for _, scenario := range scenarios {
		if err := scenario(ctx); err != nil {
			return err
		}
	}
	return nil
}

func stepPrinter(w io.Writer) func(tour.Step) {
	const nameWidth = 26
	var scenario string
	return func(step tour.Step) {
		if step.Scenario != scenario {
			scenario = step.Scenario
			fmt.Fprintf(w, "\n%s\n", scenario)
		}
		status := "ok"
		if !step.Passed {
			status = "FAIL"
		}
		lead := fmt.Sprintf("  %-4s %-*s", status, nameWidth, step.Name)
		fmt.Fprintln(w, lead+strings.ReplaceAll(step.Detail, "\n", "\n"+strings.Repeat(" ", len(lead))))
	}
}
