// Package restapi is a read-only client of Blue Prism 7's REST API. Apart from
// the request for a token, it can send nothing but a GET.
package restapi

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/rpa-mcp.git/shared/httpclient"
)

const (
	apiRoot   = "/api/v7"
	tokenPath = "/connect/token"
)

// Settings say where the API is, and which service account reads it.
type Settings struct {
	URL          string        `env:"BP_API_URL" title:"API address" help:"Address of Blue Prism 7's REST API, such as https://bpapi.example.com. It adds the tools that read the estate"`
	AuthURL      string        `env:"BP_AUTH_URL" title:"Authentication Server address" help:"Address of the Authentication Server"`
	ClientID     string        `env:"BP_CLIENT_ID" title:"Client id" help:"Client ID of a service account that has the Blue Prism API permission"`
	ClientSecret string        `env:"BP_CLIENT_SECRET" title:"Client secret" secret:"true" help:"The service account's secret"`
	CAFile       string        `env:"BP_CA_FILE" path:"file" help:"PEM file of a private certificate authority to trust as well"`
	Timeout      time.Duration `env:"BP_API_TIMEOUT" default:"60" unit:"1s" help:"Seconds to wait for one request to the API"`
}

// Validate refuses malformed settings. Missing ones are for [Settings.Missing].
func (s Settings) Validate() error {
	const malformed = "%s: want an address such as https://host.example.com, with no login in it"
	switch {
	case s.URL != "" && !httpclient.IsAddress(s.URL):
		return fmt.Errorf(malformed, "BP_API_URL")
	case s.AuthURL != "" && !httpclient.IsAddress(s.AuthURL):
		return fmt.Errorf(malformed, "BP_AUTH_URL")
	case s.URL != "" && s.Timeout <= 0:
		return errors.New("BP_API_TIMEOUT: want a number of seconds above 0")
	}
	if _, err := httpclient.Authorities(s.CAFile); err != nil {
		return fmt.Errorf("BP_CA_FILE: %w", err)
	}
	return nil
}

// Missing names the settings that a request needs and lacks.
func (s Settings) Missing() error {
	var names []string
	for _, setting := range [][2]string{
		{"BP_API_URL", s.URL},
		{"BP_AUTH_URL", s.AuthURL},
		{"BP_CLIENT_ID", s.ClientID},
		{"BP_CLIENT_SECRET", s.ClientSecret},
	} {
		if setting[1] == "" {
			names = append(names, setting[0])
		}
	}
	if names == nil {
		return nil
	}
	return &Error{
		Problem: "the Blue Prism API is not set up",
		Fix:     "set " + strings.Join(names, ", ") + " and restart the server, or start it with --demo",
		kind:    ErrUnavailable,
	}
}

// withPath ends an address in path, whether or not the user already has.
func withPath(address, path string) string {
	address = strings.TrimRight(address, "/")
	if start := len(address) - len(path); start >= 0 && strings.EqualFold(address[start:], path) {
		address = address[:start]
	}
	return address + path
}
