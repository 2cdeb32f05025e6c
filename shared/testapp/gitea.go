package testapp

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/testenv"
)

const giteaSettings = `WORK_PATH = %[1]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = warn
`

// GiteaApp is an [App] whose API can be asked too.
type GiteaApp struct{ *App }

// Gitea starts Gitea with the repository clerk/desk, which has the issues
// "Ticket 1" to "Ticket 45", the labels billing, billing-eu and hardware, and the
// milestone Q1. It is for end-to-end runs only.
func Gitea(t testing.TB) GiteaApp {
	t.Helper()
	testenv.E2E(t)
	program := testenv.Program(t, "gitea", "install conda-forge's gitea")
	app, address := newApp(t, "gitea.db")
	_, port, _ := net.SplitHostPort(address)
	settings := filepath.Join(app.Dir, "app.ini")
	if err := os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, filepath.ToSlash(app.Dir), port), 0o600); err != nil {
		t.Fatal(err)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", settings}, args...)...)
		cmd.Env = append(os.Environ(), "HOME="+app.Dir)
		return cmd
	}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", Username, "--password", Password, "--email", "clerk@example.test", "--must-change-password=false"},
	} {
		if output, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, output)
		}
	}
	app.serve(t, command("web"), "/api/v1/version")
	gitea := GiteaApp{app}
	gitea.seed(t)
	return gitea
}

func (g GiteaApp) seed(t testing.TB) {
	t.Helper()
	g.API(t, http.MethodPost, "user/repos", `{"name":"desk","auto_init":true}`)
	for _, label := range []string{"billing", "billing-eu", "hardware"} {
		g.API(t, http.MethodPost, "repos/clerk/desk/labels", fmt.Sprintf(`{"name":%q,"color":"#336699"}`, label))
	}
	g.API(t, http.MethodPost, "repos/clerk/desk/milestones", `{"title":"Q1"}`)
	for n := 1; n <= 45; n++ {
		g.API(t, http.MethodPost, "repos/clerk/desk/issues", fmt.Sprintf(`{"title":"Ticket %d"}`, n))
	}
}

// API sends JSON to a path under /api/v1/ as the administrator, and returns the
// answer, which must be a success.
func (g GiteaApp) API(t testing.TB, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequest(method, g.URL+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.SetBasicAuth(Username, Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s, %v: %s", method, path, response.Status, err, answer)
	}
	return string(answer)
}
