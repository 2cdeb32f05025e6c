package main

import (
	"regexp"
	"slices"
	"testing"

	"example.com/rpa-mcp.git/shared/tool"
)

// A prompt that needs a tool which does not exist would silently never be offered.
func TestPromptsNeedExactlyTheToolsThatTheyName(t *testing.T) {
	declared := declaredTools(t)
	toolName := regexp.MustCompile(`\b(bp|scan)_\w+`)
	if len(app().Prompts) == 0 {
		t.Fatal("the server has no prompts")
	}
	for _, prompt := range app().Prompts {
		named := toolName.FindAllString(prompt.Text, -1)
		slices.Sort(named)
		named = slices.Compact(named)
		if !slices.Equal(named, slices.Sorted(slices.Values(prompt.Needs))) {
			t.Errorf("%s names %q and needs %q", prompt.Name, named, prompt.Needs)
		}
		for _, name := range named {
			if !slices.ContainsFunc(declared, func(d tool.Tool) bool { return d.Name == name }) {
				t.Errorf("%s names %s, which is no tool", prompt.Name, name)
			}
		}
	}
}
