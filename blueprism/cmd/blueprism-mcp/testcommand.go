package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"example.com/rpa-mcp.git/blueprism/internal/browser"
	"example.com/rpa-mcp.git/blueprism/internal/rehearsal"
	"example.com/rpa-mcp.git/blueprism/internal/testfile"
	"example.com/rpa-mcp.git/blueprism/internal/trial"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/store"
)

func testCommand() cli.Command[config] {
	var junitPath, keepDir string
	return cli.Command[config]{
		Name:    "test",
		Args:    "FILE...",
		Summary: "Run JSON files of test cases without Blue Prism; exit 1 on a failure",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&junitPath, "junit", "", "File to write the results to, as JUnit XML")
			fs.StringVar(&keepDir, "keep", "", "Folder in which to keep each case's log and files")
		},
		Run: func(ctx context.Context, env cli.Env[config], paths []string) error {
			if len(paths) == 0 {
				return cli.ErrUsage
			}
			var files []*testfile.File
			for _, path := range paths {
				file, err := testfile.Load(path)
				if err != nil {
					return err
				}
				files = append(files, file)
			}
			suites, err := runTests(ctx, env, files, keepDir)
			if err != nil {
				return err
			}
			if junitPath != "" {
				if err := writeJUnit(junitPath, suites); err != nil {
					return fmt.Errorf("--junit: %w", err)
				}
			}
			failed := testfile.Count(suites, testfile.Failed) + testfile.Count(suites, testfile.Broken)
			fmt.Fprintf(env.Stdout, "%d passed, %d failed, in our own interpreter: Blue Prism did not run\n", testfile.Count(suites, testfile.Passed), failed)
			if failed > 0 {
				return cli.ErrFailed
			}
			return nil
		},
	}
}

// runTests prints each result as it comes, and then the coverage.
func runTests(ctx context.Context, env cli.Env[config], files []*testfile.File, keepDir string) (suites []testfile.Suite, err error) {
	credentials, err := rehearsal.ParseCredentials(env.Config.RehearsalCredentials)
	if err != nil {
		return nil, fmt.Errorf("BP_REHEARSAL_CREDENTIALS: %w", err)
	}
	if keepDir != "" {
		if err := os.MkdirAll(keepDir, 0o700); err != nil {
			return nil, fmt.Errorf("--keep: %w", err)
		}
	}
	dir, err := os.MkdirTemp(keepDir, "blueprism-test-")
	if err != nil {
		return nil, err
	}
	if keepDir == "" {
		defer os.RemoveAll(dir)
	}
	runner := testfile.Runner{
		Setting: trial.Setting{
			Dir:         dir,
			Credentials: credentials,
			Browser:     browser.Options{Path: env.Config.ChromePath, LoopbackOnly: !env.Config.AllowWrites},
		},
		Keep:     keepDir != "",
		Finished: func(result testfile.Result) { fmt.Fprintln(env.Stdout, result) },
	}
	for _, file := range files {
		suite, err := runner.Run(ctx, file)
		if err != nil {
			return nil, err
		}
		suites = append(suites, suite)
	}
	fmt.Fprint(env.Stdout, "\n", testfile.CoverageText(&runner.Coverage))
	return suites, nil
}

func writeJUnit(path string, suites []testfile.Suite) error {
	content, err := testfile.JUnit(suites)
	if err != nil {
		return err
	}
	return store.WriteFile(path, content)
}
