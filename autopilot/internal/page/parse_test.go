package page

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSafeName(t *testing.T) {
	for suggested, want := range map[string]string{
		"report 1.csv": "report 1.csv", "../../.profile": "_.._.profile", ".bashrc": "bashrc", `a:b\c`: "a_b_c",
		"": "download", "..": "download", "photo\u202egpj.exe": "photo_gpj.exe",
	} {
		if got := safeName(suggested); got != want {
			t.Errorf("safeName(%q) = %q, want %q", suggested, got, want)
		}
	}
}

func FuzzSafeName(f *testing.F) {
	f.Add(strings.Repeat("語", 200) + ".pdf")
	f.Add("../a")
	f.Fuzz(func(t *testing.T, suggested string) {
		if name := safeName(suggested); !filepath.IsLocal(name) || filepath.Base(name) != name || len(name) > 240 || !utf8.ValidString(name) {
			t.Errorf("safeName(%q) = %q", suggested, name)
		}
	})
}

func TestWithoutValues(t *testing.T) {
	got := withoutValues(`failed 'https://me:pw@example.com/a;sid=1?code=2&flag#token=3' twice`)
	if want := `failed 'https://example.com/a;sid=…?code=…&flag#token=…' twice`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// rod panics on a key that it does not know.
func FuzzEveryKeyPressedIsReleased(f *testing.F) {
	for _, seed := range []string{"Control+Shift+a", "Control++", "+", "é", "Shift+Digit1", "NumpadEnter", "Alt+", "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, chord string) {
		if events, err := chordEvents(chord); err == nil && len(events)%2 != 0 && events[0].ProtoReq() != "Input.insertText" {
			t.Errorf("%q gives %d events", chord, len(events))
		}
	})
}
