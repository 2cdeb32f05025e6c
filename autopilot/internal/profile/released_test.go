package profile

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/testenv"
)

// testdata/v1 holds a profile's state as the first release wrote it.
func TestReleasedStateOpensWhole(t *testing.T) {
	got, err := new(Manager).load(filepath.Join("testdata", "v1"))
	want := page.State{
		Cookies: []page.Cookie{{
			Name: "session", Value: "sample-session", Domain: "127.0.0.1", Path: "/",
			HTTPOnly: true, Priority: "Medium", SourceScheme: "NonSecure", SourcePort: 33309,
		}},
		Storage: []page.Storage{{Origin: "http://127.0.0.1:33309", Session: [][2]string{{"draft", "Tórshavn"}}}},
	}
	if diff := cmp.Diff(want, got.State); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	config := Config{ChromePath: testenv.Browser(t), Headless: true, Timeout: time.Minute, MaxBrowsers: 1}
	m := New(config, t.TempDir(), func(text string) string { return text }, slog.New(slog.DiscardHandler))
	const newer = `{"version":999,"cookies":"in a later form"}`
	path := m.stateFile(m.folderPath("work"))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	err := m.Use(t.Context(), "work", func(context.Context, *Session) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "newer autopilot-mcp") {
		t.Errorf("got %v", err)
	}
	if err := m.Close(); err != nil {
		t.Error(err)
	}
	if after, _ := os.ReadFile(path); string(after) != newer {
		t.Errorf("the file now holds %s", after)
	}
}
