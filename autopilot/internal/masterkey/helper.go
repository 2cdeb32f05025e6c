package masterkey

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey/nobus"
)

// HelperCommand is the hidden subcommand under which the program must call
// [ServeHelper]. On Linux the system's keyring is reached over D-Bus, which only
// this short-lived child touches.
const HelperCommand = "keyring-helper"

// helperTimeout leaves a person time to answer the keyring's unlock prompt.
const helperTimeout = 40 * time.Second

type response struct {
	Password, Error string
	NotStored       bool
}

// ServeHelper answers one request of the parent process.
func ServeHelper(in io.Reader, out io.Writer) error {
	var r request
	if err := json.NewDecoder(in).Decode(&r); err != nil {
		return err
	}
	password, err := r.inSystem()
	answer := response{Password: password, NotStored: errors.Is(err, ErrNotStored)}
	if err != nil {
		answer.Error = err.Error()
	}
	return json.NewEncoder(out).Encode(answer)
}

func (r request) inHelper(ctx context.Context) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	input, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, HelperCommand)
	// With no PATH, the D-Bus library cannot find dbus-launch to start a bus.
	cmd.Env = append(os.Environ(), nobus.HelperVariable+"=1", "PATH=")
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return "", errors.New("it did not answer")
	}
	var answer response
	if err == nil {
		err = json.Unmarshal(output, &answer)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("run %s: %w", HelperCommand, err)
	case answer.NotStored:
		return "", ErrNotStored
	case answer.Error != "":
		return "", errors.New(answer.Error)
	}
	return answer.Password, nil
}
