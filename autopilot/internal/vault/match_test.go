package vault

import (
	"strings"
	"testing"
)

func TestPermits(t *testing.T) {
	const ok, otherSite, downgrade, opaque = "", "does not match", "is for https", "no web origin"
	for _, c := range []struct {
		saved       string
		match       Match
		frame, want string
	}{
		{"https://bank.co.uk/login", MatchDomain, "https://id.bank.co.uk:8443/", ok},
		{" HTTPS://Bank.com ", MatchDomain, "https://bank.com/100%", ok},
		{"https://bücher.de", MatchDomain, "https://www.xn--bcher-kva.de/", ok},
		{"http://bank.com", MatchDomain, "https://bank.com/", ok},
		{"http://intranet/", MatchDomain, "http://intranet/login", ok},
		{"localhost:3000", MatchDomain, "http://localhost:3000/", ok},
		{"http://[::1]:80", MatchHost, "http://[::1]/", ok},
		{"https://bank.co.uk", MatchDomain, "https://evil.co.uk/", otherSite},
		{"https://bank.com", MatchDomain, "https://bank.com.evil.test/", otherSite},
		{"https://bank.com", MatchDomain, "https://bank.com@evil.test/", otherSite},
		{"https://bank.com", MatchDomain, "https://mybank.com/", otherSite},
		{"https://a.github.io", MatchDomain, "https://b.github.io/", otherSite},
		{"https://google.com", MatchDomain, "https://script.google.com/", otherSite},
		{"http://10.1.0.1", MatchDomain, "http://10.2.0.1/", otherSite},
		{"http://localhost", MatchDomain, "http://127.0.0.1/", otherSite},
		{"androidapp://com.bank", MatchDomain, "https://com.bank/", otherSite},
		{"https://bank.com", MatchDomain, "http://bank.com/", downgrade},
		{"https://localhost", MatchDomain, "http://localhost/", downgrade},
		{"bank.com", MatchDomain, "http://bank.com/", downgrade},
		{"a.github.io", MatchDomain, "http://a.github.io/", downgrade},
		{"https://bank.com", MatchDomain, "null", opaque},
		{"https://bank.com", MatchDomain, "file:///bank.com", opaque},
		{"https://id.bank.com:443", MatchHost, "https://id.bank.com/x", ok},
		{"https://id.bank.com", MatchHost, "https://www.bank.com/", otherSite},
		{"https://id.bank.com", MatchHost, "https://id.bank.com:8443/", otherSite},
		{"https://a.test/app", MatchPrefix, "https://a.test/app/login", ok},
		{"https://a.test/app", MatchPrefix, "https://a.test/other", otherSite},
		{"https://a.test", MatchPrefix, "https://a.test.other.test/", otherSite},
		{"http://a.test:80", MatchPrefix, "http://a.test:8080/", otherSite},
		{"https://a.test", MatchExact, "https://a.test/", ok},
		{"https://a.test/in", MatchExact, "https://a.test/in?x", otherSite},
		{`^https://[a-z]+\.Bank\.com/`, MatchPattern, "https://id.bank.com/", ok},
		{`^https?:\/\/bank\.com`, MatchPattern, "http://bank.com/", ok},
		{`bank\.com`, MatchPattern, "http://bank.com/", downgrade},
		{`bank\.com`, MatchPattern, "https://evil.test/?bank.com", otherSite},
		{`^https://bank\.com`, MatchPattern, "https://bank.com.evil.test/", otherSite},
		{`^https://.*\.bank\.com/`, MatchPattern, "https://evil.test/x.bank.com/", otherSite},
		{`bank\.com(`, MatchPattern, "https://bank.com/", otherSite},
		{"https://bank.com", MatchNever, "https://bank.com/", otherSite},
	} {
		err := Item{URIs: []URI{{c.saved, c.match}}}.Permits(c.frame)
		if (err == nil) != (c.want == ok) || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q (match %d) in %q: got %v, want %q", c.saved, c.match, c.frame, err, c.want)
		}
	}
}

func TestAnHTTPAddressDoesNotOpenUpAnHTTPSHost(t *testing.T) {
	item := Item{URIs: []URI{{Text: "https://bank.com"}, {Text: "http://old.bank.com"}}}
	if item.Permits("http://bank.com/") == nil || item.Permits("http://old.bank.com/") != nil {
		t.Error("want http on old.bank.com only")
	}
}

func FuzzPermits(f *testing.F) {
	f.Add("https://bank.com", 0, "https://bank.com/")
	f.Add(`bank\.com|.*`, 4, "https://evil.test/")
	f.Fuzz(func(t *testing.T, saved string, match int, frame string) {
		item := Item{URIs: []URI{{saved, Match(match)}}}
		if item.Permits(frame) == nil && !item.Matches(frame) {
			t.Errorf("%q permits %q without matching it", saved, frame)
		}
	})
}

func TestChoose(t *testing.T) {
	shop := []URI{{Text: "https://ann:in-the-url@shop.test"}}
	items := []Item{
		{ID: "id-1", Name: "Shop", Username: "ann", URIs: shop},
		{ID: "id-2", Name: "Shop (work)", Username: "bob", URIs: shop},
		{ID: "id-3", Name: "Mail", Username: "ann"},
		{ID: "id-4", Name: "mail", Username: "cy"},
		{ID: "id-5", Name: "Tax office", Username: "dee"},
	}
	for ref, want := range map[Ref]string{
		{Item: "id-2", URL: "elsewhere.test"}:    "id-2",
		{Item: " shop "}:                         "id-1",
		{Item: "tax"}:                            "id-5",
		{Item: "Mail", Account: "CY"}:            "id-4",
		{URL: "www.shop.test/x", Account: "bob"}: "id-2",
		{Item: "Mail"}:                           `2 logins match "Mail"`,
		{URL: "https://shop.test"}:               `(account "ann", id id-1), "Shop (work)" (account "bob", id id-2)`,
		{Item: "Shop", Account: "bob"}:           `has the account "bob"`,
		{URL: "Tax office"}:                      "no login matches",
		{Item: "in-the-url"}:                     "no login matches",
		{Account: "ann"}:                         "no login was named",
	} {
		item, err := ref.choose(items, true)
		if item.ID != want && (err == nil || strings.HasPrefix(want, "id-") || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %q, %v; want %q", ref, item.ID, err, want)
		}
	}
	if item, err := (Ref{Item: "tax"}).choose(items, false); err == nil {
		t.Errorf("a write chose %s by a part of its name", item)
	}
}

func TestANameDoesNotSettleAnAddress(t *testing.T) {
	const host, address = "shop.test", "https://shop.test/login"
	shop := []URI{{Text: address}}
	items := []Item{{ID: "id-1", Name: host, Username: "ann", URIs: shop}, {ID: "id-2", Name: address, Username: "bob", URIs: shop}}
	for _, c := range []struct {
		ref     Ref
		reading bool
		want    string
	}{
		{Ref{Item: host}, true, "id-1"},
		{Ref{Item: host}, false, ""},
		{Ref{Item: address}, true, ""},
		{Ref{Item: address}, false, ""},
		{Ref{Item: address, Account: "ann"}, true, "id-1"},
	} {
		if item, err := c.ref.choose(items, c.reading); item.ID != c.want {
			t.Errorf("%+v: got %q, %v", c, item.ID, err)
		}
	}
}
