package bot

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on one export or folder. Package jars and images do not count, as they
// are never read.
const (
	maxTotalBytes = 1 << 30
	maxFiles      = 200_000
)

// repositoryRoot starts the path by which one bot calls another.
const repositoryRoot = "Automation Anywhere/"

var errTooMuch = fmt.Errorf("too large: the limit is %d MiB of bots in %d files; review a part of it", maxTotalBytes>>20, maxFiles)

// Load reads a bot's JSON file, an export zip, or a folder: one that the Git
// integration wrote, an unpacked export, or plain bot files. A file inside one of
// the first two folders brings the bots that it calls.
func Load(name string) (*Set, error) { return Scan(context.Background(), name, nil) }

// Scan is [Load] that can be cancelled, and that shows each file to visit, unless
// that is nil. Visit may drop the file's Bot, so that a large estate is never held whole.
func Scan(ctx context.Context, name string, visit func(*File)) (*Set, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	l := loader{ctx: ctx, set: &Set{}, visit: visit}
	switch {
	case info.IsDir():
		err = l.folder(name)
	case !info.Mode().IsRegular():
		err = errors.New("not a file or a folder")
	default:
		err = l.file(name)
	}
	if err == nil && len(l.set.Files) == 0 {
		err = errors.New("it holds no bots")
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return l.set, nil
}

type loader struct {
	ctx          context.Context
	set          *Set
	visit        func(*File)
	files, bytes int
}

func (l *loader) file(name string) error {
	archive, err := zip.OpenReader(name)
	if archive != nil {
		defer archive.Close()
		return l.zip(name, archive.File)
	}
	if strings.EqualFold(filepath.Ext(name), ".zip") {
		return fmt.Errorf("the export is damaged or truncated: %w", err)
	}
	content, err := l.read(func() (io.ReadCloser, error) { return os.Open(name) })
	if err != nil {
		return err
	}
	f := fileAt(absolute(name), name)
	if f.Bot, err = Parse(content); err != nil {
		return err
	}
	l.set.Add(f)
	// The calls are read from the bots, so none may be dropped until all are found.
	visit := l.visit
	l.visit = nil
	if at := strings.LastIndex(absolute(name), repositoryRoot); at >= 0 {
		err = l.callees(absolute(name)[:at])
	}
	for _, f := range l.set.Files {
		if visit != nil {
			visit(f)
		}
	}
	return err
}

// callees adds the bots that the set calls, where the export or Git folder at root has them.
func (l *loader) callees(root string) error {
	for i := 0; i < len(l.set.Files); i++ {
		if l.set.Files[i].Bot == nil {
			continue
		}
		for _, a := range l.set.Files[i].Bot.Lines {
			call, _ := a.Call()
			dir, base := path.Split(call.Path)
			if a.Off || !strings.HasPrefix(dir, repositoryRoot) || !filepath.IsLocal(call.Path) {
				continue
			}
			for _, inside := range []string{call.Path, dir + "bot_" + base + "/content.json"} {
				name := filepath.FromSlash(root + inside)
				if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || l.set.ByPath(call.Path) != nil {
					continue
				}
				f := &File{Name: base, Path: call.Path, Source: name}
				if err := l.add(f, inside, func() (io.ReadCloser, error) { return os.Open(name) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *loader) zip(name string, entries []*zip.File) error {
	for _, entry := range entries {
		// Older exports use backslashes.
		inside := strings.ReplaceAll(entry.Name, `\`, "/")
		if slices.Contains(strings.Split(inside, "/"), "..") || path.IsAbs(inside) || strings.Index(inside, ":") == 1 {
			return fmt.Errorf("entry %q climbs out of the export's folder; export it again", entry.Name)
		}
		if strings.HasSuffix(inside, "/") || !mayBeBot(inside) {
			continue
		}
		if entry.UncompressedSize64 > MaxBytes {
			return fmt.Errorf("entry %q expands past the limit of %d MiB", entry.Name, MaxBytes>>20)
		}
		f := fileAt(inside, name)
		f.Entry = entry.Name
		if err := l.add(f, inside, entry.Open); err != nil {
			return fmt.Errorf("entry %q: %w", entry.Name, err)
		}
	}
	return nil
}

func (l *loader) folder(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(inside string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if l.files++; l.files > maxFiles {
			return errTooMuch
		}
		if entry.IsDir() && inside != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !mayBeBot(inside) {
			return nil
		}
		name := filepath.Join(root, inside)
		return l.add(fileAt(absolute(name), name), inside, func() (io.ReadCloser, error) { return os.Open(name) })
	})
}

// mayBeBot rules out by extension, since a bot has none and its name may hold dots.
func mayBeBot(name string) bool {
	const others = " .jar .png .jpg .jpeg .gif .pdf .zip .dll .exe .xls .xlsx .xlsm .docx .csv .txt .md .xml .mp4 "
	extension := strings.ToLower(path.Ext(name))
	return extension == "" || !strings.Contains(others, " "+extension+" ")
}

// add keeps a bot, or a file that was meant to be one with its problem.
func (l *loader) add(f *File, inside string, open func() (io.ReadCloser, error)) error {
	content, err := l.read(open)
	if err != nil {
		return err
	}
	if f.Bot, err = Parse(content); err != nil {
		meant := path.Base(inside) == "content.json" || bytes.Contains(content[:min(len(content), 4096)], []byte(`"nodes"`))
		if errors.Is(err, ErrNotBot) || !meant {
			return nil
		}
		f.Problem = err.Error()
	}
	l.set.Add(f)
	if l.visit != nil {
		l.visit(f)
	}
	return nil
}

func (l *loader) read(open func() (io.ReadCloser, error)) ([]byte, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	r, err := open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if l.bytes += len(content); l.bytes > maxTotalBytes {
		return nil, errTooMuch
	}
	return content, err
}

func absolute(name string) string {
	if full, err := filepath.Abs(name); err == nil {
		name = full
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// fileAt derives the repository path, by which bots call each other, from where
// a file lies. The Git integration writes Dir/bot_Name/content.json.
func fileAt(location, source string) *File {
	if dir, base := path.Split(location); base == "content.json" && dir != "" {
		parent, folder := path.Split(strings.TrimSuffix(dir, "/"))
		location = parent + strings.TrimPrefix(folder, "bot_")
	}
	location = strings.TrimSuffix(location, ".json")
	if at := strings.LastIndex(location, repositoryRoot); at >= 0 {
		location = location[at:]
	}
	return &File{Name: path.Base(location), Path: location, Source: source}
}
