package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/manual"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/phrase"
	"example.com/rpa-mcp.git/shared/webpage"
)

func documentCommand() cli.Command[config] {
	var out, before string
	var flags reviewFlags
	return cli.Command[config]{
		Name:    "document",
		Args:    "PATH",
		Summary: "Write a linked, searchable HTML manual of an export or a folder of them",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&out, "out", "", "Folder for the manual; required")
			fs.StringVar(&before, "before", "", "An earlier export or folder, to mark what has changed")
			flags.declare(fs)
		},
		Run: func(ctx context.Context, env cli.Env[config], paths []string) error {
			if len(paths) == 0 || out == "" {
				return fmt.Errorf("give the exports and --out DIR; %w", cli.ErrUsage)
			}
			set, err := loader.Load(ctx, paths...)
			if err != nil {
				return err
			}
			source := manual.Source{Title: manualTitle(paths[0], set), Index: set.Index()}
			if before != "" {
				earlier, err := loader.Load(ctx, before)
				if err != nil {
					return fmt.Errorf("--before: %w", err)
				}
				// What a broken file holds would pass for added or removed.
				if broken := slices.Concat(earlier.Unreadable, set.Unreadable); len(broken) > 0 {
					return fmt.Errorf("%w; export that file again, or leave out --before", broken[0].Err)
				}
				source.Before = earlier.Index()
			}
			source.Report, err = flags.run(ctx, env, set)
			if err != nil {
				return err
			}
			pages, err := manual.Build(ctx, source)
			if err != nil {
				return err
			}
			if err := pages.Write(out); err != nil {
				return err
			}
			for _, file := range set.Unreadable {
				fmt.Fprintf(env.Stderr, "Left out: %v\n", file.Err)
			}
			_, err = fmt.Fprintf(env.Stdout, "Wrote %s. Open %s\n", phrase.Plural(len(pages.Pages), "page"), filepath.Join(out, webpage.Index))
			return err
		},
	}
}

// manualTitle is the name of the only release or definition, or else that of the folder.
func manualTitle(path string, set *loader.Set) string {
	switch only := set.Documents[0]; {
	case len(set.Documents) > 1:
	case only.Release == nil:
		return only.Definitions[0].Name
	case strings.TrimSpace(only.Release.Name) != "":
		return only.Release.Name
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}
