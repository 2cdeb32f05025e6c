package masterkey_test

import (
	"bytes"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/rpa-mcp.git/autopilot/internal/masterkey"
)

// TestMain lets the test binary stand in for autopilot-mcp, which links the same packages.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case masterkey.HelperCommand:
		if masterkey.ServeHelper(os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
	case "print-bus":
		os.Stdout.WriteString(os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	default:
		m.Run()
	}
}

func TestFileKeyring(t *testing.T) {
	const password = " correct horse ß "
	ctx, dir := t.Context(), t.TempDir()
	with := func(passphrase string) masterkey.Store {
		return masterkey.New(masterkey.Config{Backend: "file", Passphrase: passphrase}, dir)
	}
	keys := with("open sesame")
	if _, err := keys.Get(ctx); !errors.Is(err, masterkey.ErrNotStored) {
		t.Errorf("Get before Set: %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("a read left %v", entries)
	}
	if err := errors.Join(keys.Set(ctx, "replaced"), keys.Set(ctx, password)); err != nil {
		t.Fatal(err)
	}
	if got, err := keys.Get(ctx); got != password || err != nil {
		t.Errorf("Get = %q, %v", got, err)
	}
	if stored, err := os.ReadFile(filepath.Join(dir, "keyring", "bw_master")); err != nil || bytes.Contains(stored, []byte("horse")) {
		t.Errorf("the file holds %q, %v", stored, err)
	}
	for _, passphrase := range []string{"", "another"} {
		if _, err := with(passphrase).Get(ctx); err == nil || !strings.Contains(err.Error(), "AUTOPILOT_KEYRING_PASSPHRASE") {
			t.Errorf("Get with passphrase %q: %v", passphrase, err)
		}
	}
	if err := with("").Forget(ctx); err != nil {
		t.Errorf("Forget with a lost passphrase: %v", err)
	}
	if err := keys.Forget(ctx); !errors.Is(err, masterkey.ErrNotStored) {
		t.Errorf("Forget again: %v", err)
	}
}

func onLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reaches its keyring over D-Bus")
	}
}

func TestStartUpLeavesTheBusAlone(t *testing.T) {
	onLinux(t)
	bus, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "bus")})
	if err != nil {
		t.Fatal(err)
	}
	dialled := make(chan bool)
	go func() {
		conn, err := bus.Accept()
		if err == nil {
			conn.Close()
			bus.Close()
		}
		dialled <- err == nil
	}()
	address := "unix:path=" + bus.Addr().String()
	cmd := exec.Command(os.Args[0], "print-bus")
	cmd.Env = append(os.Environ(), "DBUS_SESSION_BUS_ADDRESS="+address)
	seen, err := cmd.Output()
	_ = bus.SetDeadline(time.Now())
	defer bus.Close()
	if <-dialled || err != nil || string(seen) != address {
		t.Errorf("the program dialled the bus, or lost its address: %q, %v", seen, err)
	}
}

func TestNoBusIsLaunched(t *testing.T) {
	onLinux(t)
	if buses, _ := filepath.Glob("/run/user/*/bus"); len(buses) > 0 {
		t.Skip("this machine has a session bus, whose keyring a test must not touch")
	}
	dir := t.TempDir()
	launched := filepath.Join(dir, "launched")
	if err := os.WriteFile(filepath.Join(dir, "dbus-launch"), []byte("#!/bin/sh\n: >'"+launched+"'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	_, err := masterkey.New(masterkey.Config{Backend: "os"}, dir).Get(t.Context())
	if err == nil || !strings.Contains(err.Error(), "none is available") || !strings.Contains(err.Error(), "AUTOPILOT_KEYRING=file") {
		t.Errorf("Get = %v", err)
	}
	if _, err := os.Stat(launched); err == nil {
		t.Error("dbus-launch was run")
	}
}
