package vault

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"example.com/rpa-mcp.git/shared/gate"
)

// Match is Bitwarden's rule for comparing a [URI] with a page.
type Match int

const (
	MatchDomain Match = iota
	MatchHost
	MatchPrefix
	MatchExact
	MatchPattern
	MatchNever
)

// URI is one of a login's addresses.
type URI struct {
	Text  string `json:"uri"`
	Match Match  `json:"match"`
}

var (
	userinfo = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://)[^/?#]*@`)
	hostLike = regexp.MustCompile(`[a-z0-9.-]+`)
)

// String returns the address without any user and password in it.
func (u URI) String() string { return userinfo.ReplaceAllString(u.Text, "$1") }

// Matches reports whether the login is one for a page, whatever its scheme.
func (it Item) Matches(pageURL string) bool {
	p, ok := parsePage(pageURL)
	return ok && slices.ContainsFunc(it.URIs, p.matches)
}

// Permits refuses to have the login filled into a frame at frameURL, unless it
// matches and would not cross the network less protected than it was saved.
func (it Item) Permits(frameURL string) error {
	p, ok := parsePage(frameURL)
	if !ok || !strings.Contains(frameURL, "://") {
		return fmt.Errorf("%w: the form is in a frame with no web origin, such as a sandboxed one; open the login page itself", gate.ErrRefused)
	}
	matching := slices.DeleteFunc(slices.Clone(it.URIs), func(u URI) bool { return !p.matches(u) })
	if len(matching) == 0 {
		return fmt.Errorf("%w: the form's origin %s does not match %s, which is for %.300s; open that site, or have the user add this address to the item in Bitwarden",
			gate.ErrRefused, p.origin(), it, fmt.Sprint(it.URIs))
	}
	// An address saved for this very host outranks one for a sibling.
	if own := slices.DeleteFunc(slices.Clone(matching), func(u URI) bool { saved, _ := parsePage(u.Text); return saved.host != p.host }); len(own) > 0 {
		matching = own
	}
	if p.scheme == "http" && !slices.ContainsFunc(matching, p.allowsHTTP) {
		return fmt.Errorf("%w: %s is for https, and the form's origin is %s; open the https page", gate.ErrRefused, it, p.origin())
	}
	return nil
}

// A page is a web address, spelled as a browser would report it.
type page struct {
	scheme, host string
	// port is empty for the scheme's own.
	port string
	// rest is the path, query and fragment.
	rest string
}

func parsePage(address string) (page, bool) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		// Browsers keep a stray % in a path or fragment; Go refuses it.
		parsed, err = url.Parse(strings.ReplaceAll(address, "%", "%25"))
	}
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return page{}, false
	}
	p := page{scheme: parsed.Scheme, host: strings.ToLower(parsed.Hostname()), port: parsed.Port(), rest: parsed.RequestURI()}
	if ascii, err := idna.Lookup.ToASCII(p.host); err == nil {
		p.host = ascii
	}
	if p.scheme == "http" && p.port == "80" || p.scheme == "https" && p.port == "443" {
		p.port = ""
	}
	if parsed.Fragment != "" {
		p.rest += "#" + parsed.EscapedFragment()
	}
	return p, true
}

func (p page) origin() string {
	host := p.host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return strings.TrimSuffix(p.scheme+"://"+host+":"+p.port, ":")
}

// matches follows Bitwarden, except that a prefix or a pattern cannot reach
// beyond the site that it names.
func (p page) matches(u URI) bool {
	if u.Match == MatchPattern {
		pattern, err := regexp.Compile("(?i)" + u.Text)
		return err == nil && pattern.MatchString(p.origin()+p.rest) && p.isNamedBy(u.Text)
	}
	saved, ok := parsePage(u.Text)
	if !ok {
		return false
	}
	sameHost := saved.host == p.host && saved.port == p.port
	switch u.Match {
	case MatchDomain:
		return site(saved.host) == site(p.host)
	case MatchHost:
		return sameHost
	case MatchPrefix:
		return sameHost && strings.HasPrefix(p.rest, saved.rest)
	case MatchExact:
		return sameHost && p.rest == saved.rest
	}
	return false
}

// isNamedBy reports whether a pattern spells out a host of the page's site.
func (p page) isNamedBy(pattern string) bool {
	literal := strings.NewReplacer(`\.`, ".", `[.]`, ".", `\-`, "-").Replace(strings.ToLower(pattern))
	return slices.ContainsFunc(hostLike.FindAllString(literal, -1), func(host string) bool {
		return site(strings.TrimLeft(host, ".")) == site(p.host)
	})
}

// allowsHTTP takes an address saved with no scheme to mean https on the public
// internet, and either scheme elsewhere.
func (p page) allowsHTTP(u URI) bool {
	text := strings.ToLower(strings.TrimSpace(u.Text))
	if scheme, _, found := strings.Cut(strings.ReplaceAll(text, `\`, ""), "://"); found {
		return scheme == "http" || u.Match == MatchPattern
	}
	suffix, icann := publicsuffix.PublicSuffix(p.host)
	return !icann && !strings.Contains(suffix, ".") || isIP(p.host)
}

// site returns the registrable domain of a host, or the host if it has none.
func site(host string) string {
	// Anyone can publish a page on this host, so Bitwarden sets it apart.
	if host == "script.google.com" || isIP(host) {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}
