package tools_test

import (
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/fileserver"
	"example.com/rpa-mcp.git/autopilot/internal/playbook"
	"example.com/rpa-mcp.git/autopilot/internal/profile"
	"example.com/rpa-mcp.git/autopilot/internal/testsite"
	"example.com/rpa-mcp.git/autopilot/internal/tools"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/mcptest"
	"example.com/rpa-mcp.git/shared/testenv"
	"example.com/rpa-mcp.git/shared/tool"
)

type args = mcptest.Args

// rig is a server of the browser tools, and a site for it to visit.
type rig struct {
	site     *testsite.Site
	browser  *tools.Browser
	server   *tool.Server
	profiles *profile.Manager
	secrets  *mask.Masker
	dataDir  string
}

func newRig(t *testing.T, adjust ...func(*profile.Config)) *rig {
	t.Helper()
	return (&rig{site: testsite.New(t), dataDir: t.TempDir()}).another(t, adjust...)
}

// another starts a server on the same data folder and site.
func (r rig) another(t *testing.T, adjust ...func(*profile.Config)) *rig {
	t.Helper()
	config := profile.Config{ChromePath: testenv.Browser(t), Headless: true, Timeout: 30 * time.Second, MaxBrowsers: 8}
	for _, change := range adjust {
		change(&config)
	}
	r.secrets = new(mask.Masker)
	r.profiles = profile.New(config, r.dataDir, r.secrets.Mask, slog.Default())
	t.Cleanup(func() { r.close(t) })
	r.browser = &tools.Browser{Profiles: r.profiles, Files: fileserver.NewPolicy(nil, os.Getenv, r.dataDir), Mask: r.secrets.Mask, Recorder: playbook.NewRecorder(r.secrets)}
	r.server = &tool.Server{Tools: append(r.browser.Tools(), r.browser.InstanceTools()...), Mask: r.secrets.Mask}
	return &r
}

func (r *rig) close(t *testing.T) {
	t.Helper()
	if err := r.profiles.Close(); err != nil {
		t.Error(err)
	}
}

// driver calls tools on one profile.
type driver struct {
	*mcptest.Client
	*rig
	t       *testing.T
	profile string
}

func (r *rig) drive(t *testing.T, profile string) driver {
	return driver{mcptest.Connect(t, r.server), r, t, profile}
}

// run is a subtest on the rig's one browser.
func (r *rig) run(t *testing.T, name string, test func(*testing.T, driver)) {
	t.Run(name, func(t *testing.T) { test(t, r.drive(t, "127.0.0.1")) })
}

func (d driver) with(given args) args {
	all := args{"profile": d.profile}
	for name, value := range given {
		all[name] = value
	}
	return all
}

// do calls a tool that must succeed with a reply that holds each of want.
func (d driver) do(name string, given args, want ...string) string {
	d.t.Helper()
	reply := d.Text(name, d.with(given))
	for _, part := range want {
		if !strings.Contains(reply, part) {
			d.t.Errorf("%s %v: the reply lacks %q:\n%s", name, given, part, reply)
		}
	}
	return reply
}

func (d driver) fails(name string, given args, want ...string) string {
	d.t.Helper()
	return d.Fails(name, d.with(given), want...)
}

// givesUp makes a call that fails only at its deadline. That is short, but is
// raised for a machine too busy to get as far as the expected failure.
func (d driver) givesUp(name string, given args, want ...string) {
	d.t.Helper()
	var reply tool.Reply
	for limit := 700 * time.Millisecond; limit < 20*time.Second; limit *= 3 {
		hurried := *d.server
		hurried.Tools = nil
		for _, declared := range d.server.Tools {
			hurried.Tools = append(hurried.Tools, declared.WithTimeout(limit))
		}
		reply = mcptest.Connect(d.t, &hurried).Reply(name, d.with(given))
		if reply.IsError && !slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(reply.Text(), part) }) {
			return
		}
	}
	d.t.Errorf("%s %v: want a failure with %q, got:\n%s", name, given, want, reply.Text())
}

// open shows some HTML.
func (d driver) open(html string, want ...string) string {
	d.t.Helper()
	return d.do("navigate", args{"url": d.site.Page("/page", html)}, want...)
}

func (d driver) click(target string, want ...string) string {
	d.t.Helper()
	return d.do("click", args{"target": target}, want...)
}

// js checks the value of a script.
func (d driver) js(script, want string) {
	d.t.Helper()
	if got := d.Reply("run_js", d.with(args{"script": script})).Blocks[0].Text; got != want {
		d.t.Errorf("%s = %s, want %s", script, got, want)
	}
}

// ref finds the ref that follows a text in the snapshot.
func (d driver) ref(before string) string {
	d.t.Helper()
	snapshot := d.do("snapshot", nil)
	match := regexp.MustCompile(regexp.QuoteMeta(before) + ` \[ref=(e\d+)\]`).FindStringSubmatch(snapshot)
	if match == nil {
		d.t.Fatalf("no %s in:\n%s", before, snapshot)
	}
	return match[1]
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("found %q in:\n%s", part, text)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
