// Package bwtest gives tests the real Bitwarden CLI, logged in to a stand-in
// for Bitwarden's cloud on loopback.
package bwtest

import (
	"bytes"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
	"example.com/rpa-mcp.git/shared/testenv"
)

const (
	Email          = "robot@example.test"
	MasterPassword = "master-Kq7 & mehr/ß"
	// PasskeyValue is the private key of every [Login] with a passkey.
	PasskeyValue = "cGFzc2tleS1wcml2YXRlLWtleQ"

	passphrase = "passphrase-of-the-test-keyring"
)

// Account is a cloud, and a bw data folder that is logged in to it and locked.
type Account struct {
	*Cloud
	// DataDir is an autopilot data folder whose keyring holds [MasterPassword].
	DataDir string
	// Keyring opens that keyring.
	Keyring masterkey.Config

	bw, bwDir, certificate string
}

// New logs in, which takes several seconds: share the account among subtests.
// The test is skipped if bw is not installed.
func New(t testing.TB, logins ...Login) *Account {
	t.Helper()
	dir := t.TempDir()
	a := &Account{
		Cloud:   &Cloud{keys: newKeys(), ciphers: map[string]object{}, revised: time.Now(), stamp: uuid.NewString()},
		DataDir: filepath.Join(dir, "data"),
		Keyring: masterkey.Config{Backend: "file", Passphrase: passphrase},

		bw:          testenv.Program(t, "bw", "npm install -g @bitwarden/cli"),
		bwDir:       filepath.Join(dir, "bw"),
		certificate: filepath.Join(dir, "cloud.pem"),
	}
	for _, item := range logins {
		a.Add(item)
	}
	server := httptest.NewTLSServer(a.handler()) // bw refuses plain HTTP
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(a.certificate, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	a.BW(t, "config", "server", server.URL)
	a.BW(t, "login", Email, "--passwordenv", "MASTER_PASSWORD", "--raw")
	if err := masterkey.New(a.Keyring, a.DataDir).Set(t.Context(), MasterPassword); err != nil {
		t.Fatal(err)
	}
	return a
}

// Env returns the variables that point an autopilot server, and bw, at the account.
func (a *Account) Env() []string {
	return []string{
		"BITWARDENCLI_APPDATA_DIR=" + a.bwDir,
		"NODE_EXTRA_CA_CERTS=" + a.certificate,
		"AUTOPILOT_DATA_DIR=" + a.DataDir,
		"AUTOPILOT_KEYRING=file",
		"AUTOPILOT_KEYRING_PASSPHRASE=" + passphrase,
	}
}

// Setenv sets [Account.Env] for the rest of the test, for a vault in its process.
func (a *Account) Setenv(t testing.TB) {
	for _, variable := range a.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// BW runs a bw command that must succeed, and returns its output. The master
// password is in its variable MASTER_PASSWORD.
func (a *Account) BW(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), a.bw, args...)
	cmd.Env = append(append(os.Environ(), a.Env()...), "BW_NOINTERACTION=true", "MASTER_PASSWORD="+MasterPassword)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("bw %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}
