// Package browser gives the scanner and the rehearsal a throwaway headless
// browser, and runs their scripts in its frames, out of the page's reach.
package browser

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/shared/chrome"
	"example.com/rpa-mcp.git/shared/devtools"
)

// Options says how to run a browser.
type Options struct {
	// Path is the value of CHROME_PATH.
	Path string
	// LoopbackOnly makes every request to another host fail unsent.
	LoopbackOnly bool
}

// loopbackOnly sends all but loopback to a proxy whose name never resolves.
// Unlike interception, that covers pop-ups, workers and WebSockets too.
var loopbackOnly = []string{
	"--proxy-server=http://blocked.invalid",
	"--host-resolver-rules=MAP blocked.invalid ~NOTFOUND",
	"--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.0/8;[::1]",
}

// ParseURL accepts an HTTP or HTTPS address without a user name or password.
// Its error does not repeat the address, which may hold a secret.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		return nil, errors.New("the url must be a full http:// or https:// address")
	case parsed.User != nil:
		return nil, errors.New("the url must not hold a user name or password")
	}
	return parsed, nil
}

// IsLoopback reports whether an address is on this machine by its spelling alone.
func IsLoopback(address *url.URL) bool {
	host := strings.ToLower(address.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// Redact drops the parts of an address that may hold a secret: the user, query,
// fragment and path parameters such as ;jsessionid.
func Redact(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if parsed.Host == "" {
		return parsed.Scheme + ":"
	}
	path, _, _ := strings.Cut(parsed.EscapedPath(), ";")
	return parsed.Scheme + "://" + parsed.Host + path
}

// Browser is a running browser. It dismisses dialogs and refuses downloads.
type Browser struct {
	process    *chrome.Browser
	connection *devtools.Conn
	options    Options

	mu       sync.Mutex
	tabs     []*Tab
	sessions map[proto.TargetTargetID]proto.TargetSessionID
	notices  []string
}

// Start runs a browser with a temporary profile. It outlives ctx, until Close.
func Start(ctx context.Context, options Options) (*Browser, error) {
	launch := chrome.Options{Path: options.Path, Args: []string{"--no-startup-window"}}
	if options.LoopbackOnly {
		launch.Args = append(launch.Args, loopbackOnly...)
	}
	process, err := chrome.Start(launch)
	if err != nil {
		return nil, err
	}
	b := &Browser{process: process, options: options, sessions: map[proto.TargetTargetID]proto.TargetSessionID{}}
	b.connection = devtools.Connect(process, b.handle)
	err = proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny}.Call(b.in(ctx, ""))
	if err == nil {
		// A frame from another site can be attached to only once it has been discovered.
		err = proto.TargetSetDiscoverTargets{Discover: true}.Call(b.in(ctx, ""))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the browser: %w", err), b.Close())
	}
	return b, nil
}

// Close ends the browser and deletes its profile.
func (b *Browser) Close() error {
	return b.process.Close()
}

// NewTab opens a blank tab.
func (b *Browser) NewTab(ctx context.Context) (*Tab, error) {
	// In a window of its own, a tab is never throttled as being in the background.
	created, err := proto.TargetCreateTarget{URL: "about:blank", NewWindow: true}.Call(b.in(ctx, ""))
	if err != nil {
		return nil, fmt.Errorf("open a tab: %w", err)
	}
	return b.tab(ctx, created.TargetID)
}

// Tabs returns the open tabs, those that pages opened included, oldest first.
func (b *Browser) Tabs(ctx context.Context) ([]*Tab, error) {
	targets, err := proto.TargetGetTargets{}.Call(b.in(ctx, ""))
	if err != nil {
		return nil, fmt.Errorf("list the tabs: %w", err)
	}
	open := map[*Tab]bool{}
	for _, target := range targets.TargetInfos {
		if target.Type != proto.TargetTargetInfoTypePage {
			continue
		}
		// A tab that cannot be attached has just closed.
		if tab, err := b.tab(ctx, target.TargetID); err == nil {
			open[tab] = true
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.tabs), func(t *Tab) bool { return !open[t] }), ctx.Err()
}

// Notices says what the browser dismissed or blocked.
func (b *Browser) Notices() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.notices)
}

func (b *Browser) notice(text string) {
	const maxNotices = 5
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.notices) < maxNotices && !slices.Contains(b.notices, text) {
		b.notices = append(b.notices, text)
	}
}

func (b *Browser) tab(ctx context.Context, target proto.TargetTargetID) (*Tab, error) {
	if known := b.findTab(func(t *Tab) bool { return t.target == target }); known != nil {
		return known, nil
	}
	id, err := b.attach(ctx, target)
	if err != nil {
		return nil, err
	}
	tab := &Tab{browser: b, target: target, session: id}
	b.mu.Lock()
	b.tabs = append(b.tabs, tab)
	b.mu.Unlock()
	s := b.in(ctx, id)
	return tab, errors.Join(proto.PageEnable{}.Call(s), proto.NetworkEnable{}.Call(s), proto.NetworkSetCacheDisabled{CacheDisabled: true}.Call(s))
}

func (b *Browser) findTab(match func(*Tab) bool) *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.tabs, match); i >= 0 {
		return b.tabs[i]
	}
	return nil
}

func (b *Browser) attach(ctx context.Context, target proto.TargetTargetID) (proto.TargetSessionID, error) {
	b.mu.Lock()
	id, attached := b.sessions[target]
	b.mu.Unlock()
	if attached {
		return id, nil
	}
	reply, err := proto.TargetAttachToTarget{TargetID: target, Flatten: true}.Call(b.in(ctx, ""))
	if err != nil {
		return "", fmt.Errorf("attach to a page: %w", err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessions[target] = reply.SessionID
	return reply.SessionID, nil
}

// in addresses protocol calls to one target, under one deadline.
func (b *Browser) in(ctx context.Context, id proto.TargetSessionID) devtools.Client {
	return b.connection.Client(ctx, string(id))
}
