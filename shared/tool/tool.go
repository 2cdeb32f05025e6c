// Package tool is the one adapter over mcp-go. A handler takes and returns plain
// Go values; the adapter owns the schema, validation, deadline, panic recovery
// and encoding.
//
// Arguments are the fields of a struct, described by tags:
//
//	json:"name,omitempty"  the name; required unless omitempty
//	json:",inline"         splices in a struct's fields, as embedding does
//	jsonschema:"text"      the description
//	enum:"a,b"             the allowed strings
//	path:"true"            a file's path, which may come with the quotes of
//	                       Explorer's "Copy as path"
//	min:"0" max:"200"      the range of a number, or the length of a string or
//	                       array; enforced, but not listed, to save bytes
//	type:"array,string"    the JSON types of a [json.RawMessage], which the
//	                       handler decodes itself; use it for recursive types.
//	                       On a slice of such values, the types of its items.
//	                       All are accepted, but only the first is listed, as
//	                       some clients refuse a list of types
//	items:"string"         the listed type of such an array's items; "object"
//	                       by default
//
// A result is a string, a [Reply], or any other value, which is sent as JSON.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	// MaxText is the bound on the text of one result, in bytes. It is a backstop
	// that cuts blindly: a handler with much to say pages it, with [Page].
	MaxText = 16000
	// MaxArguments is the bound on the JSON arguments of one call, in bytes.
	MaxArguments = 1 << 20

	defaultTimeout = time.Minute
)

// Effect is what calling a tool can do. It decides the MCP annotations.
type Effect string

const (
	ReadOnly Effect = "read-only"
	Additive Effect = "additive"
	Acting   Effect = "acts"
	Gated    Effect = "gated write"
)

// Tool is a declaration made by [Read], [Add], [Act] or [Write].
type Tool struct {
	Name        string
	Description string
	Effect      Effect

	title   string
	offline bool
	inOrder bool
	timeout time.Duration
	args    *shape
	run     func(context.Context, json.RawMessage) (any, error)
}

// Handler does a tool's work. Its error becomes a result with isError set.
type Handler[In, Out any] func(context.Context, In) (Out, error)

// Read declares a tool that changes nothing.
func Read[In, Out any](name, description string, handle Handler[In, Out]) Tool {
	return declare(name, description, ReadOnly, handle)
}

// Add declares a tool that creates something local and destroys nothing.
func Add[In, Out any](name, description string, handle Handler[In, Out]) Tool {
	return declare(name, description, Additive, handle)
}

// Act declares a tool that may change things and needs no gate, such as a click.
func Act[In, Out any](name, description string, handle Handler[In, Out]) Tool {
	return declare(name, description, Acting, handle)
}

// Write declares a tool whose handler runs only when gate returns nil.
func Write[In, Out any](name, description string, gate func(In) error, handle Handler[In, Out]) Tool {
	return declare(name, description, Gated, func(ctx context.Context, in In) (out Out, err error) {
		if err := gate(in); err != nil {
			return out, err
		}
		return handle(ctx, in)
	})
}

func declare[In, Out any](name, description string, effect Effect, handle Handler[In, Out]) Tool {
	args := shapeOf(reflect.TypeFor[In](), "")
	return Tool{
		Name: name, Description: description, Effect: effect,
		timeout: defaultTimeout, args: args,
		run: func(ctx context.Context, raw json.RawMessage) (any, error) {
			var in In
			if err := args.decode(raw, reflect.ValueOf(&in).Elem(), ""); err != nil {
				return nil, err
			}
			return handle(ctx, in)
		},
	}
}

// WithTitle sets the name that a client shows to a person.
func (t Tool) WithTitle(title string) Tool {
	t.title = title
	return t
}

// Title is the one set by [Tool.WithTitle], or else the name in words:
// get_url is "Get URL".
func (t Tool) Title() string {
	if t.title != "" {
		return t.title
	}
	words := strings.Split(t.Name, "_")
	for i, word := range words {
		if slices.Contains([]string{"js", "pdf", "totp", "url"}, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	title := strings.Join(words, " ")
	return strings.ToUpper(title[:1]) + title[1:]
}

// Offline tells clients that the tool reaches nothing beyond this machine's files.
func (t Tool) Offline() Tool {
	t.offline = true
	return t
}

// WithTimeout replaces the default deadline of one minute.
func (t Tool) WithTimeout(d time.Duration) Tool {
	t.timeout = d
	return t
}

// WithoutArgumentDescriptions is for a tool that repeats another's arguments,
// whose descriptions need not be sent twice.
func (t Tool) WithoutArgumentDescriptions() Tool {
	for _, f := range t.args.fields {
		f.shape.description = ""
	}
	return t
}

// Hint adds the next action to an error.
func Hint(err error, next string) error {
	return fmt.Errorf("%w; %s", err, next)
}
