package page

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/autopilot/internal/pdftext"
)

const (
	// embedLimit bounds the download of the PDFs that one document shows.
	embedLimit = 10 * time.Second
	maxEmbeds  = 10
	readChunk  = 1 << 20
)

func isPDF(start []byte) bool { return bytes.Contains(start[:min(len(start), 1024)], []byte("%PDF-")) }

// noteSaved needs p.mu. It reports a file in the downloads folder.
func (p *Page) noteSaved(file string, size int64) {
	hint := ""
	if strings.EqualFold(filepath.Ext(file), ".pdf") {
		hint = fmt.Sprintf("; get_text with file=%q reads it", filepath.Base(file))
	}
	p.note(DownloadSaved, "Download saved: %s (%d bytes)%s", file, size, hint)
}

// save writes a new file in the downloads folder, and returns its path.
func (p *Page) save(name string, data []byte) (string, error) {
	if err := os.MkdirAll(p.options.Downloads, 0o700); err != nil {
		return "", err
	}
	file, err := createNew(p.options.Downloads, name)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Close())
}

func pdfName(name string) string {
	name = safeName(name)
	if !strings.EqualFold(filepath.Ext(name), ".pdf") {
		name += ".pdf"
	}
	return name
}

// noteFramedPDF needs p.mu. It keeps the address of a PDF that a frame has asked
// for, since nothing in the page shows that it is one.
func noteFramedPDF(t *tab, r *request, mediaType string) {
	inFrame := r.frameID != "" && r.frameID != t.session.frameID
	if inFrame && mediaType == "application/pdf" && r.method == http.MethodGet && len(t.framedPDFs) < maxEmbeds {
		t.framedPDFs = append(t.framedPDFs, r.url)
	}
}

// saveEmbeds saves, once each, the PDFs that a document shows, and returns their paths.
func (f *Frame) saveEmbeds(ctx context.Context, addresses []string) (files []string) {
	p := f.page
	if f.Parent == nil {
		addresses = append(addresses, peek(p, func() []string { return f.session.tab.framedPDFs })...)
	}
	if len(addresses) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, min(embedLimit, p.options.Timeout/2))
	defer cancel()
	for _, address := range addresses[:min(len(addresses), maxEmbeds)] {
		address, _, _ = strings.Cut(address, "#")
		file, tried := f.embeds[address]
		if !tried {
			var err error
			if file, err = f.saveEmbed(ctx, address); err != nil {
				p.Note(DownloadFailed, fmt.Sprintf("The PDF at %s could not be saved: %v.", p.shorten(withoutValues(address), 200), err))
			}
			f.embeds[address] = file
		}
		if file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// saveEmbed returns no path for a blob that holds something other than a PDF.
func (f *Frame) saveEmbed(ctx context.Context, address string) (string, error) {
	name := "document"
	var data []byte
	var err error
	if parsed, bad := url.Parse(address); bad == nil && parsed.Host != "" {
		name = cmp.Or(strings.Trim(path.Base(parsed.Path), "/."), name)
		data, err = f.load(ctx, address)
		if err == nil && !isPDF(data) {
			err = errors.New("the site sent something else")
		}
	} else {
		err = f.call(ctx, "readBlob", &data, address, pdftext.MaxSize)
	}
	if err != nil || !isPDF(data) {
		return "", err
	}
	p := f.page
	file, err := p.save(pdfName(p.options.Mask(name)), data)
	if err != nil {
		return "", err
	}
	p.update(func() { p.noteSaved(file, int64(len(data))) })
	return file, nil
}

// load fetches an address as the frame would, with its cookies.
func (f *Frame) load(ctx context.Context, address string) ([]byte, error) {
	var loaded proto.NetworkLoadNetworkResourceResult
	request := proto.NetworkLoadNetworkResource{
		FrameID: proto.PageFrameID(f.id), URL: address,
		Options: &proto.NetworkLoadNetworkResourceOptions{IncludeCredentials: true},
	}
	if err := f.page.conn.Call(ctx, f.session.id, request, &loaded); err != nil {
		return nil, err
	}
	resource := loaded.Resource
	if resource.HTTPStatusCode != nil && *resource.HTTPStatusCode >= http.StatusBadRequest {
		return nil, fmt.Errorf("HTTP %.0f", *resource.HTTPStatusCode)
	}
	if !resource.Success {
		return nil, errors.New(resource.NetErrorName)
	}
	return f.page.readStream(ctx, f.session, resource.Stream)
}

func (p *Page) readStream(ctx context.Context, s *session, stream proto.IOStreamHandle) ([]byte, error) {
	defer p.tell(s.id, proto.IOClose{Handle: stream})
	var data []byte
	for len(data) <= pdftext.MaxSize {
		var read proto.IOReadResult
		err := p.conn.Call(ctx, s.id, proto.IORead{Handle: stream, Size: new(readChunk)}, &read)
		chunk := []byte(read.Data)
		if err == nil && read.Base64Encoded {
			chunk, err = base64.StdEncoding.DecodeString(read.Data)
		}
		data = append(data, chunk...)
		if err != nil || read.EOF {
			return data, err
		}
	}
	return nil, fmt.Errorf("it is larger than %d MiB", pdftext.MaxSize>>20)
}

func (p *Page) print(ctx context.Context, t *tab) ([]byte, error) {
	request := proto.PagePrintToPDF{PrintBackground: true, PreferCSSPageSize: true, TransferMode: proto.PagePrintToPDFTransferModeReturnAsStream}
	var printed proto.PagePrintToPDFResult
	if err := p.conn.Call(ctx, t.session.id, request, &printed); err != nil {
		return nil, fmt.Errorf("print the page: %w", err)
	}
	// Our own printing is no request of the page's.
	err := p.onTop(ctx, t, func(top *Frame) error {
		return top.walk(ctx, false, func(f *Frame) error { return f.call(ctx, "takePrintRequest", nil) })
	})
	if err != nil {
		return nil, err
	}
	return p.readStream(ctx, t.session, printed.Stream)
}

// SavePDF prints the current tab to a new file in the downloads folder, with
// secrets drawn as dots, and returns its path and size. The name defaults to the title.
func (p *Page) SavePDF(ctx context.Context, name string) (file string, size int, err error) {
	data, err := ask(ctx, p, func(ctx context.Context, t *tab) ([]byte, error) {
		if name == "" {
			err := p.onTop(ctx, t, func(top *Frame) error { return top.run(ctx, "document.title", &name, nil) })
			if err != nil {
				return nil, err
			}
		}
		reveal, err := p.conceal(ctx, t)
		defer reveal()
		if err != nil {
			return nil, err
		}
		return p.print(ctx, t)
	})
	if err != nil {
		return "", 0, err
	}
	file, err = p.save(pdfName(cmp.Or(p.options.Mask(name), "page")), data)
	return file, len(data), err
}

// DocumentText returns the masked text of a PDF in the downloads folder, given by name or path.
func (p *Page) DocumentText(ctx context.Context, name string) (string, error) {
	folder := p.options.Downloads
	if filepath.Base(name) != name && filepath.Dir(name) != folder {
		return "", fmt.Errorf("%s is not among this profile's downloads; give the name of a file in %s", name, folder)
	}
	name = filepath.Base(name)
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		return "", fmt.Errorf("there is no download %q in %s", name, folder)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, pdftext.MaxSize+1))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if len(data) > pdftext.MaxSize {
		return "", fmt.Errorf("cannot read %s: it is larger than %d MiB", name, pdftext.MaxSize>>20)
	}
	text, err := pdftext.Read(ctx, data, p.options.Cache)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	return p.options.Mask(text), nil
}

// TextWithDocuments is [Page.Text] with the text of the PDFs that a person would
// have before them: one that the latest action opened, and those in the page.
func (p *Page) TextWithDocuments(ctx context.Context) (string, error) {
	read, err := p.text(ctx)
	if err != nil {
		return "", err
	}
	section := func(file string) string {
		text, err := p.DocumentText(ctx, file)
		if err != nil {
			return "[" + err.Error() + "]"
		}
		return fmt.Sprintf("[PDF %s]\n%s\n[end of the PDF]", filepath.Base(file), text)
	}
	var parts []string
	if opened := peek(p, func() string { return p.openedPDF }); opened != "" {
		parts = append(parts, section(opened))
	}
	parts = append(parts, read.Text)
	for _, file := range read.files {
		parts = append(parts, section(file))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")), nil
}
