package profile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"example.com/rpa-mcp.git/autopilot/internal/page"
	"example.com/rpa-mcp.git/shared/httpclient"
)

var viewportSize = regexp.MustCompile(`^([1-9]\d{2,3}) ?[xX×,] ?([1-9]\d{2,3})$`)

// SiteConfig is the settings for reaching an intranet, and for how the browser appears to sites.
type SiteConfig struct {
	Proxy       string `env:"AUTOPILOT_PROXY" title:"Proxy" help:"Proxy for the browser, such as http://proxy:8080 or socks5://proxy:1080; by default the system's"`
	ProxyBypass string `env:"AUTOPILOT_PROXY_BYPASS" help:"Hosts to reach without that proxy, separated by commas, such as *.corp.example"`
	ProxyLogin  string `env:"AUTOPILOT_PROXY_LOGIN" secret:"true" help:"USERNAME:PASSWORD for a proxy that asks for them"`
	CAFile      string `env:"AUTOPILOT_CA_FILE" title:"Certificate authority" path:"file" help:"PEM file of a private certificate authority to trust as well"`
	Viewport    string `env:"AUTOPILOT_VIEWPORT" help:"Size of the page in pixels, such as 1920x1080; by default it fills a 1280x800 window"`
	Locale      string `env:"AUTOPILOT_LOCALE" help:"Language and region that sites see, such as de-DE; by default the system's"`
}

func (c SiteConfig) validate(isRemote bool) error {
	var faults []error
	if c.Proxy != "" && !isProxyAddress(c.Proxy) {
		faults = append(faults, errors.New("AUTOPILOT_PROXY: want HOST:PORT or an http, https or socks5 address; a login goes in AUTOPILOT_PROXY_LOGIN"))
	}
	if c.ProxyLogin != "" && !strings.Contains(c.ProxyLogin, ":") {
		faults = append(faults, errors.New("AUTOPILOT_PROXY_LOGIN: want USERNAME:PASSWORD"))
	}
	if c.ProxyLogin != "" && strings.HasPrefix(strings.ToLower(c.Proxy), "socks") {
		faults = append(faults, errors.New("AUTOPILOT_PROXY_LOGIN: the browser cannot log in to a SOCKS proxy; use an http one"))
	}
	if _, err := httpclient.Certificates(c.CAFile); err != nil {
		faults = append(faults, fmt.Errorf("AUTOPILOT_CA_FILE: %w", err))
	}
	if isRemote && c.CAFile+c.ProxyLogin != "" {
		faults = append(faults, errors.New("AUTOPILOT_CA_FILE and AUTOPILOT_PROXY_LOGIN do not reach the browser at AUTOPILOT_CDP_URL; set them up there"))
	}
	if c.Viewport != "" && !viewportSize.MatchString(c.Viewport) {
		faults = append(faults, fmt.Errorf("AUTOPILOT_VIEWPORT: want WIDTHxHEIGHT, each from 100 to 9999, got %q", c.Viewport))
	}
	if _, err := language.Parse(c.Locale); c.Locale != "" && err != nil {
		faults = append(faults, fmt.Errorf("AUTOPILOT_LOCALE: want a language tag such as de-DE, got %q", c.Locale))
	}
	return errors.Join(faults...)
}

func isProxyAddress(text string) bool {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	return err == nil && address.Hostname() != "" && address.User == nil &&
		slices.Contains([]string{"http", "https", "socks4", "socks5"}, address.Scheme)
}

func (c SiteConfig) site() page.Site {
	site := page.Site{Proxy: strings.TrimSuffix(c.Proxy, "/"), ProxyBypass: c.ProxyBypass, ProxyLogin: c.ProxyLogin}
	if size := viewportSize.FindStringSubmatch(c.Viewport); size != nil {
		// The pattern admits only numbers.
		site.Width, _ = strconv.Atoi(size[1])
		site.Height, _ = strconv.Atoi(size[2])
	}
	if c.Locale != "" {
		site.Locale = language.Make(c.Locale).String()
	}
	return site
}

func (c SiteConfig) switches() []string {
	site := c.site()
	if site.Proxy == "" {
		return nil
	}
	return []string{"--proxy-server=" + site.Proxy, "--proxy-bypass-list=" + site.ProxyBypass}
}

// authorities gives the private authorities as the browser's preferences hold them.
func (c SiteConfig) authorities() ([]string, error) {
	certificates, err := httpclient.Certificates(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("AUTOPILOT_CA_FILE: %w", err)
	}
	encoded := []string{}
	for _, certificate := range certificates {
		encoded = append(encoded, base64.StdEncoding.EncodeToString(certificate.Raw))
	}
	return encoded, nil
}
