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

// Limits on one export or folder. Files other than JSON do not count, as only
// their start is read.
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
	ctx context.Context
	set *Set
	// buffer holds the file that was read last.
	buffer       bytes.Buffer
	visit        func(*File)
	files, bytes int
}

func (l *loader) file(name string) error {
	archive, err := zip.OpenReader(name)
	if archive != nil {
		defer archive.Close()
		return l.zip(name, &archive.Reader)
	}
	if strings.EqualFold(filepath.Ext(name), ".zip") {
		return fmt.Errorf("the export is damaged or truncated: %w", err)
	}
	content, err := l.read(func() (io.ReadCloser, error) { return os.Open(name) }, surelyBot)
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
				if err := l.add(f, surelyBot, func() (io.ReadCloser, error) { return os.Open(name) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *loader) zip(name string, archive *zip.Reader) error {
	declared := declaredBots(archive)
	for _, entry := range archive.File {
		// Older exports use backslashes.
		inside := strings.ReplaceAll(entry.Name, `\`, "/")
		if slices.Contains(strings.Split(inside, "/"), "..") || path.IsAbs(inside) || strings.Index(inside, ":") == 1 {
			return fmt.Errorf("entry %q climbs out of the export's folder; export it again", entry.Name)
		}
		if strings.HasSuffix(inside, "/") {
			continue
		}
		expected := expect(inside, declared)
		if entry.UncompressedSize64 > MaxBytes && expected != anyFile {
			return fmt.Errorf("entry %q expands past the limit of %d MiB", entry.Name, MaxBytes>>20)
		}
		f := fileAt(inside, name)
		f.Entry = entry.Name
		if err := l.add(f, expected, entry.Open); err != nil {
			return fmt.Errorf("entry %q: %w", entry.Name, err)
		}
	}
	return nil
}

func (l *loader) folder(root string) error {
	declared := declaredBots(os.DirFS(root))
	return fs.WalkDir(os.DirFS(root), ".", func(inside string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		l.files++
		if l.files > maxFiles {
			return errTooMuch
		}
		if entry.IsDir() && inside != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		name := filepath.Join(root, inside)
		location := absolute(name)
		return l.add(fileAt(location, name), expect(location, declared), func() (io.ReadCloser, error) { return os.Open(name) })
	})
}

// add keeps a bot, or a file that was meant to be one with its problem.
func (l *loader) add(f *File, expected expectation, open func() (io.ReadCloser, error)) error {
	content, err := l.read(open, expected)
	if err != nil && expected == anyFile && content == nil && l.ctx.Err() == nil && fileExtension.MatchString(f.Name) {
		return nil // such as a workbook that is open in Excel
	}
	if err != nil {
		return err
	}
	start := headOf(content)
	if !start.isObject() && !start.meantAsBot(expected) {
		return nil
	}
	if f.Bot, err = Parse(content); err != nil {
		if errors.Is(err, ErrNotBot) || !start.meantAsBot(expected) {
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

// read returns a file's content, or only its start when that shows it to be no bot.
func (l *loader) read(open func() (io.ReadCloser, error), expected expectation) ([]byte, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	r, err := open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := &l.buffer
	content.Reset()
	if _, err := content.ReadFrom(io.LimitReader(r, headBytes)); err != nil {
		return nil, err
	}
	if expected != surelyBot && !headOf(content.Bytes()).isObject() {
		return content.Bytes(), nil
	}
	_, err = content.ReadFrom(io.LimitReader(r, MaxBytes+1-headBytes))
	l.bytes += content.Len()
	if l.bytes > maxTotalBytes {
		err = errTooMuch
	}
	return content.Bytes(), err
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
