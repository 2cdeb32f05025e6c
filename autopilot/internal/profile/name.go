package profile

import (
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"example.com/rpa-mcp.git/autopilot/internal/page"
)

const (
	maxName = 200
	// cloneMark is in the name of every temporary folder, and of no lasting one.
	cloneMark = "__inst_"
)

var (
	plainName  = regexp.MustCompile(`^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@+ -]*$`)
	notInName  = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	instanceID = regexp.MustCompile(`^(?:.*` + cloneMark + `)?([0-9a-f]{12})$`)
)

// NameFor returns the profile that an address belongs to: its registrable domain,
// or the whole host if that is an IP address or has no listed suffix.
func NameFor(address string) (string, error) {
	_, host, err := page.ParseURL(address)
	if err != nil {
		return "", err
	}
	if host = strings.TrimSuffix(host, "."); host == "" {
		return "", errors.New("about:blank belongs to no site; give a profile")
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	suffix, icann := publicsuffix.PublicSuffix(host)
	listed := icann || strings.Contains(suffix, ".")
	if _, err := netip.ParseAddr(host); err != nil && listed {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
			host = domain
		}
	}
	name := notInName.ReplaceAllString(host, "_")
	return name, checkName(name)
}

// checkName allows only what is one plain folder name on every system.
func checkName(name string) error {
	if !plainName.MatchString(name) || len(name) > maxName || strings.TrimRight(name, ". ") != name ||
		!filepath.IsLocal(name) || strings.Contains(name, cloneMark) {
		return fmt.Errorf("bad profile name %.80q: use the name that navigate gave, an instance id, or up to %d letters, digits and . _ - @ +", name, maxName)
	}
	return nil
}

func cloneName(source, id string) string {
	source, _, _ = strings.Cut(source, cloneMark)
	return fmt.Sprintf("%.80s%s%s", notInName.ReplaceAllString(source, "_"), cloneMark, id)
}
