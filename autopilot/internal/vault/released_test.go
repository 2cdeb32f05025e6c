package vault

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testdata/v1 holds the shared state as the first release wrote it.
func TestReleasedStateOpensWhole(t *testing.T) {
	released := rendezvous{dir: filepath.Join("testdata", "v1")}
	s, err := released.read()
	if err != nil {
		t.Fatal(err)
	}
	copied := rendezvous{dir: t.TempDir()}
	if err := copied.write(s); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(released.statePath())
	got, _ := os.ReadFile(copied.statePath())
	if string(got) != string(want) || s.PID == 0 {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	v := &Vault{meeting: rendezvous{dir: t.TempDir()}, turn: make(chan struct{}, 1)}
	const newer = `{"version":999,"socket":["in a later form"]}`
	if err := os.WriteFile(v.meeting.statePath(), []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	err := v.with(t.Context(), func(*session) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "newer autopilot-mcp") {
		t.Errorf("got %v", err)
	}
	v.Close()
	if after, _ := os.ReadFile(v.meeting.statePath()); string(after) != newer {
		t.Errorf("the file now holds %s", after)
	}
}
