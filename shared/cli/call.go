package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/rpa-mcp.git/shared/tool"
)

func (in *invocation[C]) call(ctx context.Context, env Env[C], args []string) error {
	return in.withServer(ctx, env, func(server *tool.Server) error {
		if len(args) == 0 {
			in.listTools(env.Stdout, server.Tools)
			return nil
		}
		t, err := findTool(server.Tools, args[0])
		if err != nil {
			return err
		}
		if in.showHelp {
			in.describeTool(env.Stdout, t)
			return nil
		}
		arguments, err := readArguments(t, args[1:], env.Stdin)
		if err != nil {
			return err
		}
		client, err := server.Connect(ctx)
		if err != nil {
			return err
		}
		defer client.Close()
		reply, err := client.Call(ctx, t.Name, arguments)
		if err != nil {
			return err
		}
		return printReply(env.Stdout, reply)
	})
}

func findTool(tools []tool.Tool, name string) (tool.Tool, error) {
	var names []string
	for _, t := range tools {
		if t.Name == name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return tool.Tool{}, fmt.Errorf("no tool %q with these settings; the tools are %s, and --help lists the settings that add others", name, strings.Join(names, ", "))
}

func (in *invocation[C]) listTools(out io.Writer, tools []tool.Tool) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	for _, t := range tools {
		firstSentence, _, _ := strings.Cut(t.Description, ". ")
		fmt.Fprintf(w, "%s\t%s\n", t.Name, strings.TrimSuffix(firstSentence, "."))
	}
	fmt.Fprintf(w, "\n%s call TOOL --help shows a tool's arguments.\n", in.program())
}

func (in *invocation[C]) describeTool(out io.Writer, t tool.Tool) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintf(w, "Usage: %s call %s [NAME=VALUE]...\n\n%s (%s)\n\n", in.program(), t.Name, t.Description, t.Effect)
	for _, a := range t.Arguments() {
		kind := a.Type
		if a.Required {
			kind += ", required"
		}
		notes := slices.DeleteFunc([]string{a.Description, a.Allowed}, func(note string) bool { return note == "" })
		fmt.Fprintf(w, "  %s\t%s\t%s\n", a.Name, kind, strings.Join(notes, "; "))
	}
	fmt.Fprint(w, "\nRepeat a name to make a list. NAME.KEY=VALUE fills an object, NAME=@FILE reads a value\nfrom a file, and @FILE reads all of them as one JSON object.\n")
}

// printReply saves each image to a file and prints its path in its place.
func printReply(w io.Writer, reply tool.Reply) error {
	for _, block := range reply.Blocks {
		if block.MIMEType == "" {
			fmt.Fprintln(w, block.Text)
			continue
		}
		file, err := os.CreateTemp("", "rpa-mcp-*."+path.Base(block.MIMEType))
		if err != nil {
			return err
		}
		_, err = file.Write(block.Image)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		fmt.Fprintln(w, "Image:", file.Name())
	}
	if reply.IsError {
		return ErrFailed
	}
	return nil
}
