package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// maxDumps is fewer than the runs kept, because a dump can take megabytes.
const maxDumps = 50

// Dump describes the page at which a run failed. It is also the dump's meta.json.
type Dump struct {
	// Dir is empty once the dump has been pruned.
	Dir             string    `json:"dir"`
	Playbook        string    `json:"playbook"`
	Step            int       `json:"step"`
	Action          string    `json:"action"`
	Error           string    `json:"error"`
	Time            time.Time `json:"ts"`
	URL             string    `json:"url"`
	HTMLBytes       int       `json:"html_bytes,omitempty"`
	HTMLError       string    `json:"html_error,omitempty"`
	ScreenshotBytes int       `json:"screenshot_bytes,omitempty"`
	ScreenshotError string    `json:"screenshot_error,omitempty"`
}

func (l *Ledger) dumpsDir() string { return filepath.Join(l.dir, "autopilot-failures") }

// Dump writes page.html, page.png and meta.json to a new folder. The caller
// describes the failure in d, with the reason for a part that it could not get.
func (w *Writer) Dump(d Dump, html string, png []byte) (*Dump, error) {
	l := w.ledger
	html = l.mask(html)
	d.Playbook, d.Time, d.HTMLBytes, d.ScreenshotBytes = w.run.Name, Now(), len(html), len(png)
	for _, text := range []*string{&d.Action, &d.Error, &d.URL, &d.HTMLError, &d.ScreenshotError} {
		*text = l.clean(*text, maxMessage)
	}
	var err error
	if d.Dir, err = newFolder(l.dumpsDir(), d.Time.Format("20060102T150405Z")+"-"+d.Playbook); err != nil {
		return nil, fmt.Errorf("write the failure dump: %w", err)
	}
	meta, err := json.MarshalIndent(d, "", "  ")
	for name, content := range map[string][]byte{"page.html": []byte(html), "page.png": png, "meta.json": meta} {
		if len(content) > 0 {
			err = errors.Join(err, os.WriteFile(filepath.Join(d.Dir, name), content, 0o600))
		}
	}
	if err != nil {
		return &d, fmt.Errorf("write the failure dump: %w", err)
	}
	return &d, nil
}

// newFolder numbers a name that is taken.
func newFolder(parent, name string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	first := filepath.Join(parent, filepath.Base(name))
	for path, n := first, 2; ; path, n = fmt.Sprintf("%s-%d", first, n), n+1 {
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}
