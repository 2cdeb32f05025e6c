package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/rpa-mcp.git/shared/mcptest"
)

// register is a site that stores codes, and refuses no duplicate. It rejects a
// code with "bad" in it. With "lost" or "mute" it answers the first save of a code
// with a gateway error, before or after storing it. With "gone" it has no form.
type register struct {
	*httptest.Server

	// holding hears of a save of the code "held", which is answered after release.
	holding, release chan struct{}

	mu    sync.Mutex
	codes []string
	tried map[string]bool
	// session is the value of the valid cookie.
	session int
	// blind makes the search find nothing, and open lets everybody in.
	blind, open bool
}

func newRegister(t *testing.T) *register {
	r := &register{tried: map[string]bool{}, holding: make(chan struct{}, 10), release: make(chan struct{})}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *register) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.PostFormValue("code") == "held" {
		r.holding <- struct{}{}
		<-r.release
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	const form = `<form method=post action=/save><label>Code <input name=code></label><button>Save</button></form>`
	code, route := request.FormValue("code"), request.Method+" "+request.URL.Path
	switch {
	case route == "GET /favicon.ico":
	case route == "POST /login" && request.FormValue("password") == "open-sesame":
		http.SetCookie(w, &http.Cookie{Name: "session", Value: fmt.Sprint(r.session), MaxAge: 3600})
		http.Redirect(w, request, "/new", http.StatusSeeOther)
	case route == "GET /login":
		fmt.Fprint(w, `<form method=post><label>Password <input name=password type=password></label><button>Log in</button></form>`)
	case !r.open && request.Header.Get("Cookie") != fmt.Sprint("session=", r.session):
		http.Redirect(w, request, "/login", http.StatusSeeOther)
	case route == "GET /new" && strings.Contains(code, "gone"):
		fmt.Fprint(w, "Closed today")
	case route == "GET /new":
		fmt.Fprint(w, form)
	case route == "GET /find" && slices.Contains(r.codes, code) && !r.blind:
		fmt.Fprint(w, "1 match")
	case route == "GET /find":
		fmt.Fprint(w, "Nothing found")
	case route == "GET /saved":
		fmt.Fprintf(w, `<p role=status>Saved %s</p><p id=id>=%d</p>`, html.EscapeString(code), slices.Index(r.codes, code))
	case strings.Contains(code, "bad"):
		fmt.Fprint(w, `<p role=alert class=error>That code is not valid.</p>`+form)
	default:
		r.save(w, request, code)
	}
}

func (r *register) save(w http.ResponseWriter, request *http.Request, code string) {
	first := !r.tried[code]
	r.tried[code] = true
	if !first || !strings.Contains(code, "lost") {
		r.codes = append(r.codes, code)
	}
	if first && (strings.Contains(code, "lost") || strings.Contains(code, "mute")) {
		http.Error(w, "Gateway Timeout", http.StatusGatewayTimeout)
		return
	}
	http.Redirect(w, request, "/saved?code="+code, http.StatusSeeOther)
}

// want checks the codes stored, in any order.
func (r *register) want(t testing.TB, codes string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(slices.Sorted(slices.Values(r.codes)), " "); got != codes {
		t.Errorf("the site has %q, want %q", got, codes)
	}
}

func (r *register) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// rowsCase is a subtest's server, site and sheet.
type rowsCase struct {
	*stage
	site *register
	// name is the playbook's, and file the sheet's path.
	name, file string
}

func (c rowsCase) write(text string) {
	if err := os.WriteFile(c.file, []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

func (c rowsCase) args(pairs ...any) mcptest.Args {
	args := mcptest.Args{"name": c.name, "rows_file": c.file, "key": "code", "vars": mcptest.Args{"password": "open-sesame"}}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	return args
}

// run calls run_playbook with names and values in turn, and wants a text in its reply.
func (c rowsCase) run(want string, pairs ...any) string {
	c.t.Helper()
	return c.holds(c.Reply("run_playbook", c.args(pairs...)).Text(), want)
}

func (c rowsCase) cli(status int, want string, args ...string) {
	c.t.Helper()
	cmd := command(c.t, c.settings, args...)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), want) {
		c.t.Errorf("%q: want status %d and %q, got %s:\n%s", args, status, want, cmd.ProcessState, output)
	}
}

// transcriptWithProgress asks another server for the run and its progress, and
// returns what that sends before its reply.
func (c rowsCase) transcriptWithProgress() string {
	c.t.Helper()
	arguments, err := json.Marshal(c.args("profile", "progress"))
	cmd := command(c.t, c.settings)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(err, inErr, outErr, cmd.Start()); err != nil {
		c.t.Fatal(err)
	}
	fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","clientInfo":{"name":"test"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_playbook","arguments":%s,"_meta":{"progressToken":"rows"}}}
`, arguments)
	var transcript strings.Builder
	for lines := bufio.NewScanner(stdout); lines.Scan() && !strings.Contains(lines.Text(), `"id":2`); {
		transcript.WriteString(lines.Text())
	}
	if err := errors.Join(stdin.Close(), cmd.Wait()); err != nil {
		c.t.Error(err)
	}
	return transcript.String()
}

// save stores a playbook that logs in when it has to.
func (c rowsCase) save(withLookup bool) {
	args := mcptest.Args{"name": c.name, "start_url": c.site.URL, "steps": `[
		{"action": "navigate", "url": "` + c.site.URL + `/new?code={{code|url}}", "wait_after": 0},
		{"action": "if", "target": "[type=password]", "steps": [
			{"action": "fill", "target": "[type=password]", "text": "{{password}}"}, {"action": "click", "target": "text=Log in"}]},
		{"action": "fill", "role": "textbox", "name": "Code", "text": "{{code}}", "seconds": 0.3},
		{"action": "click", "role": "button", "name": "Save"},
		{"action": "extract_value", "target": "#id", "store": "id", "seconds": 0.3}]`}
	if withLookup {
		args["already_done"] = `[{"action": "navigate", "url": "` + c.site.URL + `/find?code={{code|url}}", "wait_after": 0},
			{"action": "wait_for", "text": "1 match", "seconds": 0.1}]`
	}
	c.Text("save_playbook", args)
}

func TestRows(t *testing.T) {
	t.Parallel()
	s := newStage(t, "AUTOPILOT_SETTLE_SECONDS=0")
	site := newRegister(t)
	sub := func(name string, test func(c rowsCase)) {
		s.sub(name, func(s *stage) {
			site.change(func() { site.codes, site.blind, site.open = nil, false, false })
			c := rowsCase{stage: s, site: site, name: strings.ReplaceAll(name, " ", "-"), file: filepath.Join(s.t.TempDir(), "rows.csv")}
			c.save(false)
			test(c)
		})
	}
	sub("continues", func(c rowsCase) {
		c.write("\ufeffOur codes\n\nCODE;Status\n007;=open\nbad;x\n\nc;y\n")
		out := filepath.Join(filepath.Dir(c.file), "results.csv")
		c.run("3 rows: 1 done, 2 pending. Stopped because the limit", "limit", 1)
		c.holds(c.run("2 done, 1 rejected", "out", out), `{"row":5,"key":"bad","status":"rejected","message":"That code is not valid."`)
		written, _ := os.ReadFile(out)
		if want := "CODE,input_Status,status,message,id\n007,'=open,done,,'=0\nbad,x,rejected,That code is not valid.,\nc,y,done,,'=1\n"; string(written) != want {
			c.t.Errorf("got %q\nwant %q", written, want)
		}
		// The results, corrected and longer, are run with another key.
		c.write(strings.Replace(string(written), "bad,x", "good,x", 1) + "d,z,,,\n")
		c.run("4 rows: 4 done. This run tried 2", "key", "")
		site.want(c.t, "007 c d good")
		c.run("This run tried 0", "key", "code,status")
		c.run("1 done, 3 pending", "batch", "february", "limit", 1)
		site.want(c.t, "007 007 c d good")
	})
	sub("progress", func(c rowsCase) {
		c.write("code\na\nb\n")
		c.holds(c.transcriptWithProgress(), `"message":"1 of 2 rows","progress":1,"progressToken":"rows","total":2`)
		site.want(c.t, "a b")
	})
	sub("refusals", func(c rowsCase) {
		for text, want := range map[string]string{
			"number\n1\n":          "missing column code; its columns are number",
			"code,n\na,1\n,2\n":    "row 3 has a blank key",
			"code\na\nb\n a \n":    `row 4 repeats the key "a" of row 2`,
			"code\n#N/A\n":         "row 2 has #N/A in code",
			"code\n4.00638E+12\n":  "shortened",
			"code,Code\na,b\n":     "both named",
			"code\n":               "no rows",
			"code,password\na,b\n": "both a column and a variable",
		} {
			c.write(text)
			c.Fails("run_playbook", c.args(), "no row was entered", want)
		}
		c.write("code\na\n")
		c.Fails("run_playbook", c.args("out", c.file), "would replace")
		c.Fails("run_playbook", c.args("out", filepath.Join(s.dataDir, "out.csv")), "out: refused")
		c.Fails("run_playbook", c.args("rows_file", s.file(c.name)), "rows_file: refused")
		c.Fails("run_playbook", mcptest.Args{"name": c.name, "key": "code"}, "need rows_file")
		c.cli(2, "need --rows", "run", c.name, "--retry")
		site.want(c.t, "")
	})
	sub("three failures", func(c rowsCase) {
		c.write("code\ngone1\nbad1\ngone2\ngone3\ngone4\na\n")
		c.Fails("run_playbook", c.args(), "0 done, 1 rejected, 4 failed, 1 pending", "three rows in a row failed")
		c.run("1 done, 1 rejected, 4 failed.")
		c.write("code\nbad1\na\n")
		c.run("This run tried 1", "retry", true)
		site.want(c.t, "a")
	})
	sub("a person settles", func(c rowsCase) {
		c.write("code\nlost1\na\nmute1\n")
		c.run("1 done, 2 unknown")
		c.run("This run tried 0", "retry", true)
		site.want(c.t, "a mute1")
		c.cli(0, "lost1 unknown", "rows", c.name)
		c.cli(0, "was unknown, and is now pending", "settle", c.name, "lost1", "pending")
		c.cli(0, "is now done", "settle", c.name, "mute1", "done")
		c.cli(1, "0 rows of this batch", "settle", c.name, "other", "done")
		c.run("3 rows: 3 done")
		site.want(c.t, "a lost1 mute1")
	})
	sub("a lookup settles", func(c rowsCase) {
		c.save(true)
		c.write("code\nlost2\nmute2\na\n")
		c.run("3 rows: 3 done")
		site.want(c.t, "a lost2 mute2")
	})
	sub("a lookup that finds nothing is not believed", func(c rowsCase) {
		c.save(true)
		site.change(func() { site.blind = true })
		c.write("code\na\nmute3\n")
		c.holds(c.run("1 done, 1 unknown"), "does not find")
		site.want(c.t, "a mute3")
	})
	sub("a lookup logs in", func(c rowsCase) {
		c.write("code\nmute4\n")
		c.run("1 unknown")
		c.save(true)
		site.change(func() { site.session++ })
		c.write("code\nmute4\na\n")
		c.run("2 rows: 2 done")
		site.want(c.t, "a mute4")
	})
	sub("a refusal that the playbook overlooks", func(c rowsCase) {
		c.Text("save_playbook", mcptest.Args{"name": c.name, "start_url": site.URL + "/new", "steps": `[{"action": "navigate"},
			{"action": "fill", "target": "[name=code]", "text": "{{code}}"}, {"action": "click", "target": "text=Save"}, {"action": "wait_for", "target": "p"}]`})
		site.change(func() { site.open = true })
		c.write("code\nbad\n")
		c.holds(c.run("0 done, 1 rejected"), "That code is not valid.")
	})
	sub("changed values", func(c rowsCase) {
		c.write("id,code\n1,a\n")
		c.run("1 done", "key", "id")
		c.write("id,code\n1,b\n")
		c.run("done earlier with other values", "key", "id")
		site.want(c.t, "a")
	})
	sub("two processes with workers", func(c rowsCase) {
		var codes []string
		for i := range 16 {
			codes = append(codes, fmt.Sprintf("w%02d", i))
		}
		c.write("code\n" + strings.Join(codes, "\n"))
		var other sync.WaitGroup
		other.Go(func() {
			c.cli(0, "16 rows: 16 done", "run", c.name, "--rows", c.file, "--key", "code", "--var", "password=open-sesame", "--pause", "0.1")
		})
		c.cli(0, "16 rows: 16 done", "run", c.name, "--rows", c.file, "--key", "code", "--var", "password=open-sesame", "--workers", "2")
		other.Wait()
		site.want(c.t, strings.Join(codes, " "))
		if clones, _ := filepath.Glob(filepath.Join(s.dataDir, "profiles", "*__inst_*")); len(clones) > 0 {
			c.t.Errorf("left behind: %v", clones)
		}
	})
}

func TestRowsReturnBeforeTheClientGivesUp(t *testing.T) {
	t.Parallel()
	s := newStage(t, "AUTOPILOT_TOOL_TIMEOUT_SECONDS=2", "AUTOPILOT_LEDGER_RUNS=1")
	c := rowsCase{stage: s, site: newRegister(t), name: "slow", file: filepath.Join(t.TempDir(), "rows.csv")}
	c.save(false)
	c.write("code\na\nheld\nc\n")
	// The site does not answer the second row until calls have returned without it.
	for len(c.site.holding) == 0 && !t.Failed() {
		c.run("Call again")
	}
	close(c.site.release)
	reply := ""
	for !strings.Contains(reply, `"pending":0`) && !t.Failed() {
		reply = c.run("3 rows")
	}
	c.holds(reply, "3 done")
	c.site.want(t, "a c held")
}
