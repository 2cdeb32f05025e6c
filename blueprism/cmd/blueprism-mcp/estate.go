package main

import (
	"context"
	"errors"
	"os"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/apisim"
	"example.com/rpa-mcp.git/blueprism/internal/estate"
	"example.com/rpa-mcp.git/blueprism/internal/restapi"
	"example.com/rpa-mcp.git/blueprism/internal/tools"
	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/store"
)

// demoSessions is the size of the sample night.
const demoSessions = 2000

// connectEstate gives the server the configured API, or with --demo a simulated
// one. With neither, it does nothing.
func connectEstate(ctx context.Context, server *tools.Server, c config) (disconnect func() error, err error) {
	settings := c.API
	stop := func() error { return nil }
	if c.Demo {
		if settings, stop, err = startSampleEstate(ctx, server); err != nil {
			return nil, err
		}
		server.Log.Info("using a simulated Blue Prism estate with sample data")
	}
	if settings.URL == "" {
		return stop, nil
	}
	client, err := restapi.New(settings)
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	server.Estate = &estate.Estate{API: client}
	return func() error {
		client.Close()
		return stop()
	}, nil
}

// startSampleEstate leaves the running of the night's processes to the first request.
func startSampleEstate(ctx context.Context, server *tools.Server) (_ restapi.Settings, stop func() error, err error) {
	dir, err := os.MkdirTemp("", "blueprism-sample-")
	if err != nil {
		return restapi.Settings{}, nil, err
	}
	if err := apisim.WriteExports(dir); err != nil {
		return restapi.Settings{}, nil, errors.Join(err, store.RemoveAll(dir))
	}
	simulated, err := apisim.Start(func() (*apisim.Estate, error) {
		// Without a browser, the night lacks its one failure on a web page.
		browser, _ := chrome.Find(server.ChromePath)
		return apisim.Night(ctx, apisim.NightOptions{Now: time.Now(), Size: demoSessions, Browser: browser})
	})
	if err != nil {
		return restapi.Settings{}, nil, errors.Join(err, store.RemoveAll(dir))
	}
	server.SampleExports = dir
	settings := restapi.Settings{
		URL: simulated.APIURL, AuthURL: simulated.AuthURL,
		ClientID: apisim.ClientID, ClientSecret: simulated.ClientSecret, Timeout: 3 * time.Minute,
	}
	return settings, func() error { return errors.Join(simulated.Close(), store.RemoveAll(dir)) }, nil
}

// examineEstate fails only what nothing works without. Whatever else the release
// or the account lacks is a warning, since bp_health names it and goes on.
func examineEstate(ctx context.Context, server *tools.Server, c config) []cli.Check {
	disconnect, err := connectEstate(ctx, server, c)
	if err != nil {
		return []cli.Check{{Name: "API", Err: err}}
	}
	defer func() { _ = disconnect() }() // the report is what matters
	if server.Estate == nil {
		begun := c.API.AuthURL+c.API.ClientID+c.API.ClientSecret != ""
		return []cli.Check{{Name: "API", Err: errors.New("BP_API_URL is not set"), Optional: !begun, Fix: "only bp_health and the other tools that read an estate need it"}}
	}
	var checks []cli.Check
	for _, finding := range server.Estate.API.Examine(ctx) {
		check := cli.Check{Name: "API " + finding.Endpoint, Detail: finding.Detail, Fix: finding.Fix, Optional: !finding.Needed}
		if finding.Problem != "" {
			check.Err = errors.New(finding.Problem)
		}
		checks = append(checks, check)
	}
	return checks
}
