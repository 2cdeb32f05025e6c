// Package testapp starts real applications for tests, on loopback, each with
// fresh data, and reads what they stored without going through a browser.
package testapp

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/shared/testenv"
)

// The administrator of [Django] and [Gitea].
const (
	Username = "clerk"
	Password = "bench-pass-1"
)

// App is a running application with a SQLite database. It ends with the test.
type App struct {
	// URL has no trailing slash.
	URL string
	// Dir holds the application's files.
	Dir string

	database string
	sqlite   string
}

func newApp(t testing.TB, database string) (app *App, address string) {
	t.Helper()
	sqlite := testenv.Program(t, "sqlite3", "install Debian's sqlite3")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address = listener.Addr().String()
	dir := t.TempDir()
	return &App{URL: "http://" + address, Dir: dir, database: filepath.Join(dir, database), sqlite: sqlite}, address
}

// SQL runs a statement on the application's database, and returns a line for
// each row, with "|" between its columns.
func (a *App) SQL(t testing.TB, statement string) []string {
	t.Helper()
	output, err := exec.Command(a.sqlite, "-cmd", ".timeout 30000", a.database, statement).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", statement, err, output)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' || r == '\r' })
}

// serve starts the application's server, and waits until it answers at path.
func (a *App) serve(t testing.TB, server *exec.Cmd, path string) {
	t.Helper()
	log, err := os.Create(filepath.Join(a.Dir, "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server.Dir = a.Dir
	server.Stdout = log
	server.Stderr = log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-exited
	})
	for {
		if response, err := http.Get(a.URL + path); err == nil {
			response.Body.Close()
			return
		}
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%s did not start:\n%s", server.Path, output)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
