package secret_test

import (
	"testing"

	"example.com/rpa-mcp.git/blueprism/internal/secret"
)

func TestNamed(t *testing.T) {
	for name, want := range map[string]bool{
		"Password": true, "App 1 password 2": true, "db_pwd": true, "OpenAI_API_Key": true, "Client Secret": true, "PIN": true, "Password Field": true,
		"Password XPath": false, "Token URL": false, "Bypass": false, "Key": false, "Shipping": false, "Credential Name": false,
	} {
		if got := secret.Named("text", name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
	if secret.Named("flag", "Show Password") || !secret.Named("password", "Anything") {
		t.Error("the data type is not heeded")
	}
}

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"Server=a;Password=s3cret;Pooling=no":   "Server=a;Password=***;Pooling=no",
		"ftp://me:s3cret@host/a":                "ftp://me:***@host/a",
		"Pwd=P@ss&word;Pooling=no":              "Pwd=***;Pooling=no",
		"Password='s3cret'":                     "Password='***'",
		"ftp://me:p@ss@host/a":                  "ftp://me:***@host/a",
		`"Password='" & [Password] & "'"`:       "",
		"Bearer 0123456789abcdef0123":           "Bearer ***",
		`"{""password"": ""s3cret""}"`:          `"{""password"": ""***""}"`,
		"key sk-0123456789abcdefghij":           "key ***",
		`"Password=" & [Password]`:              "",
		`"{""password"":""" & [Password] & "}"`: "",
		"https://host:8443/a?to=x@y.example":    "",
		"Sends the bearer token":                "",
		"Password={0}":                          "",
	} {
		if want == "" {
			want = text
		}
		if got := secret.Scrub(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMask(t *testing.T) {
	for source, want := range map[string]string{
		`Trim("a""b") & [Pass 1]`: `Trim("***") & [Pass 1]`,
		`[Password] <> "" AND 12`: `[Password] <> "" AND ***`,
		`unquoted & "open`:        `*** & "***"`,
	} {
		if got := secret.Mask(source); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
