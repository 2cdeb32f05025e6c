package playbook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/rpa-mcp.git/shared/store"
)

const (
	extension    = ".json"
	maxNameBytes = 200
	maxFileBytes = 4 << 20
)

// ErrNotFound is wrapped when no playbook has a name.
var ErrNotFound = errors.New("not found")

// unportable matches the names that some system cannot give a file.
var unportable = regexp.MustCompile(`(?i)[<>:"|?*]|^ |[ .]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// Store is the folder of playbook files. Several processes may share it.
type Store struct{ dir string }

// NewStore returns the store in a data folder.
func NewStore(dataDir string) Store { return Store{filepath.Join(dataDir, "playbooks")} }

// Path returns the file of a playbook, and refuses a name that is not a plain
// file name.
func (s Store) Path(name string) (string, error) {
	isUnsafe := func(r rune) bool { return r == '/' || r == '\\' || r < ' ' }
	if strings.TrimSpace(name) == "" || len(name) > maxNameBytes || name[0] == '.' ||
		strings.ContainsFunc(name, isUnsafe) || !filepath.IsLocal(name+extension) {
		return "", fmt.Errorf("playbook name %.60q is not a plain file name; use 1 to %d letters, digits, - or _", name, maxNameBytes)
	}
	return filepath.Join(s.dir, name+extension), nil
}

// Load reads a playbook. Its name is that of its file.
func (s Store) Load(name string) (Playbook, error) {
	path, err := s.Path(name)
	if err != nil {
		return Playbook{}, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Playbook{}, notFound(name)
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return Playbook{}, fmt.Errorf("%s is not a file of at most %d bytes", path, maxFileBytes)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return Playbook{}, err
	}
	book, err := decode(content)
	if err != nil {
		return Playbook{}, fmt.Errorf("%s: %w", path, err)
	}
	book.Name = name
	return book, nil
}

// Names lists the playbooks in alphabetical order.
func (s Store) Names() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, name)
		}
	}
	return names, nil
}

// Save writes a playbook. One that it replaces passes on its history.
func (s Store) Save(book Playbook) error {
	path, err := s.Path(book.Name)
	if err != nil {
		return err
	}
	return s.locked(func() error {
		old, err := s.Load(book.Name)
		switch {
		case err == nil:
			book.History, book.otherKeys = old.History, old.otherKeys
			for key := range addedKeys() {
				delete(book.otherKeys, key)
			}
		case errors.Is(err, errNewerFormat):
			return err
		case unportable.MatchString(book.Name):
			return fmt.Errorf("playbook name %q cannot be a file name on every system; use letters, digits, - or _", book.Name)
		}
		if book.Created == "" {
			book.Created = today()
		}
		book.Version = book.lowestVersion()
		return write(path, book)
	})
}

// Count adds a run to a playbook's history, unless it has since been deleted.
func (s Store) Count(name string, success bool) error {
	path, err := s.Path(name)
	if err != nil {
		return err
	}
	return s.locked(func() error {
		book, err := s.Load(name)
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		if success {
			book.SuccessCount++
			book.LastSuccess = new(today())
		} else {
			book.FailCount++
		}
		return write(path, book)
	})
}

// Delete removes a playbook.
func (s Store) Delete(name string) error {
	path, err := s.Path(name)
	if err != nil {
		return err
	}
	err = s.locked(func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return notFound(name)
	}
	return err
}

// locked keeps a counter's update from undoing another update, save or delete.
func (s Store) locked(change func() error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(s.dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}

// write follows a link, so that a playbook kept in a repository stays there.
func write(path string, book Playbook) error {
	content, err := book.encode()
	if err != nil {
		return err
	}
	if len(content) > maxFileBytes {
		return fmt.Errorf("the playbook takes %d bytes, and the limit is %d; split it", len(content), maxFileBytes)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return store.WriteFile(path, content)
}

func notFound(name string) error {
	return fmt.Errorf("playbook %q %w; call list_playbooks", name, ErrNotFound)
}

func today() string { return time.Now().Format(time.DateOnly) }
