package page

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// maxRemoteFile bounds a file that has to travel to a remote browser in one message.
const maxRemoteFile = 32 << 20

// Fill replaces the content of an editable element. If the page makes something
// else of the text, an event says what.
func (p *Page) Fill(ctx context.Context, target, text string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "fill", func(e *Element) error {
			if e.Password {
				p.update(func() { p.concealed = true })
			}
			events := []proto.Request{proto.InputInsertText{Text: text}}
			if text == "" {
				events = keyStroke(input.Delete)
			}
			return p.edit(ctx, t, e, "prepareFill", text, events)
		})
	})
}

// edit has the script get a field ready, and then sends the input, if any is needed.
func (p *Page) edit(ctx context.Context, t *tab, e *Element, method string, value any, events []proto.Request) error {
	if e.Frame.Parent != nil {
		at, err := e.Frame.prepare(ctx, "dropPoint", e.Ref)
		if err == nil {
			if _, err := e.Frame.toWindow(ctx, at); err != nil {
				return err
			}
		}
	}
	var unready error
	err := p.perform(ctx, t, e.Frame, 0, func() error {
		ready, err := e.Frame.prepare(ctx, method, e.Ref, value)
		if errors.Is(err, ErrStale) {
			unready = err
		}
		if err != nil || ready.Done {
			return err
		}
		if ready.Editor {
			selectAll, _ := chordEvents("ControlOrMeta+A") // a chord that exists
			events = append(selectAll, events...)
		}
		return p.input(ctx, t, events...)
	})
	return errors.Join(unready, err)
}

// Select chooses the options with the given values or labels. It opens a list
// that is made of other elements, and clicks the option in that.
func (p *Page) Select(ctx context.Context, target string, values ...string) (*Element, error) {
	if len(values) == 0 {
		return nil, errors.New("give the value or label of an option")
	}
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		var list struct{ Native, Open bool }
		e, err := p.withTarget(ctx, t, target, "select", func(e *Element) error {
			if err := e.Frame.call(ctx, "listKind", &list, e.Ref); err != nil || !list.Native {
				return err
			}
			return p.edit(ctx, t, e, "prepareSelect", values, keyStroke(input.ArrowDown))
		})
		if err != nil || list.Native {
			return e, err
		}
		if !list.Open {
			if _, err := p.click(ctx, t, e.Ref, "point", ""); err != nil {
				return e, err
			}
		}
		for _, value := range values {
			if _, err := p.click(ctx, t, ByRole("option", value), "option", ""); err != nil {
				return e, fmt.Errorf("opened %s, but: %w", e, err)
			}
		}
		return e, nil
	})
}

// chooser is a file input that has asked for a file. Many are made for that
// alone, and never put in the page where a target could find them.
type chooser struct {
	BackendNodeID proto.DOMBackendNodeID
	session       *session
}

// Attach gives a file to a file input, which may be hidden. The element last
// clicked stands for the input that then asked for a file. The caller has checked the path.
func (p *Page) Attach(ctx context.Context, target, path string) (*Element, error) {
	return ask(ctx, p, func(ctx context.Context, t *tab) (*Element, error) {
		return p.withTarget(ctx, t, target, "attach", func(e *Element) error {
			var isInput bool
			asking := peek(p, func() *chooser { return t.chooser })
			if err := e.Frame.call(ctx, "prepareAttach", &isInput, e.Ref, asking != nil); err != nil {
				return err
			}
			p.update(func() { t.chooser = nil })
			return p.perform(ctx, t, e.Frame, 0, func() error {
				if !isInput {
					return p.answerChooser(ctx, e.Frame, asking, path)
				}
				field, release, err := e.Frame.object(ctx, e.Ref)
				if err != nil {
					return err
				}
				defer release()
				if p.options.Remote {
					return e.Frame.sendFile(ctx, remoteValue{ObjectID: string(field)}, path)
				}
				return p.conn.Call(ctx, e.Frame.session.id, proto.DOMSetFileInputFiles{ObjectID: field, Files: []string{path}}, nil)
			})
		})
	})
}

func (p *Page) answerChooser(ctx context.Context, f *Frame, asking *chooser, path string) error {
	if !p.options.Remote {
		return p.conn.Call(ctx, asking.session.id, proto.DOMSetFileInputFiles{BackendNodeID: asking.BackendNodeID, Files: []string{path}}, nil)
	}
	var field struct{ Object remoteValue }
	if err := p.conn.Call(ctx, f.session.id, proto.DOMResolveNode{BackendNodeID: asking.BackendNodeID, ExecutionContextID: f.world}, &field); err != nil {
		return err
	}
	return f.sendFile(ctx, field.Object, path)
}

func (f *Frame) sendFile(ctx context.Context, field remoteValue, path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > maxRemoteFile {
		return fmt.Errorf("a remote browser takes files of up to %d MiB, and this one has %d bytes", maxRemoteFile>>20, info.Size())
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(path))) // unknown is empty, as in a browser
	_, err = f.invoke(ctx, "function(...args) { this.methods.giveFile(...args) }", field, filepath.Base(path), mediaType, base64.StdEncoding.EncodeToString(data))
	return err
}
