package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"
)

// maxRemoteFiles bounds the files that have to travel to a remote browser in one message.
const maxRemoteFiles = 32 << 20

// chooser is a file input that has asked for a file. Many are made for that
// alone, and never put in the page where a target could find them.
type chooser struct {
	BackendNodeID proto.DOMBackendNodeID
	session       *session
}

// upload is a file as the script sees it. Only a remote browser needs its content.
type upload struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Content []byte `json:"content"`
}

// Attach gives files to a file input, which may be hidden, or drops them on a drop
// zone. The element last clicked stands for the input that then asked for a file.
// The caller has checked the paths.
func (p *Page) Attach(ctx context.Context, target string, paths ...string) (*Element, error) {
	files, err := p.uploads(paths)
	if err != nil {
		return nil, err
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "attach", func(e *Element) error {
			asking := peek(p, func() *chooser { return t.chooser })
			var way string
			if err := e.Frame.call(ctx, "prepareAttach", &way, e.Ref, asking != nil); err != nil {
				return err
			}
			if way == "drop" {
				return p.drop(ctx, t, e, paths, files)
			}
			if way == "input" {
				asking = nil
			}
			field, release, err := e.fileInput(ctx, asking)
			if err != nil {
				return err
			}
			defer release()
			return p.giveFiles(ctx, t, e.Frame, field, paths, files)
		})
	})
}

func (p *Page) uploads(paths []string) ([]upload, error) {
	files := make([]upload, len(paths))
	var total int64
	for i, path := range paths {
		mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(path))) // unknown is empty, as in a browser
		files[i] = upload{Name: filepath.Base(path), Type: mediaType, Content: []byte{}}
		if !p.options.Remote {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if total += info.Size(); total > maxRemoteFiles {
			return nil, fmt.Errorf("a remote browser takes files of up to %d MiB, and these have %d bytes", maxRemoteFiles>>20, total)
		}
		if files[i].Content, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// fileInput returns a handle to the input that is asking, or else to the element.
func (e *Element) fileInput(ctx context.Context, asking *chooser) (proto.RuntimeRemoteObjectID, func(), error) {
	f := e.Frame
	if asking == nil {
		return f.object(ctx, e.Ref)
	}
	var resolved struct{ Object remoteValue }
	err := f.page.conn.Call(ctx, f.session.id, proto.DOMResolveNode{BackendNodeID: asking.BackendNodeID, ExecutionContextID: f.world}, &resolved)
	id := proto.RuntimeRemoteObjectID(resolved.Object.ObjectID)
	return id, func() { f.page.tell(f.session.id, proto.RuntimeReleaseObject{ObjectID: id}) }, err
}

func (p *Page) giveFiles(ctx context.Context, t *tab, f *Frame, field proto.RuntimeRemoteObjectID, paths []string, files []upload) error {
	handle := remoteValue{ObjectID: string(field)}
	names := make([]upload, len(files))
	for i, file := range files {
		names[i] = upload{Name: file.Name, Type: file.Type}
	}
	reason, err := f.invoke(ctx, "function(...args) { return this.methods.refusalOfFiles(...args) }", handle, names)
	if err != nil {
		return err
	}
	if text := (Value{JSON: reason.Value}).text(); text != "" {
		return refusal(text)
	}
	p.update(func() { t.chooser = nil })
	return p.perform(ctx, t, f, timerLimit, func() error {
		if p.options.Remote {
			_, err := f.invoke(ctx, "function(...args) { this.methods.giveFiles(...args) }", handle, files)
			return err
		}
		return p.conn.Call(ctx, f.session.id, proto.DOMSetFileInputFiles{ObjectID: field, Files: paths}, nil)
	})
}

func (p *Page) drop(ctx context.Context, t *tab, zone *Element, paths []string, files []upload) error {
	at, blocked := p.aim(ctx, t, zone, false)
	var takes bool
	if err := zone.Frame.call(ctx, "takesDrop", &takes, zone.Ref); err != nil || takes && blocked != nil {
		return errors.Join(err, blocked)
	}
	if !takes {
		return refusal("it is not a file input or a drop zone; target the input[type=file] itself, even if it is hidden, or first click what asks for the file")
	}
	return p.perform(ctx, t, zone.Frame, timerLimit, func() error {
		if p.options.Remote {
			return zone.Frame.call(ctx, "dropFiles", nil, zone.Ref, files)
		}
		const copyOperation = 1
		data, _ := json.Marshal(proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: paths, DragOperationsMask: copyOperation}) // plain values
		for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
			if err := p.input(ctx, t, dragEvent(kind, at, data)); err != nil {
				return err
			}
		}
		return nil
	})
}
