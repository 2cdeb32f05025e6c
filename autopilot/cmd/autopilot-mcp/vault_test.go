package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/vault/bwtest"
	"example.com/rpa-mcp.git/autopilot/internal/vault/totp"
	"example.com/rpa-mcp.git/shared/cli"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
)

const (
	shopUser     = "ann@shop.test"
	shopPassword = `Zq8xW4 "<&é/+%>" Kv3jT9`
	shopSeed     = "JBSWY3DPEHPK3PXP"
)

// vaultFixture is one Bitwarden account, since logging in is slow, and a site
// that its logins are for.
type vaultFixture struct {
	*bwtest.Account
	site *loginSite
	// outputs holds each server's standard output and error.
	outputs string
}

type vaultServer struct {
	*mcptest.Client
	process *os.Process
}

func (f vaultFixture) start(t *testing.T, settings ...string) vaultServer {
	output := func() *os.File {
		file, err := os.CreateTemp(f.outputs, "")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	cmd := command(t, slices.Concat(f.Env(), []string{"AUTOPILOT_LOG_LEVEL=DEBUG", "AUTOPILOT_TOOL_TIMEOUT_SECONDS=300"}, settings))
	cmd.Stdout, cmd.Stderr = output(), output()
	return vaultServer{mcptest.Start(t, cmd), cmd.Process}
}

func TestVaultOverStdio(t *testing.T) {
	t.Parallel()
	testenv.Browser(t)
	site := newLoginSite(t)
	f := vaultFixture{site: site, outputs: t.TempDir(), Account: bwtest.New(t,
		bwtest.Login{Name: "Shop", Username: shopUser, Password: shopPassword, TOTP: shopSeed, URIs: []string{site.own}},
		bwtest.Login{Name: "Plain", Username: shopUser, Password: shopPassword, URIs: []string{site.own}},
		bwtest.Login{Name: "Secure", Username: "bob", Password: shopPassword, URIs: []string{strings.Replace(site.own, "http", "https", 1)}},
		bwtest.Login{Name: "Payroll", Username: "cy", Password: shopPassword, Reprompt: true, URIs: []string{site.own}},
	)}
	t.Run("doctor", func(t *testing.T) {
		out, _ := command(t, f.Env(), "doctor").CombinedOutput()
		wantInText(t, string(out), "ok    Bitwarden: bw is logged in as "+bwtest.Email, "ok    master password: stored in the file keyring")
	})
	t.Run("servers", func(t *testing.T) {
		// The server that is left owns the daemon from then on.
		f.testSharedDaemon(t)
		// These mostly wait. They need no audit file, which the others break in turn.
		var waiting sync.WaitGroup
		defer waiting.Wait()
		waiting.Go(func() { t.Run("refusals", f.testFillRefusals) })
		waiting.Go(func() { t.Run("fill", f.testFill) })
		waiting.Go(func() {
			t.Run("form choice", f.testFormChoice)
			t.Run("HTTP authentication", f.testHTTPLogin)
		})
		t.Run("leaky site", f.testLeakySite)
		t.Run("standard guard", f.testStandardGuard)
		t.Run("strict guard", f.testStrictGuard)
		t.Run("credential tools", f.testCredentialTools)
		t.Run("playbooks", f.testPlaybooks)
	})
	t.Run("exit leaves no daemon", func(t *testing.T) {
		if left, _ := filepath.Glob(filepath.Join(f.DataDir, "bw-serve[-.][0-9j]*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	t.Run("no byte holds a secret", f.testByteScan)
}

func wantInText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

type daemonState struct {
	Socket    string
	Port, PID int
	OwnerPID  int `json:"owner_pid"`
}

func (d daemonState) listens() bool {
	network, address := "unix", d.Socket
	if runtime.GOOS == "windows" {
		network, address = "tcp", "127.0.0.1:"+strconv.Itoa(d.Port)
	}
	conn, err := net.Dial(network, address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

func (f vaultFixture) testSharedDaemon(t *testing.T) {
	// listTogether returns the daemon that the servers used, having checked
	// that each saw the same one when its call ended.
	listTogether := func(servers []vaultServer) daemonState {
		seen := make([]daemonState, len(servers))
		var calls sync.WaitGroup
		for i, server := range servers {
			calls.Go(func() {
				var rows []struct{ Name string }
				if err := server.CallInto(t.Context(), "list_logins", nil, &rows); err != nil || len(rows) != 4 {
					t.Errorf("list_logins = %v, %v", rows, err)
				}
				data, _ := os.ReadFile(filepath.Join(f.DataDir, "bw-serve.json"))
				_ = json.Unmarshal(data, &seen[i])
			})
		}
		calls.Wait()
		if len(slices.Compact(seen)) != 1 || !seen[0].listens() {
			t.Fatalf("want one live daemon, got %v", seen)
		}
		return seen[0]
	}

	servers := []vaultServer{f.start(t), f.start(t), f.start(t), f.start(t)}
	first := listTogether(servers)
	owner := slices.IndexFunc(servers, func(s vaultServer) bool { return s.process.Pid == first.OwnerPID })
	if err := servers[owner].process.Kill(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); first.listens(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the unlocked daemon outlived its killed owner")
		}
	}
	if second := listTogether(slices.Delete(servers, owner, owner+1)); second == first {
		t.Errorf("the dead daemon %v is still announced", first)
	}
}

func isCurrentCode(code string) bool {
	generator, _ := totp.Parse(shopSeed)
	// A slow machine may have taken a while since the code was made.
	return slices.ContainsFunc([]time.Duration{0, 30, 60}, func(age time.Duration) bool {
		return code == generator.At(time.Now().Add(-age*time.Second))
	})
}

func (f vaultFixture) testCredentialTools(t *testing.T) {
	const password = "Hn5Lp2-written"
	c := f.start(t)
	wantInText(t, c.Text("vault_status", mcptest.Args{"sync": true}),
		`{"transport":"serve","status":"unlocked","item_count":4,"items_with_totp":1,"email":"`+bwtest.Email+`","last_sync":`, `"sync_age_minutes":`)
	wantInText(t, c.Text("list_logins", mcptest.Args{"query": "SHOP.test"}),
		`"name":"Shop","username":"ann@shop.test","has_totp":true,"urls":["`+f.site.own+`"]}]`)
	if got := c.Text("list_logins", mcptest.Args{"query": "Zq8x"}); got != "[]" {
		t.Errorf("a search by password found %s", got)
	}
	if code := c.Text("get_totp", mcptest.Args{"vault_item": "Shop"}); !isCurrentCode(code) {
		t.Errorf("get_totp = %q", code)
	}
	c.Fails("get_totp", mcptest.Args{"vault_item": "Plain"}, "no TOTP secret")

	var created struct{ ID, Name string }
	c.JSON("upsert_login", mcptest.Args{"url": "https://new.test", "username": "dee", "password": password}, &created)
	if created.Name != "https://new.test" {
		t.Errorf("created %+v", created)
	}
	c.Fails("create_login", mcptest.Args{"name": "shop", "url": "", "username": "", "password": password}, "already exists")
	c.Fails("update_login", mcptest.Args{"id_or_url": created.ID}, "nothing to change")
	c.Fails("update_login", mcptest.Args{"id_or_url": created.ID, "totp_secret": "otpauth://totp/x"}, "totp_secret")

	reveal := mcptest.Args{"vault_item": created.ID, "reason": "the app cannot take " + password + " from a form"}
	c.Fails("reveal_credentials", mcptest.Args{"vault_item": created.ID, "reason": " "}, "reason is blank")
	c.Fails("reveal_credentials", mcptest.Args{"vault_item": "Payroll", "reason": "curious"}, "reprompt")
	wantInText(t, c.Text("reveal_credentials", reveal), `"username":"dee","password":"`+password+`"}`)
	wantInText(t, f.audit(t), `"event":"reveal_credentials","item_id":"`+created.ID, "the app cannot take [masked] from a form")
	f.breakAudit(t)
	c.Fails("reveal_credentials", reveal, "audit record")

	c.Fails("delete_login", mcptest.Args{"id_or_url": "https://new.test"}, "confirm=true")
	if f.Trashed(created.ID) {
		t.Error("trashed without confirmation")
	}
	wantInText(t, c.Text("delete_login", mcptest.Args{"id_or_url": "https://new.test", "confirm": true}), `{"deleted":true,"item_id":"`+created.ID)
}

func (f vaultFixture) audit(t *testing.T) string {
	data, err := os.ReadFile(filepath.Join(f.DataDir, "audit.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// breakAudit puts a folder in the audit file's place until the test ends.
func (f vaultFixture) breakAudit(t *testing.T) {
	path := filepath.Join(f.DataDir, "audit.jsonl")
	if os.Rename(path, path+".aside") != nil || os.Mkdir(path, 0o700) != nil {
		t.Fatal("cannot replace the audit file")
	}
	t.Cleanup(func() {
		if os.Remove(path) != nil || os.Rename(path+".aside", path) != nil {
			t.Error("cannot restore the audit file")
		}
	})
}

// testByteScan looks for runs of letters and digits, which no escaping changes.
func (f vaultFixture) testByteScan(t *testing.T) {
	var traces []string
	for _, run := range []string{"Zq8xW4", "Kv3jT9", shopSeed, "master-Kq7"} {
		utf16 := strings.Join(strings.Split(run, ""), "\x00")
		traces = append(traces, run, utf16)
		for offset := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString([]byte("xx"[:offset] + run))
			traces = append(traces, encoded[(offset*8+5)/6:(offset+len(run))*8/6])
		}
	}
	masked := 0
	for _, dir := range []string{f.outputs, f.DataDir} {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == leakyProfile {
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := os.ReadFile(path)
			masked += bytes.Count(data, []byte("[masked]"))
			for _, trace := range traces {
				if bytes.Contains(data, []byte(trace)) {
					t.Errorf("%s holds %q", path, trace)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if masked == 0 {
		t.Error("nothing was masked, so the scan has not seen the servers' output")
	}
}

func TestVaultCommand(t *testing.T) {
	settings := map[string]string{"AUTOPILOT_DATA_DIR": t.TempDir(), "AUTOPILOT_KEYRING": "file", "AUTOPILOT_KEYRING_PASSPHRASE": "open sesame"}
	for _, step := range []struct {
		action, input string
		status        int
		want          string
	}{
		{"check", "", 1, "vault store"},
		{"store", "\r\n", 1, "empty"},
		{"store", "h\x00u\x00", 1, "UTF-8"},
		{"store", "hunter2\n", 0, "Stored"},
		{"check", "", 0, "is stored"},
		{"forget", "", 0, "Removed"},
		{"forget", "", 0, "no master password"},
		{"show", "", 2, "store|check|forget"},
	} {
		var out bytes.Buffer
		process := cli.Process{Getenv: func(name string) string { return settings[name] }, Stdin: strings.NewReader(step.input), Stdout: &out, Stderr: &out}
		status := app().Run(t.Context(), []string{"vault", step.action}, process)
		if status != step.status || !strings.Contains(out.String(), step.want) || strings.Contains(out.String(), "hunter2") {
			t.Errorf("vault %s with %q: status %d, %s", step.action, step.input, status, &out)
		}
	}
}

func TestAPipedPasswordKeepsAllButItsLineEnding(t *testing.T) {
	for _, input := range []string{" pass é ", " pass é \n", "\uFEFF pass é \r\n", " pass é \nmore\n"} {
		if got, err := readPassword(t.Context(), cli.Process{Stdin: strings.NewReader(input)}); got != " pass é " || err != nil {
			t.Errorf("%q gives %q, %v", input, got, err)
		}
	}
}
