package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/rpa-mcp.git/shared/tool"
)

func (in *invocation[C]) call(ctx context.Context, env Env[C], args []string) error {
	if len(args) == 0 || len(args) > 2 {
		return ErrUsage
	}
	name := args[0]
	arguments, err := readArguments(args[1:], env.Stdin)
	if err != nil {
		return err
	}
	return in.withServer(ctx, env, func(server *tool.Server) error {
		var names []string
		for _, t := range server.Tools {
			names = append(names, t.Name)
		}
		if !slices.Contains(names, name) {
			return fmt.Errorf("no tool %q with these settings; the tools are %s", name, strings.Join(names, ", "))
		}
		client, err := server.Connect(ctx)
		if err != nil {
			return err
		}
		defer client.Close()
		reply, err := client.Call(ctx, name, arguments)
		if err != nil {
			return err
		}
		return printReply(env.Stdout, reply)
	})
}

func readArguments(args []string, stdin io.Reader) (json.RawMessage, error) {
	if len(args) == 0 {
		return json.RawMessage("{}"), nil
	}
	source := io.Reader(strings.NewReader(args[0]))
	if args[0] == "-" {
		source = transform.NewReader(stdin, unicode.BOMOverride(transform.Nop))
	}
	// Indentation does not count towards the adapter's limit, so read well past it.
	const limit = 8 * tool.MaxArguments
	text, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err != nil {
		return nil, fmt.Errorf("read the arguments: %w", err)
	}
	if len(text) > limit {
		return nil, fmt.Errorf("the arguments are too large; a call takes at most %d bytes", tool.MaxArguments)
	}
	var arguments json.RawMessage
	if err := json.Unmarshal(text, &arguments); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w; quote one object, or pass - and pipe it in", err)
	}
	return arguments, nil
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
