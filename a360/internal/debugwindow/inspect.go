package debugwindow

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"example.com/rpa-mcp.git/a360/internal/redact"
	"example.com/rpa-mcp.git/shared/mask"
	"example.com/rpa-mcp.git/shared/phrase"
)

const (
	maxShown = 400
	busyPage = 3 * time.Second
)

// grant matches the query values that single sign-on and signed links carry.
var grant = regexp.MustCompile(`(?i)([?&#](?:code|key|sig|signature|jwt|auth\w*|session\w*|saml\w+|ticket)=)[^&#\s]+`)

// Page is what the window shows. Of another site it holds the origin alone.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Away marks another site, such as a single sign-on page.
	Away bool `json:"away,omitempty"`
}

func (s *session) describe(ctx context.Context) (Page, error) {
	reply, err := proto.TargetGetTargetInfo{TargetID: s.target}.Call(s.conn.Client(ctx, ""))
	if err != nil {
		return Page{}, fmt.Errorf("read the window: %w", err)
	}
	if site := origin(reply.TargetInfo.URL); site != s.log.home {
		return Page{URL: site, Away: true}, nil
	}
	hide := s.masker(ctx)
	return Page{URL: hide(reply.TargetInfo.URL), Title: hide(reply.TargetInfo.Title)}, nil
}

// masker returns a function that takes out, and then clips, every token and
// cookie known by now.
func (s *session) masker(ctx context.Context) func(string) string {
	stored := s.storedSecrets(ctx)
	s.log.mu.Lock()
	for _, secret := range stored {
		s.log.learn(secret)
	}
	secrets := slices.Clone(s.log.secrets.items)
	s.log.mu.Unlock()

	known := mask.New(redact.Mask, secrets...)
	return func(text string) string {
		return phrase.Compact(grant.ReplaceAllString(redact.Message(known.Mask(text)), "${1}"+redact.Mask), maxShown)
	}
}

// storedSecrets finds the cookies and stored tokens that no request has carried
// yet. A page that is too busy to answer has only those that were sent.
func (s *session) storedSecrets(ctx context.Context) (secrets []string) {
	ctx, cancel := context.WithTimeout(ctx, busyPage)
	defer cancel()
	var jar struct{ Cookies []struct{ Value string } }
	if s.conn.Call(ctx, "", proto.StorageGetCookies{}, &jar) == nil {
		for _, cookie := range jar.Cookies {
			secrets = append(secrets, cookie.Value)
		}
	}
	var stored [][2]string
	if s.eval(ctx, &stored, storageScript) == nil {
		for _, entry := range stored {
			if name, value := entry[0], entry[1]; mask.MentionsSecret(name) {
				secrets = append(secrets, value)
			}
		}
	}
	return secrets
}

// Console returns the latest messages, oldest first, and how many earlier ones
// were dropped.
func (w *Window) Console(ctx context.Context) (messages []Message, dropped int, err error) {
	s, err := w.current()
	if err != nil {
		return nil, 0, err
	}
	hide := s.masker(ctx)
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	for _, m := range s.log.messages.items {
		messages = append(messages, Message{m.Level, hide(m.Text), hide(strings.TrimPrefix(m.Source, s.log.home))})
	}
	return messages, s.log.messages.dropped, nil
}

// Network is [Window.Console] for requests. It holds no headers and no bodies.
func (w *Window) Network(ctx context.Context) (requests []Request, dropped int, err error) {
	s, err := w.current()
	if err != nil {
		return nil, 0, err
	}
	hide := s.masker(ctx)
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	for _, r := range s.log.requests.items {
		if origin(r.URL) == s.log.home {
			r.URL = strings.TrimPrefix(r.URL, s.log.home)
		}
		r.URL = hide(r.URL)
		requests = append(requests, r)
	}
	return requests, s.log.requests.dropped, nil
}

// onControlRoom returns the session, unless its page shows another site.
func (w *Window) onControlRoom(ctx context.Context) (*session, Page, error) {
	s, err := w.current()
	if err != nil {
		return nil, Page{}, err
	}
	shown, err := s.describe(ctx)
	if err == nil && shown.Away {
		err = fmt.Errorf("the window is on %s, not the Control Room; finish signing in there first", shown.URL)
	}
	return s, shown, err
}

// Screenshot returns the visible part of the page as a PNG.
func (w *Window) Screenshot(ctx context.Context) ([]byte, Page, error) {
	s, shown, err := w.onControlRoom(ctx)
	if err != nil {
		return nil, Page{}, err
	}
	image, err := proto.PageCaptureScreenshot{}.Call(s.conn.Client(ctx, s.id))
	if err != nil {
		return nil, Page{}, fmt.Errorf("take a screenshot: %w", err)
	}
	return image.Data, shown, nil
}

// Style is the computed style of the first element that a selector matches.
type Style struct {
	Matches int               `json:"matches"`
	Tag     string            `json:"tag"`
	Box     string            `json:"box"`
	Style   map[string]string `json:"style"`
}

const styleScript = `(selector, names) => {
	let found
	try { found = document.querySelectorAll(selector) } catch { return {matches: -1} }
	if (!found.length) return {matches: 0}
	const box = found[0].getBoundingClientRect(), computed = getComputedStyle(found[0])
	const valueOf = name => computed.getPropertyValue(name) || String(computed[name] ?? '')
	return {
		matches: found.length,
		tag: found[0].localName,
		box: Math.round(box.width) + 'x' + Math.round(box.height) + ' at ' + Math.round(box.x) + ',' + Math.round(box.y),
		style: Object.fromEntries(names.map(name => [name, valueOf(name).slice(0, 200)])),
	}
}`

// Style reads CSS properties. With none named, it reads those that explain why
// an element cannot be seen or used.
func (w *Window) Style(ctx context.Context, selector string, properties []string) (Style, error) {
	s, _, err := w.onControlRoom(ctx)
	if err != nil {
		return Style{}, err
	}
	if len(properties) == 0 {
		properties = strings.Fields("display visibility opacity position z-index overflow pointer-events width height color background-color font-size")
	}
	var style Style
	err = s.eval(ctx, &style, styleScript, selector, properties)
	switch {
	case err != nil:
		return Style{}, fmt.Errorf("read the style: %w", err)
	case style.Matches < 0:
		return Style{}, fmt.Errorf("selector %q is not valid CSS", selector)
	case style.Matches == 0:
		return Style{}, fmt.Errorf("no element matches %q; take a screenshot to see the page", selector)
	}
	return style, nil
}

const storageScript = `() => [...Object.entries(localStorage), ...Object.entries(sessionStorage)]`
