package page

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/store"
)

const maxFileName = 200

// download is a transfer in progress. The browser writes it under its GUID.
type download struct {
	name      string
	announced bool
}

type downloadEvent struct {
	GUID, URL, SuggestedFilename, State string
	ReceivedBytes                       float64
}

func (p *Page) downloadBehavior() proto.Request {
	if p.options.Remote {
		return proto.BrowserSetDownloadBehavior{Behavior: "deny", BrowserContextID: p.context, EventsEnabled: true}
	}
	return proto.BrowserSetDownloadBehavior{Behavior: "allowAndName", DownloadPath: p.options.Downloads, EventsEnabled: true}
}

// expectDownload needs p.mu. The sign of a download may come after its start.
func (p *Page) expectDownload() {
	if !p.downloading {
		p.awaited[awaitedDownload] = true
	}
}

func (p *Page) downloadBegan(_ *session, event downloadEvent) {
	p.downloading = true
	p.observed.effect.Downloads++
	delete(p.awaited, awaitedDownload)
	name := safeName(p.options.Mask(event.SuggestedFilename))
	if p.options.Remote {
		p.note(DownloadFailed, "Download of %q not saved, because the browser is remote; its URL is %s", name, p.shorten(event.URL, 500))
		return
	}
	p.downloads[event.GUID] = &download{name: name}
	p.awaited[awaitedTransfer(event.GUID)] = true
}

func (p *Page) downloadProgressed(_ *session, event downloadEvent) {
	d := p.downloads[event.GUID]
	if d == nil || event.State == "inProgress" {
		return
	}
	delete(p.downloads, event.GUID)
	delete(p.awaited, awaitedTransfer(event.GUID))
	if event.State != "completed" {
		p.note(DownloadFailed, "Download of %q failed.", d.name)
		return
	}
	path, err := moveToFreeName(filepath.Join(p.options.Downloads, event.GUID), d.name)
	if err != nil {
		p.note(DownloadFailed, "Download of %q could not be given its name: %v.", d.name, err)
		return
	}
	p.noteSaved(path, int64(event.ReceivedBytes))
	if strings.EqualFold(filepath.Ext(path), ".pdf") {
		p.openedPDF = path
	}
}

// safeName makes of a site's suggestion a plain, visible file name on any system.
func safeName(suggested string) string {
	name := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || !unicode.IsGraphic(r) {
			return '_'
		}
		return r
	}, suggested)
	if len(name) > maxFileName {
		name = strings.ToValidUTF8(name[:maxFileName-20], "") + strings.ToValidUTF8(name[len(name)-20:], "")
	}
	name = strings.Trim(name, ". ")
	if !filepath.IsLocal(name) {
		return strings.TrimSuffix("download_"+name, "_")
	}
	return name
}

// moveToFreeName renames a file within its folder, and never replaces another.
func moveToFreeName(file, name string) (string, error) {
	claim, err := createNew(filepath.Dir(file), name)
	if err != nil {
		return "", err
	}
	return claim.Name(), errors.Join(claim.Close(), store.Rename(file, claim.Name()))
}

// createNew creates a file, and numbers its name if that is taken.
func createNew(folder, name string) (*os.File, error) {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	for n := 2; ; n++ {
		file, err := os.OpenFile(filepath.Join(folder, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
	}
}
