package testapp

import (
	"embed"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

//go:embed kits
var kitPages embed.FS

// KitSite serves small pages that are built on real widget kits.
type KitSite struct {
	// URL has no trailing slash.
	URL string

	mu    sync.Mutex
	saved []string
}

// Kits serves /kits/antd.html, ui5.html, grid.html (ag-grid) and editors.html
// (TinyMCE and Monaco). It is for end-to-end runs only.
func Kits(t testing.TB) *KitSite {
	t.Helper()
	testenv.E2E(t)
	modules := os.Getenv("RPA_MCP_KITS")
	ui5 := filepath.Join(modules, ".ui5")
	if _, err := os.Stat(ui5); modules == "" || err != nil {
		testenv.Missing(t, "the widget kits are not installed: run task e2e, which sets RPA_MCP_KITS")
	}
	site := &KitSite{}
	mux := http.NewServeMux()
	mux.Handle("GET /kits/", http.FileServerFS(kitPages))
	mux.Handle("GET /node_modules/", http.StripPrefix("/node_modules", cachedFiles(modules)))
	mux.Handle("GET /resources/", http.StripPrefix("/resources", cachedFiles(ui5)))
	mux.HandleFunc("POST /save", site.save)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	site.URL = server.URL
	return site
}

// Saved returns the JSON that the pages have posted from their own models, oldest first.
func (s *KitSite) Saved() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.saved)
}

func (s *KitSite) save(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = append(s.saved, string(body))
	_, _ = io.WriteString(w, "{}")
}

func cachedFiles(dir string) http.Handler {
	files := http.FileServer(http.Dir(dir))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		files.ServeHTTP(w, r)
	})
}
