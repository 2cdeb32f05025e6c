package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"strconv"

	"example.com/rpa-mcp.git/blueprism/internal/demosite"
	"example.com/rpa-mcp.git/shared/cli"
)

func demoSiteCommand() cli.Command[config] {
	var port string
	host, defaultPort, _ := net.SplitHostPort(demosite.DefaultAddress) // it is well formed
	return cli.Command[config]{
		Name:    "demo-site",
		Summary: "Serve the site that the examples automate, on loopback, until interrupted",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&port, "port", defaultPort, "Port to listen on")
		},
		Run: func(ctx context.Context, env cli.Env[config], args []string) error {
			if _, err := strconv.ParseUint(port, 10, 16); err != nil || len(args) > 0 {
				return cli.ErrUsage
			}
			site, err := demosite.Start(net.JoinHostPort(host, port))
			if err != nil {
				return err
			}
			fmt.Fprintln(env.Stdout, "Serving the demo site at", site.URL)
			<-ctx.Done()
			return site.Close()
		},
	}
}
