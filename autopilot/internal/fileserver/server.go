// Package fileserver decides which local files a web page may be given, and
// publishes them at unguessable URLs for uploaders that have no file input.
package fileserver

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// DefaultTTL is how long a file is served unless the caller says otherwise.
	DefaultTTL = 30 * time.Minute
	maxFiles   = 1000
	maxPort    = 65535
)

// Config is the settings of the file server and of the path policy.
type Config struct {
	Host  string   `env:"AUTOPILOT_FILE_SERVER_HOST" default:"127.0.0.1" help:"Address that serve_local_file listens on"`
	Port  int      `env:"AUTOPILOT_FILE_SERVER_PORT" default:"0" help:"Its port; 0 picks a free one"`
	Roots []string `env:"AUTOPILOT_FILE_ROOTS" path:"directory" help:"The only folders that attach_file and serve_local_file may read, written like PATH"`
}

// Validate refuses a port that cannot exist.
func (c Config) Validate() error {
	if c.Port > maxPort {
		return fmt.Errorf("AUTOPILOT_FILE_SERVER_PORT is %d; the highest port is %d", c.Port, maxPort)
	}
	return nil
}

// File is one published file.
type File struct {
	Token       string `json:"token"`
	URL         string `json:"url"`
	Path        string `json:"path"`
	Filename    string `json:"filename"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
	// ExpiresAt is in seconds since 1970.
	ExpiresAt float64 `json:"expires_at"`
}

// Server publishes files. It listens only once the first file is published.
type Server struct {
	config Config
	policy Policy
	now    func() time.Time

	mu      sync.Mutex
	files   map[string]File
	web     *http.Server
	baseURL string
}

// New returns a server of the files that policy allows.
func New(config Config, policy Policy) *Server {
	return &Server{config: config, policy: policy, now: time.Now, files: map[string]File{}}
}

// Publish serves one file for ttl. An empty filename means the file's own.
func (s *Server) Publish(path, filename string, ttl time.Duration) (File, error) {
	if ttl <= 0 {
		return File{}, errors.New("ttl_seconds must be positive")
	}
	resolved, err := s.policy.Resolve(path)
	if err != nil {
		return File{}, err
	}
	file, err := describe(resolved, cmp.Or(filename, filepath.Base(path)))
	if err != nil {
		return File{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropExpired()
	if len(s.files) >= maxFiles {
		return File{}, fmt.Errorf("%d files are being served, which is the limit; call unserve_local_file", maxFiles)
	}
	if err := s.listen(); err != nil {
		return File{}, err
	}
	file.Token = newToken()
	file.URL = s.baseURL + "/file/" + file.Token
	file.ExpiresAt = epochSeconds(s.now().Add(ttl))
	s.files[file.Token] = file
	return file, nil
}

// List returns the published files, the first to expire first.
func (s *Server) List() []File {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropExpired()
	return slices.SortedFunc(maps.Values(s.files), func(a, b File) int {
		return cmp.Or(cmp.Compare(a.ExpiresAt, b.ExpiresAt), cmp.Compare(a.Token, b.Token))
	})
}

// IsNamedIn reports whether a text holds the token of a published file.
func (s *Server) IsNamedIn(text string) bool {
	return slices.ContainsFunc(s.List(), func(file File) bool { return strings.Contains(text, file.Token) })
}

// Revoke stops serving a file, and reports whether it was being served.
func (s *Server) Revoke(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropExpired()
	_, ok := s.files[token]
	delete(s.files, token)
	return ok
}

// Close stops listening and ends the transfers in progress.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.web == nil {
		return nil
	}
	return s.web.Close()
}

func (s *Server) listen() error {
	if s.web != nil {
		return nil
	}
	const loopback = "127.0.0.1"
	host := cmp.Or(s.config.Host, loopback)
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(s.config.Port)))
	if err != nil {
		return fmt.Errorf("start the file server: %w; check AUTOPILOT_FILE_SERVER_HOST and AUTOPILOT_FILE_SERVER_PORT", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		host = loopback
	}
	s.baseURL = "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
	web := &http.Server{Handler: http.HandlerFunc(s.answer), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	s.web = web
	// Serve returns only once Close has been called.
	go func() { _ = web.Serve(listener) }()
	return nil
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	const methods = "GET, HEAD, OPTIONS"
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Access-Control-Expose-Headers", "*")
	header.Set("Cache-Control", "no-store")
	switch r.Method {
	case http.MethodOptions:
		header.Set("Access-Control-Allow-Methods", methods)
		header.Set("Access-Control-Allow-Headers", "*")
		header.Set("Access-Control-Allow-Private-Network", "true")
		w.WriteHeader(http.StatusNoContent)
	case http.MethodGet, http.MethodHead:
		s.send(w, r)
	default:
		header.Set("Allow", methods)
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	}
}

func (s *Server) send(w http.ResponseWriter, r *http.Request) {
	file, ok := s.lookUp(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/"), "file/"))
	if !ok {
		http.Error(w, "unknown or expired token", http.StatusNotFound)
		return
	}
	content, err := s.reopen(file.Path)
	if err != nil {
		http.Error(w, "the file is gone", http.StatusGone)
		return
	}
	defer content.Close()
	header := w.Header()
	header.Set("Content-Type", file.ContentType)
	header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": file.Filename}))
	header.Set("Cross-Origin-Resource-Policy", "cross-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, content)
}

// reopen refuses a path that has become a link to another file since it was published.
func (s *Server) reopen(path string) (*os.File, error) {
	resolved, err := s.policy.Resolve(path)
	if err != nil {
		return nil, err
	}
	if resolved != path {
		return nil, os.ErrNotExist
	}
	return os.Open(path)
}

func (s *Server) lookUp(token string) (File, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropExpired()
	file, ok := s.files[token]
	return file, ok
}

func (s *Server) dropExpired() {
	now := epochSeconds(s.now())
	maps.DeleteFunc(s.files, func(_ string, file File) bool { return file.ExpiresAt <= now })
}

func describe(path, filename string) (File, error) {
	content, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return File{}, err
	}
	contentType := cmp.Or(mime.TypeByExtension(filepath.Ext(filename)), mime.TypeByExtension(filepath.Ext(path)))
	if contentType == "" {
		const sniffed = 512
		head, err := io.ReadAll(io.LimitReader(content, sniffed))
		if err != nil {
			return File{}, err
		}
		contentType = http.DetectContentType(head)
	}
	// The charset that Go adds is a guess, and uploaders compare bare types.
	contentType, _, _ = strings.Cut(contentType, ";")
	return File{Path: path, Filename: filename, ContentType: contentType, Size: info.Size()}, nil
}

func newToken() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

func epochSeconds(t time.Time) float64 {
	return float64(t.UnixMilli()) / 1000
}
