package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
)

func run() error {
	var commands, replies syscall.Handle
	var args []string
	for _, arg := range os.Args[1:] {
		handles, ok := strings.CutPrefix(arg, "--remote-debugging-io-pipes=")
		if !ok {
			args = append(args, arg)
		} else if _, err := fmt.Sscanf(handles, "%d,%d", &commands, &replies); err != nil {
			return err
		}
	}
	for _, handle := range []syscall.Handle{commands, replies} {
		if kind, _ := syscall.GetFileType(handle); kind != syscall.FILE_TYPE_PIPE {
			return fmt.Errorf("handle %d is no pipe", handle)
		}
	}
	relay, err := net.Dial("tcp", os.Getenv("WINE_CHROME_RELAY"))
	if err != nil {
		return err
	}
	fmt.Fprint(relay, strings.Join(args, "\n"), "\x00")
	// The wrappers keep io.Copy from trying TransmitFile on a pipe.
	go func() {
		_, _ = io.Copy(struct{ io.Writer }{relay}, struct{ io.Reader }{os.NewFile(uintptr(commands), "commands")})
		fmt.Fprint(relay, "\x00") // an empty message ends the browser's input
	}()
	_, err = io.Copy(struct{ io.Writer }{os.NewFile(uintptr(replies), "replies")}, struct{ io.Reader }{relay})
	return err
}
