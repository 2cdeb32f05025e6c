package bridge

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/simulator"
)

const sessionID = "0a1b2c3d-0000-4000-8000-00000000abcd"

func TestMain(m *testing.M) {
	if exit, acted := simulator.AutomateC(os.Args[1:], os.Getenv, os.Stdout); acted {
		os.Exit(exit)
	}
	os.Exit(m.Run())
}

// replying returns a client whose AutomateC always gives one reply.
func replying(t *testing.T, reply simulator.Reply) (*Client, *simulator.Installation) {
	t.Helper()
	installation, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = installation.Close() })
	installation.Intercept(func(simulator.Call, func() simulator.Reply) simulator.Reply { return reply })
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return &Client{Env: []string{installation.Env()}, Settings: Settings{
		User: "tester", Password: "Session", ResourceName: "ROBOT", AutomateCPath: self, OutputEncoding: "windows-1252",
		ListenerPort: installation.Port(), CommandTimeout: time.Hour, ListenerTimeout: time.Minute,
	}}, installation
}

func launchOutcome(id string, err error) string {
	switch {
	case err == nil && id == sessionID:
		return "started"
	case errors.Is(err, ErrNoEffect):
		return "rejected"
	}
	return "unknown"
}

func TestLaunchRule(t *testing.T) {
	started := "Started process:P\nResource: ROBOT\nActual resource: ROBOT\nSession: " + sessionID
	for want, replies := range map[string][]simulator.Reply{
		"started": {
			{Text: started},
			{Text: "Session:" + strings.ToUpper(sessionID)},
			{Text: started + "\nError: could not connect to resource ROBOT", Exit: 1},
			{Text: started, Hang: true},
		},
		"rejected": {
			{Text: "Error: process 'P' does not exist"},
			{Text: "Error: can not run process 'P' because it has not been published.", Exit: 1},
			{Text: "Error: process 'P' has been published as a Desktop process and cannot run here"},
			{Text: "Error: can not create session to run process - The maximum number of concurrent sessions permitted by the current license would be exceeded"},
			{Text: "Error: failed to retrieve process attributes from database - x"},
			{Text: "Error: failed to create session - x"},
			{Text: "Error: Resource does not exist"},
			{Text: "Error: could not connect to resource ROBOT -Connection to the resource timed out."},
			{Text: "Failed to get attributes of resource ROBOT"},
			{Text: "Error: The pool A is offline"},
			{Text: "Authentication error - RESTRICTED : other"},
			{Text: "Error: You must supply valid login details for that action"},
		},
		"unknown": {
			{},
			{Text: "Error: something new", Exit: 1},
			{Text: "Session: " + sessionID[:30]},
			{Text: "Started process:P\nError: Resource does not exist", Exit: 1},
			{Text: "Started process:P\nError: You must supply valid login details for that action"},
			{Text: "Error: Resource does not exist", Hang: true},
		},
	} {
		for _, reply := range replies {
			client, _ := replying(t, reply)
			if reply.Hang && want == "unknown" {
				client.Settings.CommandTimeout = time.Second
			}
			id, err := client.Run(t.Context(), "P", nil)
			if got := launchOutcome(id, err); got != want || err != nil && strings.Contains(err.Error(), "Session") {
				t.Errorf("%+v: got %s (%v), want %s", reply, got, err, want)
			}
		}
	}
	client, _ := replying(t, simulator.Reply{})
	client.Settings.AutomateCPath = filepath.Join(t.TempDir(), "none")
	if got := launchOutcome(client.Run(t.Context(), "P", nil)); got != "rejected" {
		t.Errorf("with no AutomateC: %s", got)
	}
}

func TestSuccessNeedsExitZeroAndItsText(t *testing.T) {
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "a.xml")
	for text, act := range map[string]func(*Client) error{
		"Importing a.xml\nImported process":          func(c *Client) error { return c.Import(ctx, file) },
		"Added 'Published' attribute to process 'P'": func(c *Client) error { return c.Publish(ctx, "P") },
		"Stop requested for session: " + sessionID:   func(c *Client) error { return c.RequestStop(ctx, sessionID) },
		"Unpublished 'Error Mailer'":                 func(c *Client) error { return c.Unpublish(ctx, "Error Mailer") },
		"A\nError: Common Handler":                   func(c *Client) error { _, err := c.Names(ctx); return err },
		"Session: " + sessionID + "\nStatus:Failed":  func(c *Client) error { _, err := c.Status(ctx, sessionID); return err },
		"Log for session " + sessionID + ":":         func(c *Client) error { _, err := c.Log(ctx, sessionID, nil); return err },
		"Created queue: " + sessionID:                func(c *Client) error { _, err := c.CreateQueue(ctx, "Q", "Key", 1); return err },
	} {
		for reply, succeeds := range map[simulator.Reply]bool{{Text: text}: true, {Text: text, Exit: 1}: false, {Text: "ERROR: no"}: false} {
			if client, _ := replying(t, reply); (act(client) == nil) != succeeds {
				t.Errorf("%q: %+v must succeed: %v", text, reply, succeeds)
			}
		}
	}
	client, _ := replying(t, simulator.Reply{Text: "Error: This process has already been published to run in Blue Prism Enterprise.", Exit: 1})
	if err := client.Publish(ctx, "P"); err != nil {
		t.Errorf("publishing twice: %v", err)
	}
}

func TestAWriteWithoutAClearAnswerIsUnconfirmed(t *testing.T) {
	importFile := func(c *Client) error { return c.Import(t.Context(), filepath.Join(t.TempDir(), "a.xml")) }
	publish := func(c *Client) error { return c.Publish(t.Context(), "P") }
	unpublish := func(c *Client) error { return c.Unpublish(t.Context(), "P") }
	for _, test := range []struct {
		act         func(*Client) error
		reply       simulator.Reply
		unconfirmed bool
	}{
		{importFile, simulator.Reply{Text: "Importing a.xml\nImported process", Exit: 1}, true},
		{importFile, simulator.Reply{Text: "Importing a.xml"}, true},
		{importFile, simulator.Reply{Text: "Importing a.xml\nFailed to create P: it already exists"}, false},
		{publish, simulator.Reply{Exit: 1}, true},
		{publish, simulator.Reply{Text: "The licence allows no more"}, false},
		{unpublish, simulator.Reply{Exit: 1}, true},
		{unpublish, simulator.Reply{Text: "Process/Object 'P' does not exist"}, false},
		{unpublish, simulator.Reply{Text: "Unrecognised argument: /unpublish"}, false},
	} {
		client, _ := replying(t, test.reply)
		if err := test.act(client); err == nil || errors.Is(err, ErrUnconfirmed) != test.unconfirmed {
			t.Errorf("%+v: got %v, want a failure with unconfirmed=%v", test.reply, err, test.unconfirmed)
		}
	}
}

func TestRecentSessionsOfAResourceNamedWithItsPort(t *testing.T) {
	client, installation := replying(t, simulator.Reply{})
	installation.Intercept(func(call simulator.Call, _ func() simulator.Reply) simulator.Reply {
		if call.Value("/resourcestatus") != fmt.Sprint("ROBOT:", installation.Port()) {
			return simulator.Reply{Text: "Error: Resource does not exist", Exit: 1}
		}
		return simulator.Reply{Text: "P " + strings.ToUpper(sessionID) + " Failed"}
	})
	if ids, err := client.RecentIDs(t.Context(), time.Hour); err != nil || len(ids) != 1 || ids[0] != sessionID {
		t.Errorf("got %q, %v", ids, err)
	}
	client.Settings.ResourceName = "OTHER"
	if ids, err := client.RecentIDs(t.Context(), time.Hour); err == nil {
		t.Errorf("got %q for an unknown resource", ids)
	}
}

func TestRecentSessionsWithSingleSignOn(t *testing.T) {
	client, installation := replying(t, simulator.Reply{})
	installation.Intercept(func(call simulator.Call, _ func() simulator.Reply) simulator.Reply {
		if call.Has("/sso") {
			return simulator.Reply{}
		}
		return simulator.Reply{Text: sessionID}
	})
	client.Settings.SSO = true
	if ids, err := client.RecentIDs(t.Context(), time.Hour); err != nil || len(ids) != 1 {
		t.Errorf("with a password too: got %q, %v", ids, err)
	}
	client.Settings.Password = ""
	if ids, err := client.RecentIDs(t.Context(), time.Hour); !errors.Is(err, ErrNeedsUser) {
		t.Errorf("with no password: got %q, %v", ids, err)
	}
}

func TestArgumentsStayValues(t *testing.T) {
	client, installation := replying(t, simulator.Reply{Text: `Error: bad <input value="top&amp;secret" />`})
	for _, err := range []error{
		client.Publish(t.Context(), "/deletequeue"), client.Publish(t.Context(), "a\r\nb"), client.Import(t.Context(), filepath.Join(t.TempDir(), "*.xml")),
		func() error { _, err := client.do(t.Context(), option{"/replacedb"}); return err }(),
	} {
		if !errors.Is(err, ErrNoEffect) || len(installation.Calls("/locale")) > 0 {
			t.Errorf("not refused before starting: %v", err)
		}
	}
	_, err := client.Run(t.Context(), "P & Q", []Parameter{{"A", "text", "\"></input>\n"}, {"B", "password", "top&secret"}})
	const want = `<inputs><input name="A" type="text" value="&#34;&gt;&lt;/input&gt;&#xA;" /><input name="B" type="password" value="top&amp;secret" /></inputs>`
	if call := installation.Calls("/run")[0]; call.Value("/startp") != want || call.Value("/run") != "P & Q" || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %q, %v", call, err)
	}
}
