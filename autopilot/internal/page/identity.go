package page

import (
	"runtime"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// desktopIdentity makes a tab or worker give the browser's own user agent less
// the word Headless. Brands and versions are left out, so they stay the real ones.
func desktopIdentity(userAgent string) proto.Request {
	hints := &proto.EmulationUserAgentMetadata{Platform: "Linux", Architecture: "x86", Bitness: "64"}
	switch {
	case strings.Contains(userAgent, "Windows"):
		hints.Platform, hints.PlatformVersion = "Windows", "15.0.0"
	case strings.Contains(userAgent, "Macintosh"):
		hints.Platform, hints.PlatformVersion = "macOS", "15.0.0"
	}
	if runtime.GOARCH == "arm64" {
		hints.Architecture = "arm"
	}
	return proto.NetworkSetUserAgentOverride{
		UserAgent:         strings.Replace(userAgent, "HeadlessChrome", "Chrome", 1),
		UserAgentMetadata: hints,
	}
}
