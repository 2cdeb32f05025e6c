package bot

import (
	"slices"
	"strings"
	"time"
)

// File is a bot with its place in a Control Room, an export or a folder.
type File struct {
	// ID is empty for a file on disk.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Path is in the repository, such as Automation Anywhere\Bots\Finance\Invoices.
	Path string `json:"path,omitempty"`
	// Source is the file on disk that it was read from.
	Source string `json:"-"`
	// Entry is its name inside Source, if that is a zip.
	Entry    string    `json:"-"`
	Modified time.Time `json:"modified,omitzero"`
	// Hash identifies the content in the archive.
	Hash string `json:"hash,omitempty"`
	// Archived marks an earlier version, taken because the bot has changed since.
	Archived bool `json:"archived,omitempty"`
	// Version is the Control Room's number for this content, or 0 if that is unknown.
	Version int `json:"version,omitempty"`
	// OtherVersion, if set, says that a run used another version than this, and why that is out of reach.
	OtherVersion string `json:"other_version,omitempty"`
	// Problem says why Bot is nil.
	Problem string `json:"problem,omitempty"`
	Bot     *Bot   `json:"-"`
}

// Set is bots that may call each other.
type Set struct {
	Files  []*File
	byPath map[string]*File
	byName map[string][]*File
}

// Add adds a file to the set.
func (s *Set) Add(f *File) {
	if s.byPath == nil {
		s.byPath, s.byName = map[string]*File{}, map[string][]*File{}
	}
	s.Files = append(s.Files, f)
	s.byName[strings.ToLower(f.Name)] = append(s.Named(f.Name), f)
	if f.Path != "" {
		s.byPath[PathKey(f.Path)] = f
	}
}

// ByPath returns the file at a repository path, or nil.
func (s *Set) ByPath(path string) *File { return s.byPath[PathKey(path)] }

// Named returns the files with a name, in any case.
func (s *Set) Named(name string) []*File { return slices.Clip(s.byName[strings.ToLower(name)]) }

// Callee returns the file that an action of caller runs, or nil.
func (s *Set) Callee(caller *File, a *Action) *File {
	call, _ := a.Call()
	if call.Self {
		return caller
	}
	return s.Called(call.Path)
}

// Called returns the file that a call to a repository path runs, or nil.
func (s *Set) Called(path string) *File {
	if f := s.ByPath(path); f != nil {
		return f
	}
	// A loose file on disk has only its name to go by.
	if named := s.Named(BaseName(path)); len(named) == 1 && named[0].Source != "" && !strings.HasPrefix(named[0].Path, repositoryRoot) {
		return named[0]
	}
	return nil
}
