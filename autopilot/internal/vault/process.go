package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	errGone      = errors.New("bw serve stopped answering; try again")
	errLocked    = errors.New("bw keeps rejecting the session that it has just opened; update bw, or set AUTOPILOT_BW_TRANSPORT=serve")
	errLoggedOut = errors.New("bw is not logged in; run `bw login` in a terminal")
)

// foreignVariables would change what bw prints, or are none of its business.
var foreignVariables = []string{
	"BW_SESSION", "BW_RAW", "BW_PRETTY", "BW_QUIET", "BW_RESPONSE", "BW_CLEANEXIT", "AUTOPILOT_KEYRING_PASSPHRASE",
}

func bwCommand(args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath("bw")
	if err != nil {
		return nil, errors.New("the Bitwarden CLI, bw, is not on this server's PATH; install it with `npm install -g @bitwarden/cli`")
	}
	cmd := exec.Command(path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(foreignVariables, name)
	})
	// Otherwise a locked bw prompts, and exits 0 without an answer.
	cmd.Env = append(cmd.Env, "BW_NOINTERACTION=true")
	cmd.WaitDelay = time.Second
	return cmd, nil
}

// A process is a bw that cannot outlive this one, even if this one is killed.
type process struct {
	// kill ends bw and its children: bw may be a script around node.
	kill   func()
	exited chan struct{}
	// err is set once exited is closed.
	err error
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	kill, err := startTethered(cmd)
	if err != nil {
		return nil, err
	}
	p := &process{kill: sync.OnceFunc(kill), exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		p.kill()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	p.kill()
	<-p.exited
}

func noAnswer(ctx context.Context) error {
	return fmt.Errorf("bw did not answer in time (%w); try again, or raise AUTOPILOT_BW_TIMEOUT_SECONDS", ctx.Err())
}

// failure turns bw's words into an error that says what to do. The cause
// stands in when bw said nothing.
func failure(message string, cause error) error {
	switch message = strings.TrimSpace(message); {
	case strings.Contains(message, "Vault is locked"):
		return errLocked
	case strings.Contains(message, "You are not logged in"), strings.Contains(message, "Stamp has changed"):
		return errLoggedOut
	case strings.Contains(message, "decryption operation failed"), strings.Contains(message, "Invalid master password"):
		return errors.New("the stored master password is wrong; run `autopilot-mcp vault store` again")
	}
	return fmt.Errorf("bw: %.500s", cmp.Or(message, fmt.Sprint(cause)))
}
