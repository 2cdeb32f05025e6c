// Package model reads and writes Blue Prism exports.
//
// [Parse] gives a [Document]: a tree that keeps every byte of the file, and typed
// views of it. The views are read-only and safe for concurrent use. To write new
// work, fill in the same types and pass them to [EncodeDefinition] or
// [EncodeRelease]. Lookups such as [Definition.Stage], and fields described as
// derived, exist only after parsing.
package model

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one file.
const (
	MaxBytes    = 256 << 20
	MaxElements = 10_000_000
	MaxDepth    = 256
)

const byteOrderMark = "\uFEFF"

// Document is one export file.
type Document struct {
	// Path is the file that [Load] read.
	Path string
	Root *Node
	// Release is nil when the file is a single process or object.
	Release *Release
	// Definitions are the processes and objects, in the file's order.
	Definitions []*Definition

	marked bool
	rest   string
}

// NotExportError is well-formed XML that is not a Blue Prism export.
type NotExportError struct{ Root *Node }

func (e *NotExportError) Error() string {
	return fmt.Sprintf("line %d: not a Blue Prism export: the root element is <%s>, not a <process> or <bpr:release> of Blue Prism", e.Root.Line, e.Root.Name)
}

var errTooLarge = fmt.Errorf("the file is too large: it passes the limit of %d MiB; export it in several releases", MaxBytes>>20)

// Load reads and parses a file.
func Load(path string) (*Document, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxBytes:
		return nil, fmt.Errorf("%s: %d bytes: %w", path, info.Size(), errTooLarge)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	doc.Path = path
	return doc, nil
}

// Parse reads a release, a process or an object; the root element says which.
// It accepts faulty logic, such as links to nowhere, which is for a review to find.
func Parse(data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	var source strings.Builder
	source.Grow(len(data))
	_, err := io.Copy(&source, transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	doc := &Document{marked: bytes.HasPrefix(data, []byte(byteOrderMark))}
	if doc.Root, doc.rest, err = readTree(source.String()); err != nil {
		return nil, err
	}
	switch {
	case doc.Root.Name == "release" && doc.Root.Child("contents") != nil:
		doc.Release = readRelease(doc.Root)
		doc.Definitions = doc.Release.Definitions
	case doc.Root.Name == "process" && (doc.Root.Attr("bpversion") != "" || doc.Root.Child("stage") != nil):
		doc.Definitions = []*Definition{readDefinition(doc.Root)}
	default:
		return nil, &NotExportError{doc.Root}
	}
	return doc, nil
}

// Bytes writes the tree. For a UTF-8 file that gives the bytes that were parsed.
func (d *Document) Bytes() []byte {
	var out bytes.Buffer
	if d.marked {
		out.WriteString(byteOrderMark)
	}
	d.Root.write(&out, 0)
	out.WriteString(d.rest)
	return out.Bytes()
}
