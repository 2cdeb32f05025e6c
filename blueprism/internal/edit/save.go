package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/rpa-mcp.git/blueprism/internal/loader"
	"example.com/rpa-mcp.git/blueprism/internal/model"
)

// Changed returns the edited documents, under the paths of their originals.
func (r *Result) Changed() []*model.Document {
	var changed []*model.Document
	for i, doc := range r.After.Exports.Documents {
		if doc.Root != r.Before.Exports.Documents[i].Root {
			changed = append(changed, doc)
		}
	}
	return changed
}

// Save writes the result of editing input, a file or a folder. It replaces nothing,
// and leaves no file behind when it fails. A folder's exports are all written to
// the folder output, unless output is named as an export and only one has changed.
func (r *Result) Save(input, output string) error {
	source, err := os.Stat(input)
	if err != nil {
		return err
	}
	if liesIn(output, source) {
		return errors.New("it is the input, or lies inside it, and the input is never written; give another path")
	}
	changed := r.Changed()
	switch {
	case !source.IsDir():
		changed = r.After.Exports.Documents
	case !loader.HasExportExtension(output):
		return r.saveFolder(input, output)
	case len(changed) != 1:
		return fmt.Errorf("the edits change %d files of the folder, so give a new folder", len(changed))
	}
	_, err = create(output, changed[0].Bytes())
	return err
}

// liesIn reports whether a path, or a folder above it, is the given file under any name.
func liesIn(path string, file fs.FileInfo) bool {
	path, err := filepath.Abs(path)
	if err != nil {
		return false
	}
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, file) {
			return true
		}
	}
	return false
}

func (r *Result) saveFolder(input, output string) (err error) {
	var made []string
	defer func() {
		if err == nil {
			return
		}
		for _, path := range slices.Backward(made) {
			_ = os.Remove(path) // The first failure is the one to report.
		}
	}()
	for _, doc := range r.After.Exports.Documents {
		relative, err := filepath.Rel(input, doc.Path)
		if err != nil {
			return err
		}
		path := filepath.Join(output, relative)
		created, err := create(path, doc.Bytes())
		if err != nil {
			return err
		}
		if created {
			made = append(made, path)
		}
	}
	return nil
}

// create writes a new file. One that already holds these bytes, as after a call that is repeated, is left alone.
func create(path string, data []byte) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		if existing, err := model.ReadFile(path); err == nil && bytes.Equal(existing, data) {
			return false, nil
		}
		return false, fmt.Errorf("%s exists, and is never replaced; give a new name", path)
	}
	if err != nil {
		return false, err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err != nil {
		return false, errors.Join(err, os.Remove(path))
	}
	return true, nil
}
