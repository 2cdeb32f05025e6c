package cli

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.com/rpa-mcp.git/shared/setting"
	"example.com/rpa-mcp.git/shared/tool"
)

func (a App[C]) usage(c Command[C]) string {
	return strings.TrimSpace(a.program() + " " + c.Name + " " + c.Args)
}

func (in *invocation[C]) printHelp(out io.Writer, command Command[C]) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	if command.Name != "" {
		fmt.Fprintf(w, "Usage: %s\n\n%s.\n\n", in.usage(command), command.Summary)
		for _, f := range command.flags() {
			fmt.Fprintf(w, "  --%s\t%s\n", f.Name, f.Usage)
		}
		fmt.Fprintf(w, "  SETTINGS\tSee %s --help\n", in.program())
		return
	}
	fmt.Fprintf(w, "%s\n\nUsage: %s [COMMAND] [SETTINGS]\n\nCommands:\n  (none)\tServe MCP on stdio\n", in.Summary, in.program())
	for _, c := range in.commands() {
		if !c.Hidden {
			fmt.Fprintf(w, "  %s %s\t%s\n", c.Name, c.Args, c.Summary)
		}
	}
	fmt.Fprint(w, "  --version, --help\n\nSettings, as a variable or a flag; the flag wins, and secrets have none:\n")
	for _, s := range in.settings() {
		fmt.Fprintf(w, "  %s\n      %s", strings.TrimSuffix(s.Name+", --"+s.Flag, ", --"), describe(s))
		if s.Default != "" {
			fmt.Fprintf(w, " (default %s)", s.Default)
		}
		fmt.Fprintln(w)
	}
}

func (c Command[C]) flags() (flags []*flag.Flag) {
	if c.Flags != nil {
		fs := flag.NewFlagSet(c.Name, flag.ContinueOnError)
		c.Flags(fs)
		fs.VisitAll(func(f *flag.Flag) { flags = append(flags, f) })
	}
	return flags
}

func describe(s *setting.Setting) string {
	if s.Enum == nil {
		return s.Help
	}
	return strings.TrimSuffix(s.Help, ".") + ": " + strings.Join(s.Enum, ", ")
}

// Reference returns the Markdown reference of the commands, settings and the
// given tools.
func (a App[C]) Reference(tools []tool.Tool) string {
	in := a.invoke()
	var b strings.Builder
	row := func(cells ...string) {
		for _, cell := range cells {
			fmt.Fprintf(&b, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
		}
		b.WriteString("|\n")
	}
	header := func(cells ...string) {
		b.WriteString("\n")
		row(cells...)
		b.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
	}

	fmt.Fprintf(&b, "# %s reference\n\nGenerated from the declarations by `task docs`.\n\n## Commands\n", a.Name)
	header("Command", "Does")
	row(code("", a.program()), "Serve MCP on stdio")
	for _, c := range in.commands() {
		if c.Hidden {
			continue
		}
		summary := c.Summary
		for _, f := range c.flags() {
			summary += fmt.Sprintf(". %s: %s", code("--", f.Name), f.Usage)
		}
		row(code("", a.usage(c)), summary)
	}

	b.WriteString("\n## Settings\n")
	header("Variable", "Flag", "Default", "Meaning")
	for _, s := range in.settings() {
		row(code("", s.Name), code("--", s.Flag), code("", s.Default), describe(s))
	}

	b.WriteString("\n## Tools\n\nRequired arguments are in bold.\n")
	for _, t := range tools {
		fmt.Fprintf(&b, "\n### %s\n\n%s (%s)\n", t.Name, t.Description, t.Effect)
		for i, arg := range t.Arguments() {
			if i == 0 {
				header("Argument", "Type", "Allowed", "Meaning")
			}
			name := code("", arg.Name)
			if arg.Required {
				name = "**" + name + "**"
			}
			row(name, arg.Type, arg.Allowed, arg.Description)
		}
	}
	return b.String()
}

// code marks text as code, unless it is empty.
func code(prefix, text string) string {
	if text == "" {
		return ""
	}
	return "`" + prefix + text + "`"
}
