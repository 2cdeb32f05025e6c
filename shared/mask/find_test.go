package mask

import (
	"strings"
	"testing"

	"example.com/rpa-mcp.git/shared/mask/masktest"
)

func TestSharedCases(t *testing.T) {
	masktest.Check(t, masktest.Spellings(), "***", New("***", masktest.Password).Mask)
	masktest.Check(t, masktest.Recognisable(), "***", func(text string) string { return Scrub(text, "***") })
}

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"Server=a;Password=s3cret;Pooling=no":     "Server=a;Password=#;Pooling=no",
		"Pwd=P@ss&word;Pooling=no":                "Pwd=#;Pooling=no",
		"Password = x":                            "Password = #",
		"Password='s3 cret'":                      "Password='#'",
		"PWD={p;w}":                               "PWD={#}",
		"/a?token=abc&next=1":                     "/a?token=#&next=1",
		"/a?token=abc&amp;next=1":                 "/a?token=#&amp;next=1",
		"password=abc, user=bob":                  "password=#, user=bob",
		"token_url=/a?pwd=abc":                    "token_url=/a?pwd=#",
		"Password: hunter22":                      "Password: #",
		"Authorization: Basic Ym9iOnB3":           "Authorization: Basic #",
		"Bearer 0123456789abcdef0123":             "Bearer #",
		"ftp://me:p@ss@host/a":                    "ftp://me:#@host/a",
		"sqlplus -s scott/tiger@db":               "sqlplus -s scott/#@db",
		`{"apiKey": "a b"}`:                       `{"apiKey": "#"}`,
		`{\"password\":\"abc\"}`:                  `{\"password\":\"#\"}`,
		`"{""password"": ""s3cret""}"`:            `"{""password"": ""#""}"`,
		`"Password=" & [P] & ";Token=abc"`:        `"Password=" & [P] & ";Token=#"`,
		"key sk-0123456789abcdefghij":             "key #",
		"got eyJhbGciOi.eyJzdWIi.c2ln back":       "got # back",
		`"Password='" & [Password] & "'"`:         "",
		`"Password=" & [Password]`:                "",
		`"{""password"":""" & [Password] & "}"`:   "",
		`{"password":"","user":"bob"}`:            "",
		`{"max_tokens": 1000, "token_type": "x"}`: "",
		"https://host:8443/a?to=x@y.example":      "",
		"Sends the bearer token":                  "",
		"Password={0}":                            "",
		"Password: incorrect":                     "",
		"Could not get a token: 401":              "",
		"token = Fetch(user)":                     "",
		"if (password == other)":                  "",
	} {
		if want == "" {
			want = text
		}
		if got := Scrub(text, "#"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestScrubAllHidesWhatIsDoubtful(t *testing.T) {
	const text, want = "Password: sesame; Cookie: id=abc; bearer abcdefgh", "Password: #; Cookie: #; bearer #"
	if got := ScrubAll(text, "#"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNames(t *testing.T) {
	for _, word := range strings.Split(strings.Split(passwordWords, ")|")[1]+"|"+shortWords, "|") {
		if !hasStem(word) {
			t.Errorf("%s has no stem, so it would never be looked for", word)
		}
	}
	type answers struct{ name, password, secret bool }
	for name, want := range map[string]answers{
		"App 1 password 2": {true, true, true},
		"db_pwd":           {true, true, true},
		"パスワード":            {true, true, true},
		"OpenAI_API_Key":   {true, false, true},
		"PIN":              {true, false, true},
		"Password XPath":   {false, true, true},
		"Token URL":        {false, false, true},
		"userPin":          {false, false, true},
		"secretary":        {false, false, true},
		"passenger":        {},
		"mapping":          {},
		"bypass":           {},
		"Key":              {},
	} {
		if got := (answers{IsSecretName(name), MentionsPassword(name), MentionsSecret(name)}); got != want {
			t.Errorf("%q: got %+v, want %+v", name, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, c := range masktest.Recognisable() {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, match := range Find(text) {
			if match.Start < 0 || match.Start >= match.End || match.End > len(text) {
				t.Errorf("Find(%q) gave %+v", text, match)
			}
		}
	})
}
