package redact

import (
	"testing"
)

func TestMasking(t *testing.T) {
	for _, c := range []struct {
		mask       func(string) string
		text, want string
	}{
		{Message, "Server=db;Pwd=s3cret;User=sa", "Server=db;Pwd=…;User=sa"},
		{Message, `{"apiKey": "a b"}`, `{"apiKey": "…"}`},
		{Message, "Authorization: Bearer abc.def", "Authorization: Bearer …"},
		{Message, "got eyJhbGciOi.eyJzdWIi.c2ln back", "got … back"},
		{Message, "ftp://bob:s3cret@files/in", "ftp://bob:…@files/in"},
		{Message, "jdbc:oracle:thin:scott/tiger@db:1521:x", "jdbc:oracle:thin:scott/…@db:1521:x"},
		{Message, `the password has expired for C:\in\2026.xlsx`, `the password has expired for C:\in\2026.xlsx`},
		{Prose, "Use hunter as the password", "…"},
		{Prose, "Use Tr0ub4dor here, 3 times", "Use … here, 3 times"},
	} {
		if got := c.mask(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
