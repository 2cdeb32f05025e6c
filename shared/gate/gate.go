// Package gate decides whether a write may go ahead. Apart from guards, it does
// so from settings and arguments alone, so a refused write touches nothing.
// Gates are plain arguments because not every client supports elicitation.
package gate

import (
	"errors"
	"fmt"
)

// ErrRefused is wrapped by every refusal.
var ErrRefused = errors.New("refused")

// Writes is an instance's policy. The zero value refuses everything.
type Writes struct {
	Allowed bool
	// Setting is the name that turns writes on, such as A360_ALLOW_WRITES.
	Setting string
	// FailClosed makes a guard that cannot decide refuse the write.
	FailClosed bool
}

// Check refuses when writes are off, then with every missing confirmation at once.
func (w Writes) Check(confirmations ...error) error {
	if !w.Allowed {
		return fmt.Errorf("%w: writes are off; the operator can set %s=1 in this server's configuration and restart it", ErrRefused, w.Setting)
	}
	return errors.Join(confirmations...)
}

// Confirm refuses an action, such as "stopping a run", unless the named boolean
// argument was true.
func Confirm(action, argument string, given bool) error {
	if given {
		return nil
	}
	return fmt.Errorf("%w: %s needs confirmation; ask the user, then repeat the call with %s=true", ErrRefused, action, argument)
}

// ConfirmValue refuses an action unless the named argument was exactly want.
func ConfirmValue(action, argument, given, want string) error {
	if given == want {
		return nil
	}
	return fmt.Errorf("%w: %s needs a second confirmation; ask the user, then repeat the call with %s=%q", ErrRefused, action, argument, want)
}

// Guard judges a check of live state, made after [Writes.Check] passed. An
// objection, which should name the next action, refuses the write. When the
// check itself failed, the write is refused under FailClosed, and otherwise goes
// ahead with a warning that belongs in the result.
func (w Writes) Guard(objection string, checkErr error) (warning string, err error) {
	switch {
	case objection != "":
		return "", fmt.Errorf("%w: %s", ErrRefused, objection)
	case checkErr == nil:
		return "", nil
	case w.FailClosed:
		return "", fmt.Errorf("%w: a guard could not decide, and guards fail closed; fix this and try again: %w", ErrRefused, checkErr)
	}
	return fmt.Sprintf("a guard could not decide, and guards fail open: %v", checkErr), nil
}
