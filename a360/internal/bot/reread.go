package bot

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Rereader reads again the bots that were dropped during a [Scan]. It opens each
// zip once. Its zero value is ready, and must be closed.
type Rereader struct {
	zips    []*zip.ReadCloser
	entries map[string]map[string]*zip.File
}

// Read parses a file as it is on disk now.
func (r *Rereader) Read(ctx context.Context, f *File) (*Bot, error) {
	l := loader{ctx: ctx}
	content, err := l.read(func() (io.ReadCloser, error) { return r.open(f) }, surelyBot)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", f.Name, err)
	}
	return Parse(content)
}

func (r *Rereader) open(f *File) (io.ReadCloser, error) {
	if f.Entry == "" {
		return os.Open(f.Source)
	}
	if r.entries[f.Source] == nil {
		archive, err := zip.OpenReader(f.Source)
		if archive == nil {
			return nil, err
		}
		r.zips = append(r.zips, archive)
		if r.entries == nil {
			r.entries = map[string]map[string]*zip.File{}
		}
		r.entries[f.Source] = map[string]*zip.File{}
		for _, entry := range archive.File {
			r.entries[f.Source][entry.Name] = entry
		}
	}
	if entry := r.entries[f.Source][f.Entry]; entry != nil {
		return entry.Open()
	}
	return nil, fs.ErrNotExist
}

// Close closes the zips.
func (r *Rereader) Close() (err error) {
	for _, archive := range r.zips {
		err = errors.Join(err, archive.Close())
	}
	return err
}
