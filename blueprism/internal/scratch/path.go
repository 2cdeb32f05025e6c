package scratch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// shareFolder holds the network shares, beside a folder for each drive.
const shareFolder = "UNC"

var (
	drivePrefix = regexp.MustCompile(`^[A-Za-z]:`)
	// reservedName matches the devices that Windows has in every folder.
	reservedName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// split turns a Windows path into the names of its folders and file, the first
// being its drive's. A relative path starts at C:\, and .. stops at the drive.
func split(windows string) ([]string, error) {
	rest := strings.ReplaceAll(strings.TrimSpace(windows), `\`, "/")
	top := "C"
	switch {
	case rest == "":
		return nil, errors.New("the path is blank")
	case strings.HasPrefix(rest, "//"):
		top = shareFolder
	case drivePrefix.MatchString(rest):
		top, rest = strings.ToUpper(rest[:1]), rest[2:]
	}
	if strings.ContainsFunc(rest, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*`, r) }) {
		return nil, fmt.Errorf("illegal characters in the path '%s'", windows)
	}
	names := []string{top}
	for name := range strings.SplitSeq(path.Clean("/"+rest), "/") {
		name = strings.TrimRight(name, ". ")
		if reservedName.MatchString(name) {
			return nil, fmt.Errorf("the path '%s' names a device", windows)
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

// windowsPath undoes split, for names that are joined by slashes.
func windowsPath(local string) string {
	top, rest, _ := strings.Cut(local, "/")
	rest = strings.ReplaceAll(rest, "/", `\`)
	if top == shareFolder {
		return `\\` + rest
	}
	return top + `:\` + rest
}

// Split is Path.GetDirectoryName and Path.GetFileName.
func Split(windows string) (folder, name string) {
	i := strings.LastIndexAny(windows, `\/`)
	folder = strings.ReplaceAll(windows[:max(i, 0)], "/", `\`)
	if i == 0 || len(folder) == 2 && drivePrefix.MatchString(folder) {
		folder += `\`
	}
	return folder, windows[i+1:]
}

// Join is Path.Combine: a name that starts at a root replaces the folder.
func Join(folder, name string) string {
	switch {
	case name == "":
		return folder
	case folder == "", drivePrefix.MatchString(name), name[0] == '\\', name[0] == '/':
		return name
	case strings.ContainsAny(folder[len(folder)-1:], `\/:`):
		return folder + name
	}
	return folder + `\` + name
}

// Matcher returns the test of a name against a pattern with * and ?, in any letter case.
func Matcher(pattern string) func(name string) bool {
	if pattern == "*.*" {
		pattern = "*"
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, ""))
	return regexp.MustCompile(`(?is)^` + strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(quoted) + `$`).MatchString
}
