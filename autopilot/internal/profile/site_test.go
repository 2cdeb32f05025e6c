package profile

import (
	"fmt"
	"strings"
	"testing"
)

func TestWrongSiteSettingsAreRefusedByName(t *testing.T) {
	for want, config := range map[string]SiteConfig{
		"AUTOPILOT_PROXY: want":       {Proxy: "http://ann:secret@proxy.test:8080"},
		"AUTOPILOT_PROXY_LOGIN: want": {ProxyLogin: "secret"},
		"log in to a SOCKS proxy":     {Proxy: "socks5://proxy.test:1080", ProxyLogin: "ann:secret"},
		"AUTOPILOT_CA_FILE":           {CAFile: "absent.pem"},
		"AUTOPILOT_VIEWPORT":          {Viewport: "1920"},
		"AUTOPILOT_LOCALE":            {Locale: "in German"},
	} {
		got := fmt.Sprint(config.validate(false))
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("want %q and no password, got %q", want, got)
		}
	}
}
