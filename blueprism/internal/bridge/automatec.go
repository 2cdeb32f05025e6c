package bridge

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
)

const guid = `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`

var (
	anyGUID       = regexp.MustCompile(guid)
	versionLine   = regexp.MustCompile(`Command-line Interface Version (\d[\d.]*)`)
	importedLine  = regexp.MustCompile(`(?m)^Imported process`)
	publishedLine = regexp.MustCompile(`(?m)^Added 'Published' attribute to process`)
	sessionLine   = regexp.MustCompile(`(?m)^Session: *(` + guid + `)`)
	statusLine    = regexp.MustCompile(`(?m)^Status: *(\w+)`)
	stopRefusal   = regexp.MustCompile(`The session \S+ is not running|Could not find the session with`)
	queueLine     = regexp.MustCompile(`(?m)^Created queue: *(` + guid + `)`)

	// complaint stands in for a success text where none is known.
	complaint = regexp.MustCompile(`(?i)\b(?:error|exception|failed|invalid|unknown|unrecogni[sz]ed|unsupported|unable|denied|usage|can ?not|could not|does not|not found)\b`)

	// runRefusal matches the answers to /run that prove that no session exists.
	runRefusal = regexp.MustCompile(`(?m)^(?:Error: (?:` + strings.Join([]string{
		`process '.*' does not exist`,
		`can not run process '.*' because it has not been published`,
		`.*has been published as a Desktop process`,
		`can not create session to run process`,
		`failed to retrieve process attributes from database`,
		`failed to create session`,
		`Resource does not exist`,
		`could not connect to resource`,
		loginError,
	}, "|") + `)|(?:Error: )?(?:Failed to get attributes of resource|The pool .* is offline|Authentication error - ))`)
)

// Version returns the installed version, such as 7.5.1.18099. It needs no login.
func (c *Client) Version(ctx context.Context) (string, error) {
	out, err := c.do(ctx, option{"/help"})
	if err != nil {
		return "", err
	}
	match := versionLine.FindStringSubmatch(out.text)
	if match == nil {
		return "", out.failure()
	}
	return match[1], nil
}

// Names lists the processes and objects in the database, unmasked.
func (c *Client) Names(ctx context.Context) ([]string, error) {
	out, err := c.do(ctx, option{"/listprocesses"})
	if err != nil {
		return nil, err
	}
	if !out.quiet() {
		return nil, out.failure()
	}
	var names []string
	for line := range strings.Lines(out.text) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

// Import adds the process or object in a file. It never overwrites.
func (c *Client) Import(ctx context.Context, path string) error {
	out, err := c.do(ctx, option{"/import", path})
	if err != nil {
		return err
	}
	return out.outcome(importedLine.MatchString(out.text))
}

// Publish makes a process startable, which takes a slot of the licence. It
// succeeds for a process that is already published.
func (c *Client) Publish(ctx context.Context, process string) error {
	out, err := c.do(ctx, option{"/publish", process})
	if err != nil || strings.Contains(out.text, "has already been published") {
		return err
	}
	return out.outcome(publishedLine.MatchString(out.text))
}

// Unpublish frees a process's slot of the licence.
func (c *Client) Unpublish(ctx context.Context, process string) error {
	out, err := c.do(ctx, option{"/unpublish", process})
	if err != nil {
		return err
	}
	return out.outcome(!complaint.MatchString(strings.ReplaceAll(out.text, process, "")))
}

// Parameter is a start-up input or an output of a process.
type Parameter struct {
	Name  string `xml:"name,attr"`
	Type  string `xml:"type,attr"`
	Value string `xml:"value,attr"`
}

// Run starts a process and returns its session id. A failure that wraps
// [ErrNoEffect] is a rejection. After any other, a session may exist.
func (c *Client) Run(ctx context.Context, process string, inputs []Parameter) (string, error) {
	launch := command{settled: sessionLine, options: []option{
		{"/run", process}, {"/resource", c.Settings.ResourceName}, {"/port", strconv.Itoa(c.Settings.ListenerPort)},
	}}
	if len(inputs) > 0 {
		document, err := xml.Marshal(struct {
			XMLName xml.Name    `xml:"inputs"`
			Inputs  []Parameter `xml:"input"`
		}{Inputs: inputs})
		if err != nil {
			return "", noEffect(err)
		}
		launch.options = append(launch.options, option{"/startp", strings.ReplaceAll(string(document), "></input>", " />")})
	}
	for _, input := range inputs {
		if input.Type == "password" {
			launch.secrets = append(launch.secrets, input.Value)
		}
	}
	out, err := c.execute(ctx, launch)
	if err != nil {
		return "", err
	}
	if match := sessionLine.FindStringSubmatch(out.text); match != nil {
		return strings.ToLower(match[1]), nil
	}
	if out.interruption == nil && runRefusal.MatchString(out.text) && !strings.Contains(out.text, "Started process") {
		if strings.Contains(out.text, "because it has not been published") {
			return "", noEffect(marked{out.failure(), ErrUnpublished})
		}
		return "", noEffect(out.failure())
	}
	// Only the test above may call a launch rejected, so the marks are dropped.
	return "", errors.New(out.failure().Error())
}

// Status returns a session's status word, such as Running or Completed.
func (c *Client) Status(ctx context.Context, sessionID string) (string, error) {
	out, err := c.do(ctx, option{"/status", sessionID})
	if err != nil {
		return "", err
	}
	status, session := statusLine.FindStringSubmatch(out.text), sessionLine.FindStringSubmatch(out.text)
	switch {
	case out.exitedCleanly() && status != nil && (session == nil || strings.EqualFold(session[1], sessionID)):
		return status[1], nil
	case strings.Contains(out.text, "No information found for that session"):
		return "", marked{out.failure(), ErrNoSession}
	}
	return "", out.failure()
}

// Log returns a session's whole log, unmasked.
func (c *Client) Log(ctx context.Context, sessionID string, names sessionlog.Names) (*sessionlog.Log, error) {
	out, err := c.do(ctx, option{"/getlog", sessionID})
	if err != nil {
		return nil, err
	}
	log, err := sessionlog.ParseGetlog(out.text, names)
	if err != nil || !out.exitedCleanly() || !strings.EqualFold(log.SessionID, sessionID) {
		return nil, out.failure()
	}
	return log, nil
}

// RequestStop sets a session's stop flag, which its process may never read.
func (c *Client) RequestStop(ctx context.Context, sessionID string) error {
	out, err := c.do(ctx, option{"/requeststop", sessionID})
	switch {
	case err != nil, out.exitedCleanly() && strings.Contains(out.text, "Stop requested for session"):
		return err
	case out.interruption == nil && stopRefusal.MatchString(out.text):
		return noEffect(out.failure())
	}
	return out.failure()
}

// RecentIDs returns the GUIDs in the list of the resource's recent sessions.
// The list's layout is not known, so some may not be sessions.
//
// The help of 7.5.1 says that the list needs /user. So when single sign-on gives
// nothing, it asks again with the password, or fails with [ErrNeedsUser].
func (c *Client) RecentIDs(ctx context.Context, within time.Duration) ([]string, error) {
	ids, err := c.recentIDs(ctx, within)
	if !c.Settings.SSO || len(ids) > 0 {
		return ids, err
	}
	if c.Settings.User == "" || c.Settings.Password == "" {
		return nil, ErrNeedsUser
	}
	withPassword := *c
	withPassword.Settings.SSO = false
	return withPassword.recentIDs(ctx, within)
}

func (c *Client) recentIDs(ctx context.Context, within time.Duration) ([]string, error) {
	minutes := strconv.Itoa(int(math.Ceil(within.Minutes())))
	// A runtime may be registered under its name alone, or with its port.
	name := c.Settings.ResourceName
	var ids []string
	var failures []error
	for _, resource := range []string{name, fmt.Sprint(name, ":", c.Settings.ListenerPort)} {
		out, err := c.do(ctx, option{"/resourcestatus", resource, minutes, "m"})
		if err != nil {
			return nil, err
		}
		if out.quiet() {
			ids = append(ids, anyGUID.FindAllString(strings.ToLower(out.text), -1)...)
		} else {
			failures = append(failures, out.failure())
		}
	}
	if len(failures) == 2 {
		return nil, failures[0]
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// CreateQueue makes a running queue that tries each item once, and returns its id.
func (c *Client) CreateQueue(ctx context.Context, name, keyField string, maxAttempts int) (string, error) {
	out, err := c.do(ctx, option{"/createqueue", keyField, "True", strconv.Itoa(maxAttempts)}, option{"/queuename", name})
	if err != nil {
		return "", err
	}
	match := queueLine.FindStringSubmatch(out.text)
	if match == nil || !out.exitedCleanly() {
		return "", out.failure()
	}
	return strings.ToLower(match[1]), nil
}

// ExportQueue writes a queue's items to a new CSV file, and leaves the queue as it is.
func (c *Client) ExportQueue(ctx context.Context, name, path string) error {
	out, err := c.do(ctx, option{"/exportqueue", path}, option{"/queuename", name})
	if err != nil {
		return err
	}
	if !out.quiet() {
		return out.failure()
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("no file was written: %w", out.failure())
	}
	return nil
}
