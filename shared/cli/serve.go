package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/tool"
)

const minTokenLength = 16

// startedByHand is for someone who double-clicked the program, or ran it with no command.
const startedByHand = `%[1]s: %[2]s

This is an MCP server, which an AI assistant starts for itself. It is now waiting
for one; press Ctrl+C to leave. In a terminal, try:

  %[1]s demo           see it work, with no account
  %[1]s config CLIENT  connect it to your assistant
  %[1]s --help
`

// httpConfig's variables get the app's prefix.
type httpConfig struct {
	Address string `env:"HTTP" help:"Serve streamable HTTP at this PORT (on loopback) or HOST:PORT, in place of stdio"`
	Token   string `env:"HTTP_TOKEN" secret:"true" help:"Bearer token that HTTP clients must send, of 16 characters or more"`
	Origins string `env:"HTTP_ORIGINS" help:"Web origins, besides loopback, that may call over HTTP, separated by commas"`
}

// withServer opens the service around use.
func (in *invocation[C]) withServer(ctx context.Context, env Env[C], use func(*tool.Server) error) error {
	service, err := in.Open(ctx, env)
	if err != nil {
		return err
	}
	err = use(&tool.Server{
		Name: in.program(), Version: Version(), Instructions: in.Instructions,
		Tools: service.Tools, Prompts: in.Prompts, Mask: service.Mask, Log: cmp.Or(service.Log, env.Log),
	})
	if service.Close != nil {
		if err := service.Close(); err != nil {
			cmp.Or(service.Log, env.Log).Warn("clean-up failed", "error", err)
		}
	}
	return err
}

func (in *invocation[C]) serve(ctx context.Context, env Env[C]) error {
	if in.http.Address != "" && len(in.http.Token) < minTokenLength {
		return fmt.Errorf("--http needs a bearer token: set %sHTTP_TOKEN to a random value of at least %d characters", in.Prefix, minTokenLength)
	}
	return in.withServer(ctx, env, func(server *tool.Server) error {
		if in.http.Address != "" {
			return in.http.serve(ctx, server)
		}
		if isTerminal(env.Stdin) && isTerminal(env.Stdout) {
			fmt.Fprintf(env.Stderr, startedByHand, in.program(), in.Summary)
		}
		return server.ServeStdio(ctx, env.Stdin, env.Stdout)
	})
}

func (c httpConfig) serve(ctx context.Context, server *tool.Server) error {
	host, port, err := net.SplitHostPort(c.Address)
	if err != nil {
		host, port = "", c.Address
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return fmt.Errorf("--http: %w; give a free PORT or HOST:PORT", err)
	}
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		server.Log.Warn("other machines can reach this address, and the token travels in clear text; put TLS in front")
	}
	server.Log.Info("serving MCP", "url", "http://"+listener.Addr().String()+tool.HTTPPath)
	web := &http.Server{
		Handler:           server.HTTPHandler(c.Token, strings.Fields(strings.ReplaceAll(c.Origins, ",", " "))),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       20 * time.Second,
		IdleTimeout:       2 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// The calls in flight are cancelled; give a write the time to record its outcome.
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := web.Shutdown(drain); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
