package profile

import (
	"path/filepath"
	"testing"
)

func TestNameFor(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.b.example.co.uk/x":       "example.co.uk",
		"https://user.github.io/p":          "user.github.io",
		"www.example.com/foo":               "example.com",
		" HTTPS://u:p@WWW.Example.COM./%zz": "example.com",
		"http://localhost:3000":             "localhost",
		"localhost:3000/a":                  "localhost",
		"http://127.0.0.1:8080":             "127.0.0.1",
		"http://[::1]:8080":                 "_1",
		"http://app.build.intranet/":        "app.build.intranet",
		"https://www.bücher.de":             "xn--bcher-kva.de",
		"https://co.uk":                     "co.uk",
		`https://example.com\@other.org/`:   "example.com",
		"":                                  "", "https:///x": "", "about:blank": "", "file:///tmp/a": "", "javascript:1": "", "http://../": "",
	} {
		got, err := NameFor(address)
		if (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("NameFor(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}

func FuzzNamesStayInTheirFolder(f *testing.F) {
	for _, seed := range []string{"example.com", "../a", "http://a/../..", `a\..`, "http://[::1]", "語"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var names []string
		if name, err := NameFor(text); err == nil {
			names = append(names, name)
		}
		if checkName(text) == nil {
			names = append(names, text, cloneName(text, "0123456789ab"))
		}
		for _, name := range names {
			if filepath.Dir(filepath.Join("profiles", name)) != "profiles" {
				t.Errorf("%q gives %q", text, name)
			}
		}
	})
}
