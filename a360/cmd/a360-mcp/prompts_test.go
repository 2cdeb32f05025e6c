package main

import (
	"regexp"
	"slices"
	"testing"

	"example.com/rpa-mcp.git/a360/internal/tools"
)

func TestPromptsNameToolsAndArgumentsThatExist(t *testing.T) {
	known := []string{"file_id"}
	for _, offered := range (&tools.Server{}).Package("ops") {
		known = append(known, offered.Name)
	}
	for _, p := range app().Prompts {
		for _, name := range slices.Concat(p.Needs, regexp.MustCompile(`\w+_\w+`).FindAllString(p.Text, -1)) {
			if !slices.Contains(known, name) {
				t.Errorf("%s names %s, which ops lacks", p.Name, name)
			}
		}
	}
}
