// Package pdftext reads the text of PDF files with PDFium, Chrome's own PDF
// engine, which runs as WebAssembly with no access to files or the network.
package pdftext

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// MaxSize is the largest file that is read, in bytes.
	MaxSize = 100 << 20
	// maxText is where reading stops, in bytes.
	maxText = 4 << 20
	// memoryPages limits the engine to 1 GiB.
	memoryPages = 16384
)

// Read returns a PDF's text, with a line such as "[page 2 of 5]" before each
// page if there are several. The engine takes seconds to compile, so it is kept
// in cacheDir.
func Read(ctx context.Context, data []byte, cacheDir string) (string, error) {
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return "", fmt.Errorf("start the PDF reader: %w", err)
	}
	defer cache.Close(ctx)
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCompilationCache(cache).
		WithMemoryLimitPages(memoryPages).
		WithCloseOnContextDone(true)
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxIdle: 1, MaxTotal: 1, RuntimeConfig: runtime,
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return "", fmt.Errorf("start the PDF reader: %w", err)
	}
	defer pool.Close()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return "", fmt.Errorf("start the PDF reader: %w", err)
	}
	defer engine.Close()
	return readPages(engine, data)
}

func readPages(engine pdfium.Pdfium, data []byte) (string, error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdfiumerrors.ErrPassword) {
		return "", errors.New("it is locked with a password")
	}
	if err != nil {
		return "", fmt.Errorf("it is not a PDF, or is damaged (%w)", err)
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", fmt.Errorf("count its pages: %w", err)
	}
	var text strings.Builder
	for i := range count.PageCount {
		if text.Len() > maxText {
			fmt.Fprintf(&text, "[the pages from %d on are too long to read]", i+1)
			break
		}
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}
		read, err := engine.GetPageText(&requests.GetPageText{Page: page})
		if err != nil {
			return "", fmt.Errorf("read page %d: %w", i+1, err)
		}
		if count.PageCount > 1 {
			fmt.Fprintf(&text, "[page %d of %d]\n", i+1, count.PageCount)
		}
		content := strings.TrimSpace(strings.ReplaceAll(read.Text, "\r\n", "\n"))
		if content == "" {
			content = "[no text on this page; it may be a scan]"
		}
		text.WriteString(content + "\n")
	}
	return strings.TrimSpace(text.String()), nil
}
