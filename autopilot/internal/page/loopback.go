package page

import (
	"context"
	"net/url"

	"github.com/go-rod/rod/lib/proto"
)

// allowLoopback lets the current site fetch from this machine until revoke is
// called. The browser would ask its user first, and there is nobody to ask.
func (p *Page) allowLoopback(ctx context.Context) (revoke func()) {
	site, err := url.Parse(p.URL())
	if err != nil {
		return func() {}
	}
	set := func(setting proto.BrowserPermissionSetting) (commands []proto.Request) {
		// Releases differ in the permission's name, and older ones need none.
		for _, name := range []string{"loopback-network", "local-network-access"} {
			commands = append(commands, proto.BrowserSetPermission{
				Permission: &proto.BrowserPermissionDescriptor{Name: name}, Setting: setting,
				Origin: site.Scheme + "://" + site.Host, BrowserContextID: p.context,
			})
		}
		return commands
	}
	for _, grant := range set(proto.BrowserPermissionSettingGranted) {
		if p.conn.Call(ctx, "", grant, nil) == nil {
			break
		}
	}
	return func() { p.tell("", set(proto.BrowserPermissionSettingPrompt)...) }
}
