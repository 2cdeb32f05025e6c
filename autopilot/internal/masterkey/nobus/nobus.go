// Package nobus hides the D-Bus session bus while a program initializes.
//
// On Linux, importing keyring dials the bus before main: a silent bus hangs
// start-up, and a missing one is launched and left running. Go initializes this
// package first because it imports nothing but os. Keep it so.
package nobus

import "os"

// HelperVariable is set in the one process that may use the bus.
const HelperVariable = "AUTOPILOT_KEYRING_HELPER"

const addressVariable = "DBUS_SESSION_BUS_ADDRESS"

// Restore undoes the hiding, so that child processes get the user's environment.
var Restore = hide()

func hide() (restore func() error) {
	address, wasSet := os.LookupEnv(addressVariable)
	if os.Getenv(HelperVariable) == "" {
		_ = os.Setenv(addressVariable, "disabled:") // fails only on a malformed name
	}
	return func() error {
		if wasSet {
			return os.Setenv(addressVariable, address)
		}
		return os.Unsetenv(addressVariable)
	}
}
