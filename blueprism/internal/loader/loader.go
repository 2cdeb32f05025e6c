// Package loader reads export files and folders. A [Cache] parses each file
// once, for as long as the file stays as it was.
package loader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/model"
	"example.com/rpa-mcp.git/blueprism/internal/xmltree"
)

// The limits on one folder: its exports taken together, and all that it holds.
const (
	MaxFolderBytes   = 2 * model.MaxBytes
	MaxFolderEntries = 200_000
)

var extensions = []string{".bprelease", ".bpprocess", ".bpobject", ".xml"}

// HasExportExtension reports whether a file is named as an export may be.
func HasExportExtension(path string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// Load reads files, and the exports anywhere inside folders. A file that is
// named must parse. Inside a folder, XML of other kinds is passed over, and a
// broken export is listed in Unreadable.
func Load(ctx context.Context, paths ...string) (*Set, error) {
	return load(ctx, paths, nil)
}

// file is one that may be an export, with what came of reading it.
type file struct {
	path string
	info fs.FileInfo
	// named says that the caller gave the file itself, and not its folder.
	named bool

	doc *model.Document
	err error
	// foreign marks XML of another kind.
	foreign bool
	// sum identifies the bytes that were read, at the time checked.
	sum     uint64
	checked time.Time
}

// load is like Load. It parses only what has changed since earlier, which may
// be nil, and returns that very set if nothing has.
func load(ctx context.Context, paths []string, earlier *Set) (*Set, error) {
	files, err := list(ctx, paths)
	if err != nil {
		return nil, err
	}
	var known map[string]*file
	if earlier != nil {
		known = earlier.files
	}
	same := earlier != nil && len(known) == len(files)
	for i, f := range files {
		before := known[f.path]
		files[i] = refresh(ctx, f, before)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if f.named && files[i].err != nil {
			return nil, files[i].err
		}
		same = same && files[i] == before
	}
	if same {
		return earlier, nil
	}
	set := newSet(files)
	switch {
	case len(set.Documents) > 0:
		return set, nil
	case len(set.Unreadable) > 0:
		return nil, set.Unreadable[0].Err
	}
	return nil, fmt.Errorf("no Blue Prism export (%s) in %s", strings.Join(extensions, ", "), strings.Join(paths, ", "))
}

// refresh reads and parses a file, unless it holds what before does. Before may be nil.
func refresh(ctx context.Context, f, before *file) *file {
	if before != nil && before.isCurrent(f.info) {
		return before
	}
	f.checked = time.Now()
	data, err := model.ReadFile(f.path)
	if err != nil {
		f.err, f.info = err, nil
		return f
	}
	f.sum = checksum(data)
	if before != nil && before.sum == f.sum {
		before.info, before.checked = f.info, f.checked
		return before
	}
	f.doc, f.err = model.ParseFile(ctx, f.path, data)
	f.foreign = strings.EqualFold(filepath.Ext(f.path), ".xml") && isOtherXML(data, f.err)
	return f
}

var exportStart = regexp.MustCompile(`<process name=|<bpr:release|\bbpversion\b`)

// isOtherXML reports whether a file failed to parse because it is no export, rather than a broken one.
func isOtherXML(data []byte, err error) bool {
	if _, malformed := errors.AsType[*xmltree.SyntaxError](err); malformed {
		const opening = 2048
		// Without its zero bytes, UTF-16 markup reads as ASCII.
		return !exportStart.MatchString(strings.ReplaceAll(string(data[:min(len(data), opening)]), "\x00", ""))
	}
	_, other := errors.AsType[*model.NotExportError](err)
	return other
}

// list returns each file once, in order.
func list(ctx context.Context, paths []string) ([]*file, error) {
	var files []*file
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, &file{path: path, info: info, named: true})
			continue
		}
		inside, err := listFolder(ctx, path)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	if len(paths) == 1 {
		return files, nil
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(f *file) bool {
		repeated := seen[filepath.Clean(f.path)]
		seen[filepath.Clean(f.path)] = true
		return repeated
	}), nil
}

// listFolder lists what may be an export, leaving out hidden files and folders.
func listFolder(ctx context.Context, folder string) ([]*file, error) {
	var files []*file
	var total int64
	entries := 0
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", folder, err)
		case entries > MaxFolderEntries:
			return fmt.Errorf("%s holds more than %d files; give a smaller folder", folder, MaxFolderEntries)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case !HasExportExtension(name):
			return ctx.Err()
		}
		f := &file{path: filepath.Join(folder, name)}
		// A file that cannot be examined stays in the list, and is reported as unreadable.
		if info, err := os.Stat(f.path); err == nil {
			if !info.Mode().IsRegular() {
				return nil
			}
			f.info = info
			total += info.Size()
		}
		if total > MaxFolderBytes {
			return fmt.Errorf("%s holds more than %d MiB of exports; give a smaller folder", folder, MaxFolderBytes>>20)
		}
		files = append(files, f)
		return ctx.Err()
	})
	return files, err
}
