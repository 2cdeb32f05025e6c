package page

import (
	"runtime"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/devtools"
)

// pageIdentity sets the user agent of a tab or frame, and of its dedicated workers.
// Brands and versions are left out, so they stay the real ones; the --user-agent
// switch would blank them.
func pageIdentity(userAgent, languages string) proto.Request {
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
		UserAgent:         userAgent,
		AcceptLanguage:    languages,
		UserAgentMetadata: hints,
	}
}

// workerIdentity does the same for the workers that belong to no tab, which the
// protocol's override does not fully reach.
func workerIdentity(kind, userAgent string) []proto.Request {
	if kind != "service_worker" && kind != "shared_worker" {
		return nil
	}
	type headers struct {
		Headers map[string]string `json:"headers"`
	}
	return []proto.Request{
		watchNetwork(),
		devtools.Command{Method: "Network.setExtraHTTPHeaders", Params: headers{map[string]string{"User-Agent": userAgent}}},
		proto.RuntimeEvaluate{Expression: `for (const name of ["userAgent", "appVersion"]) {
			const value = navigator[name].replace("HeadlessChrome", "Chrome");
			Object.defineProperty(WorkerNavigator.prototype, name, { get: () => value });
		}`},
	}
}
