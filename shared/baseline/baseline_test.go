package baseline

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"example.com/rpa-mcp.git/shared/sarif"
)

func findings(fingerprints ...string) (all []Finding) {
	for _, fingerprint := range fingerprints {
		all = append(all, Finding{Fingerprint: fingerprint})
	}
	return all
}

func wantResult(t *testing.T, path string, given []Finding, want Result) {
	t.Helper()
	got, err := Compare(path, given)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func fileWith(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFirstReviewWritesTheBaseline(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	wantResult(t, path, findings("a", "b"), Result{New: []bool{true, true}, Created: true})
	wantResult(t, path, findings("b", "a"), Result{New: []bool{false, false}, Accepted: 2})
	wantResult(t, path, findings("a", "a", "c"), Result{New: []bool{false, true, true}, Accepted: 1, Gone: 1})

	clean := filepath.Join(t.TempDir(), "clean.json")
	wantResult(t, clean, nil, Result{Created: true})
	wantResult(t, clean, findings("a"), Result{New: []bool{true}})
}

func TestReportsServeAsBaselines(t *testing.T) {
	var log bytes.Buffer
	if err := sarif.Write(&log, "test", nil, []sarif.Finding{{Fingerprint: "a"}, {Fingerprint: "b"}}); err != nil {
		t.Fatal(err)
	}
	const report = `{"verdict":"x","findings":[{"fingerprints":["a","b"]}]}` + "\r\n"
	fromPowerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(report)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{log.String(), report, "\ufeff" + report, fromPowerShell} {
		wantResult(t, fileWith(t, content), findings("b", "c"), Result{New: []bool{false, true}, Accepted: 1, Gone: 1})
	}
}

func TestOtherFilesAreRefusedAndKept(t *testing.T) {
	for _, content := range []string{"", "3 errors", `{"nodes":[]}`, `{"findings":[{"rule":"x"}]}`, `{"findings":[`} {
		path := fileWith(t, content)
		_, err := Compare(path, findings("a"))
		kept, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), "delete it") || string(kept) != content {
			t.Errorf("%q: got error %v, and the file holds %q", content, err, kept)
		}
	}
}

func TestFingerprintKeepsPartsApart(t *testing.T) {
	if Fingerprint("a b", "c") == Fingerprint("a", "b c") {
		t.Error("two lists of parts share a fingerprint")
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(`{"findings":[{"fingerprint":"a"}],"runs":[{"results":[{}]}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		got, err := Compare(fileWith(t, content), findings("a"))
		if err == nil && (got.Created || got.Gone < 0 || len(got.New) != 1) {
			t.Errorf("got %+v", got)
		}
	})
}
