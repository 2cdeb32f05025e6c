package chrome

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestCauseOutlastsTheNoise(t *testing.T) {
	var log stderrLog
	fmt.Fprint(&log, "\nDevTools remote debugging is dis")
	fmt.Fprint(&log, "allowed by the system admin.\nlast words\n")
	fmt.Fprint(&log, "[1:1:ERROR:dbus/bus.cc:405] Failed to connect to the bus\n")
	if got := log.lastLines(); !strings.HasSuffix(got, "last words") {
		t.Errorf("the last lines are %q", got)
	}
	fmt.Fprint(&log, strings.Repeat("noise\n", 5000))
	if !errors.Is(log.knownCause(), ErrPolicy) {
		t.Errorf("the cause is %v", log.knownCause())
	}
}

func TestVisibleBrowserWithoutADisplay(t *testing.T) {
	if _, err := Find(""); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs a browser on Linux")
	}
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	browser, err := Start(Options{Visible: true})
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	<-browser.Exited()
	if _, err := browser.Read(); !errors.Is(err, ErrNoDisplay) || !errors.Is(err, ErrExited) {
		t.Errorf("got %v", err)
	}
}
