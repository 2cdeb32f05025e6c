package mask_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/rpa-mcp.git/shared/mask"
)

func jsonForm(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted[1 : len(quoted)-1])
}

func knowing(secrets ...string) *mask.Masker {
	masker := new(mask.Masker)
	masker.Add(secrets...)
	return masker
}

func checkForms(t *testing.T, password string) {
	t.Helper()
	masker := knowing(password)
	for name, encoded := range map[string]string{
		"plain":         password,
		"query":         url.QueryEscape(password),
		"path":          url.PathEscape(password),
		"query twice":   url.QueryEscape(url.QueryEscape(password)),
		"JSON":          jsonForm(password),
		"JSON twice":    jsonForm(jsonForm(password)),
		"JSON in query": url.QueryEscape(jsonForm(password)),
		"HTML":          html.EscapeString(password),
		"HTML twice":    html.EscapeString(html.EscapeString(password)),
		"HTML in JSON":  jsonForm(html.EscapeString(password)),
		"base64":        base64.StdEncoding.EncodeToString([]byte(password)),
		"base64 of URL": base64.URLEncoding.EncodeToString([]byte(url.QueryEscape(password))),
		"basic auth":    base64.StdEncoding.EncodeToString([]byte("bob:" + password)),
		"token":         base64.RawURLEncoding.EncodeToString([]byte("anna:" + password + ":x")),
		"base64 in URL": url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(password))),
	} {
		if got := masker.Mask("( " + encoded + " )"); !strings.Contains(got, mask.Placeholder) {
			t.Errorf("%s form of %q is not masked: %s", name, password, got)
		}
	}
}

func TestEveryFormOfRandomPasswordsIsMasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune(`abcXYZ019 !"#$%&'()*+,-./:;<=>?@[\]^_{|}~é密😀`)
	for range 60 {
		password := "p"
		for range 4 + random.IntN(16) {
			password += string(alphabet[random.IntN(len(alphabet))])
		}
		checkForms(t, password+"w")
	}
}

func TestBase64OfOtherEncodersIsMasked(t *testing.T) {
	masker := knowing(`It's <é> "one"!`)
	for name, payload := range map[string]string{
		"encodeURIComponent": `It's%20%3C%C3%A9%3E%20%22one%22!`,
		"JSON through btoa":  "It's <\xe9> \\\"one\\\"!",
		"Python's JSON":      `It's <\u00e9> \"one\"!`,
		"Go's JSON":          `It's \u003cé\u003e \"one\"!`,
	} {
		encoded := url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(payload)))
		if got := masker.Mask(encoded); got != mask.Placeholder {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add(`p&ss "wörd"/+\`)
	f.Fuzz(func(t *testing.T, password string) {
		masked := knowing(password).Mask(password)
		long := utf8.RuneCountInString(strings.TrimSpace(password)) >= mask.MinLength
		if long && !strings.Contains(masked, mask.Placeholder) {
			t.Errorf("Mask(%q) = %q", password, masked)
		}
	})
}

func TestMask(t *testing.T) {
	masker := knowing("hunter2", "hunter2-longer", "café & <co>", "two  spaces", "abc", "")
	for text, want := range map[string]string{
		"nothing here, abc":                 "nothing here, abc",
		"hunter2hunter2, hunter2":           "[masked][masked], [masked]",
		"a hunter2-longer b":                "a [masked] b",
		`{"p":"caf\u00E9 \u0026 <co>"}`:     `{"p":"[masked]"}`,
		"caf&eacute; &#x26; &lt;co&#62;":    "[masked]",
		"?p=caf%c3%a9+%26+%3Cco>&next=1":    "?p=[masked]&next=1",
		"btoa: Y2Fm6SAmIDxjbz4=":            "btoa: [masked]",
		"as shown: two spaces":              "as shown: [masked]",
		"Hunter2 and hunter3 are not known": "Hunter2 and hunter3 are not known",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
		if got := masker.Contains(text); got != (text != want) {
			t.Errorf("Contains(%q) = %v", text, got)
		}
	}
}

func TestNewMasksShortSecretsAndLostCharacters(t *testing.T) {
	masker := mask.New("***", "e", "", " ", `pä€"x`)
	const text, want = `an e, p??"x and "pä€""x" ZQ==`, `an ***, *** and "***" ZQ==`
	if got := masker.Mask(text); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWriterMasksLogs(t *testing.T) {
	const password = "tab\t\"quote\" <é>"
	var out bytes.Buffer
	w := knowing(password).Writer(&out)
	slog.New(slog.NewTextHandler(w, nil)).Info("failed", "error", password)
	slog.New(slog.NewJSONHandler(w, nil)).Info("failed", "error", password)
	if got := out.String(); strings.Contains(got, "quote") || strings.Count(got, mask.Placeholder) != 2 {
		t.Errorf("log:\n%s", got)
	}
}

func BenchmarkMask(b *testing.B) {
	masker := knowing("correct horse battery", "Tr0ub4dor&3", "JBSWY3DPEHPK3PXP")
	text := strings.Repeat("<td>Invoice 1042</td><td>Paid &amp; filed</td>\n", 20000) + "Tr0ub4dor%263"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		masker.Mask(text)
	}
}
