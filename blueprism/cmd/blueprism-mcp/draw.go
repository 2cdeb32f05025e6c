package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/blueprism/internal/draw"
	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/shared/cli"
)

func drawCommand() cli.Command[config] {
	var out string
	return cli.Command[config]{
		Name:    "draw",
		Args:    "FILE",
		Summary: "Write an SVG of each page of an export, as laid out, and print their paths",
		Flags: func(fs *flag.FlagSet) {
			fs.StringVar(&out, "out", "", "Folder for the pictures, if not FILE's name with -pages, in the working directory")
		},
		Run: func(_ context.Context, env cli.Env[config], args []string) error {
			if len(args) != 1 {
				return cli.ErrUsage
			}
			doc, err := model.Load(args[0])
			if err != nil {
				return err
			}
			if len(doc.Definitions) == 0 {
				return fmt.Errorf("%s holds no process or object, so there is nothing to draw", doc.Path)
			}
			folder := cmp.Or(out, strings.TrimSuffix(filepath.Base(doc.Path), filepath.Ext(doc.Path))+"-pages")
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			}
			count := 0
			for _, def := range doc.Definitions {
				for _, page := range def.Pages {
					count++
					path := filepath.Join(folder, fmt.Sprintf("%03d-%s--%s.svg", count, slug(def.Name), slug(page.Name)))
					if err := os.WriteFile(path, draw.Page(page), 0o644); err != nil {
						return err
					}
					fmt.Fprintln(env.Stdout, path)
				}
			}
			return nil
		},
	}
}

// slug keeps of a name what is safe in a file name on every system.
func slug(name string) string {
	const longest = 80
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	joined := strings.Join(words, "-")
	return strings.ToValidUTF8(joined[:min(len(joined), longest)], "")
}
