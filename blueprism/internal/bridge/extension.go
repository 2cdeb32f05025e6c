package bridge

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
)

var vendorName = regexp.MustCompile(`(?i)blue ?prism`)

// Extension returns the name and version of Blue Prism's extension in a browser's
// user data folder. It goes by name, because each release has its own id.
func Extension(userDataDir string) (string, error) {
	root := os.DirFS(userDataDir)
	manifests, _ := fs.Glob(root, "*/Extensions/*/*/manifest.json")
	for _, file := range manifests {
		var manifest struct{ Name, Version string }
		data, err := fs.ReadFile(root, file)
		if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &manifest) != nil {
			continue
		}
		if vendorName.MatchString(manifest.Name) {
			return manifest.Name + " " + manifest.Version, nil
		}
		if strings.HasPrefix(manifest.Name, "__MSG_") && translatesToVendor(root, path.Dir(file)) {
			return "Blue Prism " + manifest.Version, nil
		}
	}
	return "", errors.New("the robot profile has no extension named Blue Prism")
}

func translatesToVendor(root fs.FS, extension string) bool {
	translations, _ := fs.Glob(root, extension+"/_locales/en*/messages.json")
	for _, file := range translations {
		if data, err := fs.ReadFile(root, file); err == nil && vendorName.Match(data) {
			return true
		}
	}
	return false
}
