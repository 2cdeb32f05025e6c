package fileserver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Policy decides which local files may be read for a web page, or written.
type Policy struct {
	home    string
	roots   []string
	private []privateFolder
}

type privateFolder struct {
	path, holds string
	// except is a folder inside it that is not private.
	except string
}

// NewPolicy refuses Bitwarden's folders, and all of dataDir but its downloads folder.
// If roots is not empty, it also refuses every file outside them.
func NewPolicy(roots []string, getenv func(string) string, dataDir string) Policy {
	p := Policy{home: getenv("HOME"), roots: roots}
	if p.home == "" {
		p.home = getenv("USERPROFILE")
	}
	p.private = []privateFolder{{path: dataDir, holds: "this server's logins and state", except: filepath.Join(dataDir, "downloads")}}
	for _, folder := range bitwardenFolders(p.home, getenv) {
		p.private = append(p.private, privateFolder{path: folder, holds: "Bitwarden's data"})
	}
	// Linux shows a process's environment, with its secrets, as a regular file.
	p.private = append(p.private, privateFolder{path: "/proc", holds: "the memory and environment of processes"})
	return p
}

// bitwardenFolders lists where the CLI and the desktop app keep a vault. The
// defaults count even when they are overridden: they may hold another account.
func bitwardenFolders(home string, getenv func(string) string) []string {
	folders := []string{getenv("BITWARDENCLI_APPDATA_DIR")}
	parents := []string{getenv("XDG_CONFIG_HOME"), getenv("APPDATA")}
	if home != "" {
		parents = append(parents, filepath.Join(home, ".config"), filepath.Join(home, "Library", "Application Support"))
	}
	for _, parent := range parents {
		if parent != "" {
			folders = append(folders, filepath.Join(parent, "Bitwarden CLI"), filepath.Join(parent, "Bitwarden"))
		}
	}
	return folders
}

// Resolve returns the absolute path, free of links, of a regular file that the
// policy allows. A leading ~ is the home folder.
func (p Policy) Resolve(path string) (string, error) {
	if strings.TrimSpace(path) == "" {
		return "", errors.New("path is empty; give the path of a local file")
	}
	resolved, err := realPath(p.expand(path))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("file not found: %s; give the path of a file on the server's machine", path)
	}
	if err != nil {
		return "", err
	}
	if err := p.allow(path, resolved); err != nil {
		return "", err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file; name one file", path)
	}
	return resolved, nil
}

// ResolveOutput is [Policy.Resolve] for a file to write, which need not exist.
// Its folder must.
func (p Policy) ResolveOutput(path string) (string, error) {
	if _, err := os.Lstat(p.expand(path)); err == nil || strings.TrimSpace(path) == "" {
		return p.Resolve(path)
	}
	folder, name := filepath.Split(p.expand(path))
	resolved, err := realPath(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder of %s does not exist; create it, or choose another", path)
	}
	if err != nil {
		return "", err
	}
	resolved = filepath.Join(resolved, name)
	if err := p.allow(path, resolved); err != nil {
		return "", err
	}
	return resolved, nil
}

// allow judges a resolved path, and names it as it was given.
func (p Policy) allow(given, resolved string) error {
	for _, folder := range p.private {
		if contains(p.expand(folder.path), resolved) && !contains(p.expand(folder.except), resolved) {
			return fmt.Errorf("refused: %s is inside %s, which holds %s; choose a file elsewhere", given, folder.path, folder.holds)
		}
	}
	if !p.inRoots(resolved) {
		return fmt.Errorf("refused: %s is outside AUTOPILOT_FILE_ROOTS; choose a file in %s", given, strings.Join(p.roots, " or "))
	}
	return nil
}

// ResolveAll is [Policy.Resolve] for several paths.
func (p Policy) ResolveAll(paths []string) ([]string, error) {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if resolved[i], err = p.Resolve(path); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}

func (p Policy) inRoots(path string) bool {
	for _, root := range p.roots {
		if contains(p.expand(root), path) {
			return true
		}
	}
	return len(p.roots) == 0
}

func (p Policy) expand(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || p.home == "" || (rest != "" && !os.IsPathSeparator(rest[0])) {
		return path
	}
	return p.home + rest
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// contains compares folders by identity, not by spelling, so that letter case,
// short names and links make no difference.
func contains(folder, path string) bool {
	want, err := os.Stat(folder)
	if err != nil {
		return false
	}
	for {
		if info, err := os.Stat(path); err == nil && os.SameFile(want, info) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}
