package chrome_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/testenv"
)

func TestBrowserAnswersOverThePipeAndExitsOnClose(t *testing.T) {
	browser, err := chrome.Start(chrome.Options{Path: testenv.Browser(t), ProfileDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	if err := browser.Send([]byte(`{"id":1,"method":"Browser.getVersion"}`)); err != nil {
		t.Fatal(err)
	}
	reply, err := browser.Read()
	if err != nil || !strings.Contains(string(reply), `"protocolVersion"`) {
		t.Fatalf("Read() = %s, %v", reply, err)
	}
	if err := browser.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := browser.Read(); !errors.Is(err, chrome.ErrExited) || !browser.ExitedCleanly() {
		t.Errorf("after Close, Read gives %v; want a clean exit", err)
	}
}

func TestFailedStartIsExplainedAndLeavesNoProfile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the failing browser is a shell script")
	}
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho 'out of memory' >&2\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	browser, err := chrome.Start(chrome.Options{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	<-browser.Exited()
	if _, err := browser.Read(); !errors.Is(err, chrome.ErrExited) || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("Read gives %v; want the browser's message", err)
	}
	if err := browser.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFindDoesNotFallBackFromAWrongPath(t *testing.T) {
	_, err := chrome.Find(filepath.Join(t.TempDir(), "missing"))
	if err == nil || !strings.Contains(err.Error(), "CHROME_PATH") {
		t.Errorf("Find gives %v; want an error that names the setting", err)
	}
}
