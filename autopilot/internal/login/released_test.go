package login

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/shared/mask"
)

// testdata/v1 holds an audit log that the first release wrote. Each line has its
// own version and is never rewritten, so a newer line is kept like any other.
func TestReleasedAuditLogIsOnlyAppendedTo(t *testing.T) {
	released, err := os.ReadFile(filepath.Join("testdata", "v1", auditFile))
	if err != nil {
		t.Fatal(err)
	}
	var first record
	decoder := json.NewDecoder(bytes.NewReader(released))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&first); err != nil || first.ItemName != "Shop" || first.Reason != "a sample record" {
		t.Errorf("got %+v, %v", first, err)
	}

	dir := t.TempDir()
	path := filepath.Join(dir, auditFile)
	before := string(released) + `{"version":999,"event":["in a later form"]}` + "\n"
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := NewGuard(Config{}, dir, new(mask.Masker)).AuditReveal(vault.Item{Name: "Bank"}, "a later record"); err != nil {
		t.Fatal(err)
	}
	after, _ := os.ReadFile(path)
	added, kept := bytes.CutPrefix(after, []byte(before))
	if !kept || !bytes.Contains(added, []byte("a later record")) {
		t.Errorf("the log now holds %s", after)
	}
}
