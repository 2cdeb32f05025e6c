//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"

	"example.com/rpa-mcp.git/shared/chrome"
)

// drivePath is a JSON string that is a Windows path, such as a folder for downloads.
var drivePath = regexp.MustCompile(`"[CZ]:\\\\(?:[^"\\]|\\.)*"`)

func run() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stdout, listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			if err := serve(conn); err != nil {
				fmt.Fprintln(os.Stderr, err)
			}
		}()
	}
}

// serve reads messages that each end in a zero byte. The first is the command line.
func serve(conn net.Conn) error {
	defer conn.Close()
	messages := bufio.NewReader(conn)
	commandLine, err := messages.ReadString(0)
	if err != nil {
		return err
	}
	browser, err := chrome.Start(optionsFor(strings.Split(strings.TrimSuffix(commandLine, "\x00"), "\n")))
	if err != nil {
		return err
	}
	go func() {
		defer browser.Close()
		for {
			message, err := messages.ReadBytes(0)
			if err != nil || len(message) == 1 {
				return
			}
			if browser.Send(drivePath.ReplaceAllFunc(message[:len(message)-1], translateJSON)) != nil {
				return
			}
		}
	}()
	for {
		message, err := browser.Read()
		if err != nil {
			<-browser.Exited()
			return nil
		}
		if _, err := conn.Write(append(message, 0)); err != nil {
			return nil // chrome.exe was killed
		}
	}
}

func optionsFor(args []string) chrome.Options {
	const profileSwitch = "--user-data-dir="
	var options chrome.Options
	for _, arg := range args {
		// A throwaway profile is deleted as soon as chrome.exe dies, before this browser does.
		if dir, ok := strings.CutPrefix(arg, profileSwitch); ok && !strings.Contains(dir, "rpa-mcp-browser-") {
			options.ProfileDir = translate(dir)
		}
	}
	options.Args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, profileSwitch) })
	return options
}

func translateJSON(quoted []byte) []byte {
	var path string
	if json.Unmarshal(quoted, &path) != nil {
		return quoted
	}
	translated, _ := json.Marshal(translate(path)) // any string encodes
	return translated
}

func translate(path string) string {
	drive, rest, _ := strings.Cut(strings.ReplaceAll(path, `\`, "/"), "/")
	return os.Getenv("WINEPREFIX") + "/dosdevices/" + strings.ToLower(drive) + "/" + rest
}
