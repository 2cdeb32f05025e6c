package sarif

import "testing"

func TestWindowsPathsAsURIs(t *testing.T) {
	for path, want := range map[string]string{
		`\\host\share\My Bots\a.zip`: "file://host/share/My%20Bots/a.zip",
		`C:\Bots\a.zip`:              "file:///C:/Bots/a.zip",
		`Bots\a.zip`:                 "Bots/a.zip",
	} {
		if got := fileURI(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
