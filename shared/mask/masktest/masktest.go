// Package masktest holds the cases that each server's output is tested against.
// The spellings are written out, so that they share no mistake with the masker.
package masktest

import (
	"strings"
	"testing"
)

// Password has a character that each encoding escapes.
const Password = `Wi<n>ter!20&"é/26`

// A Case is a text that holds a secret.
type Case struct {
	Name string
	Text string
	// Telltale is a part of Text that is left only if the secret was not masked.
	// No encoding changes it.
	Telltale string
}

// Spellings returns [Password] as pages, servers and logs repeat it. A server
// that has been given the password must mask each.
func Spellings() []Case {
	return []Case{
		{Name: "plain", Text: Password, Telltale: "ter!20"},
		{Name: "URL", Text: `Wi%3Cn%3Eter%2120%26%22%C3%A9%2F26`, Telltale: "3Eter"},
		{Name: "JSON", Text: `Wi\u003cn\u003eter!20\u0026\"\u00e9\/26`, Telltale: "ter!20"},
		{Name: "HTML", Text: `Wi&lt;n&gt;ter!20&amp;&quot;&eacute;/26`, Telltale: "ter!20"},
		{Name: "XML", Text: `Wi&#60;n&#x3E;ter!20&#38;&#34;&#xE9;/26`, Telltale: "ter!20"},
		{Name: "base64", Text: `V2k8bj50ZXIhMjAmIsOpLzI2`, Telltale: "bj50ZXIhMj"},
		{Name: "basic auth", Text: `Ym9iOldpPG4+dGVyITIwJiLDqS8yNg==`, Telltale: "4+dGVyITIw"},
	}
}

// Recognisable returns texts whose secret shows by its shape or its name.
func Recognisable() []Case {
	return []Case{
		{Name: "connection string", Text: "Server=db;Password=hunter22", Telltale: "hunter22"},
		{Name: "spaced", Text: "Server = db; Password = hunter23", Telltale: "hunter23"},
		{Name: "token", Text: "https://host.example/a?token=opensesame&b=1", Telltale: "opensesame"},
		{Name: "bearer", Text: "sent BEARER 0a1b2c3d4e5f", Telltale: "0a1b2c3d4e5f"},
		{Name: "Oracle", Text: "jdbc:oracle:thin:scott/tiger99@db", Telltale: "tiger99"},
		{Name: "URL login", Text: "ftp://bob:letmein@files.example/in", Telltale: "letmein"},
		{Name: "JSON", Text: `{"client_secret": "two words"}`, Telltale: "two words"},
		{Name: "AWS key", Text: "used AKIAEXAMPLEEXAMPLE00 today", Telltale: "EXAMPLEEXAMPLE"},
	}
}

// Check gives each case's text to show, which returns what a server makes of it.
// It fails a case whose secret is left, or whose output has no placeholder.
func Check(t *testing.T, cases []Case, placeholder string, show func(text string) string) {
	t.Helper()
	for _, c := range cases {
		if !strings.Contains(c.Text, c.Telltale) {
			t.Fatalf("%s: the telltale is not in the text", c.Name)
		}
		output := show(c.Text)
		if strings.Contains(output, c.Telltale) || !strings.Contains(output, placeholder) {
			t.Errorf("%s: the secret is not masked in %s", c.Name, output)
		}
	}
}
