package profile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/rpa-mcp.git/shared/store"
	"golang.org/x/text/unicode/norm"
)

var errHeld = errors.New("another process holds the profile")

// folder is a browser's data folder, which this process holds. The system
// releases the lock if the process dies.
type folder struct {
	path      string
	lock      *flock.Flock
	temporary bool
}

func (m *Manager) folderPath(name string) string { return filepath.Join(m.dataDir, "profiles", name) }

func (m *Manager) lockPath(name string) string {
	return filepath.Join(m.dataDir, "locks", name+".lock")
}

// shareFolder reports whether the file system takes two names for one, as some do with
// names that differ in letter case or in how their accents are encoded.
func (m *Manager) shareFolder(known, name string) bool {
	if !strings.EqualFold(norm.NFC.String(known), norm.NFC.String(name)) {
		return false
	}
	// The file system is asked, with the lock file that the known name has or will have.
	if os.MkdirAll(filepath.Dir(m.lockPath(known)), 0o700) != nil {
		return false // claim reports why
	}
	if file, err := os.OpenFile(m.lockPath(known), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // nothing was written
	}
	knownFile, knownErr := os.Stat(m.lockPath(known))
	file, err := os.Stat(m.lockPath(name))
	return knownErr == nil && err == nil && os.SameFile(knownFile, file)
}

// claim locks a folder and then makes it, so that a sweep never meets a new one unlocked.
func (m *Manager) claim(name string) (*folder, error) {
	if err := os.MkdirAll(filepath.Dir(m.lockPath(name)), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set AUTOPILOT_DATA_DIR to a folder that you can write", err)
	}
	f := &folder{path: m.folderPath(name), lock: flock.New(m.lockPath(name)), temporary: strings.Contains(name, cloneMark)}
	locked, err := f.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock profile %s: %w", name, err)
	}
	if !locked {
		return nil, errHeld
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return nil, errors.Join(err, f.lock.Unlock())
	}
	return f, nil
}

// release unlocks the folder, and first deletes it if it is temporary.
func (f *folder) release() (err error) {
	if !f.temporary {
		return f.lock.Unlock()
	}
	err = errors.Join(store.RemoveAll(f.path), f.lock.Unlock())
	_ = os.Remove(f.lock.Path()) // a sweep elsewhere may have it open, or have removed it
	return err
}

// sweep deletes the clones that no process holds.
func (m *Manager) sweep() {
	entries, _ := os.ReadDir(m.folderPath("")) // none yet, or an error that the first call reports
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), cloneMark) || !instanceID.MatchString(entry.Name()) {
			continue
		}
		f, err := m.claim(entry.Name())
		if err == nil {
			clearSingleton(f.path)
			err = f.release()
		}
		if err != nil && !errors.Is(err, errHeld) {
			m.log.Warn("removing a leftover clone failed", "error", err)
		}
	}
}

// clearSingleton removes the marks by which a browser that was killed still
// claims a folder, and the socket that they point to in the temporary folder.
func clearSingleton(dir string) {
	if socket, err := os.Readlink(filepath.Join(dir, "SingletonSocket")); err == nil && filepath.Base(socket) == "SingletonSocket" {
		for _, path := range []string{socket, filepath.Join(filepath.Dir(socket), "SingletonCookie"), filepath.Dir(socket)} {
			_ = os.Remove(path) // may be gone
		}
	}
	for _, name := range []string{"SingletonSocket", "SingletonCookie", "SingletonLock"} {
		_ = os.Remove(filepath.Join(dir, name)) // may be gone
	}
}

// awaitSingleton waits for the browser of a process that has just died to finish
// saving the folder.
func awaitSingleton(ctx context.Context, dir string) {
	for deadline := time.Now().Add(5 * time.Second); ctx.Err() == nil && time.Now().Before(deadline) && browserRuns(dir); {
		time.Sleep(20 * time.Millisecond)
	}
	if !browserRuns(dir) {
		clearSingleton(dir)
	}
}

// browserRuns reports whether a browser listens on the folder's socket, which
// Windows does not use.
func browserRuns(dir string) bool {
	socket, err := os.Readlink(filepath.Join(dir, "SingletonSocket"))
	if err != nil {
		return false
	}
	conn, err := net.Dial("unix", socket)
	return err == nil && conn.Close() == nil
}

// worthCopying says whether a path in a browser's folder holds logins or site data.
func worthCopying(relative string) bool {
	parts := strings.Split(filepath.ToSlash(relative), "/")
	if parts[0] != "Default" {
		return relative == "." || relative == "Local State"
	}
	name := parts[len(parts)-1]
	return name != "LOCK" && (len(parts) != 2 || !strings.HasSuffix(name, "Cache") &&
		!slices.Contains([]string{"Sessions", "Session Storage", "Shared Dictionary", "blob_storage"}, name))
}

// copyProfile counts the files that it cannot read, as happens on Windows to
// those that a running browser has open. A missing source leaves the copy empty.
func copyProfile(ctx context.Context, from, to string) (skipped int, err error) {
	err = fs.WalkDir(os.DirFS(from), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil && !worthCopying(relative) && entry.IsDir():
			return fs.SkipDir
		case err == nil && entry.IsDir():
			return os.MkdirAll(filepath.Join(to, relative), 0o700)
		case err == nil && worthCopying(relative) && entry.Type().IsRegular():
			var source *os.File
			if source, err = os.Open(filepath.Join(from, relative)); err == nil {
				defer source.Close()
				return writeCopy(filepath.Join(to, relative), source)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			skipped++
		}
		return nil
	})
	return skipped, err
}

func writeCopy(path string, source io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}
