package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// Site says how the browser reaches sites and appears to them. The zero value changes nothing.
type Site struct {
	// Proxy and ProxyBypass are for a remote browser; a local one gets them as switches.
	Proxy, ProxyBypass string
	// ProxyLogin is "username:password".
	ProxyLogin    string
	Width, Height int
	// Locale is a language tag, such as de-DE.
	Locale string
}

// errNeedsHTTPLogin is the code of a load that a site or a proxy answered with a demand for a login.
const errNeedsHTTPLogin = "net::ERR_INVALID_AUTH_CREDENTIALS"

// httpLoginSchemes are those of WWW-Authenticate that a username and password can answer.
var httpLoginSchemes = regexp.MustCompile(`(?im)^\s*(basic|digest|ntlm|negotiate)\b`)

// httpLogin is what to answer one origin with, during [Page.AnswerHTTPLogin].
type httpLogin struct {
	origin, username, password string
}

// emulation sets up a new tab or frame.
func (s Site) emulation(isTab bool) []proto.Request {
	var commands []proto.Request
	if s.Width > 0 && isTab {
		commands = append(commands, proto.EmulationSetDeviceMetricsOverride{Width: s.Width, Height: s.Height})
	}
	if s.Locale != "" {
		commands = append(commands, proto.EmulationSetLocaleOverride{Locale: strings.ReplaceAll(s.Locale, "-", "_")})
	}
	return commands
}

// languages is the list for Accept-Language, or empty for the browser's own.
func (s Site) languages() string {
	if language, _, hasRegion := strings.Cut(s.Locale, "-"); hasRegion {
		return s.Locale + "," + language
	}
	return s.Locale
}

// AsksForHTTPLogin reports whether the current page is a demand for HTTP authentication.
func (p *Page) AsksForHTTPLogin() bool {
	return peek(p, func() bool { return p.current != nil && p.current.asksForHTTPLogin })
}

// AnswerHTTPLogin opens an address again, and gives a login to its origin alone,
// once. The browser then repeats it to that origin until it closes.
func (p *Page) AnswerHTTPLogin(ctx context.Context, address, username, password string) error {
	parsed, err := url.Parse(authority.FindString(address))
	if err != nil {
		return err
	}
	login := &httpLogin{origin: parsed.Scheme + "://" + parsed.Host, username: username, password: password}
	t, err := p.revive(ctx)
	if err != nil {
		return err
	}
	p.update(func() { p.httpLogin = login })
	defer p.update(func() { p.httpLogin = nil })
	if err := p.conn.Call(ctx, t.session.id, proto.FetchEnable{HandleAuthRequests: true}, nil); err != nil {
		return err
	}
	err = p.Navigate(ctx, address)
	// This must also reach a browser whose caller has given up.
	disabling, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.options.Timeout)
	defer cancel()
	if err := errors.Join(err, p.conn.Call(disabling, t.session.id, proto.FetchDisable{}, nil)); err != nil {
		return err
	}
	if !p.AsksForHTTPLogin() {
		return nil
	}
	if !strings.HasPrefix(p.URL(), login.origin+"/") {
		return fmt.Errorf("%s led to another origin that asks for HTTP authentication, which was not answered; call fill_login for %s", login.origin, p.shorten(withoutValues(p.URL()), 500))
	}
	return fmt.Errorf("%s refused the username and password, which were sent once; correct the login in Bitwarden", login.origin)
}

type fetchEvent struct {
	RequestID     proto.FetchRequestID
	AuthChallenge struct{ Source, Origin string }
}

// requestPaused lets through a request that is held only so that a demand for a login can be heard.
func (p *Page) requestPaused(s *session, event fetchEvent) {
	switch {
	case s == nil:
		go p.tell("", proto.FetchContinueRequest{RequestID: event.RequestID})
	case p.restoring:
		p.answerBlank(s, event.RequestID)
	default:
		go p.tell(s.id, proto.FetchContinueRequest{RequestID: event.RequestID})
	}
}

func (p *Page) authRequired(s *session, event fetchEvent) {
	answer := &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
	challenge := event.AuthChallenge
	// A second demand for one request means that the first answer was wrong.
	asked := challenge.Source + " " + string(event.RequestID)
	switch {
	case p.answered[asked]:
	case challenge.Source == "Proxy" && p.options.Site.ProxyLogin != "":
		answer.Username, answer.Password, _ = strings.Cut(p.options.Site.ProxyLogin, ":")
		answer.Response = proto.FetchAuthChallengeResponseResponseProvideCredentials
	case challenge.Source != "Proxy" && p.httpLogin != nil && challenge.Origin == p.httpLogin.origin:
		answer.Username, answer.Password = p.httpLogin.username, p.httpLogin.password
		answer.Response = proto.FetchAuthChallengeResponseResponseProvideCredentials
	}
	if len(p.answered) >= maxRequests {
		clear(p.answered)
	}
	p.answered[asked] = true
	sessionID := ""
	if s != nil {
		sessionID = s.id
	}
	go p.tell(sessionID, proto.FetchContinueWithAuth{RequestID: event.RequestID, AuthChallengeResponse: answer})
}

// adviceFor names the cause of a failed load, given as the browser's code, and what to do.
func adviceFor(code string) string {
	switch code = strings.TrimPrefix(code, "net::ERR_"); {
	case code == "CERT_AUTHORITY_INVALID":
		return "the site's certificate is from an authority that the browser does not trust; set AUTOPILOT_CA_FILE to that authority's certificate"
	case code == "CERT_COMMON_NAME_INVALID":
		return "the site's certificate is for another name; open the site by a name that it lists"
	case code == "CERT_DATE_INVALID":
		return "the site's certificate has expired or is not yet valid; check this machine's clock, or tell the site's owner"
	case strings.HasPrefix(code, "CERT_"):
		return "the site's certificate is not acceptable; tell the site's owner"
	case strings.Contains(code, "CLIENT_AUTH"):
		return "the site demands a client certificate, which this browser cannot give"
	case strings.HasPrefix(code, "SSL_"):
		return "the site does not speak a TLS that the browser accepts; check whether its address is http"
	case code == "TUNNEL_CONNECTION_FAILED":
		return "the proxy would not connect to the site; check AUTOPILOT_PROXY_LOGIN, or list the site in AUTOPILOT_PROXY_BYPASS"
	case code == "INVALID_AUTH_CREDENTIALS", strings.HasPrefix(code, "PROXY_AUTH"):
		return "the proxy demands a login; set or correct AUTOPILOT_PROXY_LOGIN"
	case strings.Contains(code, "PROXY"), strings.HasPrefix(code, "SOCKS_"):
		return "the proxy cannot be reached; check AUTOPILOT_PROXY"
	case code == "NAME_NOT_RESOLVED":
		return "the name is not known on this network; check the address, or set AUTOPILOT_PROXY"
	}
	return "check the address and the network"
}

// noteDemandForLogin needs p.mu. It is told the answer to a tab's own document.
func (p *Page) noteDemandForLogin(t *tab, status int, challenge string) {
	switch {
	case status == http.StatusUnauthorized && httpLoginSchemes.MatchString(challenge):
		t.asksForHTTPLogin = true
		p.note(LoadFailed, "The site asks for HTTP authentication; call fill_login.")
	case status == http.StatusProxyAuthRequired:
		p.note(LoadFailed, "It is because %s.", adviceFor(errNeedsHTTPLogin))
	}
}
