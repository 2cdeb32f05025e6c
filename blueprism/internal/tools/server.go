// Package tools declares the server's MCP tools. It decodes arguments, calls the
// packages that do the work, and shapes their results for a model to read.
package tools

import (
	"errors"
	"log/slog"
	"slices"
	"sync"

	"example.com/rpa-mcp.git/blueprism/internal/artifact"
	"example.com/rpa-mcp.git/blueprism/internal/bridge"
	"example.com/rpa-mcp.git/blueprism/internal/catalog"
	"example.com/rpa-mcp.git/blueprism/internal/estate"
	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/probe"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/runner"
	"example.com/rpa-mcp.git/blueprism/internal/scanner"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/tool"
)

// Server holds what the tools share. Making one does no I/O.
type Server struct {
	// StateDir is absolute, and may not exist yet.
	StateDir string
	// ChromePath is the value of CHROME_PATH.
	ChromePath string
	// RobotProfileDir is the value of BP_ROBOT_PROFILE_DIR.
	RobotProfileDir string
	// AllowWrites is the value of BP_ALLOW_WRITES.
	AllowWrites bool
	Catalog     *catalog.Catalog
	Artifacts   *artifact.Store
	Log         *slog.Logger
	// RehearsalCredentials is the value of BP_REHEARSAL_CREDENTIALS.
	RehearsalCredentials rehearsal.Credentials
	BluePrism            bridge.Client
	// Probe replaces Catalog, and adds to validation, where Blue Prism is installed.
	Probe probe.Probe
	// Estate is nil unless the REST API is set up.
	Estate *estate.Estate
	// SampleExports is the folder of the demo estate's exports, if that is the estate.
	SampleExports string

	exports    loader.Cache
	runner     runner.Runner
	wireRunner sync.Once
	scanner    scanner.Scanner
	bench      trial.Bench
}

// Tools lists every tool, in the order in which work uses them.
func (s *Server) Tools() []tool.Tool {
	return slices.Concat(
		// Reading a live estate.
		s.estateTools(),

		// Reading existing work.
		s.exportTools(),
		s.explainTools(),

		// Scanning a site.
		s.scanTools(),

		// Generating.
		s.generatorTools(),

		// Rehearsing.
		s.rehearseTools(),

		// Deploying and running.
		s.runTools(),
	)
}

// Close releases what the tools opened.
func (s *Server) Close() error {
	s.exports.Clear()
	return errors.Join(s.scanner.Close(), s.runner.Close())
}
