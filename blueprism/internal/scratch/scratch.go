// Package scratch gives a rehearsal the disks of a Windows robot, inside one
// local folder. Paths are written as on Windows, in any letter case, and none
// leads outside that folder.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The limits on one file, on all files together, and on the files and folders.
const (
	MaxFileBytes  = 64 << 20
	MaxTotalBytes = 512 << 20
	MaxEntries    = 100_000
)

// ErrFull is the error of a write that passes a limit.
var ErrFull = fmt.Errorf("the scratch folder holds files of up to %d MiB, %d MiB in all, and %d entries", MaxFileBytes>>20, MaxTotalBytes>>20, MaxEntries)

// Folder is the robot's disks. The zero value has no local folder, and holds nothing.
type Folder struct {
	// Dir is the local folder. It is made when something is first written.
	Dir string
	// Now gives the time of a write, and Warn is told of a file or folder that the robot may have.
	Now  func() time.Time
	Warn func(string)

	top     Entry
	bytes   int64
	entries int
}

// Entry is a file or a folder.
type Entry struct {
	IsDir    bool
	Size     int64
	Modified time.Time

	// local is the path within the local folder, with slashes.
	local string
	// children are keyed by their names in lower case.
	children map[string]*Entry
	written  bool
}

// Name is the last part of the entry's path.
func (e *Entry) Name() string { return path.Base(e.local) }

// Path is the entry's whole Windows path.
func (e *Entry) Path() string { return windowsPath(e.local) }

// Children lists what a folder holds, by name.
func (e *Entry) Children() (children []*Entry) {
	for _, name := range slices.Sorted(maps.Keys(e.children)) {
		children = append(children, e.children[name])
	}
	return children
}

// Descendants lists what a folder and the folders inside it hold.
func (e *Entry) Descendants() (all []*Entry) {
	for _, child := range e.Children() {
		all = append(all, child)
		all = append(all, child.Descendants()...)
	}
	return all
}

// LocalPath is where an entry lies on this machine.
func (f *Folder) LocalPath(e *Entry) string { return filepath.Join(f.Dir, filepath.FromSlash(e.local)) }

// Written lists the files that were written and are still there.
func (f *Folder) Written() []*Entry {
	return slices.DeleteFunc(f.top.Descendants(), func(e *Entry) bool { return !e.written })
}

func (f *Folder) find(names []string) *Entry {
	entry := &f.top
	for _, name := range names {
		entry = entry.children[strings.ToLower(name)]
		if entry == nil {
			return nil
		}
	}
	return entry
}

// File returns the file at a path, or an error that wraps [fs.ErrNotExist].
func (f *Folder) File(windows string) (*Entry, error) {
	names, err := split(windows)
	if err != nil {
		return nil, err
	}
	entry := f.find(names)
	if entry == nil || entry.IsDir {
		return nil, notFoundError("Could not find file '" + windows + "'.")
	}
	return entry, nil
}

// Directory is like [Folder.File]. The root of a drive always exists.
func (f *Folder) Directory(windows string) (*Entry, error) {
	names, err := split(windows)
	if err != nil {
		return nil, err
	}
	entry := f.find(names)
	switch {
	case entry == nil && len(names) == 1:
		return &Entry{IsDir: true, local: names[0]}, nil
	case entry == nil || !entry.IsDir:
		return nil, notFoundError("Could not find a part of the path '" + windows + "'.")
	}
	return entry, nil
}

type notFoundError string

func (e notFoundError) Error() string { return string(e) }
func (notFoundError) Unwrap() error   { return fs.ErrNotExist }

// Needed is like [Folder.File], and warns of a file that is not there.
func (f *Folder) Needed(windows string) (*Entry, error) {
	entry, err := f.File(windows)
	if errors.Is(err, fs.ErrNotExist) && f.Warn != nil {
		f.Warn("the process needed " + windows + ", which is not in files")
	}
	return entry, err
}

// ReadFile returns a file's content.
func (f *Folder) ReadFile(windows string) ([]byte, error) {
	entry, err := f.Needed(windows)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(f.LocalPath(entry))
}

// MakeDirectory makes a folder and those above it.
func (f *Folder) MakeDirectory(windows string) error {
	names, err := split(windows)
	if err == nil {
		_, err = f.makeDirectory(names)
	}
	return err
}

func (f *Folder) makeDirectory(names []string) (*Entry, error) {
	if f.Dir == "" {
		return nil, fmt.Errorf("writing files without a scratch folder: %w", errors.ErrUnsupported)
	}
	folder := &f.top
	for _, name := range names {
		child := folder.children[strings.ToLower(name)]
		if child == nil {
			child = &Entry{IsDir: true, Modified: f.now(), local: path.Join(folder.local, name)}
			if err := f.checkRoom(0); err != nil {
				return nil, err
			}
			if err := os.MkdirAll(f.LocalPath(child), 0o700); err != nil {
				return nil, err
			}
			f.link(folder, child)
		}
		if !child.IsDir {
			return nil, fmt.Errorf("'%s' is a file, not a folder", child.Path())
		}
		folder = child
	}
	return folder, nil
}

func (f *Folder) link(folder, child *Entry) {
	if folder.children == nil {
		folder.children = map[string]*Entry{}
	}
	folder.children[strings.ToLower(child.Name())] = child
	f.entries++
}

func (f *Folder) checkRoom(growth int64) error {
	if f.entries >= MaxEntries || f.bytes+growth > MaxTotalBytes {
		return ErrFull
	}
	return nil
}

func (f *Folder) now() time.Time {
	if f.Now == nil {
		return time.Now()
	}
	return f.Now()
}

// WriteFile makes or replaces a file. Its folder is taken to exist on the robot.
func (f *Folder) WriteFile(windows string, content []byte) error {
	return f.write(windows, content, os.O_TRUNC)
}

// AppendFile is like [Folder.WriteFile], but keeps what the file holds.
func (f *Folder) AppendFile(windows string, content []byte) error {
	return f.write(windows, content, os.O_APPEND)
}

func (f *Folder) write(windows string, content []byte, mode int) error {
	names, err := split(windows)
	if err != nil {
		return err
	}
	above := names[:len(names)-1]
	if len(above) > 1 && f.find(above) == nil && f.Warn != nil {
		f.Warn("the folder " + windowsPath(path.Join(above...)) + " is not in files, and was assumed to exist on the robot")
	}
	entry, err := f.put(names, content, mode)
	if err == nil {
		entry.written = true
	}
	return err
}

func (f *Folder) put(names []string, content []byte, mode int) (*Entry, error) {
	last := len(names) - 1
	folder, err := f.makeDirectory(names[:last])
	if err != nil {
		return nil, err
	}
	entry, exists := folder.children[strings.ToLower(names[last])]
	if !exists {
		entry = &Entry{local: path.Join(folder.local, names[last])}
	}
	if entry.IsDir || last == 0 {
		return nil, fmt.Errorf("access to the path '%s' is denied: it is a folder", entry.Path())
	}
	size := int64(len(content))
	if mode == os.O_APPEND {
		size += entry.Size
	}
	if size > MaxFileBytes || f.checkRoom(size-entry.Size) != nil {
		return nil, ErrFull
	}
	file, err := os.OpenFile(f.LocalPath(entry), os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = file.Write(content)
	if !exists {
		f.link(folder, entry)
	}
	f.bytes += size - entry.Size
	entry.Size = size
	entry.Modified = f.now()
	return entry, errors.Join(err, file.Close())
}

// Remove deletes a file, or a folder with all that it holds.
func (f *Folder) Remove(entry *Entry) error {
	names := strings.Split(entry.local, "/")
	if len(names) == 1 {
		return fmt.Errorf("access to the path '%s' is denied", entry.Path())
	}
	if err := os.RemoveAll(f.LocalPath(entry)); err != nil {
		return err
	}
	for _, gone := range append(entry.Descendants(), entry) {
		f.bytes -= gone.Size
		f.entries--
	}
	delete(f.find(names[:len(names)-1]).children, strings.ToLower(entry.Name()))
	return nil
}

// CopyIn copies a local file, or a local folder with its files, to a Windows path.
func (f *Folder) CopyIn(windows, local string) error {
	names, err := split(windows)
	if err != nil {
		return err
	}
	local, err = filepath.EvalSymlinks(local)
	if err != nil {
		return err
	}
	return filepath.WalkDir(local, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(local, name)
		if err != nil {
			return err
		}
		inside, err := split("/" + relative)
		if err != nil {
			return err
		}
		return f.copyEntry(slices.Concat(names, inside[1:]), name, name == local)
	})
}

// copyEntry passes over a link or a device inside a folder, and refuses one that was named.
func (f *Folder) copyEntry(names []string, local string, named bool) error {
	info, err := os.Lstat(local)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		_, err = f.makeDirectory(names)
		return err
	case !info.Mode().IsRegular() && named:
		return fmt.Errorf("%s is neither a file nor a folder", local)
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > MaxFileBytes:
		return fmt.Errorf("%s: %w", local, ErrFull)
	}
	content, err := os.ReadFile(local)
	if err == nil {
		_, err = f.put(names, content, os.O_TRUNC)
	}
	return err
}
