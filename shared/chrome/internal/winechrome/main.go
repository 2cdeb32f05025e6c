// Command winechrome lets a Windows build under Wine use a Linux Chromium.
//
// Built for Linux it is the relay: it prints a loopback address, and runs a
// browser for each connection. Built for Windows it stands in for chrome.exe: it
// checks the pipe handles that it was given, and joins them to the relay at
// WINE_CHROME_RELAY.
package main

import (
	"fmt"
	"os"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
