// Package store keeps a server's state on disk: a private folder, whole files
// and versioned SQLite databases.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Dir returns the absolute path of a server's state folder without creating it:
// override if set, else rpa-mcp/<server> in the user's data directory.
func Dir(override, server string, getenv func(string) string) (string, error) {
	if override != "" {
		return filepath.Abs(override)
	}
	var data string
	switch home := getenv("HOME"); {
	case runtime.GOOS == "windows":
		data = cmp.Or(getenv("LOCALAPPDATA"), getenv("APPDATA"))
	case runtime.GOOS == "darwin" && home != "":
		data = filepath.Join(home, "Library", "Application Support")
	case filepath.IsAbs(getenv("XDG_DATA_HOME")):
		data = getenv("XDG_DATA_HOME")
	case home != "":
		data = filepath.Join(home, ".local", "share")
	}
	if data == "" {
		return "", errors.New("no home folder is set; name a state folder in this server's settings (see --help)")
	}
	return filepath.Join(data, "rpa-mcp", server), nil
}

// WriteFile replaces a file whole, so that a reader or a crash never meets half
// of it. The file and any new folder are private to the user.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return Rename(temp.Name(), path)
}
