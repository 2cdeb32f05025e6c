package sendkeys

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"^a{DEL}":       "2:a 0:Delete",
		"+(ab)c~":       "8:A 8:B 0:c 0:Enter",
		"{tab 2}^+{F5}": "0:Tab 0:Tab 10:F5",
		"{+}{}}{{}é":    "0:+ 0:} 0:{ 0:é",
		"{ENTER":        "error",
		"{NOPE}":        "error",
		"(a":            "error",
		"a^":            "error",
		"{":             "error",
		"{a 99999}":     "error",
	} {
		presses, err := Parse(text)
		var got []string
		for _, press := range presses {
			got = append(got, fmt.Sprintf("%d:%s", press.Modifiers, press.Key))
		}
		if err != nil {
			got = []string{"error"}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v (%v), want %s", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("^a{DEL}+(ab){TAB 2}~{}}")
	f.Fuzz(func(t *testing.T, text string) {
		if presses, _ := Parse(text); len(presses) > maxPresses {
			t.Errorf("%d presses", len(presses))
		}
	})
}
