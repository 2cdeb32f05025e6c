package vault_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
	"example.com/rpa-mcp.git/autopilot/internal/vault"
	"example.com/rpa-mcp.git/autopilot/internal/vault/bwtest"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/testenv"
)

const seed = "JBSWY3DPEHPK3PXP"

// fixture is one account, since logging in is slow.
type fixture struct {
	*bwtest.Account
	shopID string
}

func (f fixture) open(t *testing.T, transport string, adjust ...func(*vault.Config)) *vault.Vault {
	config := vault.Config{Transport: transport, Timeout: 2 * time.Minute, Startup: 2 * time.Minute, SyncTTL: time.Hour, Idle: time.Hour, Keyring: f.Keyring}
	for _, change := range adjust {
		change(&config)
	}
	v := vault.New(config, f.DataDir, new(mask.Masker), slog.New(slog.NewTextHandler(t.Output(), nil)))
	t.Cleanup(v.Close)
	return v
}

type sharedState struct {
	PID    int
	Socket string
}

// state returns the zero value when no daemon is announced.
func (f fixture) state() (s sharedState) {
	data, _ := os.ReadFile(filepath.Join(f.DataDir, "bw-serve.json"))
	_ = json.Unmarshal(data, &s)
	return s
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want one with %q", err, part)
		}
	}
}

func passwordOf(t *testing.T, v *vault.Vault, name string) string {
	t.Helper()
	return must(v.Password(must(v.Find(t.Context(), vault.Ref{Item: name}))(t)))(t)
}

func TestWithRealBW(t *testing.T) {
	f := fixture{Account: bwtest.New(t, bwtest.Login{Name: "Payroll", Username: "ann", Password: "payroll-secret", TOTP: seed, Reprompt: true})}
	f.shopID = f.Add(bwtest.Login{
		Name: "Shop", Username: "ann", Password: "first-password", TOTP: seed, Notes: "a note", Passkey: true,
		URIs: []string{"https://shop.test/login"}, Fields: map[string]string{"pin": "custom-field"},
	})
	f.Setenv(t)
	t.Run("serve", f.testServe)
	t.Run("auto falls back to commands", f.testCommands)
	t.Run("a forced logout says what to do", func(t *testing.T) {
		v := f.open(t, vault.Serve)
		must(v.Status(t.Context(), true))(t) // bw learns the account's stamp from a full sync
		f.EndSessions()
		_, err := v.Status(t.Context(), true)
		wantError(t, err, "bw login")
	})
}

func (f fixture) testServe(t *testing.T) {
	const idle = 2 * time.Second
	ctx, owner := t.Context(), f.open(t, vault.Serve)

	t.Run("a wrong master password says what to do", func(t *testing.T) {
		keys := masterkey.New(f.Keyring, f.DataDir)
		err := keys.Set(ctx, "not the master password")
		_, refusal := owner.Status(ctx, false)
		if err = errors.Join(err, keys.Set(ctx, bwtest.MasterPassword)); err != nil {
			t.Fatal(err)
		}
		wantError(t, refusal, "is wrong", "vault store")
	})

	status := must(owner.Status(ctx, false))(t)
	if status.Transport != vault.Serve || status.Email != bwtest.Email || status.Logins != 2 || status.WithTOTP != 2 || status.SyncedAt.IsZero() {
		t.Fatalf("status = %+v", status)
	}
	first := f.state()
	if info, err := os.Stat(filepath.Dir(first.Socket)); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm() != 0o700) {
		t.Errorf("the socket's folder: %v, %v", info, err)
	}

	t.Run("a sibling reads each write at once", func(t *testing.T) {
		sibling := f.open(t, vault.Serve)
		for i := range 2 {
			want := fmt.Sprint("password-", i)
			must(owner.Upsert(ctx, vault.Fields{URL: "https://www.shop.test", Username: "ANN", Password: want}))(t)
			if got := passwordOf(t, sibling, "Shop"); got != want {
				t.Errorf("password = %q, want %q", got, want)
			}
		}
		sibling.Close()
		if now := f.state(); now != first {
			t.Errorf("the daemon changed from %v to %v", first, now)
		}
	})

	t.Run("create and trash", func(t *testing.T) {
		fields := vault.Fields{Name: "Forum 論壇", URL: "forum.test", Username: "bob", Password: `"quoted" \ é`}
		created := must(owner.Create(ctx, fields))(t)
		if got := passwordOf(t, owner, "forum.test"); got != fields.Password {
			t.Errorf("password = %q", got)
		}
		_, err := owner.Create(ctx, fields)
		wantError(t, err, "already exists", created.ID)
		_, err = owner.Create(ctx, vault.Fields{Name: "Filed", FolderID: "Work"})
		wantError(t, err, "folder_id")
		must(owner.Trash(ctx, created.ID))(t)
		_, err = owner.Find(ctx, vault.Ref{Item: created.ID})
		wantError(t, err, "no login matches")
		if !f.Trashed(created.ID) {
			t.Error("the item is not in the cloud's trash")
		}
	})

	t.Run("reprompt", func(t *testing.T) {
		item := must(owner.Find(ctx, vault.Ref{Item: "payroll"}))(t)
		_, err := owner.Password(item)
		wantError(t, err, "reprompt")
		_, err = owner.Code(ctx, item)
		wantError(t, err, "reprompt")
	})

	t.Run("a read syncs only past the TTL", func(t *testing.T) {
		f.Add(bwtest.Login{Name: "Added on the phone"})
		if found := must(owner.Search(ctx, "phone"))(t); len(found) != 0 {
			t.Errorf("found %v without a sync", found)
		}
		impatient := f.open(t, vault.Serve, func(c *vault.Config) { c.SyncTTL = time.Millisecond })
		if found := must(impatient.Search(ctx, "phone"))(t); len(found) != 1 {
			t.Errorf("found %v after the TTL", found)
		}
	})

	t.Run("an outage stops writes and syncs, not reads", func(t *testing.T) {
		f.SetDown(true)
		defer f.SetDown(false)
		_, err := owner.Status(ctx, true)
		wantError(t, err, "Syncing failed")
		_, err = owner.Update(ctx, "Shop", vault.Fields{Password: "never-saved"})
		wantError(t, err, "save the login")
		if got := passwordOf(t, owner, "Shop"); got != "password-1" {
			t.Errorf("password = %q", got)
		}
	})

	t.Run("another account's daemon is not adopted", func(t *testing.T) {
		t.Setenv("BITWARDENCLI_APPDATA_DIR", t.TempDir())
		_, err := f.open(t, vault.Serve).Status(ctx, false)
		wantError(t, err, "AUTOPILOT_BW_STATE_DIR")
	})

	t.Run("a dead daemon is replaced, and stops once all are idle", func(t *testing.T) {
		if err := must(os.FindProcess(first.PID))(t).Kill(); err != nil {
			t.Fatal(err)
		}
		heir := f.open(t, vault.Serve, func(c *vault.Config) { c.Idle = idle })
		must(heir.Search(ctx, ""))(t)
		second := f.state()
		if second.PID == first.PID {
			t.Fatalf("the state still names process %d", first.PID)
		}
		var lastUse time.Time
		for start := time.Now(); time.Since(start) < idle*3/2; {
			lastUse = time.Now()
			must(owner.Search(ctx, ""))(t)
		}
		if now := f.state(); now != second && time.Since(lastUse) < idle {
			t.Fatalf("the daemon changed from %v to %v while a sibling was using it", second, now)
		}
		for deadline := time.Now().Add(time.Minute); exists(second.Socket) || f.state() != (sharedState{}); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the idle daemon is still there")
			}
		}
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f fixture) testCommands(t *testing.T) {
	ctx, v := t.Context(), f.open(t, vault.Auto, func(c *vault.Config) { c.Startup = time.Millisecond })
	must(v.Update(ctx, "https://shop.test", vault.Fields{Username: "ann2", Password: "last-password"}))(t)

	// This unlock also spoils the vault's session key, so its next call must get a new one.
	key := f.BW(t, "unlock", "--raw", "--passwordenv", "MASTER_PASSWORD")
	item := f.BW(t, "get", "item", f.shopID, "--session", key)
	for _, kept := range []string{"ann2", "last-password", "first-password", seed, "a note", "custom-field", bwtest.PasskeyValue, "https://shop.test/login"} {
		if !strings.Contains(item, kept) {
			t.Errorf("%q is missing after updates: %s", kept, item)
		}
	}

	status := must(v.Status(ctx, false))(t)
	if status.Transport != vault.CLI || status.WithTOTP != 2 {
		t.Errorf("status = %+v", status)
	}
	wantError(t, status.ServeErr, "AUTOPILOT_BW_SERVE_STARTUP_SECONDS")
}

func TestMissingSetUpSaysWhatToDo(t *testing.T) {
	f := fixture{Account: &bwtest.Account{DataDir: t.TempDir()}}
	t.Run("not logged in", func(t *testing.T) {
		testenv.Program(t, "bw", "npm install -g @bitwarden/cli")
		t.Setenv("BITWARDENCLI_APPDATA_DIR", t.TempDir())
		_, err := f.open(t, vault.Auto).Status(t.Context(), false)
		wantError(t, err, "bw login")
	})
	t.Setenv("PATH", t.TempDir())
	for state, want := range map[string]string{
		"":                                "npm install",
		"{damaged":                        "npm install",
		`{"version":1,"port":1,"dir":""}`: "npm install",
		`{"version":2}`:                   "newer autopilot-mcp",
	} {
		if err := os.WriteFile(filepath.Join(f.DataDir, "bw-serve.json"), []byte(state), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := f.open(t, vault.Auto).Status(t.Context(), false)
		wantError(t, err, want)
	}
}
