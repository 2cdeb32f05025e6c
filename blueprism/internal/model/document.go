// Package model reads and writes Blue Prism exports.
//
// [Parse] gives a [Document]: an XML tree that keeps every byte of the file, and typed
// views of it. The views are read-only and safe for concurrent use. To write new
// work, fill in the same types and pass them to [EncodeDefinition] or
// [EncodeRelease]. Lookups such as [Definition.Stage], and fields described as
// derived, exist only after parsing.
package model

import (
	"context"
	"fmt"
	"os"

	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// MaxBytes is the limit on one file.
const MaxBytes = 256 << 20

// Document is one export file.
type Document struct {
	// Path is the file that was read.
	Path string
	*xmltree.Tree
	// Release is nil when the file is a single process or object.
	Release *Release
	// Definitions are the processes and objects, in the file's order.
	Definitions []*Definition
}

// NotExportError is well-formed XML that is not a Blue Prism export.
type NotExportError struct{ Root *xmltree.Node }

func (e *NotExportError) Error() string {
	return fmt.Sprintf("line %d: not a Blue Prism export: the root element is <%s>, not a <process> or <bpr:release> of Blue Prism", e.Root.Line, e.Root.Name)
}

var errTooLarge = fmt.Errorf("the file is too large: it passes the limit of %d MiB; export it in several releases", MaxBytes>>20)

// ReadFile returns the bytes of a regular file that is within [MaxBytes].
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxBytes:
		return nil, fmt.Errorf("%s: %d bytes: %w", path, info.Size(), errTooLarge)
	}
	return os.ReadFile(path)
}

// Load reads and parses one file. Package loader reads folders, and remembers what it has read.
func Load(path string) (*Document, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseFile(context.Background(), path, data)
}

// ParseFile is like [Parse] for the bytes of a file, which its error names.
func ParseFile(ctx context.Context, path string, data []byte) (*Document, error) {
	doc, err := parse(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	doc.Path = path
	return doc, nil
}

// Parse reads a release, a process or an object; the root element says which.
// It accepts faulty logic, such as links to nowhere, which is for a review to find.
func Parse(data []byte) (*Document, error) { return parse(context.Background(), data) }

func parse(ctx context.Context, data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	tree, err := xmltree.Parse(ctx, data)
	if err != nil {
		return nil, err
	}
	root := tree.Root
	isProcess := root.Name == "process" && (root.Attr("bpversion") != "" || root.Child("stage") != nil)
	isRelease := root.Name == "release" && root.Child("contents") != nil
	if !isProcess && !isRelease {
		return nil, &NotExportError{Root: root}
	}
	return new(Document).WithTree(tree), nil
}

// WithTree returns the document of an edited tree. It shares the definitions that the edit left alone.
func (d *Document) WithTree(tree *xmltree.Tree) *Document {
	edited := &Document{Path: d.Path, Tree: tree}
	if tree.Root.Name == "process" {
		edited.Definitions = []*Definition{readDefinition(tree.Root)}
		return edited
	}
	known := make(map[*xmltree.Node]*Definition, len(d.Definitions))
	for _, def := range d.Definitions {
		known[def.Node] = def
	}
	edited.Release = readRelease(tree.Root, known)
	edited.Definitions = edited.Release.Definitions
	return edited
}
