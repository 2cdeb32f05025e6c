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
