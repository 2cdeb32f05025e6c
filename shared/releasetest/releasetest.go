// Package releasetest holds a server to the interface that it was released with.
package releasetest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/setting"
	"example.com/rpa-mcp.git/shared/store"
	"example.com/rpa-mcp.git/shared/tool"
)

var record = flag.String("record-release", "", "write today's interface to testdata/NAME/interface.json")

// offer is what callers may rely on.
type offer struct {
	// Commands maps each command to its flags.
	Commands map[string][]string `json:"commands"`
	Settings map[string]variable `json:"settings"`
	// Lists maps each choice of tools to their names.
	Lists map[string][]string            `json:"lists"`
	Tools map[string]map[string]argument `json:"tools"`
}

type variable struct {
	Flag    string   `json:"flag,omitempty"`
	Default string   `json:"default,omitempty"`
	Enum    []string `json:"enum,omitempty"`
}

type argument struct {
	Required bool `json:"required,omitempty"`
	tool.Values
}

// Check fails if a command, flag, setting, tool or argument in any
// testdata/*/interface.json has gone, or takes less than it did. Lists names each
// set of tools that a user can choose.
func Check[C any](t *testing.T, app cli.App[C], lists map[string][]tool.Tool) {
	t.Helper()
	if *record != "" {
		write(t, filepath.Join("testdata", *record, "interface.json"), describe(app, lists))
	}
	paths, _ := filepath.Glob("testdata/*/interface.json") // the pattern is valid
	if len(paths) == 0 {
		t.Fatal("no released interface is recorded; run with -record-release=v1")
	}
	for _, path := range paths {
		released := read(t, path)
		faults := released.losses(describe(app, lists))
		// A tool may be declared differently in each list.
		for name, tools := range lists {
			faults = append(faults, released.argumentLosses(name, tools)...)
		}
		for _, fault := range faults {
			t.Errorf("%s: %s", path, fault)
		}
	}
}

func describe[C any](app cli.App[C], lists map[string][]tool.Tool) offer {
	o := offer{
		Commands: map[string][]string{},
		Settings: map[string]variable{},
		Lists:    map[string][]string{},
		Tools:    map[string]map[string]argument{},
	}
	for _, command := range app.Commands {
		flags := flag.NewFlagSet(command.Name, flag.ContinueOnError)
		if command.Flags != nil {
			command.Flags(flags)
		}
		names := []string{}
		flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
		o.Commands[command.Name] = names
	}
	for _, s := range setting.Bind(new(C), app.Prefix).All {
		o.Settings[s.Name] = variable{Flag: s.Flag, Default: s.Default, Enum: s.Enum}
	}
	for name, tools := range lists {
		for _, t := range tools {
			o.Lists[name] = append(o.Lists[name], t.Name)
			// Where the lists differ, the fewest arguments are what all of them promise.
			if known, ok := o.Tools[t.Name]; !ok || len(t.Arguments()) < len(known) {
				o.Tools[t.Name] = argumentsOf(t)
			}
		}
	}
	return o
}

func argumentsOf(t tool.Tool) map[string]argument {
	arguments := map[string]argument{}
	for _, a := range t.Arguments() {
		arguments[a.Name] = argument{Required: a.Required, Values: t.Accepts(a.Name)}
	}
	return arguments
}

func (released offer) losses(now offer) []string {
	var faults []string
	for name, flags := range released.Commands {
		if current, ok := now.Commands[name]; !ok || !holdsAll(current, flags) {
			faults = append(faults, fmt.Sprintf("the command %s, or one of its flags %v, has gone", name, flags))
		}
	}
	for name, was := range released.Settings {
		is, ok := now.Settings[name]
		if !ok || is.Flag != was.Flag || is.Default != was.Default || !allows(is.Enum, was.Enum) {
			faults = append(faults, fmt.Sprintf("the setting %s was %+v, and has gone or changed", name, was))
		}
	}
	for list, names := range released.Lists {
		for _, name := range names {
			if !slices.Contains(now.Lists[list], name) {
				faults = append(faults, fmt.Sprintf("the tool %s has gone from %s", name, list))
			}
		}
	}
	return faults
}

func (released offer) argumentLosses(list string, tools []tool.Tool) []string {
	var faults []string
	for _, t := range tools {
		was, ok := released.Tools[t.Name]
		if !ok {
			continue
		}
		is := argumentsOf(t)
		for _, name := range slices.Sorted(maps.Keys(was)) {
			if current, ok := is[name]; !ok || !covers(current.Values, was[name].Values) {
				faults = append(faults, fmt.Sprintf("in %s, %s's argument %s has gone or takes less", list, t.Name, name))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(is)) {
			if is[name].Required && !was[name].Required {
				faults = append(faults, fmt.Sprintf("in %s, %s now requires %s", list, t.Name, name))
			}
		}
	}
	return faults
}

// covers reports whether now takes every value that was took.
func covers(now, was tool.Values) bool {
	types := now.Types
	if slices.Contains(types, "number") {
		types = append(slices.Clone(types), "integer")
	}
	switch {
	case !allows(types, was.Types), !allows(now.Enum, was.Enum):
		return false
	case now.Min != nil && (was.Min == nil || *now.Min > *was.Min):
		return false
	case now.Max != nil && (was.Max == nil || *now.Max < *was.Max):
		return false
	case now.Items != nil && was.Items != nil:
		return covers(*now.Items, *was.Items)
	}
	return true
}

// allows compares two lists of choices, where an empty list allows anything.
func allows(now, was []string) bool {
	return len(now) == 0 || len(was) > 0 && holdsAll(now, was)
}

func holdsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(list, name) })
}

func read(t *testing.T, path string) offer {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var o offer
	if err := json.Unmarshal(text, &o); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return o
}

func write(t *testing.T, path string, o offer) {
	t.Helper()
	if _, err := os.Stat(path); err == nil {
		t.Fatalf("%s exists, and a release's record never changes", path)
	}
	text, err := json.MarshalIndent(o, "", "  ")
	if err == nil {
		err = store.WriteFile(path, append(text, '\n'))
	}
	if err != nil {
		t.Fatal(err)
	}
}
