package fileserver

import (
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/testenv"
)

// machine is a home folder with a few files, some of them private.
type machine struct {
	t    *testing.T
	home string
}

func newMachine(t *testing.T) machine {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := machine{t, home}
	for _, name := range []string{
		"docs/report.pdf", "docs-old/a.txt", "data/profiles/Cookies", "data/downloads/shop/bill.pdf", "data-export/a.txt",
		"bw/data.json", ".config/Bitwarden CLI/data.json",
	} {
		if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(m.path(name), []byte("0123456789"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.home, name) }

func (m machine) link(name, target string) {
	if !testenv.Symlink(m.path(target), m.path(name)) {
		m.t.Skip("cannot make links here")
	}
}

func (m machine) policy(roots ...string) Policy {
	env := map[string]string{"HOME": m.home, "BITWARDENCLI_APPDATA_DIR": m.path("bw")}
	return NewPolicy(roots, func(name string) string { return env[name] }, m.path("data"))
}

func TestPolicy(t *testing.T) {
	m := newMachine(t)
	m.link("docs/cookies.txt", "data/profiles/Cookies")
	m.link("docs/outside.txt", "docs-old/a.txt")
	m.link("shortcut", "docs")
	m.link("data/downloads/shop/cookies.txt", "data/profiles/Cookies")
	cases := []struct {
		name, path     string
		roots          []string
		want, wantFail string
	}{
		{name: "home", path: "~/docs/report.pdf", want: "docs/report.pdf"},
		{name: "neighbour of the data folder", path: "~/data-export/a.txt", want: "data-export/a.txt"},
		{name: "data folder", path: "~/data/profiles/Cookies", wantFail: "this server's logins"},
		{name: "data folder by dots", path: "~/docs/../data/profiles/Cookies", wantFail: "this server's logins"},
		{name: "data folder by link", path: "~/docs/cookies.txt", wantFail: "this server's logins"},
		{name: "download", path: "~/data/downloads/shop/bill.pdf", want: "data/downloads/shop/bill.pdf"},
		{name: "link out of the downloads", path: "~/data/downloads/shop/cookies.txt", wantFail: "this server's logins"},
		{name: "download outside the roots", path: "~/data/downloads/shop/bill.pdf", roots: []string{"~/docs"}, wantFail: "AUTOPILOT_FILE_ROOTS"},
		{name: "named vault", path: "~/bw/data.json", wantFail: "Bitwarden's data"},
		{name: "default vault", path: "~/.config/Bitwarden CLI/data.json", wantFail: "Bitwarden's data"},
		{name: "folder", path: "~/docs", wantFail: "not a regular file"},
		{name: "missing", path: "~/nope", wantFail: "file not found"},
		{name: "empty", path: " ", wantFail: "path is empty"},
		{name: "in a linked root", path: "~/docs/report.pdf", roots: []string{"~/nope", "~/shortcut"}, want: "docs/report.pdf"},
		{name: "neighbour of a root", path: "~/docs-old/a.txt", roots: []string{"~/docs"}, wantFail: "AUTOPILOT_FILE_ROOTS"},
		{name: "link out of a root", path: "~/docs/outside.txt", roots: []string{"~/docs"}, wantFail: "AUTOPILOT_FILE_ROOTS"},
		{name: "root does not open the data folder", path: "~/data/profiles/Cookies", roots: []string{"~"}, wantFail: "refused"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := m.policy(c.roots...).Resolve(c.path)
			if c.wantFail == "" && (err != nil || got != m.path(c.want)) {
				t.Errorf("got %q, %v; want %s", got, err, c.want)
			}
			if c.wantFail != "" && (err == nil || !strings.Contains(err.Error(), c.wantFail)) {
				t.Errorf("got %q, %v; want an error with %q", got, err, c.wantFail)
			}
		})
	}
}

type response struct {
	status int
	header http.Header
	body   string
}

func request(t *testing.T, method, url, byteRange string) response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if byteRange != "" {
		req.Header.Set("Range", byteRange)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response{res.StatusCode, res.Header, string(body)}
}

func publish(t *testing.T, s *Server, path, filename string) File {
	t.Helper()
	t.Cleanup(func() { _ = s.Close() })
	file, err := s.Publish(path, filename, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestServe(t *testing.T) {
	const filename = "Bericht \"März\"\r\nX-Extra: 1.pdf"
	file := publish(t, New(Config{}, newMachine(t).policy()), "~/docs/report.pdf", filename)
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/file/[0-9a-f]{32}$`).MatchString(file.URL) || file.Size != 10 {
		t.Fatalf("published %+v", file)
	}
	cases := []struct {
		method, url, byteRange string
		status                 int
		body                   string
	}{
		{"GET", file.URL, "", 200, "0123456789"},
		{"GET", strings.Replace(file.URL, "/file/", "/", 1), "", 200, "0123456789"},
		{"GET", file.URL, "bytes=2-4", 206, "234"},
		{"HEAD", file.URL, "", 200, ""},
		{"OPTIONS", file.URL, "", 204, ""},
		{"PUT", file.URL, "", 405, "method not allowed\n"},
		{"GET", file.URL + "/../report.pdf", "", 404, "unknown or expired token\n"},
		{"GET", strings.TrimSuffix(file.URL, file.Token), "", 404, "unknown or expired token\n"},
	}
	for _, c := range cases {
		got := request(t, c.method, c.url, c.byteRange)
		if got.status != c.status || got.body != c.body || got.header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s %s: got %+v, want %d %q with CORS", c.method, c.url, got, c.status, c.body)
		}
	}
	header := request(t, "GET", file.URL, "").header
	_, params, err := mime.ParseMediaType(header.Get("Content-Disposition"))
	if err != nil || params["filename"] != filename || header.Get("Content-Type") != "application/pdf" {
		t.Errorf("headers %v, %v", header, err)
	}
}

func TestFileStopsBeingServed(t *testing.T) {
	m := newMachine(t)
	s := New(Config{}, m.policy())
	var skipped atomic.Int64
	s.now = func() time.Time { return time.Now().Add(time.Duration(skipped.Load())) }
	expect := func(file File, status int, why string) {
		t.Helper()
		if got := request(t, "GET", file.URL, "").status; got != status {
			t.Errorf("%s: status %d, want %d", why, got, status)
		}
	}

	revoked := publish(t, s, "~/docs/report.pdf", "")
	if !s.Revoke(revoked.Token) || s.Revoke(revoked.Token) {
		t.Error("only the first Revoke should find the token")
	}
	expect(revoked, 404, "revoked")

	file := publish(t, s, "~/docs/report.pdf", "")
	if err := os.Remove(file.Path); err != nil {
		t.Fatal(err)
	}
	expect(file, 410, "deleted")
	m.link("docs/report.pdf", "docs-old/a.txt")
	expect(file, 410, "replaced by a link")

	skipped.Store(int64(time.Minute))
	expect(file, 404, "expired")
	if left := s.List(); len(left) != 0 {
		t.Errorf("still listed: %v", left)
	}
}
