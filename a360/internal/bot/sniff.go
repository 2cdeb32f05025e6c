package bot

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how much of a file decides whether the rest is read.
const headBytes = 4096

// expectation is what a file's place says about it, before it is opened.
type expectation int

const (
	// anyFile may be a bot, if it reads as one.
	anyFile expectation = iota
	// likelyBot is named as a bot is, without an extension.
	likelyBot
	// surelyBot is declared a bot by an export's manifest or by the Git layout.
	surelyBot
)

// fileExtension matches an ending such as .py or .mp4, and not the end of "Log v1.2".
var fileExtension = regexp.MustCompile(`(?:^\.|\.[A-Za-z][A-Za-z\d]{0,9}$)`)

// expect judges a file by its location, which has forward slashes.
func expect(location string, declared map[string]bool) expectation {
	dir, base := path.Split(location)
	switch {
	case declared[PathKey(fileAt(location, "").Path)], base == "content.json" && strings.HasPrefix(path.Base(dir), "bot_"):
		return surelyBot
	case !fileExtension.MatchString(base):
		return likelyBot
	}
	return anyFile
}

// head is the start of a file, without what an encoding or an editor puts in
// front of or between ASCII characters.
type head string

func headOf(content []byte) head {
	text := strings.ReplaceAll(string(content[:min(len(content), headBytes)]), "\x00", "")
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		text = strings.TrimPrefix(text, mark)
	}
	return head(strings.TrimSpace(text))
}

func (h head) isObject() bool { return strings.HasPrefix(string(h), "{") }

// botOpening matches how a bot's JSON begins, however soon it is cut off. Other
// JSON has a "nodes" list too, so a whole first key of a node must be a bot's.
var botOpening = regexp.MustCompile(`^\{\s*"(?:triggers"\s*:\s*\[\s*\]\s*,\s*")?nodes"\s*:\s*\[\s*(?:\{\s*(?:"uid"|"\w*$|$)|$)|"commandName"\s*:`)

// meantAsBot reports whether a file that does not parse is a damaged bot, and
// not some other file.
func (h head) meantAsBot(e expectation) bool {
	switch e {
	case surelyBot:
		return true
	case likelyBot:
		return h == "" || h.isObject()
	}
	return h.isObject() && botOpening.MatchString(string(h))
}

// declaredBots returns the [PathKey] of each task bot in an export's manifest.
// A manifest that cannot be read declares none, and the files speak for themselves.
func declaredBots(export fs.FS) map[string]bool {
	file, err := export.Open("manifest.json")
	if err != nil {
		return nil
	}
	defer file.Close()
	var manifest struct {
		Files []struct {
			Path string `json:"path"`
			Type string `json:"contentType"`
		} `json:"files"`
	}
	text := transform.NewReader(io.LimitReader(file, MaxBytes), unicode.BOMOverride(transform.Nop))
	_ = json.NewDecoder(text).Decode(&manifest)
	declared := map[string]bool{}
	for _, f := range manifest.Files {
		declared[PathKey(f.Path)] = strings.HasPrefix(f.Type, "application/vnd.aa.taskbot")
	}
	return declared
}

// FromExport returns the JSON of the bot at a repository path in an export zip.
func FromExport(ctx context.Context, export []byte, repositoryPath string) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	if archive == nil {
		return nil, fmt.Errorf("the export is damaged or truncated: %w", err)
	}
	for _, entry := range archive.File {
		if PathKey(entry.Name) == PathKey(repositoryPath) {
			l := loader{ctx: ctx}
			return l.read(entry.Open, surelyBot)
		}
	}
	return nil, errors.New("the export does not hold the bot")
}
