package webpage

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/rpa-mcp.git/shared/phrase"
)

// Index is the file of a manual's first page, which holds the search.
const Index = "index.html"

// manualMark is near the start of each page of a manual; see frame.html.
const manualMark = `<meta name="generator" content="rpa-mcp manual">`

// Link is an entry of a manual's menu.
type Link struct{ Text, File string }

// Manual is pages in one folder, which link to each other by file name. All the
// text of its pages can be searched.
type Manual struct {
	Title string
	// Menu follows the title at the top of every page.
	Menu  []Link
	Pages []Page

	// repeats counts the uses of each stem of a file name.
	repeats map[string]int
}

// FileName returns a new name for a page, such as "bot-invoice-intake.html". It is
// safe in a link and on every file system, whatever the name holds. Kind is a word
// in lower case, which keeps it from names such as "con" and "index".
func (m *Manual) FileName(kind, name string) string {
	const maxBytes = 80
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	stem, _ := phrase.FirstBytes(kind+"-"+strings.Join(words, "-"), maxBytes)
	if m.repeats == nil {
		m.repeats = map[string]int{}
	}
	m.repeats[stem]++
	if n := m.repeats[stem]; n > 1 {
		return fmt.Sprintf("%s_%d.html", stem, n) // no stem holds an underscore
	}
	return stem + ".html"
}

// Write writes the pages to a folder, and removes those of an earlier manual that
// are no longer needed. It refuses, before writing anything, to replace a file that
// is not a manual's page.
func (m *Manual) Write(dir string) error {
	for _, page := range m.Pages {
		path := filepath.Join(dir, page.File)
		ours, err := isManualPage(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if !ours {
			return fmt.Errorf("%s is not a page of an earlier manual, and would be replaced; choose another folder", path)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	template := newFrameTemplate()
	written := map[string]bool{}
	for _, page := range m.Pages {
		f := frame{Page: page, Manual: m}
		if page.File == Index {
			f.Search = m.searchEntries()
		}
		content, err := f.bytes(template)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, page.File), content, 0o644); err != nil {
			return err
		}
		written[page.File] = true
	}
	return removeOtherPages(dir, written)
}

func removeOtherPages(dir string, keep map[string]bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if keep[entry.Name()] || filepath.Ext(entry.Name()) != ".html" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if ours, _ := isManualPage(path); ours { // a file that cannot be read is left alone
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

func isManualPage(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 256))
	return bytes.Contains(head, []byte(manualMark)), err
}

// searchEntry is the text of one page, as search.js reads it.
type searchEntry struct {
	File  string   `json:"file"`
	Title string   `json:"title"`
	Lines []string `json:"lines"`
}

// These patterns are exact for html/template's output, which escapes each < and > in text.
var (
	drawing  = regexp.MustCompile(`(?s)<svg.*?</svg>|<thead.*?</thead>`)
	blockEnd = regexp.MustCompile(`</(?:p|li|tr|dd|h\d|div|pre|summary)>`)
	tag      = regexp.MustCompile(`<[^>]*>`)
)

// searchEntries leaves out the index, which only repeats the other pages.
func (m *Manual) searchEntries() []searchEntry {
	var entries []searchEntry
	for _, page := range m.Pages {
		if page.File == Index && len(m.Pages) > 1 {
			continue
		}
		lines := []string{page.Subtitle}
		for _, block := range blockEnd.Split(drawing.ReplaceAllString(string(page.Body), ""), -1) {
			text := html.UnescapeString(tag.ReplaceAllString(block, " "))
			lines = append(lines, strings.Join(strings.Fields(text), " "))
		}
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
		entries = append(entries, searchEntry{File: page.File, Title: page.Title, Lines: lines})
	}
	return entries
}
