package masterkey

import (
	"os"
	"testing"
)

// testdata/v1 holds a file keyring that the first release wrote, with a sample password.
func TestReleasedKeyringOpens(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	got, err := New(Config{Backend: "file", Passphrase: "passphrase-of-the-test-keyring"}, dir).Get(t.Context())
	if got != "master-Kq7 & mehr/ß" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
