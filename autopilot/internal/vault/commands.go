package vault

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/mask"
)

// commands is the transport that runs bw once per operation. Secrets travel in
// its environment and input, never in its arguments.
type commands struct {
	timeout time.Duration
	secrets *mask.Masker
	// sessionKey is empty while locked. Any other unlock of the same data folder spoils it.
	sessionKey string
}

func (*commands) name() string { return CLI }

func (c *commands) unlock(ctx context.Context, masterPassword string) error {
	const variable = "AUTOPILOT_MASTER_PASSWORD"
	key, err := runBW(ctx, c.timeout, nil, variable+"="+masterPassword, "unlock", "--raw", "--passwordenv", variable)
	c.sessionKey = strings.TrimSpace(string(key))
	c.secrets.Add(c.sessionKey)
	return err
}

func (c *commands) sync(ctx context.Context, force bool) error {
	args := []string{"sync"}
	if force {
		args = append(args, "--force")
	}
	_, err := c.run(ctx, nil, args...)
	return err
}

func (c *commands) list(ctx context.Context) (items []json.RawMessage, err error) {
	output, err := c.run(ctx, nil, "list", "items")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(output, &items); err != nil {
		return nil, fmt.Errorf("read the output of bw list: %w", err)
	}
	return items, nil
}

func (c *commands) save(ctx context.Context, id string, item []byte) (json.RawMessage, error) {
	input := base64.StdEncoding.AppendEncode(nil, item)
	if id == "" {
		return c.run(ctx, input, "create", "item")
	}
	return c.run(ctx, input, "edit", "item", id)
}

func (c *commands) trash(ctx context.Context, id string) error {
	_, err := c.run(ctx, nil, "delete", "item", id)
	return err
}

func (c *commands) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	output, err := runBW(ctx, c.timeout, input, "BW_SESSION="+c.sessionKey, args...)
	if errors.Is(err, errLocked) || errors.Is(err, errLoggedOut) {
		c.sessionKey = ""
	}
	return output, err
}

// runBW runs bw with one more variable, and returns its output.
func runBW(ctx context.Context, timeout time.Duration, input []byte, variable string, args ...string) ([]byte, error) {
	cmd, err := bwCommand(args...)
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Env, variable), bytes.NewReader(input), &stdout, &stderr
	bw, err := startProcess(cmd)
	if err != nil {
		return nil, fmt.Errorf("start bw: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case <-bw.exited:
	case <-ctx.Done():
		bw.stop()
		return nil, noAnswer(ctx)
	}
	if bw.err != nil {
		return nil, failure(stderr.String(), bw.err)
	}
	return stdout.Bytes(), nil
}

// Inspect asks bw who is logged in, without unlocking anything.
func Inspect(ctx context.Context, config Config) (Account, error) {
	output, err := runBW(ctx, config.Timeout, nil, "BW_SESSION=", "status")
	if err != nil {
		return Account{}, err
	}
	var account Account
	if err := json.Unmarshal(output, &account); err != nil {
		return Account{}, fmt.Errorf("read the output of bw status: %w", err)
	}
	if account.Status == statusLoggedOut {
		return account, errLoggedOut
	}
	return account, nil
}
