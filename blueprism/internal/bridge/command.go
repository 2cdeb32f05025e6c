package bridge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/rpa-mcp.git/blueprism/internal/sessionlog"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	// linger is how long AutomateC may stay once it has said all that matters.
	linger = 2 * time.Second
	// quotedLength bounds how much of a reply an error repeats.
	quotedLength = 600
	loginError   = "You must supply valid login details"
)

var (
	// ErrNoEffect is wrapped by a failure that proves that nothing was changed.
	ErrNoEffect = errors.New("nothing was changed")
	// ErrUnconfirmed is wrapped by a failure that is no refusal: AutomateC was
	// interrupted, said nothing or contradicted itself, and may have acted.
	ErrUnconfirmed = errors.New("the outcome is unknown")
	// ErrNoSession is wrapped when Blue Prism does not know a session.
	ErrNoSession = errors.New("no such session")
	// ErrNeedsUser is the failure to list recent sessions with single sign-on alone.
	ErrNeedsUser = errors.New("AutomateC's /resourcestatus listed nothing with BP_SSO, and its help says that it needs /user; set BP_USER and BP_PASSWORD too, or look in Control Room")
	// ErrUnpublished is wrapped by the rejection of a process that is not published.
	ErrUnpublished = errors.New("the process is not published")

	// opensWithError ignores later lines, which in a list are users' names.
	opensWithError = regexp.MustCompile(`(?i)^\s*error\s*:`)
	progressLine   = regexp.MustCompile(`(?m)^Importing .*`)
)

// allowedSwitches is all that AutomateC is ever given. It also has switches that
// replace the database and delete queues.
var allowedSwitches = []string{
	"/sso", "/user", "/dbconname", "/locale", "/help", "/listprocesses", "/import", "/publish", "/unpublish",
	"/run", "/resource", "/port", "/startp", "/status", "/getlog", "/requeststop", "/resourcestatus",
	"/createqueue", "/exportqueue", "/queuename",
}

// Client reaches one installation. It holds no connection between calls.
type Client struct {
	Settings Settings
	// Env is added to AutomateC's environment.
	Env []string
}

// Masked stands where a secret was.
const Masked = "***"

// Mask hides the password in a text.
func (c *Client) Mask() func(string) string { return mask.New(Masked, c.Settings.Password).Mask }

// CheckName refuses a name that AutomateC could take for a switch, or that would
// break a line of its output.
func CheckName(what, name string) error {
	trimmed := strings.TrimSpace(name)
	switch {
	case trimmed == "":
		return fmt.Errorf("%s is blank", what)
	case hasControl(name):
		return fmt.Errorf("%s holds a line break or another control character", what)
	case trimmed[0] == '/' || trimmed[0] == '-':
		return fmt.Errorf("%s must not start with / or -", what)
	}
	return nil
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

// option is a switch followed by its values.
type option []string

// command is one run of AutomateC.
type command struct {
	options []option
	// settled matches output after which AutomateC is not waited for.
	settled *regexp.Regexp
	// secrets are masked as well as the password.
	secrets []string
}

// reply is what a command printed, unmasked, and how it ended.
type reply struct {
	action   string
	text     string
	exitCode int
	// interruption is why AutomateC did not end by itself, if it did not.
	interruption error
	secrets      []string
}

func (c *Client) do(ctx context.Context, options ...option) (reply, error) {
	return c.execute(ctx, command{options: options})
}

// execute fails only when AutomateC did not start, and then with [ErrNoEffect].
func (c *Client) execute(ctx context.Context, in command) (reply, error) {
	arguments, err := c.arguments(in.options)
	if err != nil {
		return reply{}, noEffect(err)
	}
	codePage, err := htmlindex.Get(c.Settings.OutputEncoding)
	if err != nil {
		return reply{}, noEffect(fmt.Errorf("BP_OUTPUT_ENCODING: %w", err))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Settings.CommandTimeout, fmt.Errorf("no answer in %s (BP_AUTOMATEC_TIMEOUT)", c.Settings.CommandTimeout))
	defer cancel()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)

	output := &capture{settled: in.settled, abandon: abandon}
	cmd := exec.CommandContext(ctx, c.Settings.AutomateC(), arguments...)
	cmd.Env = append(os.Environ(), "BP_CLIENT_SECRET=")
	cmd.Env = append(cmd.Env, c.Env...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, time.Second
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return reply{}, noEffect(fmt.Errorf("start AutomateC: %w; check BP_AUTOMATEC_PATH", err))
	}
	waitErr := cmd.Wait()

	out := reply{action: in.options[0][0], exitCode: cmd.ProcessState.ExitCode(), secrets: append(in.secrets, c.Settings.Password)}
	switch {
	case output.overflowed, waitErr != nil && ctx.Err() != nil:
		out.interruption = context.Cause(ctx)
	case out.exitCode < 0:
		out.interruption = waitErr
	}
	text, err := codePage.NewDecoder().Bytes(output.data.Bytes())
	if err != nil {
		out.interruption = fmt.Errorf("decode its output as BP_OUTPUT_ENCODING: %w", err)
	}
	out.text = strings.TrimPrefix(string(text), "\uFEFF")
	return out, nil
}

func (c *Client) arguments(action []option) ([]string, error) {
	var options []option
	if action[0][0] != "/help" {
		if err := c.Settings.Missing(); err != nil {
			return nil, err
		}
		options = []option{{"/user", c.Settings.User, c.Settings.Password}}
		if c.Settings.SSO {
			options = []option{{"/sso"}}
		}
		if c.Settings.DBConnection != "" {
			options = append(options, option{"/dbconname", c.Settings.DBConnection})
		}
	}
	var arguments []string
	for _, o := range slices.Concat(options, action, []option{{"/locale", "en-US"}}) {
		if err := o.check(); err != nil {
			return nil, err
		}
		arguments = append(arguments, o...)
	}
	return arguments, nil
}

func (o option) check() error {
	switch {
	case !slices.Contains(allowedSwitches, o[0]):
		return fmt.Errorf("AutomateC is never given the switch %s", o[0])
	case len(o) == 1, o[0] == "/startp":
		return nil
	case o[0] == "/import", o[0] == "/exportqueue":
		if !filepath.IsAbs(o[1]) || strings.ContainsAny(o[1], "*?") || hasControl(o[1]) {
			return fmt.Errorf("the path %q must be absolute and free of * and ?, which AutomateC expands", o[1])
		}
		return nil
	}
	return CheckName("the value of "+o[0], o[1])
}

// capture collects a child's output, and abandons a child that says too much or
// stays too long.
type capture struct {
	data       bytes.Buffer
	overflowed bool
	settled    *regexp.Regexp
	once       sync.Once
	abandon    context.CancelCauseFunc
}

func (c *capture) Write(p []byte) (int, error) {
	if c.data.Len()+len(p) > sessionlog.MaxBytes {
		c.overflowed = true
		c.abandon(fmt.Errorf("it printed more than %d MB", sessionlog.MaxBytes>>20))
		return len(p), nil
	}
	// A marker can straddle two writes, so the search starts a little earlier.
	from := max(0, c.data.Len()-100)
	c.data.Write(p)
	if c.settled != nil && c.settled.Match(c.data.Bytes()[from:]) {
		c.once.Do(func() { time.AfterFunc(linger, func() { c.abandon(errors.New("it did not exit")) }) })
	}
	return len(p), nil
}

// exitedCleanly is necessary for success but not enough: a refusal may exit 0.
func (r reply) exitedCleanly() bool { return r.interruption == nil && r.exitCode == 0 }

// quiet is the best sign of success for a read that has no success text.
func (r reply) quiet() bool { return r.exitedCleanly() && !opensWithError.MatchString(r.text) }

// outcome judges a write by whether the reply has its sign of success.
func (r reply) outcome(claimed bool) error {
	switch {
	case claimed && r.exitedCleanly():
		return nil
	case claimed, strings.TrimSpace(progressLine.ReplaceAllString(r.text, "")) == "":
		return marked{r.failure(), ErrUnconfirmed}
	}
	return r.failure()
}

// failure describes a reply that lacks the sign of success.
func (r reply) failure() error {
	said := quote(r.text, r.secrets...)
	switch {
	case r.interruption != nil:
		return marked{fmt.Errorf("AutomateC was interrupted during %s: %w; it printed %s", r.action, r.interruption, said), ErrUnconfirmed}
	case strings.Contains(r.text, loginError):
		return noEffect(fmt.Errorf("AutomateC %s: %s; check BP_USER, BP_PASSWORD and BP_DB_CONNECTION", r.action, said))
	}
	return fmt.Errorf("AutomateC %s exited %d and printed %s", r.action, r.exitCode, said)
}

// quote masks before it cuts, so that no part of a secret is left.
func quote(text string, secrets ...string) string {
	const searched = 64 << 10
	text = strings.Join(strings.Fields(mask.New(Masked, secrets...).Mask(text[:min(len(text), searched)])), " ")
	if text == "" {
		return "nothing"
	}
	return "«" + phrase.Line(text, quotedLength) + "»"
}

// marked adds a sentinel to an error without changing its text.
type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }

func noEffect(err error) error { return marked{err, ErrNoEffect} }
